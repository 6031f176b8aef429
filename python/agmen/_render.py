"""The drawing toolkit behind every ``render()``.

    canvas = Canvas(terrain.bounds)
    canvas.terrain(terrain)
    canvas.heat(grid, RED, terrain.bounds)
    canvas.discs(positions, 0.25, PALETTE[teams])
    canvas.legend({"red": RED, "blue": BLUE})
    return canvas.pixels

Positions and radii are in world units; widths, sizes and ``min_radius`` are in pixels. A colour is
an RGB triple; shapes also take one per item.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFont

from agmen import _core
from agmen._bounds import Bounds, as_bounds
from agmen._checks import whole_number

if TYPE_CHECKING:
    from agmen._terrain import Terrain

Color = tuple[int, int, int]
_Pen = ImageDraw.ImageDraw

PAPER = (247, 245, 239)
INK = (38, 42, 51)
WALL = (74, 81, 96)
ROUGH = (176, 164, 128)
WATER = (168, 204, 226)
WHITE = (255, 255, 255)
GREY = (140, 146, 156)
BLUE = (31, 111, 208)
RED = (217, 62, 48)
GREEN = (27, 153, 110)
AMBER = (235, 160, 20)
PURPLE = (137, 84, 196)
CYAN = (44, 178, 205)
PINK = (222, 106, 168)
BROWN = (140, 98, 57)
PALETTE = np.array([BLUE, RED, GREEN, AMBER, PURPLE, CYAN, PINK, BROWN], np.uint8)

MAX_SIZE = 8192
_INSET = 10


def category_colors(categories: ArrayLike) -> NDArray[np.uint8]:
    """A palette colour for each integer, and grey for negative ones."""
    numbers = np.asarray(categories, np.int64)
    colors = np.vstack([PALETTE, np.array(GREY, np.uint8)])
    return colors.take(np.where(numbers < 0, len(PALETTE), numbers % len(PALETTE)), axis=0)


def _pairs(points: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(points, np.float64).reshape(-1, 2)


def _rgb(color: ArrayLike) -> tuple[int, ...]:
    return tuple(int(channel) for channel in np.asarray(color))


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


class Canvas:
    """A picture of ``bounds`` whose longer side is ``size`` pixels, held in ``pixels``.

    y runs down, as in a map file or ``imshow``, unless ``y_up`` is set, as for a north-up map.
    """

    def __init__(
        self, bounds: Bounds, size: int = 900, y_up: bool = False, background: Color = PAPER
    ) -> None:
        left, low, right, high = as_bounds(bounds, "view")
        size = whole_number(size, "size", 16, MAX_SIZE)
        self.scale = size / max(right - left, high - low)
        """Pixels per world unit."""
        self.width = max(round((right - left) * self.scale), 16)
        self.height = max(round((high - low) * self.scale), 16)
        self._axes = np.array([self.scale, -self.scale if y_up else self.scale])
        middle = np.array([left + right, low + high]) / 2
        self._corner = middle - np.array([self.width, self.height]) / 2 / self._axes
        self.pixels = np.empty((self.height, self.width, 3), np.uint8)
        self.pixels[:] = np.tile(np.array(background, np.uint8), (self.width, 1))

    def to_pixels(self, points: ArrayLike) -> NDArray[np.float64]:
        """Where world points fall, as (column, row) from the top left corner."""
        return np.asarray((_pairs(points) - self._corner) * self._axes)

    def terrain(self, terrain: Terrain) -> None:
        """Walls dark, and ground the browner the more it costs."""
        cost = terrain.cost
        blocked = np.isinf(cost)
        low, high = cost.min(), np.where(blocked, 0, cost).max()
        if high > low:
            roughness = np.log(np.where(blocked, low, cost) / low) / np.log(high / low)
            self.heat(roughness, ROUGH, terrain.bounds, 1, 0.8, smooth=False)
        if terrain.has_outline:
            self._outside(terrain.walls)
        else:
            self.heat(blocked, WALL, terrain.bounds, 1, 1, smooth=False)

    def heat(
        self,
        grid: ArrayLike,
        color: ArrayLike,
        bounds: Bounds,
        limit: float | None = None,
        opacity: float = 0.55,
        smooth: bool = True,
    ) -> None:
        """Tint by a ``[y, x]`` grid that covers ``bounds``, from clear at 0 to ``opacity`` at
        ``limit``, which is the grid's maximum by default. It paints masks too."""
        values = np.asarray(grid, np.float32)
        limit = float(values.max(initial=0)) if limit is None else limit
        if limit > 0:
            shares = values.clip(0, limit) * np.float32(255 * opacity / limit) + np.float32(0.5)
            if placed := self._resampled(shares.astype(np.uint8), bounds, smooth):
                self._tint(color, *placed)

    def image(self, colors: NDArray[np.uint8], bounds: Bounds, smooth: bool = False) -> None:
        """Lay down a ``[y, x]`` grid of RGB colours that covers ``bounds``."""
        if placed := self._resampled(colors, bounds, smooth):
            picture, (left, top) = placed
            self.pixels[top : top + picture.height, left : left + picture.width] = np.asarray(
                picture
            )

    def discs(
        self,
        centers: ArrayLike,
        radius: ArrayLike,
        color: ArrayLike,
        min_radius: float = 0.7,
        opacity: float = 1,
    ) -> None:
        """Filled circles, which stay visible however small."""
        self._strokes(centers, centers, self._radii(radius, min_radius), color, 0, opacity)

    def rings(
        self,
        centers: ArrayLike,
        radius: ArrayLike,
        color: ArrayLike,
        width: float = 1.5,
        min_radius: float = 2,
        opacity: float = 1,
    ) -> None:
        """Outlines of circles."""
        self._strokes(centers, centers, self._radii(radius, min_radius), color, width, opacity)

    def lines(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        color: ArrayLike,
        width: float = 1.5,
        opacity: float = 1,
    ) -> None:
        """One line from each start to its end."""
        self._strokes(starts, ends, width / 2, color, 0, opacity)

    def path(
        self, points: ArrayLike, color: ArrayLike, width: float = 1.5, opacity: float = 1
    ) -> None:
        """A line through the points in turn."""
        self.lines(_pairs(points)[:-1], _pairs(points)[1:], color, width, opacity)

    def arrows(
        self, points: ArrayLike, directions: ArrayLike, color: ArrayLike, size: float = 10
    ) -> None:
        """An arrowhead at each point, facing along its (x, y) direction."""
        ahead = _pairs(directions)
        ahead = ahead * (size / 2 / self.scale / np.hypot(*ahead.T).clip(1e-30))[:, None]
        for side in (-0.7, 0.7):
            tails = _pairs(points) - ahead + ahead[:, ::-1] * (side, -side)
            self.lines(_pairs(points) + ahead, tails, color, max(size / 5, 1))

    def boxes(self, boxes: ArrayLike, color: ArrayLike) -> None:
        """Filled rectangles, each (min x, min y, max x, max y)."""
        corners = self.to_pixels(boxes).reshape(-1, 2, 2).round()
        ends = np.sort(corners, axis=1).clip(0, (self.width, self.height)).astype(int)
        colors = np.broadcast_to(color, (len(ends), 3))
        for ((left, top), (right, bottom)), fill in zip(ends.tolist(), colors, strict=True):
            self.pixels[top:bottom, left:right] = fill

    def labels(
        self, points: ArrayLike, texts: Sequence[str], color: ArrayLike = INK, size: int = 13
    ) -> None:
        """Text just above each point. A label that would cover an earlier one is left out."""
        taken: list[tuple[float, float, float, float]] = []
        style: dict[str, Any] = {"font": _font(size), "anchor": "md", "stroke_width": 2}
        colors = np.broadcast_to(color, (len(texts), 3))
        with self._pen(0, 0, self.width, self.height) as pen:
            for (x, y), text, fill in zip(self.to_pixels(points), texts, colors, strict=True):
                if not (0 <= x <= self.width and 0 <= y <= self.height):
                    continue
                half = pen.textbbox((0, 0), text, **style)[2]
                at = min(max(x, half), self.width - half), max(y - 5, size + 4)
                left, top, right, bottom = box = pen.textbbox(at, text, **style)
                if not any(
                    a < right and left < c and b < bottom and top < d for a, b, c, d in taken
                ):
                    pen.text(at, text, _rgb(fill), stroke_fill=PAPER, **style)
                    taken.append(box)

    def legend(self, entries: Mapping[str, ArrayLike]) -> None:
        """A key of names and their colours, at the top right."""
        if not entries:
            return
        width = max(_font(13).getlength(name) for name in entries) + 34
        left = self.width - _INSET - width
        with self._panel(left, _INSET, width, 18 * len(entries) + 10) as pen:
            for row, (name, color) in enumerate(entries.items()):
                y = 14 + 18 * row
                pen.rounded_rectangle((9, y - 5, 19, y + 5), 2, _rgb(color))
                pen.text((26, y), name, INK, _font(13), "lm")

    def caption(self, text: str) -> None:
        """One line, such as the time, at the top left."""
        with self._panel(_INSET, _INSET, _font(14).getlength(text) + 18, 26) as pen:
            pen.text((9, 13), " ".join(text.splitlines()), INK, _font(14), "lm")

    def scale_bar(self) -> None:
        """A round length in metres, at the bottom left."""
        most = self.width / 6 / self.scale
        power = 10.0 ** math.floor(math.log10(most))
        metres = max((step * power for step in (2, 5) if step * power <= most), default=power)
        text = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
        end = 8 + metres * self.scale
        width = end + _font(12).getlength(text) + 14
        with self._panel(_INSET, self.height - _INSET - 22, width, 22) as pen:
            pen.line([(8, 8), (8, 13), (end, 13), (end, 8)], INK)
            pen.text((end + 6, 11), text, INK, _font(12), "lm")

    def _radii(self, radius: ArrayLike, min_radius: float) -> Any:
        return np.maximum(np.asarray(radius, np.float32) * self.scale, min_radius)

    def _strokes(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        radii: ArrayLike,
        color: ArrayLike,
        outline: float,
        opacity: float,
    ) -> None:
        view = self._corner, self._axes
        _core.draw_strokes(self.pixels, starts, ends, radii, color, outline, opacity, *view)

    def _outside(self, walls: ArrayLike) -> None:
        """Fill what closed outlines leave out, by counting their crossings along each row."""
        starts, ends = self.to_pixels(walls).reshape(-1, 2, 2).transpose(1, 0, 2)
        first, last = np.sort(np.ceil(np.c_[starts[:, 1], ends[:, 1]] - 0.5).clip(0, self.height)).T
        counts = (last - first).astype(int)
        wall = np.repeat(np.arange(len(counts)), counts)
        rows = (first[wall] + np.arange(len(wall)) - (counts.cumsum() - counts)[wall]).astype(int)
        (x, y), (dx, dy) = starts[wall].T, (ends - starts)[wall].T
        columns = (x + (rows + 0.5 - y) * dx / dy).round().clip(0, self.width).astype(int)
        crossings = np.zeros((self.height, self.width + 1), np.uint8)
        np.add.at(crossings, (rows, columns), 1)
        self.pixels[crossings.cumsum(1, np.uint8)[:, :-1] % 2 == 0] = WALL
        self.lines(_pairs(walls)[::2], _pairs(walls)[1::2], WALL, 1.2)

    def _resampled(
        self, cells: NDArray[np.uint8], bounds: Bounds, smooth: bool
    ) -> tuple[Image.Image, tuple[int, int]] | None:
        """The visible part of a grid at the canvas's scale, and its top left pixel."""
        low, high = np.sort(self.to_pixels(bounds), axis=0)
        first, last = np.round([low, high]).clip(0, (self.width, self.height)).astype(int)
        if (first >= last).any():
            return None
        picture = Image.fromarray(cells[::-1] if self._axes[1] < 0 else cells)
        box = ((np.array([first, last]) - low) / (high - low)).clip(0, 1) * picture.size
        method = Image.Resampling.BILINEAR if smooth else Image.Resampling.BOX
        resized = picture.resize(tuple((last - first).tolist()), method, tuple(box.flat))
        return resized, (int(first[0]), int(first[1]))

    def _tint(self, color: ArrayLike, mask: Image.Image, corner: tuple[int, int]) -> None:
        if box := mask.getbbox():
            left, top = corner[0] + box[0], corner[1] + box[1]
            patch = self.pixels[top : corner[1] + box[3], left : corner[0] + box[2]]
            picture = Image.fromarray(patch)
            picture.paste(_rgb(color), (0, 0), mask.crop(box))
            patch[:] = np.asarray(picture)

    @contextmanager
    def _pen(self, left: float, top: float, right: float, bottom: float) -> Iterator[_Pen]:
        """Draws within a box of pixels, whose corner is its origin. Only that much is copied."""
        x, y = math.floor(left), math.floor(top)
        patch = self.pixels[max(y, 0) : max(int(bottom) + 2, 0), max(x, 0) : max(int(right) + 2, 0)]
        picture = Image.new("RGB", (int(right) + 2 - x, int(bottom) + 2 - y))
        inset = max(-x, 0), max(-y, 0)
        if patch.size:
            picture.paste(Image.fromarray(patch), inset)
        yield ImageDraw.Draw(picture, "RGBA")
        patch[:] = np.asarray(picture)[inset[1] :, inset[0] :][: patch.shape[0], : patch.shape[1]]

    @contextmanager
    def _panel(self, left: float, top: float, width: float, height: float) -> Iterator[_Pen]:
        with self._pen(left, top, left + width, top + height) as pen:
            pen.rounded_rectangle((0, 0, width, height), 5, (*WHITE, 220))
            yield pen
