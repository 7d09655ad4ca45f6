"""A tagged union in a CRD. That has one schema for each key, so rules tie the keys to the tags."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import Any

from flagkit.base.text import listing
from flagkit.kinds import data_as_text
from flagkit.kinds.description import TypeInfo
from flagkit.render.crd import cel
from flagkit.render.crd.cel import Schema, Test, visible_name
from flagkit.render.crd.values import (
    ANYTHING,
    about,
    nullable,
    single,
    types_of,
    with_enum_inside,
    with_types,
)
from flagkit.render.info import GroupInfo

_VALUE_CHECKS = {
    *("enum", "pattern", "minLength", "maxLength", "multipleOf"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
}


def tagged_union(info: TypeInfo, groups: Sequence[GroupInfo], members: list[Schema]) -> Schema:
    """`groups` has the fields of each member, and `members` the schema that it would have alone."""
    tag = info["tag"]
    values = [value for tags in info["tags"] for value in tags]
    tag_schema = single(
        {
            "form": "single",
            "name": tag,
            "choices": list(map(str, values)),
            "schema": {"enum": values},
        }
    )
    name = cel.member(tag)
    if not (name and "type" in tag_schema and all("properties" in member for member in members)):
        schema: Schema = {"type": "object", ANYTHING: True}
        cel.leave_unchecked(schema, f"that it is a valid {info['name']}")
        return schema

    help = members[0]["properties"][tag].get("description", "")
    schema = {"type": "object", "required": [tag], "properties": {tag: about(help) | tag_schema}}
    owners: dict[str, list[_Member]] = {}
    for group, member, tags in zip(groups, members, info["tags"], strict=True):
        own = _Member(group, member, tag, name, tags)
        for key in (key for key in member["properties"] if key != tag):
            owners.setdefault(key, []).append(own)
    for key, sharing in owners.items():
        schema["properties"][key] = _shared_key(schema, key, sharing)
        if len(sharing) < len(members) and (inner := visible_name(schema, key)):
            is_owner = functools.reduce(operator.or_, (member.is_chosen for member in sharing))
            words = listing(member.words for member in sharing)
            cel.add_rule(schema, ~cel.has(inner) | is_owner, f"{key} is only for the {tag} {words}")
    for own in dict.fromkeys(member for sharing in owners.values() for member in sharing):
        own.add_rules_to(schema)
    return schema


class _Member:
    """One class of a tagged union. `name` is what the rules call the tag."""

    def __init__(self, group: GroupInfo, schema: Schema, tag: str, name: str, values: list[Any]):
        self.settings = {s["key"]: s for s in group["settings"] if "key" in s}
        self.schema = schema
        self.tag = tag
        self.values = values
        self.words = listing(map(data_as_text, values))
        self.is_chosen = functools.reduce(
            operator.or_, (cel.compare(name, "==", v) for v in values)
        )
        self.is_not_chosen = functools.reduce(
            operator.and_, (cel.compare(name, "!=", v) for v in values)
        )

    def add_check(self, union: Schema, check: Schema) -> None:
        """Make the server apply a part of OpenAPI only where this member is chosen."""
        other = {"not": {"properties": {self.tag: {"enum": self.values}}}}
        union["allOf"] = [*union.get("allOf", ()), {"anyOf": [check, other]}]

    def add_rules_to(self, union: Schema) -> None:
        for key in (key for key in self.schema.get("required", ()) if key != self.tag):
            name = visible_name(union, key)
            if name and "nullable" not in union["properties"][key]:
                message = f"{key} is required for the {self.tag} {self.words}"
                cel.add_rule(union, self.is_not_chosen | cel.has(name), message)
            else:
                self.add_check(union, {"required": [key]})
        for rule in self.schema.get(cel.RULES, ()):
            if all(cel.is_visible(union["properties"][key]) for key in self.schema["properties"]):
                test = Test(rule["rule"], rule["cost"], "&&")
                cel.add_rule(union, self.is_not_chosen | test, rule["message"])
            else:
                cel.leave_unchecked(union, f'the rule "{rule["message"]}"')
        for what in self.schema.get(cel.UNCHECKED, ()):
            cel.leave_unchecked(union, what)


def _shared_key(union: Schema, key: str, members: list[_Member]) -> Schema:
    """Return one schema for a key of one or more members. A default would go to all members."""
    schemas = [member.schema["properties"][key] for member in members]
    is_nullable = any("nullable" in schema for schema in schemas)
    merged = about(schemas[0].get("description", ""))
    if all(_essence(schema) == _essence(schemas[0]) for schema in schemas):
        merged |= {name: part for name, part in schemas[0].items() if name != "default"}
        return nullable(merged) if is_nullable else merged

    infos = [member.settings[key]["type"] for member in members if key in member.settings]
    are_single = len(infos) == len(members) and all(
        i["form"] == "single" and "table" not in i for i in infos
    )
    types = [types_of(info) for info in infos] if are_single else [["array", "object"]]
    merged |= with_types([name for own in types for name in own])
    name = cel.member(key)
    if not (name and cel.is_visible(merged)):
        cel.leave_unchecked(
            merged, "this key, which members give different types; give each its own key"
        )
        return nullable(merged)

    # Give it the widest type, and check the rest for each member.
    merged |= (
        {"maxLength": max(s["maxLength"] for s in schemas)}
        if all("maxLength" in s for s in schemas)
        else {}
    )
    for member, info, own in zip(members, infos, types, strict=True):
        schema = single(info, name)
        checks = {k: v for k, v in schema.items() if k in _VALUE_CHECKS}
        if own == ["integer"] and merged.get("type") == "number":
            checks.setdefault("multipleOf", 1)
        elif len(own) == 1 and "type" not in merged:
            # No text can match both, and no number can meet both. The other type passes by.
            checks |= (
                {"minLength": 1, "maxLength": 0}
                if own == ["integer"]
                else {"minimum": 1, "maximum": 0}
            )
        if checks:
            member.add_check(union, {"properties": {key: with_enum_inside(checks)}})
        for rule in schema.get(cel.RULES, ()):
            # The cost of a rule on int-or-string grows with the longest text that the key admits.
            is_bounded = "type" in merged or merged.get("maxLength", 65) <= schema.get(
                "maxLength", 0
            )
            test = Test(rule["rule"], rule["cost"] + 2 if is_bounded else 1_000_000, "||")
            cel.add_rule(
                union, member.is_not_chosen | ~cel.has(name) | test, f"{key} {rule['message']}"
            )
        for what in schema.get(cel.UNCHECKED, ()):
            cel.leave_unchecked(merged, what)
    return nullable(merged) if is_nullable else merged


def _essence(schema: Schema, is_outermost: bool = True) -> Schema:
    """Return a schema without what two members may differ in, and still share it."""
    dropped = ("description", "default", "nullable") if is_outermost else ("description",)
    kept = {key: part for key, part in schema.items() if key not in dropped}
    kept = with_enum_inside(kept)
    for key in ("items", "additionalProperties"):
        kept |= {key: _essence(kept[key], False)} if key in kept else {}
    if "properties" in kept:
        kept["properties"] = {k: _essence(p, False) for k, p in kept["properties"].items()}
    return kept
