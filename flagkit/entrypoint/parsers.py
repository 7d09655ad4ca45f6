"""Puts our flags into an argparse parser, and takes back what that parser found.

argparse has no public way to list a parser's actions, so this module and `host` read the same
private attributes as argcomplete does.
"""

from __future__ import annotations

import argparse
import functools
import os
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from flagkit.base.problems import DeclarationError
from flagkit.model import Binding, Program, fold_flag
from flagkit.model.fields import Group
from flagkit.sources.argv import CommandLine, FlagUse, stands_alone, with_next_argument
from flagkit.values.numbers import BOOL_WORDS

if TYPE_CHECKING:
    from flagkit.render.description import Describer

_BOOL_SPELLINGS = sorted({f(word) for word in BOOL_WORDS for f in (str, str.title, str.upper)})
_METAVARS = {"print-config": "FORMAT", "completion": "SHELL", "value": "VALUE"}

# What is put into a namespace for each use of a flag: its name, its value, and whether that value
# might have been meant as one of the host's positional arguments.
_Record = tuple[str, str | None, bool]


class _Descriptions:
    """Help and completions for our flags. They are made only if somebody asks for them."""

    def __init__(self, program: Program) -> None:
        self.program = program

    @functools.cached_property
    def describer(self) -> Describer:
        from flagkit.render.description import Describer

        return Describer(self.program)

    def help(self, binding: Binding) -> str:
        from flagkit.render.help import flag_help

        return flag_help(self.describer, binding, brief="_ARGCOMPLETE" in os.environ)


class FlagAction(argparse.Action):
    """Notes what was typed in the namespace. The value is parsed later, by `resolve`."""

    descriptions: _Descriptions
    binding: Binding
    is_shown = False

    @property
    def help(self) -> str | None:
        if not self.is_shown:
            return argparse.SUPPRESS
        return self.descriptions.help(self.binding).replace("%", "%%")

    @help.setter
    def help(self, text: str | None) -> None:
        """argparse sets this, and the text is not needed."""

    def completer(self, prefix: str, **others: object) -> dict[str, str]:
        """argcomplete calls this."""
        from flagkit.entrypoint.values import candidates

        return candidates(self.binding, prefix)

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        typed, equals, spelled = (option_string or "").partition("=")
        value = spelled if equals else None
        if self.nargs != 0:
            value = "--" if values == [] else values  # Before 3.13, argparse drops the `--`.
        record: _Record = typed, value, False
        if self.binding.role in ("removed", "refused"):  # The value may be a secret.
            record = typed, None, value is not None and _could_be_positional(value, parser)
        # A subparser's namespace overwrites its parent's, so each parser has a list of its own.
        key = f"{_key_prefix(self.descriptions.program)}{id(parser)}"
        vars(namespace).setdefault(key, []).append(record)


def _key_prefix(program: Program) -> str:
    """This is the same in another process, to which a namespace may have been sent."""
    return f"_flagkit_{program.options.prog}_{program.root.cls.__qualname__}_"


def _could_be_positional(word: str, parser: argparse.ArgumentParser) -> bool:
    positionals = (action for action in parser._actions if not action.option_strings)
    return any(action.choices is None or word in action.choices for action in positionals)


def is_ours(action: argparse.Action, program: Program) -> bool:
    return isinstance(action, FlagAction) and action.descriptions.program is program


def subparsers_of(parser: argparse.ArgumentParser) -> Iterator[argparse.ArgumentParser]:
    """Yield the parser's subparsers, at any depth."""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for subparser in dict.fromkeys(action.choices.values()):
                yield subparser
                yield from subparsers_of(subparser)


def refuse_clashes(program: Program, parser: argparse.ArgumentParser, flags: list[str]) -> None:
    """argparse would not notice a clash if the host has `conflict_handler="resolve"`."""
    actions = parser._option_string_actions
    taken = [flag for flag in flags if flag in actions and not is_ours(actions[flag], program)]
    if taken:
        raise DeclarationError(
            f"{program.root.cls.__name__}: the host's parser already has {taken[0]}; "
            "rename ours with Flag(name=...), Flag(short=...) or config_flag="
        )


def add_setting_flags(program: Program, parser: argparse.ArgumentParser) -> None:
    bindings = program.flags.bindings
    flags = [f for f, b in bindings.items() if b.field or b.role in ("config", "removed")]
    refuse_clashes(program, parser, flags)
    add_flags(program, parser, flags)


def add_flags(program: Program, parser: argparse.ArgumentParser, flags: list[str]) -> None:
    """Add those of the flags that the parser does not have yet."""

    def add(group: Any, spellings: list[str], options: dict[str, Any]) -> FlagAction:
        action: FlagAction = group.add_argument(*spellings, action=FlagAction, **options)
        return action

    _add(program, parser, [f for f in flags if f not in parser._option_string_actions], add)


def show_flags(program: Program, parser: argparse.ArgumentParser, flags: list[str]) -> None:
    """List the flags in the parser's help, without changing how it parses."""

    def show(group: Any, spellings: list[str], options: dict[str, Any]) -> FlagAction:
        action = FlagAction(spellings, **options)
        group._group_actions.append(action)
        return action

    actions = (action for group in parser._action_groups for action in group._group_actions)
    listed = {flag for a in actions if is_ours(a, program) for flag in a.option_strings}
    bindings = program.flags.bindings
    _add(program, parser, [f for f in flags if f not in listed and bindings[f].is_offered], show)


def _add(
    program: Program,
    parser: argparse.ArgumentParser,
    flags: list[str],
    make_action: Callable[[Any, list[str], dict[str, Any]], FlagAction],
) -> None:
    """Make one action for all the spellings of a flag, and one group for each section."""
    bindings, descriptions = program.flags.bindings, _Descriptions(program)
    by_meaning: dict[tuple[object, ...], list[str]] = {}
    for flag in flags:
        binding = bindings[flag]
        role = "value" if binding.role == "negation" else binding.role
        by_meaning.setdefault((binding.field, binding.old, role), []).append(flag)

    groups: dict[Group, Any] = {}
    flagless = [
        s.variable for s in program.settings if s.variable and not (s.usable_flag or s.hidden)
    ]
    if flagless and any(role == "value" for _, _, role in by_meaning):
        about = f"Variables that have no flag: {', '.join(flagless)}"
        groups[program.root] = parser.add_argument_group(program.options.prog, about)

    def add(section: Group, spellings: list[str], binding: Binding, is_shown: bool) -> None:
        if section not in groups:
            groups[section] = parser.add_argument_group(section.path or program.options.prog)
        action = make_action(groups[section], spellings, _action_options(binding, spellings))
        action.descriptions, action.binding, action.is_shown = descriptions, binding, is_shown

    for spellings in by_meaning.values():
        binding = bindings[spellings[0]]
        section = binding.field.parent if binding.field and binding.is_offered else program.root
        add(section, sorted(spellings, key=len), binding, binding.is_offered)
        if binding.role == "value" and _action_options(binding, spellings)["nargs"] == 0:
            # A flag with an optional value would swallow a subcommand. So `--x=false` is given to
            # argparse as a flag of its own.
            positive = [flag for flag in spellings if bindings[flag].role == "value"]
            add(section, [f"{f}={w}" for f in positive for w in _BOOL_SPELLINGS], binding, False)


def _action_options(binding: Binding, spellings: list[str]) -> dict[str, Any]:
    nargs: str | int | None = None
    if binding.role in ("removed", "refused", "print-config"):
        nargs = "?"
    elif stands_alone(binding) and _flag_before_cursor() not in spellings:
        nargs = 0
    return {
        "dest": argparse.SUPPRESS,
        "default": argparse.SUPPRESS,
        "nargs": nargs,
        "type": str,  # MetavarTypeHelpFormatter needs a type.
        "metavar": _METAVARS.get(binding.role, "PATH"),
    }


def _flag_before_cursor() -> str | None:
    """Return the flag, if Tab was pressed after its `=`. argcomplete must see it take a value."""
    if "_ARGCOMPLETE" not in os.environ:
        return None
    line = os.environ.get("COMP_LINE", "")[: int(os.environ.get("COMP_POINT", "0"))]
    flag, equals, _ = line.rpartition(" ")[2].partition("=")
    return flag if equals else None


# The records that were taken out of each living namespace, so that it can be resolved again.
_taken: dict[int, dict[str, list[_Record]]] = {}


def take_recorded(program: Program, namespace: argparse.Namespace) -> CommandLine:
    """Return the flags that a namespace has recorded, and leave only the host's values in it."""
    prefix = _key_prefix(program)
    found = {key: value for key, value in vars(namespace).items() if key.startswith(prefix)}
    if hasattr(namespace, "__weakref__"):
        if id(namespace) not in _taken:
            _taken[id(namespace)] = {}
            weakref.finalize(namespace, _taken.pop, id(namespace))
        earlier = _taken[id(namespace)]
        for key, records in found.items():
            earlier[key] = earlier.get(key, []) + records
            delattr(namespace, key)
        found = {key: records for key, records in earlier.items() if key.startswith(prefix)}

    uses = []
    for typed, value, may_be_positional in (record for each in found.values() for record in each):
        binding = program.flags.bindings[fold_flag(typed)]
        if may_be_positional and binding.role == "removed":
            binding = with_next_argument(binding)
        uses.append(FlagUse(binding, typed, value))
    return CommandLine(uses)
