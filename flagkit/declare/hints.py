"""Takes an annotation apart: its bare type, its Flag and whether it allows None."""

from __future__ import annotations

import enum
import functools
import operator
import sys
import types
import typing
from collections.abc import Callable
from typing import Annotated, Any, Final, ForwardRef, Literal, Union

from flagkit.kinds.kind import Kind
from flagkit.model.flag import NO_OPTIONS, Flag, given_options

UNIONS = (Union, types.UnionType)
_ANNOTATED: Any = type(Annotated[int, 0])

Hooked = Callable[[Any], Kind | None]  # gives the kind of a type that has a user's cattrs hook


class Fault(Exception):
    """A mistake in a field, and its remedy. Whoever catches it knows the class and the field."""


def unwrap(hint: Any, owner: type, hooked: Hooked | None) -> tuple[Any, Flag, bool]:
    """`owner` is the class in whose scope the annotation was written."""
    options, optional = NO_OPTIONS, False
    while type(hint) is not type:
        if type(hint) is _ANNOTATED:
            for extra in reversed(hint.__metadata__):
                if isinstance(extra, Flag):
                    options = extra if options is NO_OPTIONS else _over(options, extra)
                elif extra is Flag:
                    raise Fault("Flag is not called; write Flag(...)")
            hint = hint.__origin__
            continue
        if isinstance(hint, enum.EnumMeta):
            break
        origin = typing.get_origin(hint)
        arguments: tuple[Any, ...] = getattr(hint, "__args__", ())
        if hint is None:
            raise Fault("it has no type; annotate it")
        if origin is None and isinstance(hint, (str, ForwardRef)):
            hint = _evaluate(hint if isinstance(hint, str) else hint.__forward_arg__, owner)
        elif origin is Final:
            hint = arguments[0]
        elif origin in UNIONS and type(None) in arguments:
            rest = [argument for argument in arguments if argument is not type(None)]
            hint, optional = functools.reduce(_union, rest), True
        elif origin is Literal and None in arguments and len(arguments) > 1:
            hint, optional = Literal[tuple(a for a in arguments if a is not None)], True
        elif isinstance(origin, type) or (hooked and hooked(hint)):
            break
        elif hasattr(hint, "__supertype__"):  # NewType
            hint = hint.__supertype__
        elif hasattr(hint, "__value__"):  # the `type` statement
            hint = hint.__value__[arguments] if arguments else hint.__value__
        else:
            break
    return hint, options, optional


def _union(first: Any, second: Any) -> Any:
    return operator.getitem(typing.cast(Any, Union), (first, second))


def _over(outer: Flag, inner: Flag) -> Flag:
    """A field's own Flag adds to the one in its type's alias."""
    return Flag(**given_options(inner) | given_options(outer))


def _evaluate(text: str, owner: type) -> Any:
    """One annotation at a time, so that a skipped field's type need not exist at run time."""
    module = getattr(sys.modules.get(owner.__module__), "__dict__", {})
    try:
        return eval(_compiled(text), module, _ClassScope(owner))
    except Exception as error:
        if "skip=True" in text.replace(" ", ""):
            return Annotated[object, Flag(skip=True)]
        raise Fault(
            f"the annotation cannot be resolved ({error}); "
            "define or import its names at the top level of the module"
        ) from None


@functools.lru_cache(maxsize=256)
def _compiled(text: str) -> types.CodeType:
    return compile(text, "<annotation>", "eval")


class _ClassScope(dict[str, Any]):
    """The class and what is defined in it, but not its fields: `date: date` means the type."""

    def __init__(self, owner: type) -> None:
        self.owner = owner

    def __missing__(self, name: str) -> Any:
        if name == self.owner.__name__:
            return self.owner
        value = vars(self.owner)[name]
        if isinstance(value, (types.MemberDescriptorType, types.FunctionType, property)):
            raise KeyError(name)
        return value
