"""Help, docs, schemas and sample files, which are made of the description, and dumps.

This module picks out of a description the parts that they all show.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flagkit.describe.info import GroupInfo, ObjectInfo, ProgramInfo, SectionInfo, SettingInfo


def all_sections(group: GroupInfo) -> Iterator[SectionInfo]:
    """Yield the sections and commands at any depth. Each comes before those inside it."""
    for section in group["sections"]:
        yield section
        yield from all_sections(section)


def _sections_outside_commands(group: GroupInfo) -> Iterator[SectionInfo]:
    for section in group["sections"]:
        if "command" not in section:
            yield section
            yield from _sections_outside_commands(section)


def is_default_command(command: SectionInfo) -> bool:
    return command["default"]["state"] == "value"


def shown_commands(group: GroupInfo) -> list[SectionInfo]:
    return [s for s in group["sections"] if "command" in s and not s.get("hidden")]


def shown_settings(group: GroupInfo) -> list[tuple[SectionInfo | None, list[SettingInfo]]]:
    """Return each section that has settings to show, with those, but not those of commands.

    The group's own settings come first, with no section.
    """
    groups: list[tuple[SectionInfo | None, GroupInfo]] = [(None, group)]
    groups += [(section, section) for section in _sections_outside_commands(group)]
    shown = []
    for section, owner in groups:
        settings = [setting for setting in owner["settings"] if not setting.get("hidden")]
        if settings:
            shown.append((section, settings))
    return shown


def all_commands(group: GroupInfo) -> Iterator[SectionInfo]:
    """Yield the commands to show, at any depth."""
    for command in shown_commands(group):
        yield command
        yield from all_commands(command)


def shown_objects(program: ProgramInfo) -> dict[str, ObjectInfo]:
    """Return the objects to show, by their labels."""
    return {label: shape for label, shape in program["objects"].items() if not shape["hidden"]}


def shown_fields(shape: ObjectInfo) -> list[SettingInfo]:
    """Return the settings of an object that its keys can set."""
    fields = []
    for _, settings in shown_settings(shape):
        fields += [setting for setting in settings if setting["keys"]]
    return fields
