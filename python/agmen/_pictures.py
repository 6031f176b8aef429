"""RGB arrays as picture files."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from agmen._files import StrPath, replacing


def png_bytes(pixels: NDArray[np.uint8]) -> bytes:
    """The picture as a PNG, for ``_repr_png_``."""
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, format="PNG")
    return png.getvalue()


def save_picture(path: StrPath, pixels: NDArray[np.uint8]) -> None:
    """Write the picture in the format that the file's extension names."""
    with replacing(path) as draft:
        Image.fromarray(pixels).save(draft)
