"""What tests/fuzz/map_fuzzer.py has found."""

import io
import struct
import zlib

import pytest
from PIL import Image

import agmen

pytestmark = pytest.mark.filterwarnings("error")


def png_claiming(height):
    file = io.BytesIO()
    Image.new("L", (5, 5), 255).save(file, "png")
    png = bytearray(file.getvalue())
    struct.pack_into(">I", png, 20, height)
    struct.pack_into(">I", png, 29, zlib.crc32(png[12:29]))
    return png


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("overflow.csv", b"1,1e60\n", "x=1, y=0"),
        ("hollow.png", png_claiming(14_000_000), "too short"),
        ("one_row_short.png", png_claiming(6), "too short"),
        ("infinite.wkt", b"POLYGON ((0 0, 8 0, 8 7E77776, 0 0))", "finite"),
        ("vast.wkt", b"POLYGON ((0 0, 8 0, 8 5e200, 0 0))", "1e15"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_is_refused_with_its_cause(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        agmen.Terrain.load(tmp_path / name)


def test_a_sliver_keeps_to_the_default_number_of_cells(monkeypatch):
    monkeypatch.setattr("agmen._terrain._OUTLINE_CELLS", 1000)
    sliver = agmen.Terrain.from_wkt("POLYGON ((0 0, 9 0, 0 9e7, 0 0))")
    assert sliver.cost.size <= 1000
