"""The part of a world that holds its users' functions and data, and answers the kernel's calls."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, cast
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from agmen import _core
from agmen._checks import instance, look_up
from agmen.autopilot._atlas import Atlas
from agmen.autopilot._characters import Character, Group, named
from agmen.autopilot._functions import IGNORE_STATE, Function, Functions, is_batched, is_name
from agmen.autopilot._lists import QueueEntry, SharedList
from agmen.autopilot._standard import STANDARD
from agmen.autopilot._stores import Held

if TYPE_CHECKING:
    from agmen.autopilot._actions import Actions
    from agmen.autopilot._world import World

Policy = Callable[[Group], Any]
Payload = tuple[tuple[Any, ...], dict[str, Any]]
_NO_ARGUMENTS: Payload = ((), {})


class Host(Atlas):
    """The kernel refers to functions by code, and to their arguments by payload number."""

    __slots__ = (
        *("_functions", "_payloads", "_last_payload", "_kept_at_last_tidy", "_policy"),
        *("_user_data", "_state_list", "_action_sets", "_shared_lists"),
    )

    def _start_hosting(self) -> None:
        self._functions = Functions()
        self._payloads: dict[int, Payload] = {}
        self._last_payload = 0
        self._kept_at_last_tidy = 0
        self._policy: Policy | None = None
        self._user_data: dict[int, dict[str, Any]] = {}
        self._state_list = self._state_names()
        self._action_sets: WeakValueDictionary[int, Actions] = WeakValueDictionary()
        self._shared_lists: WeakValueDictionary[_core.IdList, SharedList] = WeakValueDictionary()

    @property
    def _owner(self) -> World:
        return cast("World", self)

    @property
    def action_names(self) -> tuple[str, ...]:
        """The actions by code: the ten standard ones, then custom ones in order of first use."""
        return tuple(self._action_names())

    @property
    def state_names(self) -> tuple[str, ...]:
        """The states by code."""
        return tuple(self._state_list)

    def set_policy(self, policy: Policy | None) -> None:
        """Let ``policy(group)`` choose in place of the random draw; None restores the draw.

        It is called at most once a tick, with the characters that need a decision, and returns
        one action or one each: a name, a function, an index into ``action_names``, or None or -1
        for a random draw. It may also start actions itself.
        """
        if policy is not None and not callable(policy):
            raise ValueError(f"policy must be a function or None, got {policy!r}")
        self._use_policy(policy is not None)
        self._policy = policy

    def provide(self, functions: Mapping[str, Function]) -> None:
        """Give a loaded world its custom actions, by the names that they were registered under."""
        instance(functions, Mapping, "functions")  # type: ignore[type-abstract]
        names = self.action_names
        custom = {names[code]: code for code in self._references(False)[0]}
        # A function that was registered under several names is stored under the first.
        known = [function for name, function in functions.items() if name in custom]
        functions = {name: f for name, f in functions.items() if name in custom or f not in known}
        codes = [look_up(custom, name, "custom action") for name in functions]
        if not all(map(callable, functions.values())):
            raise ValueError("each action must be a function")
        for code, function in zip(codes, functions.values(), strict=True):
            self._provide(code, is_batched(function))
            self._functions.add(code, function)

    def _character(self, id_: int) -> Character:
        return Character(self._owner, id_)

    def _state_code(self, state: Any) -> int:
        if not isinstance(state, str):
            raise ValueError(f"a state is a string, got {state!r}")
        code = self._state_named(state)
        if code == len(self._state_list):
            self._state_list.append(str(state))
        return code

    def _state_name(self, code: int) -> str:
        return self._state_list[code]

    def _call(self, code: int, args: Any, kwargs: Mapping[str, Any]) -> _core.ActionCall:
        args, kwargs = tuple(args), dict(kwargs)
        state = kwargs.pop("state", None)
        arguments = None
        if code < len(STANDARD):
            arguments = STANDARD[code].arguments(self._owner, args, kwargs)
        if args or kwargs:
            arguments = arguments or _core.ActionArguments()
            arguments.payload = self._last_payload = self._last_payload + 1
            self._payloads[self._last_payload] = args, kwargs
        else:
            arguments = None
        return _core.ActionCall(code, arguments, -1 if state is None else self._state_code(state))

    def _entry(self, call: _core.ActionCall) -> QueueEntry:
        args, kwargs = self._payloads.get(call.payload, _NO_ARGUMENTS)
        state = {} if call.state < 0 else {"state": self._state_name(call.state)}
        return QueueEntry([self._functions.function(call.action), args, kwargs | state])

    def _tidy(self) -> None:
        """Let go of unused functions and arguments, seldom enough to cost little for each."""
        held = len(self._payloads) + len(self._functions.by_code)
        if held < 2 * self._kept_at_last_tidy + 256 + self._count() // 16 or self._in_callback():
            return
        codes, payloads = self._references(True)
        self._functions.keep_only(codes)
        self._payloads = {key: self._payloads[key] for key in payloads if key in self._payloads}
        self._kept_at_last_tidy = len(self._payloads) + len(codes)

    def _returned_state(self, code: int, state: Any) -> int:
        if state is IGNORE_STATE:
            return int(IGNORE_STATE.value)
        if not isinstance(state, str):
            raise ValueError(f"action {self.action_names[code]!r} returned {state!r}, not a state")
        return self._state_code(state)

    def _call_one(self, code: int, id_: int, state: int, payload: int) -> int:
        args, kwargs = self._payloads.get(payload, _NO_ARGUMENTS)
        name = self._state_list[state]
        result = self._functions.by_code[code](Character(self._owner, id_), name, *args, **kwargs)
        stays = name == "end" or (type(result) is str and result == name)
        return state if stays else self._returned_state(code, result)

    def _call_many(
        self, code: int, ids: NDArray[np.int64], states: NDArray[np.int32], payload: int
    ) -> Any:
        args, kwargs = self._payloads.get(payload, _NO_ARGUMENTS)
        names = named(states, self._state_list)
        result = self._functions.by_code[code](Group(self._owner, ids), names, *args, **kwargs)
        if self._state_list[states[0]] == "end":
            return states
        return _encoded(result, len(ids), lambda state, _: self._returned_state(code, state))

    def _call_policy(self, ids: NDArray[np.int64]) -> Any:
        def codes(action: Any, chosen: Any) -> Any:
            if action is None:
                return -1
            if isinstance(action, int | np.integer) and not isinstance(action, bool):
                if not -1 <= action < len(self.action_names):
                    raise ValueError(f"the policy returned {action}, which is no action's code")
                return action
            if is_name(action) and not all(map(self._contains, ids[chosen].tolist())):
                return [codes(action, [i]) if self._contains(ids[i]) else -1 for i in chosen]
            return Held(self._owner, ids[chosen]).codes(action)

        assert self._policy is not None
        return _encoded(self._policy(Group(self._owner, ids)), len(ids), codes)


def _encoded(answer: Any, count: int, encode: Callable[[Any, Any], Any]) -> NDArray[np.int64]:
    """Codes for a callback's one value or one each, through ``encode(value, indices)``."""
    codes = np.empty(count, np.int64)
    if hasattr(answer, "__array__"):
        answer = np.asarray(answer)[()]
    if not isinstance(answer, list | tuple | np.ndarray):
        codes[:] = encode(answer, np.arange(count))
        return codes
    if len(answer) != count or (isinstance(answer, np.ndarray) and answer.ndim != 1):
        raise ValueError(f"a callback must return one value or one for each of {count} characters")
    if isinstance(answer, np.ndarray) and answer.dtype != object:
        remaining = np.arange(count)
        while len(remaining):
            value = answer[remaining[0]]
            same = answer[remaining] == value
            codes[remaining[same]] = encode(value.item(), remaining[same])
            remaining = remaining[~same]
        return codes
    places: dict[tuple[type, Any], list[int]] = {}
    for index, value in enumerate(answer):
        places.setdefault((type(value), value), []).append(index)
    for (_, value), indices in places.items():
        codes[indices] = encode(value, indices)
    return codes
