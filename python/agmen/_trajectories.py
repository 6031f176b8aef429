"""Trajectories in the text format that PedPy reads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

from numpy.typing import ArrayLike

from agmen import _core
from agmen._files import StrPath, as_path


@contextmanager
def trajectory_file(path: StrPath, fps: float) -> Iterator[Callable[[ArrayLike, ArrayLike], None]]:
    """Yield ``write(ids, positions)``, which adds one frame. Interrupting loses none."""
    frames = count()
    with as_path(path).open("wb") as file:
        file.write(f"# framerate: {fps:.10g}\n# id frame x/m y/m z/m\n".encode())

        def write(ids: ArrayLike, positions: ArrayLike) -> None:
            file.write(_core.trajectory_lines(ids, next(frames), positions))

        yield write
