"""Tables for the terminal, in which users' text stays text."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text


def plain_console() -> Console:
    """One that reads no markup, and keeps a row on one line when its output is redirected."""
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    return console


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else "?" for character in text)


def table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]], title: str = "") -> Table:
    """A heading that starts with a space is for a column of numbers."""
    result = Table(box=None, header_style="dim", title_justify="left")
    result.title = Text(printable(title), "bold") if title else None
    for heading in headings:
        side = "right" if heading[0] == " " else "left"
        result.add_column(heading.strip(), justify=side, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        result.add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in row))
    return result
