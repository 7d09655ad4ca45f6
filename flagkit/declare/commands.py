"""Turns a command field into commands, and their flags into a tree of tables."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from attrs import NOTHING

from flagkit.declare import names
from flagkit.declare.checks import Fault
from flagkit.declare.hints import Hint, Hooked, members_of
from flagkit.model import FlagTable
from flagkit.model.attributes import Attribute, is_attrs_class
from flagkit.model.fields import Command, Group, Section, Setting
from flagkit.model.flag import Flag, given_options

_MEMBER_OPTIONS = {"help", "name", "hidden", "deprecated"}


def read_commands(
    parent: Group,
    attribute: Attribute,
    hint: Hint,
    hooked: Hooked | None,
    read_fields: Callable[[Group], list[Setting | Section]],
) -> list[Command]:
    if isinstance(parent, Section) and not isinstance(parent, Command):
        raise Fault("a section cannot have commands; move the field to the program's class")
    if parent.flag_stem is None:
        raise Fault(
            "only a command line can name a command, and this class has none; use a tagged union"
        )

    members = members_of(hint, attribute.owner, hooked)
    own = given_options(hint.options)
    # With one member, Python joins its Flag and the field's into one.
    for option in own.keys() - {"command", "help", *(_MEMBER_OPTIONS if len(members) == 1 else ())}:
        raise Fault(f"{option} does not apply to a command field; put it on a member, or remove it")

    commands: dict[str, Command] = {}
    for member in members:
        cls, options = member.bare, given_options(member.options)
        options.pop("command", None)
        if not is_attrs_class(cls):
            raise Fault(f"each command is an attrs class, and {cls} is not one")
        for option in options.keys() - _MEMBER_OPTIONS:
            raise Fault(f"{option} does not apply to a command; remove it")
        if cls in (*(command.cls for command in commands.values()), *parent.enclosing_classes()):
            raise Fault(f"{cls.__name__} is already a command here or further out; subclass it")
        name = options.setdefault("name", _kebab_case(cls.__name__))
        if name in commands:
            raise Fault(f"two commands are called {name}; change one with Flag(name=...)")
        commands[name] = Command(
            parent, attribute, Flag(**options), hint.optional, cls, read_fields
        )
    # `typing` does not keep the order of a union, so use the same order in every process.
    return [commands[name] for name in sorted(commands)]


def _kebab_case(name: str) -> str:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "-", name.strip("_"))
    return words.replace("_", "-").lower()


def add_commands(group: Group, base: Any, tables: list[FlagTable], shared: names.Shared) -> None:
    """Add the group's commands under the last of the tables. The others are those around it."""
    commands, table = group.commands(), tables[-1]
    if not commands:
        return
    default = _default_of(commands, base)
    table.needs_command = default is NOTHING
    for command in commands:
        own = table.commands[command.name] = FlagTable(command)
        names.add_flags(own, [s for s in command.settings() if s.command is command], shared)
        for outer in tables:
            for flag in own.bindings.keys() & outer.bindings.keys():
                raise names.clash(outer.bindings[flag], own.bindings[flag], f"flag {flag}")
        if default is command.cls or command.holds(default):
            table.default = own
        add_commands(
            command, default if command.holds(default) else NOTHING, [*tables, own], shared
        )

    if not (table.default or table.needs_command or (default is None and commands[0].optional)):
        raise commands[0].error(
            "its default is none of its commands; give it an instance of one, or add | None"
        )


def _default_of(commands: list[Command], base: Any) -> Any:
    """Return the default instance or its class. The command line cannot be read without this."""
    attribute = commands[0].attribute
    if base is not NOTHING:
        return getattr(base, attribute.name)
    if attribute.takes_self:
        raise commands[0].error("the default command cannot depend on settings; drop takes_self")
    return attribute.factory if isinstance(attribute.factory, type) else attribute.make_default()
