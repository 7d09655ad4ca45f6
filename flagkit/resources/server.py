"""The form that a single value has in a custom resource. The CRD and a strict read both use it."""

from __future__ import annotations

import functools
import re
from typing import Any

from flagkit.base.text import listing
from flagkit.describe.type_info import TypeInfo, choice_values, identity_of
from flagkit.describe.types import describe_type
from flagkit.formats import BARE, NUMBER, Node
from flagkit.kinds import Kind, data_as_text
from flagkit.kinds.constraints import compile_pattern

JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}

# These are narrower than what flagkit reads, so that the server admits nothing that it would
# refuse: no duration is finer than a microsecond, and no number is too long.
_MEASURES: dict[str, dict[str, Any]] = {
    "duration": {
        "pattern": r"^[+-]?(0|([0-9]+((\.[0-9]{1,3})?(h|m|ms)|(\.[0-9]{1,6})?s|us|µs))+)$",
        "maxLength": 64,
    },
    "quantity": {
        "pattern": r"^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)"
        r"([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$",
        "maxLength": 64,
    },
    "percent": {"pattern": r"^[0-9]{1,18}%$", "maxLength": 19, "minimum": 0, "maximum": 2**31 - 1},
}

# This is what the server takes for `format: date-time`. It is RFC 3339, which requires a zone.
_DATE_TIME = r"(?ai)\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)"


def server_schema(info: TypeInfo) -> dict[str, Any]:
    """Return a JSON Schema whose `type` is always a list, without the author's constraints."""
    if "table" in info:
        return {"type": ["object"]}
    if "choices" in info:
        values = choice_values(info)
        names = {JSON_TYPES.get(type(value), "string") for value in values}
        return {"type": sorted(names), "enum": values}
    schema = info["schema"] | _MEASURES.get(info.get("measure", ""), {})
    if identity_of(info) == "datetime":
        schema["format"] = "date-time"
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    if sorted(types) == ["number", "string"]:  # Kubernetes has only "int or string".
        types = ["integer", "string"]
    schema["type"] = types
    if info.get("is_path"):
        schema["minLength"] = 1
    return schema


@functools.lru_cache(maxsize=1024)
def _schema_of(kind: Kind) -> dict[str, Any]:
    return server_schema(describe_type(kind))


def server_refusal(kind: Kind, node: Node) -> str | None:
    """Say why the API server would refuse a single value that flagkit reads."""
    if node.style is BARE:
        return None  # It is the key of a map, which is always text.
    schema, text = _schema_of(kind), str(node.value)
    found = "string"
    if node.style is NUMBER:
        found = _json_type_of_number(text)
    types = schema["type"]
    if found not in types and not (found == "integer" and "number" in types):
        return f"the API server takes no {found} here; {_advice(types)}"
    if found != "string":
        return None
    if "enum" in schema and text not in schema["enum"]:
        return f"the API server takes only {listing(map(data_as_text, schema['enum']))}"
    if schema.get("format") == "date-time" and not re.fullmatch(_DATE_TIME, text):
        return "the API server takes only a datetime with a zone, such as 2030-01-31T09:00:00Z"
    is_too_long = "maxLength" in schema and len(text) > schema["maxLength"]
    if not is_too_long and compile_pattern(schema.get("pattern", "")).search(text):
        return None
    return f"the API server does not take this way of writing a {kind.name}"


def _json_type_of_number(text: str) -> str:
    """Return the JSON type of a value that was written without quotes."""
    if text in ("true", "false"):
        return "boolean"
    return "integer" if text.removesuffix(".0").lstrip("-").isdigit() else "number"


def _advice(types: list[str]) -> str:
    if types == ["object"]:
        return "write it as a table"
    return "put it in quotes" if "string" in types else "write it without quotes"
