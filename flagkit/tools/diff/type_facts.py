"""Answers questions about one described type, such as which text it may read."""

from __future__ import annotations

import functools
from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from typing import Any

from flagkit.describe.type_info import TypeInfo, identity_of
from flagkit.formats import YAML_BOOLEANS
from flagkit.formats.go import parse_bool, parse_duration, parse_float, parse_int
from flagkit.kinds import data_as_text
from flagkit.values.addresses import HostPort, Url
from flagkit.values.percent import IntOrPercent
from flagkit.values.quantity import Quantity

_parse_duration = functools.partial(parse_duration, timedelta)

# The parser for each `measure` that a type may have. Any other amount is a plain number.
_AMOUNTS: dict[str, Callable[[str], Any]] = {
    "duration": _parse_duration,
    "quantity": Quantity.parse,
    "percent": IntOrPercent.parse,
}

# The parser for each identity. A type that is not listed here may read any text.
_READERS: dict[str, Callable[[str], Any]] = {
    "int": parse_int,
    "float": parse_float,
    "Decimal": parse_float,
    "bool": parse_bool,
    "timedelta": _parse_duration,
    "Quantity": Quantity.parse,
    "IntOrPercent": IntOrPercent.parse,
    "HostPort": HostPort.parse,
    "Url": Url.parse,
}


def members_of(info: TypeInfo) -> list[TypeInfo]:
    """Return the members of a union. A single value counts as a union with one member."""
    return info.get("items", [info])


def members_by_tag(info: TypeInfo) -> dict[str, TypeInfo]:
    """Return the member of a tagged union that each tag chooses."""
    members = {}
    for member, tags in zip(info["items"], info["tags"], strict=True):
        for tag in tags:
            members[data_as_text(tag)] = member
    return members


def identities(info: TypeInfo) -> tuple[str, ...]:
    """Return what a type is made of. Names will not do, as two types may share one in help."""
    if info["form"] == "single":
        return (identity_of(info),)
    parts: list[str] = [info["form"]]
    for item in info.get("items", []):
        parts += identities(item)
    return tuple(parts)


def may_read(info: TypeInfo, text: str) -> bool:
    """Say whether a type might read the text. The answer is no only if it certainly refuses it."""
    if info["form"] in ("list", "union"):
        return any(may_read(item, text) for item in info["items"])
    if info["form"] != "single":
        return True
    if "choices" in info:
        folded = text.strip().lower()
        return folded in YAML_BOOLEANS or folded in map(str.lower, info["choices"])
    reader = _READERS.get(identity_of(info))
    if reader is None:
        return True
    try:
        reader(text.strip())
    except ValueError:
        # A type with a unit also reads plain numbers, which its usual parser refuses.
        return "unit" in info and not text[:1].isalpha()
    return True


def same_amount(info: TypeInfo, first: Any, second: Any) -> bool:
    """Say whether two texts are the same quantity or duration, as 1Gi and 1073741824 are."""
    try:
        return "measure" in info and bool(amount(info, first) == amount(info, second))
    except ValueError:
        return False


def amount(info: TypeInfo, data: Any) -> Any:
    """Return a limit or a default of this type as a value that can be compared with another."""
    parse = _AMOUNTS.get(info.get("measure", ""), Decimal)
    return parse(str(data))
