"""Tells a factory such as `lambda: ["default"]` from one that asks the machine or the clock.

Docs must be the same everywhere, so they show only what the first kind makes.
"""

from __future__ import annotations

import builtins
import dis
import enum
import functools
import inspect
import re
import types
from collections.abc import Iterator
from typing import Any

import attrs

from flagkit.kinds.table import scalar_kind
from flagkit.model.defaults import factory_of

_CONTAINERS = (list, tuple, set, frozenset, dict, types.MappingProxyType)
_UNKNOWN = object()


def is_constant(factory: Any, section: type | None = None) -> bool:
    """`section` is a class whose fields are judged one by one elsewhere."""
    if isinstance(factory, functools.partial):
        factory = factory.func
    named = _named_by(factory) if isinstance(factory, types.FunctionType) else [factory]
    return all(thing is section is not None or _is_inert(thing) for thing in named)


def _is_inert(thing: Any) -> bool:
    """Plain data, or something that only makes a value of its arguments."""
    if getattr(thing, "__name__", None) in ("parse", "copy") or thing is re.compile:
        return True
    if not isinstance(thing, type):
        return isinstance(thing, (*_CONTAINERS, enum.Enum)) or bool(scalar_kind(type(thing)))
    if thing in _CONTAINERS or scalar_kind(thing):
        return True
    if not attrs.has(thing):
        return False
    factories = (factory_of(attribute) for attribute in attrs.fields(thing))
    return all(is_constant(f.factory, thing) for f in factories if f and not f.takes_self)


def _named_by(function: types.FunctionType) -> Iterator[Any]:
    """What each name in the function's body stands for, with its attributes: `Path.home`."""
    scope = vars(builtins) | function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
    chain: list[Any] = []
    for step in dis.get_instructions(function):
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            chain = [getattr(chain[0], step.argval, _UNKNOWN) if chain else _UNKNOWN]
            continue
        yield from chain
        chain = []
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            chain = [scope.get(step.argval, _UNKNOWN)]
        elif step.opname in ("IMPORT_NAME", "MAKE_FUNCTION"):
            yield _UNKNOWN
