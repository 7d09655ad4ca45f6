"""Finds the kind that reads and writes a type."""

from __future__ import annotations

import re
import typing
from collections import abc
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

from flagkit.declare.checks import Fault
from flagkit.declare.hints import UNIONS, Hint, Hooked, unwrap
from flagkit.kinds import Kind
from flagkit.kinds.containers import List
from flagkit.kinds.scalars import OneOf, Scalar
from flagkit.kinds.table import inherits_ours, single_kind
from flagkit.model.attributes import is_attrs_class

if TYPE_CHECKING:
    from flagkit.load.tagged import Tagged

# The class that is made for each type of list.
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
    """`object_kind` gives the kind of an attrs class, and `hooked` of a type with a cattrs hook."""

    def __init__(self, object_kind: Callable[[type], Kind], hooked: Hooked | None) -> None:
        self.hooked = hooked
        self.object_kind = object_kind
        self.tagged: list[tuple[Tagged, type]] = []  # Each tagged union, and the class that has it.
        self._known: dict[tuple[Any, bool], Kind] = {}

    def of_field(self, hint: Hint, owner: type) -> Kind | None:
        """Return None for an attrs class that is not one value. That is a section, or an object."""
        is_union = type(hint.bare) is not type and typing.get_origin(hint.bare) in UNIONS
        if is_union and not (self.hooked and self.hooked(hint.bare)):
            from flagkit.declare.unions import union_kind

            return union_kind(self, hint, owner)
        return _with_options(self._shared(hint.bare, hint.optional, owner), hint)

    def of_item(self, annotation: Any, owner: type) -> Kind:
        """Return the kind of a list's item, or of a map's key or item."""
        hint = unwrap(annotation, owner, self.hooked)
        if hint.options.given:
            from flagkit.declare.options import check_item_options

            check_item_options(hint)
        if hint.bare is Any:
            from flagkit.kinds.freeform import Free

            return _with_options(Free(), hint) or Free()
        kind = self.of_field(hint, owner)
        if kind is None:
            kind = self.object_kind(hint.bare)
            return kind.but(optional=True) if hint.optional else kind
        return kind

    def _shared(self, bare: Any, optional: bool, owner: type) -> Kind | None:
        """Fields of one type share a kind, unless the type has parts that depend on the owner."""
        arguments = getattr(bare, "__args__", ())
        can_share = not hasattr(bare, "__metadata__") and all(type(a) is type for a in arguments)
        kind = self._known.get((bare, optional)) if can_share else None
        if kind is None:
            kind = self._of_bare_type(bare, owner)
            kind = kind.but(optional=True) if kind and optional else kind
            if kind and can_share:
                self._known[bare, optional] = kind
        return kind

    def _of_bare_type(self, bare: Any, owner: type) -> Kind | None:
        if self.hooked and (foreign := self.hooked(bare)):
            return foreign
        origin, arguments = typing.get_origin(bare), typing.get_args(bare)
        if origin is None and isinstance(bare, type):
            if inherits_ours(bare, "FeatureGates"):
                from flagkit.kinds.gates import Gates

                return Gates(bare)
            if (single := single_kind(bare)) or is_attrs_class(bare):
                return single
        if origin is Literal:
            return OneOf.of_literal(arguments)
        if origin in _LISTS and arguments:
            items = [self.of_item(item, owner) for item in arguments if item is not ...]
            return List(_LISTS[origin], items, fixed=origin is tuple and ... not in arguments)
        if origin in _MAPS and len(arguments) == 2:
            from flagkit.kinds.maps import Map

            key, item = (self.of_item(argument, owner) for argument in arguments)
            if not isinstance(key, Scalar) or key.optional or key.secret:
                raise Fault(f"{key.name} cannot be the key of a map; use str")
            return Map(key, item)
        if origin is re.Pattern and bytes not in arguments:
            return self._of_bare_type(origin, owner)
        name = bare.__name__ if type(bare) is type else str(bare)
        raise Fault(f"the type {name} is not supported; {_remedy(bare, origin)}")


def _with_options(kind: Kind | None, hint: Hint) -> Kind | None:
    if not (hint.options.given or hint.constraints):
        return kind
    from flagkit.declare.options import with_options

    return with_options(kind, hint)


def _remedy(bare: Any, origin: Any) -> str:
    if (origin or bare) in (*_LISTS, *_MAPS):
        return "say what it holds, as in list[str] or dict[str, Any]"
    return (
        "give it a parse(text) classmethod, register a hook on make_converter(), "
        "or mark the field Flag(skip=True)"
    )
