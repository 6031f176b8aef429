"""Colours and picture files."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from agmen._checks import whole_number
from agmen._files import PICTURE_SUFFIXES, StrPath, replacing, require_writable


def rgb_of(color: object) -> tuple[int, int, int]:
    """A colour's name, ``#rrggbb`` or three numbers from 0 to 255, as (red, green, blue)."""
    channels = ImageColor.getrgb(color)[:3] if isinstance(color, str) else color
    if not isinstance(channels, tuple | list) or len(channels) != 3:
        raise ValueError(f"a color is a name, '#rrggbb' or (red, green, blue), got {color!r:.60}")
    red, green, blue = (whole_number(channel, "a color's channel", 0, 255) for channel in channels)
    return red, green, blue


def png_bytes(pixels: NDArray[np.uint8]) -> bytes:
    """The picture as a PNG, for ``_repr_png_``."""
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, format="PNG")
    return png.getvalue()


def save_picture(path: StrPath, pixels: NDArray[np.uint8]) -> None:
    """Write the picture in the format that the file's extension names."""
    require_writable(path, PICTURE_SUFFIXES)
    with replacing(path) as draft:
        Image.fromarray(pixels).save(draft)
