"""Picks out of a description the parts that help and docs show."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flagkit.describe.info import GroupInfo, ObjectInfo, ProgramInfo, SectionInfo, SettingInfo


def all_sections(
    group: GroupInfo, enters: Callable[[SectionInfo], bool] = lambda section: True
) -> Iterator[SectionInfo]:
    """Yield the sections and commands at any depth. Each comes before its own."""
    for section in filter(enters, group["sections"]):
        yield section
        yield from all_sections(section, enters)


def is_plain_section(section: SectionInfo) -> bool:
    return "command" not in section


def shown_commands(group: GroupInfo) -> list[SectionInfo]:
    return [s for s in group["sections"] if "command" in s and not s.get("hidden")]


def shown_settings(group: GroupInfo) -> list[tuple[SectionInfo | None, list[SettingInfo]]]:
    """Return each section that has settings to show, with those, but not those of commands.

    The group's own settings come first, with no section.
    """
    groups: list[tuple[SectionInfo | None, GroupInfo]] = [(None, group)]
    groups += [(section, section) for section in all_sections(group, is_plain_section)]
    shown = ((s, [x for x in g["settings"] if not x.get("hidden")]) for s, g in groups)
    return [(section, settings) for section, settings in shown if settings]


def all_commands(group: GroupInfo) -> Iterator[SectionInfo]:
    """Yield the commands to show, at any depth."""
    for command in shown_commands(group):
        yield command
        yield from all_commands(command)


def shown_objects(program: ProgramInfo) -> list[tuple[ObjectInfo, list[SettingInfo]]]:
    """Return each object to show, with the settings that its keys can set."""
    return [
        (shape, [s for _, settings in shown_settings(shape) for s in settings if s["keys"]])
        for shape in program["objects"].values()
        if not shape["hidden"]
    ]
