"""A custom resource's CustomResourceDefinition.

Whatever its schema admits, `Resource.read` must accept, with the same result before and after the
server fills in the defaults. What the schema cannot check gets a notice.
"""

from __future__ import annotations

import functools
import itertools
import json
import operator
import re
from collections.abc import Callable
from typing import Any

from flagkit.base.text import escape, listing
from flagkit.describe.checksum import UNSIGNED
from flagkit.describe.info import (
    FieldInfo,
    GroupInfo,
    ProgramInfo,
    SectionInfo,
    SettingInfo,
    data_of,
)
from flagkit.describe.type_info import TypeInfo, identity_of
from flagkit.formats.writers import HELM_MARK, to_yaml, unwritable
from flagkit.render import phrases
from flagkit.resources.crd import cel, values
from flagkit.resources.crd.cel import Schema, Test, visible_name
from flagkit.resources.crd.tagged import tagged_union
from flagkit.resources.crd.values import ANYTHING, about, add_key_rules, nullable
from flagkit.values.gates import GROUPS

_NOTICE = "# The API server does not check "
_ONE_IS_REQUIRED = "required, but not set; set "


def render(program: ProgramInfo) -> str:
    names = program["resource"]
    parts = {
        part["path"]: _Writer(program, is_status=part["path"] == "status").type(part["type"])
        for part in program["settings"]
    }
    if "status" in parts:
        parts["status"][ANYTHING] = True  # kopf keeps its progress and handlers' results there.
    root: Schema = about(parts["spec"].get("description", "")) | {"type": "object"}
    if _needs_content(parts["spec"]):
        root["required"] = ["spec"]
    else:
        parts["spec"]["default"] = {}
    root["properties"] = {
        **{key: {"type": "string"} for key in ("apiVersion", "kind")},
        "metadata": {"type": "object"},
        **parts,
    }
    root = json.loads(json.dumps(root))  # No two places may share a part, since parts are changed.
    notices = cel.fit_to_budget(root)
    version = {"name": names["version"], "served": True, "storage": True}
    version |= {"subresources": {"status": {}}} if "status" in parts else {}
    definition = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{names['plural']}.{names['group']}"},
        "spec": {
            "group": names["group"],
            "scope": names["scope"],
            "names": {
                "kind": names["kind"],
                "plural": names["plural"],
                "singular": names["kind"].lower(),
                **({"shortNames": names["short_names"]} if names["short_names"] else {}),
            },
            "versions": [{**version, "schema": {"openAPIV3Schema": root}}],
        },
    }
    comments = [f"# {UNSIGNED}", *map(_as_comment, notices)]
    return "\n".join([*comments, to_yaml(definition, for_helm=True)])


def _as_comment(notice: str) -> str:
    """Helm reads comments too, and they have no escapes. So its marks are broken by a space."""
    return _NOTICE + re.sub(HELM_MARK, r" \g<0> ", escape(notice))


def notices_in(text: str) -> list[str]:
    return [line[2:] for line in text.split("\n") if line.startswith(_NOTICE)]


class _Writer:
    """In each method, `patch` is true inside a merged map.

    There, a missing key keeps the value below it and null does not. So the server must neither fill
    in a default nor drop a null.
    """

    def __init__(self, program: ProgramInfo, is_status: bool) -> None:
        self.is_status = is_status
        self.objects = program["objects"]
        self._open: list[str] = []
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

    def type(self, info: TypeInfo, patch: bool = False) -> Schema:
        schema = self._forms[info["form"]](info, patch)
        return nullable(schema) if info.get("optional") else schema

    # Objects

    def _object(self, info: TypeInfo, patch: bool) -> Schema:
        if info["object"] in self._open:
            schema = {"type": "object", ANYTHING: True}
            cel.leave_unchecked(schema, f"a {info['name']} inside a {info['name']}")
            return schema
        shape = self.objects[info["object"]]
        self._open.append(info["object"])
        schema = about(shape["help"]) | self._group(shape, patch, has_defaults=not patch)
        self._open.pop()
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
            properties[field["key"]] = schema
            required += [field["key"]] * is_required

        rivals = [field for field in _fields_of(group) if "exclusive" in field]
        alone = [key for key in required if key not in {field["key"] for field in rivals}]
        schema = {
            "type": "object",
            **({"required": alone} if alone else {}),
            "properties": properties,
        }
        for name in dict.fromkeys(field["exclusive"] for field in rivals):
            keys = [field["key"] for field in rivals if field["exclusive"] == name]
            _add_exclusive_rules(schema, keys, [key for key in keys if key in required])
        return schema

    def _field(self, field: Any, patch: bool, may_default: bool) -> tuple[Schema, bool]:
        """Return the schema of a setting or a section, and whether it is required."""
        state = field["default"]["state"]
        if "type" in field:
            schema, is_optional = (
                self._setting(field, patch, may_default),
                "optional" in field["type"],
            )
            is_required = state == "required"
        else:
            schema, is_optional = self._section(field, patch, may_default), "optional" in field
            is_required = state == "value" and _needs_content(schema)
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
            schema = self._map(info, patch=True, starts_empty=True)
        else:
            schema = self._forms[info["form"]](info, patch or merges)
        data = default.get("data")
        if may_default and not merges and _can_be_default(data):
            schema["default"] = data
        limits = phrases.constraints(info) if info["form"] == "single" and "measure" in info else ""
        return _described(schema, setting, limits)

    def _section(self, section: SectionInfo, patch: bool, may_default: bool) -> Schema:
        schema = self._group(section, patch, may_default)
        if may_default and section["default"]["state"] == "value" and not _needs_content(schema):
            schema["default"] = {}  # The server then fills in the defaults inside it.
        return _described(schema, section, "")

    def _tagged(self, info: TypeInfo, patch: bool) -> Schema:
        groups = [self.objects[member["object"]] for member in info["items"]]
        return tagged_union(info, groups, [self._object(member, patch) for member in info["items"]])

    # Lists and maps

    def _list(self, info: TypeInfo, patch: bool) -> Schema:
        item = self.type(info["items"][0])
        schema: Schema = {"type": "array", "items": item} | _lengths(info, "Items")
        if (
            info.get("unique")
            and item.get("type") in ("string", "integer")
            and (identity_of(info["items"][0]) in ("str", "int") or "enum" in item)
            and "nullable" not in item
        ):
            schema["x-kubernetes-list-type"] = "set"
        elif info.get("unique") and schema.get("minItems", 0) > 1:
            cel.leave_unchecked(schema, "how many different items it has")
        return schema

    def _tuple(self, info: TypeInfo, patch: bool) -> Schema:
        first, *others = (self.type(item) for item in info["items"])
        size = len(info["items"])
        schema = {"type": "array", "items": first, "minItems": size, "maxItems": size}
        if any(other != first for other in others):
            schema["items"] = {ANYTHING: True, "nullable": True}
            cel.leave_unchecked(schema, "its items, since they are of different types")
        return schema

    def _map(self, info: TypeInfo, patch: bool, starts_empty: bool = False) -> Schema:
        key, item = info["items"]
        is_patch = patch and not starts_empty
        schema: Schema = {"type": "object"} | ({} if is_patch else _lengths(info, "Properties"))
        if is_patch and "constraints" in info:
            cel.leave_unchecked(schema, "its length, which is known only after the merge")
        if item["form"] == "any":
            schema[ANYTHING] = True
            if patch and "minProperties" in schema:
                cel.leave_unchecked(schema, "its length, which is known only after the merge")
        else:
            inner = self._forms[item["form"]](item, patch)
            may_be_null = is_patch or (item.get("optional") and not patch)
            schema["additionalProperties"] = nullable(inner) if may_be_null else inner
        add_key_rules(schema, key)
        return schema

    def _gates(self, info: TypeInfo, patch: bool) -> Schema:
        """A gate has no default here, since that would outrank AllAlpha and AllBeta."""
        properties: dict[str, Schema] = {}
        for gate in info["gates"]:
            help = about(f"{gate['help']} ({phrases.gate_notes(gate)})".strip())
            locked = {"enum": [gate["default"]]} if gate["locked"] else {}
            properties[gate["name"]] = help | {"type": "boolean"} | locked
        return {
            "type": "object",
            "properties": properties | {g: {"type": "boolean"} for g in GROUPS},
        }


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
    is_set: dict[str, Test] = {}
    for key in keys:
        if not (name := visible_name(schema, key)):
            return cel.leave_unchecked(schema, f"that only one of {listing(keys, 'and')} is set")
        is_bool = schema["properties"][key].get("type") == "boolean"
        is_set[key] = cel.has(name) & Test(name, 2) if is_bool else cel.has(name)
    for first, second in itertools.combinations(keys, 2):
        message = f"{first} cannot be set together with {second}; keep one"
        cel.add_rule(schema, ~(is_set[first] & is_set[second]), message)
    if required:
        are_given = functools.reduce(
            operator.and_, (cel.has(cel.member(k) or "") for k in required)
        )
        others = [is_set[key] for key in keys if [key] != required]
        cel.add_rule(
            schema,
            functools.reduce(operator.or_, others, are_given),
            f"{_ONE_IS_REQUIRED}{listing(keys)}",
        )
    return None


def _needs_content(schema: Schema) -> bool:
    messages = (rule["message"] for rule in schema.get(cel.RULES, ()))
    return "required" in schema or any(text.startswith(_ONE_IS_REQUIRED) for text in messages)


def _lengths(info: TypeInfo, noun: str) -> Schema:
    return {name[:3] + noun: limit for name, limit in info.get("constraints", {}).items()}


def _described(schema: Schema, field: FieldInfo, limits: str) -> Schema:
    notes = [limits, f"deprecated: {field['deprecated']}" if "deprecated" in field else ""]
    help = field["help"] or schema.pop("description", "")
    schema.pop("description", None)
    return about(" ".join(filter(None, [help, *(f"({note})" for note in notes if note)]))) | schema
