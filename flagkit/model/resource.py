"""The names of a custom resource."""

from __future__ import annotations

from typing import TypedDict


class ResourceNames(TypedDict):
    """They are a plain dict, since a snapshot holds them as they are."""

    group: str
    version: str
    kind: str
    plural: str
    short_names: list[str]
    scope: str
