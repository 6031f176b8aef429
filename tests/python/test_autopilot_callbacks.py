"""Python code inside a world: batches, the policy, faults, saving and careless use."""

import copy
import gc
import pickle
import threading
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import agmen
from agmen import autopilot
from agmen.autopilot import World, batched, standard_actions


def small_world(count=6):
    world = World(agmen.Terrain(np.ones((20, 20))))
    world.add_characters(world.terrains["main"].free_points(count), actions=standard_actions())
    return world


def dance(character, state, *args, **kwargs):
    character.heading += 0.1
    return "dancing"


def test_a_batch_equals_its_characters_one_by_one():
    together, apart = small_world(), small_world()
    ids = [4, 1, 2]
    for targets in ([together.characters[ids]], [apart.characters[id_] for id_ in ids]):
        for target in targets:
            actions = target.get_actions()
            actions.set_cooldown("look_around", 9)
            actions.block.append("sit")
            actions.add("other_place")
            actions.start("look_around")
    for world in (together, apart):
        world.step(900)
    assert together.state_hash() == apart.state_hash()
    assert together.characters[ids].get_actions().block == ["sit"]
    assert together.characters.get_auto().tolist() == [False, True, True, False, True, False]


def test_a_batched_action_is_called_once_a_tick():
    calls = []

    @batched
    def drill(group, states, last):
        calls.append((group.ids.tolist(), states.tolist(), last))
        return np.where(group.ids <= last, "end", "marching")

    world = small_world(3)
    world.characters.get_actions().start(drill, 1)
    world.step(2)
    assert calls == [
        ([0, 1, 2], ["start"] * 3, 1),
        ([0, 1], ["end"] * 2, 1),
        ([2], ["marching"], 1),
    ]


def test_sleep_spares_calls():
    times = []

    def doze(character, state):
        times.append(character.world.get_game_time())
        character.sleep(0.5)
        return "dozing"

    world = small_world(1)
    world.characters[0].get_actions().start(doze, state="start")
    world.step(60)
    assert times == [0, 0.5, 1]


def test_the_policy_is_asked_about_those_who_need_a_decision():
    world, asked = small_world(4), []
    code = world.action_names.index("look_around")

    def policy(group):
        asked.append(group.ids.tolist())
        return [["other_place", code, dance][id_] for id_ in group.ids]

    world.set_policy(policy)
    world.characters[:3].set_auto(True)
    world.step(30)
    assert asked == [[0, 1, 2]]
    assert world.actions.tolist() == ["other_place", "look_around", "dance", ""]
    world.step(1200)
    assert {id_ for ids in asked[1:] for id_ in ids} == {0, 1}


@pytest.mark.parametrize("answer", [KeyError("no"), ["sit"], "sat", 99, np.full(6, np.nan)])
def test_a_faulty_policy_is_reported_and_asked_again(answer):
    def policy(group):
        if isinstance(answer, Exception):
            raise answer
        return answer

    world = small_world()
    world.characters.set_auto(True)
    world.set_policy(policy)
    with pytest.raises((KeyError, ValueError)):
        world.step(10)
    assert (world.tick, set(world.actions)) == (1, {""})
    world.set_policy(lambda group: "look_around")
    world.step()
    assert set(world.actions) == {"look_around"}


@pytest.mark.parametrize(
    ("result", "error"), [(lambda: 1 / 0, ZeroDivisionError), (list, ValueError)]
)
def test_a_fault_ends_the_action_and_is_raised_after_the_tick(result, error):
    world, calls = small_world(), []

    def faulty(character, state):
        calls.append(state)
        return result()

    world.characters[0].get_actions().start(faulty)
    world.characters[1].get_actions().start(dance)
    with pytest.raises(error):
        world.step(10)
    assert (world.tick, calls, world.states[1]) == (1, ["start", "end"], "dancing")
    world.step(10)
    with pytest.raises(error):
        world.characters[0].get_actions().start(faulty, state="start")


@pytest.mark.parametrize("state", [None, "start"])
@pytest.mark.parametrize("misuse", [World.step, World.state_hash, copy.deepcopy])
def test_a_callback_cannot_step_or_save_its_world(misuse, state):
    world = small_world()
    with pytest.raises(RuntimeError, match=r"step|saved"):
        world.characters[0].get_actions().start(lambda *_: misuse(world), state=state)
        world.step()
    world.step(5)


def test_another_thread_is_refused_while_a_callback_runs():
    world, errors = small_world(), []

    def intrude():
        try:
            world.characters.remove()
        except RuntimeError as error:
            errors.append(str(error))

    def action(character, state):
        thread = threading.Thread(target=intrude)
        thread.start()
        thread.join()
        return "busy"

    world.characters[0].get_actions().start(action, state="start")
    world.step()
    assert errors == ["this object is in use by another thread"] * 2


def test_a_character_outlives_its_world_but_not_its_removal():
    character = small_world().characters[2]
    gc.collect()
    actions = character.get_actions()
    character.world.step()
    character.remove()
    assert character.world.ids.tolist() == [0, 1, 3, 4, 5]
    for use in (lambda: character.position, actions.stop, lambda: actions.block[:]):
        with pytest.raises(ValueError, match="no character 2"):
            use()


def test_worlds_and_old_arguments_are_freed():
    class Luggage:
        pass

    world, luggage = small_world(), Luggage()
    actions = world.characters[0].get_actions()
    actions.start(lambda *args, held=luggage: "busy", luggage)
    gone, luggage = weakref.ref(luggage), None
    for _ in range(300):
        actions.start(lambda *args, world=world: "busy", world.characters[1])
    assert gone() is None
    assert len(world.action_names) < 200
    gone, world, actions = weakref.ref(world), None, None
    gc.collect()
    assert gone() is None


def test_saving_keeps_arguments_data_and_sharing(tmp_path):
    world = small_world()
    template = standard_actions()
    template.set_action("dance", dance, 0)
    template.bag = [1.5, {"keys": (2, b"x")}]
    world.characters.set_actions(template)
    first = world.characters[0].get_actions()
    first.start("dance")
    first.add("dance", world.characters[1], steps=np.arange(3), state="start")
    world.step(3)
    world.save(tmp_path / "world.agmen")

    loaded = agmen.load(tmp_path / "world.agmen")
    with pytest.raises(ValueError, match="'dance': provide"):
        loaded.step()
    loaded.provide({"dance": dance})
    a, b = (loaded.characters[id_].get_actions() for id_ in (0, 1))
    ((action, args, kwargs),) = a.queue
    assert (action, args, kwargs["steps"].tolist()) == (dance, (loaded.characters[1],), [0, 1, 2])
    assert (a.bag, a.bag is b.bag, a.friends is b.friends) == (template.bag, True, True)
    copies = [world, loaded, copy.deepcopy(world)]
    for each in copies:
        each.step(20)
    assert len({each.state_hash() for each in copies}) == 1


def test_a_loose_set_can_be_pickled():
    template = standard_actions()
    template.set_chance("sit", 3)
    template.interesting_places, template.mood = ["main"], "calm"
    template.add("other_place", run=True)
    actions = small_world().characters[0].set_actions(pickle.loads(pickle.dumps(template)))
    for name in ("chances", "interesting_places", "mood", "queue"):
        assert getattr(actions, name) == getattr(template, name)


def test_what_cannot_be_saved_is_refused():
    world = small_world()
    actions = world.characters[0].get_actions()
    actions.start(dance)
    with pytest.raises(ValueError, match="one-off action 'dance'"):
        pickle.dumps(world)
    actions.set_action("dance", dance, 0)
    actions.start(dance, object())
    with pytest.raises(ValueError, match="cannot save a object"):
        world.__getstate__()


def meddle(world, kind, who, other):
    """One of the things that a careless callback might do to any character."""
    character, target = (world.characters[-1 - n % len(world.characters)] for n in (who, other))
    actions = character.get_actions()
    [
        actions.stop,
        actions.random,
        lambda: actions.update("end"),
        lambda: actions.update("rewind_to_min"),
        lambda: actions.start("follow", target, state="start"),
        lambda: actions.start("to_friend", state="start"),
        lambda: actions.set("sit", state="start"),
        lambda: actions.start("home", state="start"),
        lambda: character.set_auto(False),
        lambda: character.teleport(None),
        lambda: character.teleport(target),
        lambda: character.move_to_place((3, 3), location="main", force=True),
        lambda: character.set_actions(target.get_actions()),
        lambda: len(world.characters) > 3 and character.remove(),
        lambda: world.add_characters(40, actions=actions),
        lambda: world.add_seats("main", (4, 4), 0),
    ][kind]()


@given(st.lists(st.tuples(st.integers(0, 15), st.integers(0, 7), st.integers(0, 7)), min_size=40))
def test_no_meddling_by_callbacks_breaks_a_world(deeds):
    world = World.from_terrain(agmen.Terrain(np.ones((12, 12))), 8)

    def meddler(character, state, borrowed=autopilot.to_friend):
        if deeds:
            meddle(world, *deeds.pop())
        return borrowed(character, state)

    world.characters.get_actions().set_action("meddler", meddler, 300)
    world.characters.get_actions().set_action(
        "sitter", lambda *call: meddler(*call, autopilot.sit), 300
    )
    for _ in range(40):
        try:
            world.step(5)
        except ValueError as error:
            assert "no character" in str(error) or "own custom action" in str(error)
        seats, ids = world.held_seats, world.ids
        assert world.seats.holders[seats[seats >= 0]].tolist() == ids[seats >= 0].tolist()
        assert (world.seats.holders >= 0).sum() == (seats >= 0).sum()
    # Loading checks every invariant.
    assert copy.deepcopy(world).state_hash() == world.state_hash()
