"""Changes a kind as the author's options and constraints say, or refuses those that do not fit."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from flagkit.base.text import reason_of
from flagkit.declare.checks import Fault
from flagkit.declare.hints import CONSTRAINT_OPTIONS, Hint
from flagkit.kinds import Kind
from flagkit.kinds.constraints import CONSTRAINTS, compile_pattern, first_fault, refuse_posix_class
from flagkit.kinds.containers import List
from flagkit.kinds.scalars import Count, Duration, Scalar
from flagkit.model.flag import Flag


def with_options(kind: Kind | None, hint: Hint) -> Kind | None:
    """Return the kind as the hint's options change it. None is a section, which takes none."""
    options = hint.options
    constraints = constraints_of(hint)
    if kind is None:
        if constraints or options.unit or options.exists or needs_one_type(options):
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
        if not _can_be_unsplit(kind):
            raise Fault("split=False is for a list or a map of single values; remove it")
        kind = kind.but(splits=False)
    if options.separator is not None:
        kind = _with_separator(kind, options.separator)
    if options.count:
        if kind.identity != "int":
            raise Fault("count=True is for an int; remove it")
        kind = Count(kind)
    if options.list_key is not None:
        kind = _with_list_key(kind, options.list_key)
    return constrained(kind, constraints) if constraints else kind


def needs_one_type(options: Flag) -> bool:
    """Say whether an option is given that fits neither a class nor a union."""
    has_items = not options.split or options.separator is not None or options.list_key is not None
    return has_items or options.count


def _with_list_key(kind: Kind, list_key: object) -> Kind:
    if not isinstance(kind, List) or kind.fixed or kind.is_set or kind.items[0].form != "object":
        raise Fault("list_key is for a list of objects of one class; remove it")
    if kind.items[0].optional:
        raise Fault("an item that is None has no list_key; remove | None from the items")
    names = list_key if isinstance(list_key, tuple) else (list_key,)
    if not (names and all(isinstance(name, str) for name in names)):
        raise Fault(f'list_key={list_key!r} is not usable; write "name", or a tuple of names')
    from flagkit.kinds.keyed import KeyedList

    return KeyedList(kind, names)


def _with_separator(kind: Kind, separator: object) -> Kind:
    has_items = isinstance(kind, List) or kind.is_map
    if not (has_items and all(part.flat for part in kind.parts())):
        raise Fault("separator is for a list or a map of single values; remove it")
    if not (isinstance(separator, str) and separator):
        raise Fault(f'separator={separator!r} is not usable; write ";", or " " for white space')
    if kind.is_map and "=" in separator:
        raise Fault('"=" stands between a key and its value; choose another separator')
    return kind.but(separator=separator)


def _can_be_unsplit(kind: Kind) -> bool:
    is_open_list = isinstance(kind, List) and not kind.fixed
    return (is_open_list or kind.is_map) and all(part.flat for part in kind.parts())


def with_unit(kind: Kind, unit: str | None) -> Kind | None:
    """Return a duration that reads a plain number in this unit, or None for another kind."""
    if unit not in ("ns", "us", "ms", "s", "m", "h"):
        raise Fault(f"unit={unit!r} is not a choice; write ns, us, ms, s, m or h")
    if not isinstance(kind, Duration):
        return None
    return kind.but(**vars(Duration(kind.cls, unit)))


def that_must_exist(kind: Kind) -> Kind | None:
    """Return a path that must exist, or None for another kind."""
    return kind.but(must_exist=True) if kind.is_path and isinstance(kind, Scalar) else None


def _change_parts(
    kind: Kind, change: Callable[[Kind], Kind | None], option: str, what: str
) -> Kind:
    """Change a value, or the items of a list or a map. `change` gives None for the wrong kind."""
    if isinstance(kind, List):
        items = [_change_parts(item, change, option, what) for item in kind.items]
        return kind.but(items=items, must_exist=any(item.must_exist for item in items))
    if kind.is_map:
        *_, old_item = kind.parts()  # The key comes first, and it stays as it is.
        item = _change_parts(old_item, change, option, what)
        return kind.but(item=item, must_exist=kind.must_exist or item.must_exist)
    changed = change(kind)
    if changed is None:
        raise Fault(f"{option} is for {what}; remove it")
    return changed


def constraints_of(hint: Hint) -> list[tuple[str, Any]]:
    """Return the name and limit of each constraint: the Flag's, and those of other packages."""
    constraints = []
    for name in CONSTRAINT_OPTIONS:
        limit = getattr(hint.options, name)
        if limit is not None:
            constraints.append((name, limit))
    return [*constraints, *hint.constraints]


def constrained(kind: Kind, constraints: list[tuple[str, Any]]) -> Kind:
    """Return the kind with these constraints. One that it could not enforce is a mistake."""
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

    _check_ranges(kind, limits)
    return kind.but(constraints=limits, first_fault=first_fault) if limits else kind


def _check_ranges(kind: Kind, limits: dict[str, Any]) -> None:
    for low, high in [("min_length", "max_length"), ("min", "max"), ("above", "below")]:
        try:
            if low in limits and high in limits and limits[low] > limits[high]:
                raise Fault(f"{low} is above {high}; swap them")
        except TypeError as error:
            # A count bounds only counts, and a percentage only percentages, so both may be given.
            if getattr(kind, "measure", None) != "percent":
                raise Fault(f"{low} and {high} cannot be compared: {error}") from None


def _checked_limit(kind: Kind, aspect: str, limit: Any) -> Any:
    """Return the limit, parsed if it was given as text. A bad one raises an exception."""
    if aspect == "order":
        assert isinstance(kind, Scalar)
        limit = limit if kind.holds(limit) else kind.parse(str(limit))
        if isinstance(kind, Duration):
            kind.parse(kind.format(limit))  # This raises for one that is too long for Go.
        # Only NaN fails this comparison. A class that has no order raises TypeError.
        if not limit >= limit:
            raise ValueError("it is not a number")
    elif aspect == "pattern":
        if not isinstance(limit, str):
            raise TypeError("give it as text, with any flags inside it, as in (?i)")
        refuse_posix_class(limit, "it")
        compile_pattern(limit)
    else:
        lowest = 1 if aspect == "multiple" else 0
        if type(limit) is not int or limit < lowest:
            raise ValueError(f"it must be a whole number, and at least {lowest}")
    return limit


def _instead(name: str, kind: Kind) -> str:
    """Suggest what to write instead of a constraint that does not fit this kind."""
    for_items = "for items, write list[Annotated[int, Flag(...)]]"
    if name in ("min", "max", "above", "below") and "length" in kind.aspects:
        option = "min_length" if name in ("min", "above") else "max_length"
        for_length = f"for its length, write {option}"
        return for_length if kind.flat else f"{for_length}; {for_items}"
    return "check that in an attrs validator" if kind.flat else for_items
