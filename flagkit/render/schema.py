"""JSON Schema (draft-07) for the config file."""

from __future__ import annotations

from typing import Any

from attrs import NOTHING

from flagkit.kinds.kind import Kind
from flagkit.kinds.lists import List
from flagkit.kinds.maps import Map
from flagkit.kinds.scalars import OneOf, Scalar
from flagkit.load.objects import Object
from flagkit.model.fields import Section, Setting
from flagkit.render.dump import unwritable
from flagkit.render.facts import COMPUTED, Facts, bounds_of, gate_notes, gates_of
from flagkit.render.formats import to_json

Schema = dict[str, Any]


def render(facts: Facts, under: str | None = None) -> str:
    """`under` is a key of a chart's values, with dots between the keys of a nested one."""
    writer = _Writer(facts)
    schema = writer.section(facts.model.root, is_object=False, patch=False)
    if not under:
        schema["patternProperties"] = {r"^\$schema$": {"type": "string"}}
    for key in reversed(under.split(".")) if under else ():
        schema = {"type": "object", "properties": {key: schema}}
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": facts.model.prog}
    return to_json(head | schema | ({"definitions": writer.named} if writer.named else {}))


class _Writer:
    """`patch` is true inside a merged map, where nothing is required and null deletes."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.named: dict[str, Schema] = {}  # the objects that contain themselves
        self._names: dict[tuple[Section, bool], str] = {}
        self._open: set[tuple[Section, bool]] = set()

    def section(self, section: Section, is_object: bool, patch: bool) -> Schema:
        properties, required = {}, []
        for field in section.fields:
            if not field.key:
                continue
            if isinstance(field, Section):
                schema = self.section(field, is_object, patch)
                schema = _or_null(schema) if field.optional or patch else schema
                is_needed = "required" in schema
            else:
                schema = self._setting(field, patch)
                is_needed = not field.private  # dumps leave it out
            properties[field.key] = schema
            if isinstance(field, Setting) and field.file_key:
                about = f"The file that holds {field.key}."
                properties[field.file_key] = {"description": about, "type": "string"}
            if is_object and is_needed and not patch and self.facts.default(field) is NOTHING:
                required.append(field.key)
        schema = {"type": "object", "properties": properties, "additionalProperties": False}
        return self._about(section) | schema | ({"required": required} if required else {})

    def _about(self, field: Setting | Section, *more: str) -> Schema:
        if field.hidden:
            return {}
        notes = "; ".join(filter(None, [*more, *self.facts.rules(field)]))
        text = " ".join(filter(None, [self.facts.help(field), notes and f"({notes})"]))
        return {"description": text} if text else {}

    def _setting(self, setting: Setting, patch: bool) -> Schema:
        kind = setting.kind
        schema = self._kind(kind, setting.merges or (patch and kind.is_table))
        says_bounds = kind.name in ("int", "float")
        schema = self._about(setting, "" if says_bounds else bounds_of(kind)) | schema
        for name, gate, default in self.facts.gates(setting):
            about = f"{gate.help} ({gate_notes(gate, default)})".strip()
            schema["properties"][name] |= {"description": about, "default": default == "true"}
        value = self.facts.default(setting)
        if not (value is NOTHING or value is COMPUTED or setting.private or setting.hidden):
            default = kind.write(value, self.facts.file_style)
            if not any(unwritable(default, "json")):
                schema["default"] = default
        return _or_null(schema) if patch else schema

    def _kind(self, kind: Kind, patch: bool = False) -> Schema:
        if isinstance(kind, Scalar):
            schema = dict(kind.schema)
            if schema.get("type") in ("integer", "number"):
                bounds = {"minimum": kind.min, "maximum": kind.max}
                schema |= {word: bound for word, bound in bounds.items() if bound is not None}
        elif isinstance(kind, List):
            items = [self._kind(item) for item in kind.items]
            schema = {"type": "array", "items": items if kind.fixed else items[0]}
            if kind.fixed:
                schema |= {"minItems": len(items), "maxItems": len(items)}
        elif isinstance(kind, Map):
            item = self._kind(kind.item, patch)
            schema = {"type": "object", "additionalProperties": _or_null(item) if patch else item}
            if isinstance(kind.key, OneOf):
                schema["propertyNames"] = {"enum": kind.key.words}
        elif isinstance(kind, Object):
            schema = self._object(kind.section, patch)
        else:
            schema = _gates(kind) if kind.always_merges else {}
        return _or_null(schema) if kind.optional else schema

    def _object(self, section: Section, patch: bool) -> Schema:
        which = section, patch
        if which in self._open:
            name = self._names.setdefault(which, f"{section.cls.__name__}{len(self._names) + 1}")
            return {"allOf": [{"$ref": f"#/definitions/{name}"}]}
        self._open.add(which)
        schema = self.section(section, True, patch)
        self._open.remove(which)
        if which in self._names:
            self.named[self._names[which]] = schema
        return schema


def _gates(kind: Kind) -> Schema:
    from flagkit.values.gates import GROUPS

    properties: dict[str, Schema] = {
        name: {"const": gate.default} if gate.locked else {"type": "boolean"}
        for name, gate in gates_of(kind).items()
    }
    properties |= {group: {"type": "boolean"} for group in GROUPS}
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _or_null(schema: Schema) -> Schema:
    if "enum" in schema:
        return schema | {"enum": [*(c for c in schema["enum"] if c is not None), None]}
    if "type" in schema:
        types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
        return schema | {"type": list(dict.fromkeys([*types, "null"]))}
    return {"anyOf": [schema, {"type": "null"}]} if "allOf" in schema else schema
