"""Takes an annotation apart: its bare type, its Flag and whether it allows None."""

from __future__ import annotations

import functools
import operator
import sys
import types
import typing
from collections.abc import Callable
from typing import Annotated, Any, Final, ForwardRef, Literal, Union

import attrs

from flagkit.flag import NO_OPTIONS, Flag, given_options

UNIONS = (Union, types.UnionType)


class Fault(Exception):
    """A mistake in a field, and its remedy. Whoever catches it knows the class and the field."""


def unwrap(hint: Any, owner: type, is_hooked: Callable[[Any], bool]) -> tuple[Any, Flag, bool]:
    """`owner` is the class in whose scope the annotation was written."""
    options, optional = NO_OPTIONS, False
    while not isinstance(hint, type) or isinstance(hint, types.GenericAlias):
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if isinstance(hint, (str, ForwardRef)):
            hint = _evaluate(hint if isinstance(hint, str) else hint.__forward_arg__, owner)
        elif origin is Annotated:
            hint = arguments[0]
            for extra in reversed(arguments[1:]):
                if extra is Flag:
                    raise Fault("Flag is not called; write Flag(...)")
                if isinstance(extra, Flag):
                    options = _over(options, extra)
        elif origin is Final:
            hint = arguments[0]
        elif origin in UNIONS and type(None) in arguments:
            rest = (argument for argument in arguments if argument is not type(None))
            hint, optional = functools.reduce(_union, rest), True
        elif origin is Literal and None in arguments and len(arguments) > 1:
            hint, optional = Literal[tuple(a for a in arguments if a is not None)], True
        elif is_hooked(hint):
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
    return inner if outer is NO_OPTIONS else Flag(**given_options(inner) | given_options(outer))


def _evaluate(text: str, owner: type) -> Any:
    """One annotation at a time, so that a skipped field's type need not exist at run time."""
    module = getattr(sys.modules.get(owner.__module__), "__dict__", {})
    try:
        return eval(text, module, _ClassScope(owner))
    except Exception as error:
        if "skip=True" in text.replace(" ", ""):
            return Annotated[object, Flag(skip=True)]
        raise Fault(
            f"the annotation cannot be resolved ({error}); "
            "define or import its names at the top level of the module"
        ) from None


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


def owner_of(cls: type, attribute: Any) -> type:
    """The class whose body declares the attribute."""
    for base in cls.__mro__ if attribute.inherited else ():
        own = vars(base).get("__attrs_attrs__", ())
        if any(other.name == attribute.name and not other.inherited for other in own):
            return base
    return next(base for base in cls.__mro__ if "__attrs_attrs__" in vars(base))


def undecorated_field(cls: type) -> tuple[type, str] | None:
    """A field that attrs has not seen, because the subclass that has it lacks the decorator."""
    for base in cls.__mro__:
        if "__attrs_attrs__" in vars(base) or not attrs.has(base):
            continue
        for name, hint in _annotations(base).items():
            if "ClassVar" not in str(hint):
                return base, name
        for attribute in attrs.fields(base):
            if attribute.name in vars(base):
                return base, attribute.name
    return None


def _annotations(cls: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(cls, format=annotationlib.Format.STRING)
    return dict(vars(cls).get("__annotations__", {}))
