"""``agmen crowd``"""

from pathlib import Path
from time import perf_counter
from typing import Annotated

from typer import Argument, Option

from agmen._checks import positive
from agmen._files import CHART_SUFFIXES, PICTURE_SUFFIXES, VIDEO_SUFFIXES, require_outputs


def command(
    terrain: Annotated[Path, Argument(help="A .map, .csv, .png or .wkt file.")],
    cell_size: Annotated[float | None, Option(help="Metres per cell of the map.")] = None,
    agents: Annotated[int, Option(min=1)] = 1000,
    goals: Annotated[int, Option(min=2, help="Random goals that they walk between.")] = 32,
    avoidance: Annotated[str, Option(help="pedestrian, conservative or orca.")] = "pedestrian",
    seconds: Annotated[float, Option(help="Simulated time to measure and record.")] = 10,
    warm_up: Annotated[int, Option(min=0, help="Simulated seconds before that.")] = 10,
    seed: int = 0,
    fps: Annotated[float, Option(help="Frames a second of trajectories and video.")] = 10,
    trajectories: Annotated[Path | None, Option(help="Write a text file for PedPy.")] = None,
    video: Annotated[Path | None, Option(help="Write a .gif or .mp4.")] = None,
    picture: Annotated[Path | None, Option(help="Write the last frame as a .png.")] = None,
    plot: Annotated[Path | None, Option(help="Plot the density and the arrivals.")] = None,
) -> None:
    """March two teams over a map at 60 Hz, with influence and clusters, and time each tick."""
    from dataclasses import replace

    import numpy as np

    from agmen._pictures import save_picture
    from agmen._progress import progress_bar
    from agmen._terrain import Terrain
    from agmen.studies import March, observe

    outputs = (video, VIDEO_SUFFIXES), (picture, PICTURE_SUFFIXES), (plot, CHART_SUFFIXES)
    require_outputs((trajectories, ()), *outputs, inputs=[terrain])
    seconds, fps = positive(seconds, "--seconds"), positive(fps, "--fps")
    march = March(Terrain.load(terrain, cell_size), agents, goals, avoidance, seed)
    with progress_bar("Warming up", warm_up) as advance:
        for _ in range(warm_up):
            march.fast_forward(1)
            advance()

    milliseconds: list[float] = []
    arrival_times: list[float] = []

    def timed_step(ticks: int) -> None:
        for _ in range(ticks):
            began = perf_counter()
            march.step()
            milliseconds.append(1e3 * (perf_counter() - began))
            arrival_times.extend([march.crowd.time] * len(march.crowd.arrivals))

    seen = observe(
        march.crowd,
        seconds,
        fps=fps,
        trajectories=trajectories,
        video=video,
        step=timed_step,
        render=march.render,
    )
    print(f"{agents:,} agents, {len(arrival_times):,} arrivals in {len(milliseconds) / 60:g} s")
    print(march.profile())
    p99, worst = np.percentile(milliseconds, [99, 100])
    print(f"99th percentile {p99:.2f} ms, worst {worst:.2f} ms; 60 Hz allows 16.7 ms")
    if picture:
        save_picture(picture, march.render())
    if plot:
        replace(seen, passings=np.array(arrival_times)).save_plot(plot)
