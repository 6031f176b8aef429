"""Reading and flying IL-2 missions."""

import copy
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from agmen import il2
from agmen.benchmarks._harness import (
    Result,
    Settings,
    best_seconds,
    measure_peer,
    tick_budget,
    workload,
)
from agmen.il2._mission import PARTS

_PEER = "il2fb-mission-parser"
# Published missions that the peer can read.
_FILES = ("T_1945_Slovak.mis", "demo_sample.mis", "Libya40.mis")


def _read_every_part(path: Path) -> il2.Mission:
    mission = il2.read(path)
    for part in PARTS:
        getattr(mission, part)
    return mission


def _peer_rate(path: Path, ours: il2.Mission, budget: float) -> tuple[float, bool]:
    from il2fb.parsers.mission import MissionParser

    seconds, read = best_seconds(partial(MissionParser().parse, str(path)), budget)
    objects: dict[str, Any] = read["objects"]
    theirs = [
        [item.pos.x for item in objects.get(part, [])] for part in ("stationary", "buildings")
    ]
    agrees = theirs == [[item.pos.x for item in part] for part in (ours.stationary, ours.buildings)]
    return path.stat().st_size / 1e6 / seconds, agrees and len(objects.get("flights", [])) == len(
        ours.flights
    )


@workload("missions")
def reading(settings: Settings) -> Iterator[Result]:
    """Reading .mis files: alone, and with every object made in Python."""
    budget = 0.03 if settings.quick else 0.3
    published = [path for name in _FILES if (path := settings.file(name))]
    for path in published or [il2.EXAMPLE]:
        peer = partial(_peer_rate, path, il2.read(path), budget)
        peers = {_PEER: measure_peer(peer) if published else "needs --data"}
        for case, read in (("read", il2.read), ("read, all objects", _read_every_part)):
            rate = path.stat().st_size / 1e6 / best_seconds(partial(read, path), budget)[0]
            yield Result(f"{path.name}, {case}", rate, "MB/s", peers, True, threads=1)


def air_war(flights: int, planes: int, guns: int, side: float) -> il2.Mission:
    """Red and blue flights on random routes over random guns, in a square ``side`` metres wide."""
    random = np.random.default_rng(0)
    ids = [f"{i}IAP00" if i % 2 else f"JG{i}_00" for i in range(flights)]
    lines = ["[Wing]", *ids]
    for id in ids:
        lines += [f"[{id}]", f"Planes {planes}", f"[{id}_Way]"]
        for x, y, z in random.random((6, 3)) * (side, side, 3000):
            lines.append(f"NORMFLY {x:.2f} {y:.2f} {z:.2f} 400 &0 F{random.integers(2, 9)}")
    codes = ("Flak18_88mm", "Flak30_20mm", "MG42", "PaK40")
    lines.append("[NStationary]")
    for i, (x, y) in enumerate(random.random((guns, 2)) * side):
        kind = f"vehicles.artillery.Artillery${codes[i // 2 % 4]}"
        lines.append(f"{i}_Static {kind} {1 + i % 2} {x:.2f} {y:.2f} 360 0.0")
    return il2.parse("\n".join(lines))


@workload("sortie")
def flying(settings: Settings) -> Iterator[Result]:
    """As many guns as aircraft, from the first tick. Damage is off, so that all of them stay."""
    count = 1000 if settings.quick else 10_000
    for planes, km in ((4, 300), (1, 300), (1, 30))[: 1 if settings.quick else None]:
        start = il2.Sortie(air_war(count // planes, planes, count, 1000 * km), damage=False)
        case = f"{count:,} aircraft in flights of {planes}, {count:,} guns, {km} km"
        yield tick_budget(case, partial(lambda sortie: copy.deepcopy(sortie).step, start))
