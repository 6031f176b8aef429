#!/usr/bin/env python3
"""Check the extension's type stub against the built module with mypy's stubtest."""

import re
import subprocess
import sys

# pybind11's own machinery, which no stub describes. An allowlist would exempt whole classes.
MACHINERY = re.compile(
    r"metaclass differs"
    r"|\.__init__ is inconsistent, stub does not have \*args"  # A class without a constructor.
    r"|\.(__new__|__pybind11_native_enum__|__all__) "
)

if __name__ == "__main__":
    command = [sys.executable, "-m", "mypy.stubtest", "--concise", "agmen._core"]
    command += ["--mypy-config-file", "pyproject.toml"]
    report = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    faults = [line for line in report.stdout.splitlines() if not MACHINERY.search(line)]
    sys.exit("\n".join(faults) or None)
