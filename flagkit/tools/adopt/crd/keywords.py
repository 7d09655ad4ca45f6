"""Gives a schema's keywords one spelling, so that two schemas that mean the same are equal."""

from __future__ import annotations

import math
import re

from flagkit.kinds.constraints import compile_pattern
from flagkit.resources.crd.cel import ANYTHING, RULES, Schema

INT_OR_STRING = "x-kubernetes-int-or-string"
LIST_KEYS = "x-kubernetes-list-map-keys"
LIST_TYPE = "x-kubernetes-list-type"
MAP_TYPE = "x-kubernetes-map-type"

_ONLY_DOCS = ("title", "example", "externalDocs")
_USUAL = {
    **dict.fromkeys(["nullable", "uniqueItems", "exclusiveMinimum", "exclusiveMaximum"], False),
    **dict.fromkeys(["minLength", "minItems", "minProperties"], 0),
    ANYTHING: False,
    INT_OR_STRING: False,
    LIST_TYPE: "atomic",
    MAP_TYPE: "granular",
    "pattern": "",
    "properties": {},
    "required": [],
    RULES: [],
}
# The server ignores each of these keywords, unless the value has one of the types.
_TYPES_OF_KEYWORDS = {
    **dict.fromkeys(["minLength", "maxLength", "pattern"], ("string",)),
    **dict.fromkeys(["minimum", "maximum", "multipleOf"], ("integer", "number")),
    **dict.fromkeys(["minItems", "maxItems"], ("array",)),
    **dict.fromkeys(["minProperties", "maxProperties"], ("object",)),
}
# Kubernetes 1.34 checks these formats, whatever their dashes. It ignores others, such as int32.
_CHECKED_FORMATS = (
    *("bsonobjectid", "uri", "email", "hostname", "ipv4", "ipv6", "cidr", "mac", "byte"),
    *("uuid", "uuid3", "uuid4", "uuid5", "isbn", "isbn10", "isbn13", "creditcard", "ssn"),
    *("hexcolor", "rgbcolor", "date", "duration", "datetime", "k8sshortname", "k8slongname"),
)


def admits_null(original: Schema) -> bool:
    """The server refuses null by any `enum`, even one that has it. It skips `allOf` for null."""
    return bool(original.get("nullable")) and "enum" not in original


def simplified(original: Schema) -> Schema:
    """Return the schema without the keywords that have no effect. Its parts stay as they are."""
    schema = {
        keyword: value
        for keyword, value in original.items()
        if keyword not in _ONLY_DOCS and (keyword not in _USUAL or value != _USUAL[keyword])
    }
    if schema.get(INT_OR_STRING):
        if schema.get("anyOf") == [{"type": "integer"}, {"type": "string"}]:
            del schema["anyOf"]
        schema.pop("type", None)  # The server lets it outrank the type.
    for keyword, types in _TYPES_OF_KEYWORDS.items():
        if "type" in schema and schema["type"] not in types:
            schema.pop(keyword, None)
    if schema.get("format", "").replace("-", "") not in _CHECKED_FORMATS:
        schema.pop("format", None)
    if schema.get("additionalProperties") in (True, {ANYTHING: True}):
        del schema["additionalProperties"]
        schema[ANYTHING] = True
    if schema.get("type") not in (None, "object"):
        schema.pop(ANYTHING, None)
    if schema.get("type") == "integer":
        _simplify_bounds(schema)
    _simplify_choices(schema)
    return schema


def _simplify_bounds(schema: Schema) -> None:
    """An integer's whole bounds can always be inclusive."""
    for bound, step in [("minimum", 1), ("maximum", -1)]:
        if bound in schema and schema[bound] % 1 == 0:
            schema[bound] = int(schema[bound])
            if schema.pop(f"exclusive{bound.title()}", False):
                schema[bound] += step


def _simplify_choices(schema: Schema) -> None:
    """Limits on text add nothing to a list of choices, once those that break them are out."""
    parts = schema.get("allOf", [])
    if parts and all(part.keys() == {"enum"} for part in parts):
        first, *others = [part["enum"] for part in [schema, *schema.pop("allOf")] if "enum" in part]
        schema["enum"] = [value for value in first if all(value in other for other in others)]
    if "enum" not in schema or schema.get("type") != "string":
        return
    try:
        pattern = compile_pattern(schema.get("pattern", ""))
    except (re.error, ValueError):
        return
    schema.pop("pattern", None)
    shortest, longest = schema.pop("minLength", 0), schema.pop("maxLength", math.inf)
    words = dict.fromkeys(word for word in schema["enum"] if isinstance(word, str))
    schema["enum"] = [w for w in words if shortest <= len(w) <= longest and pattern.search(w)]
