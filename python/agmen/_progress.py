"""The one progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str, total: float, show: bool = True) -> Iterator[Callable[..., None]]:
    """Yield ``advance(amount=1, note="")``. The bar goes to stderr, in terminals and notebooks."""
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    console = Console(stderr=True)
    visible = show and (console.is_terminal or console.is_jupyter)
    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[note]}", markup=False))
    prints_to_terminal = hasattr(sys.stdout, "isatty") and sys.stdout.isatty()
    with Progress(
        *columns,
        console=console,
        transient=True,
        disable=not visible,
        redirect_stdout=prints_to_terminal,  # Or what is printed for a file would go to stderr.
    ) as progress:
        task = progress.add_task(label, total=total, note="")

        def advance(amount: float = 1, note: str = "") -> None:
            progress.update(task, advance=amount, note=note)

        yield advance
