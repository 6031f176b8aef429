"""Every public name has a docstring."""

import inspect
import pkgutil
import re
from functools import cached_property
from importlib import import_module

import pytest

import agmen

MODULES = [agmen.__name__] + [
    module.name
    for module in pkgutil.walk_packages(agmen.__path__, "agmen.")
    if "._" not in module.name and module.name.split(".")[1] not in ("benchmarks", "cli", "data")
]


def is_ours(thing):
    return (getattr(thing, "__module__", None) or "").startswith("agmen")


def has_prose(thing):
    """pybind11 and dataclasses write the signature where there is no docstring."""
    generated = r"(\d+\. )?\w+\(.*\)( -> .*)?|Overloaded function\.|"
    lines = (inspect.getdoc(thing) or "").splitlines()
    return not all(re.fullmatch(generated, line) for line in lines)


def undocumented(module):
    names = getattr(module, "__all__", [name for name in vars(module) if name[0] != "_"])
    for name in names:
        thing = getattr(module, name)
        if not (callable(thing) and is_ours(thing)):
            continue
        if not has_prose(thing):
            yield name
        for base in filter(is_ours, thing.__mro__ if inspect.isclass(thing) else ()):
            for key in vars(base):
                member = getattr(thing, key, None)
                is_code = inspect.isroutine(member) or isinstance(
                    member, property | cached_property
                )
                if key[0] != "_" and is_code and not has_prose(member):
                    yield f"{name}.{key}"


@pytest.mark.parametrize("name", MODULES)
def test_public_names_have_docstrings(name):
    module = import_module(name)
    assert module.__doc__
    assert sorted(set(undocumented(module))) == []


def test_a_missing_docstring_is_found(monkeypatch):
    monkeypatch.setattr(agmen.Crowd, "stray", lambda self: None, raising=False)
    assert list(undocumented(agmen)) == ["Crowd.stray"]
