"""The table of single-value types. A new one is a row in `_TABLE`.

A type is found by its package and its name, so that none has to be imported to be recognised.
"""

from __future__ import annotations

import enum
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from flagkit.base.redaction import MASK
from flagkit.formats.times import parse_iso
from flagkit.kinds import Kind
from flagkit.kinds.scalars import (
    BOOL,
    FLOAT,
    INT,
    STRING,
    Duration,
    OneOf,
    OwnType,
    PathText,
    Scalar,
    SecretText,
)


def _iso(cls: Any) -> Kind:
    return Scalar(cls.__name__, cls, partial(parse_iso, cls), cls.isoformat, aspects=("order",))


def _path(cls: Any) -> Kind:
    return PathText("path", cls, cls)


def _secret(cls: Any) -> Kind:
    return SecretText("secret", cls, cls, lambda value: MASK, aspects=("length", "pattern"))


def _rare(function: str) -> Callable[[Any], Kind]:
    """Return a row whose code is in `rare.py`. Few programs need that, so it is imported late."""

    def row(cls: Any) -> Kind:
        from flagkit.kinds import rare

        kind: Kind = getattr(rare, function)(cls)
        return kind

    return row


# A union tries its members in the order of these rows, so the types that read the most come last.
_TABLE: dict[str, Callable[[Any], Kind]] = {
    "builtins.int": lambda cls: INT,
    "builtins.float": lambda cls: FLOAT,
    "decimal.Decimal": _rare("decimal"),
    "datetime.timedelta": Duration,
    "flagkit.IntOrPercent": _rare("int_or_percent"),
    "flagkit.Quantity": _rare("quantity"),
    "datetime.date": _iso,
    "datetime.datetime": _iso,
    "datetime.time": _iso,
    "ipaddress.IPv4Address": _rare("ip_address"),
    "ipaddress.IPv6Address": _rare("ip_address"),
    "ipaddress.IPv4Network": _rare("ip_address"),
    "ipaddress.IPv6Network": _rare("ip_address"),
    "ipaddress.IPv4Interface": _rare("ip_address"),
    "ipaddress.IPv6Interface": _rare("ip_address"),
    "uuid.UUID": _rare("uuid"),
    "flagkit.HostPort": _rare("host_port"),
    "flagkit.Url": _rare("url"),
    "zoneinfo.ZoneInfo": _rare("time_zone"),
    "builtins.bytes": _rare("base64_bytes"),
    "flagkit.Selector": _rare("selector"),
    "re.Pattern": _rare("pattern"),
    "builtins.bool": lambda cls: BOOL,
    "pathlib.Path": _path,
    "pathlib.PosixPath": _path,
    "pathlib.PurePath": _path,
    "pathlib.PurePosixPath": _path,
    "builtins.str": lambda cls: STRING,
    "flagkit.Secret": _secret,
}


def _table_name(cls: type) -> str:
    return f"{cls.__module__.partition('.')[0]}.{cls.__name__}"


def is_in_table(cls: type) -> bool:
    return _table_name(cls) in _TABLE


def place_in_union(cls: object, kind: Kind) -> tuple[int, str]:
    """Return the key by which a union's members are sorted. Choices come first."""
    rows = list(_TABLE)
    if isinstance(kind, OneOf):
        return -1, kind.name
    if isinstance(cls, type) and is_in_table(cls):
        return rows.index(_table_name(cls)), ""
    # The author's own types come after the last row that is stricter than a bool, by name.
    return rows.index("re.Pattern"), kind.name


def inherits_ours(cls: type, name: str) -> bool:
    """Say whether the class is, or inherits from, flagkit's class of that name."""
    namesakes = [base for base in cls.__mro__ if base.__name__ == name]
    return f"flagkit.{name}" in map(_table_name, namesakes)


def single_kind(cls: type) -> Kind | None:
    """Return the kind of a class whose value is one piece of text, or None for any other."""
    if row := _TABLE.get(_table_name(cls)):
        return row(cls)
    if inherits_ours(cls, "Secret"):
        return _secret(cls)
    parse = getattr(cls, "parse", None)
    # An ordinary method that happens to be called `parse` needs an instance, so it does not count.
    if parse and (getattr(parse, "__self__", None) is cls or _is_static(cls, "parse")):
        name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", cls.__name__).lower()
        kind = OwnType(name, cls, parse, aspects=("order",))
        return kind.but(identity=f"own:{cls.__name__}")
    if issubclass(cls, enum.Enum) and cls.__members__:
        return OneOf.of_enum(cls.__members__)
    return None


def _is_static(cls: type, name: str) -> bool:
    return any(isinstance(vars(base).get(name), staticmethod) for base in cls.__mro__)
