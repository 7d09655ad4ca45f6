"""Catches an author's mistakes in options and defaults, before any input is read."""

from __future__ import annotations

import re
from typing import Any

from attrs import NOTHING

from flagkit.defaults import factory_of, inherited
from flagkit.flag import NO_OPTIONS, Flag, given_options
from flagkit.model import Section, Setting
from flagkit.values.containers import Map
from flagkit.values.scalars import Scalar

_SETTINGS_ONLY = ("short", "min", "max", "merge", "allow_empty")
_SPELLINGS = {
    "flag": (r"--\w[\w.-]*", '"--name"'),
    "env": (r"[^=\s]+", '"NAME"'),
    "key": (r".*\w.*", '"name"'),
    "short": (r"[A-Za-z]", "one letter"),
}


def check_options(field: Setting | Section) -> None:
    options = field.options
    if isinstance(field.attribute.default, Flag):
        raise field.error("a Flag is not a default; write name: Annotated[type, Flag(...)] = value")
    if options is NO_OPTIONS:
        return
    for option, (pattern, example) in _SPELLINGS.items():
        given = getattr(options, option)
        if given not in (None, False) and not re.fullmatch(pattern, str(given)):
            raise field.error(f"{option}={given!r} is not usable; write {example}")
    if isinstance(field, Section):
        for option, given in given_options(options).items():
            if option in _SETTINGS_ONLY or (option in ("flag", "env") and given):
                raise field.error(f"{option}={given!r} does not apply to a section; remove it")
    elif not options.prefix:
        raise field.error("prefix=False is for sections; use flag= and env= on a setting")
    elif options.merge and not (isinstance(field.kind, Map) or field.kind.always_merges):
        raise field.error("merge=True is for maps; remove it")
    if options.exclusive and not field.optional:
        is_switch = isinstance(field, Setting) and field.is_switch
        if not (is_switch and field.attribute.default is False):
            raise field.error(
                "an exclusive field must be X | None, or a bool that defaults to False"
            )


def check_section(section: Section) -> None:
    for field in section.fields:
        if (group := field.options.exclusive) and not field.rivals():
            raise field.error(f"no sibling is in the exclusive group {group!r}; check its spelling")


def check_defaults(section: Section, base: Any) -> None:
    """`base` is the instance, if any, that gives this section its defaults."""
    if base is not NOTHING:
        inherited(section, base)  # raises if the instance cannot be varied
    taken: dict[str, str] = {}
    for field in section.fields:
        attribute = field.attribute
        default = attribute.default if base is NOTHING else getattr(base, attribute.name)
        if base is NOTHING and (factory_of(attribute) or attribute.converter):
            default = NOTHING  # known only once a load runs the user's code
        if default is not NOTHING and not (default is None and field.optional):
            _check_default(field, default)
            group = field.options.exclusive
            if group and default is not False and taken.setdefault(group, field.path) != field.path:
                raise field.error(f"it and {taken[group]} are exclusive; default one to None")
        if isinstance(field, Section):
            check_defaults(field, NOTHING if default is None else default)


def _check_default(field: Setting | Section, default: Any) -> None:
    if default is None:
        raise field.error("its default is None, but its type is not; declare it as X | None")
    if isinstance(field, Section):
        if not isinstance(default, field.cls):
            name = field.cls.__name__
            raise field.error(f"its default is not a {name}; write attrs.Factory({name})")
    elif field.attribute.converter is None:
        if not field.kind.holds(default):
            found = type(default).__name__
            raise field.error(f"its default, of type {found}, is not a valid {field.kind.name}")
        if isinstance(field.kind, Scalar) and (fault := field.kind.out_of_bounds(default)):
            raise field.error(f"its default {fault}")
