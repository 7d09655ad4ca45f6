"""The JSON Schema of a single value, with every way of writing it that the loader reads."""

from __future__ import annotations

import json
import re
from typing import Any

from flagkit.describe.type_info import TypeInfo
from flagkit.formats.go import BOOL_WORDS
from flagkit.kinds import data_as_text
from flagkit.render.patterns import in_any_case, text_pattern

Schema = dict[str, Any]

_BLANK = r"^\s*$"
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number"}


def single(info: TypeInfo) -> Schema:
    """Any value may be given as text. `helm --set` does so with every fraction."""
    schema, pattern = dict(info["schema"]), text_pattern(info)
    if "enum" in schema:
        return choice(schema["enum"])
    if schema.get("type") == "boolean":
        return boolean([False, True])
    if pattern:
        schema = with_type(schema, "string") | {"pattern": pattern}
    if info.get("measure") == "duration" and "unit" not in info:  # Only 0 needs no unit.
        return {"anyOf": [schema, {"enum": [0]}]}
    if "table" in info:
        return {"anyOf": [schema, _lenient_table(info["table"])]}
    return schema


def _lenient_table(schema: Schema) -> Schema:
    """Return the schema of a table that stands for a single value, with what else is read in it."""
    if "enum" in schema:
        return choice(schema["enum"])
    schema = dict(schema)
    for key in ("items", "additionalProperties"):
        if schema.get(key):
            schema[key] = _lenient_table(schema[key])
    if "properties" in schema:
        inner = schema["properties"].items()
        schema["properties"] = {key: or_null(_lenient_table(part)) for key, part in inner}
    return with_type(schema, "string")


def choice(values: list[Any]) -> Schema:
    """The enum is for an editor to offer. The pattern is for a choice in another case."""
    words = [data_as_text(value) for value in values]
    accepted = list(values)
    for word in words:
        # Without quotes, a choice such as "1" or "true" arrives as a number or a boolean.
        if re.fullmatch("(?i)0|-?[1-9][0-9]{0,14}|true|false", word):
            accepted.append(json.loads(word.lower()))
    # Duplicates are found by their JSON, because to Python 1 and True are equal.
    by_json = {data_as_text([value]): value for value in accepted}
    return {"anyOf": [{"enum": list(by_json.values())}, _text_of(words)]}


def boolean(values: list[bool]) -> Schema:
    words = [word for word, value in BOOL_WORDS.items() if value in values]
    numbers = [1 if value else 0 for value in values]
    return {"anyOf": [{"enum": [*values, *numbers]}, _text_of(words)]}


def _text_of(words: list[str]) -> Schema:
    return {"type": "string", "pattern": rf"^\s*({in_any_case(words)})\s*$"}


def single_types(schema: Schema) -> list[str]:
    """Return the types of the numbers and booleans that a schema accepts."""
    if not {"type", "enum", "anyOf"} & schema.keys():
        return list(_JSON_TYPES.values())  # The schema accepts anything.
    found = set(_types(schema))
    for value in schema.get("enum", ()):
        if type(value) in _JSON_TYPES:
            found.add(_JSON_TYPES[type(value)])
    for member in schema.get("anyOf", ()):
        found.update(single_types(member))
    return [name for name in _JSON_TYPES.values() if name in found]


def _types(schema: Schema) -> list[str]:
    types = schema.get("type", [])
    return types if isinstance(types, list) else [types]


def with_type(schema: Schema, name: str) -> Schema:
    return schema if name in _types(schema) else schema | {"type": [*_types(schema), name]}


def or_text(schema: Schema, pattern: str) -> Schema:
    """Also accept text that matches the pattern."""
    return with_type(schema, "string") | {"pattern": pattern}


def _either(schema: Schema, other: Schema) -> Schema:
    if "anyOf" in schema:
        return schema if other in schema["anyOf"] else schema | {"anyOf": [*schema["anyOf"], other]}
    return {"anyOf": [schema, other]}


def or_blank(schema: Schema) -> Schema:
    """Also accept text that is empty or only white space."""
    # One flat schema gives a clearer message than `anyOf` does.
    if "type" in schema and "string" not in _types(schema):
        return or_text(schema, _BLANK)
    if schema.get("pattern", "").startswith(r"^\s*") and "minLength" not in schema:
        return schema | {"pattern": f"{_BLANK}|{schema['pattern']}"}
    is_limited = {"pattern", "minLength", "anyOf", "allOf"} & schema.keys()
    return _either(schema, {"type": "string", "pattern": _BLANK}) if is_limited else schema


def or_null(schema: Schema) -> Schema:
    """Also accept null. A schema that names no type and no members does so already."""
    if "type" in schema:
        return with_type(schema, "null")
    return _either(schema, {"type": "null"}) if {"anyOf", "allOf"} & schema.keys() else schema
