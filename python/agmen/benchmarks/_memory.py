"""How much memory a piece of work takes (Linux)."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

type Preparation = Callable[[], Callable[[], object]]


def _status_bytes(field: str) -> int:
    return 1024 * int(Path("/proc/self/status").read_text().partition(f"{field}:")[2].split()[0])


def _growth(prepare: Preparation, field: str) -> int:
    work = prepare()
    before = _status_bytes("VmRSS")
    work()
    return _status_bytes(field) - before


def memory_growth(prepare: Preparation, *, peak: bool = False) -> int:
    """The resident bytes that ``prepare()()`` adds, at its end or at their peak.

    It runs in a new process, so that memory which this one has used and freed cannot hide any.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(_growth, prepare, "VmHWM" if peak else "VmRSS").result()
