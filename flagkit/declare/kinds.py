"""Finds the kind that reads and writes a type, and puts the author's constraints on it."""

from __future__ import annotations

import re
import typing
from collections import abc
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

from flagkit.base.text import reason_of
from flagkit.declare.hints import UNIONS, Fault, Hint, Hooked, unwrap
from flagkit.kinds import Kind
from flagkit.kinds.containers import List, Map
from flagkit.kinds.scalars import Duration, OneOf, Scalar
from flagkit.kinds.table import inherits_ours, single_kind
from flagkit.model.attributes import is_attrs_class
from flagkit.model.flag import NO_OPTIONS, given_options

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

CONSTRAINT_OPTIONS = ("min", "max", "min_length", "max_length", "pattern")
_ITEM_OPTIONS = {"help", "allow_empty", "unit", "exists", *CONSTRAINT_OPTIONS}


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
        return with_options(self._shared(hint.bare, hint.optional, owner), hint)

    def of_item(self, annotation: Any, owner: type) -> Kind:
        """Return the kind of a list's item, or of a map's key or item."""
        hint = unwrap(annotation, owner, self.hooked)
        check_item_options(hint)
        if hint.bare is Any:
            from flagkit.kinds.freeform import Free

            return with_options(Free(), hint) or Free()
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
            key, item = (self.of_item(argument, owner) for argument in arguments)
            if not isinstance(key, Scalar) or key.optional or key.secret:
                raise Fault(f"{key.name} cannot be the key of a map; use str")
            return Map(key, item)
        if origin is re.Pattern and bytes not in arguments:
            return self._of_bare_type(origin, owner)
        name = bare.__name__ if type(bare) is type else str(bare)
        raise Fault(f"the type {name} is not supported; {_remedy(bare, origin)}")


def check_item_options(hint: Hint) -> None:
    if hint.options is not NO_OPTIONS:
        for option in given_options(hint.options).keys() - _ITEM_OPTIONS:
            raise Fault(f"{option} does not apply to a part; put that Flag on the whole field")


def with_options(kind: Kind | None, hint: Hint) -> Kind | None:
    """Return the kind as the hint's options change it. None is a section, which takes none."""
    options = hint.options
    if options is NO_OPTIONS and not hint.constraints:
        return kind
    constraints = constraints_of(hint)
    if kind is None:
        if constraints or options.unit or options.exists or not options.split:
            raise Fault("this option or constraint does not apply to a class; put it on the fields")
        return None
    if options.allow_empty:
        if not (kind.can_be_empty or kind.secret):
            raise Fault("allow_empty is for text, lists, maps and secrets; remove it")
        kind = kind.but(can_be_empty=True)
    if options.unit:
        kind = _change_parts(kind, lambda part: with_unit(part, options.unit), "unit", "durations")
    if options.exists:
        kind = _change_parts(kind, that_must_exist, "exists", "paths")
    if not options.split:
        if not (isinstance(kind, (List, Map)) and kind.has_short_form) or getattr(
            kind, "fixed", False
        ):
            raise Fault("split=False is for a list or a map of single values; remove it")
        kind = kind.but(splits=False)
    return constrained(kind, constraints) if constraints else kind


def with_unit(kind: Kind, unit: str | None) -> Kind | None:
    if unit not in ("ns", "us", "ms", "s", "m", "h"):
        raise Fault(f"unit={unit!r} is not a choice; write ns, us, ms, s, m or h")
    if not isinstance(kind, Duration):
        return None
    return Duration(kind.cls, unit).but(optional=kind.optional, constraints=kind.constraints)


def that_must_exist(kind: Kind) -> Kind | None:
    return kind.but(must_exist=True) if kind.is_path and isinstance(kind, Scalar) else None


def _change_parts(
    kind: Kind, change: Callable[[Kind], Kind | None], option: str, what: str
) -> Kind:
    """Change a value, or the items of a list or a map. `change` gives None for the wrong kind."""
    if isinstance(kind, List):
        items = [_change_parts(item, change, option, what) for item in kind.items]
        return kind.but(items=items, must_exist=any(item.must_exist for item in items))
    if isinstance(kind, Map):
        item = _change_parts(kind.item, change, option, what)
        return kind.but(item=item, must_exist=item.must_exist)
    changed = change(kind)
    if changed is None:
        raise Fault(f"{option} is for {what}; remove it")
    return changed


def _remedy(bare: Any, origin: Any) -> str:
    if (origin or bare) in (*_LISTS, *_MAPS):
        return "say what it holds, as in list[str] or dict[str, Any]"
    return (
        "give it a parse(text) classmethod, register a hook on make_converter(), "
        "or mark the field Flag(skip=True)"
    )


def constraints_of(hint: Hint) -> list[tuple[str, Any]]:
    own = ((name, getattr(hint.options, name)) for name in CONSTRAINT_OPTIONS)
    return [*((name, limit) for name, limit in own if limit is not None), *hint.constraints]


def constrained(kind: Kind, constraints: list[tuple[str, Any]]) -> Kind:
    """Return the kind with these constraints. One that it could not enforce is a mistake."""
    from flagkit.kinds.constraints import CONSTRAINTS

    limits = dict(kind.constraints)
    for name, given in constraints:
        constraint = CONSTRAINTS[name]
        if constraint.aspect not in kind.aspects:
            raise Fault(f"{name} does not apply to a {kind.name}; {_instead(name, kind)}")
        try:
            limit = _checked_limit(kind, constraint.aspect, given)
            limits[name] = constraint.tighter(limits[name], limit) if name in limits else limit
        except (ValueError, TypeError, re.error) as error:
            reason = str(error) if isinstance(error, re.error) else reason_of(error)
            raise Fault(f"its {name} cannot be used: {reason}") from None

    for low, high in [("min_length", "max_length"), ("min", "max"), ("above", "below")]:
        try:
            if low in limits and high in limits and limits[low] > limits[high]:
                raise Fault(f"{low} is above {high}; swap them")
        except TypeError as error:
            # A count bounds only counts, and a percentage only percentages, so both may be given.
            if getattr(kind, "measure", None) != "percent":
                raise Fault(f"{low} and {high} cannot be compared: {error}") from None
    return kind.but(constraints=limits) if limits else kind


def _checked_limit(kind: Kind, aspect: str, limit: Any) -> Any:
    if aspect == "order":
        assert isinstance(kind, Scalar)
        limit = limit if kind.holds(limit) else kind.parse(str(limit))
        if isinstance(kind, Duration):
            kind.parse(kind.format(limit))  # This raises for one that is too long for Go.
        if not limit >= limit:  # This raises TypeError for a class that has no order.
            raise ValueError("it is not a number")
    elif aspect == "pattern":
        from flagkit.kinds.constraints import compile_pattern

        if not isinstance(limit, str):
            raise TypeError("give it as text, with any flags inside it, as in (?i)")
        if re.search(r"\[:\^?[a-z]{4,6}:\]", limit):
            raise ValueError("it has a POSIX class, which Python lacks; write [a-z] or \\d")
        compile_pattern(limit)
    elif type(limit) is not int or limit < (aspect == "multiple"):
        raise ValueError(f"it must be a whole number, and at least {int(aspect == 'multiple')}")
    return limit


def _instead(name: str, kind: Kind) -> str:
    for_items = "for items, write list[Annotated[int, Flag(...)]]"
    if name in ("min", "max", "above", "below") and "length" in kind.aspects:
        length = f"for its length, write {'min' if name in ('min', 'above') else 'max'}_length"
        return length if kind.flat else f"{length}; {for_items}"
    return "check that in an attrs validator" if kind.flat else for_items
