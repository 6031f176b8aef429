"""Users' functions, which the kernel knows by their codes."""

from collections.abc import Callable, Collection
from enum import Enum
from typing import Any

from agmen import _core
from agmen.autopilot._standard import STANDARD, StandardAction

Function = Callable[..., Any]
Action = str | Function


class _Returned(Enum):
    IGNORE_STATE = -2


IGNORE_STATE = _Returned.IGNORE_STATE
"""What an action returns after starting another."""


def batched[F: Function](function: F) -> F:
    """Mark ``function(group, states, *args, **kwargs)`` as an action for many characters at once.

    It is called once a tick for all who share its arguments, and returns one state or one each.
    """
    function.agmen_batched = True  # type: ignore[attr-defined]
    return function


def is_batched(function: Function) -> bool:
    """Whether :func:`batched` marked it."""
    return getattr(function, "agmen_batched", False) is True


def is_name(action: object) -> bool:
    """Whether an action is given by name, and so depends on the set that it is looked up in."""
    return isinstance(action, str) and not isinstance(action, StandardAction)


def _key(function: Function) -> object:
    # Two lookups of one method are equal but not identical; some callables have no hash.
    return function if type(function).__hash__ is not None else id(function)


class Functions:
    """The codes of one world, or of one action set that is in no world."""

    def __init__(self) -> None:
        self.by_code: dict[int, Function] = dict(enumerate(STANDARD))
        self._codes = {_key(function): code for code, function in self.by_code.items()}

    def code(self, function: Function, world: _core.World | None = None) -> int:
        """The function's code, which is made on first sight."""
        if not callable(function):
            raise ValueError(f"an action is a name or a function, got {function!r}")
        if _key(function) not in self._codes:
            name = getattr(function, "__name__", "") or type(function).__name__
            code = len(self.by_code) if world is None else world._define(name, is_batched(function))
            self.add(code, function)
        return self._codes[_key(function)]

    def add(self, code: int, function: Function) -> None:
        """Give a function the code that a world has for it."""
        self.by_code[code] = function
        self._codes[_key(function)] = code

    def keep_only(self, codes: Collection[int]) -> None:
        """Forget every other custom function."""
        kept = {*codes, *range(len(STANDARD))}
        self.by_code = {code: self.by_code[code] for code in kept & self.by_code.keys()}
        self._codes = {_key(function): code for code, function in self.by_code.items()}

    def function(self, code: int) -> Function:
        """The function with this code."""
        if code not in self.by_code:
            raise ValueError("a loaded world must be given its custom actions with provide()")
        return self.by_code[code]
