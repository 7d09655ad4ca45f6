"""Reads what stands in `Annotated` beside a Flag: a Rule, or another package's constraint.

The constraints of annotated_types and pydantic are read by their attributes alone, so neither
package has to be imported.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from flagkit.declare.checks import Fault
from flagkit.model.rule import Rule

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


def rules_and_constraints(
    extra: object,
) -> tuple[list[dict[str, Any]], list[tuple[str, Any]]] | None:
    """Return what one item of `Annotated` asks for, or None if it is not for flagkit."""
    if extra is Rule:
        raise Fault("Rule is not called; write Rule(...)")
    if isinstance(extra, Rule):
        return [extra.data], []
    return ([], _foreign_constraints(extra)) if _is_constraint(extra) else None


def _is_constraint(extra: object) -> bool:
    """Say whether an item of `Annotated` comes from one of these packages."""
    packages = {base.__module__.partition(".")[0] for base in type(extra).__mro__}
    return not packages.isdisjoint(_CONSTRAINT_PACKAGES)


def _foreign_constraints(extra: Any) -> list[tuple[str, Any]]:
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
    return [constraint for part in parts for constraint in _foreign_constraints(part)]
