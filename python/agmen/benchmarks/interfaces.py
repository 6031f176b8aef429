"""Every call on the simulations and environments, by size and on awkward inputs."""

import copy
import math
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

import agmen
from agmen import autopilot, envs, steering
from agmen.benchmarks import Calls, Result, Settings, race, survey, workload
from agmen.benchmarks.missions import air_war

Points = NDArray[np.float64]


def _sizes(settings: Settings, largest: int) -> tuple[int, ...]:
    return (10, 100) if settings.quick else (10, 1000, largest)


def _reads(owner: object, names: str) -> Calls:
    return ((name, partial(getattr, owner, name)) for name in names.split())


def _shared_calls(simulation: Any) -> Calls:
    yield "step", simulation.step
    yield "state_hash", simulation.state_hash
    yield "deepcopy", partial(copy.deepcopy, simulation)
    yield "pickle", partial(pickle.dumps, simulation)
    with TemporaryDirectory() as folder:
        yield "save", partial(simulation.save, Path(folder, "saved"))
        yield "load", partial(agmen.load, Path(folder, "saved"))
    yield "render", simulation.render


def _then_step(change: Callable[[], None], crowd: agmen.Crowd) -> Callable[[], None]:
    def call() -> None:
        change()
        crowd.step()

    return call


def _strewn(count: int, density: float, seed: int = 0) -> Points:
    return np.random.default_rng(seed).uniform(0, math.sqrt(count / density), (count, 2))


def _crowd(
    starts: Points, goals: Points, terrain: Any = None, model: str = "pedestrian", **each: Any
) -> agmen.Crowd:
    crowd = agmen.Crowd(terrain, model)
    crowd.add(starts, goals, **each)
    return crowd


def _crowd_calls(count: int) -> Calls:
    starts, goals = _strewn(count, 0.5), _strewn(count, 0.5, 1)
    yield "add", partial(_crowd, starts, goals)
    yield "add, float32 strided", partial(_crowd, np.asfortranarray(starts, np.float32), goals)
    crowd = _crowd(starts, goals)
    crowd.step(2)
    yield from _reads(crowd, "ids positions velocities goals headings arrived")
    yield from _shared_calls(crowd)
    ids = crowd.ids
    yield "set_goals", partial(crowd.set_goals, ids, goals)
    shuffled = np.random.default_rng(0).permutation(ids)
    yield "set_goals, shuffled ids", partial(crowd.set_goals, shuffled, goals)
    yield "set_goals of one", partial(crowd.set_goals, 5, (1, 1))
    yield "set_positions", partial(crowd.set_positions, ids, starts)
    yield "add and remove one", lambda: crowd.remove(crowd.add((1, 1), (9, 9)))
    yield "add and remove one, step", _then_step(lambda: crowd.remove(crowd.add((1, 1))), crowd)
    yield "add and remove as many", lambda: crowd.remove(crowd.add(starts, goals))
    yield "set_preferred_velocities", partial(crowd.set_preferred_velocities, ids, (1, 0))
    yield "steer", partial(crowd.steer, ids, steering.Wander())
    yield "step, steered", crowd.step


def _maze(side: int) -> agmen.Terrain:
    """One corridor, 7 m wide, that winds over a map four times as wide as it is high."""
    cost = np.ones((side // 2 + 8, 2 * side))
    cost[7::16, :-7] = cost[15::16, 7:] = np.inf
    return agmen.Terrain(cost)


def _crowd_scenes(count: int) -> Calls:
    random = np.random.default_rng(0)
    even, goals = _strewn(count, 0.5), _strewn(count, 0.5, 1)
    clumps = 2 * even[np.arange(count) // 1000] + random.normal(0, 6, (count, 2))
    scenes: dict[str, tuple[Points, Any]] = {
        "even": (even, None),
        "5 per square metre": (_strewn(count, 5), None),
        "clumped": (clumps, None),
        "radii of 0.1 to 1 m": (2 * even, random.uniform(0.1, 1, count)),
        "one of radius 10 m": (even, np.r_[10, np.full(count - 1, 0.25)]),
        "one at 1e9": (np.vstack([even[1:], (1e9, 1e9)]), None),
        "single file": (np.c_[np.zeros(count), np.arange(count)], None),
        "on one point": (0 * even, None),
    }
    for model in ("orca", "pedestrian"):
        for name, (starts, radii) in scenes.items():
            crowd = _crowd(starts, goals, None, model, radius=radii)
            crowd.step()
            yield f"step, {model}, {name}", crowd.step
    maze = _maze(max(16, round(math.sqrt(count / 0.5))))
    starts = maze.free_points(count)
    for name, ends in (("one goal", starts[:1]), ("a goal each", starts[::-1])):
        yield f"add, maze, {name}", partial(_crowd, starts, ends, maze)
        yield f"step, maze, {name}", _crowd(starts, ends, maze).step
    crowd, costs = _crowd(starts, starts[:1], maze), cycle([2, 1])
    yield "edit a cell, step", _then_step(lambda: maze.set_cost((0, 0), next(costs)), crowd)
    maze.set_cost(np.s_[:], np.inf)
    yield "step, all blocked", crowd.step


def _battle_calls(count: int) -> Calls:
    yield "Battle", partial(agmen.Battle, count // 2)
    battle = agmen.Battle(count // 2)
    battle.step(5)
    yield from _reads(battle, "positions types hp base_hp params")
    yield from _shared_calls(battle)
    yield "influence", partial(battle.influence, 0)
    yield "clusters", partial(battle.clusters, 0)
    yield "set_params", partial(battle.set_params, 0, agmen.Params(ideal_scout=6))
    own = battle.positions[battle.teams == 0]
    yield "set_units", partial(battle.set_units, 0, own, 0)
    for team in (0, 1):
        battle.set_units(team, own[:1].repeat(count // 2, axis=0), 0)
    yield "step, on one point", battle.step


@autopilot.batched
def _linger(group: autopilot.Group, states: object) -> str:
    return "lingering"


def _world_calls(count: int) -> Calls:
    yield "World.town", partial(agmen.World.town, count)
    world = agmen.World.town(count)
    world.step(5)
    yield from _reads(world, "ids positions velocities location_codes action_codes actions moving")
    yield from _shared_calls(world)
    everybody, one = world.characters, world.characters[5]
    yield "position of one", lambda: one.position
    yield "the last character", lambda: everybody[-1]
    yield "add and remove one", lambda: world.add_character(one.position, one.location).remove()
    yield "set_chance", partial(everybody.get_actions().set_chance, "sit", 2)
    yield "set_actions", partial(everybody.set_actions, autopilot.standard_actions())
    yield "move_to_place", partial(everybody.move_to_place, one)
    everybody.get_actions().start(_linger)
    yield "step, a batched Python action", world.step
    everybody.get_actions().start(lambda character, state: "lingering")
    yield "step, a Python action each", world.step
    yield "teleport to one point", partial(everybody.teleport, one)
    yield "step, on one point", world.step
    maze = _maze(max(16, round(math.sqrt(count / 0.3))))
    yield "World.from_terrain, maze", partial(agmen.World.from_terrain, maze, count)
    yield "step, maze", agmen.World.from_terrain(maze, count).step


def _sortie_calls(count: int) -> Calls:
    mission = air_war(count // 8, 4, count // 2, 3000 * math.sqrt(count))
    yield "Sortie", partial(agmen.il2.Sortie, mission)
    sortie = agmen.il2.Sortie(mission)
    sortie.step(5)
    yield from _reads(sortie, "positions ids events")
    yield from _shared_calls(sortie)
    yield "units of one flight", partial(sortie.units, mission.flights[-1].id)
    yield "threat", partial(sortie.threat, "red")
    yield "clusters", partial(sortie.clusters, "red")
    yield "exposure", sortie.exposure
    yield "safer_route", partial(sortie.safer_route, mission.flights[0].id)
    yield "to_json", mission.to_json


def _training_calls(count: int) -> Calls:
    """The size is the number of matches."""
    players = [agmen.Params(ideal_scout=5 + i / count) for i in range(count)]
    yield "Params", lambda: [agmen.Params(ideal_scout=6) for _ in range(count)]
    yield "play, 2 v 2, a player each", partial(agmen.play, players, matches=1, army=2)
    kinds: dict[str, Any] = {
        "commanders": envs.BattleVectorEnv,
        "commanders, planes": partial(envs.BattleVectorEnv, planes=32),
        "commanders, armies vary": partial(envs.BattleVectorEnv, army_range=(10, 40)),
        "units": envs.UnitVectorEnv,
    }
    for name, kind in kinds.items():
        yield f"make, {name}", partial(kind, count)
        vector = kind(count)
        yield f"reset, {name}", partial(vector.reset, seed=0)
        yield f"step, {name}", partial(vector.step, vector.action_space.sample())
    yield "deepcopy, units", partial(copy.deepcopy, vector)
    yield "pickle and unpickle, units", lambda: pickle.loads(pickle.dumps(vector))


def _single_env_calls(army: int) -> Calls:
    """The size is each side's army."""
    makers: dict[str, Any] = {"BattleEnv": envs.BattleEnv, "UnitEnv": envs.UnitEnv}
    with suppress(ImportError):
        makers["UnitParallelEnv"] = envs.UnitParallelEnv
    for name, make in makers.items():
        env = make(army=army)
        yield f"reset, {name}", partial(env.reset, seed=0)
        agents = getattr(env, "possible_agents", None)
        action = dict.fromkeys(agents, 2) if agents else env.action_space.sample()
        yield f"reset and 10 steps, {name}", partial(_ten_steps, env, action)
        yield f"deepcopy, {name}", partial(copy.deepcopy, env)


def _ten_steps(env: Any, action: object) -> None:
    env.reset(seed=0)
    for _ in range(10):
        env.step(action)


def _register(name: str, doc: str, calls_at: Any, largest: int) -> None:
    def run(settings: Settings) -> Iterator[Result]:
        return survey(calls_at, _sizes(settings, largest))

    run.__doc__ = doc
    workload(name)(run)


_register("crowd-calls", "Each call on a Crowd, by agents.", _crowd_calls, 1_000_000)
_register("crowd-scenes", "Ticks of awkward crowds, by agents.", _crowd_scenes, 100_000)
_register("battle-calls", "Each call on a Battle, by units.", _battle_calls, 100_000)
_register("world-calls", "Each call on a World, by characters.", _world_calls, 100_000)
_register("sortie-calls", "Each call on a Sortie, by units.", _sortie_calls, 100_000)
_register("training-calls", "play and the vector environments, by matches.", _training_calls, 4000)
_register("env-calls", "The single environments, by army.", _single_env_calls, 4000)


@workload("start-up")
def start_up(settings: Settings) -> Iterator[Result]:
    """New processes, with NumPy's import for scale."""
    commands = {
        "import numpy": ["-c", "import numpy"],
        "import agmen": ["-c", "import agmen"],
        "a first Crowd": ["-c", "import agmen; agmen.Crowd().step()"],
        "a first Battle": ["-c", "import agmen; agmen.Battle().step()"],
        "a first World": ["-c", "import agmen; agmen.World.town(10).step()"],
        "agmen --help": ["-m", "agmen", "--help"],
        "agmen battle": ["-m", "agmen", "battle"],
    }
    for case, arguments in list(commands.items())[: 2 if settings.quick else None]:
        run = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
        yield race(case, run, quick=settings.quick)
