"""Puts our flags and commands into an argparse parser.

argparse has no public way to list a parser's actions, so this package reads the same private
attributes as argcomplete does.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from flagkit.base.problems import DeclarationError
from flagkit.base.text import summary
from flagkit.entrypoint.actions import Descriptions, FlagAction, command_key, is_ours, key_prefix
from flagkit.formats.numbers import BOOL_WORDS
from flagkit.model import ROLE_CHOICES, Binding, FlagTable, Program
from flagkit.model.fields import Group

_BOOL_SPELLINGS = sorted({f(word) for word in BOOL_WORDS for f in (str, str.title, str.upper)})
_METAVARS = {"print-config": "FORMAT", "completion": "SHELL", "value": "VALUE"}

Wanted = Callable[[str, Binding], bool]  # Says whether a flag is to be added.


def add_to_host(program: Program, parser: argparse.ArgumentParser) -> None:
    def is_wanted(flag: str, binding: Binding) -> bool:
        return bool(binding.field) or binding.role in ("config", "removed")

    refuse_clashes(program, parser, is_wanted)
    Filler(program, is_wanted).fill(parser, [program.flags])


def whole_parser(program: Program) -> argparse.ArgumentParser:
    filler = _DetailedFiller(program, lambda flag, binding: binding.role != "help")
    filler.descriptions.as_markup = True
    from flagkit.describe.docstrings import class_help

    about = class_help(program.root)
    parser = argparse.ArgumentParser(
        program.options.prog, description=about or None, allow_abbrev=False, add_help=False
    )
    filler.fill(parser, [program.flags])
    _add_help(parser)
    return parser


def _add_help(parser: argparse.ArgumentParser) -> None:
    """This comes last, because a setting may have -h for itself."""
    if flags := [flag for flag in ("-h", "--help") if flag not in parser._option_string_actions]:
        parser.add_argument(*flags, action="help", help="Print this help, and exit.")


def refuse_clashes(program: Program, parser: argparse.ArgumentParser, is_wanted: Wanted) -> None:
    """argparse would not notice a clash if the host has `conflict_handler="resolve"`."""
    name, actions = program.root.cls.__name__, parser._option_string_actions
    if program.flags.commands and any(not is_ours(a, program) for a in _subparser_actions(parser)):
        raise DeclarationError(
            f"{name}: both this class and the host's parser have commands; "
            "move the host's into the class, or use one of the host's subparsers as the host"
        )
    for table in program.flags.walk():
        for flag in table.bindings.keys() & actions.keys():
            if is_wanted(flag, table.bindings[flag]) and not is_ours(actions[flag], program):
                raise DeclarationError(
                    f"{name}: the host's parser already has {flag}; "
                    "rename ours with Flag(name=...), Flag(short=...) or config_flag="
                )


def _subparser_actions(parser: argparse.ArgumentParser) -> list[Any]:
    return [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]


def subparsers_of(parser: argparse.ArgumentParser) -> Iterator[argparse.ArgumentParser]:
    """Yield the parser's subparsers, at any depth."""
    for action in _subparser_actions(parser):
        for subparser in dict.fromkeys(action.choices.values()):
            yield subparser
            yield from subparsers_of(subparser)


class Filler:
    """Adds the wanted flags to a parser, and a subparser for each command."""

    # A parser also takes the flags of the commands around it, and of the default command below.
    shows_other_tables = False
    bool_spellings: Sequence[str] = _BOOL_SPELLINGS

    def __init__(self, program: Program, is_wanted: Wanted) -> None:
        self.program = program
        self.is_wanted = is_wanted
        self.descriptions = Descriptions(program)

    def fill(self, parser: argparse.ArgumentParser, tables: list[FlagTable]) -> None:
        """The parser is that of the last table. The others are of the commands around it."""
        own = table = tables[-1]
        self.add_flags(parser, own, is_shown=True)
        others = tables[-2::-1]
        while table.default:
            table = table.default
            others.append(table)
        for table in others:
            self.add_flags(parser, table, self.shows_other_tables)
        if own.commands and not _subparser_actions(parser):
            self._add_commands(parser, tables)

    def _add_commands(self, parser: argparse.ArgumentParser, tables: list[FlagTable]) -> None:
        commands = parser.add_subparsers(
            title="commands",
            metavar="COMMAND",
            dest=command_key(self.program, len(tables) - 1),
            required=tables[-1].needs_command,
        )
        for word, table in tables[-1].commands.items():
            assert table.command
            options: dict[str, Any] = {"allow_abbrev": False, "add_help": False}
            if word == table.command.name and not table.command.hidden:
                about = self.descriptions.helps.of_field(table.command)
                options |= {"help": summary(about).replace("%", "%%"), "description": about or None}
            elif self.shows_other_tables:
                continue  # argcomplete would offer the word.
            subparser = commands.add_parser(word, **options)
            self.fill(subparser, [*tables, table])
            _add_help(subparser)

    def add_flags(self, parser: argparse.ArgumentParser, table: FlagTable, is_shown: bool) -> None:
        """Make one action for all the spellings of a flag, and one group for each section."""
        by_meaning: dict[tuple[object, ...], list[str]] = {}
        for flag in self.new_flags(parser, table):
            binding = table.bindings[flag]
            role = "value" if binding.role == "negation" else binding.role
            by_meaning.setdefault((binding.field, binding.old, role), []).append(flag)

        groups: dict[Group, Any] = {}
        root = table.command or self.program.root
        title = root.path or self.program.options.prog
        if is_shown and any(role == "value" for _, _, role in by_meaning):
            flagless = (s for s in self.program.settings if not (s.usable_flag or s.hidden))
            names = ", ".join(
                s.variable for s in flagless if s.variable and s.command is table.command
            )
            about = f"Variables that have no flag: {names}" if names else None
            groups[root] = parser.add_argument_group(title, about)

        for spellings in by_meaning.values():
            binding = table.bindings[spellings[0]]
            shown = is_shown and binding.is_offered
            section = binding.field.parent if binding.field else root
            if shown and section not in groups:
                groups[section] = parser.add_argument_group(section.path or title)
            group = groups[section] if shown else parser
            self.add_flag(group, sorted(spellings, key=len), table, binding, shown)

    def new_flags(self, parser: argparse.ArgumentParser, table: FlagTable) -> list[str]:
        taken = parser._option_string_actions
        return [f for f, b in table.bindings.items() if f not in taken and self.is_wanted(f, b)]

    def add_flag(
        self, group: Any, spellings: list[str], table: FlagTable, binding: Binding, is_shown: bool
    ) -> None:
        options = self.options_of(binding, spellings)
        actions = [group.add_argument(*spellings, action=FlagAction, **options)]
        if binding.role == "value" and options["nargs"] == 0:
            # A flag with an optional value would swallow a subcommand. So `--x=false` is given to
            # argparse as a flag of its own.
            positive = [flag for flag in spellings if table.bindings[flag].role == "value"]
            with_values = [f"{flag}={word}" for flag in positive for word in self.bool_spellings]
            if with_values:
                actions.append(group.add_argument(*with_values, action=FlagAction, **options))
        for action in actions:
            action.descriptions, action.table, action.binding = self.descriptions, table, binding
        actions[0].is_shown = is_shown

    def options_of(self, binding: Binding, spellings: list[str]) -> dict[str, Any]:
        nargs: str | int | None = None
        if binding.role in ("removed", "refused", "print-config"):
            nargs = "?"
        elif binding.stands_alone and _flag_before_cursor() not in spellings:
            nargs = 0
        return {
            "dest": argparse.SUPPRESS,
            "default": argparse.SUPPRESS,
            "nargs": nargs,
            "type": str,  # MetavarTypeHelpFormatter needs a type.
            "metavar": _METAVARS.get(binding.role, "PATH"),
        }


class HelpFiller(Filler):
    """Lists our flags in a host's help, without changing how the host parses."""

    def new_flags(self, parser: argparse.ArgumentParser, table: FlagTable) -> list[str]:
        actions = (action for group in parser._action_groups for action in group._group_actions)
        listed = {
            flag
            for a in actions
            if isinstance(a, FlagAction) and a.table is table
            for flag in a.option_strings
        }
        wanted = (f for f, b in table.bindings.items() if b.is_offered and self.is_wanted(f, b))
        return [flag for flag in wanted if flag not in listed]

    def add_flag(
        self, group: Any, spellings: list[str], table: FlagTable, binding: Binding, is_shown: bool
    ) -> None:
        action = FlagAction(spellings, **self.options_of(binding, spellings))
        action.descriptions, action.table, action.binding = self.descriptions, table, binding
        action.is_shown = True
        group._group_actions.append(action)


class _Suggestions(list[str]):
    """Choices for tools to show. argparse must let any word through, since `resolve` checks it."""

    def __contains__(self, word: object) -> bool:
        return True


class _DetailedFiller(Filler):
    """Also gives each flag its choices and a metavar, for tools that read the parser."""

    def fill(self, parser: argparse.ArgumentParser, tables: list[FlagTable]) -> None:
        super().fill(parser, tables)
        if self.program.options.allow_positionals and not tables[-1].commands:
            key = key_prefix(self.program) + "arguments"
            parser.add_argument(key, nargs="*", metavar="ARGUMENT", action=_Arguments, default=())

    def options_of(self, binding: Binding, spellings: list[str]) -> dict[str, Any]:
        from flagkit.describe.types import describe_type
        from flagkit.render import phrases

        options = super().options_of(binding, spellings)
        choices = ROLE_CHOICES.get(binding.role, ())
        if binding.setting and binding.role == "value" and options["nargs"] is None:
            info = describe_type(binding.setting.kind)
            options["metavar"] = phrases.metavar(info)
            has_others = info["form"] in ("map", "union")
            choices = () if has_others else tuple(phrases.choices(info))
        return options | ({"choices": _Suggestions(choices)} if choices else {})


class _Arguments(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        setattr(namespace, self.dest, tuple(values))


def _flag_before_cursor() -> str | None:
    """Return the flag, if Tab was pressed after its `=`. argcomplete must see it take a value."""
    if "_ARGCOMPLETE" not in os.environ:
        return None
    line = os.environ.get("COMP_LINE", "")[: int(os.environ.get("COMP_POINT", "0"))]
    flag, equals, _ = line.rpartition(" ")[2].partition("=")
    return flag if equals else None
