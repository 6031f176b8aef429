"""Scenes that repeat laboratory experiments. docs/validation.md gives the sources."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import NDArray

from agmen._terrain import Terrain
from agmen.studies._scenes import Check, NewCrowd, floor, is_empty, scatter, send_out, watch

# (persons per m², m/s) in the nine Hermes corridor runs.
HERMES = (
    (0.50, 1.34), (0.55, 1.38), (0.67, 1.34), (1.14, 1.20), (1.56, 0.99),
    (1.68, 0.96), (2.06, 0.66), (2.46, 0.43), (3.06, 0.34),
)  # fmt: skip
# Persons per metre: the 10th and 90th percentile of speed in m/s.
SINGLE_FILE = {
    0.5: (0.71, 1.39), 0.9: (0.45, 1.10), 1.3: (0.19, 0.61), 1.7: (0.07, 0.38), 2.1: (0.03, 0.27),
}  # fmt: skip
# Width in metres: persons per metre and second, from Seyfried et al. (2009).
SEYFRIED = {0.8: 1.61, 0.9: 1.86, 1.0: 1.90, 1.1: 1.93, 1.2: 1.97}
GATE_FILE = "040_c_56_h-.txt"
GATE_FLOW = 1.15


def weidmann_speed(density: float) -> float:
    """Weidmann's (1993) walking speed in m/s at a density in persons per square metre."""
    return 1.34 * (1 - math.exp(-1.913 * (1 / density - 1 / 5.4)))


def corridor_state(
    new_crowd: NewCrowd, density: float, width: float, seed: int, length: float = 110
) -> tuple[float, float]:
    """The density and mean speed in the middle of a long, filled corridor."""
    terrain = Terrain(np.ones((round(width / 0.2), round((length + 60) / 0.2))), cell_size=0.2)
    starts = scatter(terrain, round(density * width * length), (0, 0, length, width), seed)
    crowd = new_crowd(terrain)
    crowd.add(starts, goal=np.column_stack([np.full(len(starts), length + 59), starts[:, 1]]))
    crowd.step(round(20 / crowd.dt))
    counts, speeds = [], []
    for _ in range(10):
        before = crowd.positions[:, 0]
        crowd.step(round(1 / crowd.dt))
        inside = (before > 45) & (before < length - 25)
        counts.append(inside.sum())
        speeds.append((crowd.positions[:, 0] - before)[inside].mean())
    return float(np.mean(counts)) / (width * (length - 70)), float(np.mean(speeds))


def speed_against_density(
    new_crowd: NewCrowd, densities: Sequence[float], seeds: Sequence[int]
) -> Iterator[tuple[float, Check]]:
    """In a corridor 1.8 m wide, as in the Hermes runs. Yields the density reached and its check."""
    for wanted in densities:
        density, speed = np.mean([corridor_state(new_crowd, wanted, 1.8, s) for s in seeds], axis=0)
        curve = weidmann_speed(density)
        case = f"Corridor at {density:.2f}/m²"
        yield density, Check(case, "speed (m/s)", speed, curve - 0.15, curve + 0.3, curve)


def bottleneck_passings(new_crowd: NewCrowd, width: float, seed: int) -> NDArray[np.float64]:
    """Crossing times in a passage 2.8 m long, entered from a hall where 3.3 persons/m² wait."""
    count, hall = (60, 4.0) if width <= 1.2 else (150, 7.0)
    back = -3 - count / 3.3 / hall
    terrain = floor(
        (back, -hall / 2, 0, hall / 2), (0, -width / 2, 2.8, width / 2), (2.8, -3, 40, 3)
    )
    crowd = new_crowd(terrain)
    crowd.add_exit((5, -3, 40, 3))
    crowd.add(scatter(terrain, count, (back, -hall / 2, -3, hall / 2), seed), goal=(39, 0))
    seen = watch(crowd, 300, fps=5, line=[(0.4, -width), (0.4, width)], until=is_empty)
    return np.append(seen.passings, [math.inf] * len(crowd))


def flow_of(passings: NDArray[np.float64]) -> float:
    """Persons per second from the first to the last; 0 if someone never passed."""
    return float((len(passings) - 1) / (passings[-1] - passings[0]))


def bottleneck_flow(
    new_crowd: NewCrowd, widths: Sequence[float], seeds: Sequence[int]
) -> Iterator[tuple[float, Check]]:
    """Yields each width and its check, then the longest stall of all."""
    longest_wait = 0.0
    for width in widths:
        runs = [bottleneck_passings(new_crowd, width, seed) for seed in seeds]
        flow = float(np.mean([flow_of(run) for run in runs])) / width
        longest_wait = max(longest_wait, *(np.diff(np.minimum(run, 1e3)).max() for run in runs))
        measured = SEYFRIED.get(width, math.nan)
        yield width, Check(f"Bottleneck of {width} m", "flow (1/(m s))", flow, 1.5, 2.3, measured)
    yield math.nan, Check("All bottlenecks", "longest stall (s)", longest_wait, 0, 20)


def read_gate_run(path: Path) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The start positions, and each person's first crossing of y = 0 in seconds."""
    person, frame, x, y = np.loadtxt(path, usecols=range(4), unpack=True)
    crossings = [frame[(person == who) & (y < 0)].min() / 25 for who in np.unique(person)]
    return np.column_stack([x, y])[frame == 0], np.sort(crossings)


def gate_passings(
    new_crowd: NewCrowd, starts: NDArray[np.float64], seed: int
) -> NDArray[np.float64]:
    """Crossing times at the 0.5 m gate. Seeds other than 0 shift the starts by about 1 mm."""
    barrier = np.array(
        [(0.25, -1.1), (0.7, -1.1), (0.7, -0.3), (3.05, -0.3), (3.05, 6.7), (2.8, 6.7), (2.8, 0),
         (0.4, 0), (0.25, -0.15)]
    )  # fmt: skip
    barriers = shapely.Polygon(barrier) | shapely.Polygon(barrier * (-1, 1))
    crowd = new_crowd(Terrain.from_wkt(shapely.box(-3.5, -2, 3.5, 8) - barriers))
    shift = np.random.default_rng(seed).normal(0, 1e-3 if seed else 0, starts.shape)
    send_out(crowd, starts + shift, (-3.5, -2, 3.5, -1.6))
    seen = watch(crowd, 300, fps=5, line=[(-0.5, 0), (0.5, 0)], until=is_empty)
    return np.append(seen.passings, [math.inf] * (len(starts) - len(seen.passings)))


def gate_checks(runs: Sequence[NDArray[np.float64]]) -> Iterator[Check]:
    """Everyone passes, and flow is within a fifth of the measured one in every run."""
    flows = [flow_of(run) for run in runs]
    for name, flow in (("lowest", min(flows)), ("highest", max(flows))):
        band = (0.8 * GATE_FLOW, 1.2 * GATE_FLOW)
        yield Check("Gate of 0.5 m", f"{name} flow (1/s)", flow, *band, GATE_FLOW)


def single_file(new_crowd: NewCrowd) -> Iterator[tuple[float, Check]]:
    """RiMEA 16, on a ring 30 m long and 0.6 m wide, too narrow for overtaking."""
    radius = 30 / (2 * math.pi)
    terrain = Terrain.from_wkt(shapely.Point(0, 0).buffer(radius).exterior.buffer(0.3))
    for density, (low, high) in SINGLE_FILE.items():
        count = round(30 * density)
        angles = (np.arange(count) + np.random.default_rng(0).uniform(0, 0.2, count)) / count
        crowd = new_crowd(terrain)
        ids = crowd.add(
            radius * np.column_stack([np.cos(math.tau * angles), np.sin(math.tau * angles)])
        )
        speeds = []
        for _ in range(300):
            ahead = crowd.positions[:, ::-1] * (-1, 1)
            ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
            crowd.set_preferred_velocities(ids, ahead * crowd.max_speeds[:, None])
            crowd.step(round(0.2 / crowd.dt))
            speeds.append((crowd.velocities * ahead).sum(axis=1).mean())
        speed = float(np.mean(speeds[150:]))
        yield (
            density,
            Check(f"RiMEA 16: single file at {density}/m", "speed (m/s)", speed, low, high),
        )
