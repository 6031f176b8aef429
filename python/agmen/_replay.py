"""A player with a scrubber, for notebooks and web pages."""

import base64
import io
import json
import math
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
from PIL import Image

from agmen._checks import positive, whole_number
from agmen._files import VIDEO_SUFFIXES, StrPath, as_path, require_writable, write_atomically
from agmen._video import Render, checked_fps, film_frames, same_size, tick_seconds, write_video

MAX_REPLAY_FRAMES = 2000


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
        require_writable(path, (".html", *VIDEO_SUFFIXES))
        if as_path(path).suffix.lower() == ".html":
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
    fps, seconds = checked_fps(fps), positive(seconds, "seconds")
    frames = whole_number(frames, "frames", 1, MAX_REPLAY_FRAMES)
    ticks = math.ceil(seconds / frames / tick_seconds(simulation) - 1e-9) or 1
    images, times = [], []
    for picture in same_size(film_frames(simulation, seconds, ticks, render, progress)):
        file = io.BytesIO()
        picture.save(file, "WEBP", quality=75, method=0)
        images.append(file.getvalue())
        times.append(simulation.time)
    return Replay(images, times, fps)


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
