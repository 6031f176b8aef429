"""Where an action set's contents are: in Python until it is given to characters, then in theirs."""

import random
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from agmen import _core
from agmen.autopilot._functions import Action, Function, Functions, is_name
from agmen.autopilot._lists import QueueEntry, SharedList

if TYPE_CHECKING:
    from agmen.autopilot._world import World

Home = str | tuple[str, str] | None
Ids = int | NDArray[np.int64]
ABSENT = object()
"""The ``datum`` of a name that was never set."""


class Loose:
    """A set that belongs to no character."""

    def __init__(self, rules: _core.ActionRules) -> None:
        self.functions = Functions()
        self.rules = rules
        self.interesting_places = SharedList(of_friends=False)
        self.friends = SharedList(of_friends=True)
        self.home: Home = None
        self.queue: list[Any] = []
        self.data: dict[str, Any] = {}

    def code(self, function: Function) -> int:
        return self.functions.code(function)

    def function(self, action: Action) -> Function:
        if isinstance(action, str) and is_name(action):
            return self.functions.function(self.rules.code(action))
        return self.functions.function(self.code(action))  # type: ignore[arg-type]

    def edit_rules(self, edit: Callable[[_core.ActionRules], object]) -> None:
        rules = self.rules.copy()
        edit(rules)
        self.rules = rules

    def edit_data(self, edit: Callable[[dict[str, Any]], object]) -> None:
        edit(self.data)

    def datum(self, name: str) -> Any:
        return self.data.get(name, ABSENT)

    def set_queue(self, entries: list[Any]) -> None:
        self.queue = [self._entry(*entry) for entry in entries]

    def enqueue(self, action: Action, args: Any, kwargs: dict[str, Any]) -> None:
        self.queue.append(self._entry(action, args, kwargs))

    def draw(self, name: str) -> float:
        return random.uniform(*self.rules.range(name))

    def _entry(self, action: Action, args: Any, kwargs: dict[str, Any]) -> QueueEntry:
        return QueueEntry([self.function(action), tuple(args), dict(kwargs)])


class Held:
    """The sets of one character or many. Reading needs them all to agree."""

    def __init__(self, world: World, ids: Ids) -> None:
        self.world = world
        self.ids = ids

    @property
    def functions(self) -> Functions:
        return self.world._functions

    def code(self, function: Function) -> int:
        return self.functions.code(function, self.world)

    def each(self) -> list[int]:
        return [self.ids] if isinstance(self.ids, int) else self.ids.tolist()

    def _common[T](self, read: Callable[[int], T], what: str) -> T:
        values = map(read, self.each())
        for first in values:
            if all(value is first or value == first for value in values):
                return first
        raise ValueError(f"these characters have no {what} in common; read one character's")

    @property
    def rules(self) -> _core.ActionRules:
        if isinstance(self.ids, int):
            return self.world._rules(self.ids)
        if len(np.unique(self.world._rules_keys(self.ids))) != 1:
            raise ValueError("these characters have no rules in common; read one character's")
        return self.world._rules(self.ids[0])

    def edit_rules(self, edit: Callable[[_core.ActionRules], object]) -> None:
        def edited(rules: _core.ActionRules) -> _core.ActionRules:
            edit(rules)
            return rules

        self.world._tidy()
        self.world._edit_rules(self.ids, edited)

    def codes(self, action: Action) -> NDArray[np.int64] | int:
        """The action's code for all, or for each: sets may have different functions for a name."""
        if not isinstance(action, str) or not is_name(action):
            return self.code(action)  # type: ignore[arg-type]
        if isinstance(self.ids, int):
            return self.world._code(self.ids, action)
        keys = self.world._rules_keys(self.ids)
        _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
        codes = [self.world._code(id_, action) for id_ in self.ids[firsts].tolist()]
        return codes[0] if len(set(codes)) == 1 else np.array(codes, np.int64)[inverse]

    def calls(
        self, action: Action, args: Any, kwargs: dict[str, Any]
    ) -> Iterator[tuple[Any, Ids, _core.ActionCall]]:
        """(Index into the ids, those ids, their call) for each function that the action means."""
        codes = self.codes(action)
        if isinstance(codes, int):
            return iter([(..., self.ids, self.world._call(codes, args, kwargs))])
        ids = np.asarray(self.ids)
        return iter(
            [
                (codes == code, ids[codes == code], self.world._call(code, args, kwargs))
                for code in np.unique(codes).tolist()
            ]
        )

    @property
    def interesting_places(self) -> SharedList:
        native = self._common(self.world._interesting_places, "list of interesting places")
        return SharedList.held_in(self.world, native, of_friends=False)

    @interesting_places.setter
    def interesting_places(self, places: SharedList) -> None:
        self.world._set_interesting_places(self.ids, places.native(self.world))

    @property
    def friends(self) -> SharedList:
        native = self._common(self.world._friends, "list of friends")
        return SharedList.held_in(self.world, native, of_friends=True)

    @friends.setter
    def friends(self, friends: SharedList) -> None:
        self.world._set_friends(self.ids, friends.native(self.world))

    @property
    def home(self) -> Home:
        return self.world._home_name(*self._common(self.world._home, "home"))

    @home.setter
    def home(self, home: Home) -> None:
        self.world._set_homes(self.ids, [self.world._home_code(home)] * np.size(self.ids))

    @property
    def queue(self) -> list[Any]:
        return self._common(lambda id_: [*map(self.world._entry, self.world._queue(id_))], "queue")

    def set_queue(self, entries: list[Any]) -> None:
        self.world._tidy()
        parts = [list(self.calls(*entry)) for entry in entries]
        if any(len(calls) > 1 for calls in parts):
            raise ValueError("a name in the queue means different functions to these characters")
        self.world._set_queue(self.ids, [call for calls in parts for _, _, call in calls])

    def enqueue(self, action: Action, args: Any, kwargs: dict[str, Any]) -> None:
        self.world._tidy()
        for _, ids, call in self.calls(action, args, kwargs):
            self.world._enqueue(ids, call)

    @property
    def data(self) -> dict[str, Any]:
        self.world._require(self.ids)
        return self._common(lambda id_: self.world._user_data.get(id_, {}), "user data")

    def datum(self, name: str) -> Any:
        self.world._require(self.ids)
        stored = self.world._user_data
        return self._common(lambda id_: stored.get(id_, {}).get(name, ABSENT), name)

    def edit_data(self, edit: Callable[[dict[str, Any]], object]) -> None:
        # Characters share a dict until it is edited, so an edit makes a new one.
        self.world._require(self.ids)
        stored, empty = self.world._user_data, dict[str, Any]()
        olds = [stored.get(id_, empty) for id_ in self.each()]
        news = {key: dict(old) for key, old in {id(old): old for old in olds}.items()}
        for new in news.values():
            edit(new)
        stored.update(zip(self.each(), (news[id(old)] for old in olds), strict=True))

    def draw(self, name: str) -> Any:
        draws = [self.world._draw_param(id_, name) for id_ in self.each()]
        return draws[0] if isinstance(self.ids, int) else np.array(draws)


def recoded_rules(source: Loose | Held, target: Loose | Held) -> _core.ActionRules:
    """A copy of the source's rules with the target's codes."""
    rules = source.rules.copy()
    used = {*(entry[1] for entry in rules.entries), *rules.allow, *rules.block}
    codes = [-1] * (max(used, default=0) + 1)
    for code in sorted(used):
        codes[code] = target.code(source.functions.function(code))
    rules.recode(codes)
    return rules


def loose_copy(source: Loose | Held) -> Loose:
    """A copy that has its own rules and queue, and shares the rest."""
    copy = Loose(_core.ActionRules())
    copy.rules = recoded_rules(source, copy)
    copy.interesting_places, copy.friends = source.interesting_places, source.friends
    copy.home, copy.queue, copy.data = source.home, list(source.queue), dict(source.data)
    return copy


def install(source: Loose | Held, target: Held) -> None:
    """Stop the target's actions and give each of its characters a copy of the source."""
    world = target.world
    world._tidy()
    world._require(target.ids)
    parts = (
        recoded_rules(source, target),
        source.interesting_places.native(world),
        source.friends.native(world),
        world._home_code(source.home),
        [world._call(target.code(action), args, kwargs) for action, args, kwargs in source.queue],
    )
    data = dict(source.data)
    world._set_actions(target.ids, *parts)
    if data or world._user_data:
        world._user_data.update(dict.fromkeys(target.each(), data))
