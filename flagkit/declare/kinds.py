"""Finds the kind that reads and writes a type."""

from __future__ import annotations

import typing
from collections import abc
from collections.abc import Callable
from typing import Any, Literal

import attrs

from flagkit.declare.hints import UNIONS, Fault, Hooked, unwrap
from flagkit.kinds.kind import Kind
from flagkit.kinds.lists import List
from flagkit.kinds.scalars import OneOf, Scalar
from flagkit.kinds.table import address_kind, is_ours, scalar_kind, table_name
from flagkit.model.flag import NO_OPTIONS, Flag, given_options

_LISTS: dict[Any, type] = {
    list: list,
    tuple: tuple,
    set: set,
    frozenset: frozenset,
    abc.Sequence: tuple,
    abc.MutableSequence: list,
    abc.Set: frozenset,
    abc.MutableSet: set,
}
_MAPS = (dict, abc.Mapping, abc.MutableMapping)


class Kinds:
    """`object_kind` gives the kind of an attrs class; `hooked`, of a type with a user's hook."""

    def __init__(self, object_kind: Callable[[type], Kind], hooked: Hooked | None) -> None:
        self.hooked = hooked
        self._object_kind = object_kind
        self._known: dict[tuple[Any, ...], Kind] = {}

    def of_field(self, bare: Any, options: Flag, optional: bool, owner: type) -> Kind | None:
        """None for an attrs class that is not one value: a section, or an object."""
        kind = self._shared(bare, optional, owner)
        if kind and options.allow_empty:
            if not (kind.can_be_empty or kind.secret):
                raise Fault("allow_empty is for text, lists, maps and secrets; remove it")
            kind = kind.but(can_be_empty=True)
        if kind and (options.min is not None or options.max is not None):
            kind = _bounded(kind, options)
        return kind

    def of_item(self, hint: Any, owner: type) -> Kind:
        bare, options, optional = unwrap(hint, owner, self.hooked)
        if bare is Any:
            from flagkit.values.freeform import Free

            return Free()
        if options is not NO_OPTIONS:
            for option in given_options(options).keys() - {"help", "min", "max", "allow_empty"}:
                raise Fault(f"{option} does not apply to an item; put that Flag on the whole field")
        kind = self.of_field(bare, options, optional, owner)
        if kind is None:
            kind = self._object_kind(bare)
            if options.min is not None or options.max is not None:
                raise Fault("min and max do not apply to an object; put them on its fields")
            return kind.but(optional=True) if optional else kind
        return kind

    def _shared(self, bare: Any, optional: bool, owner: type) -> Kind | None:
        """Fields of one type share a kind, unless the type has parts that depend on its scope."""
        arguments = getattr(bare, "__args__", ())
        is_plain = not arguments or all(type(argument) is type for argument in arguments)
        key = (bare, optional) if is_plain else None
        kind = self._known.get(key) if key else None
        if kind is None:
            kind = self._bare(bare, owner)
            kind = kind.but(optional=True) if kind and optional else kind
            if kind and key:
                self._known[key] = kind
        return kind

    def _bare(self, bare: Any, owner: type) -> Kind | None:
        if self.hooked and (foreign := self.hooked(bare)):
            return foreign
        origin, arguments = typing.get_origin(bare), typing.get_args(bare)
        if origin is None and isinstance(bare, type):
            if is_ours(bare, "FeatureGates"):
                from flagkit.values.gates import GatesKind

                return GatesKind(bare)
            if (scalar := scalar_kind(bare)) or attrs.has(bare):
                return scalar
        if origin is Literal:
            return OneOf(arguments)
        if origin in _LISTS and arguments:
            items = [self.of_item(item, owner) for item in arguments if item is not ...]
            return List(_LISTS[origin], items, fixed=origin is tuple and ... not in arguments)
        if origin in _MAPS and len(arguments) == 2:
            from flagkit.kinds.maps import Map

            key, item = (self.of_item(argument, owner) for argument in arguments)
            if not isinstance(key, Scalar) or key.optional or key.secret:
                raise Fault(f"{key.name} cannot be the key of a map; use str")
            return Map(key, item)
        if origin in UNIONS and all(a.__module__ == "ipaddress" for a in arguments):
            return address_kind(arguments)
        if (
            isinstance(origin, type)
            and table_name(origin) == "re.Pattern"
            and bytes not in arguments
        ):
            return self._bare(origin, owner)
        raise Fault(f"the type {_type_name(bare)} is not supported; {_remedy(bare, origin)}")


def _type_name(bare: Any) -> str:
    return bare.__name__ if type(bare) is type else str(bare)


def _remedy(bare: Any, origin: Any) -> str:
    if (origin or bare) in (*_LISTS, *_MAPS):
        return "say what it holds, as in list[str] or dict[str, Any]"
    if origin in UNIONS:
        return "use one type, X | None, or IntOrPercent"
    return (
        "give it a parse(text) classmethod, register a hook on make_converter(), "
        "or mark the field Flag(skip=True)"
    )


def _bounded(kind: Kind, options: Flag) -> Kind:
    if not isinstance(kind, Scalar):
        raise Fault("min and max bound one value; for items, write list[Annotated[int, Flag(...)]]")
    try:
        low, high = (
            bound if bound is None or kind.holds(bound) else kind.parse(str(bound))
            for bound in (options.min, options.max)
        )
        backwards = (high if low is None else low) > (low if high is None else high)
    except (ValueError, TypeError) as error:
        raise Fault(f"min and max must be ordered values of the field's type: {error}") from None
    if backwards:
        raise Fault("min is above max; swap them")
    return kind.but(min=low, max=high)
