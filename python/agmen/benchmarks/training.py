"""The environments, beside ``agmen.play`` and MAgent2."""

from collections.abc import Iterator
from functools import partial
from time import perf_counter

import numpy as np

import agmen
from agmen._params import Params
from agmen._play import play
from agmen.benchmarks._harness import Result, Settings, measure_peer, workload
from agmen.envs import UNIT_ACTIONS, BattleVectorEnv, UnitVectorEnv

_ROUNDS = 3


@workload("vector-env")
def vector_env(settings: Settings) -> Iterator[Result]:
    """Unit-ticks per second of a vector of 256 matches, as a share of agmen.play's."""
    count, steps = (16, 10) if settings.quick else (256, 100)
    envs = BattleVectorEnv(count)
    actions = np.zeros((count, 8), np.float32)
    played = envs.reset(seed=0)[1]["unit_ticks"]

    def stepping_rate() -> float:
        nonlocal played
        total, began = 0, perf_counter()
        for _ in range(steps):
            now = envs.step(actions)[4]["unit_ticks"]
            total += int(np.maximum(now - played, 0).sum())
            played = now
        return total / (perf_counter() - began)

    def playing_rate() -> float:
        began = perf_counter()
        score = play(Params(), Params(), matches=count * 3 // 4, progress=False)
        return score.unit_ticks / (perf_counter() - began)

    for _ in range(3):  # Until the matches are out of step, so that every stage of one counts.
        stepping_rate()
    ours, plain = np.mean([(stepping_rate(), playing_rate()) for _ in range(_ROUNDS)], axis=0)
    note = f"{ours / 1e6:.3g} M unit-ticks per second against {plain / 1e6:.3g} M"
    yield Result(f"{count} matches", 100 * ours / plain, "% of play", {}, True, note)


@workload("unit-env")
def unit_env(settings: Settings) -> Iterator[Result]:
    """Agent-steps per second with observations, both teams acting at random."""
    steps = 10 if settings.quick else 200
    shapes = [(20, 16, 45)] if settings.quick else [(20, 256, 45), (1000, 4, 160)]
    for army, count, map_size in shapes:
        for threads in sorted({1, agmen.thread_count()}):
            peer = measure_peer(partial(_magent_rate, map_size, steps, threads))
            for interval in (0.1, 0.5):
                with agmen.threads(threads):
                    rate = _unit_rate(army, count, interval, steps)
                case = f"{count} matches of {army} v {army}, {interval} s a step"
                yield Result(case, rate, "M agent-steps/s", {"MAgent2": peer}, True, "", threads)


def _unit_rate(army: int, count: int, interval: float, steps: int) -> float:
    """Living units only. They start strewn over the map, so that they meet and fight."""
    envs = UnitVectorEnv(count, teams=2, army=army, interval=interval, scatter=20 * army**0.5)
    observations, _ = envs.reset(seed=0)
    random = np.random.default_rng(0)
    agents, seconds = 0, 0.0
    for _ in range(steps):
        living = observations["action_mask"][..., UNIT_ACTIONS.index("advance")]
        actions = random.integers(len(UNIT_ACTIONS), size=living.shape)
        agents += int(np.count_nonzero(living))
        began = perf_counter()
        observations = envs.step(actions)[0]
        seconds += perf_counter() - began
    return agents / seconds / 1e6


def _magent_rate(map_size: int, steps: int, threads: int) -> tuple[float, bool]:
    """MAgent2's battle through its array interface, which is far faster than its PettingZoo one."""
    from magent2.environments import battle_v4
    from threadpoolctl import threadpool_limits

    game = battle_v4.parallel_env(map_size=map_size)
    game.reset(seed=0)
    world, teams = game.env, game.handles
    random = np.random.default_rng(0)
    agents, seconds = 0, 0.0
    with threadpool_limits(threads, "openmp"):
        for _ in range(steps):
            orders = [random.integers(21, size=world.get_num(t), dtype=np.int32) for t in teams]
            agents += sum(map(len, orders))
            began = perf_counter()
            for team, order in zip(teams, orders, strict=True):
                world.get_observation(team)
                world.set_action(team, order)
            world.step()
            for team in teams:
                world.get_reward(team)
            world.clear_dead()
            seconds += perf_counter() - began
    return agents / seconds / 1e6, True  # Another game, so there are no results to compare.
