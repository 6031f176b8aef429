"""What ``agmen mission`` prints."""

from collections.abc import Mapping
from datetime import timedelta

import numpy as np

from agmen._console import plain_console, printable, table
from agmen.il2._sortie import Losses, Sortie, Status
from agmen.il2._threat import Exposure
from agmen.il2.records import Belligerent

_MOST_NOTES = 10


def print_summary(
    name: str, start: Sortie, flown: Sortie, losses: Losses, safer: Mapping[str, Exposure]
) -> None:
    console = plain_console()
    mission = start.mission
    console.print(printable(f"{name}: {repr(mission)[1:-1]}"), style="bold", soft_wrap=True)
    for label, notes in (("skipped", mission.skipped), ("warning", mission.warnings)):
        for note in notes[:_MOST_NOTES]:
            console.print(
                printable(f"{label}, line {note.line}: {note.message}"),
                style="yellow",
                soft_wrap=True,
            )
        if len(notes) > _MOST_NOTES:
            console.print(f"and {len(notes) - _MOST_NOTES} more; --json lists them all")

    planned = start.exposure()
    if mission.flights:
        header = ("flight", "side", "aircraft", " km", " exposure", " peak", " lost")
        rows = []
        for flight in mission.flights:
            route = planned[flight.id]
            figures = route.length, route.total, route.peak, losses.of(flight.id).mean()
            aircraft = f"{flight.planes} {flight.code or ''}"
            rows.append(
                (flight.id, flight.belligerent.name, aircraft, *(f"{x:.1f}" for x in figures))
            )
        console.print(table(header, rows))
    side_header = ("side", " ground units", " clusters", " ground lost", " aircraft lost")
    sides = [Belligerent(side) for side in np.unique(start.sides).tolist() if side]
    console.print(table(side_header, [_side_row(start, losses, side) for side in sides]))

    for flight_id, route in safer.items():
        old = planned[flight_id]
        change = f"exposure {old.total:.1f} to {route.total:.1f}"
        change += f", {old.length:.0f} to {route.length:.0f} km"
        console.print(printable(f"Safer route for {flight_id}: {change}"), soft_wrap=True)
    ending = "ended after" if flown.done else "was stopped at"
    seeds = f"the mean of {len(losses.seeds)} seeds" if len(losses.seeds) > 1 else "from one seed"
    console.print(
        f"The sortie {ending} {timedelta(seconds=round(flown.time))}. Losses are {seeds}."
    )
    console.print(
        "Exposure is threat times km. Flight and damage are simpler than the game's.", style="dim"
    )


def _side_row(start: Sortie, losses: Losses, side: Belligerent) -> tuple[str, ...]:
    aircraft = sum(flight.planes for flight in start.mission.flights)
    placed = ((start.sides == side) & (start.status == Status.ground))[aircraft:].sum()
    lost = (f"{counts.mean():.1f}" for counts in (losses.ground(side), losses.aircraft(side)))
    return side.name, str(placed), str(len(start.clusters(side))), *lost
