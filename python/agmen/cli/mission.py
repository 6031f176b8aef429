"""``agmen mission``"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from agmen._files import (
    PICTURE_SUFFIXES,
    VIDEO_SUFFIXES,
    naming,
    require_outputs,
    unused_name,
    write_atomically,
)

if TYPE_CHECKING:
    from agmen.il2 import Sortie

_FILM_SECONDS = 10


def command(
    file: Annotated[
        Path | None, Argument(help="A .mis file; by default the example mission.")
    ] = None,
    picture: Annotated[
        Path | None, Option("--map", help="Where to draw the map; by default a new NAME.png here.")
    ] = None,
    json: Annotated[Path | None, Option(help="Write the whole mission as JSON.")] = None,
    events: Annotated[Path | None, Option(help="Write the flight's event log as CSV.")] = None,
    animation: Annotated[Path | None, Option(help="Film the flight to a .gif or .mp4.")] = None,
    safer: Annotated[list[str] | None, Option(help="Find a safer route for this flight.")] = None,
    seeds: Annotated[int, Option(help="Average the losses over this many seeds.", min=1)] = 1,
    seed: Annotated[int, Option(help="The first seed.")] = 0,
    minutes: Annotated[float, Option(help="Stop flying after this long.", min=0.1)] = 240,
    side: Annotated[
        list[str] | None, Option(help="A flight's or regiment's side: NAME=red.")
    ] = None,
    skip_bad_lines: Annotated[
        bool, Option("--skip-bad-lines", help="List them and go on.")
    ] = False,
    encoding: Annotated[str, Option(help="The file's text encoding.")] = "utf-8-sig",
    size: Annotated[int, Option(help="The map's longer side in pixels.")] = 1100,
) -> None:
    """Read and fly an IL-2 1946 mission, print its summary and draw its map."""
    import copy

    from agmen import il2
    from agmen._pictures import save_picture
    from agmen.il2._summary import print_summary

    file = file or il2.EXAMPLE
    picture = picture or unused_name(Path(f"{file.stem}.png"))
    outputs = [path for path in (picture, json, events, animation) if path]
    drawn = (picture, PICTURE_SUFFIXES), (animation, VIDEO_SUFFIXES)
    require_outputs(*drawn, (json, ()), (events, ()), inputs=[file])
    sides = {name: value for name, _, value in (entry.partition("=") for entry in side or [])}
    mission = il2.read(file, sides=sides, skip_bad_lines=skip_bad_lines, encoding=encoding)
    if json:
        write_atomically(json, mission.to_json(indent=1).encode())
    with naming(file):
        start = il2.Sortie(mission, seed=seed, log_shots=events is not None)
    routes = {flight: start.safer_route(flight) for flight in safer or []}
    save_picture(picture, start.render(size, routes=routes.values()))

    flown = copy.deepcopy(start)
    flown.run(60 * minutes, progress=True)
    if events:
        flown.write_events(events)
    losses = start.losses(range(seed, seed + seeds), 60 * minutes)
    print_summary(file.name, start, flown, losses, routes)
    if animation:
        _film(start, animation, max(_flying_time(flown), start.dt), size)
    print("Wrote", ", ".join(map(str, outputs)))


def _flying_time(flown: Sortie) -> float:
    """Columns may crawl on for hours after the last flight has landed."""
    events = flown.events
    reached = events["time"][events["event"] == "reached"]
    return float(reached[-1]) if reached.any() else flown.time


def _film(sortie: Sortie, path: Path, seconds: float, size: int) -> None:
    from agmen._video import record

    record(sortie, path, seconds, seconds / _FILM_SECONDS, 12, lambda now: now.render(size))
