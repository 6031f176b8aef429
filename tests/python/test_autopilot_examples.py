"""The worked examples of the autopilot's rules. Times may be two ticks out."""

import math
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

import agmen
from agmen.autopilot import IGNORE_STATE, Actions, World, standard_actions

TWO_TICKS = 2.01 / 60
SAMPLES = 100_000


def floor(side=40, **settings):
    return World(agmen.Terrain(np.ones((4 * side, 4 * side)), 0.25), **settings)


def time_when(world, holds, limit=60):
    while not holds():
        assert world.time < limit
        world.step()
    return world.time


def turned(heading, since):
    return np.abs(np.angle(np.exp(1j * (heading - since))))


def test_draws_follow_the_standard_chances():
    world = floor()
    world.add_characters(SAMPLES, actions=standard_actions()).get_actions().random()
    drawn = {name: 100 * n / SAMPLES for name, n in Counter(world.actions.tolist()).items()}
    expected = {"sit": 27.0, "other_place": 15.4, "look_around": 15.4, "near_location": 7.7}
    expected |= {"interesting_place": 7.7, "random_location": 3.9, "home": 11.3, "to_friend": 11.5}
    assert drawn == pytest.approx(expected, abs=0.6)


def test_the_first_call_is_deferred_unless_a_state_is_given():
    calls = []

    def f(character, state, number):
        calls.append((state, number))
        return "end"

    world = floor()
    actions = world.add_character((5, 5)).get_actions()
    assert actions.start(f, 7) is True
    assert calls == []
    world.step()
    assert calls == [("start", 7), ("end", 7)]
    actions.start(f, 7, state="start")
    assert calls == [("start", 7), ("end", 7)] * 2


def test_a_hand_over_keeps_the_new_state():
    calls = []

    def g(character, state):
        return "x"

    def f(character, state):
        calls.append(state)
        if state == "start":
            character.get_actions().start(g, state="start")
        return IGNORE_STATE

    world = floor()
    actions = world.add_character((5, 5)).get_actions()
    actions.start(f)
    world.step()
    assert (actions.cur_action, actions.state, calls) == (g, "x", ["start", "end"])


def test_copies_share_lists_but_not_blocks():
    world, template = floor(), standard_actions()
    a, b = (character.set_actions(template) for character in world.add_characters(2))
    a.interesting_places.append("main")
    a.block.append("sit")
    assert (b.interesting_places, b.block, a.block) == (["main"], [], ["sit"])
    a.interesting_places = []
    a.interesting_places.extend(["main", "main"])
    assert b.interesting_places == template.interesting_places == ["main"]


def test_the_queue_comes_before_draws_and_drops_what_is_blocked():
    started = []

    def action(name):
        def step(character, state):
            if state == "start":
                started.append(name)
            return "busy" if state == "start" else "end"

        return step

    template = Actions()
    for name in ("current", "a", "b", "c", "drawn"):
        template.set_action(name, action(name), name == "drawn")
    world = floor()
    actions = world.add_character((5, 5)).set_actions(template)
    actions.start("current")
    for name in "abc":
        actions.add(name)
    actions.block.append("b")
    world.step(8)
    assert started == ["current", "a", "c", "drawn"]
    assert actions.queue == []


def test_with_everything_blocked_a_character_idles():
    world = floor()
    character = world.add_character((5, 5))
    actions = character.set_actions(standard_actions())
    actions.block = list(actions.chances)
    character.set_auto(True)
    world.step(100)
    assert (actions.cur_action, actions.start("sit"), world.tick) == (None, False, 100)


def test_a_cooldown_holds_back_draws_but_not_starts():
    world = floor()
    world.add_seats("main", (6, 5), math.pi)
    character = world.add_character((5, 5))
    actions = character.set_actions(standard_actions())
    actions.allow = ["sit"]
    character.set_auto(True)
    time_when(world, lambda: character.pose == "sit")
    ended = time_when(world, lambda: actions.cur_action is None)
    assert time_when(world, lambda: actions.cur_action, 120) - ended == pytest.approx(
        5, abs=TWO_TICKS
    )
    actions.stop()
    world.step(60)
    assert actions.cur_action is None
    assert actions.start("sit")
    world.step(10)
    assert character.pose == "sit"


def test_one_seat_goes_to_the_lowest_id():
    world = floor()
    world.add_seats("main", (20, 2), math.pi / 2)
    starts = np.array([(10 + 2.0 * (i % 10), 10 + 2.0 * (i // 10)) for i in range(100)])
    world.add_characters(starts).get_actions().start(agmen.autopilot.sit)
    time_when(world, lambda: world.poses[0] == "sit")
    assert world.seats.holders.tolist() == [0]
    assert world.tallies()["sit"].failed == 99
    assert np.array_equal(world.positions[1:], starts[1:])


def test_look_around_durations_and_final_turns():
    world = World(agmen.Terrain(np.ones((40, 40)), 100), dt=0.1)
    grid = np.stack(np.divmod(np.arange(SAMPLES), 320), axis=1) * 12.0 + 10
    world.add_characters(grid).get_actions().start(agmen.autopilot.look_around, state="start")
    world.step(20)
    assert (world.action_codes >= 0).all()
    world.step(58)
    tally = world.tallies()["look_around"]
    assert tally.completed == SAMPLES
    # Timers round up to the next tick, which is half of this test's long ones on average.
    assert tally.seconds / SAMPLES - world.dt / 2 == pytest.approx(4.94, abs=0.05)
    assert np.mean(turned(world.headings, 0) > 3) == pytest.approx(0.25, abs=0.006)


def test_free_points_get_ten_tries():
    cost = np.full((100, 100), np.inf)
    cost[:, :10] = 1
    world = World(agmen.Terrain(cost, 10))
    qualifying = (100 - 2 * world.radius) * (1000 - 2 * world.radius) / 1000**2
    assert qualifying == pytest.approx(0.1, abs=0.001)
    misses = sum(world.random_free_point(["main"]) is None for _ in range(SAMPLES))
    assert misses / SAMPLES == pytest.approx(0.349, abs=0.007)
    assert world.random_free_point([]) is None
    with pytest.raises(ValueError, match="no location None"):
        world.random_free_point(None)


@pytest.mark.parametrize(("run", "seconds"), [(False, 10), (True, 10 / 3)])
def test_walking_and_running_times(run, seconds):
    world = floor()
    character = world.add_character((5, 5))
    assert character.move_to_place((18.4, 5), run=run)
    assert character.pose == ("run" if run else "walk")
    assert time_when(world, lambda: not character.moving) == pytest.approx(seconds, abs=TWO_TICKS)
    assert character.position == pytest.approx((18.4, 5), abs=0.03)


def test_with_no_route_a_character_stands():
    world = floor()
    world.terrains["main"].set_cost(np.s_[:, 40], np.inf)
    character = world.add_character((5, 5))
    assert character.move_to_place((18.4, 5)) is False
    world.step(60)
    assert (character.moving, *character.position) == (False, 5, 5)


def test_a_door_home_hides_its_owner_for_five_seconds():
    world = floor()
    character = world.add_character((5, 5))
    actions = character.set_actions(standard_actions())
    actions.home = world.add_place("main", "door", (11.2, 4.5, 1, 1))
    actions.allow = ["home"]
    actions.start("home")
    assert time_when(world, lambda: character.location is None) == pytest.approx(5, abs=TWO_TICKS)
    assert time_when(world, lambda: character.location) == pytest.approx(10, abs=TWO_TICKS)
    assert character.position == pytest.approx((11.7, 5))
    assert turned(character.heading, 0) == pytest.approx(math.pi, abs=0.01)
    assert time_when(world, lambda: actions.cur_action) == pytest.approx(20, abs=TWO_TICKS)


@pytest.mark.parametrize("starters", [[0], [1], [0, 1]])
def test_friends_meet_halfway_and_part_together(starters):
    world = floor()
    pair = world.add_characters([(5, 5), (19.2, 5)], actions=standard_actions())
    pair.set_friends([[1], [0]])
    pair.get_actions().set_cooldown("to_friend", 100)
    pair.get_actions().allow = ["to_friend"]
    pair.get_actions().set_chance("to_friend", 0)
    pair.set_auto(True)
    pair[starters].get_actions().start("to_friend")
    began = time_when(world, lambda: "conversation" in world.states)
    assert began == pytest.approx(5, abs=0.1)
    assert (world.states.tolist(), world.partners.tolist()) == (["conversation"] * 2, [1, 0])
    assert turned(world.headings, np.array([0, math.pi])).max() < 0.5
    assert 2 <= time_when(world, lambda: "" in world.actions) - began <= 5 + TWO_TICKS
    assert world.actions.tolist() == ["", ""]
    assert world.tallies()["to_friend"][:3] == (2, 0, 0)


def test_a_follower_rewinds_in_no_time():
    world = floor()
    follower, target = world.add_characters([(5, 5), (25, 5)], actions=standard_actions())
    follower.get_actions().start("follow", target)
    for state, distance in (("rewind_to_max", 4.02), ("rewind_to_min", 1.34)):
        follower.get_actions().update(state)
        assert math.dist(follower.position, target.position) == pytest.approx(distance, abs=0.1)
    assert (world.time, follower.get_actions().state) == (0, "moving")


def test_a_follow_cycle_is_refused():
    world = floor()
    a, b, c = world.add_characters([(5, 5), (10, 5), (15, 5)], actions=standard_actions())
    assert a.get_actions().start("follow", b)
    assert b.get_actions().start("follow", c)
    c.get_actions().start("look_around")
    assert not c.get_actions().start("follow", a)
    assert not c.get_actions().start("follow", c)
    assert c.get_actions().cur_action is agmen.autopilot.look_around


def test_a_saved_world_continues_alike_in_another_process(tmp_path):
    world = World.town(200, seed=3)
    world.step(1500)
    world.save(tmp_path / "town.agmen")
    script = (
        "import sys, agmen\n"
        "with agmen.threads(2):\n"
        "    world = agmen.load(sys.argv[1])\n"
        "    for _ in range(60): world.step(60); print(world.state_hash())"
    )
    command = [sys.executable, "-c", script, tmp_path / "town.agmen"]
    elsewhere = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    with agmen.threads(1):
        here = [(world.step(60), str(world.state_hash()))[1] for _ in range(60)]
    assert elsewhere == here
    assert len(set(here)) == 60
