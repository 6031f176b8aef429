"""Reading and writing users' files."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

StrPath = str | os.PathLike[str]


def require_folders(*paths: StrPath | None) -> None:
    """Refuse outputs that cannot be written, before the work that would fill them."""
    for path in paths:
        if path is not None and not Path(path).resolve().parent.is_dir():
            raise FileNotFoundError(f"cannot write {path}: its folder does not exist")
        if path is not None and Path(path).is_dir():
            raise IsADirectoryError(f"cannot write {path}: it is a folder")


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path that takes the place of ``path`` once the block succeeds."""
    require_folders(path)
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # A pipe or a device, such as /dev/null, must stay what it is.
        return
    target = Path(path).resolve()
    draft = target.with_name(f".agmen-{secrets.token_hex(8)}{Path(path).suffix}")
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.errno is not None and error.filename in (None, str(draft)):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: StrPath, data: bytes) -> None:
    """Write a whole file, or leave the previous one as it was."""
    with replacing(path) as draft:
        draft.write_bytes(data)


@contextmanager
def naming(path: StrPath) -> Iterator[None]:
    """Put the file's name in front of any ValueError from the block."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def csv_text(text: str) -> str:
    """Keep a user's text from being run as a formula when a spreadsheet opens the CSV."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
