"""How workloads are registered, timed and checked."""

import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from agmen._core import thread_count
from agmen._files import find_file

NOT_INSTALLED = "not installed"
DIFFERS = "results differ"
_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}


@dataclass(frozen=True)
class Settings:
    """What the user asked of every workload."""

    quick: bool = False
    """Small inputs only, for about a second a workload."""
    data: Path | None = None
    """A folder of published maps and missions, which do not ship with the package."""

    def file(self, name: str) -> Path | None:
        """The file of that name at any depth under ``data``, if there is one."""
        return find_file(self.data, name)


@dataclass(frozen=True)
class Result:
    """One case of a workload. Each peer has a figure in the same unit, or the reason for none."""

    case: str
    ours: float
    unit: str
    peers: Mapping[str, float | str] = field(default_factory=dict)
    higher_is_better: bool = False
    note: str = ""
    threads: int = field(default_factory=thread_count)

    def lead_over(self, figure: float) -> float:
        """How many times better ours is than ``figure``."""
        better, worse = (self.ours, figure) if self.higher_is_better else (figure, self.ours)
        return better / worse if worse else float("inf")

    @property
    def fastest_peer(self) -> tuple[str, float] | None:
        """The best peer that ran, and our lead over it."""
        ran = [
            (name, self.lead_over(x)) for name, x in self.peers.items() if not isinstance(x, str)
        ]
        return min(ran, key=lambda peer: peer[1], default=None)


Workload = Callable[[Settings], Iterable[Result]]
_WORKLOADS: dict[str, Workload] = {}


def workload(name: str) -> Callable[[Workload], Workload]:
    """Register a workload under the name that ``agmen bench`` knows it by."""
    return lambda function: _WORKLOADS.setdefault(name, function)


def workloads() -> dict[str, Workload]:
    """Every workload, by name."""
    for topic in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if not topic.name.startswith("_"):
            import_module(f"{__package__}.{topic.name}")
    return dict(_WORKLOADS)


def best_seconds[T](call: Callable[[], T], budget: float = 0.25, runs: int = 3) -> tuple[float, T]:
    """The shortest time that ``call`` takes, and its result.

    It is repeated for ``budget`` seconds and at least ``runs`` times, unless that takes over 3 s.
    """
    times: list[float] = []
    began = perf_counter()
    while True:
        start = perf_counter()
        result = call()
        end = perf_counter()
        times.append(end - start)
        if end - began > (budget if len(times) >= runs else 3):
            return min(times), result
        del result


def measure_peer(measure: Callable[[], tuple[float, bool]]) -> float | str:
    """A peer's entry for ``Result.peers``. ``measure`` imports the peer, and returns its figure and
    whether its results agree with ours."""
    try:
        figure, agrees = measure()
    except ImportError:
        return NOT_INSTALLED
    return figure if agrees else DIFFERS


def race[T](
    case: str,
    ours: Callable[[], T],
    peers: Mapping[str, Callable[[], Any]] | None = None,
    agree: Callable[[T, Any], bool] = np.array_equal,  # type: ignore[assignment]
    unit: str = "ms",
    per: float = 1,
    quick: bool = False,
) -> Result:
    """Time our call and each peer's, and check their results with ``agree(ours, theirs)``.

    A peer imports its package inside its call. ``unit`` starts with s, ms, us or ns, as in
    "ns per agent", and times are divided by ``per``. ``quick`` repeats calls less.
    """
    scale = _PER_SECOND[unit.split()[0]] / per
    budget, runs = (0.02, 2) if quick else (0.25, 3)
    seconds, expected = best_seconds(ours, budget, runs)

    def entry(call: Callable[[], Any]) -> float | str:
        def measure() -> tuple[float, bool]:
            peer_seconds, result = best_seconds(call, budget, runs)
            return peer_seconds * scale, agree(expected, result)

        return measure_peer(measure)

    entries = {name: entry(call) for name, call in (peers or {}).items()}
    return Result(case, seconds * scale, unit, entries)


def tick_budget(
    case: str, start: Callable[[], Callable[[], object]], ticks: int = 600, runs: int = 3
) -> Result:
    """The 99th percentile of a simulation's ticks, each tick counting its best of ``runs``.

    ``start()`` sets up the same warmed-up state each time, as ``copy.deepcopy(warm).step`` does,
    and returns the call that runs one tick.
    """
    times = np.empty((runs, ticks))
    for run in times:
        step = start()
        for tick in range(ticks):
            began = perf_counter()
            step()
            run[tick] = perf_counter() - began
    best = 1e3 * times.min(axis=0)
    note = f"mean {best.mean():.3g}, worst {best.max():.3g}, {ticks} ticks"
    return Result(case, float(np.percentile(best, 99)), "ms per tick (p99)", note=note)


Calls = Iterable[tuple[str, Callable[[], object]]]


def survey(calls_at: Callable[[int], Calls], sizes: Sequence[int]) -> Iterator[Result]:
    """Time the named calls that ``calls_at(size)`` yields, at each of some rising sizes.

    A call's figure is for the largest size that has it, and its note gives the others.
    """
    seconds: dict[str, dict[int, float]] = {}
    for size in sizes:
        for name, call in calls_at(size):
            seconds.setdefault(name, {})[size] = _brief_seconds(call)
    for name, by_size in seconds.items():
        size, longest = by_size.popitem()
        notes = [f"{_duration(longest / size)} each"] if longest / size >= 1e-9 else []
        notes += [f"{fewer:,}: {_duration(time)}" for fewer, time in by_size.items()]
        yield Result(f"{name}, {size:,}", 1e3 * longest, "ms", note="; ".join(notes))


def _brief_seconds(call: Callable[[], object]) -> float:
    """A call that takes long is timed once."""
    first = best_seconds(call, 0, 1)[0]
    return first if first > 0.2 else min(first, best_seconds(call, 0.01, 2)[0])


def _duration(seconds: float) -> str:
    unit = next((unit for unit, factor in _PER_SECOND.items() if seconds * factor >= 0.9995), "ns")
    return f"{seconds * _PER_SECOND[unit]:.3g} {unit}"
