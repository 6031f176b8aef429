"""TOML files checked against pydantic models, with errors that name the key."""

import typing
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from agmen._checks import suggestion
from agmen._files import StrPath, naming, read_tables


class Table(BaseModel):
    """A TOML table. It refuses unknown keys and numbers that are not finite."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


def read_toml[T: Table](path: StrPath, model: type[T]) -> T:
    """Read a file as ``model``, or raise ValueError naming the file and the line or key."""
    with naming(path):
        return checked(read_tables(path), model)


def checked[T: Table](values: object, model: type[T]) -> T:
    """Plain values as ``model``, or ValueError naming the key."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A mistyped key also makes the right one missing; the first is the cause.
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise ValueError(_describe(problem, model)) from None


def _describe(problem: Any, model: type[Table]) -> str:
    keys, annotation = [], typing.cast(Any, model)
    for key in problem["loc"]:
        table, annotation = annotation, _inner(annotation, key)
        if annotation is None and problem["type"] != "extra_forbidden":
            break  # What follows names a member of a union, not a key.
        keys.append(f"[{key + 1}]" if isinstance(key, int) else f".{key}")
    where = "".join(keys).lstrip(".")
    if problem["type"] == "extra_forbidden":
        return f"unknown key {where}{suggestion(key, getattr(table, 'model_fields', ()))}"
    if problem["type"] == "missing":
        return f"{where} is missing{'' if isinstance(problem['loc'][-1], str) else ' a value'}"
    return f"{where}: {problem['msg']}, got {problem['input']!r:.60}"


def _inner(annotation: Any, key: str | int) -> Any:
    """The type of the value at ``key``, or None if there is no such key."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        field = annotation.model_fields.get(str(key))
        return field and field.annotation
    arguments = typing.get_args(annotation)
    if typing.get_origin(annotation) in (dict, list):
        return arguments[-1]
    if len(arguments) == 2 and arguments[1] is type(None):
        return _inner(arguments[0], key)
    return None
