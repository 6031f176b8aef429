"""Run a world for a long time and check that it stays healthy. Exits with 1 if a check fails.

python bench/town_soak.py [--map Berlin_0_256.map] [--minutes 60] [--population 10000]
"""

import argparse
import os
import sys
from pathlib import Path

import numpy as np

import agmen
from agmen._progress import progress_bar

STUCK_SECONDS = 60
STUCK_RADIUS = 1.0  # Metres that a walker must get from where it was.
MEMORY_GROWTH = 0.02  # Allowed after the first quarter of the run.


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


class Watch:
    """Looks at every character once a game second."""

    def __init__(self, world):
        self.world = world
        self.anchors = world.positions
        self.anchor_locations = world.location_codes
        self.held_for = np.zeros(len(self.anchors), int)
        self.ever_stuck = np.zeros(len(self.anchors), bool)
        self.longest_hold = self.in_walls = self.seat_faults = 0
        self.memory = []

    def look(self):
        world = self.world
        positions, locations = world.positions, world.location_codes
        for code, terrain in enumerate(world.terrains.values()):
            self.in_walls += np.count_nonzero(~terrain.contains(positions[locations == code]))

        seats, held = world.seats, world.held_seats
        holders = np.flatnonzero(held >= 0)
        sitting = np.flatnonzero(world.poses == "sit")
        self.seat_faults += len(holders) - len(np.unique(held[holders]))
        self.seat_faults += np.count_nonzero(seats.holders[held[holders]] != holders)
        self.seat_faults += np.count_nonzero(seats.holders >= 0) != len(holders)
        self.seat_faults += np.count_nonzero(positions[sitting] != seats.positions[held[sitting]])

        near = np.hypot(*(positions - self.anchors).T) < STUCK_RADIUS
        # Giving up and trying again does not restart the clock; getting away or sitting down does.
        stays = near & (locations == self.anchor_locations) & (world.poses != "sit")
        self.held_for = np.where(stays, self.held_for + world.moving, 0)
        self.anchors[~stays], self.anchor_locations = positions[~stays], locations
        self.longest_hold = max(self.longest_hold, self.held_for.max())
        self.ever_stuck |= self.held_for >= STUCK_SECONDS
        self.memory.append(resident_bytes())

    def checks(self, route_wait):
        """(Whether it holds, what was seen) for each."""
        settled, last = self.memory[len(self.memory) // 4], max(self.memory)
        yield (
            last <= settled * (1 + MEMORY_GROWTH),
            (f"memory: {settled / 1e6:.1f} MB after a quarter, {last / 1e6:.1f} MB at most"),
        )
        yield self.in_walls == 0, f"sightings of someone in a wall: {self.in_walls}"
        yield self.seat_faults == 0, f"seats held twice or out of step: {self.seat_faults}"
        yield (
            not self.ever_stuck.any(),
            (
                f"stuck on the way for {STUCK_SECONDS} s: {self.ever_stuck.sum()} characters "
                f"(longest within {STUCK_RADIUS:g} m of one spot: {self.longest_hold} s)"
            ),
        )
        yield (
            route_wait <= 0.5,
            f"99% of routes after the opening rush came within {route_wait:.3f} s",
        )
        tallies = self.world.tallies()
        for name, (_, chance) in agmen.autopilot.standard_actions().chances.items():
            if chance > 0:
                done, failed, interrupted, _ = tallies[name]
                yield (
                    done > 0,
                    f"{name}: {done} completed, {failed} failed, {interrupted} interrupted",
                )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--map", type=Path, help="a terrain; the generated town by default")
    parser.add_argument("--cell-size", type=float, default=1.0, help="metres per cell of the map")
    parser.add_argument("--population", type=int, default=10_000)
    parser.add_argument("--minutes", type=float, default=60, help="of game time")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", type=Path, help="keep the final state here")
    options = parser.parse_args()
    if options.map:
        terrain = agmen.Terrain.load(options.map, options.cell_size)
        world = agmen.World.from_terrain(terrain, options.population, options.seed)
    else:
        world = agmen.World.town(options.population, options.seed)

    watch, seconds = Watch(world), round(options.minutes * 60)
    with progress_bar("Soak", seconds) as advance:
        for second in range(seconds):
            if second == min(STUCK_SECONDS, seconds // 2):
                opening_rush = world.route_waits
            world.step(round(1 / world.dt))
            watch.look()
            advance()
    if options.save:
        world.save(options.save)
    print(world)
    results = list(watch.checks(world.route_wait(99, opening_rush)))
    for holds, text in results:
        print("ok    " if holds else "FAILED", text)
    sys.exit(not all(holds for holds, _ in results))


if __name__ == "__main__":
    main()
