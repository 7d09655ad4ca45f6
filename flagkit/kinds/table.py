"""The table of types that are one piece of text.

Types go by their package and name, so that none has to be imported to be recognised.
"""

from __future__ import annotations

import enum
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from flagkit.base.text import MASK, quote
from flagkit.kinds.scalars import OneOf, PathText, Scalar, SecretText, Text
from flagkit.values.numbers import parse_bool, parse_float, parse_int
from flagkit.values.times import DURATION_PATTERN, format_duration, parse_duration, parse_iso

BOOL = Scalar("bool", bool, parse_bool, bool, {"type": "boolean"})
INT = Scalar("int", int, parse_int, int, {"type": "integer"})
FLOAT = Scalar("float", (float, int), parse_float, float, {"type": "number"})
STRING = Text("string", str, str, str.__str__)

QUANTITY_PATTERN = (
    r"^([+-]?)([0-9]+(?:\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
)


def _parse_pattern(text: str) -> re.Pattern[str]:
    if re.search(r"\[:\^?[a-z]{4,6}:\]", text):  # Python would take it for a set of letters
        raise ValueError(f"{quote(text)} has a POSIX class, which Python lacks; write [a-z] or \\d")
    try:
        return re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"{quote(text)} is not a regular expression: {error}") from None


def _format_pattern(pattern: re.Pattern[str]) -> str:
    added = pattern.flags & ~re.compile(pattern.pattern).flags
    letters = "".join(letter for letter in "aimsx" if added & re.RegexFlag[letter.upper()])
    return f"(?{letters}){pattern.pattern}" if letters else pattern.pattern


def address_kind(classes: Sequence[type]) -> Scalar:
    """One of the `ipaddress` types, or the first of several that fits."""

    def parse(text: str) -> Any:
        reasons = []
        for cls in classes:
            try:
                return cls(text)
            except ValueError as error:
                reasons.append(str(error))
        raise ValueError(f"{quote(text)} is not an {name}: {reasons[0]}")

    name = " or ".join(f"{cls.__name__[:4]} {cls.__name__[4:].lower()}" for cls in classes)
    return Scalar(name, tuple(classes), parse)


def _duration(cls: Any) -> Scalar:
    schema = {"type": "string", "pattern": DURATION_PATTERN}
    return Scalar("duration", cls, partial(parse_duration, cls), format_duration, schema)


def _iso(cls: Any) -> Scalar:
    return Scalar(cls.__name__, cls, partial(parse_iso, cls), cls.isoformat)


def _path(cls: Any) -> Scalar:
    return PathText("path", cls, cls)


def _quantity(cls: Any) -> Scalar:
    schema = {"type": ["string", "number"], "pattern": QUANTITY_PATTERN}
    return Scalar("quantity", cls, cls.parse, str, schema)


def _int_or_percent(cls: Any) -> Scalar:
    from flagkit.values.percent import IntOrPercentKind

    return IntOrPercentKind(cls)


_TABLE: dict[str, Callable[[Any], Scalar]] = {
    "builtins.bool": lambda cls: BOOL,
    "builtins.int": lambda cls: INT,
    "builtins.float": lambda cls: FLOAT,
    "builtins.str": lambda cls: STRING,
    "datetime.timedelta": _duration,
    "datetime.datetime": _iso,
    "datetime.date": _iso,
    "pathlib.Path": _path,
    "pathlib.PosixPath": _path,
    "pathlib.PurePath": _path,
    "pathlib.PurePosixPath": _path,
    "re.Pattern": lambda cls: Scalar("regexp", cls, _parse_pattern, _format_pattern),
    "flagkit.Quantity": _quantity,
    "flagkit.IntOrPercent": _int_or_percent,
    "flagkit.Secret": lambda cls: SecretText("secret", cls, cls, lambda value: MASK),
}


def table_name(cls: type) -> str:
    return f"{cls.__module__.partition('.')[0]}.{cls.__name__}"


def is_ours(cls: type, name: str) -> bool:
    """Whether the class is, or inherits from, flagkit's class of that name."""
    return any(
        base.__name__ == name and table_name(base) == f"flagkit.{name}" for base in cls.__mro__
    )


def scalar_kind(cls: type) -> Scalar | None:
    row = _TABLE.get(table_name(cls))
    if row:
        return row(cls)
    if cls.__module__ == "ipaddress":
        return address_kind([cls])
    if is_ours(cls, "Secret"):
        return _TABLE["flagkit.Secret"](cls)
    parse = getattr(cls, "parse", None)
    # A plain method called `parse` is bound to no class, and makes no instance.
    if parse and (getattr(parse, "__self__", None) is cls or _is_static(cls, "parse")):
        name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", cls.__name__).lower()
        return Scalar(name, cls, parse)
    if issubclass(cls, enum.Enum) and len(cls):
        return OneOf(cls)
    return None


def _is_static(cls: type, name: str) -> bool:
    return any(isinstance(vars(base).get(name), staticmethod) for base in cls.__mro__)
