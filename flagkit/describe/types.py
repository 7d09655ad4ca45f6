"""Describes a kind as plain data. Each form of kind has a function."""

from __future__ import annotations

import enum
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from flagkit.kinds import Form, Kind
from flagkit.kinds.constraints import CONSTRAINTS
from flagkit.kinds.containers import List
from flagkit.kinds.scalars import OneOf, Scalar

if TYPE_CHECKING:
    from flagkit.describe.type_info import TypeInfo
    from flagkit.kinds.gates import Gates
    from flagkit.kinds.keyed import KeyedList
    from flagkit.load.tagged import Tagged


def describe_type(kind: Kind) -> TypeInfo:
    """Return all that help, docs and schemas need to know of a type."""
    info: TypeInfo = {"form": kind.form, "name": kind.name}
    _FORMS[kind.form](kind, info)
    if kind.optional:
        info["optional"] = True
    if kind.can_be_empty:
        info["can_be_empty"] = True
    if not kind.splits:
        info["unsplit"] = True
    if kind.separator:
        info["separator"] = kind.separator
    if kind.constraints:
        info["constraints"] = _limits(kind)
    if kind.atomic:
        info["atomic"] = True
    if kind.rules:
        info["rules"] = list(kind.rules)
    return info


def _limits(kind: Kind) -> dict[str, Any]:
    """Return each limit as a file would hold it, in the order of the table of constraints."""
    limits = {}
    for name, constraint in CONSTRAINTS.items():
        if name in kind.constraints:
            limit = kind.constraints[name]
            limits[name] = kind.format(limit) if constraint.aspect == "order" else limit
    return limits


def _add_single(kind: Scalar, info: TypeInfo) -> None:
    info["schema"] = kind.schema
    info["identity"] = kind.identity
    if kind.measure:
        info["measure"] = kind.measure
    if kind.unit:
        info["unit"] = kind.unit
    if kind.is_path:
        info["is_path"] = True
    if kind.must_exist:
        info["exists"] = True
    if kind.has_own_parser:
        info["own_parser"] = True
    if kind.table_schema:
        info["table"] = kind.table_schema
    if isinstance(kind, OneOf):
        _add_choices(kind, info)


def _add_choices(kind: OneOf, info: TypeInfo) -> None:
    info["choices"] = kind.words
    for word, value in zip(kind.words, kind.values, strict=True):
        if isinstance(value, enum.Enum):
            number = value.value if type(value.value) in (int, float) else None
            info.setdefault("members", {})[word] = [value.name, number]


def _add_parts(kind: Kind, info: TypeInfo) -> None:
    info["items"] = [describe_type(part) for part in kind.parts()]


def _add_list(kind: List, info: TypeInfo) -> None:
    _add_parts(kind, info)
    if kind.identity:
        info["identity"] = kind.identity
    if kind.is_set:
        info["unique"] = True
    if kind.list_key:
        info["list_key"] = [field.key for field in cast("KeyedList", kind).key_fields()]


def _add_object(kind: Kind, info: TypeInfo) -> None:
    info["object"] = kind.label  # The program's description has its fields, under this name.


def _add_tagged(kind: Tagged, info: TypeInfo) -> None:
    _add_parts(kind, info)
    info["tag"] = kind.key
    info["tags"] = [choices.schema["enum"] for _, choices in kind.tags]


def _add_gates(kind: Gates, info: TypeInfo) -> None:
    info["gates"] = [
        {
            "name": name,
            "stage": gate.stage,
            "default": gate.default,
            "locked": gate.locked,
            "help": gate.help,
        }
        for name, gate in kind.gates.items()
    ]
    if kind.old_gates:
        info["old_gates"] = [
            {"name": name, "now": now, "note": reason}
            for name, (now, reason) in kind.old_gates.items()
        ]


_FORMS: dict[Form, Callable[[Any, TypeInfo], None]] = {
    "single": _add_single,
    "list": _add_list,
    "tuple": _add_list,
    "map": _add_parts,
    "union": _add_parts,
    "object": _add_object,
    "tagged": _add_tagged,
    "gates": _add_gates,
    "any": lambda kind, info: None,
}
