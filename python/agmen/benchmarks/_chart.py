"""A run at a glance: the leads over peers, and the ticks against a 60 Hz frame."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from agmen._charts import ACCENT, MUTED, WARNING, Chart, new_figure, plain_text
from agmen.benchmarks._harness import Result
from agmen.benchmarks._report import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FRAME_MS = 1000 / 60
_THICKNESS = 0.62
_TITLES = {
    "open": "ORCA avoidance",
    "pedestrian": "Pedestrian model",
    "clusters": "Clusters",
    "influence": "Influence grids",
    "neighbors": "Neighbour queries",
    "flow": "Flow fields",
    "routes": "Routes",
    "missions": "Reading missions",
    "open-budget": "avoiding agents",
    "march": "pedestrians on a map",
    "town": "town characters",
    "war": "battle units",
    "sortie": "aircraft",
}
_OTHER_GAMES = ("unit-env",)  # Their peers are a yardstick, and give no lead.
_SAME_SIZE = 0.75  # A battle shrinks as it is fought.


class _Bar(NamedTuple):
    """The least and the most over a workload's cases."""

    label: str
    least: float
    most: float
    note: str = ""


@dataclass(frozen=True)
class Headline(Chart):
    """One bar sums up the cases of a workload, the worst of them included."""

    run: Run

    def plot(self) -> Figure:
        """A panel for the leads and one for the ticks, where the run has them."""
        panels = [(_draw_leads, _leads(self.run)), (_draw_ticks, _ticks(self.run))]
        panels = [(draw, bars) for draw, bars in panels if bars]
        if not panels:
            raise ValueError("there is nothing to chart: no peer ran and no tick was timed")
        rows = max(len(bars) for _, bars in panels)
        figure = new_figure(6.2 * len(panels), 1.4 + 0.42 * rows)
        figure.get_layout_engine().set(wspace=0.06, w_pad=0.15, h_pad=0.08)  # type: ignore[call-arg, union-attr]
        for axes, (draw, bars) in zip(
            figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
        ):
            axes.set_yticks(range(len(bars)), [plain_text(bar.label) for bar in bars], size=11)
            axes.set_ylim(len(bars) - 0.5, -0.6)
            axes.spines[["top", "right", "left"]].set_visible(False)
            axes.tick_params(axis="y", length=0)
            draw(axes, bars)
        figure.supxlabel(plain_text(self.run.summary), size=8.5, color=MUTED)
        return figure


def _leads(run: Run) -> list[_Bar]:
    bars = []
    for name, results in run.results.items():
        leads = [peer for result in results if (peer := result.fastest_peer)]
        if leads and name not in _OTHER_GAMES:
            peers = ", ".join(dict.fromkeys(peer for peer, _ in leads))
            ratios = [lead for _, lead in leads]
            bars.append(_Bar(_TITLES.get(name, name), min(ratios), max(ratios), peers))
    return sorted(bars, key=lambda bar: -bar.least)


def _ticks(run: Run) -> list[_Bar]:
    rows = [
        (size, _Bar(f"{size:,} {_TITLES.get(name, name)}", min(times), max(times)))
        for name, results in run.results.items()
        for size, times in _times_by_size(results)
    ]
    return [bar for _, bar in sorted(rows, key=lambda row: -row[0])]


def _times_by_size(results: list[Result]) -> Iterator[tuple[int, list[float]]]:
    """A case's size is the largest number in its name."""
    cases = [
        (max(map(int, re.findall(r"\d+", result.case.replace(",", ""))), default=0), result.ours)
        for result in results
        if result.unit.startswith("ms per tick")
    ]
    while cases:
        largest = max(cases)[0]
        yield largest, [time for size, time in cases if size >= _SAME_SIZE * largest]
        cases = [(size, time) for size, time in cases if size < _SAME_SIZE * largest]


def _draw_leads(axes: Axes, bars: list[_Bar]) -> None:
    axes.set_xscale("log")
    for row, bar in enumerate(bars):
        color = ACCENT if bar.least >= 1 else WARNING
        axes.barh(row, bar.least - 1, _THICKNESS, 1, color=color)
        axes.barh(row, bar.most - bar.least, _THICKNESS, bar.least, color=color, alpha=0.35)
        span = " to ".join(dict.fromkeys(map(_rounded_down, (bar.least, bar.most))))
        _write(axes, f"{span}x", (max(bar.most, 1), row), 4, weight="bold")
        _write(axes, bar.note, (max(bar.most, 1), row), -7, size=8, color=MUTED)
    axes.set_xlim(min(1, *(bar.least for bar in bars)), 12 * max(1, *(bar.most for bar in bars)))
    axes.xaxis.set_major_formatter("{x:,g}x")
    axes.xaxis.set_minor_formatter("")
    axes.set_xlabel("worst case (solid) to best (pale)")
    axes.set_title("Times faster than the fastest peer", loc="left", weight="bold")


def _draw_ticks(axes: Axes, bars: list[_Bar]) -> None:
    for row, bar in enumerate(bars):
        axes.barh(row, bar.most, _THICKNESS, color=ACCENT if bar.most <= _FRAME_MS else WARNING)
        paper = {"color": "white", "pad": 2}
        _write(axes, f"{bar.most:.1f} ms", (bar.most, row), 0, weight="bold", bbox=paper)
    axes.axvline(_FRAME_MS, color=MUTED, ls="--", zorder=0)
    axes.set_xticks([0, _FRAME_MS], ["0", "16.7 ms"])
    axes.set_xlim(0, 1.25 * max(_FRAME_MS, *(bar.most for bar in bars)))
    axes.set_xlabel("99th percentile of the slowest stretch")
    axes.set_title("Agents within a 60 Hz tick", loc="left", weight="bold")


def _rounded_down(lead: float) -> str:
    return f"{math.floor(lead):,}" if lead >= 10 else f"{math.floor(10 * lead) / 10:.1f}"


def _write(axes: Axes, text: str, at: tuple[float, int], rise: int, **style: Any) -> None:
    """Just past the end of a bar, and ``rise`` points above its middle."""
    axes.annotate(plain_text(text), at, (6, rise), textcoords="offset points", va="center", **style)
