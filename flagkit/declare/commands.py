"""Turns a command field into one `Command` for each member of its union."""

from __future__ import annotations

import re
from collections.abc import Callable

from flagkit.declare.checks import Fault
from flagkit.declare.hints import Hint, Hooked, members_of
from flagkit.model.attributes import Attribute, has_fields
from flagkit.model.fields import Command, Group, Section, Setting
from flagkit.model.flag import Flag, given_options, option_outside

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
    allowed = {"command", "help"}
    if len(members) == 1:  # Python joins the Flag of a single member with the Flag of the field.
        allowed |= _MEMBER_OPTIONS
    option = option_outside(hint.options, allowed)
    if option:
        raise Fault(f"{option} does not apply to a command field; put it on a member, or remove it")

    commands: dict[str, Command] = {}
    for member in members:
        cls = member.bare
        if not has_fields(cls):
            raise Fault(f"each command is an attrs class or a dataclass, and {cls} is neither")
        option = option_outside(member.options, {"command", *_MEMBER_OPTIONS})
        if option:
            raise Fault(f"{option} does not apply to a command; remove it")
        is_sibling = any(command.cls is cls for command in commands.values())
        if is_sibling or cls in parent.enclosing_classes():
            raise Fault(f"{cls.__name__} is already a command here or further out; subclass it")

        options = given_options(member.options)
        options.pop("command", None)
        name = options.setdefault("name", kebab_case(cls.__name__))
        if name in commands:
            raise Fault(f"two commands are called {name}; change one with Flag(name=...)")
        commands[name] = Command(
            parent, attribute, Flag(**options), hint.optional, cls, read_fields
        )
    # `typing` does not keep the order of a union, so use the same order in every process.
    return [commands[name] for name in sorted(commands)]


def kebab_case(name: str) -> str:
    """Turn a class name into a command's word: `RunHTTPServer` gives `run-http-server`."""
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "-", name.strip("_"))
    return words.replace("_", "-").lower()
