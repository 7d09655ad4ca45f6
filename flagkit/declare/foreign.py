"""Reads the constraints of annotated_types and pydantic, by their attributes alone.

So neither package has to be imported.
"""

from __future__ import annotations

from collections.abc import Iterator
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
    return any(b.__module__.partition(".")[0] in _CONSTRAINT_PACKAGES for b in type(extra).__mro__)


def foreign_constraints(extra: Any) -> Iterator[tuple[str, Any]]:
    name = type(extra).__name__
    if getattr(extra, "__is_annotated_types_grouped_metadata__", False) or name == "FieldInfo":
        for part in extra.metadata if name == "FieldInfo" else extra:
            yield from foreign_constraints(part)
    elif name not in _NOT_CONSTRAINTS:
        declared = getattr(extra, "__dataclass_fields__", None) or getattr(extra, "__dict__", ())
        limits = {key: getattr(extra, key) for key in declared if getattr(extra, key) is not None}
        if limits.keys() - _FOREIGN_NAMES.keys() or not (limits or "General" in name):
            raise Fault(
                f"flagkit does not enforce {name}({', '.join(limits)}); "
                "check that in an attrs validator instead"
            )
        yield from ((_FOREIGN_NAMES[key], limit) for key, limit in limits.items())
