"""A tagged union in a CRD. That has one schema for each key, so rules tie the keys to the tags."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

from flagkit.base.text import listing
from flagkit.describe.info import GroupInfo
from flagkit.describe.type_info import TypeInfo
from flagkit.kinds import data_as_text
from flagkit.resources.crd import cel
from flagkit.resources.crd.cel import Schema, Test, visible_name
from flagkit.resources.crd.values import (
    ANYTHING,
    about,
    nullable,
    single,
    types_of,
    with_enum_inside,
    with_types,
)

_COST_WITH_ANY_TEXT = 1_000_000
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
    singles = [info for info in infos if info["form"] == "single" and "table" not in info]
    if len(singles) == len(members):
        merged |= with_types([name for info in singles for name in types_of(info)])
    if not (cel.member(key) and cel.is_visible(merged)):
        merged = about(merged.get("description", "")) | {ANYTHING: True}
        why = "this key, which members give different types; give each its own key"
        cel.leave_unchecked(merged, why)
        return nullable(merged)

    # The key has the widest of the types, and the rest is checked for each member.
    if all("maxLength" in schema for schema in schemas):
        merged["maxLength"] = max(schema["maxLength"] for schema in schemas)
    for member, info in zip(members, singles, strict=True):
        _narrow(union, key, merged, member, info)
    return nullable(merged) if is_nullable else merged


def _narrow(union: Schema, key: str, merged: Schema, member: _Member, info: TypeInfo) -> None:
    """Hold a shared key to one member's own type and constraints, where that member is chosen."""
    name, types = cel.member(key) or "", types_of(info)
    own = single(info, name)
    checks = {keyword: limit for keyword, limit in own.items() if keyword in _VALUE_CHECKS}
    is_int_or_string = "type" not in merged
    # These checks may not name a type. So each shuts the other type out by a test that none passes.
    if is_int_or_string and types == ["integer"]:
        checks |= {"minLength": 1, "maxLength": 0}
    elif is_int_or_string and types == ["string"]:
        checks |= {"minimum": 1, "maximum": 0}
    elif merged.get("type") == "number" and types == ["integer"]:
        checks.setdefault("multipleOf", 1)
    if checks:
        member.add_check(union, {"properties": {key: with_enum_inside(checks)}})

    # A rule on an int-or-string costs more, the longer the text that the key admits.
    is_longer = merged.get("maxLength", math.inf) > own.get("maxLength", 0)
    for rule in own.get(cel.RULES, ()):
        cost = _COST_WITH_ANY_TEXT if is_int_or_string and is_longer else rule["cost"] + 2
        test = member.is_not_chosen | ~cel.has(name) | Test(rule["rule"], cost, "||")
        cel.add_rule(union, test, f"{key} {rule['message']}")
    for what in own.get(cel.UNCHECKED, ()):
        cel.leave_unchecked(merged, what)


def _essence(schema: Schema, is_outermost: bool = True) -> Schema:
    """Return a schema without what two members may differ in, and still share it."""
    dropped = ("description", "default", "nullable") if is_outermost else ("description",)
    kept = {key: part for key, part in schema.items() if key not in dropped}
    kept = with_enum_inside(kept)
    for key in ("items", "additionalProperties"):
        if key in kept:
            kept[key] = _essence(kept[key], False)
    if "properties" in kept:
        kept["properties"] = {k: _essence(p, False) for k, p in kept["properties"].items()}
    return kept
