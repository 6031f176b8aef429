"""agmen: a SIMD simulation kernel for crowds, battles and flown missions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from agmen._core import simd_target, simd_targets, thread_count
from agmen._registration import register_environments
from agmen._runtime import simd, threads, trace
from agmen._simulation import Profile, Simulation, load

__version__ = "0.1.0"

# Everything else is imported on first use, so that no plotting or tuning library loads before then.
_HOMES = {
    "Battle": "_battle",
    "Params": "_battle",
    "Scenario": "_scenario",
    "Crowd": "_crowd",
    "Terrain": "_terrain",
    "World": "autopilot",
    "balance": "_balance",
    "Clusters": "_cluster",
    "cluster": "_cluster",
    "find_clusters": "_cluster",
    "influence": "_influence",
    "Neighbors": "_neighbors",
    "play": "_play",
    "record": "_video",
    "replay": "_video",
    "tune": "_tune",
    "write_video": "_video",
}
_SUBMODULES = ("autopilot", "envs", "grids", "il2", "navigation", "steering", "studies", "tuning")

__all__ = [
    "Profile",
    "Simulation",
    "load",
    "simd",
    "simd_target",
    "simd_targets",
    "thread_count",
    "threads",
    "trace",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _SUBMODULES:
            return import_module(f"agmen.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'agmen' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"agmen.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return sorted({*__all__, *_HOMES, *_SUBMODULES})


register_environments()
