"""A tagged union in a CRD.

A CRD has only one schema for each key of an object. So the union becomes one object with the keys
of all its members, and rules tie each key to the tags that it belongs to.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import attrs

from flagkit.base.text import listing
from flagkit.describe.info import GroupInfo, SettingInfo
from flagkit.describe.type_info import TypeInfo
from flagkit.kinds import data_as_text
from flagkit.resources.crd import cel, declared
from flagkit.resources.crd.cel import ANYTHING, Schema, Test, visible_name
from flagkit.resources.crd.values import (
    NUMBER_CHECKS,
    about,
    nullable,
    single,
    types_of,
    with_enum_inside,
    with_types,
)

# This bounds the cost of a rule on text whose length has no limit.
_COST_WITH_ANY_TEXT = 1_000_000
_VALUE_CHECKS = {"enum", "pattern", "minLength", "maxLength", *NUMBER_CHECKS}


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
    owners: dict[str, list[_Member]] = {}  # These are the members that have each key.
    for group, own_schema, tags in zip(groups, members, info["tags"], strict=True):
        settings = {setting["key"]: setting for setting in group["settings"] if "key" in setting}
        member = _Member(settings, own_schema, tag, name, tags)
        for key in own_schema["properties"]:
            if key != tag:
                owners.setdefault(key, []).append(member)

    members_with_keys: list[_Member] = []
    for key, sharing in owners.items():
        schema["properties"][key] = _shared_key(schema, key, sharing)
        key_name = visible_name(schema, key)
        if key_name and len(sharing) < len(members):
            is_allowed = cel.any_of(member.is_chosen for member in sharing)
            message = f"{key} is only for the {tag} {listing(member.words for member in sharing)}"
            cel.add_rule(schema, ~cel.has(key_name) | is_allowed, message)
        members_with_keys += [member for member in sharing if member not in members_with_keys]
    for member in members_with_keys:
        member.add_rules_to(schema)
    return schema


@attrs.frozen(eq=False)
class _Member:
    """One class of a tagged union."""

    settings: dict[str, SettingInfo]  # They are listed by key.
    schema: Schema  # This is the schema that it would have alone.
    tag: str
    tag_in_rules: str
    values: list[Any]  # These values of the tag choose it.

    @property
    def words(self) -> str:
        return listing(map(data_as_text, self.values))

    @property
    def is_chosen(self) -> Test:
        return cel.any_of(cel.compare(self.tag_in_rules, "==", value) for value in self.values)

    @property
    def is_not_chosen(self) -> Test:
        return cel.all_of(cel.compare(self.tag_in_rules, "!=", value) for value in self.values)

    def add_check(self, union: Schema, check: Schema) -> None:
        """Make the server apply a part of OpenAPI only where this member is chosen."""
        other = {"not": {"properties": {self.tag: {"enum": self.values}}}}
        union["allOf"] = [*union.get("allOf", ()), {"anyOf": [check, other]}]

    def add_rules_to(self, union: Schema) -> None:
        """Make the union require and check what this member does, where it is chosen."""
        for key in self.schema.get("required", ()):
            if key == self.tag:
                continue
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
    if all(_comparable(schema) == _comparable(schemas[0]) for schema in schemas):
        merged |= {name: part for name, part in schemas[0].items() if name != "default"}
        return nullable(merged) if is_nullable else merged

    for schema in schemas:
        declared.leave_out(schema, union)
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
    name = cel.member(key)
    assert name is not None
    types = types_of(info)
    own = single(info, name)
    checks = {keyword: limit for keyword, limit in own.items() if keyword in _VALUE_CHECKS}
    is_int_or_string = "type" not in merged
    # The server allows no `type` in such a check. So the wrong type is refused by limits that apply
    # only to that type, and that no value can meet.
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


def _comparable(schema: Schema, is_outermost: bool = True) -> Schema:
    """Return a schema without what two members may differ in, and still share it."""
    dropped = ("description", "default", "nullable") if is_outermost else ("description",)
    kept = {key: part for key, part in schema.items() if key not in dropped}
    kept = with_enum_inside(kept)
    for key in ("items", "additionalProperties"):
        if key in kept:
            kept[key] = _comparable(kept[key], is_outermost=False)
    if "properties" in kept:
        kept["properties"] = {
            k: _comparable(p, is_outermost=False) for k, p in kept["properties"].items()
        }
    return kept
