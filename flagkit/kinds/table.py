"""The table of single-value types. A new one is a row in `_TABLE`.

A type is found by its package and its name, so that none has to be imported to be recognised.
"""

from __future__ import annotations

import enum
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from flagkit.base.redaction import MASK
from flagkit.base.text import quote
from flagkit.kinds import Kind
from flagkit.kinds.scalars import (
    CountOrPercent,
    OneOf,
    OwnType,
    PathText,
    PatternText,
    Scalar,
    SecretText,
    Text,
)
from flagkit.values.numbers import parse_bool, parse_float, parse_int
from flagkit.values.times import DURATION_PATTERN, format_duration, parse_duration, parse_iso

BOOL = Scalar("bool", bool, parse_bool, bool, {"type": "boolean"}).but(is_switch=True)
INT = Scalar("int", int, parse_int, int, {"type": "integer"}, ("order", "multiple"))
FLOAT = Scalar("float", (float, int), parse_float, float, {"type": "number"}, ("order",))
STRING = Text("string", str, str, str.__str__, aspects=("length", "pattern"))


def _duration(cls: Any) -> Kind:
    schema = {"type": "string", "pattern": DURATION_PATTERN}
    parse = partial(parse_duration, cls)
    return Scalar("duration", cls, parse, format_duration, schema, ("order",))


def _iso(cls: Any) -> Kind:
    return Scalar(cls.__name__, cls, partial(parse_iso, cls), cls.isoformat, aspects=("order",))


def _path(cls: Any) -> Kind:
    return PathText("path", cls, cls)


def _parse_pattern(text: str) -> re.Pattern[str]:
    if re.search(r"\[:\^?[a-z]{4,6}:\]", text):  # Python would read [:alpha:] as a set of letters.
        raise ValueError(f"{quote(text)} has a POSIX class, which Python lacks; write [a-z] or \\d")
    try:
        return re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"{quote(text)} is not a regular expression: {error}") from None


def _format_pattern(pattern: re.Pattern[str]) -> str:
    added = pattern.flags & ~re.compile(pattern.pattern).flags
    letters = "".join(letter for letter in "aimsx" if added & re.RegexFlag[letter.upper()])
    return f"(?{letters}){pattern.pattern}" if letters else pattern.pattern


def address_kind(classes: Sequence[type]) -> Kind:
    """Return the kind of one of the `ipaddress` types, or of the first of several that fits."""

    def parse(text: str) -> Any:
        reasons = []
        for cls in classes:
            try:
                return cls(text)
            except ValueError as error:
                reasons.append(str(error))
        raise ValueError(f"{quote(text)} is not an {name}: {reasons[0]}")

    name = " or ".join(f"{cls.__name__[:4]} {cls.__name__[4:].lower()}" for cls in classes)
    return Scalar(name, tuple(classes), parse, aspects=("order",))


def _quantity(cls: Any) -> Kind:
    from flagkit.values.quantity import QUANTITY_PATTERN

    schema = {"type": ["string", "number"], "pattern": QUANTITY_PATTERN}
    return Scalar("quantity", cls, cls.parse, str, schema, ("order",))


def _int_or_percent(cls: Any) -> Kind:
    def format(value: Any) -> object:
        return str(value) if value.is_percent else value.value

    schema = {"type": ["integer", "string"], "minimum": 0, "pattern": r"^\+?[0-9]+%?$"}
    return CountOrPercent("int or percent", cls, cls.parse, format, schema, ("order",))


def _selector(cls: Any) -> Kind:
    return Scalar("selector", cls, cls.parse).but(has_brackets=True, has_commas=True)


def _secret(cls: Any) -> Kind:
    return SecretText("secret", cls, cls, lambda value: MASK, aspects=("length", "pattern"))


_TABLE: dict[str, Callable[[Any], Kind]] = {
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
    "re.Pattern": lambda cls: PatternText("regexp", cls, _parse_pattern, _format_pattern),
    **{
        f"ipaddress.IPv{version}{what}": lambda cls: address_kind([cls])
        for version in "46"
        for what in ("Address", "Network", "Interface")
    },
    "flagkit.Quantity": _quantity,
    "flagkit.IntOrPercent": _int_or_percent,
    "flagkit.Selector": _selector,
    "flagkit.Secret": _secret,
}


def table_name(cls: type) -> str:
    return f"{cls.__module__.partition('.')[0]}.{cls.__name__}"


def is_in_table(cls: type) -> bool:
    return table_name(cls) in _TABLE


def inherits_ours(cls: type, name: str) -> bool:
    """Say whether the class is, or inherits from, flagkit's class of that name."""
    return any(
        base.__name__ == name and table_name(base) == f"flagkit.{name}" for base in cls.__mro__
    )


def single_kind(cls: type) -> Kind | None:
    """Return the kind of a class whose value is one piece of text, or None for any other."""
    if row := _TABLE.get(table_name(cls)):
        return row(cls)
    if inherits_ours(cls, "Secret"):
        return _secret(cls)
    parse = getattr(cls, "parse", None)
    # An ordinary method that happens to be called `parse` needs an instance, so it does not count.
    if parse and (getattr(parse, "__self__", None) is cls or _is_static(cls, "parse")):
        name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", cls.__name__).lower()
        return OwnType(name, cls, parse, aspects=("order",))
    if issubclass(cls, enum.Enum) and cls.__members__:
        return OneOf.of_enum(cls.__members__)
    return None


def _is_static(cls: type, name: str) -> bool:
    return any(isinstance(vars(base).get(name), staticmethod) for base in cls.__mro__)
