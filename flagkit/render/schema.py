"""JSON Schema (draft-07) for the config file.

Helm checks a chart's values against it, so it accepts every way of writing that the loader reads.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import attrs

from flagkit.describe.checksum import UNSIGNED
from flagkit.describe.info import GroupInfo, ProgramInfo, SectionInfo, SettingInfo
from flagkit.describe.type_info import TypeInfo
from flagkit.formats.writers import to_json, unwritable
from flagkit.kinds.constraints import CONSTRAINTS
from flagkit.render import all_sections, phrases
from flagkit.render.patterns import escaped, go_can_read
from flagkit.render.schema_values import (
    Schema,
    boolean,
    choice,
    or_blank,
    or_null,
    or_text,
    single,
    single_types,
    with_type,
)
from flagkit.values.gates import GROUPS

DIALECT = "http://json-schema.org/draft-07/schema#"
_JSON_OBJECT = r"^\s*\{"  # An object may also be given as JSON text.


def render(program: ProgramInfo) -> str:
    schema = settings_schema(program)
    return to_json({"$schema": DIALECT, "$comment": UNSIGNED, "title": program["prog"], **schema})


def settings_schema(program: ProgramInfo, under: Sequence[str] = ()) -> Schema:
    """`under` has the keys of a chart's values under which this schema will stand."""
    # A JSON pointer writes "~" as "~0" and "/" as "~1".
    steps = (quote(key.replace("~", "~0").replace("/", "~1")) for key in under)
    writer = _Writer(program, "#" + "".join(f"/properties/{step}" for step in steps))
    schema = _about(program["help"], []) | writer.group(program, is_object=False, patch=False)
    writer.add_old_keys(schema)
    anything = {"description": "flagkit ignores this key."}
    ignored = {r"^\$schema$": anything, "^x-": anything}
    schema["patternProperties"] = schema.get("patternProperties", {}) | ignored
    if writer.definitions:
        schema["definitions"] = writer.definitions
    return schema


@attrs.define
class _Writer:
    """Writes the schema of each part of a program.

    In each method, `patch` is true inside a merged map. There, null deletes an entry.

    Attributes:
        pointer: Where the program's schema will stand in its file.
        definitions: The schemas of the objects that contain themselves, by name.
    """

    program: ProgramInfo
    pointer: str
    definitions: dict[str, Schema] = attrs.Factory(dict)
    _being_written: set[str] = attrs.Factory(set)

    def group(self, group: GroupInfo, is_object: bool, patch: bool) -> Schema:
        properties = {}
        required = []
        for setting in group["settings"]:
            if "key" not in setting:
                continue
            properties[setting["key"]] = self._setting(setting, patch)
            if "file_key" in setting:
                properties[setting["file_key"]] = _file_of(setting["key"])
            if _is_always_required(setting):
                required.append(setting["key"])
        for section in group["sections"]:
            if "key" not in section:
                continue
            inner = or_null(self.group(section, is_object, patch))
            if "required" in inner and "exclusive" not in section:
                required.append(section["key"])
            if "optional" in section:
                inner = or_blank(inner)
            if not section.get("hidden"):
                inner = _about(section["help"], phrases.rules(section)) | inner
            properties[section["key"]] = inner

        schema: Schema = {"type": "object", "properties": properties, "additionalProperties": False}
        if with_dots := _dotted_keys(group):
            schema["patternProperties"] = with_dots
        # A setting outside an object may come from another source.
        if required and is_object and not patch:
            schema["required"] = required
        return schema

    def add_old_keys(self, root: Schema) -> None:
        """Add the renamed and removed keys, because last release's values must pass too."""
        groups: list[GroupInfo] = [self.program, *all_sections(self.program)]
        settings = {setting["path"]: setting for group in groups for setting in group["settings"]}
        for old in self.program["old_spellings"]:
            if old["source"] != "file":
                continue
            table = root
            for key in old["under"]:
                table = table.get("properties", {}).get(key, {})
            schema: Schema = {}
            about = f"Renamed; use {old['note']}." if old["note"] else "Its settings have moved."
            if old["role"] == "removed":
                about = f"Removed, and ignored: {old['note']}"
            elif old["role"] == "table":
                schema = or_blank({"type": ["object", "null"], "additionalProperties": False})
                schema["properties"] = {}
            elif old["role"] == "file":
                schema = _file_of(old["name"])
            else:
                schema = self._value(settings[old["path"]], patch=False)
            if "properties" in table:  # A removed table has none, and takes anything.
                table["properties"][old["name"]] = _deprecated(schema, about)

    def _setting(self, setting: SettingInfo, patch: bool) -> Schema:
        schema = self._value(setting, patch)
        if setting.get("hidden"):
            return schema
        info, default = setting["type"], setting["default"]
        # The limits of a number need no words, since the schema has keywords for them.
        limits = "" if _is_number(info) else phrases.constraints(info)
        schema = _about(setting["help"], [limits, *phrases.setting_rules(setting)]) | schema
        if "data" in default and _fits_json(default["data"]):
            schema["default"] = default["data"]
        return schema

    def _value(self, setting: SettingInfo, patch: bool) -> Schema:
        """Null stands for the default. A secret may be left empty beside the key for its file."""
        schema = self.type(setting["type"], patch or setting.get("merges", False))
        return or_null(or_blank(schema) if "file_key" in setting else schema)

    def type(self, info: TypeInfo, patch: bool = False) -> Schema:
        schema = self._without_constraints(info, patch)
        for name, limit in info.get("constraints", {}).items():
            if keyword := _keyword_of_constraint(name, limit, info, patch):
                schema[keyword] = limit
        if info.get("optional"):
            return or_null(schema if info.get("can_be_empty") else or_blank(schema))
        return schema

    def _without_constraints(self, info: TypeInfo, patch: bool) -> Schema:
        match info["form"]:
            case "single":
                return single(info)
            case "union":
                return {"anyOf": [self.type(item) for item in info["items"]]}
            case "tagged":
                return self._tagged(info, patch)
            case "list":
                return self._list(info)
            case "tuple":
                return self._tuple(info)
            case "map":
                return self._map(info, patch)
            case "object":
                return self._object(info, patch)
            case "gates":
                return _gates(info)
            case "any":
                return {"description": "Any data."}

    def _tagged(self, info: TypeInfo, patch: bool) -> Schema:
        """With `if`, a validator names the mistake inside a member, and not every other member."""
        tag = info["tag"]
        any_tag = choice([value for tags in info["tags"] for value in tags])
        schema = or_text({"type": "object"}, _JSON_OBJECT)
        if patch:
            # A patch need not say which member it is for, but its keys must be some member's.
            schema["properties"] = {tag: or_null(any_tag)}
            schema["propertyNames"] = {"enum": self._keys_of_members(info)}
        else:
            schema["properties"] = {tag: any_tag}
            schema["required"] = [tag]
        schema["allOf"] = []
        for member, tags in zip(info["items"], info["tags"], strict=True):
            has_tag = {"type": "object", "properties": {tag: choice(tags)}, "required": [tag]}
            schema["allOf"].append({"if": has_tag, "then": self.type(member, patch)})
        return schema

    def _keys_of_members(self, tagged: TypeInfo) -> list[str]:
        shapes = [self.program["objects"][member["object"]] for member in tagged["items"]]
        keys = []
        for shape in shapes:
            keys += _keys_of_settings(shape)
        for shape in shapes:
            keys += [section["key"] for section in shape["sections"] if "key" in section]
        return list(dict.fromkeys(keys))

    def _list(self, info: TypeInfo) -> Schema:
        item = self.type(info["items"][0])
        # A single number is a list of one, as it is after a flag.
        singles = single_types(item) if _is_flat(info["items"][0]) else []
        return _with_text_form({"type": ["array", *singles], "items": item}, info)

    def _tuple(self, info: TypeInfo) -> Schema:
        items = [self.type(item) for item in info["items"]]
        schema = {"type": "array", "items": items, "minItems": len(items), "maxItems": len(items)}
        return _with_text_form(schema, info)

    def _map(self, info: TypeInfo, patch: bool) -> Schema:
        key, item = info["items"][0], self.type(info["items"][1], patch)
        schema = {"type": "object", "additionalProperties": or_null(item) if patch else item}
        if "choices" in key or ("constraints" in key and key["schema"].get("type") == "string"):
            schema["propertyNames"] = self.type(key)
        return _with_text_form(schema, info)

    def _object(self, info: TypeInfo, patch: bool) -> Schema:
        name = info["object"] + ("Patch" if patch else "")
        if name in self._being_written:
            # The object contains itself. Its definition is filled in below, once it is whole.
            self.definitions.setdefault(name, {})
            return {"allOf": [{"$ref": f"{self.pointer}/definitions/{name}"}]}
        shape = self.program["objects"][info["object"]]
        self._being_written.add(name)
        schema = _about(shape["help"], []) | self.group(shape, is_object=True, patch=patch)
        schema = or_text(schema, _JSON_OBJECT)
        self._being_written.remove(name)
        if name in self.definitions:
            self.definitions[name] = dict(schema)
        return schema


def _gates(info: TypeInfo) -> Schema:
    properties = {}
    for gate in info["gates"]:
        values = [gate["default"]] if gate["locked"] else [False, True]
        about = f"{gate['help']} ({phrases.gate_notes(gate)})".strip()
        schema = or_null(boolean(values))
        properties[gate["name"]] = schema | {"description": about, "default": gate["default"]}
    on_or_off = or_null(boolean([False, True]))
    for old in info.get("old_gates", ()):
        about = f"Renamed; use {old['now']}." if old["now"] else f"Removed: {old['note']}"
        properties[old["name"]] = _deprecated(on_or_off, about)
    for group in GROUPS:
        properties[group] = dict(on_or_off)
    return {"type": ["object", "string"], "properties": properties, "additionalProperties": False}


def _keyword_of_constraint(name: str, limit: Any, info: TypeInfo, patch: bool) -> str | None:
    """Return the schema's keyword for a constraint, or None if a schema cannot check it."""
    constraint = CONSTRAINTS[name]
    if constraint.aspect == "length" and info["form"] != "single":
        bound = name.removesuffix("_length")  # It is "min" or "max".
        # The length of a merged map or of a set is known only after it is read.
        if patch and info["form"] == "map":
            return None
        if info.get("unique") and bound == "max":
            return None
        return f"{bound}Properties" if info["form"] == "map" else f"{bound}Items"
    if constraint.aspect == "order" and not (_is_number(info) and _fits_json(limit)):
        return None
    if constraint.aspect == "pattern" and not go_can_read(limit):
        return None
    return constraint.keyword


def _is_always_required(setting: SettingInfo) -> bool:
    # Dumps leave a private setting out, so it cannot be required.
    if setting.get("private") or "exclusive" in setting or "required_with" in setting:
        return False
    return setting["default"]["state"] == "required"


def _fits_json(data: object) -> bool:
    return not any(unwritable(data, "json"))


def _deprecated(schema: Schema, about: str) -> Schema:
    return schema | {"description": about, "deprecated": True}


def _keys_of_settings(group: GroupInfo) -> list[str]:
    keys = []
    for setting in group["settings"]:
        if "key" in setting:
            keys.append(setting["key"])
        if "file_key" in setting:
            keys.append(setting["file_key"])
    return keys


def _dotted_keys(group: GroupInfo) -> Schema:
    """Accept `leader.lease` beside `leader`. Only the name of such a key is checked here."""
    return {
        f"^{_pattern_of_keys(section)}$": {"description": f"A setting of {section['key']}."}
        for section in group["sections"]
        if "key" in section
    }


def _pattern_of_keys(section: SectionInfo) -> str:
    """Return a pattern for each key inside a section, with the section's key before it."""
    inner = [escaped(key) for key in _keys_of_settings(section)]
    for part in section["sections"]:
        if "key" in part:
            inner += [escaped(part["key"]), _pattern_of_keys(part)]
    return rf"{escaped(section['key'])}\.({'|'.join(inner)})"


def _file_of(key: str) -> Schema:
    return {"description": f"The file that holds {key}.", "type": ["string", "null"]}


def _is_flat(info: TypeInfo) -> bool:
    return info["form"] in ("single", "union", "any")


def _with_text_form(schema: Schema, info: TypeInfo) -> Schema:
    """As text, a list or a map of single values is CSV. Any other is JSON, or empty."""
    is_csv = all(map(_is_flat, info["items"]))
    return with_type(schema, "string") if is_csv else or_text(schema, r"^$|^\s*[{\[]")


def _is_number(info: TypeInfo) -> bool:
    return info.get("schema", {}).get("type") in ("integer", "number")


def _about(help: str, notes: list[str]) -> Schema:
    """Return a description that has the help, and then the notes in brackets."""
    parts = [help] if help else []
    if any(notes):
        parts.append(f"({'; '.join(filter(None, notes))})")
    return {"description": " ".join(parts)} if parts else {}
