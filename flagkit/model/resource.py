"""The names of a custom resource."""

from __future__ import annotations

from typing import TypedDict


class ResourceNames(TypedDict):
    group: str
    version: str
    kind: str
    plural: str
    short_names: list[str]
    scope: str
