"""Changes a kind as the author's options and constraints say, or refuses those that do not fit."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from flagkit.base.text import reason_of
from flagkit.declare.checks import Fault
from flagkit.declare.hints import Hint
from flagkit.kinds import Kind, refuse_posix_class
from flagkit.kinds.containers import List
from flagkit.kinds.scalars import Duration, Scalar
from flagkit.model.fields import Section, Setting
from flagkit.model.flag import NO_OPTIONS, given_options

_SETTINGS_ONLY = ("short", "merge", "allow_empty", "verbatim")

# For each option that gives an exact spelling: what it must look like, and an example.
_SPELLINGS = {
    "flag": (r"--\w[\w.-]*", '"--name"'),
    "env": (r"[^=\s]+", '"NAME", or a tuple of names'),
    "key": (r".*\w.*", '"name"'),
    "short": (r"[A-Za-z]", "one letter"),
}

CONSTRAINT_OPTIONS = ("min", "max", "min_length", "max_length", "pattern")
_ITEM_OPTIONS = {"help", "allow_empty", "unit", "exists", *CONSTRAINT_OPTIONS}


def check_item_options(hint: Hint) -> None:
    if hint.options is not NO_OPTIONS:
        for option in given_options(hint.options).keys() - _ITEM_OPTIONS:
            raise Fault(f"{option} does not apply to a part; put that Flag on the whole field")


def with_options(kind: Kind | None, hint: Hint) -> Kind | None:
    """Return the kind as the hint's options change it. None is a section, which takes none."""
    options = hint.options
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
        if not _can_be_unsplit(kind):
            raise Fault("split=False is for a list or a map of single values; remove it")
        kind = kind.but(splits=False)
    return constrained(kind, constraints) if constraints else kind


def _can_be_unsplit(kind: Kind) -> bool:
    is_open_list = isinstance(kind, List) and not kind.fixed
    return (is_open_list or kind.is_map) and all(part.flat for part in kind.parts())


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
    if kind.is_map:
        item = _change_parts(list(kind.parts())[-1], change, option, what)
        return kind.but(item=item, must_exist=kind.must_exist or item.must_exist)
    changed = change(kind)
    if changed is None:
        raise Fault(f"{option} is for {what}; remove it")
    return changed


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
        refuse_posix_class(limit, "it")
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


def check_options(field: Setting | Section) -> None:
    """Refuse an option that does not fit its field."""
    options = field.options
    if options.env == ():
        raise field.error("env=() names no variable; write env=False for none")
    if options.flag or options.env or options.key or options.short:
        _check_spellings(field)
    if isinstance(field, Section):
        for option, given in given_options(options).items():
            if option in _SETTINGS_ONLY or (option in ("flag", "env") and given):
                raise field.error(f"{option}={given!r} does not apply to a section; remove it")
    elif options.private is False and field.has_secret:
        raise field.error("a Secret is never shown; remove private=False, or declare it as str")
    elif not options.prefix:
        raise field.error("prefix=False is for sections; use flag= and env= on a setting")
    elif options.merge and not (field.kind.is_table or field.kind.always_merges):
        raise field.error("merge=True is for maps; remove it")
    if options.exclusive and not field.optional:
        is_switch = isinstance(field, Setting) and field.is_switch
        if not (is_switch and field.attribute.default is False):
            raise field.error(
                "an exclusive field must be X | None, or a bool that defaults to False"
            )


def _check_spellings(field: Setting | Section) -> None:
    options = field.options
    for option, (pattern, example) in _SPELLINGS.items():
        given = getattr(options, option)
        names = given if option == "env" and isinstance(given, tuple) else [given]
        if given and not all(isinstance(n, str) and re.fullmatch(pattern, n) for n in names):
            raise field.error(f"{option}={given!r} is not usable; write {example}")
    has_no_flag = isinstance(field, Setting) and field.flag and not field.usable_flag
    if has_no_flag and (options.flag or options.short):
        raise field.error("it holds secrets, and so has no flag; remove flag= and short=")
