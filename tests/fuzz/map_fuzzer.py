"""Any map file is refused with a ValueError that names it, or gives a terrain that can be used.

It takes libFuzzer's arguments. The first byte chooses the format, so real files serve as seeds.
"""

import struct
import sys
import tempfile
import warnings
import zlib
from pathlib import Path
from unittest.mock import patch

import atheris
import numpy as np

with atheris.instrument_imports(include=["agmen", "PIL.PngImagePlugin"]):
    import PIL.PngImagePlugin  # noqa: F401

    from agmen import Terrain, _polygons, threads  # noqa: F401

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
SUFFIXES = {b"\x89": ".png", b"t": ".map", b"h": ".map", b"P": ".wkt", b"M": ".wkt", b"G": ".wkt"}


def with_good_checksums(png):
    """Mend each chunk's CRC, as Pillow reads no further than a bad one."""
    mended, at = bytearray(png), len(PNG_SIGNATURE)
    while (end := at + 8 + int.from_bytes(png[at : at + 4])) + 4 <= len(png):
        struct.pack_into(">I", mended, end, zlib.crc32(png[at + 4 : end]))
        at = end + 4
    return mended


@atheris.instrument_func
def load(data):
    path = Path(folder, "map" + SUFFIXES.get(data[:1], ".csv"))
    path.write_bytes(with_good_checksums(data) if path.suffix == ".png" else data)
    try:
        terrain = Terrain.load(path)
    except ValueError as error:
        assert str(error).startswith(str(path)), error
        return
    assert (terrain.cost > 0).all()
    assert np.isfinite(terrain.walls).all()


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)  # NumPy reports overflows this way.
    with (
        tempfile.TemporaryDirectory() as folder,
        threads(1),
        # A few bytes can rightly ask for millions of cells, which would take the fuzzer's time.
        patch("agmen._terrain._OUTLINE_CELLS", 1 << 12),
        patch("agmen._maps.MAX_GRID_CELLS", 1 << 16),
    ):
        atheris.Setup(sys.argv, load)
        atheris.Fuzz()
