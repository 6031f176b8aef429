"""Running every validation case, and showing the outcome."""

from __future__ import annotations  # Notebooks evaluate annotations to show a signature.

import csv
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from agmen._charts import Chart, new_figure
from agmen._crowd import Crowd
from agmen._files import StrPath, as_path, find_file, read_text
from agmen._progress import progress_bar
from agmen.studies import _experiments as experiments
from agmen.studies import _guidelines as guidelines
from agmen.studies._scenes import Check, NewCrowd

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Curve = list[tuple[float, Check]]


@dataclass
class Validation(Chart):
    """Simulated figures beside measured ones. It prints as a Markdown table."""

    checks: list[Check] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    _corridor: Curve = field(default_factory=list)
    _bottleneck: Curve = field(default_factory=list)
    _single_file: Curve = field(default_factory=list)
    _gate_runs: list[NDArray[np.float64]] = field(default_factory=list)
    _gate_measured: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    _measured_flows: list[tuple[float, float]] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        """Whether every case that ran is within its band."""
        return all(check.passed for check in self.checks)

    def __repr__(self) -> str:
        rows = ["| Case | Quantity | agmen | Band | Reference | |", "|---|---|---|---|---|---|"]
        for c in self.checks:
            reference = "" if math.isnan(c.reference) else f"{c.reference:.3g}"
            cells = (
                c.case,
                c.quantity,
                f"{c.value:.3g}",
                f"{c.low:.3g} to {c.high:.3g}",
                reference,
            )
            rows.append(f"| {' | '.join(cells)} | {'pass' if c.passed else 'MISS'} |")
        return "\n".join([*rows, *(f"\nSkipped: {reason}" for reason in self.skipped)])

    def plot(self) -> Figure:
        """Measurement beside simulation, with the bands shaded."""
        figure = new_figure(10, 7)
        corridor, bottleneck, gate, ring = figure.subplots(2, 2).flat
        _plot_curve(corridor, self._corridor, experiments.HERMES, "Hermes runs")
        densities = np.linspace(0.4, 3.3)
        curve = [experiments.weidmann_speed(density) for density in densities]
        corridor.plot(densities, curve, "k--", linewidth=1, label="Weidmann")
        corridor.set(title="Corridor", xlabel="density (1/m²)", ylabel="speed (m/s)")
        flows = self._measured_flows or list(experiments.SEYFRIED.items())
        _plot_curve(bottleneck, self._bottleneck, flows, "experiments")
        bottleneck.set(title="Bottleneck", xlabel="width (m)", ylabel="flow (1/(m s))", ylim=(0, 3))
        for number, run in enumerate(self._gate_runs):
            label = None if number else "agmen"
            gate.step(run, np.arange(len(run)) + 1, color="tab:blue", alpha=0.6, label=label)
        measured = self._gate_measured
        gate.step(measured, np.arange(len(measured)) + 1, color="black", label="measured")
        gate.set(title="Gate of 0.5 m", xlabel="time (s)", ylabel="people through")
        _plot_curve(ring, self._single_file, [], "")
        ring.set(title="Single file", xlabel="density (1/m)", ylabel="speed (m/s)")
        for axes in figure.axes:
            axes.grid(alpha=0.3)
            axes.legend()
        return figure


def validate(
    data: StrPath | None = None, *, quick: bool = False, progress: bool = True, **settings: float
) -> Validation:
    """Check the pedestrian model, changed by ``settings``, against experiments and guidelines.

    ``data`` is a folder that holds the published ``040_c_56_h-.txt`` and ``bottleneck_flow.csv``;
    without the first, the gate is skipped. ``quick`` takes one seed and leaves out the large cases.
    """
    if data is not None and not as_path(data).is_dir():
        raise ValueError(f"data must be a folder, got {data}")
    new_crowd: NewCrowd = partial(Crowd, avoidance="pedestrian", **settings)  # type: ignore[arg-type]
    seeds = range(1 if quick else 10)
    densities = (0.5, 1.5, 3) if quick else (0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.5, 3)
    widths = (0.8, 1.2, 2.5) if quick else (0.8, 0.9, 1.0, 1.1, 1.2, 1.4, 1.6, 1.8, 2.0, 2.2, 2.5)
    result = Validation()

    def keep(curve: Curve, points: Iterable[tuple[float, Check]]) -> Iterable[Check]:
        curve.extend(points)
        return [check for _, check in curve]

    def gate() -> Iterable[Check]:
        path = find_file(data, experiments.GATE_FILE)
        if path is None:
            result.skipped.append(f"the gate, which needs {experiments.GATE_FILE}")
            return []
        starts, result._gate_measured = experiments.read_gate_run(path)
        result._gate_runs = [experiments.gate_passings(new_crowd, starts, seed) for seed in seeds]
        return experiments.gate_checks(result._gate_runs)

    large = (guidelines.wide_corridor, guidelines.closed_exits, guidelines.corner_between_straights)
    cases: list[Callable[[], Iterable[Check]]] = [
        lambda: keep(
            result._corridor, experiments.speed_against_density(new_crowd, densities, seeds[:3])
        ),
        lambda: keep(result._bottleneck, experiments.bottleneck_flow(new_crowd, widths, seeds)),
        gate,
        lambda: keep(result._single_file, experiments.single_file(new_crowd)),
        partial(guidelines.door_flow, partial(Crowd, avoidance="conservative")),
        *(partial(case, new_crowd) for case in guidelines.CASES if not (quick and case in large)),
    ]
    with progress_bar("Validating", len(cases), progress) as advance:
        for case in cases:
            result.checks.extend(case())
            advance()
    if flows := find_file(data, "bottleneck_flow.csv"):
        rows = csv.DictReader(read_text(flows).splitlines())
        pairs = ((float(row["width_m"]), float(row["flow_per_s"])) for row in rows)
        result._measured_flows = [(width, flow / width) for width, flow in pairs if width <= 2.5]
    return result


def _plot_curve(
    axes: Axes, curve: Curve, measured: Iterable[tuple[float, float]], source: str
) -> None:
    x, value, low, high = np.array([(x, c.value, c.low, c.high) for x, c in curve]).T
    axes.fill_between(x, low, high, color="tab:green", alpha=0.15, label="band")
    axes.plot(x, value, "o-", color="tab:blue", label="agmen", zorder=3)
    if points := list(measured):
        axes.scatter(*zip(*points, strict=True), color="black", marker="x", label=source)
