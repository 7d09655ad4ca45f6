"""Compares the constraints of a type, such as its minimum, in two releases."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any

from flagkit.describe.type_info import TypeInfo
from flagkit.kinds import data_as_text
from flagkit.kinds.constraints import CONSTRAINTS
from flagkit.tools.diff.changes import (
    BREAKING,
    COMPATIBLE,
    Finding,
    code,
)
from flagkit.tools.diff.type_facts import amount

# For each new constraint, the old constraints that can guarantee it. One does so if its test is
# true of the old limit and the new limit, in that order.
_IMPLIED_BY: dict[str, dict[str, Callable[[Any, Any], bool]]] = {
    "min": {"min": operator.ge, "above": operator.ge},
    "above": {"min": operator.gt, "above": operator.ge},
    "max": {"max": operator.le, "below": operator.le},
    "below": {"max": operator.lt, "below": operator.le},
    "multiple_of": {"multiple_of": lambda old, new: old % new == 0},
    "min_length": {"min_length": operator.ge},
    "max_length": {"max_length": operator.le},
    "pattern": {},
}


def constraint_changes(old: TypeInfo, new: TypeInfo) -> Iterator[Finding]:
    before, after = old.get("constraints", {}), new.get("constraints", {})
    if before == after:
        return
    is_looser = all(_is_implied(old, name, limit) for name, limit in after.items())
    text = f"was {_limits_text(before)}, and is now {_limits_text(after)}"
    yield Finding(COMPATIBLE if is_looser else BREAKING, text)


def _is_implied(old: TypeInfo, name: str, limit: Any) -> bool:
    """Say whether every value that met the old constraints meets this one."""
    limits = old.get("constraints", {})
    if limits.get(name) == limit or (name, limit) == ("min_length", 0):
        return True
    if old.get("measure") == "percent" and name == "min" and limit in (0, "0%"):
        return True
    for other, implies in _IMPLIED_BY[name].items():
        try:
            if other in limits and implies(amount(old, limits[other]), amount(old, limit)):
                return True
        except (ValueError, TypeError, ArithmeticError):
            continue  # These limits cannot be ordered here.
    return False


def _limits_text(limits: dict[str, Any]) -> str:
    if not limits:
        return "unlimited"
    return " and ".join(_limit_text(name, limit) for name, limit in limits.items())


def _limit_text(name: str, limit: Any) -> str:
    """Return help's phrase for a constraint, changed so that it can follow "was" or "is now"."""
    text = CONSTRAINTS[name].phrase.format(code(data_as_text(limit)))
    text = text.replace("matches", "required to match", 1)
    return f"{text} long" if name.endswith("length") else text
