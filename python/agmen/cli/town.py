"""``agmen town``"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from agmen._checks import positive
from agmen._files import PICTURE_SUFFIXES, VIDEO_SUFFIXES, require_outputs

if TYPE_CHECKING:
    from agmen.autopilot import World

_FILM_FPS = 20
_SAMPLE_SECONDS = 0.25


def command(
    file: Annotated[
        Path | None,
        Argument(help="A .toml world, a saved world or a map; a generated town by default."),
    ] = None,
    population: Annotated[
        int | None, Option(help="Characters in a generated town or on a map.", show_default="3000")
    ] = None,
    seconds: Annotated[float, Option(help="Game time to run.")] = 60,
    seed: Annotated[int | None, Option(help="Random seed.")] = None,
    cell_size: Annotated[float | None, Option(help="Metres per cell of a map.")] = None,
    threads: Annotated[int, Option(help="Threads to use; 0 is all cores.")] = 0,
    trajectories: Annotated[Path | None, Option(help="Write a text file for PedPy.")] = None,
    heat_map: Annotated[Path | None, Option(help="Draw the mean density to a .png.")] = None,
    video: Annotated[Path | None, Option(help="Film to a .gif or an .mp4.")] = None,
    speed: Annotated[float, Option(help="Game seconds per second of video.")] = 4,
    location: Annotated[str | None, Option(help="Keep those outputs to one location.")] = None,
    view: Annotated[
        tuple[float, float, float, float] | None,
        Option(help="Keep pictures to a box: min x, min y, max x, max y in metres."),
    ] = None,
    size: Annotated[int, Option(help="Pixels on the longer side of pictures.")] = 900,
    save: Annotated[Path | None, Option(help="Save the final state, to go on from.")] = None,
) -> None:
    """Run a town of autopilot characters, and report its speed and what they did."""
    import agmen
    from agmen._pictures import save_picture
    from agmen._video import film_pace, write_video
    from agmen.autopilot._picture import HeatMap

    seconds, speed = positive(seconds, "--seconds"), positive(speed, "--speed")
    drawn = (heat_map, PICTURE_SUFFIXES), (video, VIDEO_SUFFIXES)
    # A saved world may be replaced by its later state.
    is_source = file is not None and (_is_map(file) or file.suffix.lower() == ".toml")
    require_outputs(
        *drawn, (trajectories, ()), (save, ()), inputs=[file] * (is_source or file != save)
    )
    with agmen.threads(threads), ExitStack() as files:
        world = _make_world(file, population, seed, cell_size)
        samplers = []
        if heat_map:
            heat = HeatMap(world, size, location, view)
            samplers.append(heat.add)
        if trajectories:
            samplers.append(_trajectory_writer(world, trajectories, location, files))
        if video:
            world.render(size, location=location, view=view)  # Refuses before anything is written.
        before = world.tallies()
        ticks_per_frame, fps = film_pace(world.dt, speed, _FILM_FPS)
        moments = _run(world, seconds, samplers)
        if video:
            frames = (
                world.render(size, location=location, view=view)
                for tick in moments
                if tick % ticks_per_frame == 0
            )
            write_video(video, frames, fps)
        for _ in moments:
            pass
    if heat_map:
        save_picture(heat_map, heat.render())
    if save:
        world.save(save)
    _report(world, before)


def _is_map(file: Path) -> bool:
    return file.suffix.lower() in (".map", ".png", ".csv", ".wkt")


def _make_world(
    file: Path | None, population: int | None, seed: int | None, cell_size: float | None
) -> World:
    from agmen._terrain import Terrain
    from agmen.autopilot import World

    is_map = file is not None and _is_map(file)
    if cell_size is not None and not is_map:
        raise ValueError("--cell-size applies only to a map")
    count = 3000 if population is None else population
    if file is None:
        return World.town(count, seed or 0)
    if is_map:
        return World.from_terrain(Terrain.load(file, cell_size), count, seed or 0)
    if population is not None:
        raise ValueError(f"--population does not apply to {file}, which has its own characters")
    return World.load(file, seed)


def _ticks_per_sample(world: World) -> int:
    return max(round(_SAMPLE_SECONDS / world.dt), 1)


def _trajectory_writer(
    world: World, path: Path, location: str | None, files: ExitStack
) -> Callable[[], None]:
    from agmen._trajectories import trajectory_file
    from agmen.autopilot._picture import Sheet

    sheet = Sheet(world, location)
    fps = 1 / (_ticks_per_sample(world) * world.dt)
    # Opened by the first sample, so that a refused command leaves an earlier file alone.
    writer = cache(lambda: files.enter_context(trajectory_file(path, fps)))

    def sample() -> None:
        shown, points = sheet.place(world.location_codes, world.positions)
        writer()(world.ids[shown], points)

    return sample


def _run(world: World, seconds: float, samplers: list[Callable[[], None]]) -> Iterator[int]:
    """Step the world, yielding the number of ticks done before the first and after each."""
    from agmen._progress import progress_bar

    total, interval = round(seconds / world.dt), _ticks_per_sample(world)
    with progress_bar("Town", total) as advance:
        for tick in range(total + 1):
            if tick > 0:
                world.step()
                advance()
            if tick % interval == 0:
                for sample in samplers:
                    sample()
            yield tick


def _report(world: World, before: Any) -> None:
    count, locations = len(world.characters), len(world.location_names)
    print(f"{count:,} characters in {locations} locations, now at {world.time:g} s")
    print(f"\n{world.profile()!r}\n")
    tallies, shares = world.tallies(), world.activity(before)
    print(f"{'action':<18}{'time':>7}{'completed':>12}{'failed':>10}{'interrupted':>13}")
    for name in sorted(shares, key=lambda name: -shares[name]):
        completed, failed, interrupted = (tallies[name][i] - before[name][i] for i in range(3))
        if shares[name] or completed or failed:
            print(f"{name:<18}{shares[name]:>7.1%}{completed:>12,}{failed:>10,}{interrupted:>13,}")
    if world.route_waits.any():
        wait = world.route_wait(99)
        print(f"\n99% of {world.route_waits.sum():,} routes came within {wait:.2f} s of game time")
