"""JSON Schema (draft-07) for the config file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from flagkit.formats.writers import to_json, unwritable
from flagkit.kinds.constraints import CONSTRAINTS
from flagkit.kinds.description import TypeInfo
from flagkit.render import phrases
from flagkit.render.checksum import UNSIGNED
from flagkit.render.info import GroupInfo, ProgramInfo, SettingInfo
from flagkit.values.gates import GROUPS

Schema = dict[str, Any]

DIALECT = "http://json-schema.org/draft-07/schema#"


def render(program: ProgramInfo) -> str:
    schema = settings_schema(program)
    return to_json({"$schema": DIALECT, "$comment": UNSIGNED, "title": program["prog"], **schema})


def settings_schema(program: ProgramInfo, under: Sequence[str] = ()) -> Schema:
    """`under` has the keys of a chart's values under which this schema will stand."""
    from urllib.parse import quote

    steps = (quote(key.replace("~", "~0").replace("/", "~1")) for key in under)
    writer = _Writer(program, "#" + "".join(f"/properties/{step}" for step in steps))
    schema = _about(program["help"], []) | writer.group(program, is_object=False, patch=False)
    anything = {"description": "flagkit ignores this key."}
    schema["patternProperties"] = {r"^\$schema$": anything, "^x-": anything}
    return schema | ({"definitions": writer.definitions} if writer.definitions else {})


class _Writer:
    """In each method, `patch` is true inside a merged map. There, null deletes an entry."""

    def __init__(self, program: ProgramInfo, pointer: str) -> None:
        self.objects = program["objects"]
        self.pointer = pointer
        self.definitions: dict[str, Schema] = {}  # The objects that contain themselves.
        self._open: set[str] = set()
        self._forms: dict[str, Callable[[TypeInfo, bool], Schema]] = {
            "single": self._single,
            "union": lambda info, patch: {"anyOf": [self.type(item) for item in info["items"]]},
            "tagged": self._tagged,
            "list": lambda info, patch: {"type": "array", "items": self.type(info["items"][0])},
            "tuple": self._tuple,
            "map": self._map,
            "object": self._object,
            "gates": self._gates,
            "any": lambda info, patch: {"description": "Any data."},
        }

    def group(self, group: GroupInfo, is_object: bool, patch: bool) -> Schema:
        properties, required = {}, []
        for setting in (setting for setting in group["settings"] if "key" in setting):
            properties[setting["key"]] = self._setting(setting, patch)
            if "file_key" in setting:
                help = f"The file that holds {setting['key']}."
                properties[setting["file_key"]] = {"description": help, "type": "string"}
            # Dumps leave a private setting out, so it cannot be required.
            if setting["default"]["state"] == "required" and not setting.get("private"):
                required.append(setting["key"])
        for section in (section for section in group["sections"] if "key" in section):
            schema = self.group(section, is_object, patch)
            if "required" in schema and section["default"]["state"] == "value":
                required.append(section["key"])
            about = {} if section.get("hidden") else _about(section["help"], phrases.rules(section))
            may_be_null = section.get("optional") or patch
            properties[section["key"]] = about | (_or_null(schema) if may_be_null else schema)

        schema = {"type": "object", "properties": properties, "additionalProperties": False}
        # A setting outside an object may come from another source.
        return schema | ({"required": required} if required and is_object and not patch else {})

    def _setting(self, setting: SettingInfo, patch: bool) -> Schema:
        info = setting["type"]
        schema = self.type(info, patch or setting.get("merges", False))
        if not setting.get("hidden"):
            limits = "" if _is_number(info) else phrases.constraints(info)
            schema = _about(setting["help"], [limits, *phrases.setting_rules(setting)]) | schema
            default = setting["default"]
            if "data" in default and not any(unwritable(default["data"], "json")):
                schema["default"] = default["data"]
        return _or_null(schema) if patch else schema

    def type(self, info: TypeInfo, patch: bool = False) -> Schema:
        schema = self._forms[info["form"]](info, patch)
        for name, limit in info.get("constraints", {}).items():
            constraint = CONSTRAINTS[name]
            if constraint.aspect == "length" and info["form"] != "single":
                if not (patch and info["form"] == "map"):  # Its length is known after the merge.
                    schema[name[:3] + ("Properties" if info["form"] == "map" else "Items")] = limit
            elif constraint.aspect != "order" or _is_number(info):
                schema[constraint.keyword] = limit
        return _or_null(schema) if info.get("optional") else schema

    def _single(self, info: TypeInfo, patch: bool) -> Schema:
        return (
            {"anyOf": [info["schema"], info["table"]]} if "table" in info else dict(info["schema"])
        )

    def _tagged(self, info: TypeInfo, patch: bool) -> Schema:
        """With `if`, a validator names the mistake inside a member, and not every other member."""
        tag, members = info["tag"], zip(info["items"], info["tags"], strict=True)
        return {
            "type": "object",
            "properties": {tag: {"enum": [value for tags in info["tags"] for value in tags]}},
            **({} if patch else {"required": [tag]}),
            "allOf": [
                {
                    "if": {
                        "type": "object",
                        "properties": {tag: {"enum": tags}},
                        "required": [tag],
                    },
                    "then": self.type(member, patch),
                }
                for member, tags in members
            ],
        }

    def _tuple(self, info: TypeInfo, patch: bool) -> Schema:
        items = [self.type(item) for item in info["items"]]
        return {"type": "array", "items": items, "minItems": len(items), "maxItems": len(items)}

    def _map(self, info: TypeInfo, patch: bool) -> Schema:
        key, item = info["items"][0], self.type(info["items"][1], patch)
        schema = {"type": "object", "additionalProperties": _or_null(item) if patch else item}
        if "choices" in key:
            schema["propertyNames"] = {"enum": key["choices"]}
        elif "constraints" in key and key["schema"].get("type") == "string":
            schema["propertyNames"] = self.type(key)
        return schema

    def _object(self, info: TypeInfo, patch: bool) -> Schema:
        name = info["object"] + ("Patch" if patch else "")
        if name in self._open:
            self.definitions.setdefault(name, {})
            return {"allOf": [{"$ref": f"{self.pointer}/definitions/{name}"}]}
        shape = self.objects[info["object"]]
        self._open.add(name)
        schema = _about(shape["help"], []) | self.group(shape, is_object=True, patch=patch)
        self._open.remove(name)
        if name in self.definitions:
            self.definitions[name] = dict(schema)
        return schema

    def _gates(self, info: TypeInfo, patch: bool) -> Schema:
        properties: dict[str, Schema] = {
            gate["name"]: {
                **({"const": gate["default"]} if gate["locked"] else {"type": "boolean"}),
                "description": f"{gate['help']} ({phrases.gate_notes(gate)})".strip(),
                "default": gate["default"],
            }
            for gate in info["gates"]
        }
        properties |= {group: {"type": "boolean"} for group in GROUPS}
        return {"type": "object", "properties": properties, "additionalProperties": False}


def _is_number(info: TypeInfo) -> bool:
    return info.get("schema", {}).get("type") in ("integer", "number")


def _about(help: str, phrases: list[str]) -> Schema:
    notes = "; ".join(filter(None, phrases))
    text = " ".join(filter(None, [help, notes and f"({notes})"]))
    return {"description": text} if text else {}


def _or_null(schema: Schema) -> Schema:
    if "enum" in schema:
        return schema | {"enum": [*(c for c in schema["enum"] if c is not None), None]}
    if "type" in schema:
        types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
        return schema | {"type": list(dict.fromkeys([*types, "null"]))}
    if "anyOf" in schema:
        return schema | {"anyOf": [*schema["anyOf"], {"type": "null"}]}
    return {"anyOf": [schema, {"type": "null"}]} if "allOf" in schema else schema
