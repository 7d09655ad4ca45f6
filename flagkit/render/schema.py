"""JSON Schema (draft-07) for the config file.

Helm checks a chart's values against it, so it accepts every way of writing that the loader reads.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flagkit.describe.checksum import UNSIGNED
from flagkit.describe.info import GroupInfo, ProgramInfo, SectionInfo, SettingInfo
from flagkit.describe.type_info import TypeInfo
from flagkit.formats.writers import to_json, unwritable
from flagkit.kinds.constraints import CONSTRAINTS
from flagkit.render import phrases
from flagkit.render.outline import all_sections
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


def render(program: ProgramInfo) -> str:
    schema = settings_schema(program)
    return to_json({"$schema": DIALECT, "$comment": UNSIGNED, "title": program["prog"], **schema})


def settings_schema(program: ProgramInfo, under: Sequence[str] = ()) -> Schema:
    """`under` has the keys of a chart's values under which this schema will stand."""
    from urllib.parse import quote

    steps = (quote(key.replace("~", "~0").replace("/", "~1")) for key in under)
    writer = _Writer(program, "#" + "".join(f"/properties/{step}" for step in steps))
    schema = _about(program["help"], []) | writer.group(program, is_object=False, patch=False)
    writer.add_old_keys(schema)
    anything = {"description": "flagkit ignores this key."}
    ignored = {r"^\$schema$": anything, "^x-": anything}
    schema["patternProperties"] = schema.get("patternProperties", {}) | ignored
    return schema | ({"definitions": writer.definitions} if writer.definitions else {})


class _Writer:
    """In each method, `patch` is true inside a merged map. There, null deletes an entry."""

    def __init__(self, program: ProgramInfo, pointer: str) -> None:
        self.program = program
        self.pointer = pointer
        self.definitions: dict[str, Schema] = {}  # The objects that contain themselves.
        self._open: set[str] = set()
        self._forms: dict[str, Callable[[TypeInfo, bool], Schema]] = {
            "single": lambda info, patch: single(info),
            "union": lambda info, patch: {"anyOf": [self.type(item) for item in info["items"]]},
            "tagged": self._tagged,
            "list": self._list,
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
                properties[setting["file_key"]] = _file_of(setting["key"])
            # Dumps leave a private setting out, so it cannot be required.
            is_required = setting["default"]["state"] == "required" and not setting.get("private")
            if is_required and not {"exclusive", "required_with"} & setting.keys():
                required.append(setting["key"])
        for section in (section for section in group["sections"] if "key" in section):
            schema = or_null(self.group(section, is_object, patch))
            if "required" in schema and "exclusive" not in section:
                required.append(section["key"])
            about = {} if section.get("hidden") else _about(section["help"], phrases.rules(section))
            properties[section["key"]] = about | (
                or_blank(schema) if "optional" in section else schema
            )

        schema = {"type": "object", "properties": properties, "additionalProperties": False}
        if with_dots := _dotted_keys(group):
            schema["patternProperties"] = with_dots
        # A setting outside an object may come from another source.
        return schema | ({"required": required} if required and is_object and not patch else {})

    def add_old_keys(self, root: Schema) -> None:
        """Last release's values must pass too."""
        groups: list[GroupInfo] = [self.program, *all_sections(self.program)]
        settings = {setting["path"]: setting for group in groups for setting in group["settings"]}
        for old in (old for old in self.program["old_spellings"] if old["source"] == "file"):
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
                table["properties"][old["name"]] = schema | {
                    "description": about,
                    "deprecated": True,
                }

    def _setting(self, setting: SettingInfo, patch: bool) -> Schema:
        info, schema = setting["type"], self._value(setting, patch)
        if not setting.get("hidden"):
            limits = "" if _is_number(info) else phrases.constraints(info)
            schema = _about(setting["help"], [limits, *phrases.setting_rules(setting)]) | schema
            default = setting["default"]
            if "data" in default and not any(unwritable(default["data"], "json")):
                schema["default"] = default["data"]
        return schema

    def _value(self, setting: SettingInfo, patch: bool) -> Schema:
        """Null stands for the default. A secret may be left empty beside the key for its file."""
        schema = self.type(setting["type"], patch or setting.get("merges", False))
        return or_null(or_blank(schema) if "file_key" in setting else schema)

    def type(self, info: TypeInfo, patch: bool = False) -> Schema:
        schema = self._forms[info["form"]](info, patch)
        for name, limit in info.get("constraints", {}).items():
            constraint = CONSTRAINTS[name]
            if constraint.aspect == "length" and info["form"] != "single":
                # The length of a merged map or of a set is known only after it is read.
                if not (
                    (patch and info["form"] == "map") or (info.get("unique") and "max" in name)
                ):
                    schema[name[:3] + ("Properties" if info["form"] == "map" else "Items")] = limit
            elif constraint.aspect == "order":
                is_finite = not any(unwritable(limit, "json"))
                schema |= {constraint.keyword: limit} if _is_number(info) and is_finite else {}
            elif constraint.aspect != "pattern" or go_can_read(limit):
                schema[constraint.keyword] = limit
        if info.get("optional"):
            return or_null(schema if info.get("can_be_empty") else or_blank(schema))
        return schema

    def _tagged(self, info: TypeInfo, patch: bool) -> Schema:
        """With `if`, a validator names the mistake inside a member, and not every other member."""
        tag, members = info["tag"], zip(info["items"], info["tags"], strict=True)
        any_tag = choice([value for tags in info["tags"] for value in tags])
        return {
            **or_text({"type": "object"}, r"^\s*\{"),
            "properties": {tag: or_null(any_tag) if patch else any_tag},
            # A patch need not say which member it is for, but its keys must be some member's.
            **({"propertyNames": {"enum": self._keys_of(info)}} if patch else {"required": [tag]}),
            "allOf": [
                {
                    "if": {"type": "object", "properties": {tag: choice(tags)}, "required": [tag]},
                    "then": self.type(member, patch),
                }
                for member, tags in members
            ],
        }

    def _keys_of(self, tagged: TypeInfo) -> list[str]:
        shapes = [self.program["objects"][member["object"]] for member in tagged["items"]]
        keys = [
            s.get(k) for shape in shapes for s in shape["settings"] for k in ("key", "file_key")
        ]
        keys += [section.get("key") for shape in shapes for section in shape["sections"]]
        return [str(key) for key in dict.fromkeys(keys) if key]

    def _list(self, info: TypeInfo, patch: bool) -> Schema:
        item = self.type(info["items"][0])
        # A single number is a list of one, as it is after a flag.
        singles = single_types(item) if _is_flat(info["items"][0]) else []
        return _with_text_form({"type": ["array", *singles], "items": item}, info)

    def _tuple(self, info: TypeInfo, patch: bool) -> Schema:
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
        if name in self._open:
            self.definitions.setdefault(name, {})
            return {"allOf": [{"$ref": f"{self.pointer}/definitions/{name}"}]}
        shape = self.program["objects"][info["object"]]
        self._open.add(name)
        schema = _about(shape["help"], []) | self.group(shape, is_object=True, patch=patch)
        schema = or_text(schema, r"^\s*\{")
        self._open.remove(name)
        if name in self.definitions:
            self.definitions[name] = dict(schema)
        return schema

    def _gates(self, info: TypeInfo, patch: bool) -> Schema:
        properties: dict[str, Schema] = {
            gate["name"]: {
                **or_null(boolean([gate["default"]] if gate["locked"] else [False, True])),
                "description": f"{gate['help']} ({phrases.gate_notes(gate)})".strip(),
                "default": gate["default"],
            }
            for gate in info["gates"]
        }
        for old in info.get("old_gates", ()):
            about = f"Renamed; use {old['now']}." if old["now"] else f"Removed: {old['note']}"
            schema = or_null(boolean([False, True]))
            properties[old["name"]] = schema | {"description": about, "deprecated": True}
        properties |= {group: or_null(boolean([False, True])) for group in GROUPS}
        return {
            "type": ["object", "string"],
            "properties": properties,
            "additionalProperties": False,
        }


def _dotted_keys(group: GroupInfo) -> Schema:
    """Accept `leader.lease` beside `leader`. Only the name of such a key is checked here."""
    return {
        f"^{_pattern_of_keys(section)}$": {"description": f"A setting of {section['key']}."}
        for section in group["sections"]
        if "key" in section
    }


def _pattern_of_keys(section: SectionInfo) -> str:
    """Return a pattern for each key inside a section, with the section's key before it."""
    keys = [s.get(name) for s in section["settings"] for name in ("key", "file_key")]
    inner = [escaped(str(key)) for key in keys if key]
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


def _about(help: str, phrases: list[str]) -> Schema:
    notes = "; ".join(filter(None, phrases))
    text = " ".join(filter(None, [help, notes and f"({notes})"]))
    return {"description": text} if text else {}
