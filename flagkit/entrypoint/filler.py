"""Puts our flags and commands into an argparse parser.

argparse has no public way to list a parser's actions, so this package reads the same private
attributes as argcomplete does.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Collection, Iterator
from typing import Any

from flagkit.base.problems import DeclarationError
from flagkit.base.text import escape_lines, summary
from flagkit.entrypoint.actions import Descriptions, FlagAction, command_key, is_ours
from flagkit.formats.go import BOOL_WORDS
from flagkit.model import Binding, FlagTable, Program, fold_flag
from flagkit.model.fields import Group

_BOOL_SPELLINGS = sorted({*BOOL_WORDS, *map(str.title, BOOL_WORDS), *map(str.upper, BOOL_WORDS)})
_COUNT_SPELLINGS = [str(number) for number in range(21)]
_METAVARS = {"print-config": "FORMAT", "completion": "SHELL", "value": "VALUE"}

Wanted = Callable[[str, Binding], bool]  # Says whether a flag is to be added.


def add_help_flag(parser: argparse.ArgumentParser) -> None:
    """Call this last, because a setting may have -h for itself."""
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
        for flag, binding in _spellings_in(table):
            is_the_hosts = flag in actions and not is_ours(actions[flag], program)
            if is_the_hosts and is_wanted(flag, binding):
                raise DeclarationError(
                    f"{name}: the host's parser already has {flag}; "
                    "rename ours with Flag(name=...), Flag(short=...) or config_flag="
                )


def _spellings_in(table: FlagTable) -> Iterator[tuple[str, Binding]]:
    """Yield each flag. To argparse, `--a_b` is not `--a-b`, so the author's spelling is added."""
    for flag, binding in table.bindings.items():
        yield flag, binding
        setting = binding.setting
        if setting and setting.options.given:
            for exact in (*setting.usable_flags, *setting.off_flags, setting.negation or ""):
                if exact != flag and fold_flag(exact) == flag:
                    yield exact, binding


def _is_listed(flag: str, binding: Binding) -> bool:
    """Help and Tab show a setting's first flags as the author spelled them, and no others."""
    setting = binding.setting
    if not (binding.is_offered and setting and setting.options.given):
        return binding.is_offered
    return flag in (*setting.shown_flags, *setting.off_flags, setting.negation)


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
    # Help leaves those out, but Tab offers them.
    shows_other_tables = False
    # Tab needs only the values that are on the line after an `=`. None stands for any line.
    typed_values: Collection[str] | None = None

    def __init__(self, program: Program, is_wanted: Wanted) -> None:
        self.program = program
        self.is_wanted = is_wanted
        self.descriptions = Descriptions(program)

    def fill(self, parser: argparse.ArgumentParser, tables: list[FlagTable]) -> None:
        """The parser is that of the last table. The others are of the commands around it."""
        own = tables[-1]
        self.add_flags(parser, own, is_shown=True)
        others = list(reversed(tables[:-1]))
        default = own.default
        while default:
            others.append(default)
            default = default.default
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
                about = escape_lines(self.descriptions.hints.about(table.command))
                about = self.descriptions.printable(about)
                line = summary(about)
                if table.command.options.deprecated:
                    line = f"{line} (deprecated)".lstrip()
                options["help"] = line.replace("%", "%%")
                if about:
                    options["description"] = about
            elif self.shows_other_tables:
                continue  # argcomplete would offer the word.
            subparser = commands.add_parser(word, **options)
            self.fill(subparser, [*tables, table])
            add_help_flag(subparser)

    def add_flags(self, parser: argparse.ArgumentParser, table: FlagTable, is_shown: bool) -> None:
        """Make one action for all the spellings of a flag, and one group for each section."""
        by_meaning: dict[tuple[object, ...], list[str]] = {}
        for flag in self.new_flags(parser, table):
            binding = table.bindings[fold_flag(flag)]
            role = "value" if binding.role == "negation" else binding.role
            meaning = (binding.field, binding.old, _is_listed(flag, binding), role)
            by_meaning.setdefault(meaning, []).append(flag)

        groups: dict[Group, Any] = {}
        root = table.command if table.command else self.program.root
        title = table.command.path if table.command else self.program.options.prog
        if is_shown and any(role == "value" for *_, role in by_meaning):
            groups[root] = parser.add_argument_group(title, self._note_on_variables(table))

        for spellings in by_meaning.values():
            binding = table.bindings[fold_flag(spellings[0])]
            shown = is_shown and _is_listed(spellings[0], binding)
            section = binding.field.parent if binding.field else root
            if shown and section not in groups:
                heading = section.path if section.path else title
                groups[section] = parser.add_argument_group(heading)
            group = groups[section] if shown else parser
            self.add_flag(group, sorted(spellings, key=len), table, binding, shown)

    def _note_on_variables(self, table: FlagTable) -> str | None:
        """argparse lists only flags, so a note names the settings that have just a variable."""
        variables = []
        for setting in self.program.settings:
            if setting.usable_flag or setting.off_flags or setting.hidden:
                continue
            if setting.variable and setting.command is table.command:
                variables.append(setting.variable)
        return f"Variables that have no flag: {', '.join(variables)}" if variables else None

    def new_flags(self, parser: argparse.ArgumentParser, table: FlagTable) -> list[str]:
        """Return the wanted flags that the parser does not have yet."""
        return [
            flag
            for flag, binding in _spellings_in(table)
            if flag not in parser._option_string_actions and self.is_wanted(flag, binding)
        ]

    def add_flag(
        self, group: Any, spellings: list[str], table: FlagTable, binding: Binding, is_shown: bool
    ) -> None:
        options = self.options_of(binding, spellings)
        actions = [group.add_argument(*spellings, action=FlagAction, **options)]
        if binding.setting and options["nargs"] == 0:
            # A flag with an optional value would swallow a subcommand. So `--x=false` is given to
            # argparse as a flag of its own.
            words = _COUNT_SPELLINGS if binding.setting.counts else _BOOL_SPELLINGS
            if self.typed_values is not None:
                words = [word for word in words if word in self.typed_values]
            positive = [f for f in spellings if table.bindings[fold_flag(f)].role == "value"]
            with_values = [f"{flag}={word}" for flag in positive for word in words]
            if with_values:
                actions.append(group.add_argument(*with_values, action=FlagAction, **options))
        for action in actions:
            action.bind(self.descriptions, table, binding)
        actions[0].is_shown = is_shown

    def options_of(self, binding: Binding, spellings: list[str]) -> dict[str, Any]:
        """Return the keyword arguments for argparse's `add_argument`."""
        nargs: str | int | None = None
        if binding.role in ("removed", "refused", "print-config"):
            nargs = "?"
        elif binding.stands_alone and not _is_value_being_completed(binding, spellings):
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
        listed: set[str] = set()
        for group in parser._action_groups:
            for action in group._group_actions:
                if isinstance(action, FlagAction) and action.table is table:
                    listed.update(action.option_strings)
        return [
            flag
            for flag, binding in _spellings_in(table)
            if _is_listed(flag, binding) and self.is_wanted(flag, binding) and flag not in listed
        ]

    def add_flag(
        self, group: Any, spellings: list[str], table: FlagTable, binding: Binding, is_shown: bool
    ) -> None:
        action = FlagAction(spellings, **self.options_of(binding, spellings))
        action.bind(self.descriptions, table, binding)
        action.is_shown = True
        group._group_actions.append(action)


def _is_value_being_completed(binding: Binding, spellings: list[str]) -> bool:
    """A flag that sets a bool to false takes no value, so Tab must not offer one."""
    flag = _flag_before_cursor()
    if flag is None or flag not in spellings:
        return False
    setting = binding.setting
    if setting is None:
        return True
    return fold_flag(flag) not in map(fold_flag, (*setting.off_flags, setting.negation or ""))


def _flag_before_cursor() -> str | None:
    """Return the flag, if Tab was pressed after its `=`. argcomplete must see it take a value."""
    if "_ARGCOMPLETE" not in os.environ:
        return None
    line = os.environ.get("COMP_LINE", "")[: int(os.environ.get("COMP_POINT", "0"))]
    flag, equals, _ = line.rpartition(" ")[2].partition("=")
    return flag if equals else None
