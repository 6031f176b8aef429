"""The ``--scheduler`` option."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Annotated

from typer import Option

Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Play the matches on this Dask scheduler's workers.")
]


@contextmanager
def executor_at(address: str | None) -> Iterator[Executor | None]:
    """An executor on the Dask scheduler at ``address``, or None without one."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise ValueError("--scheduler needs Dask: pip install 'agmen[dask]'") from None
    with Client(address, timeout=10) as client:
        yield client.get_executor(pure=False)
