"""What a custom resource has besides its spec and its status.

All of it is plain data, since a snapshot holds it as it is. A class whose name begins with `_Every`
has the keys that are always there, and its subclass has those that are missing when empty.
"""

from __future__ import annotations

from typing import Any, TypedDict


class _EveryColumn(TypedDict):
    name: str
    type: str
    jsonPath: str


class ColumnInfo(_EveryColumn, total=False):
    """A column of `kubectl get`, with the keys that a CRD gives it."""

    description: str
    priority: int
    format: str


class _EveryScale(TypedDict):
    specReplicasPath: str
    statusReplicasPath: str


class ScaleInfo(_EveryScale, total=False):
    """The scale subresource, with the keys that a CRD gives it."""

    labelSelectorPath: str


class _EveryResource(TypedDict):
    group: str
    version: str
    kind: str
    plural: str
    short_names: list[str]
    scope: str


class ResourceNames(_EveryResource, total=False):
    singular: str  # This is missing if it is the kind in lower case.
    list_kind: str  # This is missing if it is the kind and "List".
    categories: list[str]
    labels: dict[str, str]  # These and the annotations belong to the CRD itself.
    annotations: dict[str, str]
    columns: list[ColumnInfo]
    scale: ScaleInfo
    requires_spec: bool  # This is missing if the spec's own fields and rules decide.
    root_rules: list[dict[str, Any]]  # The CEL rules on the whole object.


def singular_of(resource: ResourceNames) -> str:
    return resource.get("singular", resource["kind"].lower())


def list_kind_of(resource: ResourceNames) -> str:
    return resource.get("list_kind", resource["kind"] + "List")
