"""Lists what only the API server can judge in a resource: CEL rules, and immutable fields."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from flagkit.base.location import Location
from flagkit.base.text import dotted, escape
from flagkit.kinds import Kind
from flagkit.kinds.containers import List
from flagkit.load.objects import Object
from flagkit.load.tagged import Tagged
from flagkit.model.fields import Group, Section


def list_rules(rules: Iterable[Mapping[str, Any]], path: str, location: Location) -> None:
    for rule in rules:
        text = escape(" ".join(rule["rule"].split()))
        _leave_to_server(f"the rule {text}", path, location)


def list_within(kind: Kind, value: Any, path: str, location: Location) -> None:
    """List what applies to a value and its parts. The server runs no rule on what is absent.

    All the items of a list share one path, so that each rule is listed once.
    """
    if not kind.holds(value):
        return
    list_rules(kind.rules, path, location)
    if isinstance(kind, Object):
        _list_in_group(kind.group, value, path, location)
    elif isinstance(kind, Tagged) and (member := kind.member_holding(value)):
        _list_in_group(member.group, value, path, location)
    elif isinstance(kind, List):
        for item, item_kind in kind.with_kinds(value):
            list_within(item_kind, item, f"{path}[]", location)
    elif kind.is_map:
        *_, item_kind = kind.parts()
        for item in value.values():
            list_within(item_kind, item, f"{path}[]", location)


def _list_in_group(group: Group, instance: Any, path: str, location: Location) -> None:
    for field in group.fields:
        if not field.key:
            continue
        value, inside = getattr(instance, field.attribute.name), dotted(path, field.key)
        if field.options.immutable:  # Even an absent one counts, since it may have been removed.
            _leave_to_server("that it has not changed", inside, location)
        if isinstance(field, Section) and field.must_be_given:
            _leave_to_server("that it is given", inside, location)
        if not isinstance(field, Section):
            list_within(field.kind, value, inside, location)
        elif field.holds(value):
            list_rules(field.rules, inside, location)
            _list_in_group(field, value, inside, location)


def _leave_to_server(what: str, path: str, location: Location) -> None:
    location.at(path, path).leave_unchecked(f"only the API server judges {what}")
