"""Reads the constraints of annotated_types and pydantic, by their attributes alone.

So neither package has to be imported.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from flagkit.declare.checks import Fault

_CONSTRAINT_PACKAGES = {"annotated_types", "pydantic", "pydantic_core", "msgspec"}
_FOREIGN_NAMES = {
    "ge": "min",
    "le": "max",
    "gt": "above",
    "lt": "below",
    "multiple_of": "multiple_of",
    "min_length": "min_length",
    "max_length": "max_length",
    "pattern": "pattern",
}
_NOT_CONSTRAINTS = ("Unit", "Doc", "DocInfo")


def is_constraint(extra: object) -> bool:
    """Say whether an item of `Annotated` comes from one of these packages."""
    packages = {base.__module__.partition(".")[0] for base in type(extra).__mro__}
    return not packages.isdisjoint(_CONSTRAINT_PACKAGES)


def foreign_constraints(extra: Any) -> list[tuple[str, Any]]:
    """Return our name and the limit of each constraint in one item of `Annotated`."""
    name = type(extra).__name__
    if name == "FieldInfo":  # This is pydantic's Field(...).
        return _constraints_in(extra.metadata)
    if getattr(extra, "__is_annotated_types_grouped_metadata__", False):
        return _constraints_in(extra)
    if name in _NOT_CONSTRAINTS:
        return []

    declared = getattr(extra, "__dataclass_fields__", None) or getattr(extra, "__dict__", ())
    limits = {key: getattr(extra, key) for key in declared if getattr(extra, key) is not None}
    has_unknown_limit = any(key not in _FOREIGN_NAMES for key in limits)
    # pydantic's general metadata may be empty. Any other item with no limit has a rule of its own.
    has_own_rule = not limits and "General" not in name
    if has_unknown_limit or has_own_rule:
        raise Fault(
            f"flagkit does not enforce {name}({', '.join(limits)}); "
            "check that in an attrs validator instead"
        )
    return [(_FOREIGN_NAMES[key], limit) for key, limit in limits.items()]


def _constraints_in(parts: Iterable[Any]) -> list[tuple[str, Any]]:
    return [constraint for part in parts for constraint in foreign_constraints(part)]
