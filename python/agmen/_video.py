"""Moving pictures of a simulation: GIF and MP4 files, and a player for notebooks."""

import base64
import io
import json
import math
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image, ImageChops, ImageOps

from agmen._checks import choice
from agmen._files import StrPath, replacing, write_atomically
from agmen._progress import progress_bar

Frame = NDArray[np.uint8]
Render = Callable[[Any], Frame]

MAX_FPS = 50
MAX_REPLAY_FRAMES = 2000


def write_video(path: StrPath, frames: Iterable[Frame], fps: float = 20) -> None:
    """Stream RGB frames to a ``.gif``, or an ``.mp4`` (``pip install agmen[video]``).

    One frame is in memory at a time. A frame of another size is fitted into the first one's.
    """
    writers = {".gif": _write_gif, ".mp4": _write_mp4}
    write = choice(writers, Path(path).suffix.lower(), "a video's suffix")
    _check_fps(fps)
    with replacing(path) as draft:
        write(draft, _same_size(frames), fps)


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
    _check_fps(fps)
    _check_positive(seconds=seconds, speed=speed)
    ticks = math.ceil(speed / fps / simulation.dt - 1e-9) or 1
    frames = _frames(simulation, seconds, ticks, render, progress)
    write_video(path, frames, min(speed / (ticks * simulation.dt), fps))


@dataclass(frozen=True)
class Replay:
    """Frames that a notebook shows as a player with a scrubber."""

    images: list[bytes] = field(repr=False)
    """WebP files."""
    times: list[float] = field(repr=False)
    """The simulated seconds at each."""
    fps: float

    def save(self, path: StrPath) -> None:
        """Write a ``.gif``, an ``.mp4``, or the player as an ``.html`` page that stands alone."""
        if Path(path).suffix.lower() == ".html":
            write_atomically(path, self._page().encode())
        else:
            pictures = (Image.open(io.BytesIO(image)).convert("RGB") for image in self.images)
            write_video(path, map(np.asarray, pictures), self.fps)

    def _page(self) -> str:
        images = [base64.b64encode(image).decode() for image in self.images]
        film = json.dumps({"images": images, "times": self.times, "fps": self.fps})
        return _PLAYER.replace("FILM", film)

    def _repr_html_(self) -> str:
        # A frame of its own lets the script run in any notebook, and keeps players apart.
        width, height = Image.open(io.BytesIO(self.images[0])).size
        style = f"border:0;width:100%;max-width:{width}px;aspect-ratio:{width}/{height + 40}"
        page = escape(self._page())
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def replay(
    simulation: Any,
    seconds: float,
    frames: int = 100,
    fps: float = 15,
    render: Render | None = None,
    progress: bool = True,
) -> Replay:
    """Run ``simulation`` for ``seconds`` of its time, or until done, and return a player.

    It keeps the start and up to ``frames`` more pictures. ``render(simulation)`` replaces
    ``simulation.render()``.
    """
    _check_fps(fps)
    _check_positive(seconds=seconds)
    if not 1 <= frames <= MAX_REPLAY_FRAMES:
        raise ValueError(f"frames must be from 1 to {MAX_REPLAY_FRAMES}, got {frames}")
    ticks = math.ceil(seconds / frames / simulation.dt - 1e-9) or 1
    images, times = [], []
    for picture in _same_size(_frames(simulation, seconds, ticks, render, progress)):
        file = io.BytesIO()
        picture.save(file, "WEBP", quality=75, method=0)
        images.append(file.getvalue())
        times.append(simulation.time)
    return Replay(images, times, fps)


def _check_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < math.inf:
            raise ValueError(f"{name} must be positive and finite, got {value}")


def _check_fps(fps: float) -> None:
    if not 0.01 <= fps <= MAX_FPS:
        raise ValueError(f"fps must be from 0.01 to {MAX_FPS}, got {fps}")


def _frames(
    simulation: Any, seconds: float, ticks: int, render: Render | None, progress: bool
) -> Iterator[Frame]:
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


def _same_size(frames: Iterable[Frame]) -> Iterator[Image.Image]:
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
        for number, picture in enumerate(pictures):
            box = (0, 0, *picture.size)
            if previous is not None:
                box = ImageChops.difference(picture, previous).getbbox() or (0, 0, 1, 1)
            changed = picture.crop(box).quantize(method=Image.Quantize.FASTOCTREE)
            if previous is None:
                file.writelines(GifImagePlugin.getheader(changed, info={"loop": 0})[0])
            # A GIF counts in hundredths of a second.
            milliseconds = 10 * (round(100 * (number + 1) / fps) - round(100 * number / fps))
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


_PLAYER = """<!doctype html><meta charset="utf-8"><title>agmen replay</title>
<body style="margin:0;height:100vh;display:flex;flex-direction:column;font:14px sans-serif">
<img id="view" alt="simulation" style="flex:1;min-height:0;object-fit:contain">
<div style="display:flex;gap:8px;align-items:center;padding:6px;background:#f7f5ef">
<button id="play" style="width:5em">Pause</button>
<input id="scrub" type="range" min="0" value="0" aria-label="time" style="flex:1">
<span id="clock" style="width:5em;text-align:right"></span></div>
<script>
const film = FILM;
let playing = true;
function show(frame) {
  scrub.value = frame;
  view.src = "data:image/webp;base64," + film.images[frame];
  clock.textContent = film.times[frame].toFixed(1) + " s";
}
function setPlaying(value) { playing = value; play.textContent = value ? "Pause" : "Play"; }
scrub.max = film.images.length - 1;
scrub.oninput = () => { setPlaying(false); show(+scrub.value); };
play.onclick = () => setPlaying(!playing);
setInterval(() => playing && show((+scrub.value + 1) % film.images.length), 1000 / film.fps);
show(0);
</script>
"""
