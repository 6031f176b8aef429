"""Every public name has a docstring, and a signature that a notebook can show."""

import inspect
import pkgutil
import re
from contextlib import suppress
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


def public_code(module):
    names = getattr(module, "__all__", [name for name in vars(module) if name[0] != "_"])
    for name in names:
        thing = getattr(module, name)
        if not (callable(thing) and is_ours(thing)):
            continue
        yield name, thing
        for base in filter(is_ours, thing.__mro__ if inspect.isclass(thing) else ()):
            for key in vars(base):
                member = getattr(thing, key, None)
                is_code = inspect.isroutine(member) or isinstance(
                    member, property | cached_property
                )
                if key[0] != "_" and is_code:
                    yield f"{name}.{key}", member


def undocumented(module):
    return [name for name, thing in public_code(module) if not has_prose(thing)]


@pytest.mark.parametrize("name", MODULES)
def test_public_names_have_docstrings(name):
    module = import_module(name)
    assert module.__doc__
    assert sorted(set(undocumented(module))) == []


def test_a_missing_docstring_is_found(monkeypatch):
    monkeypatch.setattr(agmen.Crowd, "stray", lambda self: None, raising=False)
    assert undocumented(agmen) == ["Crowd.stray"]


@pytest.mark.parametrize("name", MODULES)
def test_signatures_name_nothing_that_only_a_type_checker_imports(name):
    unreadable = []
    for path, thing in public_code(import_module(name)):
        try:
            with suppress(TypeError, ValueError):  # Properties and native code have none.
                inspect.signature(thing)
        except NameError:
            unreadable.append(f"{path} in {thing.__module__}")
    assert unreadable == []
