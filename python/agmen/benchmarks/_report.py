"""A run of the benchmarks: the machine, the saved form, tables and the chart."""

import json
import os
import platform
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter, ValidationError
from rich.table import Table
from rich.text import Text

import agmen
from agmen._files import StrPath, replacing, write_atomically
from agmen.benchmarks._harness import Result

NOISE = 1.05
"""Two runs that differ by less than this ratio count as the same."""


@dataclass(frozen=True)
class Run:
    """The results of some workloads, and what they ran on."""

    __pydantic_config__ = ConfigDict(allow_inf_nan=False)

    machine: dict[str, str]
    results: dict[str, list[Result]]

    def save(self, path: StrPath) -> None:
        write_atomically(path, json.dumps(asdict(self), indent=1).encode())

    @staticmethod
    def load(path: StrPath) -> "Run":
        try:
            return TypeAdapter(Run).validate_json(Path(path).read_text(encoding="utf-8-sig"))
        except UnicodeDecodeError:
            cause = "it is not UTF-8 text"
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
        raise ValueError(f"{path} is not a run saved by `agmen bench --json`: {cause}")

    def __iter__(self) -> Iterator[tuple[str, Result]]:
        return ((name, result) for name, results in self.results.items() for result in results)

    @property
    def summary(self) -> str:
        return ", ".join(f"{key}: {value}" for key, value in self.machine.items())


def describe_machine() -> dict[str, str]:
    """The CPU, SIMD target and thread count in use."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "CPU": next(models, platform.machine()),
        "cores": str(os.cpu_count()),
        "SIMD": agmen.simd_target(),
        "threads": str(agmen.thread_count()),
        "agmen": agmen.__version__,
        "date": f"{datetime.now(UTC):%Y-%m-%d}",
    }


def _figure(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _table(title: str, *columns: str) -> Table:
    table = Table(title=Text(title, "bold"), title_justify="left", box=None, header_style="dim")
    for column in columns:
        table.add_column(column, justify="right" if column[0] == " " else "left", overflow="fold")
    return table


def results_table(name: str, results: list[Result]) -> Table:
    """One workload's results. Peers share our unit; the lead is over the fastest of them."""
    table = _table(name, "case", " threads", "agmen", " lead", "peers")
    for result in results:
        peers = [f"{peer} {_figure(figure)}" for peer, figure in result.peers.items()]
        lead = f"{result.fastest_peer[1]:.1f}x" if result.fastest_peer else ""
        ours = f"{_figure(result.ours)} {result.unit}"
        details = ", ".join([*peers, result.note] if result.note else peers)
        table.add_row(*map(Text, (result.case, str(result.threads), ours, lead, details)))
    return table


def comparison_table(before: Run, after: Run) -> Table:
    """Our figures in two runs, case by case."""
    table = _table("comparison", "case", " before", " after", "unit", "change")
    old, new = (_by_case(run) for run in (before, after))
    for key in old | new:
        change = Text("only in one run", "dim")
        if key in old and key in new:
            change = _change(new[key].lead_over(old[key].ours))
        figures = (_figure(run[key].ours) if key in run else "" for run in (old, new))
        table.add_row(Text(key[0]), *figures, Text(key[1]), change)
    return table


def _by_case(run: Run) -> dict[tuple[str, str], Result]:
    return {(_title(name, result, run), result.unit): result for name, result in run}


def _title(name: str, result: Result, run: Run) -> str:
    """Cases name their thread count only where it is not the run's."""
    usual = str(result.threads) == run.machine.get("threads")
    return f"{name}: {result.case}" + ("" if usual else f" (threads: {result.threads})")


def _change(gain: float) -> Text:
    if gain > NOISE:
        return Text(f"{gain:.2f}x better", "green")
    if gain < 1 / NOISE:
        return Text(f"{1 / gain if gain else float('inf'):.2f}x worse", "red")
    return Text("same")


def write_chart(run: Run, path: StrPath) -> None:
    """Draw our lead over the fastest peer, and the tick times against a 60 Hz frame."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    leads = [
        (_title(name, result, run), peer[1], f"{peer[1]:.1f}x {peer[0]}")
        for name, result in run
        if (peer := result.fastest_peer)
    ]
    ticks = [
        (_title(name, result, run), result.ours, f"{_figure(result.ours)} ms")
        for name, result in run
        if result.unit.startswith("ms per tick")
    ]
    panels = [
        (leads, "times faster than the fastest peer", 1.0, "log"),
        (ticks, "ms per tick; the line is 60 Hz", 1000 / 60, "linear"),
    ]
    panels = [panel for panel in panels if panel[0]]
    if not panels:
        raise ValueError("there is nothing to chart: no peer ran and no tick was timed")
    heights = [0.26 * len(rows) + 0.7 for rows, *_ in panels]
    figure = Figure(figsize=(10, sum(heights) + 0.4), layout="constrained")
    figure.suptitle(run.summary, fontsize=9, parse_math=False)
    grid = figure.add_gridspec(len(panels), height_ratios=heights)
    for cell, (rows, label, line, scale) in zip(grid, panels, strict=False):  # type: ignore[call-overload]
        titles, values, texts = zip(*rows, strict=True)
        axes = figure.add_subplot(cell, xscale=scale, xlabel=label, ylim=(len(rows) - 0.4, -0.6))
        base = line if scale == "log" else 0
        bars = axes.barh(range(len(rows)), [x - base for x in values], left=base, color="#1f6fd0")
        axes.bar_label(bars, texts, padding=3, fontsize=8, parse_math=False)
        axes.set_yticks(range(len(rows)), titles, fontsize=8, parse_math=False)
        axes.axvline(line, color="#262a33", linewidth=1)
        if scale == "log":
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.margins(x=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=110)
