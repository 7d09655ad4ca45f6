"""Lets `flagkit diff` tell that a private default has changed, without holding its value."""

from __future__ import annotations

import enum
import hashlib
from collections.abc import Mapping
from typing import Any

from flagkit.model.attributes import attributes_of, has_fields
from flagkit.model.sameness import defines
from flagkit.values.secret import Secret


def fingerprint(value: Any) -> str:
    return hashlib.sha256(_spelled_out(value).encode(errors="backslashreplace")).hexdigest()


def _spelled_out(value: Any) -> str:
    """Return text that differs where two values do. A `repr` would hide what is private."""
    cls: type = type(value)
    if isinstance(value, Secret):
        return repr(value.reveal())
    if isinstance(value, enum.Enum):
        return repr(value.value)
    if isinstance(value, Mapping):
        return repr(sorted(map(_spelled_out, value.items())))
    if isinstance(value, (set, frozenset)):
        return repr(sorted(map(_spelled_out, value)))
    if isinstance(value, (list, tuple)):
        return repr(list(map(_spelled_out, value)))
    if has_fields(cls) and not hasattr(cls, "parse"):
        return _spelled_out({a.name: getattr(value, a.name, None) for a in attributes_of(cls)})
    if isinstance(value, (int, float)) or not defines(cls, "__str__"):
        return repr(value)
    return repr(str(value))
