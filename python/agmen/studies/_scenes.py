"""What the validation scenes are built from."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import shapely
from numpy.typing import NDArray

from agmen._bounds import Bounds
from agmen._crowd import Crowd
from agmen._terrain import Terrain
from agmen.studies._observation import observe

NewCrowd = Callable[[Terrain], Crowd]
START_RADIUS = 0.17  # People start at least twice this apart.

watch = partial(observe, progress=False)


@dataclass(frozen=True)
class Check:
    """One simulated figure beside the band that it should lie in."""

    case: str
    quantity: str
    value: float
    low: float
    high: float
    reference: float = math.nan
    """The measured or published figure, where there is one."""

    @property
    def passed(self) -> bool:
        """Whether the value is within the band."""
        return bool(self.low <= self.value <= self.high)


def floor(*rooms: Bounds) -> Terrain:
    """The union of rectangles, each (min x, min y, max x, max y)."""
    return Terrain.from_wkt(shapely.union_all([shapely.box(*room) for room in rooms]), 0.1)


def scatter(terrain: Terrain, count: int, area: Bounds, seed: int) -> NDArray[np.float64]:
    """Random starts within a rectangle."""
    return terrain.free_points(count, seed, radius=START_RADIUS, within=shapely.box(*area))


def is_empty(crowd: Crowd) -> bool:
    """Whether everyone has left."""
    return len(crowd) == 0


def middle(area: Bounds) -> tuple[float, float]:
    """The centre of a rectangle."""
    return (area[0] + area[2]) / 2, (area[1] + area[3]) / 2


def send_out(crowd: Crowd, starts: NDArray[np.float64], exit_area: Bounds) -> None:
    """Add people who leave by a new exit."""
    crowd.add_exit(exit_area)
    crowd.add(starts, goal=middle(exit_area))


def time_to_empty(crowd: Crowd, limit: float = 900) -> float:
    """Seconds until the last has left; infinite if someone is still there at the limit."""
    while len(crowd) and crowd.time < limit:
        crowd.step(60)
    return math.inf if len(crowd) else float(crowd.departures["time"][-1])
