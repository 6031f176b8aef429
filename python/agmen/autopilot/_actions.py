"""Action sets."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from agmen import _core
from agmen._checks import instance, number
from agmen.autopilot._functions import Action, Function, is_name
from agmen.autopilot._lists import Edit, LiveList, SharedList, as_list
from agmen.autopilot._stores import ABSENT, Held, Home, Loose, loose_copy


class Actions:
    """What a character may do, and what it is doing. ``Actions()`` is an empty set.

    The set of a group stands for those of all its members: an edit or an operation applies to each.
    Any attribute that is not listed here is the user's own data.
    """

    __slots__ = ("__weakref__", "_store")
    _store: Loose | Held

    def __init__(self) -> None:
        self._store = Loose(_core.ActionRules())

    @classmethod
    def _over(cls, store: Loose | Held) -> Actions:
        actions = cls.__new__(cls)
        actions._store = store
        return actions

    def copy(self) -> Actions:
        """A set with its own rules and queue that shares this one's lists."""
        return self._over(loose_copy(self._store))

    __copy__ = copy

    # The rules.

    def set_action(
        self, name: str, fn: Action, min_chance: float, max_chance: float | None = None
    ) -> None:
        """Register or replace an action. Chances are relative weights; a range is drawn anew."""
        name, low = instance(name, str, "name"), number(min_chance, "min_chance")
        high = low if max_chance is None else number(max_chance, "max_chance")
        self._store.edit_rules(
            lambda rules: rules.set_action(name, self._code(rules, fn), low, high)
        )

    def set_chance(self, name: str, min_chance: float, max_chance: float | None = None) -> None:
        """Change the chance of a registered action."""
        self.set_action(str(name), str(name), min_chance, max_chance)

    def set_cooldown(self, action: Action, t: float) -> None:
        """Keep the action out of random draws for ``t`` seconds after each ending."""
        t = number(t, "a cooldown")
        self._store.edit_rules(lambda rules: rules.set_cooldown(self._code(rules, action), t))

    def set_random_param(self, name: str, lo: float, hi: float) -> None:
        """Define a number that is drawn uniformly from [lo, hi] at each use."""
        name, lo, hi = instance(name, str, "name"), number(lo, "lo"), number(hi, "hi")
        self._store.edit_rules(lambda rules: rules.set_random_param(name, lo, hi))

    def get_random_param(self, name: str) -> Any:
        """Draw a random parameter, from the character's own stream; for a group, one each."""
        return self._store.draw(instance(name, str, "name"))

    @property
    def chances(self) -> dict[str, tuple[float, float]]:
        """(min_chance, max_chance) of each registered action."""
        return {name: (low, high) for name, _, low, high, _ in self._store.rules.entries}

    @property
    def cooldowns(self) -> dict[str, float]:
        """Each registered action's cooldown in seconds."""
        return {name: cooldown for name, *_, cooldown in self._store.rules.entries}

    @property
    def block(self) -> LiveList:
        """Actions that cannot start."""
        return self._action_list("block")

    @block.setter
    def block(self, actions: Iterable[Action]) -> None:
        self._action_list("block")[:] = actions

    @property
    def allow(self) -> LiveList:
        """If not empty, every other action is blocked."""
        return self._action_list("allow")

    @allow.setter
    def allow(self, actions: Iterable[Action]) -> None:
        self._action_list("allow")[:] = actions

    def _code(self, rules: _core.ActionRules, action: Any) -> int:
        return rules.code(action) if is_name(action) else self._store.code(action)

    def _action_list(self, field: str) -> LiveList:
        def shown(rules: _core.ActionRules, code: int) -> Action:
            names = (name for name, registered, *_ in rules.entries if registered == code)
            return next(names, None) or self._store.functions.function(code)

        def read(rules: _core.ActionRules) -> list[Action]:
            return [shown(rules, code) for code in getattr(rules, field)]

        def change(edit: Edit) -> None:
            def rewrite(rules: _core.ActionRules) -> None:
                items = read(rules)
                edit(items)
                setattr(rules, field, [self._code(rules, item) for item in items])

            self._store.edit_rules(rewrite)

        def canonical(action: Any) -> Any:
            if isinstance(action, str) or not callable(action):
                return action
            return shown(self._store.rules, self._store.code(action))

        return LiveList(lambda: read(self._store.rules), change, canonical)

    # The character's ties.

    @property
    def interesting_places(self) -> SharedList:
        """Names of favoured locations. An edit in place reaches every set that shares the list."""
        return self._store.interesting_places

    @interesting_places.setter
    def interesting_places(self, names: Iterable[str]) -> None:
        self._store.interesting_places = SharedList.of(False, names)

    @property
    def friends(self) -> SharedList:
        """Characters to talk to. An edit in place reaches every set that shares the list."""
        return self._store.friends

    @friends.setter
    def friends(self, characters: Iterable[Any]) -> None:
        self._store.friends = SharedList.of(True, characters)

    @property
    def home(self) -> Home:
        """A location's name, a door as (location, place), or None."""
        return self._store.home

    @home.setter
    def home(self, home: Home) -> None:
        self._store.home = home

    # The queue.

    @property
    def queue(self) -> LiveList:
        """The ``[action, args, kwargs]`` that come before any random draw."""

        def change(edit: Edit) -> None:
            entries = list(self._store.queue)
            edit(entries)
            self.queue = entries

        return LiveList(lambda: self._store.queue, change)

    @queue.setter
    def queue(self, entries: Iterable[Any]) -> None:
        entries = as_list(entries)
        for entry in entries:
            if not isinstance(entry, list | tuple) or len(entry) != 3:
                raise ValueError(f"a queue entry is [action, args, kwargs], got {entry!r}")
        self._store.set_queue(entries)

    def add(self, action: Action, /, *args: Any, **kwargs: Any) -> None:
        """Append to the queue. It never interrupts; ``state`` is as for :meth:`start`."""
        self._store.enqueue(action, args, kwargs)

    # The running action.

    def start(self, action: Action, /, *args: Any, state: str | None = None, **kwargs: Any) -> Any:
        """Replace the running action and turn auto on. Returns False if it is blocked.

        The first step comes at the next update, or at once if ``state`` is given.
        """
        return self._start(action, args, {**kwargs, "state": state}, end_previous=True)

    def set(self, action: Action, /, *args: Any, state: str | None = None, **kwargs: Any) -> Any:
        """As :meth:`start`, without the outgoing action's ``end`` call."""
        return self._start(action, args, {**kwargs, "state": state}, end_previous=False)

    def _start(self, action: Action, args: Any, kwargs: dict[str, Any], end_previous: bool) -> Any:
        held = self._held()
        held.world._tidy()
        started = np.zeros(1 if isinstance(held.ids, int) else len(held.ids), bool)
        for index, ids, call in held.calls(action, args, kwargs):
            started[index] = held.world._start(ids, call, end_previous)
        return bool(started[0]) if isinstance(held.ids, int) else started

    def stop(self) -> None:
        """End the action now. With auto on, the next update picks a successor."""
        held = self._held()
        held.world._stop(held.ids)

    def random(self) -> None:
        """Draw an action and start it. With no candidate, nothing changes."""
        held = self._held()
        held.world._start_random(held.ids)

    def update(self, state: str | None = None) -> None:
        """Step the action now, from ``state`` if given, and otherwise at most once a tick."""
        held = self._held()
        held.world._update(held.ids, -1 if state is None else held.world._state_code(state))

    @property
    def cur_action(self) -> Function | None:
        """The running function, or None if idle."""
        code = self._running("_actions")
        return None if code < 0 else self._store.functions.function(code)

    @property
    def state(self) -> str | None:
        """The running action's state, or None if idle."""
        code = self._running("_states")
        return None if code < 0 else self._held().world._state_name(code)

    @property
    def interruptable(self) -> bool:
        """Whether ``to_friend`` may recruit the character. Each start and stop resets it."""
        return bool(self._running("_interruptable"))

    @interruptable.setter
    def interruptable(self, interruptable: bool) -> None:
        held = self._held()
        held.world._set_interruptable(held.ids, bool(interruptable))

    def _running(self, column: str) -> int:
        if isinstance(self._store, Loose):
            return -1
        if not isinstance(self._store.ids, int):
            raise ValueError("read this from one character's set, or from the group's arrays")
        return int(getattr(self._store.world, column)(self._store.ids)[0])

    def _held(self) -> Held:
        if isinstance(self._store, Loose):
            raise ValueError("this set belongs to no character; use what set_actions returns")
        return self._store

    # The user's data.

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and (value := self._store.datum(name)) is not ABSENT:
            return value
        raise AttributeError(f"this action set has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_") or hasattr(Actions, name):
            object.__setattr__(self, name, value)
        else:
            self._store.edit_data(lambda data: data.__setitem__(name, value))

    def __delattr__(self, name: str) -> None:
        self.__getattr__(name)
        self._store.edit_data(lambda data: data.pop(name))


def standard_actions() -> Actions:
    """A new set of the ten standard actions, with their chances, cooldowns and parameters."""
    return Actions._over(Loose(_core.ActionRules.standard()))
