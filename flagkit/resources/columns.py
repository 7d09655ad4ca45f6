"""`Column` and `Scale`, which point kubectl at the fields of a resource."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Literal, get_args

import attrs

from flagkit.base.problems import DeclarationError
from flagkit.base.text import listing
from flagkit.declare.checks import check_choice
from flagkit.kinds import Kind
from flagkit.model.resource import ColumnInfo, ResourceNames, ScaleInfo
from flagkit.resources.json_paths import NoSuchPath, type_at

ColumnType = Literal["string", "integer", "number", "boolean", "date"]
ColumnFormat = Literal["int32", "int64", "float", "double", "byte", "date", "date-time", "password"]


@attrs.frozen
class Column:
    """A column of `kubectl get`: `Column("Zone", ".spec.zone")`.

    Args:
        name: Its heading.
        json_path: Where its value is, with the keys as the resource spells them.
        type: By default it comes from the class. If it is given, the class need not have the path.
        help: Its description.
        wide: Only `kubectl get -o wide` shows it.
        format: A hint for clients, as in a CRD.
    """

    name: str
    json_path: str
    type: ColumnType | None = attrs.field(default=None, kw_only=True)
    help: str | None = attrs.field(default=None, kw_only=True)
    wide: bool = attrs.field(default=False, kw_only=True)
    format: ColumnFormat | None = attrs.field(default=None, kw_only=True)


@attrs.frozen
class Scale:
    """What `kubectl scale` and autoscalers use: `Scale(".spec.replicas", ".status.replicas")`.

    Args:
        spec: The path of the number of replicas that is wanted.
        status: The path of the number that there are.
        selector: The path of text that selects the pods. An autoscaler needs it.
    """

    spec: str
    status: str
    selector: str | None = None


def add_columns_and_scale(
    resource: ResourceNames, columns: list[Column], scale: Scale | None, parts: Mapping[str, Kind]
) -> None:
    """Add both to a resource's names, as a CRD has them. `parts` has the spec and the status."""
    kind = resource["kind"]
    if columns:
        resource["columns"] = [_describe_column(kind, column, parts) for column in columns]
    if scale is not None:
        resource["scale"] = _describe_scale(kind, scale, parts)


def _describe_column(kind: str, column: Column, parts: Mapping[str, Kind]) -> ColumnInfo:
    if not (isinstance(column, Column) and column.name):
        raise DeclarationError(f'{kind}: write each column as Column("Zone", ".spec.zone")')
    subject = f"{kind}: the column {column.name}"
    if not column.json_path.startswith("."):
        raise DeclarationError(f'{subject}: begin its path with a dot, as in ".spec.zone"')
    if column.type is not None:
        check_choice(f"{subject}: type", column.type, get_args(ColumnType))
    if column.format is not None:
        check_choice(f"{subject}: format", column.format, get_args(ColumnFormat))
    try:
        type_name = column.type or type_at(column.json_path, parts)
    except NoSuchPath as error:
        raise DeclarationError(f"{subject}: {error}; mend the path, or give type=") from None
    if type_name is None:
        raise DeclarationError(f"{subject}: no class tells what {column.json_path} is; give type=")
    if type_name == "other":
        type_name = "string"  # The server prints any value in such a column.

    info: ColumnInfo = {"name": column.name, "type": type_name, "jsonPath": column.json_path}
    if column.help:
        info["description"] = column.help
    if column.wide:
        info["priority"] = 1
    if column.format:
        info["format"] = column.format
    return info


def _describe_scale(kind: str, scale: Scale, parts: Mapping[str, Kind]) -> ScaleInfo:
    if not isinstance(scale, Scale):
        raise DeclarationError(f'{kind}: write scale=Scale(".spec.replicas", ".status.replicas")')
    _check_scale_path(kind, scale.spec, [".spec"], "integer", parts)
    _check_scale_path(kind, scale.status, [".status"], "integer", parts)
    info: ScaleInfo = {"specReplicasPath": scale.spec, "statusReplicasPath": scale.status}
    if scale.selector is not None:
        _check_scale_path(kind, scale.selector, [".spec", ".status"], "string", parts)
        info["labelSelectorPath"] = scale.selector
    return info


def _check_scale_path(
    kind: str, path: str, roots: list[str], wanted: str, parts: Mapping[str, Kind]
) -> None:
    subject = f"{kind}: the scale's path {path}"
    found = re.fullmatch(r"(\.\w+)(\.[^.\[\]]+)+", path)
    if not found or found[1] not in roots:
        raise DeclarationError(f"{subject} must lead into {listing(roots)}, with only dots")
    try:
        type_name = type_at(path, parts)
    except NoSuchPath as error:
        raise DeclarationError(f"{subject} leads nowhere: {error}") from None
    if type_name not in (wanted, None):
        declared = "an int" if wanted == "integer" else "a str"
        raise DeclarationError(f"{subject} must lead to {declared}")
