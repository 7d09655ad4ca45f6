"""Gives flagkit's type for each of click's. They are known by name, so click is never imported."""

from __future__ import annotations

import datetime
import enum
import os
import pathlib
import uuid
from collections.abc import Callable
from typing import Any, Literal

import attrs

from flagkit.tools.adopt.carried import (
    PATH_CHECKS_NOTICE,
    PATH_NOTICE,
    TIME_NOTICE,
    Carried,
    as_text,
)

# typer and rich-click subclass or copy click's classes, and parse as it does.
_LIBRARIES = ("click", "typer", "rich_click")
_ISO_FORMATS = {"%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S"}
_LITERAL: Any = Literal
_ENUM: Any = enum.Enum


def click_names(thing: object) -> list[str]:
    """Return the names of those classes of the object that are click's, the nearest first."""
    return [cls.__name__ for cls in type(thing).__mro__ if is_from_click(cls)]


def click_class(thing: object) -> Any:
    """Return the nearest of the object's classes that is click's."""
    return next(cls for cls in type(thing).__mro__ if is_from_click(cls))


def is_from_click(code: object) -> bool:
    return str(getattr(code, "__module__", "")).partition(".")[0] in _LIBRARIES


def overrides(thing: object, *methods: str) -> bool:
    """Say whether the program has put code of its own in the place of one of click's methods."""
    own_classes = [cls for cls in type(thing).__mro__ if not is_from_click(cls)]
    return any(method in vars(cls) for cls in own_classes for method in methods)


def carry_type(old: Any) -> Carried:
    """Return the type of one value of an option."""
    name = getattr(old, "name", None) or type(old).__name__
    known = [row for row in click_names(old) if row in _TYPES]
    if not known:
        return as_text(f"the program's own type {name} read it")
    carried = _TYPES[known[0]](old)
    if overrides(old, "convert", "__call__", "normalize_choice", "split_envvar_value"):
        carried.lose("changed", f"the code of its type {type(old).__name__} no longer runs")
    return carried


def _by_click(old: Any) -> Callable[[Any], Any]:
    """Return click's own conversion, without any code that a subclass adds to it."""
    return lambda value: click_class(old).convert(old, value, None, None)


def _plain(hint: type) -> Callable[[Any], Carried]:
    return lambda old: Carried(hint, _by_click(old))


def carry_bounds(carried: Carried, old: Any) -> Carried:
    """Give a number the bounds of a range."""
    hint = carried.hint
    if old.clamp:
        return carried.lose("changed", "a number out of range is no longer moved to the bound")
    for option, inward in (("min", 1), ("max", -1)):
        bound = getattr(old, option)
        if bound is None or bound in (float("inf"), float("-inf")):
            continue
        is_open = getattr(old, f"{option}_open", False)
        if is_open and hint is int:
            bound += inward
        elif is_open:
            carried.lose("changed", f"the bound itself, {bound}, is no longer refused")
        carried.options[option] = hint(bound)
    return carried


def _choice(old: Any) -> Carried:
    choices = list(old.choices)
    if choices and all(isinstance(choice, enum.Enum) for choice in choices):
        return _members(choices, _by_click(old))
    if not choices or any(type(choice) not in (str, int) for choice in choices):
        return as_text("its choices are not words or whole numbers")
    carried = Carried(_LITERAL[tuple(choices)], _by_click(old))
    if "" in choices:
        carried.lose("changed", "the empty choice may now be read as None")
    return carried


def _members(members: list[enum.Enum], convert: Callable[[Any], Any]) -> Carried:
    """click knows a member by its name. flagkit knows it by its value, if that is text."""
    values = {member.name: member.value for member in members}
    notices = []
    if not all(_is_known_by_name(member) for member in members):
        names = list(values)
        differ_in_case = len({name.lower() for name in names}) < len(names)
        values = {name: name if differ_in_case else name.lower() for name in names}
        notices.append(
            "its enum has the old members' names, but not their values; "
            f"for the old member, write {type(members[0]).__name__}[member.name]"
        )
    new = _ENUM(type(members[0]).__name__, values)
    return Carried(new, lambda value: new[convert(value).name], notices=notices)


def _is_known_by_name(member: enum.Enum) -> bool:
    if isinstance(member.value, str):
        return member.value.lower() == member.name.lower()
    return type(member.value) in (int, float)


def carry_path(old: Any, path_type: Any) -> Carried:
    if path_type in (pathlib.Path, pathlib.PosixPath):
        carried = Carried(pathlib.Path, pathlib.Path, general=[PATH_NOTICE])
    elif path_type in (None, str):
        carried = Carried(str, os.fspath)
    else:
        carried = as_text(f"flagkit has no path of the type {path_type.__name__}")

    if old.exists and carried.hint is pathlib.Path and not old.allow_dash:
        carried.options["exists"] = True
    elif old.exists:
        carried.lose("changed", "it need no longer exist; a Path with Flag(exists=True) must")
    if old.resolve_path:
        carried.lose("changed", "it is no longer made absolute, nor are its links resolved")
    carried.general.append(PATH_CHECKS_NOTICE)
    return carried


def carry_formats(formats: list[str]) -> Carried:
    carried = Carried(datetime.datetime, general=[TIME_NOTICE])
    other_formats = [format for format in formats if format not in _ISO_FORMATS]
    if other_formats:
        carried.lose("breaking", f"it now reads ISO 8601, and not {' or '.join(other_formats)}")
    return carried


def _tuple(old: Any) -> Carried:
    return tuple_of([carry_type(part) for part in old.types])


def tuple_of(parts: list[Carried]) -> Carried:
    """Return the type of an option that takes several words."""

    def convert(values: Any) -> tuple[Any, ...]:
        return tuple(part.convert(value) for part, value in zip(parts, values, strict=True))

    hint: Any = tuple
    return Carried(hint[tuple(part.annotated() for part in parts)], convert).including(*parts)


_TYPES: dict[str, Callable[[Any], Carried]] = {
    "StringParamType": _plain(str),
    "UnprocessedParamType": _plain(str),
    "IntParamType": _plain(int),
    "FloatParamType": _plain(float),
    "BoolParamType": _plain(bool),
    "UUIDParameterType": _plain(uuid.UUID),
    "IntRange": lambda old: carry_bounds(Carried(int, _by_click(old)), old),
    "FloatRange": lambda old: carry_bounds(Carried(float, _by_click(old)), old),
    "Choice": _choice,
    "Path": lambda old: carry_path(old, old.type),
    "DateTime": lambda old: attrs.evolve(carry_formats(old.formats), convert=_by_click(old)),
    "Tuple": _tuple,
    "File": lambda old: as_text("flagkit does not open files"),
}
