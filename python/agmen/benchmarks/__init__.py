"""Workloads that time agmen beside its peers. ``agmen bench`` runs them.

Each public module here is a topic, which marks its workloads:

    @workload("clusters")
    def clusters(settings: Settings) -> Iterator[Result]:
        "One line that `agmen bench --list` shows."
        points = ...
        yield race("100k points", lambda: agmen.cluster(points), {"SciPy": by_scipy}, same_labels)
"""

from agmen.benchmarks._harness import (
    Calls,
    Result,
    Settings,
    best_seconds,
    measure_peer,
    race,
    survey,
    tick_budget,
    workload,
    workloads,
)

__all__ = [
    "Calls",
    "Result",
    "Settings",
    "best_seconds",
    "measure_peer",
    "race",
    "survey",
    "tick_budget",
    "workload",
    "workloads",
]
