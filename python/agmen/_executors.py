"""Running jobs here or on any ``concurrent.futures`` executor."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future


def run_jobs[T](jobs: Iterable[Callable[[], T]], executor: Executor | None) -> Iterator[T]:
    """Yield the jobs' results in order. An error or an interrupt cancels those not yet begun."""
    if executor is None:
        yield from (job() for job in jobs)
        return
    if not hasattr(executor, "submit"):
        raise ValueError(f"executor must be a concurrent.futures.Executor, got {executor!r:.60}")
    futures: list[Future[T]] = []
    try:
        futures.extend(executor.submit(job) for job in jobs)
        yield from (future.result() for future in futures)
    finally:
        for future in futures:
            future.cancel()
