"""A run of the benchmarks: the machine, the saved form and tables."""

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
from agmen._console import printable, table
from agmen._files import StrPath, naming, read_text, write_atomically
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
    def load(path: StrPath) -> Run:
        with naming(path):
            try:
                return TypeAdapter(Run).validate_json(read_text(path))
            except ValidationError as error:
                first = error.errors()[0]
                cause = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
                raise ValueError(f"not a run saved by `agmen bench --json`: {cause}") from None

    def __iter__(self) -> Iterator[tuple[str, Result]]:
        return ((name, result) for name, results in self.results.items() for result in results)

    @property
    def summary(self) -> str:
        return printable(", ".join(f"{key}: {value}" for key, value in self.machine.items()))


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
        "Python": platform.python_version(),
        "agmen": agmen.__version__,
        "date": f"{datetime.now(UTC):%Y-%m-%d}",
    }


def _figure(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def results_table(name: str, results: list[Result]) -> Table:
    """One workload's results. Peers share our unit; the lead is over the fastest of them."""
    rows = []
    for result in results:
        peers = [f"{peer} {_figure(figure)}" for peer, figure in result.peers.items()]
        lead = f"{result.fastest_peer[1]:.1f}x" if result.fastest_peer else ""
        ours = f"{_figure(result.ours)} {result.unit}"
        details = ", ".join([*peers, result.note] if result.note else peers)
        rows.append((result.case, str(result.threads), ours, lead, details))
    return table(("case", " threads", "agmen", " lead", "peers and notes"), rows, name)


def comparison_table(before: Run, after: Run) -> Table:
    """Our figures in two runs, case by case."""
    old, new = (_by_case(run) for run in (before, after))
    rows: list[list[str | Text]] = []
    for key in old | new:
        change = Text("only in one run", "dim")
        if key in old and key in new:
            change = _change(new[key].lead_over(old[key].ours))
        figures = (_figure(run[key].ours) if key in run else "" for run in (old, new))
        rows.append([key[0], *figures, key[1], change])
    return table(("case", " before", " after", "unit", "change"), rows, "comparison")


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
