"""Handles on characters: one at a time, or in groups that read and write arrays."""

from __future__ import annotations  # Notebooks evaluate annotations to show a signature.

import operator
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen._checks import instance, number
from agmen.autopilot._actions import Actions
from agmen.autopilot._lists import as_list
from agmen.autopilot._stores import Held, Home, Ids, install, loose_copy

if TYPE_CHECKING:
    from agmen.autopilot._world import World

POSES = ("stay", "walk", "run", "sit")
PlaceName = tuple[str, str]


class _Commands:
    """What can be done to one character and to a group alike."""

    __slots__ = ()
    world: World

    @property
    def _selection(self) -> Ids:
        raise NotImplementedError

    def get_actions(self) -> Actions:
        """The action set."""
        return Actions._over(Held(self.world, self._selection))

    def set_actions(self, actions: Actions) -> Actions:
        """Stop the running action, install a copy of ``actions`` and return it."""
        instance(actions, Actions, "actions")
        target = Held(self.world, self._selection)
        # Whoever still holds a replaced set keeps what was in it.
        handles = self.world._action_sets
        in_use = [id_ for id_ in target.each() if id_ in handles] if handles else []
        replaced = {id_: loose_copy(Held(self.world, id_)) for id_ in in_use}
        install(actions._store, target)
        for id_, contents in replaced.items():
            if (handle := handles.pop(id_, None)) is not None:
                handle._store = contents
        return self.get_actions()

    def set_auto(self, on: bool) -> None:
        """Turn the choosing of actions on or off. Off stops the action and keeps the queue."""
        self.world._set_auto(self._selection, bool(on))

    def teleport(self, target: Any, *, location: Any = None) -> None:
        """Move at once to a target as for ``move_to_place``. None takes it out of all locations."""
        if target is None:
            self.world._teleport(self._selection, -1, self.world._positions(self._selection))
        else:
            self.world._teleport(self._selection, *self._spots(target, location))

    def sleep(self, seconds: float) -> None:
        """From a custom action: skip its calls for this long, or until a leg of a walk ends."""
        self.world._sleep(self._selection, number(seconds, "seconds"))

    def allow_exit(self, location: str, place: str, allowed: bool = True) -> None:
        """Be exempt from a ban on this exit, or cease to be."""
        code = self.world._exit_code(location, place)
        self.world._set_exit_allowed(self._selection, code, bool(allowed))

    def remove(self) -> None:
        """End the action and leave the world for good."""
        each = Held(self.world, self._selection).each()
        self.world._remove(self._selection)
        for id_ in each:
            self.world._user_data.pop(id_, None)

    def _move(self, target: Any, run: bool, force: bool, location: Any) -> NDArray[np.bool_]:
        ids = self._selection
        if target is None:
            self.world._halt(ids)
            return np.ones(np.size(ids), bool)
        found = self.world._move_to(ids, *self._spots(target, location), bool(run), bool(force))
        return found.view(bool)

    def _spots(self, target: Any, location: Any) -> tuple[Any, Any]:
        """The location codes and the points that a target means."""
        world = self.world
        if isinstance(target, Character | Group):
            ids = world._id_of(target) if isinstance(target, Character) else target.ids
            return world._locations(ids), world._positions(ids)
        if isinstance(target, tuple | list) and target and isinstance(target[0], str):
            location, *rest = target
            target = rest[0] if len(rest) == 1 else rest
        here = location is None
        codes: Any = world._locations(self._selection) if here else world._location_codes(location)
        if not isinstance(target, str):
            return codes, target
        distinct, inverse = np.unique(codes, return_inverse=True)
        centers = [world._place_center(world._location_name(code), target) for code in distinct]
        return codes, np.reshape(centers, (-1, 2))[inverse]


class Character(_Commands):
    """One character of a world. It keeps the world alive; once removed, it raises ValueError."""

    __slots__ = ("id", "world")

    def __init__(self, world: World, id: int) -> None:
        self.world = world
        self.id = id

    @property
    def _selection(self) -> int:
        return self.id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Character) and (other.world, other.id) == (self.world, self.id)

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"Character({self.id})"

    def get_actions(self) -> Actions:
        """The character's own action set."""
        self.world._require(self.id)
        actions = self.world._action_sets.get(self.id)
        if actions is None:
            actions = self.world._action_sets[self.id] = super().get_actions()
        return actions

    def get_auto(self) -> bool:
        """Whether it chooses a new action when one ends."""
        return bool(self.world._automatic(self.id)[0])

    def move_to_place(
        self, target: Any, run: bool = False, *, force: bool = False, location: str | None = None
    ) -> bool:
        """Set off, and return whether a route exists. Without one it stands; None halts it.

        A target is (x, y) in metres or a place's name, each in ``location`` or else where the
        character is; (location, x, y); (location, place); or a character. Where no route exists,
        ``force`` walks through the walls, or teleports to another location.
        """
        return bool(self._move(target, run, force, location)[0])

    @property
    def position(self) -> NDArray[np.float64]:
        """(x, y) in metres in its location, or where it was last."""
        return self.world._positions(self.id).reshape(2)

    @property
    def heading(self) -> float:
        """Radians from +x towards +y."""
        return float(self.world._headings(self.id)[0])

    @heading.setter
    def heading(self, heading: float) -> None:
        self.world._set_headings(self.id, heading)

    @property
    def location(self) -> str | None:
        """The name of its location, or None if it is unspawned or hidden."""
        return self.world._location_name(self.world._locations(self.id)[0])

    @property
    def pose(self) -> str:
        """One of ``stay``, ``walk``, ``run`` and ``sit``."""
        return POSES[int(self.world._poses(self.id)[0])]

    @property
    def moving(self) -> bool:
        """Whether it is on its way somewhere, which includes waiting for the route."""
        return self.pose in ("walk", "run")

    @property
    def seat(self) -> int | None:
        """The seat that it holds, sitting on it or on the way to it."""
        seat = int(self.world._held_seats(self.id)[0])
        return None if seat < 0 else seat

    @property
    def partner(self) -> Character | None:
        """The friend that it is meeting or talking to."""
        partner = int(self.world._partners(self.id)[0])
        return None if partner < 0 else Character(self.world, partner)


class Columns:
    """Arrays with one row per id of ``ids``. Names are empty, and codes are -1, for none."""

    __slots__ = ()

    @property
    def ids(self) -> NDArray[np.int64]:
        """The characters' ids."""
        raise NotImplementedError

    @property
    def _owner(self) -> World:
        raise NotImplementedError

    @property
    def positions(self) -> NDArray[np.float64]:
        """(n, 2) metres, each in the coordinates of its location."""
        return self._owner._positions(self.ids)

    @property
    def velocities(self) -> NDArray[np.float32]:
        """(n, 2) metres per second."""
        return self._owner._velocities(self.ids)

    @property
    def headings(self) -> NDArray[np.float32]:
        """Radians from +x towards +y."""
        return self._owner._headings(self.ids)

    @property
    def location_codes(self) -> NDArray[np.int32]:
        """Indices into the world's ``location_names``."""
        return self._owner._locations(self.ids)

    @property
    def action_codes(self) -> NDArray[np.int32]:
        """Indices into the world's ``action_names``."""
        return self._owner._actions(self.ids)

    @property
    def state_codes(self) -> NDArray[np.int32]:
        """Indices into the world's ``state_names``."""
        return self._owner._states(self.ids)

    @property
    def pose_codes(self) -> NDArray[np.int8]:
        """0 for stay, 1 for walk, 2 for run and 3 for sit."""
        return self._owner._poses(self.ids)

    @property
    def locations(self) -> NDArray[np.str_]:
        """The name of each one's location."""
        return named(self.location_codes, self._owner.location_names)

    @property
    def actions(self) -> NDArray[np.str_]:
        """The name of each one's running action."""
        return named(self.action_codes, self._owner.action_names)

    @property
    def states(self) -> NDArray[np.str_]:
        """The state of each one's running action."""
        return named(self.state_codes, self._owner.state_names)

    @property
    def poses(self) -> NDArray[np.str_]:
        """Each one's pose: ``stay``, ``walk``, ``run`` or ``sit``."""
        return named(self.pose_codes, POSES)

    @property
    def moving(self) -> NDArray[np.bool_]:
        """Whether each is on its way somewhere."""
        poses = self.pose_codes
        return np.asarray((poses == POSES.index("walk")) | (poses == POSES.index("run")))

    @property
    def held_seats(self) -> NDArray[np.int32]:
        """The seat that each holds."""
        return self._owner._held_seats(self.ids)

    @property
    def partners(self) -> NDArray[np.int64]:
        """The id of the friend that each is meeting or talking to."""
        return self._owner._partners(self.ids)


def named(codes: NDArray[Any], names: Sequence[str]) -> NDArray[np.str_]:
    """The name of each code, with an empty one for -1."""
    return np.asarray(np.take([*names, ""], codes), np.str_)


class Group(_Commands, Columns):
    """Many characters, with the methods of one and with arrays in and out.

    Indexing a group picks by place in it. ``world.characters`` is the group of everybody, and is
    indexed by id, or by a slice or a mask over ``world.ids``.
    """

    __slots__ = ("_ids", "world")

    def __init__(self, world: World, ids: NDArray[np.int64] | None = None) -> None:
        self.world = world
        self._ids = ids

    @property
    def ids(self) -> NDArray[np.int64]:
        """The characters' ids."""
        return self.world._ids() if self._ids is None else self._ids.copy()

    @property
    def _selection(self) -> NDArray[np.int64]:
        return self.ids

    @property
    def _owner(self) -> World:
        return self.world

    def __len__(self) -> int:
        return self.world._count() if self._ids is None else len(self._ids)

    def __iter__(self) -> Iterator[Character]:
        return (Character(self.world, id_) for id_ in self.ids.tolist())

    def __repr__(self) -> str:
        return f"Group({len(self)} characters)"

    @overload
    def __getitem__(self, index: int) -> Character: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> Group: ...
    def __getitem__(self, index: Any) -> Character | Group:
        by_id = self._ids is None
        if isinstance(index, int | np.integer):
            id_ = operator.index(index)
            if by_id and id_ >= 0:
                if id_ >= 2**63 or not self.world._contains(id_):
                    raise ValueError(f"there is no character {id_}")
                return Character(self.world, id_)
            return Character(self.world, int((self.ids if self._ids is None else self._ids)[id_]))
        if by_id and not isinstance(index, slice) and np.asarray(index).dtype != bool:
            self.world._require(index)
            return Group(self.world, np.array(index, np.int64, ndmin=1))
        return Group(self.world, self.ids[index])

    def get_auto(self) -> NDArray[np.bool_]:
        """Whether each chooses a new action when one ends."""
        return self.world._automatic(self.ids).view(bool)

    def move_to_place(
        self, target: Any, run: bool = False, *, force: bool = False, location: Any = None
    ) -> NDArray[np.bool_]:
        """As for one character; or (n, 2) points with one ``location`` or one each; or a group."""
        return self._move(target, run, force, location)

    def set_headings(self, headings: ArrayLike) -> None:
        """Turn to one heading, or one each, in radians."""
        self.world._set_headings(self.ids, headings)

    def set_homes(self, homes: Iterable[Home]) -> None:
        """Give each its own home."""
        code = cache(self.world._home_code)  # Many share a home.
        given = (tuple(home) if isinstance(home, list) else home for home in as_list(homes))
        self.world._set_homes(self.ids, [*map(code, given)])

    def set_friends(self, friends: ArrayLike) -> None:
        """Give each its own list of friends, from an (n, k) array of ids padded with -1."""
        rows = np.asarray(friends)
        self.world._require(rows[rows != -1])
        self.world._give_lists(self.ids, rows, True)

    def set_interesting_places(self, names: ArrayLike) -> None:
        """Give each its own list of locations, from an (n, k) array of names padded with ''."""
        distinct, inverse = np.unique(np.asarray(names), return_inverse=True)
        codes = [self.world._location_codes(name)[0] if name else -1 for name in distinct.tolist()]
        rows = np.array(codes, np.int64)[inverse].reshape(np.shape(names))
        self.world._give_lists(self.ids, rows, False)
