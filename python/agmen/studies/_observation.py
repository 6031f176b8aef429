"""Running a crowd while measuring where it is dense and how fast it passes."""

from __future__ import annotations  # Notebooks evaluate annotations to show a signature.

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen._bounds import Bounds
from agmen._charts import Chart, new_figure
from agmen._checks import instance, numbers, positive
from agmen._crowd import Crowd
from agmen._density import DensityMap
from agmen._files import StrPath
from agmen._progress import progress_bar
from agmen._terrain import Terrain
from agmen._trajectories import trajectory_file
from agmen._video import MAX_FPS, film_pace, write_video

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_DENSITY_CELLS = 1024  # Along the longer side.


@dataclass(frozen=True)
class Observation(Chart):
    """What :func:`observe` saw."""

    density: NDArray[np.float64] = field(repr=False)
    """The mean over time, in agents per square metre, indexed ``[y, x]`` over ``bounds``."""
    bounds: Bounds
    passings: NDArray[np.float64] = field(repr=False)
    """Rising times in seconds: each agent's first crossing of the line or, without a line, each
    departure through an exit and each arrival."""
    terrain: Terrain | None = field(repr=False)

    @property
    def flow(self) -> float:
        """Agents per second, between the first passing and the last."""
        span = np.ptp(self.passings) if len(self.passings) > 1 else 0
        return float((len(self.passings) - 1) / span) if span > 0 else math.nan

    def plot(self) -> Figure:
        """The density map beside the count of those who have passed."""
        figure = new_figure(11, 4.2)
        plan, curve = figure.subplots(1, 2)
        left, top, right, bottom = self.bounds
        extent = (left, right, bottom, top)
        image = plan.imshow(self.density, cmap="YlOrRd", extent=extent, vmin=0)
        figure.colorbar(image, label="mean density (1/m²)", shrink=0.8)
        if self.terrain is not None:
            left, top, right, bottom = self.terrain.bounds
            walls = np.where(np.isinf(self.terrain.cost), 0.7, np.nan)
            plan.imshow(walls, cmap="Greys", vmin=0, vmax=1, extent=(left, right, bottom, top))
        plan.set(xlabel="x (m)", ylabel="y (m)")
        curve.step(self.passings, np.arange(1, len(self.passings) + 1), where="post")
        title = "no flow to measure" if math.isnan(self.flow) else f"{self.flow:.3g} per second"
        curve.set(xlabel="time (s)", ylabel="agents passed", title=title)
        curve.grid(alpha=0.3)
        return figure


def observe(
    crowd: Crowd,
    seconds: float,
    *,
    fps: float = 10,
    line: ArrayLike | None = None,
    cell_size: float = 0.5,
    trajectories: StrPath | None = None,
    video: StrPath | None = None,
    until: Callable[[Crowd], bool] | None = None,
    step: Callable[[int], None] | None = None,
    render: Callable[[], NDArray[np.uint8]] | None = None,
    progress: bool = True,
) -> Observation:
    """Run ``crowd`` for ``seconds``, or until ``until(crowd)``, looking ``fps`` times a second.

    It watches location 0. ``line`` is two points to count crossings of, and ``cell_size`` the
    metres per cell of the density map. ``trajectories`` is a text file for PedPy and ``video`` a
    GIF or MP4; both are streamed. ``step(ticks)`` and ``render()`` replace the crowd's own.
    """
    instance(crowd, Crowd, "crowd")
    seconds, fps = positive(seconds, "seconds"), positive(fps, "fps")
    ticks = max(round(1 / (fps * crowd.dt)), 1)
    if video is not None:
        ticks = max(ticks, film_pace(crowd.dt, 1, MAX_FPS)[0])
    frame_count = math.ceil(seconds / (ticks * crowd.dt) - 1e-9)
    density = DensityMap(crowd.bounds, positive(cell_size, "cell_size"), _MAX_DENSITY_CELLS)
    counter = _EndCounter(crowd) if line is None else _LineCounter(line)

    def frames() -> Iterator[Crowd]:
        departed = len(crowd.departures)
        with ExitStack() as stack:
            advance = stack.enter_context(progress_bar("Walking", frame_count, progress))
            if trajectories is not None:
                write = stack.enter_context(trajectory_file(trajectories, 1 / (ticks * crowd.dt)))
            for frame in range(frame_count + 1):
                if frame > 0:
                    (step or crowd.step)(ticks)
                    advance()
                here = crowd.locations == 0
                ids, positions = crowd.ids[here], crowd.positions.compress(here, 0)
                density.add(positions)
                left = crowd._departures_from(departed)
                departed += len(left)
                counter.add(ids, positions, crowd.time, left)
                if trajectories is not None:
                    write(ids, positions)
                yield crowd
                if until is not None and until(crowd):
                    return

    if video is None:
        deque(frames(), maxlen=0)
    else:
        write_video(video, ((render or crowd.render)() for _ in frames()), 1 / (ticks * crowd.dt))
    return Observation(density.mean(), density.bounds, np.sort(counter.times), crowd.terrain)


def nearest_goals(terrain: Terrain, positions: ArrayLike, goals: ArrayLike) -> NDArray[np.float64]:
    """For each position, the one of ``goals`` (such as exits) with the cheapest route."""
    choices = numbers(goals, "goals")
    if choices.shape[-1:] != (2,) or not choices.size:
        raise ValueError(f"goals must have shape (n, 2), got {choices.shape}")
    if not instance(terrain, Terrain, "terrain").contains(positions).all():
        raise ValueError("positions must all be on walkable ground")
    choices = choices.reshape(-1, 2)
    points = np.reshape(positions, (-1, 2))
    x, y = ((points - terrain.origin) // terrain.cell_size).astype(int).T
    costs = np.array([terrain.flow_field(goal).distance[y, x] for goal in choices])
    # Beside a slanting wall, a walkable point can lie in a blocked cell.
    if len(unsure := np.flatnonzero(np.isinf(costs).all(axis=0))):
        costs[:, unsure] = [terrain.routes(points[unsure], goal).costs for goal in choices]
    if len(cut_off := np.flatnonzero(np.isinf(costs).all(axis=0))):
        raise ValueError(f"positions[{cut_off[0]}] has no route to any of the goals")
    return np.asarray(choices[np.argmin(costs, axis=0)])


class _LineCounter:
    def __init__(self, line: ArrayLike) -> None:
        ends = numbers(line, "line")
        if ends.shape != (2, 2) or not 0 < np.linalg.norm(ends[1] - ends[0]) < math.inf:
            raise ValueError(f"line must be two different finite points, got {line!r}")
        self._start = ends[0]
        x, y = ends[1] - ends[0]
        self._axes = np.array([[x, -y], [y, x]]) / (x * x + y * y)  # To (along, across).
        self._ids: NDArray[np.int64] = np.empty(0, np.int64)
        self._points = np.empty((0, 2))
        self._time = 0.0
        self._first: dict[int, float] = {}

    @property
    def times(self) -> list[float]:
        return list(self._first.values())

    def add(
        self,
        ids: NDArray[np.int64],
        positions: NDArray[np.float64],
        time: float,
        left: NDArray[np.void],
    ) -> None:
        # Those who left since the last look may have crossed on their way out.
        times = np.r_[np.full(len(ids), time), left["time"]]
        ids = np.r_[ids, left["id"]]
        points = (np.vstack([positions, left["position"]]) - self._start) @ self._axes
        both, old, new = np.intersect1d(self._ids, ids, assume_unique=True, return_indices=True)
        crossed = (self._points[old, 1] < 0) != (points[new, 1] < 0)
        before, after = self._points[old[crossed]], points[new[crossed]]
        shares = before[:, 1] / (before[:, 1] - after[:, 1])
        alongs = before[:, 0] + shares * (after[:, 0] - before[:, 0])
        moments = self._time + shares * (times[new[crossed]] - self._time)
        for agent, moment, along in zip(both[crossed].tolist(), moments, alongs, strict=True):
            if 0 <= along <= 1:
                self._first.setdefault(agent, moment)
        self._ids, self._points, self._time = ids, points, time


class _EndCounter:
    def __init__(self, crowd: Crowd) -> None:
        self._crowd = crowd
        self._arrived = crowd.ids[crowd.arrived]
        self.times: list[float] = []

    def add(
        self,
        ids: NDArray[np.int64],
        positions: NDArray[np.float64],
        time: float,
        left: NDArray[np.void],
    ) -> None:
        # One who had arrived and is then nudged into an exit has been counted.
        self.times += left["time"][~np.isin(left["id"], self._arrived)].tolist()
        arrived = self._crowd.ids[self._crowd.arrived]
        self.times += [time] * np.count_nonzero(~np.isin(arrived, self._arrived))
        self._arrived = arrived
