"""Checks that the parts of a CRD have the right types, so that the readers can rely on them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from flagkit.base.text import dotted, shorten

# A shape is a type, a list of one shape, or a table of shapes. In a table, "*" stands for any key,
# and a key that ends in "!" is required.
_NUMBER = (int, float)
_CLASSES: dict[str, Any] = {
    **dict.fromkeys(["integer", "number"], _NUMBER),
    "string": str,
    "boolean": bool,
    "array": list,
    "object": dict,
}
_SCHEMA: dict[str, Any] = {
    **dict.fromkeys(["type", "description", "format", "pattern"], str),
    **dict.fromkeys(["minimum", "maximum", "multipleOf"], _NUMBER),
    **dict.fromkeys(["minLength", "maxLength", "minItems", "maxItems"], int),
    **dict.fromkeys(["minProperties", "maxProperties"], int),
    "required": [str],
    "enum": list,
    "allOf": [dict],
    "x-kubernetes-list-map-keys": [str],
    "x-kubernetes-validations": [{"rule!": str}],
}
_SCHEMA |= {"properties": {"*": _SCHEMA}, "items": _SCHEMA, "additionalProperties": _SCHEMA}
_VERSION = {
    "name!": str,
    "schema!": {"openAPIV3Schema!": _SCHEMA},
    "additionalPrinterColumns": [{"name!": str, "jsonPath!": str, "type!": str}],
    "subresources": {"scale": {"specReplicasPath!": str, "statusReplicasPath!": str}},
}
_DEFINITION = {
    "metadata": {"labels": {"*": str}, "annotations": {"*": str}},
    "spec!": {
        "group!": str,
        "scope!": str,
        "names!": {"kind!": str, "plural!": str, "shortNames": [str], "categories": [str]},
        "versions!": [_VERSION],
    },
}


def fault_in(definition: dict[str, Any]) -> str | None:
    """Return the first reason why this is no CRD, if there is one."""
    if fault := next(_faults(definition, _DEFINITION, ""), None):
        return fault
    if not any(version.get("storage") for version in definition["spec"]["versions"]):
        return "no version has storage: true"
    return None


def _fits(value: Any, schema: Any) -> bool:
    """Say whether a default has the type that its schema gives, at every depth."""
    if value is None or not isinstance(schema, dict):
        return True
    if not isinstance(value, _CLASSES.get(str(schema.get("type")), object)):
        return False
    if isinstance(value, list):
        return all(_fits(item, schema.get("items")) for item in value)
    if isinstance(value, dict):
        listed, other = schema.get("properties"), schema.get("additionalProperties")
        listed = listed if isinstance(listed, dict) else {}
        return all(_fits(part, listed.get(key, other)) for key, part in value.items())
    return True


def _faults(data: Any, shape: Any, path: str) -> Iterator[str]:
    if isinstance(data, bool) and path.endswith(".additionalProperties"):
        return
    cls: Any = type(shape) if isinstance(shape, (dict, list)) else shape
    if not isinstance(data, cls):
        yield f"{shorten(path, 300)} has the wrong type"
    elif isinstance(shape, list):
        for index, item in enumerate(data):
            yield from _faults(item, shape[0], f"{path}[{index}]")
    elif isinstance(shape, dict):
        if shape is _SCHEMA and "default" in data and not _fits(data["default"], data):
            yield f"{shorten(path, 300)}.default has the wrong type"
        for key in shape:
            if key.endswith("!") and key[:-1] not in data:
                yield f"{shorten(dotted(path, key[:-1]), 300)} is missing"
        for key, part in data.items():
            inner = shape.get(key) or shape.get(f"{key}!") or shape.get("*", object)
            yield from _faults(part, inner, dotted(path, key))
