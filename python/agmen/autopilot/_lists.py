"""Lists whose edits reach the kernel."""

from collections.abc import Callable, Iterable, Iterator, MutableSequence, Sequence
from typing import TYPE_CHECKING, Any, NoReturn
from weakref import WeakKeyDictionary

from agmen import _core

if TYPE_CHECKING:
    from agmen.autopilot._world import World

Edit = Callable[[list[Any]], Any]


class LiveList(MutableSequence[Any]):
    """A list that is kept elsewhere. A refused edit changes nothing."""

    def __init__(
        self,
        read: Callable[[], list[Any]],
        change: Callable[[Edit], None],
        canonical: Callable[[Any], Any] = lambda item: item,
    ) -> None:
        self._read = read
        self._change = change
        self._canonical = canonical

    def __len__(self) -> int:
        return len(self._read())

    def __iter__(self) -> Iterator[Any]:
        return iter(self._read())

    def __getitem__(self, index: Any) -> Any:
        return self._read()[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        value = as_list(value) if isinstance(index, slice) else value
        self._change(lambda items: items.__setitem__(index, value))

    def __delitem__(self, index: Any) -> None:
        self._change(lambda items: items.__delitem__(index))

    def __contains__(self, value: object) -> bool:
        return self._canonical(value) in self._read()

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str) or not isinstance(other, Sequence):
            return NotImplemented
        return self._read() == [self._canonical(item) for item in other]

    def __add__(self, other: Iterable[Any]) -> list[Any]:
        return [*self, *other]

    def __repr__(self) -> str:
        return repr(self._read())

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a plain list, whose edits reach nothing."""
        return list, (self._read(),)

    def insert(self, index: int, value: Any) -> None:
        self._change(lambda items: items.insert(index, value))

    def append(self, value: Any) -> None:
        self._change(lambda items: items.append(value))

    def extend(self, values: Iterable[Any]) -> None:
        added = as_list(values)
        self._change(lambda items: items.extend(added))

    def remove(self, value: Any) -> None:
        value = self._canonical(value)
        self._change(lambda items: items.remove(value))

    def clear(self) -> None:
        self._change(list.clear)


def as_list(values: Any) -> list[Any]:
    """A list of the values, in which a lone name is one value rather than its letters."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values]
    return list(values)


class SharedList(LiveList):
    """Interesting places or friends: one list for all its holders, in any number of worlds."""

    def __init__(self, of_friends: bool, items: Iterable[Any] = ()) -> None:
        self.of_friends = of_friends
        self._items = as_list(items)
        self._natives: WeakKeyDictionary[World, _core.IdList] = WeakKeyDictionary()
        self._canonical = lambda item: item

    @classmethod
    def of(cls, of_friends: bool, values: Iterable[Any]) -> SharedList:
        """The list itself if it is a shared one of this kind, else a new one with its items."""
        same_kind = isinstance(values, SharedList) and values.of_friends == of_friends
        return values if same_kind else cls(of_friends, values)  # type: ignore[return-value]

    @classmethod
    def held_in(cls, world: World, native: _core.IdList, of_friends: bool) -> SharedList:
        """The Python side of a list that a character holds."""
        shared = world._shared_lists.get(native)
        if shared is None:
            ids = world._read_list(native)
            if of_friends:
                items: list[Any] = [world._character(id_) for id_ in ids]
            else:
                items = [world._location_name(code) for code in ids]
            shared = world._shared_lists[native] = cls(of_friends, items)
            shared._natives[world] = native
        return shared

    def native(self, world: World) -> _core.IdList:
        """This list in the form that ``world`` reads."""
        if world not in self._natives:
            native = _core.IdList()
            world._write_list(native, self._codes(world, self._items))
            self._natives[world] = native
            world._shared_lists[native] = self
        return self._natives[world]

    def _codes(self, world: World, items: list[Any]) -> list[int]:
        return [*map(world._id_of, items)] if self.of_friends else world._location_codes(items)

    def _read(self) -> list[Any]:
        return self._items

    def _change(self, edit: Edit) -> None:
        items = self._items.copy()
        edit(items)
        writes = [(world, held, self._codes(world, items)) for world, held in self._natives.items()]
        for world, native, codes in writes:
            world._write_list(native, codes)
        self._items = items

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedList, (self.of_friends, self._items)


class QueueEntry(list[Any]):
    """``[action, args, kwargs]``. It is a copy, so it refuses edits that would be lost."""

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise TypeError("replace the whole entry: queue[i] = [action, args, kwargs]")
