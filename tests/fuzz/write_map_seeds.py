"""Write a small map of each format and flavour into a folder: ``write_map_seeds.py FOLDER``."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

TEXTS = {
    "octile.map": "type octile\nheight 3\nwidth 4\nmap\n..@.\n.TG.\nS..W\n",
    "commas.csv": "1,2.5,inf\n1,1,3e2\n",
    "spreadsheet.csv": '\ufeffCosts;;\r\n1;"2";inf;\r\n1; 1;3;\r\n\r\n',
    "tabs.csv": "1\t2\n3\t4\n",
    "hole.wkt": "POLYGON ((0 0, 9 0, 9 9, 0 9, 0 0), (2 2, 2 4, 4.5 4, 2 2))",
    "two.wkt": "MULTIPOLYGON (((0 0, 4 0, 4 4, 0 0)), ((5 5, 9 5, 9 1e1, 5 5)))",
    "mixed.wkt": "GEOMETRYCOLLECTION (POLYGON Z ((0 0 1, 6 0 1, 6 6 1, 0 0 1)), POLYGON EMPTY)",
}

folder = Path(sys.argv[1])
for name, text in TEXTS.items():
    (folder / name).write_bytes(text.encode())
picture = Image.fromarray(np.eye(5, dtype=np.uint8) * 255)
for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16"):
    picture.convert(mode).save(folder / f"{mode}.png")
picture.convert("P").save(folder / "transparent.png", transparency=0, dpi=(72, 72))
picture.save(folder / "animated.png", save_all=True, append_images=[picture.rotate(90)])
