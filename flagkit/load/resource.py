"""Loads a custom resource's spec, by the steps that load any object."""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any

from flagkit.base import limits
from flagkit.base.location import LoadContext, Location
from flagkit.formats import TOO_MANY, Malformed, Node, to_nodes, too_deep


def resource_location(strict: bool) -> Location:
    """Return the location of a whole resource. Its context has no disk and no variables."""
    context = LoadContext()
    context.is_resource, context.is_strict = True, strict
    return Location(context, verbatim=True)


def spec_nodes(data: Any) -> Node:
    """Raise Malformed unless the data is JSON data, within the limits of a config file."""
    characters = values = 0
    level = [data]
    for _ in range(limits.DEPTH + 1):
        below: list[Any] = []
        for value in level:
            if isinstance(value, str):
                characters += len(value)
            elif isinstance(value, Mapping):
                characters += sum(len(key) for key in value if isinstance(key, str))
                below += value.values()
            elif isinstance(value, (list, tuple)):
                below += value
            elif not (value is None or isinstance(value, (int, float, datetime.date))):
                raise Malformed(f"holds a {type(value).__name__}, which is not JSON data")
            if values + len(below) > limits.VALUES:
                raise Malformed(TOO_MANY)
        if characters > limits.FILE_BYTES:
            size = limits.FILE_BYTES // limits.MIB
            raise Malformed(f"holds more than the limit of {size} MiB of text")
        if not below:
            return to_nodes(data)
        values, level = values + len(below), below
    raise too_deep()
