#!/usr/bin/env python3
"""Check that each C++ module includes only itself and modules of earlier rows."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROWS = (
    ("core",),
    ("space",),
    ("cluster", "draw", "influence", "navigation", "steering"),
    ("crowd",),
    ("autopilot", "battle", "mission"),
)
ROW_OF = {module: row for row, modules in enumerate(ROWS) for module in modules}
KERNEL = Path(__file__).parents[1] / "kernel"


def faults(root: Path, public: bool) -> Iterator[str]:
    """A line for each include under ``root`` that breaks a rule."""
    for path in sorted(root.glob("*/**/*.*")):
        module = path.relative_to(root).parts[0]
        text = path.read_text(encoding="utf-8")
        for other in re.findall(r'#include "(?:agmen/)?(\w+)/', text):
            if other != module and ROW_OF[other] >= ROW_OF[module]:
                yield f"{path}: {module} must not include {other}"
        if public and re.search(r'#include (<(hwy|tbb|oneapi)/|"(?!agmen/))', text):
            yield f"{path}: a public header must not include Highway, TBB or a private header"


if __name__ == "__main__":
    found = [*faults(KERNEL / "include/agmen", True), *faults(KERNEL / "src", False)]
    sys.exit("\n".join(found) or None)
