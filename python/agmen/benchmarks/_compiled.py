"""Peers that are a few lines of C or C++, compiled when a benchmark asks for them."""

import ctypes
import shutil
import subprocess
import tempfile
from functools import cache


@cache
def compiled(source: str, language: str = "c", *flags: str) -> ctypes.CDLL:
    """A shared library made of ``source``. ImportError if it cannot be built on this machine."""
    compiler = shutil.which("cc" if language == "c" else "c++")
    if compiler is None:
        raise ImportError("no compiler")
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/peer.so"
        options = ["-O3", "-march=native", "-shared", "-fPIC", "-o", library, "-x", language, "-"]
        built = subprocess.run(
            [compiler, *options, *flags], input=source, text=True, capture_output=True
        )
        if built.returncode != 0:
            raise ImportError(built.stderr)
        return ctypes.CDLL(library)
