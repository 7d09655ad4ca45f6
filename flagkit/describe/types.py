"""Describes a kind as plain data."""

from __future__ import annotations

from flagkit.describe.type_info import TypeInfo
from flagkit.kinds import Kind


def describe_type(kind: Kind) -> TypeInfo:
    return kind.describe()
