"""The checkpoint file: a line with the format version and a checksum, then JSON."""

import hashlib
import json
from typing import Any

from agmen._files import StrPath, as_path, write_atomically

_SIGNATURE = b"agmen-checkpoint"
_VERSION = b"1"


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()


def write_checkpoint(path: StrPath, settings: dict[str, Any], **records: list[str]) -> None:
    """The items of ``records`` are JSON already, since each is written again every generation."""
    members = {name: json.dumps(value) for name, value in settings.items()}
    members |= {name: f"[{', '.join(items)}]" for name, items in records.items()}
    body = ("{" + ", ".join(f'"{name}": {text}' for name, text in members.items()) + "}").encode()
    write_atomically(path, b" ".join([_SIGNATURE, _VERSION, _checksum(body)]) + b"\n" + body)


def read_checkpoint(path: StrPath) -> Any:
    with as_path(path).open("rb") as file:
        # Any other file is refused unread, however large it is.
        data = file.read() if file.peek().startswith(_SIGNATURE) else b""
    header, _, body = data.partition(b"\n")
    fields = header.split()
    if len(fields) != 3 or fields[0] != _SIGNATURE:
        raise ValueError("this is not a tuning checkpoint")
    if fields[1] != _VERSION:
        raise ValueError("the checkpoint has a format version that this release cannot read")
    if fields[2] != _checksum(body):
        raise ValueError("the checkpoint is truncated or altered: its checksum does not match")
    return json.loads(body)
