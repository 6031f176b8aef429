"""Crowds beside RVO2, DetourCrowd and JuPedSim, and against the budget of a 60 Hz tick."""

import copy
import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

import agmen
from agmen._crowd import Crowd
from agmen._terrain import Terrain
from agmen.benchmarks import Result, Settings, best_seconds, measure_peer, tick_budget, workload
from agmen.benchmarks._detour import MOST_AGENTS, detour_crowd
from agmen.benchmarks._memory import memory_growth
from agmen.studies import March


def _square(agents: int, density: float = 0.5) -> Terrain:
    side = math.ceil(math.sqrt(agents / density))
    return Terrain(np.ones((side, side)), origin=(-side / 2, -side / 2))


def open_floor_crowd(agents: int, avoidance: str = "orca") -> Crowd:
    """A random goal each, after a second of walking."""
    square = _square(agents)
    crowd = Crowd(avoidance=avoidance)
    crowd.add(square.free_points(agents, 0), goal=square.free_points(agents, 1))
    crowd.step(60)
    return crowd


def _ns_per_agent(step: Callable[[], object], agents: int) -> float:
    return best_seconds(step)[0] * 1e9 / agents


def _rvo2(start: Crowd) -> tuple[float, bool]:
    import pyrvo

    crowd = copy.deepcopy(start)
    crowd.set_positions(crowd.ids, crowd.positions.astype(np.float32))
    offsets = crowd.goals - crowd.positions
    wishes = 1.4 * offsets / np.linalg.norm(offsets, axis=1, keepdims=True)
    crowd.set_preferred_velocities(crowd.ids, wishes)
    rvo = pyrvo.RVOSimulator()
    rvo.set_time_step(crowd.dt)
    for position, velocity, wish in np.stack(
        [crowd.positions, crowd.velocities, wishes], 1
    ).tolist():
        agent = rvo.add_agent(tuple(position), 3, 10, 2, 2, 0.25, 1.4, tuple(velocity))
        rvo.set_agent_pref_velocity(agent, tuple(wish))
    rvo.do_step()
    crowd.step()
    theirs = [rvo.get_agent_velocity(agent).to_tuple() for agent in range(len(crowd))]
    agreeing = np.mean(np.linalg.norm(crowd.velocities - theirs, axis=1) < 1e-3)
    return _ns_per_agent(rvo.do_step, len(crowd)), bool(agreeing >= 0.999)


def _detour(start: Crowd) -> tuple[float, bool]:
    with detour_crowd(start.positions, start.goals) as step:
        # It samples velocities instead of solving for them, so it is only asked to keep moving.
        moving = [step() for _ in range(10)][-1]
        ours = np.mean(np.linalg.norm(start.velocities, axis=1) > 0.1)
        return _ns_per_agent(step, len(start)), bool(abs(moving - ours) < 0.15)


@workload("open")
def open_floor(settings: Settings) -> Iterator[Result]:
    """ORCA on open floor at 0.5 agents per square metre. RVO2's time leaves out its steering."""
    for agents in (2_000,) if settings.quick else (10_000, 100_000):
        crowd = open_floor_crowd(agents)
        with agmen.threads(1):
            peers = {"RVO2": measure_peer(partial(_rvo2, crowd))}
            if agents <= MOST_AGENTS:
                peers["DetourCrowd"] = measure_peer(partial(_detour, crowd))
            yield Result(
                f"{agents:,} agents", _ns_per_agent(crowd.step, agents), "ns per agent-step", peers
            )


@workload("open-budget")
def open_budget(settings: Settings) -> Iterator[Result]:
    """The same scene against the budget of a tick."""
    agents, ticks = (10_000, 60) if settings.quick else (400_000, 600)
    warm = open_floor_crowd(agents)
    yield tick_budget(f"{agents:,} agents", lambda: copy.deepcopy(warm).step, ticks)


def _jupedsim(
    starts: NDArray[np.float64], goal: tuple[float, float], walked: float
) -> tuple[float, bool]:
    import jupedsim as jps
    import shapely

    half = goal[0] + 5
    simulation = jps.Simulation(
        model=jps.CollisionFreeSpeedModel(),
        geometry=shapely.box(-half, -half, half, half),
        dt=1 / 60,
    )
    stage = simulation.add_waypoint_stage(goal, 1)
    journey = simulation.add_journey(jps.JourneyDescription([stage]))
    for position in starts.tolist():
        simulation.add_agent(
            jps.CollisionFreeSpeedModelAgentParameters(
                position=position,
                journey_id=journey,
                stage_id=stage,
                desired_speed=1.34,
                radius=0.16,
                time_gap=0.85,
            )
        )
    simulation.iterate(60)
    ends = np.array([agent.position for agent in simulation.agents()])
    # The models differ, so they are only asked to have walked about as far.
    alike = abs(np.linalg.norm(ends - starts, axis=1).mean() / walked - 1) < 0.15
    return _ns_per_agent(simulation.iterate, len(starts)), bool(alike)


@workload("pedestrian")
def pedestrians(settings: Settings) -> Iterator[Result]:
    """The pedestrian model in a hall, at 1 person per square metre, with one goal."""
    for agents in (500,) if settings.quick else (1_000, 10_000, 100_000):
        square = _square(agents, 1)
        starts, goal = square.free_points(agents), (square.bounds[2] + 20, 0.0)
        half = math.ceil(goal[0] + 5)
        crowd = Crowd(Terrain(np.ones((2 * half, 2 * half)), origin=(-half, -half)))
        crowd.add(starts, goal)
        crowd.step(60)
        walked = np.linalg.norm(crowd.positions - starts, axis=1).mean()
        with agmen.threads(1):
            peers = {"JuPedSim": measure_peer(partial(_jupedsim, starts, goal, walked))}
            yield Result(
                f"{agents:,} agents", _ns_per_agent(crowd.step, agents), "ns per agent-step", peers
            )


@workload("march")
def march(settings: Settings) -> Iterator[Result]:
    """Two teams on Aftershock.map (found under --data), with influence and clusters every tick."""
    path = settings.file("Aftershock.map")
    if path is None:
        return
    agents, ticks = (2_000, 30) if settings.quick else (100_000, 600)
    warm = March(Terrain.load(path, 2), agents)
    for seconds in (1,) if settings.quick else (10, 300):
        warm.fast_forward(seconds - warm.crowd.time)
        yield tick_budget(
            f"{agents:,} agents after {seconds} s", lambda: copy.deepcopy(warm).step, ticks
        )


def _filling(agents: int) -> Callable[[], object]:
    square = _square(agents)
    starts, goals = square.free_points(agents, 0), square.free_points(agents, 1)
    crowd = Crowd()

    def fill() -> None:
        crowd.add(starts, goals)
        crowd.step(20)

    return fill


@workload("crowd-memory")
def memory(settings: Settings) -> Iterator[Result]:
    """Growth of a new process's resident memory on adding agents and stepping them (Linux)."""
    agents = 50_000 if settings.quick else 1_000_000
    size = memory_growth(partial(_filling, agents)) / agents
    yield Result(f"{agents:,} agents", size, "bytes per agent")
