"""Users' arguments and data as JSON, with sharing kept. Reading it back runs no code."""

import base64
import json
from typing import TYPE_CHECKING, Any

import numpy as np

from agmen.autopilot._characters import Character, Group
from agmen.autopilot._lists import LiveList
from agmen.autopilot._standard import STANDARD, StandardAction

if TYPE_CHECKING:
    from agmen.autopilot._world import World


def dumps(value: Any, world: World) -> bytes:
    """Encode plain data, arrays and the world's characters. Anything else is refused."""
    # Each mutable object is numbered when first met, and kept so that its id is not used again.
    met: dict[int, tuple[int, Any]] = {}

    def encode(item: Any) -> Any:
        kind = type(item)
        if item is None or kind in (bool, int, float, str):
            return item
        if kind in (tuple, frozenset):
            return [kind.__name__, [*map(encode, item)]]
        if kind is bytes:
            return ["bytes", base64.b64encode(item).decode()]
        if kind is StandardAction:
            return ["action", item.code]
        if kind in (Character, Group) and item.world is world:
            return ["character", item.id] if kind is Character else ["group", item.ids.tolist()]
        if isinstance(item, np.generic):
            return ["scalar", _array_fields(np.asarray(item))]
        if id(item) in met:
            return ["same", met[id(item)][0]]
        met[id(item)] = len(met), item
        if kind is dict:
            return ["dict", [[encode(key), encode(part)] for key, part in item.items()]]
        if kind in (list, set) or isinstance(item, LiveList):
            return ["set" if kind is set else "list", [*map(encode, item)]]
        if kind is np.ndarray:
            return ["array", _array_fields(item)]
        raise ValueError(
            f"cannot save a {kind.__name__}: arguments and user data may hold only plain data, "
            "arrays and this world's characters"
        )

    return json.dumps(encode(value), separators=(",", ":")).encode()


def loads(text: bytes, world: World) -> Any:
    """Decode what :func:`dumps` wrote."""
    met: list[Any] = []

    def remembered(item: Any) -> Any:
        met.append(item)
        return item

    def filled(container: Any, parts: Any) -> Any:
        fill = container.extend if isinstance(container, list) else container.update
        remembered(container)
        fill(list(parts))
        return container

    decoders: dict[str, Any] = {
        "tuple": lambda parts: tuple(map(decode, parts)),
        "frozenset": lambda parts: frozenset(map(decode, parts)),
        "bytes": base64.b64decode,
        "action": STANDARD.__getitem__,
        "character": lambda id_: Character(world, int(id_)),
        "group": lambda ids: Group(world, np.array(ids, np.int64)),
        "scalar": lambda fields: _array(*fields)[()],
        "same": met.__getitem__,
        "dict": lambda pairs: filled({}, ((decode(key), decode(part)) for key, part in pairs)),
        "list": lambda parts: filled([], map(decode, parts)),
        "set": lambda parts: filled(set(), map(decode, parts)),
        "array": lambda fields: remembered(_array(*fields)),
    }

    def decode(item: Any) -> Any:
        return decoders[item[0]](item[1]) if isinstance(item, list) else item

    return decode(json.loads(text))


def _array_fields(array: np.ndarray[Any, Any]) -> list[Any]:
    if array.dtype.kind in "OVT":
        raise ValueError(f"cannot save an array of dtype {array.dtype}")
    return [array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]


def _array(dtype: str, shape: list[int], data: str) -> np.ndarray[Any, Any]:
    return np.frombuffer(base64.b64decode(data), dtype).reshape(shape).copy()
