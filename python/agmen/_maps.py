"""Readers of map files: Moving AI ``.map``, CSV and PNG."""

import csv
import math
import struct
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agmen._core import MAX_GRID_CELLS
from agmen._files import MAX_TEXT_BYTES, StrPath, as_path, naming, read_bytes, read_text

_PNG_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}  # By colour type.
MOVING_AI_COSTS = dict.fromkeys(".GS", 1.0) | dict.fromkeys("TW@O", math.inf)


def read_codes(path: StrPath) -> NDArray[Any]:
    """Read the cells of a map file as it spells them, indexed ``[y, x]``.

    A ``.map`` gives characters, a CSV gives float64 numbers and a PNG gives 0xRRGGBB integers.
    """
    readers = {".map": _read_moving_ai, ".csv": _read_csv, ".png": _read_png}
    with naming(path):
        reader = readers.get(as_path(path).suffix.lower())
        if reader is None:
            raise ValueError("a map's name must end in .map, .csv, .png or, for polygons, .wkt")
        return reader(Path(path))


def read_costs(path: StrPath, costs: Mapping[Any, float] | None = None) -> NDArray[np.float32]:
    """Read a map file as costs, through ``costs`` or else by its format's own rule."""
    codes = read_codes(path)
    with naming(path):
        if codes.dtype.kind == "U":
            return _translate(codes, MOVING_AI_COSTS | dict(costs or {}))
        if codes.dtype.kind == "f":
            return _as_costs(codes) if costs is None else _translate(codes, costs)
        if costs is not None:
            return _translate(codes, {_color_code(color): cost for color, cost in costs.items()})
        luma = 299 * (codes >> 16) + 587 * (codes >> 8 & 255) + 114 * (codes & 255)
        return np.where(luma >= 128_000, np.float32(1), np.float32(np.inf))


def _require_size(height: int, width: int) -> None:
    if height * width > MAX_GRID_CELLS:
        raise ValueError(f"{width} x {height} is over the limit of {MAX_GRID_CELLS} cells")


def _read_moving_ai(path: Path) -> NDArray[Any]:
    numbered = enumerate(read_text(path).split("\n"), start=1)
    lines = ((number, line.strip()) for number, line in numbered if line.strip())
    header = {}
    for number, line in lines:
        key, *values = line.lower().split()
        if key == "map":
            break
        if key not in ("type", "height", "width") or len(values) != 1:
            raise ValueError(f"line {number}: expected type, height, width or map: {line[:40]!r}")
        if key != "type":
            if not values[0].isdecimal() or int(values[0]) == 0:
                raise ValueError(f"line {number}: {key} must be a positive whole number")
            header[key] = int(values[0])
    if len(header) < 2:
        raise ValueError("the header must give the height and the width")
    height, width = header["height"], header["width"]
    _require_size(height, width)
    rows = list(lines)
    for number, row in rows:
        if len(row) != width:
            raise ValueError(f"line {number}: {len(row)} cells, but the header's width is {width}")
    if len(rows) != height:
        raise ValueError(f"{len(rows)} rows, but the header's height is {height}")
    return np.array([row for _, row in rows]).view("U1").reshape(height, width)


def _read_csv(path: Path) -> NDArray[Any]:
    lines = read_text(path).split("\n")
    last = next((line for line in reversed(lines) if line.strip()), "")
    delimiter = next((mark for mark in ";\t" if mark in last), ",")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows: list[NDArray[np.float64]] = []
    try:
        for fields in reader:
            while fields and not fields[-1].strip():
                fields.pop()
            # Lines of words above the grid are titles.
            if not fields or not (rows or any(map(_is_number, fields))):
                continue
            if rows and len(fields) != len(rows[0]):
                raise ValueError(f"{len(fields)} cells, but the first row has {len(rows[0])}")
            _require_size(len(rows) + 1, len(fields))
            rows.append(_numbers(fields))
    except (ValueError, csv.Error) as error:
        raise ValueError(f"line {reader.line_num}: {error}") from None
    if not rows:
        raise ValueError("there are no rows of numbers separated by commas, semicolons or tabs")
    return np.stack(rows)


def _is_number(field: str) -> bool:
    try:
        float(field.replace(",", "."))
    except ValueError:
        return False
    return True


def _numbers(fields: list[str]) -> NDArray[np.float64]:
    try:
        return np.array(fields, dtype=np.float64)
    except ValueError:
        column = next(i for i, field in enumerate(fields) if "," in field or not _is_number(field))
        advice = "; write decimals with a point" if "," in fields[column] else ""
        raise ValueError(
            f"{fields[column][:40]!r} in column {column + 1} is not a number{advice}"
        ) from None


def _read_png(path: Path) -> NDArray[Any]:
    from PIL import Image, PngImagePlugin

    with path.open("rb") as file:
        try:
            image: Image.Image = PngImagePlugin.PngImageFile(file)
            _require_size(image.height, image.width)
            _require_every_row(read_bytes(path, MAX_TEXT_BYTES))
            image.load()
        except (OSError, SyntaxError, struct.error, zlib.error) as error:
            raise ValueError(f"not a readable PNG: {error}") from None
    if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    paper = Image.new("RGBA", image.size, "white")
    paper.alpha_composite(image.convert("RGBA"))
    return np.asarray(np.asarray(paper).view(">u4")[..., 0] >> 8, np.int32)


def _require_every_row(png: bytes) -> None:
    """Pillow leaves rows that the file lacks black, and black cells are walls."""
    width, height, depth, color_type = struct.unpack_from(">IIBB", png, 16)
    packed, start = bytearray(), 8
    while start + 8 <= len(png):
        length, kind = struct.unpack_from(">I4s", png, start)
        if kind == b"IDAT":
            packed += png[start + 8 : start + 8 + length]
        start += 12 + length
    needed = height * (1 + math.ceil(width * depth * _PNG_CHANNELS.get(color_type, 1) / 8))
    if len(zlib.decompressobj().decompress(packed, needed)) < needed:
        raise OSError(f"it is too short to hold {width} x {height} pixels")


def _color_code(color: str | tuple[int, int, int]) -> int:
    from agmen._pictures import rgb_of

    red, green, blue = rgb_of(color)
    return red << 16 | green << 8 | blue


def _first_cell(mask: NDArray[np.bool_]) -> tuple[int, int]:
    y, x = divmod(int(mask.argmax()), mask.shape[1])
    return y, x


def _as_costs(numbers: NDArray[np.float64]) -> NDArray[np.float32]:
    valid = (numbers > 0) & ((numbers <= np.finfo(np.float32).max) | (numbers == math.inf))
    if not valid.all():
        y, x = _first_cell(~valid)
        raise ValueError(
            f"{numbers[y, x]:g} at x={x}, y={y} is not a positive cost or inf, or is too large; "
            "if the cells are codes, give each a cost, as in costs={0: 1, 1: math.inf}"
        )
    return numbers.astype(np.float32)


def _translate(codes: NDArray[Any], costs: Mapping[Any, float]) -> NDArray[np.float32]:
    result = np.empty(codes.shape, np.float32)
    known = np.zeros(codes.shape, bool)
    is_text = codes.dtype.kind == "U"
    for code, cost in costs.items():
        if isinstance(code, str) != is_text or (is_text and len(code) != 1):
            raise ValueError(f"costs needs {'characters' if is_text else 'numbers'}, got {code!r}")
        matches = codes.view(np.uint32) == ord(code) if is_text else codes == code
        result[matches] = cost
        known |= matches
    if not known.all():
        y, x = _first_cell(~known)
        code = codes[y, x].item()
        shown = f"#{code:06x}" if isinstance(code, int) else repr(code)
        raise ValueError(f"unknown code {shown} at x={x}, y={y}; give its cost in costs")
    return result
