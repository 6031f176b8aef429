"""The life cycle, the standard actions and routes across locations."""

import copy
import math

import numpy as np
import pytest

import agmen
from agmen import autopilot
from agmen.autopilot import Actions, World, standard_actions


def room(width=20, height=10):
    return agmen.Terrain(np.ones((4 * height, 4 * width)), 0.25)


def link(world, a, at_a, b, at_b):
    here = world.add_place(a, f"to {b}", (at_a[0] - 0.5, at_a[1] - 0.5, 1, 1))
    there = world.add_place(b, f"to {a}", (at_b[0] - 0.5, at_b[1] - 0.5, 1, 1))
    world.add_exit(here, there)
    world.add_exit(there, here)


def triangle():
    """From a to c directly, or the long way through b."""
    world = World({name: room() for name in "abc"})
    link(world, "a", (19, 2), "c", (1, 2))
    link(world, "a", (19, 8), "b", (1, 8))
    link(world, "b", (19, 8), "c", (1, 8))
    return world


def run_until(world, holds, seconds=90):
    deadline = world.time + seconds
    while not holds():
        assert world.time < deadline
        world.step()


def locations_passed(world, character):
    passed = [character.location]
    while character.moving:
        world.step(5)
        if character.location != passed[-1]:
            passed.append(character.location)
    return "".join(passed)


def recorder(calls, result="busy"):
    def action(character, state, *args):
        calls.append(state)
        return result

    return action


def test_routes_keep_to_permitted_exits():
    world = triangle()
    plain, exempt = world.add_characters([(15, 4), (15, 6)], "a")
    assert plain.move_to_place(("c", 5, 5))
    assert locations_passed(world, plain) == "ac"
    assert plain.position == pytest.approx((5, 5), abs=0.03)

    world.ban_exit("a", "to c")
    exempt.allow_exit("a", "to c")
    plain.teleport(("a", 15, 4))
    for character, way in ((plain, "abc"), (exempt, "ac")):
        assert character.move_to_place(("c", 8 + character.id, 5))
        assert locations_passed(world, character) == way
    world.ban_exit("a", "to b")
    plain.teleport(("a", 15, 4))
    assert not plain.move_to_place(("c", 5, 5))
    world.unban_exit("a", "to b")
    assert plain.move_to_place(("c", "to b"))


def test_a_walker_waits_while_the_far_side_of_an_exit_is_packed():
    world = triangle()
    huddle = world.add_characters([(x, y) for x in (0.3, 0.7, 1.1) for y in (1.6, 2, 2.4)], "c")
    character = world.add_character((17, 2), "a")
    character.move_to_place(("c", 5, 5))
    world.step(240)
    assert (character.location, character.moving) == ("a", True)
    huddle.remove()
    world.step(20)
    assert character.location == "c"


def test_a_ban_turns_away_those_on_their_way():
    world = triangle()
    character = world.add_character((2, 5), "a")
    character.move_to_place(("c", 5, 5))
    world.step(60)
    world.ban_exit("a", "to c")
    world.step(400)
    assert character.position[1] > 5.5
    assert locations_passed(world, character) == "abc"


def test_the_exit_is_chosen_by_walking_distance():
    maze = room(40)
    maze.set_cost(np.s_[20, :150], np.inf)
    world = World({"maze": maze, "beyond": room()})
    for name, x, y in (("behind the wall", 2, 6), ("down the corridor", 12, 3)):
        world.add_exit(
            world.add_place("maze", name, (x, y, 1, 1)),
            world.add_place("beyond", name, (2, y, 1, 1)),
        )
    character = world.add_character((2, 4), "maze")
    character.move_to_place(("beyond", 4, 5))
    run_until(world, lambda: not character.moving, 12)


def test_a_wall_built_across_the_way_fails_the_action():
    world = World({"a": room(), "b": room()})
    link(world, "a", (19, 5), "b", (1, 5))
    character = world.add_character((2, 5), "a")
    character.get_actions().start(autopilot.other_place, "b")
    world.step(30)
    world.terrains["a"].set_cost(np.s_[:, 60], np.inf)
    world.step(40)
    assert (character.moving, world.tallies()["other_place"].failed) == (False, 1)


def test_force_goes_through_walls_and_between_locations():
    world = World({"a": room(), "b": room()})
    world.terrains["a"].set_cost(np.s_[:, 40], np.inf)
    character = world.add_character((8, 5), "a")
    assert character.move_to_place((12, 5), force=True) is False
    run_until(world, lambda: not character.moving, 4)
    assert character.position == pytest.approx((12, 5), abs=0.03)
    character.move_to_place(("b", 3, 4), force=True)
    assert (character.location, *character.position) == ("b", 3, 4)


def test_a_crowd_sent_to_one_point_comes_to_rest():
    world = World(room(20, 20))
    crowd = world.add_characters(world.terrains["main"].free_points(60))
    assert crowd.move_to_place((10, 10)).all()
    run_until(world, lambda: not crowd.moving.any(), 60)


def test_each_way_of_ending_calls_end_once():
    world, calls = World(room()), []
    character = world.add_character((5, 5))
    actions, action = character.get_actions(), recorder(calls)
    replace = lambda: actions.start(autopilot.look_around)  # noqa: E731
    for end in (actions.stop, replace, lambda: character.set_auto(False), character.remove):
        calls.clear()
        actions.start(action)
        end()
        assert calls == ["end"]


def test_set_skips_the_end_call_and_auto_off_keeps_the_queue():
    world, calls = World(room()), []
    character = world.add_character((5, 5))
    actions = character.set_actions(standard_actions())
    actions.start(recorder(calls), state="start")
    actions.set("look_around")
    actions.add("other_place", run=True)
    character.set_auto(False)
    world.step(5)
    assert (calls, actions.cur_action) == (["start"], None)
    assert actions.queue == [[autopilot.other_place, (), {"run": True}]]
    character.set_auto(True)
    world.step(2)
    assert character.pose == "run"


def test_update_steps_once_a_tick_unless_given_a_state():
    world, calls = World(room()), []
    actions = world.add_character((5, 5)).get_actions()
    actions.start(recorder(calls))
    actions.update()
    actions.update()
    actions.update("other")
    world.step()
    actions.update()
    assert calls == ["start", "other", "busy"]


def test_immediate_starts_are_bounded():
    world, calls = World(room()), []

    def again(character, state):
        if state == "start":
            calls.append(world.tick)
            character.get_actions().start(again, state="start")
        return autopilot.IGNORE_STATE

    world.add_character((5, 5)).get_actions().start(again, state="start")
    assert len(calls) == 10
    world.step()
    assert len(calls) == 21


def test_three_failures_pause_the_draws():
    world = World(room())
    character = world.add_character((5, 5))
    character.set_actions(Actions()).set_action("sit", autopilot.sit, 1)
    character.set_auto(True)
    world.step(330)
    assert world.tallies()["sit"].failed == 30


def test_bad_edits_change_nothing():
    world = World(room())
    actions = world.add_character((5, 5)).set_actions(standard_actions())
    before = world.state_hash()
    for cause, edit in [
        ("unknown action 'sat'", lambda: actions.start("sat")),
        ("unknown action", lambda: actions.block.extend(["sit", "sat"])),
        ("min_chance", lambda: actions.set_action("x", print, -1)),
        ("above", lambda: actions.set_action("sit", print, 5, 2)),
        ("cooldown", lambda: actions.set_cooldown("sit", math.nan)),
        ("above", lambda: actions.set_random_param("sit", 2, 1)),
        ("random parameter", lambda: actions.get_random_param("stand")),
        ("did you mean 'main'", lambda: actions.interesting_places.append("mian")),
        ("no place", lambda: setattr(actions, "home", ("main", "door"))),
        ("expected a character", lambda: actions.friends.append("Ann")),
        ("sit takes", lambda: actions.start("sit", 3)),
        ("min_dist <= max_dist", lambda: actions.add("follow", 0, min_dist=9)),
        ("not on walkable", lambda: world.add_character((-1, 5))),
    ]:
        with pytest.raises(ValueError, match=cause):
            edit()
    assert world.state_hash() == before


def test_names_and_functions_are_interchangeable():
    dance = recorder([])
    template = standard_actions()
    template.set_action("dance", dance, 5)
    template.set_cooldown(dance, 3)
    template.block = [dance, "sit"]
    template.mood = ["calm"]
    actions = World(room()).add_character((5, 5)).set_actions(template)
    assert actions.block == ["dance", autopilot.sit]
    assert not actions.start("dance")
    actions.block.remove(dance)
    assert actions.start("dance")
    assert (actions.cur_action, actions.cooldowns["dance"]) == (dance, 3)
    assert (dance in template.block, actions.mood is template.mood) == (True, True)


def test_a_replaced_set_can_be_put_back():
    character = World(room()).add_character((5, 5))
    first = character.set_actions(standard_actions())
    assert character.get_actions() is first
    first.block.append("home")
    assert character.set_actions(Actions()).chances == {}
    assert character.set_actions(first).block == ["home"]


def test_only_spawn_works_for_the_unspawned():
    world = triangle()
    character = world.add_character(actions=standard_actions())
    actions = character.get_actions()
    actions.interesting_places = ["b"]
    actions.start("look_around", state="start")
    assert world.tallies()["look_around"].failed == 1
    actions.start("spawn")
    actions.stop()
    assert character.location is None
    actions.start("spawn", state="start")
    assert character.location == "b"


def test_spawning_nowhere_is_reported():
    world = World(agmen.Terrain(np.full((4, 4), np.inf)))
    world.add_character().get_actions().start(autopilot.spawn)
    with pytest.raises(RuntimeError, match="no free point"):
        world.step()
    assert world.tick == 1


def test_sit_passes_over_unusable_and_unreachable_seats():
    terrain = room()
    terrain.set_cost(np.s_[:, 16], np.inf)
    world = World(terrain)
    seats = world.add_seats("main", [(3, 5), (6, 5), (15, 5), (9, 5)], math.pi / 2)
    world.set_seats_usable(seats[1], False)
    character = world.add_character((5, 5))
    character.get_actions().start(autopilot.sit, state="sitting")
    assert (character.seat, character.get_actions().state) == (3, "moving")
    run_until(world, lambda: character.pose == "sit")
    assert (*character.position, character.heading) == pytest.approx((9, 5, math.pi / 2))
    character.get_actions().stop()
    assert character.position == pytest.approx((9, 5.27))
    assert (world.seats.holders == -1).all()


def test_look_around_faces_right_ahead_left_and_then_the_final_way():
    world = World(room())
    character = world.add_character((5, 5))
    actions = character.set_actions(standard_actions())
    actions.set_random_param("look_around", 1, 1)
    actions.start("look_around", True, state="start")
    seen = []
    for ticks in (59, 1, 11, 1, 59, 1):
        world.step(ticks)
        seen.append(abs(round(math.degrees(character.heading)) % 360))
    assert seen == [270, 0, 0, 90, 90, 180]
    actions.start("look_around", turn_at_the_end=True, state="start")
    actions.stop()
    assert character.heading == pytest.approx(0, abs=1e-6)


def test_home_in_a_location_strolls_there():
    world = triangle()
    character = world.add_character((15, 5), "a", actions=standard_actions())
    actions = character.get_actions()
    actions.home = "c"
    actions.start("home")
    run_until(world, lambda: actions.state == "home_walking")
    arrived, heading = world.time, character.heading
    run_until(world, lambda: actions.cur_action != "home")
    assert (character.location, world.time >= arrived + 2) == ("c", True)
    assert math.cos(character.heading - heading) == pytest.approx(-1)


def test_friends_meet_across_locations_and_only_if_free():
    world = triangle()
    a, b = world.add_characters([(5, 5), (15, 5)], ["a", "c"], actions=standard_actions())
    a.get_actions().friends = [a, b]
    b.get_actions().start(recorder([]))
    b.get_actions().interruptable = False
    a.get_actions().start("to_friend", state="start")
    assert world.tallies()["to_friend"].failed == 1
    b.get_actions().interruptable = True
    a.get_actions().start("to_friend", state="start")
    assert (a.partner, b.partner) == (b, a)
    run_until(world, lambda: b.get_actions().state == "conversation")
    b.get_actions().stop()
    assert world.actions.tolist() == ["", ""]


def test_a_follower_keeps_its_distance_and_sits_with_its_leader():
    world = triangle()
    world.add_seats("c", [(10, 5), (11, 5), (18, 5)], math.pi / 2)
    leader, follower = world.add_characters([(12, 5), (2, 5)], "a", actions=standard_actions())
    leader.get_actions().start(recorder([]))
    follower.get_actions().start("follow", leader)
    world.step(2)
    assert (follower.pose, follower.get_actions().interruptable) == ("run", False)
    run_until(world, lambda: follower.pose == "walk")
    run_until(world, lambda: follower.pose == "stay")
    assert 0.938 <= math.dist(follower.position, leader.position) <= 1.34

    leader.move_to_place(("c", 8, 6))
    run_until(world, lambda: not leader.moving)
    leader.get_actions().set_random_param("sit", 20, 20)
    leader.get_actions().start("sit")
    run_until(world, lambda: follower.pose == "sit", 15)
    assert world.held_seats.tolist() == [0, 1]
    leader.get_actions().start(recorder([]))
    run_until(world, lambda: follower.seat is None, 0.3)
    leader.remove()
    assert follower.get_actions().cur_action is None


def test_a_rewind_crosses_locations():
    world = triangle()
    follower, leader = world.add_characters([(2, 5), (15, 2)], ["a", "c"])
    follower.get_actions().start(autopilot.follow, leader)
    follower.get_actions().update("rewind_to_max")
    assert (follower.location, *follower.position) == ("c", pytest.approx(15 - 4.02), 2)


def test_a_custom_action_can_build_on_a_standard_one():
    world = World(room())
    world.add_seats("main", (7, 5), 0)
    states = []

    def nap(character, state):
        states.append(state)
        return autopilot.sit(character, state)

    character = world.add_character((5, 5))
    character.get_actions().set_random_param("sit", 1, 1)
    character.get_actions().start(nap)
    run_until(world, lambda: character.get_actions().cur_action is None, 5)
    assert list(dict.fromkeys(states)) == ["start", "moving", "sitting", "end"]
    assert (states.count("sitting"), character.seat) == (60, None)


def test_a_standard_action_gives_up_in_a_jam_but_a_plain_walk_does_not():
    corridor = agmen.Terrain(np.ones((2, 120)), 0.25)
    world = World(corridor)
    world.add_seats("main", (10, 0.25), 0)
    door = world.add_place("main", "door", (25, 0, 1, 0.5))
    plug, walker = world.add_characters([(10.3, 0.25), (8, 0.25)], actions=standard_actions())
    plug.get_actions().set_random_param("sit", 99, 99)
    plug.get_actions().start("sit")
    walker.get_actions().home = door
    walker.get_actions().allow = ["home"]
    walker.get_actions().start("home")
    run_until(world, lambda: world.tallies()["home"].failed, 20)
    walker.set_auto(False)
    walker.move_to_place(door)
    world.step(900)
    assert walker.moving


def test_a_copy_of_a_live_list_edits_no_character():
    actions = agmen.World.town(10).characters[1].get_actions()
    actions.block = ["home"]
    for duplicate in (copy.copy, copy.deepcopy):
        duplicate(actions.block).append("sit")
    assert actions.block == ["home"]


def test_refused_actions_add_no_characters():
    world, actions = World(room()), standard_actions()
    actions.home = "nowhere"
    before = world.state_hash()
    with pytest.raises(ValueError, match="nowhere"):
        world.add_characters([(1, 1)], actions=actions)
    assert world.state_hash() == before


def test_a_function_may_be_provided_under_all_its_names(tmp_path):
    def idle(character, state):
        return "idle"

    world = World(room())
    actions = world.add_character((1, 1)).get_actions()
    actions.set_action("rest", idle, 1)
    actions.set_action("wait", idle, 1)
    world.save(tmp_path / "world.agmen")
    loaded = agmen.load(tmp_path / "world.agmen")
    loaded.provide({"rest": idle, "wait": idle})
    loaded.step()
    assert loaded.tick == 1


def test_a_group_reads_the_user_data_that_it_shares():
    group = World(room()).add_characters([(1, 1), (2, 2)])
    group.get_actions().team = "red"
    group[0].get_actions().health = 3
    assert group.get_actions().team == "red"
    with pytest.raises(ValueError, match="no health in common"):
        _ = group.get_actions().health
