"""The standard actions as Python objects, and how their arguments reach the kernel."""

from __future__ import annotations  # Notebooks evaluate annotations to show a signature.

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self

from agmen import _core

if TYPE_CHECKING:
    from agmen.autopilot._characters import Character
    from agmen.autopilot._world import World

# Each reader has its action's signature, and gives the fields of the native arguments.
Reader = Callable[..., dict[str, Any]]


def _nothing(world: World) -> dict[str, Any]:
    return {}


def _gait(world: World, run: bool = False) -> dict[str, Any]:
    return {"run": bool(run)}


def _errand(
    world: World, location_names: str | Iterable[str] | None = None, run: bool = False
) -> dict[str, Any]:
    names = () if location_names is None else location_names
    return {"locations": world._location_codes(names), "run": bool(run)}


def _turn(world: World, turn_at_the_end: bool | None = None) -> dict[str, Any]:
    return {} if turn_at_the_end is None else {"turn_at_the_end": int(bool(turn_at_the_end))}


def _leader(
    world: World,
    to: Character | int,
    min_dist: float | None = None,
    max_dist: float | None = None,
    keep_dist: float | None = None,
) -> dict[str, Any]:
    if keep_dist is not None and keep_dist < 0:
        raise ValueError(f"keep_dist must not be negative, got {keep_dist}")
    distances = {"min_dist": min_dist, "max_dist": max_dist, "keep_dist": keep_dist}
    given = {name: float(value) for name, value in distances.items() if value is not None}
    return {"to": world._id_of(to), **given}


class StandardAction(str):
    """A native action. It equals its name, and a custom action can call it as a function."""

    code: int
    _read: Reader

    def __new__(cls, name: str, read: Reader, doc: str) -> Self:
        action = super().__new__(cls, name)
        action.code = _core.STANDARD_ACTIONS.index(name)
        action._read = read
        action.__doc__ = doc
        return action

    def __call__(self, character: Character, state: str, *args: Any, **kwargs: Any) -> str:
        """Take one step from ``state``, and return the next state."""
        world = character.world
        arguments = self.arguments(world, args, kwargs)
        code = world._call_standard(character.id, self.code, world._state_code(state), arguments)
        return "end" if code < 0 else world._state_name(code)

    def arguments(
        self, world: World, args: Iterable[Any], kwargs: dict[str, Any]
    ) -> _core.ActionArguments:
        """The native form of a call's arguments."""
        try:
            fields = self._read(world, *args, **kwargs)
        except TypeError as error:
            raise ValueError(str(error).replace(f"{self._read.__name__}()", self)) from None
        arguments = _core.ActionArguments()
        for name, value in fields.items():
            setattr(arguments, name, value)
        return arguments

    def __reduce__(self) -> str:
        return str(self)


spawn = StandardAction("spawn", _nothing, "Appear in an interesting place, or else anywhere.")
follow = StandardAction(
    "follow",
    _leader,
    "follow(to, min_dist=1.34, max_dist=4.02, keep_dist=0.7 * min_dist): keep near; in metres.",
)
sit = StandardAction("sit", _nothing, "Take the nearest free seat of this location for a while.")
other_place = StandardAction(
    "other_place", _errand, "other_place(location_names=None, run=False): go to a free point."
)
near_location = StandardAction("near_location", _gait, "Go to a location next to this one.")
random_location = StandardAction("random_location", _gait, "Go to any location.")
interesting_place = StandardAction("interesting_place", _gait, "Go to an interesting place.")
look_around = StandardAction(
    "look_around", _turn, "look_around(turn_at_the_end=None): look right, then left."
)
home = StandardAction("home", _nothing, "Go home and spend a moment there.")
to_friend = StandardAction("to_friend", _nothing, "Meet a friend halfway and talk.")

STANDARD: list[StandardAction] = [globals()[name] for name in _core.STANDARD_ACTIONS]
