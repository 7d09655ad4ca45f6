"""Walks through the description of a program."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from flagkit.describe.info import GroupInfo, ObjectInfo, SettingInfo
from flagkit.describe.type_info import TypeInfo


def groups_within(group: GroupInfo, path: str = "") -> Iterator[tuple[GroupInfo, str]]:
    """Yield the group, and its sections and commands at any depth, each with its path."""
    yield group, path
    for section in group["sections"]:
        yield from groups_within(section, section["path"])


def settings_within(group: GroupInfo) -> Iterator[SettingInfo]:
    """Yield the group's settings, and those of its sections and commands at any depth."""
    for inner, _ in groups_within(group):
        yield from inner["settings"]


def types_within(
    info: TypeInfo, objects: Mapping[str, ObjectInfo] | None = None
) -> Iterator[TypeInfo]:
    """Yield a type and its parts at any depth, in the order in which they are written.

    With `objects`, the types of each object's fields are yielded too, once for each object.
    """
    seen = set()
    waiting = [info]
    while waiting:
        part = waiting.pop()
        yield part
        inside = list(part.get("items", []))
        label = part.get("object", "")
        if objects and label in objects and label not in seen:
            seen.add(label)
            inside += [setting["type"] for setting in settings_within(objects[label])]
        waiting += reversed(inside)
