"""How native code runs: threads, instruction set and tracing."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from agmen import _core
from agmen._checks import instance, whole_number
from agmen._files import StrPath, require_writable, write_atomically


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Use ``count`` threads (0: all cores) for calls that this thread makes inside the block."""
    previous = _core.set_thread_count(whole_number(count, "threads", 0, 2**31 - 1))
    try:
        yield
    finally:
        _core.set_thread_count(previous)


@contextmanager
def simd(target: str) -> Iterator[None]:
    """Use one of ``simd_targets()`` in the whole process inside the block."""
    previous = _core.simd_target()
    _core.set_simd_target(instance(target, str, "target"))
    try:
        yield
    finally:
        _core.set_simd_target(previous)


@contextmanager
def trace(path: StrPath) -> Iterator[None]:
    """Record the phases of every simulation per thread, as JSON that Perfetto opens."""
    require_writable(path)
    _core.start_trace()
    try:
        yield
    finally:
        spans = _core.stop_trace()
        start = min((begin for _, _, begin, _ in spans), default=0.0)
        events = [
            {
                "name": name,
                "ph": "X",
                "pid": 1,
                "tid": thread + 1,
                "ts": (begin - start) * 1e6,
                "dur": (end - begin) * 1e6,
            }
            for name, thread, begin, end in spans
        ]
        write_atomically(path, json.dumps({"traceEvents": events}).encode())
