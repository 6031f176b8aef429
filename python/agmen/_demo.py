"""The tour that ``agmen demo`` gives."""

from pathlib import Path
from time import perf_counter

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from agmen._battle import Battle
from agmen._core import simd_target, thread_count
from agmen._pictures import save_picture
from agmen._progress import progress_bar
from agmen._render import INK, PAPER
from agmen._scenario import Scenario
from agmen._simulation import Simulation
from agmen._tune import tune
from agmen.autopilot import World

_HERTZ = 60
_BUDGET_MS = 1e3 / _HERTZ
_BAR_WIDTH = 40
_PICTURE_HEIGHT = 720
_CLOSE_UP = (78, 64)
"""Cells across and down."""


def run_demo(folder: Path, seed: int, quick: bool) -> None:
    """Print each part's results, and write its picture into ``folder``."""
    folder.mkdir(parents=True, exist_ok=True)
    began = perf_counter()
    print(f"agmen on {thread_count()} threads with {simd_target()}")
    ticks = 10 if quick else 600
    _battle(folder / "battle.png", 40 if quick else 2000, ticks, seed)
    _tuning(folder, seed, quick)
    _town(folder / "town.png", 100 if quick else 3000, ticks, seed)
    print(f"\nDone in {perf_counter() - began:.0f} s.")


def _battle(picture: Path, army: int, ticks: int, seed: int) -> None:
    print(f"\n1. A battle of {army:,} against {army:,} at {_HERTZ} Hz", flush=True)
    # The map grows less than usual for the armies, so that they fill more of the picture.
    battle = Battle(army, dt=1 / _HERTZ, seed=seed, scenario=Scenario(drawn_for=40))
    casualties = army // 20
    with progress_bar("Marching into battle", casualties) as advance:
        while not battle.done and (lost := battle.units_lost.sum()) < casualties:
            battle.step(_HERTZ)
            advance(battle.units_lost.sum() - lost, f"{battle.time:.0f} s")
    print(f"The armies are fighting after {battle.time:.0f} s of game time.")
    _time_ticks(battle, ticks)
    save_picture(picture, _with_close_up(battle))
    print(f"Wrote {picture}: units, each team's influence, and clusters")


def _tuning(folder: Path, seed: int, quick: bool) -> None:
    print("\n2. Tuning the strategy weights and the unit mix, 20 against 20", flush=True)
    small = {"generations": 2, "population": 4, "matches": 2, "final_trials": 10, "army": 4}
    result = tune(None, None, seed=seed, **(small if quick else {}))
    print(result)
    result.save_plot(folder / "tuning.png")
    result.save(folder / "tuned.toml")
    print(f"Wrote {folder / 'tuning.png'} and {folder / 'tuned.toml'}")


def _town(picture: Path, population: int, ticks: int, seed: int) -> None:
    print(f"\n3. A town of {population:,} at {_HERTZ} Hz", flush=True)
    world = World.town(population, seed)
    with progress_bar("Settling in", 4) as advance:
        for _ in range(4):
            world.step(ticks)
            advance()
    _time_ticks(world, ticks)
    save_picture(picture, world.render())
    print(f"Wrote {picture}")


def _time_ticks(simulation: Simulation, ticks: int) -> None:
    simulation.profile(reset=True)
    times = []
    for _ in range(ticks):
        began = perf_counter()
        simulation.step()
        times.append(1e3 * (perf_counter() - began))
    phases = simulation.profile().ms_per_tick
    width, longest = max(map(len, phases)), max(phases.values())
    for phase, ms in phases.items():
        print(f"  {phase:<{width}} {ms:7.3f} ms  {'#' * round(_BAR_WIDTH * ms / longest)}".rstrip())
    mean, slow = np.mean(times), np.percentile(times, 99)
    print(
        f"A tick takes {mean:.2f} ms, {mean / _BUDGET_MS:.0%} of the {_BUDGET_MS:.1f} ms budget; "
        f"99% of {ticks} took under {slow:.2f} ms."
    )


def _with_close_up(battle: Battle) -> NDArray[np.uint8]:
    """The whole map, and beside it the thick of the fighting."""
    extent = np.array(battle.scenario.map.shape[::-1]) * battle.cell_size
    window = np.minimum(_CLOSE_UP, extent)
    fighters = battle.positions[battle.targets >= 0]
    center = np.median(fighters, axis=0) if len(fighters) else extent / 2
    corner = np.clip(center - window / 2, 0, extent - window)
    view = np.r_[corner, corner + window]

    whole = Image.fromarray(battle.render(_PICTURE_HEIGHT))
    ImageDraw.Draw(whole).rectangle((view * _PICTURE_HEIGHT / extent.max()).tolist(), outline=INK)
    size = round(_PICTURE_HEIGHT * window.max() / window[1])
    detail = Image.fromarray(battle.render(size, view=tuple(view)))
    both = Image.new("RGB", (whole.width + 8 + detail.width, whole.height), PAPER)
    both.paste(whole)
    both.paste(detail, (whole.width + 8, 0))
    return np.asarray(both)
