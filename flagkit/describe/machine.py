"""Keeps the machine that makes the docs out of a description: its values, and its home folder.

Help and docs show a factory's or a converter's result only if that is the same on every machine.
Code counts as constant only if everything that it names is on a short list. Anything else is
"computed at start".

Python lists the names that a function uses in `co_names`, so neither its source nor its
instructions are read.
"""

from __future__ import annotations

import builtins
import enum
import os
import types
from collections.abc import Collection

from flagkit.declare.kinds import inherits_ours, is_in_table
from flagkit.describe.docstrings import source_of
from flagkit.model.attributes import has_fields

_CONTAINERS = (list, tuple, set, frozenset, dict, range, types.MappingProxyType)
_TEXT_METHODS = {name for name in dir(str) if not name.startswith("_")}


def is_constant(code: object, classes: Collection[type]) -> bool:
    """`classes` are the program's own attrs classes, whose fields are judged one by one."""
    if isinstance(code, types.FunctionType):
        return _names_only_listed_things(code, classes)
    return _is_listed(code, classes)


def _names_only_listed_things(function: types.FunctionType, classes: Collection[type]) -> bool:
    scope = vars(builtins) | function.__globals__
    names = _names_in(function.__code__)
    things = [scope[name] for name in names if name in scope]
    try:
        things += [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:  # A variable of the enclosing function has no value yet.
        return False

    # The other names are attributes, as in `Quantity.parse`, `text.lower` or `Mode.OFF`.
    attributes = {name for name in names if name not in scope}
    listed_attributes = {"parse", *_TEXT_METHODS}
    for thing in things:
        if isinstance(thing, enum.EnumMeta):
            listed_attributes.update(thing.__members__)
    if not attributes <= listed_attributes:
        return False

    # A default argument brings a thing in too, as in `lambda get=os.getcwd: get()`.
    things += function.__defaults__ or ()
    things += (function.__kwdefaults__ or {}).values()
    return all(_is_listed(thing, classes) for thing in things)


def _names_in(code: types.CodeType) -> set[str]:
    """Return the globals and attributes that code names, also in its inner functions."""
    names = set(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            names |= _names_in(constant)
    return names


def _is_listed(thing: object, classes: Collection[type]) -> bool:
    if isinstance(thing, type):
        return (
            is_in_table(thing)
            or issubclass(thing, enum.Enum)
            or thing in _CONTAINERS
            or thing in classes
            or inherits_ours(thing, "FeatureGates")
        )
    if isinstance(thing, types.MethodType):  # An example is `Quantity.parse`.
        return thing.__name__ == "parse" and _is_listed(thing.__self__, ())
    is_text_method = getattr(thing, "__objclass__", None) is str  # An example is `str.lower`.
    return is_text_method or thing is sorted or thing is len


class HomeFolder:
    """`classes` are the program's own. A path that their source spells out is shown as it is."""

    def __init__(self, classes: Collection[type]) -> None:
        self._path = os.path.expanduser("~").rstrip("/")
        self._modules: set[str] = set()
        for cls in classes:
            self._modules.update(base.__module__ for base in cls.__mro__ if has_fields(base))
        self._sources: list[str] | None = None

    def shorten(self, path: object) -> str:
        """Return a path as people should see it."""
        return self.with_tilde(path) or str(path)

    def with_tilde(self, path: object) -> str | None:
        """Return `~/x` for a path in the home folder, unless the author wrote that very path."""
        text = str(path)
        if text.startswith("~"):
            return text
        is_inside = os.path.isabs(text) and f"{text}/".startswith(f"{self._path}/")
        if not is_inside or self._is_spelled_out(text):
            return None
        return "~" + text.removeprefix(self._path)

    def is_revealed_by(self, text: str) -> bool:
        return bool(self._path) and self._path in text and not self._is_spelled_out(text)

    def _is_spelled_out(self, text: str) -> bool:
        """Text that is in the source, in quotes, cannot give away anything of this machine."""
        if self._sources is None:
            self._sources = [source_of(module) for module in self._modules]
        return any(f'"{text}"' in source or f"'{text}'" in source for source in self._sources)
