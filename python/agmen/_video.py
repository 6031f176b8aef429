"""Moving pictures of a simulation: GIF and MP4 files."""

import math
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image, ImageChops, ImageOps

from agmen._checks import number, positive
from agmen._files import VIDEO_SUFFIXES, StrPath, replacing, require_writable
from agmen._progress import progress_bar

Frame = NDArray[np.uint8]
Render = Callable[[Any], Frame]

MAX_FPS = 50


def write_video(path: StrPath, frames: Iterable[Frame], fps: float = 20) -> None:
    """Stream RGB frames to a ``.gif``, or an ``.mp4`` (``pip install agmen[video]``).

    One frame is in memory at a time. A frame of another size is fitted into the first one's.
    """
    require_writable(path, VIDEO_SUFFIXES)
    write = _write_gif if Path(path).suffix.lower() == ".gif" else _write_mp4
    fps = checked_fps(fps)
    if not isinstance(frames, Iterable):
        raise ValueError(f"frames must be an iterable of RGB arrays, got {frames!r:.60}")
    with replacing(path) as draft:
        write(draft, same_size(frames), fps)


def record(
    simulation: Any,
    path: StrPath,
    seconds: float,
    speed: float = 1,
    fps: float = 20,
    render: Render | None = None,
    progress: bool = True,
) -> None:
    """Run ``simulation`` for ``seconds`` of its time, or until done, and film it to a GIF or MP4.

    The film plays ``speed`` times faster than real time, at up to ``fps`` frames a second.
    ``render(simulation)`` replaces ``simulation.render()``.
    """
    ticks, fps = film_pace(tick_seconds(simulation), positive(speed, "speed"), checked_fps(fps))
    frames = film_frames(simulation, positive(seconds, "seconds"), ticks, render, progress)
    write_video(path, frames, fps)


def checked_fps(fps: object) -> float:
    """Frames a second that every format can hold."""
    return number(fps, "fps", 0.01, MAX_FPS)


def tick_seconds(simulation: Any) -> float:
    """The ``dt`` of anything that can be filmed."""
    if not hasattr(simulation, "dt") or not hasattr(simulation, "step"):
        raise ValueError(f"simulation must have a dt and a step, got {simulation!r:.60}")
    return float(simulation.dt)


def film_pace(dt: float, speed: float, most_fps: float) -> tuple[int, float]:
    """Whole ticks per frame, and the frames a second at which those play at ``speed``."""
    ticks = math.ceil(speed / most_fps / dt - 1e-9) or 1
    return ticks, min(speed / (ticks * dt), most_fps)


def film_frames(
    simulation: Any, seconds: float, ticks: int, render: Render | None, progress: bool
) -> Iterator[Frame]:
    """A picture now and after every ``ticks`` ticks, for ``seconds`` or until it is done."""
    draw = render or type(simulation).render
    total = round(seconds / simulation.dt)
    with progress_bar("Filming", total, progress) as advance:
        yield draw(simulation)
        for done in range(0, total, ticks):
            if getattr(simulation, "done", False):
                return
            simulation.step(min(ticks, total - done))
            advance(ticks)
            yield draw(simulation)


def same_size(frames: Iterable[Frame]) -> Iterator[Image.Image]:
    """The frames as images, each fitted into the first one's size."""
    size = None
    for frame in frames:
        pixels = np.asarray(frame)
        if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or pixels.size == 0:
            got = f"{pixels.dtype} of shape {pixels.shape}"
            raise ValueError(f"a frame must be uint8 of shape (height, width, 3), got {got}")
        picture = Image.fromarray(pixels)
        size = size or picture.size
        border = tuple(pixels[0, 0])
        yield picture if picture.size == size else ImageOps.pad(picture, size, color=border)
    if size is None:
        raise ValueError("a video needs at least one frame")


def _write_gif(path: Path, pictures: Iterator[Image.Image], fps: float) -> None:
    # Pillow's own writer keeps every frame until the end, so its pieces are written one by one.
    with path.open("wb") as file:
        previous = None
        for index, picture in enumerate(pictures):
            box = (0, 0, *picture.size)
            if previous is not None:
                box = ImageChops.difference(picture, previous).getbbox() or (0, 0, 1, 1)
            changed = picture.crop(box).quantize(method=Image.Quantize.FASTOCTREE)
            if previous is None:
                file.writelines(GifImagePlugin.getheader(changed, info={"loop": 0})[0])
            # A GIF counts in hundredths of a second.
            milliseconds = 10 * (round(100 * (index + 1) / fps) - round(100 * index / fps))
            options = {"duration": milliseconds, "include_color_table": True, "disposal": 1}
            file.writelines(GifImagePlugin.getdata(changed, box[:2], **options))
            previous = picture
        file.write(b";")


def _write_mp4(path: Path, pictures: Iterator[Image.Image], fps: float) -> None:
    try:
        from imageio_ffmpeg import get_ffmpeg_exe
    except ImportError:
        raise ValueError("MP4 needs `pip install agmen[video]`; a .gif needs nothing") from None
    first = next(pictures)
    source = f"-f rawvideo -pix_fmt rgb24 -s {first.width}x{first.height} -r {fps} -i -"
    # Common players need 4:2:0 colour, which needs even sides.
    target = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -crf 20 -preset veryfast"
    command = [get_ffmpeg_exe(), "-v", "error", *source.split(), *target.split(), str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin is not None
        with suppress(BrokenPipeError):
            encoder.stdin.writelines(picture.tobytes() for picture in chain([first], pictures))
    if encoder.returncode != 0:
        raise OSError(f"ffmpeg could not write the video (status {encoder.returncode})")
