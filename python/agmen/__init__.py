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
    "Params": "_params",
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
    "replay": "_replay",
    "tune": "_tune",
    "write_video": "_video",
}
_SUBMODULES = ("autopilot", "envs", "grids", "il2", "navigation", "steering", "studies", "tuning")

__all__ = [
    "Battle",
    "Clusters",
    "Crowd",
    "Neighbors",
    "Params",
    "Profile",
    "Scenario",
    "Simulation",
    "Terrain",
    "World",
    "balance",
    "cluster",
    "find_clusters",
    "influence",
    "load",
    "play",
    "record",
    "replay",
    "simd",
    "simd_target",
    "simd_targets",
    "thread_count",
    "threads",
    "trace",
    "tune",
    "write_video",
]

if TYPE_CHECKING:
    from agmen import autopilot as autopilot
    from agmen import envs as envs
    from agmen import grids as grids
    from agmen import il2 as il2
    from agmen import navigation as navigation
    from agmen import steering as steering
    from agmen import studies as studies
    from agmen import tuning as tuning
    from agmen._balance import balance
    from agmen._battle import Battle
    from agmen._cluster import Clusters, cluster, find_clusters
    from agmen._crowd import Crowd
    from agmen._influence import influence
    from agmen._neighbors import Neighbors
    from agmen._params import Params
    from agmen._play import play
    from agmen._replay import replay
    from agmen._scenario import Scenario
    from agmen._terrain import Terrain
    from agmen._tune import tune
    from agmen._video import record, write_video
    from agmen.autopilot import World
else:

    def __getattr__(name: str) -> Any:
        if name in _SUBMODULES:
            return import_module(f"agmen.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'agmen' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"agmen.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return sorted({*__all__, *_SUBMODULES})


register_environments()
