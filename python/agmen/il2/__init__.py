"""Read, fly and assess missions of IL-2 Sturmovik 1946 (``.mis`` files)."""

from pathlib import Path

from agmen.il2._mission import Mission, parse, read, side_of
from agmen.il2._sortie import EVENTS, RULES, Losses, Sortie, Status
from agmen.il2._threat import Exposure, ThreatMap
from agmen.il2.records import AirForce, Belligerent, Formation, PointType, Skill, UnitType

EXAMPLE = Path(__file__).parents[1] / "data" / "river_raid.mis"
"""A small mission that uses every type of route point."""

__all__ = [
    "EVENTS",
    "EXAMPLE",
    "RULES",
    "AirForce",
    "Belligerent",
    "Exposure",
    "Formation",
    "Losses",
    "Mission",
    "PointType",
    "Skill",
    "Sortie",
    "Status",
    "ThreatMap",
    "UnitType",
    "parse",
    "read",
    "side_of",
]
