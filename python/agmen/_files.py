"""Reading and writing users' files."""

import csv
import io
import os
import secrets
import shutil
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

StrPath = str | os.PathLike[str]

MAX_TEXT_BYTES = 1 << 30
_READ_AT_ONCE = 1 << 22
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")
VIDEO_SUFFIXES = (".gif", ".mp4")
CHART_SUFFIXES = (".png", ".svg", ".pdf")


def as_path(path: object) -> Path:
    """``path`` as a Path, or a ValueError if it is no file's name."""
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path must be the name of a file, got {path!r:.60}")
    return Path(path)


def read_bytes(path: StrPath, limit: int) -> bytes:
    """Read a whole file or pipe, refusing one of over ``limit`` bytes."""
    with as_path(path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        parts: list[bytes] = []
        # A pipe or a device has no size, and may have no end.
        while size <= limit and (part := file.read(_READ_AT_ONCE)):
            parts.append(part)
            size = sum(map(len, parts))
    if size > limit:
        raise ValueError(f"the file is over the limit of {limit >> 20:,} MiB")
    return b"".join(parts)


def read_text(path: StrPath) -> str:
    """Read a UTF-8 file, refusing an empty one and one over the size limit."""
    try:
        text = io.TextIOWrapper(io.BytesIO(read_bytes(path, MAX_TEXT_BYTES)), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise ValueError("the file is not UTF-8 text; save it as UTF-8") from None
    if not text or text.isspace():
        raise ValueError("the file is empty")
    return text


def read_tables(path: StrPath) -> dict[str, Any]:
    """Read a TOML file."""
    try:
        return tomllib.loads(read_text(path))
    except RecursionError:
        raise ValueError("the tables or arrays are nested too deeply") from None


def find_file(folder: StrPath | None, name: str) -> Path | None:
    """The file of that name at any depth under ``folder``, if there is one."""
    return None if folder is None else min(Path(folder).rglob(name), default=None)


def require_writable(path: StrPath, suffixes: Sequence[str] = ()) -> None:
    """Refuse an output that cannot be written, before the work that would fill it."""
    target = as_path(path)
    if suffixes and target.suffix.lower() not in suffixes:
        raise ValueError(f"{path} must end in {', '.join(suffixes[:-1])} or {suffixes[-1]}")
    with suppress(FileNotFoundError, NotADirectoryError):
        target.stat()  # It reports a name that is too long, which the tests below hide.
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    if target.exists() and not target.is_file():
        return
    if not target.resolve().parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: its folder does not exist")
    if not os.access(target.resolve().parent, os.W_OK):
        raise PermissionError(f"cannot write {path}: its folder is read-only")


def _with_named_files(path: Path) -> Iterator[Path]:
    """The file and, for a TOML file, the maps that it names."""
    yield path
    if path.suffix.lower() != ".toml" or not path.is_file():
        return
    with naming(path):
        tables = [read_tables(path)]
    for table in tables:
        for key, value in table.items():
            if isinstance(value, dict):
                tables.append(value)
            elif key in ("map", "halves") and isinstance(value, str):
                yield path.parent / value.replace("\\", "/")


def require_outputs(
    *outputs: tuple[Path | None, Sequence[str]], inputs: Iterable[Path | None] = ()
) -> None:
    """Check that each (path, suffixes) is writable, and replaces no other and no input."""
    taken = {file.resolve() for path in inputs if path for file in _with_named_files(path)}
    for path, suffixes in outputs:
        if path is None:
            continue
        if path.resolve() in taken:
            raise ValueError(f"writing {path} would overwrite an input or another output")
        require_writable(path, suffixes)
        taken.add(path.resolve())


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path that takes the place of ``path`` once the block succeeds."""
    require_writable(path)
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


def unused_name(wanted: Path, content: bytes | None = None) -> Path:
    """``wanted``, or that with a number if it is taken by anything but a file with ``content``."""
    path, number = wanted, 1
    while os.path.lexists(path):
        same_size = content is not None and path.is_file() and path.stat().st_size == len(content)
        if same_size and path.read_bytes() == content:
            break
        number += 1
        path = wanted.with_stem(f"{wanted.stem}-{number}")
    return path


@contextmanager
def naming(path: StrPath) -> Iterator[None]:
    """Put the file's name in front of any ValueError from the block."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def write_csv(path: StrPath, rows: Iterable[Iterable[object]]) -> None:
    """Write a table whose text no spreadsheet will run as a formula."""
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file,
    ):
        csv.writer(file).writerows(map(_defused, row) for row in rows)


def _defused(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if is_formula else cell
