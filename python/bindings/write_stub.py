"""Write the type stub of a built extension: ``write_stub.py MODULE_FILE STUB_FILE``."""

import sys
from pathlib import Path

import pybind11_stubgen

module, stub = map(Path, sys.argv[1:])
sys.path.insert(0, str(module.parent))
pybind11_stubgen.main(["_core", "--output-dir", str(stub.parent)])
stub.write_text("# mypy: ignore-errors\n" + stub.read_text(encoding="utf-8"), encoding="utf-8")
