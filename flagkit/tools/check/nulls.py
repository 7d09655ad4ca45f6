"""Warns of a null that means something in a spec, since plain `kubectl apply` drops nulls."""

from __future__ import annotations

from typing import Any

from flagkit.base.location import Location
from flagkit.formats import Node
from flagkit.model.fields import Setting
from flagkit.resources.compare import KeyPath, differences, path_as_text
from flagkit.resources.reading import resource_location

_ADVICE = "use kubectl apply --server-side"


def warn_of_dropped_nulls(spec: Setting, node: Node, instance: Any, location: Location) -> None:
    """Read the spec again without its nulls, and warn where that does not give the instance."""
    lines: dict[KeyPath, int | None] = {}
    without = _without_nulls(node, (spec.path,), lines)
    if not lines:
        return
    trial = resource_location(strict=True).at(spec.path, spec.path)
    again = spec.kind.read(without, trial)
    if trial.context.report.problems:
        for problem in trial.context.report.problems:
            location.at(problem.setting or "", "").warn(
                f"{problem.message}, once plain kubectl apply has dropped the nulls; {_ADVICE}"
            )
        return
    for path in differences(spec.kind, instance, again, (spec.path,)):
        # A part with no null in it may differ too, if a factory makes its default.
        if path in lines:
            text = path_as_text(path)
            location.at(text, text, lines[path]).warn(
                f"plain kubectl apply drops a null, which changes this value; {_ADVICE}"
            )


def _without_nulls(node: Node, path: KeyPath, lines: dict[KeyPath, int | None]) -> Node:
    """`lines` gets the line of each null that is dropped, by its path and the paths around it."""
    if isinstance(node.value, list):
        items = [_without_nulls(item, (*path, at), lines) for at, item in enumerate(node.value)]
        return Node(items, line=node.line)
    if not isinstance(node.value, dict):
        return node
    table = {}
    for key, item in node.value.items():
        inside = (*path, key)
        if item.value is None:
            for length in range(1, len(inside) + 1):
                lines.setdefault(inside[:length], item.line)
        else:
            table[key] = _without_nulls(item, inside, lines)
    return Node(table, line=node.line)
