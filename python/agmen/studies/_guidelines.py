"""Test cases of RiMEA and IMO MSC.1/Circ.1533, as published test suites describe them."""

import math
from collections.abc import Iterator

import numpy as np

from agmen._bounds import Bounds
from agmen.studies._experiments import corridor_state, flow_of
from agmen.studies._observation import nearest_goals
from agmen.studies._scenes import (
    Check,
    NewCrowd,
    floor,
    is_empty,
    middle,
    scatter,
    send_out,
    time_to_empty,
    watch,
)

_ROOM_WITH_DOOR = ((0, 0, 8, 5), (8, 2, 8.2, 3), (8.2, 0, 11, 5))
_BEYOND_THE_DOOR = (10, 0, 11, 5)


def one_walker(new_crowd: NewCrowd) -> Iterator[Check]:
    """40 m at 1.33 m/s."""
    crowd = new_crowd(floor((-1, 0, 42, 2)))
    crowd.add_exit((40, 0, 42, 2))
    crowd.add((0, 1), goal=(41, 1), max_speed=1.33)
    yield Check("RiMEA 1, IMO 1: corridor", "time (s)", time_to_empty(crowd), 26, 34)


def wide_corridor(new_crowd: NewCrowd) -> Iterator[Check]:
    """Speed falls at each step in density, in a corridor of 1000 by 10 m."""
    speeds = [
        corridor_state(new_crowd, density, 10, 0, 940)[1] for density in (0.5, 1, 2, 3, 4, 5, 6)
    ]
    yield Check(
        "RiMEA 4: 0.5 to 6/m²", "least fall in speed (m/s)", -np.diff(speeds).max(), 1e-3, math.inf
    )


def door_flow(new_crowd: NewCrowd) -> Iterator[Check]:
    """100 people leave a room by a door of 1 m."""
    terrain = floor(*_ROOM_WITH_DOOR)
    crowd = new_crowd(terrain)
    send_out(crowd, scatter(terrain, 100, _ROOM_WITH_DOOR[0], 0), _BEYOND_THE_DOOR)
    passings = watch(crowd, 600, fps=5, line=[(8.1, 1), (8.1, 4)], until=is_empty).passings
    flow = math.inf if len(crowd) else flow_of(passings)
    yield Check("IMO 4: door, conservative preset", "flow (1/s)", flow, 0, 1.33)


def delayed_starts(new_crowd: NewCrowd) -> Iterator[Check]:
    """Ten people start 10 s apart. Each is timed as it first moves towards the door."""
    terrain = floor(*_ROOM_WITH_DOOR)
    crowd = new_crowd(terrain)
    crowd.add_exit(_BEYOND_THE_DOOR)
    starts = np.column_stack([1 + 1.5 * (np.arange(10) // 2), np.tile([0.6, 4.4], 5)])
    errors = []
    for turn, person in enumerate(crowd.add(starts)[::-1], 1):
        while np.array_equal(crowd.positions[person], starts[person]) and crowd.time < 120:
            if crowd.tick == round(10 * turn / crowd.dt):
                crowd.set_goals(person, middle(_BEYOND_THE_DOOR))
            crowd.step()
        errors.append(abs(crowd.time - 10 * turn))
    yield Check("RiMEA 5: start delays", "worst error (s)", max(errors), 0, 0.1)


def corner(new_crowd: NewCrowd) -> Iterator[Check]:
    """20 people take a right-angle turn."""
    terrain = floor((0, 0, 12, 2), (10, 0, 12, 12))
    crowd = new_crowd(terrain)
    send_out(crowd, scatter(terrain, 20, (0, 0, 6, 2), 0), (10, 11, 12, 12))
    in_walls = 0
    while len(crowd) and crowd.time < 120:
        in_walls += int(np.count_nonzero(~terrain.contains(crowd.positions)))
        crowd.step()
    yield Check("RiMEA 6, IMO 6: corner", "left behind or in a wall", len(crowd) + in_walls, 0, 0)


def counterflow(new_crowd: NewCrowd) -> Iterator[Check]:
    """50 people cross to another room, alone and then against 50."""
    terrain = floor((0, 0, 10, 10), (10, 4, 20, 6), (20, 0, 30, 10))
    times = []
    for opposed in (False, True):
        crowd = new_crowd(terrain)
        send_out(crowd, scatter(terrain, 50, (1.5, 0, 6, 10), 0), (29, 0, 30, 10))
        if opposed:
            send_out(crowd, scatter(terrain, 50, (24, 0, 28.5, 10), 1), (0, 0, 1, 10))
        times.append(time_to_empty(crowd))
    yield Check("IMO 8: counterflow", "time over one way's", times[1] / times[0], 1.01, 900)


def closed_exits(new_crowd: NewCrowd) -> Iterator[Check]:
    """1,000 people leave a hall by four doors, and then by the two in one wall."""
    doors = [(x, y, x + 1, y + 1.5) for y in (-1.5, 20) for x in (7, 22)]
    times = []
    for open_doors in (doors, doors[:2]):
        terrain = floor((0, 0, 30, 20), *open_doors)
        crowd = new_crowd(terrain)
        exits = [(x, y + (y > 0), x + 1, y + (y > 0) + 0.5) for x, y, _, _ in open_doors]
        for area in exits:
            crowd.add_exit(area)
        starts = scatter(terrain, 1000, (2, 2, 28, 18), 0)
        crowd.add(starts, goal=nearest_goals(terrain, starts, [middle(area) for area in exits]))
        times.append(time_to_empty(crowd))
    yield Check("RiMEA 9, IMO 9: half the exits", "time ratio", times[1] / times[0], 1.8, 2.2)


def _two_bottlenecks(
    new_crowd: NewCrowd, width: float, length: float
) -> tuple[float, float, float]:
    """The time to empty, and the most people ever within 3 m before each bottleneck."""
    low, high, second = 5 - width / 2, 5 + width / 2, 20 + length
    end = second + length
    rooms = (0, 0, 10, 10), (10 + length, 0, second, 10), (end, 0, end + 3, 10)
    terrain = floor(*rooms, (10, low, 10 + length, high), (second, low, end, high))
    crowd = new_crowd(terrain)
    send_out(crowd, scatter(terrain, 150, (0, 0, 5, 10), 0), (end + 2, 0, end + 3, 10))
    queues = []
    while len(crowd) and crowd.time < 900:
        x = crowd.positions[:, 0]
        queues.append([np.count_nonzero((x > mouth - 3) & (x < mouth)) for mouth in (10, second)])
        crowd.step(60)
    first_queue, second_queue = np.max(queues, axis=0).tolist()
    return time_to_empty(crowd), first_queue, second_queue


def bottlenecks_in_series(new_crowd: NewCrowd) -> Iterator[Check]:
    """150 people pass two like bottlenecks."""
    case = "RiMEA 12: two bottlenecks"
    time, first_queue, second_queue = _two_bottlenecks(new_crowd, 1, 1)
    yield Check(case, "second queue over first", second_queue / first_queue, 0, 0.25)
    yield Check(case, "time ratio if wider", _two_bottlenecks(new_crowd, 1.4, 1)[0] / time, 0, 0.99)
    yield Check(
        case, "time ratio if longer", _two_bottlenecks(new_crowd, 1, 5)[0] / time, 1.01, 900
    )


def corner_between_straights(new_crowd: NewCrowd) -> Iterator[Check]:
    """500 people take a corner, and straights as long as its inner and its outer wall."""

    def time_through(rooms: list[Bounds], exit_area: Bounds) -> float:
        terrain = floor(*rooms)
        crowd = new_crowd(terrain)
        send_out(crowd, scatter(terrain, 500, (0, 0, 12, 20), 0), exit_area)
        return time_to_empty(crowd)

    turn = time_through([(0, 0, 50, 20), (30, 0, 50, 38)], (30, 35, 50, 38))
    short, long = (time_through([(0, 0, end + 3, 20)], (end, 0, end + 3, 20)) for end in (45, 85))
    yield Check("RiMEA 15: corner", "time (s)", turn, short, long)


CASES = (
    one_walker,
    wide_corridor,
    delayed_starts,
    corner,
    counterflow,
    closed_exits,
    bottlenecks_in_series,
    corner_between_straights,
)
