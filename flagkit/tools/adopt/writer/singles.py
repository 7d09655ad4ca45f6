"""The class of each single-value type, by its identity in a description."""

from __future__ import annotations

import datetime
import decimal
import ipaddress
import pathlib
import re
import uuid
import zoneinfo

import flagkit
from flagkit.declare.kinds import single_kind
from flagkit.kinds.scalars import Scalar

_CLASSES: list[type] = [
    bool,
    bytes,
    float,
    int,
    str,
    datetime.date,
    datetime.datetime,
    datetime.time,
    datetime.timedelta,
    decimal.Decimal,
    flagkit.HostPort,
    flagkit.IntOrPercent,
    flagkit.Quantity,
    flagkit.Secret,
    flagkit.Selector,
    flagkit.Url,
    ipaddress.IPv4Address,
    ipaddress.IPv4Interface,
    ipaddress.IPv4Network,
    ipaddress.IPv6Address,
    ipaddress.IPv6Interface,
    ipaddress.IPv6Network,
    pathlib.Path,
    re.Pattern,
    uuid.UUID,
    zoneinfo.ZoneInfo,
]
SINGLES = {cls.__name__: cls for cls in _CLASSES}


def module_of(identity: str) -> str:
    """Return the module from which a program imports the type."""
    return SINGLES[identity].__module__.partition(".")[0]


def kind_of(identity: str) -> Scalar[object]:
    """Return flagkit's own reader of the type."""
    kind = single_kind(SINGLES[identity])
    assert isinstance(kind, Scalar)
    return kind
