"""The schemas of objects, lists and maps in a CRD. Single values are in `values.py`."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from flagkit.base.text import listing
from flagkit.describe.info import (
    FieldInfo,
    GroupInfo,
    ProgramInfo,
    SectionInfo,
    SettingInfo,
    data_of,
)
from flagkit.describe.type_info import TypeInfo, identity_of
from flagkit.formats.writers import unwritable
from flagkit.render import phrases
from flagkit.resources.crd import cel, declared, values
from flagkit.resources.crd.cel import ANYTHING, Schema, Test, visible_name
from flagkit.resources.crd.tagged import tagged_union
from flagkit.resources.crd.values import about, add_key_rules, nullable
from flagkit.values.gates import GROUPS

_ONE_IS_REQUIRED = "required, but not set; set "


class SchemaWriter:
    """Writes the schema of a spec or of a status.

    In each method, `patch` is true inside a map that is merged with its default. There, a missing
    key keeps the default's value and null does not. So the server must neither fill in a default
    nor drop a null.
    """

    def __init__(self, program: ProgramInfo, is_status: bool) -> None:
        self.is_status = is_status
        self.objects = program["objects"]
        self._enclosing: list[str] = []  # These are the objects around the one being written.
        self._forms: dict[str, Callable[[TypeInfo, bool], Schema]] = {
            "single": lambda info, patch: values.single(info),
            "union": lambda info, patch: values.union(info),
            "list": self._list,
            "tuple": self._tuple,
            "map": self._map,
            "object": self._object,
            "tagged": self._tagged,
            "gates": self._gates,
            "any": lambda info, patch: {ANYTHING: True, "nullable": True},
        }

    def schema_of(self, info: TypeInfo, patch: bool = False) -> Schema:
        schema = self._without_null(info, patch)
        return nullable(schema) if info.get("optional") else schema

    def _without_null(self, info: TypeInfo, patch: bool) -> Schema:
        return _as_declared(self._forms[info["form"]](info, patch), info)

    # Objects

    def _object(self, info: TypeInfo, patch: bool) -> Schema:
        if info["object"] in self._enclosing:  # A CRD cannot refer to a part of itself.
            schema = {"type": "object", ANYTHING: True}
            cel.leave_unchecked(schema, f"a {info['name']} inside a {info['name']}")
            return schema
        shape = self.objects[info["object"]]
        self._enclosing.append(info["object"])
        schema = about(shape["help"]) | self._group(shape, patch, has_defaults=not patch)
        self._enclosing.pop()
        return schema

    def _group(self, group: GroupInfo, patch: bool, has_defaults: bool) -> Schema:
        properties: dict[str, Schema] = {}
        required = []
        for field in _fields_of(group):
            # A converter would run on a default that is converted already.
            may_default = has_defaults and "converter" not in field.get("code", ())
            schema, is_required = self._field(field, patch, may_default)
            if "exclusive" in field:
                schema.pop("default", None)  # The server would fill it in beside its rival.
            if field.get("immutable"):
                schema[declared.IMMUTABLE] = True
                if field["default"]["state"] not in ("none", "required"):
                    schema[declared.HAS_DEFAULT] = True
            properties[field["key"]] = schema
            if is_required:
                required.append(field["key"])

        exclusive_groups: dict[str, list[str]] = {}
        always_required = []
        for field in _fields_of(group):
            if "exclusive" in field:
                exclusive_groups.setdefault(field["exclusive"], []).append(field["key"])
            elif field["key"] in required:
                always_required.append(field["key"])

        schema = {"type": "object"}
        if always_required:
            schema["required"] = always_required
        schema["properties"] = properties
        for keys in exclusive_groups.values():
            _add_exclusive_rules(schema, keys, [key for key in keys if key in required])
        return schema

    def _field(self, field: Any, patch: bool, may_default: bool) -> tuple[Schema, bool]:
        """Return the schema of a setting or a section, and whether it is required."""
        state = field["default"]["state"]
        if "type" in field:
            schema = self._setting(field, patch, may_default)
            is_optional = "optional" in field["type"]
            is_required = state == "required"
        else:
            schema = self._section(field, patch, may_default)
            is_optional = "optional" in field
            is_required = _is_required(field, schema)
        if is_optional and self.is_status and not patch:
            # A merge patch writes None by removing the key. The server must not refuse that, or
            # put a default in its place.
            schema.pop("default", None)
            return schema, False
        # Null is kept only where it means something else than a missing key does.
        if (is_optional and state != "none") or (patch and not is_required):
            schema = nullable(schema)
        return schema, is_required

    def _setting(self, setting: SettingInfo, patch: bool, may_default: bool) -> Schema:
        info, default = setting["type"], setting["default"]
        merges = setting.get("merges", False)
        if merges and not patch and info["form"] == "map" and data_of(default) == {}:
            schema = _as_declared(self._map(info, patch=True, starts_empty=True), info)
        else:
            schema = self._without_null(info, patch or merges)
        data = default.get("data")
        if may_default and not merges and _can_be_default(data):
            schema["default"] = data
        if info["form"] == "single" and "measure" in info:
            # Its limits are rules, which `kubectl explain` does not show.
            return _described(schema, setting, phrases.constraints(info))
        return _described(schema, setting)

    def _section(self, section: SectionInfo, patch: bool, may_default: bool) -> Schema:
        schema = _as_declared(self._group(section, patch, may_default), section)
        if (
            may_default
            and section["default"]["state"] == "value"
            and not _is_required(section, schema)
        ):
            schema["default"] = {}  # The server then fills in the defaults inside it.
            if declared.OWN_RULES in schema:  # It tries the rules on the default as it is written.
                schema["default"] = _filled(schema, {})
        return _described(schema, section)

    def _tagged(self, info: TypeInfo, patch: bool) -> Schema:
        groups = [self.objects[member["object"]] for member in info["items"]]
        return tagged_union(info, groups, [self._object(member, patch) for member in info["items"]])

    # Lists and maps

    def _list(self, info: TypeInfo, patch: bool) -> Schema:
        item = self.schema_of(info["items"][0])
        schema: Schema = {"type": "array", "items": item} | _lengths(info, "Items")
        if "list_key" in info and all(_can_be_key(item, key) for key in info["list_key"]):
            schema["x-kubernetes-list-type"] = "map"
            schema["x-kubernetes-list-map-keys"] = info["list_key"]
        elif "list_key" in info:
            keys = listing(info["list_key"], "and")
            cel.leave_unchecked(schema, f"that its items differ in {keys}")
        elif info.get("unique") and _can_be_in_set(info["items"][0], item):
            schema["x-kubernetes-list-type"] = "set"
        elif info.get("unique") and schema.get("minItems", 0) > 1:
            cel.leave_unchecked(schema, "how many different items it has")
        return schema

    def _tuple(self, info: TypeInfo, patch: bool) -> Schema:
        first, *others = [self.schema_of(item) for item in info["items"]]
        size = len(info["items"])
        schema = {"type": "array", "items": first, "minItems": size, "maxItems": size}
        if any(other != first for other in others):
            schema["items"] = {ANYTHING: True, "nullable": True}
            cel.leave_unchecked(schema, "its items, since they are of different types")
        return schema

    def _map(self, info: TypeInfo, patch: bool, starts_empty: bool = False) -> Schema:
        """With `starts_empty`, it is merged with an empty map, so it has only the given keys."""
        key, item = info["items"]
        is_patch = patch and not starts_empty
        schema: Schema = {"type": "object"}
        if not is_patch:
            schema |= _lengths(info, "Properties")
        elif "constraints" in info:
            cel.leave_unchecked(schema, "its length, which is known only after the merge")
        if item["form"] == "any":
            declared.leave_out({declared.OWN_RULES: item.get("rules", ())}, schema)
            schema[ANYTHING] = True
            if patch and "minProperties" in schema:
                cel.leave_unchecked(schema, "its length, which is known only after the merge")
        else:
            inner = self._without_null(item, patch)
            may_be_null = is_patch or (item.get("optional") and not patch)
            schema["additionalProperties"] = nullable(inner) if may_be_null else inner
        add_key_rules(schema, key)
        return schema

    def _gates(self, info: TypeInfo, patch: bool) -> Schema:
        """A gate has no default here, since that would outrank AllAlpha and AllBeta."""
        properties: dict[str, Schema] = {}
        for gate in info["gates"]:
            schema = about(f"{gate['help']} ({phrases.gate_notes(gate)})".strip())
            schema["type"] = "boolean"
            if gate["locked"]:
                schema["enum"] = [gate["default"]]
            properties[gate["name"]] = schema
        for name in GROUPS:
            properties[name] = {"type": "boolean"}
        return {"type": "object", "properties": properties}


def _is_required(section: SectionInfo, schema: Schema) -> bool:
    if section.get("must_be_given"):
        return True
    return section["default"]["state"] == "value" and needs_content(schema)


def _as_declared(schema: Schema, info: TypeInfo | SectionInfo) -> Schema:
    """Add what the author asks of the server alone."""
    if info.get("atomic"):
        schema = schema | {"x-kubernetes-map-type": "atomic"}
    rules = info.get("rules")
    if not rules:
        return schema
    marks = {declared.OWN_RULES: rules}
    if cel.is_visible(schema):
        return schema | marks
    declared.leave_out(marks, schema)  # The server refuses a rule on a value that has no type.
    return schema


def _filled(schema: Schema, data: Any) -> Any:
    """Return an object with the defaults that the server would fill in."""
    if not (isinstance(data, dict) and "properties" in schema):
        return data
    filled = dict(data)
    for key, inner in schema["properties"].items():
        if key in data or "default" in inner:
            filled[key] = _filled(inner, data.get(key, inner.get("default")))
    return filled


def _can_be_key(item: Schema, key: str) -> bool:
    """The server wants each item to have the key, if only by a default of the CRD."""
    schema = item.get("properties", {}).get(key)
    if schema is None or "nullable" in schema:
        return False
    return key in item.get("required", ()) or "default" in schema


def _can_be_in_set(info: TypeInfo, schema: Schema) -> bool:
    """The server compares items as they are written, so each value must have one spelling."""
    if schema.get("type") not in ("string", "integer") or "nullable" in schema:
        return False
    return identity_of(info) in ("str", "int") or "enum" in schema


def _can_be_default(data: Any) -> bool:
    """Plain `kubectl apply` drops the nulls of a CRD too, which would change such a default."""
    return not _holds_null(data) and not any(unwritable(data, "json"))


def _holds_null(data: Any) -> bool:
    if isinstance(data, dict):
        return any(map(_holds_null, data.values()))
    if isinstance(data, list):
        return any(map(_holds_null, data))
    return data is None


def _fields_of(group: GroupInfo) -> list[FieldInfo]:
    fields: list[FieldInfo] = [*group["settings"], *group["sections"]]
    return [field for field in fields if "key" in field]


def _add_exclusive_rules(schema: Schema, keys: list[str], required: list[str]) -> None:
    """A false bool does not count as set. A required key is not needed if a rival is set."""
    is_present: dict[str, Test] = {}
    is_set: dict[str, Test] = {}
    for key in keys:
        name = visible_name(schema, key)
        if not name:
            cel.leave_unchecked(schema, f"that only one of {listing(keys, 'and')} is set")
            return
        is_present[key] = cel.has(name)
        if schema["properties"][key].get("type") == "boolean":
            is_set[key] = is_present[key] & Test(name, cost=2)
        else:
            is_set[key] = is_present[key]

    for first, second in itertools.combinations(keys, 2):
        message = f"{first} cannot be set together with {second}; keep one"
        cel.add_rule(schema, ~(is_set[first] & is_set[second]), message)
    if required:
        has_required = cel.all_of(is_present[key] for key in required)
        # If only one key is required, `has_required` tests it already.
        others = [is_set[key] for key in keys if required != [key]]
        test = cel.any_of([has_required, *others])
        cel.add_rule(schema, test, f"{_ONE_IS_REQUIRED}{listing(keys)}")


def needs_content(schema: Schema) -> bool:
    """Say whether the server would refuse an empty object."""
    messages = [rule["message"] for rule in schema.get(cel.RULES, ())]
    return "required" in schema or any(text.startswith(_ONE_IS_REQUIRED) for text in messages)


def _lengths(info: TypeInfo, noun: str) -> Schema:
    """Return the limits on a length. `noun` is "Items" for a list, and "Properties" for a map."""
    keywords = {"min_length": f"min{noun}", "max_length": f"max{noun}"}
    return {keywords[name]: limit for name, limit in info.get("constraints", {}).items()}


def _described(schema: Schema, field: FieldInfo, limits: str = "") -> Schema:
    """Put a description first in a schema. The field's help outranks that of its class."""
    class_help = schema.pop("description", "")
    parts = [field["help"] or class_help]
    if limits:
        parts.append(f"({limits})")
    if "deprecated" in field:
        parts.append(f"(deprecated: {field['deprecated']})")
    return about(" ".join(part for part in parts if part)) | schema
