"""Describes the schemas of a CRD as types and objects. It leaves out what flagkit cannot say."""

from __future__ import annotations

import datetime
import json
import re
from typing import Any, Literal

from flagkit.describe.info import ObjectInfo, SettingInfo
from flagkit.describe.type_info import TypeInfo, identity_of
from flagkit.resources.crd.cel import ANYTHING, RULES, Schema
from flagkit.tools.adopt.building import is_supported, type_of
from flagkit.tools.adopt.crd.conditions import are_conditions
from flagkit.tools.adopt.crd.keywords import (
    INT_OR_STRING,
    LIST_KEYS,
    LIST_TYPE,
    MAP_TYPE,
    admits_null,
    simplified,
)
from flagkit.tools.adopt.writer.module import RESERVED
from flagkit.tools.adopt.writer.names import class_name_for, usable_name

_LITERAL: Any = Literal
_CLASSES = {"string": str, "integer": int, "number": float, "boolean": bool}
_ANY: TypeInfo = {"form": "any", "name": "any"}
FREE_FORM: TypeInfo = {"form": "map", "name": "map", "items": [type_of(str), _ANY]}


def setting(path: str, key: str, info: TypeInfo, help: str = "") -> SettingInfo:
    """Describe a field that is required."""
    return {
        "path": path,
        "key": key,
        "help": help,
        "type": info,
        "default": {"state": "required"},
        "flags": [],
        "variables": [],
        "keys": [key],
    }


class SchemaReader:
    """Collects the objects. `names` are the words that lead to a schema, and name its class."""

    def __init__(self) -> None:
        self.objects: dict[str, ObjectInfo] = {}
        self._labels: dict[str, str] = {}  # By the object's fields, so that equal ones share it.

    def object_type(self, schema: Schema, names: list[str]) -> TypeInfo:
        settings: list[SettingInfo] = []
        for key, inner in schema.get("properties", {}).items():
            if not key:  # No field can have an empty key.
                continue
            attribute = _attribute_for(key, taken={field["path"] for field in settings})
            is_required = key in schema.get("required", ())
            settings.append(self._field(attribute, key, inner, is_required, [*names, key]))
        settings.sort(key=lambda field: field["default"]["state"] != "required")

        # `Resource.write` tells the spec from the status by its class, so those share none.
        shape = json.dumps(settings if len(names) > 1 else names, sort_keys=True)
        if shape not in self._labels:
            label = self._labels[shape] = self._label_for(names)
            self.objects[label] = {
                "name": label,
                "help": schema.get("description", ""),
                "hidden": False,
                "settings": settings,
                "sections": [],
                "post_init": False,
            }
        return {"form": "object", "name": self._labels[shape], "object": self._labels[shape]}

    def _label_for(self, names: list[str]) -> str:
        """Return the shortest end of the path that is still free as the name of a class."""
        for start in reversed(range(len(names))):
            label = class_name_for(" ".join(names[start:]))
            if label not in self.objects and label not in RESERVED:
                return label
        return f"{label}{len(self.objects)}"

    def _field(
        self, attribute: str, key: str, schema: Schema, is_required: bool, names: list[str]
    ) -> SettingInfo:
        help = schema.get("description", "")
        info = self._type(schema | {"description": ""}, names)  # The field has the help.
        has_default = "default" in schema
        if info["form"] == "any":  # Only an item can be of any type.
            info = FREE_FORM.copy()
            has_default = isinstance(schema.get("default"), dict)
        field = setting(attribute, key, info, help)
        if has_default:
            field["default"] = {"state": "value", "data": schema["default"]}
        elif not is_required:
            field["default"] = {"state": "none", "data": None}
            info["optional"] = True
        elif info["form"] == "object" and not is_required_anyway(schema):
            field["must_be_given"] = True
        return field

    def _type(self, original: Schema, names: list[str]) -> TypeInfo:
        schema = simplified(original)
        if schema.get(INT_OR_STRING):
            members = [_single(schema | {"type": name}) for name in ("integer", "string")]
            info: TypeInfo = {"form": "union", "name": "int or string", "items": members}
        elif schema.get("type") in _CLASSES:
            info = _single(schema)
        elif schema.get("type") == "array":
            info = self._list(schema, names)
        elif "properties" in schema:
            info = self.object_type(schema, names)
        elif schema.get("type") != "object":
            return _ANY.copy()
        elif schema.get("additionalProperties") or ANYTHING in schema:
            info = self._map(schema, names)
        else:
            info = self.object_type(schema, names)
        if admits_null(original):
            info["optional"] = True
        if schema.get(MAP_TYPE) == "atomic" and info["form"] in ("map", "object"):
            info["atomic"] = True
        if RULES in schema:
            info["rules"] = schema[RULES]
        return info

    def _list(self, schema: Schema, names: list[str]) -> TypeInfo:
        if are_conditions(schema):
            return {"form": "list", "name": "conditions", "identity": "Conditions", "items": [_ANY]}
        item = self._type(schema.get("items", {}), _names_of_item(names))
        info: TypeInfo = {"form": "list", "name": "list", "items": [item]}
        if schema.get(LIST_TYPE) == "set" and identity_of(item) in ("str", "int", "choice"):
            info["unique"] = True
        if schema.get(LIST_TYPE) == "map" and item["form"] == "object":
            info["list_key"] = schema.get(LIST_KEYS, [])
        info["constraints"] = _lengths(schema, "Items")
        return info

    def _map(self, schema: Schema, names: list[str]) -> TypeInfo:
        item = self._type(schema.get("additionalProperties") or {}, _names_of_item(names))
        limits = _lengths(schema, "Properties")
        return {"form": "map", "name": "map", "items": [type_of(str), item], "constraints": limits}


def is_required_anyway(schema: Schema) -> bool:
    """Say whether flagkit's CRD requires an object with no default, without being asked to."""
    fields = schema.get("properties", {})
    needed = [key for key in schema.get("required", ()) if key and key in fields]
    return bool(schema.get(RULES)) or any("default" not in fields[key] for key in needed)


def _single(schema: Schema) -> TypeInfo:
    cls = _CLASSES[schema["type"]]
    choices = tuple(value for value in schema.get("enum", ()) if type(value) is cls)
    if choices and cls is not float and is_supported(_LITERAL[choices]):
        return type_of(_LITERAL[choices])

    limits: dict[str, Any] = {}
    if cls is str:
        limits = _lengths(schema, "Length")
        if "pattern" in schema and is_supported(str, pattern=schema["pattern"]):
            limits["pattern"] = schema["pattern"]
        if schema.get("format") == "date-time" and not limits:
            return type_of(datetime.datetime)
    elif cls is not bool:
        if "minimum" in schema:
            limits["above" if "exclusiveMinimum" in schema else "min"] = schema["minimum"]
        if "maximum" in schema:
            limits["below" if "exclusiveMaximum" in schema else "max"] = schema["maximum"]
        if cls is int:  # Its limits must be whole too.
            limits = {name: limit for name, limit in limits.items() if type(limit) is int}
        if cls is int and type(schema.get("multipleOf")) is int and schema["multipleOf"] > 0:
            limits["multiple_of"] = schema["multipleOf"]
    info = type_of(cls)
    info["constraints"] = limits
    return info


def _lengths(schema: Schema, noun: str) -> dict[str, Any]:
    keywords = {"min_length": f"min{noun}", "max_length": f"max{noun}"}
    return {name: schema[keyword] for name, keyword in keywords.items() if keyword in schema}


def _attribute_for(key: str, taken: set[str]) -> str:
    """Return a name in snake case: `podCIDRs` gives `pod_cidrs`, and `TLSMode` gives `tls_mode`."""
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s(?![a-z]))[a-z])", "_", key)
    name = wish = usable_name(words.lower().strip("_"))
    number = 1
    while name in taken:
        number += 1
        name = f"{wish}_{number}"
    return name


def _names_of_item(names: list[str]) -> list[str]:
    """An item's class is named in the singular. Only a name depends on this, so it may be rough."""
    *outer, last = names
    for plural, singular in [("ies", "y"), ("sses", "ss"), ("ches", "ch"), ("ss", "ss"), ("s", "")]:
        if last.endswith(plural) and not last.endswith(("us", "tls")):
            return [*outer, last.removesuffix(plural) + singular]
    return names
