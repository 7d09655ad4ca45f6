"""Finds where two values of one declared type differ."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from typing import Any

from flagkit.base.text import dotted
from flagkit.kinds import Kind
from flagkit.kinds.containers import List
from flagkit.kinds.freeform import Free
from flagkit.kinds.maps import Map
from flagkit.load.objects import Object
from flagkit.load.tagged import Tagged
from flagkit.load.write import Unwritable, text_of, write_value
from flagkit.model.fields import Group, Setting
from flagkit.model.sameness import defines
from flagkit.resources.dialect import ServerStyle

# The keys and the indexes that lead to a part of a resource.
KeyPath = tuple[str | int, ...]

JSON_SINGLES = frozenset({str, int, float, bool, type(None)})
_SETS = (set, frozenset)
_LISTS = (list, tuple, *_SETS)


def path_as_text(path: KeyPath) -> str:
    text = ""
    for step in path:
        text = f"{text}[{step}]" if isinstance(step, int) else dotted(text, step)
    return text


def differences(kind: Kind, first: Any, second: Any, path: KeyPath) -> Iterator[KeyPath]:
    """Yield the path of each part that differs. `second` is a value that flagkit has read.

    `==` would be too strict, since a tuple may stand for a list and a class may have fields that
    are not in the resource. It would also be too lax, since True equals 1.
    """
    if _is_plainly_same(first, second):
        return
    group = _group_of(kind, second)
    if group and isinstance(first, group.cls):
        yield from _in_fields(group, first, second, path)
    elif isinstance(kind, (Map, Free)) and _both_are(Mapping, first, second):
        yield from _in_entries(kind, first, second, path)
    elif isinstance(kind, (List, Free)) and _both_are(_LISTS, first, second):
        yield from _in_items(kind, first, second, path)
    elif not _is_same_value(kind, first, second):
        yield path


def _is_plainly_same(first: Any, second: Any) -> bool:
    """Say whether two values are the same plain data. Most are, and then no path is needed."""
    cls = type(first)
    if cls is not type(second):
        return False
    if cls is list or cls is tuple:
        return len(first) == len(second) and all(map(_is_plainly_same, first, second))
    if cls is dict:
        has_same_keys = _is_plainly_same(list(first), list(second))
        return has_same_keys and all(map(_is_plainly_same, first.values(), second.values()))
    return cls in JSON_SINGLES and bool(first == second)


def _both_are(classes: type | tuple[type, ...], first: Any, second: Any) -> bool:
    return isinstance(first, classes) and isinstance(second, classes)


def _group_of(kind: Kind, value: Any) -> Group | None:
    members = kind.members if isinstance(kind, Tagged) else [kind]
    for member in members:
        if isinstance(member, Object) and member.cls is type(value):
            return member.group
    return None


def _in_fields(group: Group, first: Any, second: Any, path: KeyPath) -> Iterator[KeyPath]:
    for field in group.fields:
        if not field.key:
            continue
        one, other = getattr(first, field.attribute.name), getattr(second, field.attribute.name)
        if one is other or _is_plainly_same(one, other):
            continue
        inside = (*path, field.key)
        if isinstance(field, Setting):
            yield from differences(field.kind, one, other, inside)
        elif _both_are(field.cls, one, other):
            yield from _in_fields(field, one, other, inside)
        elif one != other:
            yield inside


def _in_entries(
    kind: Map | Free, first: Mapping[Any, Any], second: Mapping[Any, Any], path: KeyPath
) -> Iterator[KeyPath]:
    key_kind, item_kind = (kind.key, kind.item) if isinstance(kind, Map) else (kind, kind)
    # Keys are paired by their text, since a type of the author's need not define equality.
    first_keys = {text_of(key_kind, key): key for key in first}
    second_keys = {text_of(key_kind, key): key for key in second}
    if len(first_keys) < len(first):
        yield path
    for text in first_keys | second_keys:
        inside = (*path, text)
        if text in first_keys and text in second_keys:
            one, other = first_keys[text], second_keys[text]
            yield from differences(key_kind, one, other, inside)
            yield from differences(item_kind, first[one], second[other], inside)
        else:
            yield inside


def _in_items(kind: List | Free, first: Any, second: Any, path: KeyPath) -> Iterator[KeyPath]:
    kinds = kind.items if isinstance(kind, List) else [kind]
    if len(first) != len(second):
        yield path
    elif isinstance(first, _SETS) or isinstance(second, _SETS):
        # A set's items have no index, so a difference is put down to the whole set.
        if not _is_same_set(kinds[0], first, second, path):
            yield path
    else:
        for at, (one, other) in enumerate(zip(first, second, strict=True)):
            yield from differences(kinds[at % len(kinds)], one, other, (*path, at))


def _is_same_set(item: Kind, first: Any, second: Any, path: KeyPath) -> bool:
    # Items are paired by equality where that works, since their text hides private fields.
    equals = {other: other for other in second} if _both_are(_SETS, first, second) else {}
    if equals and all(one in equals for one in first):
        pairs = [(one, equals[one]) for one in first]
    else:
        text = functools.partial(text_of, item)
        pairs = list(zip(sorted(first, key=text), sorted(second, key=text), strict=True))
    return not any(any(differences(item, one, other, path)) for one, other in pairs)


def _is_same_value(kind: Kind, first: Any, second: Any) -> bool:
    if isinstance(first, bool) != isinstance(second, bool):
        return False
    if first == second:
        return True
    if type(first) is not type(second):
        return False
    # One value may have two spellings, as the selectors `a!=b` and `a notin (b)` have.
    style = ServerStyle(built={})
    try:
        return bool(write_value(kind, first, style) == write_value(kind, second, style))
    except Unwritable:
        # A converter made these. If their type has no equality, nothing is left to compare.
        return not defines(type(first), "__eq__")
