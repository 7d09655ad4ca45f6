"""The argparse action of our flags, and the records that it leaves in a namespace."""

from __future__ import annotations

import argparse
import functools
import os
from typing import TYPE_CHECKING, Any

from flagkit.base.terminal import fit_for_output
from flagkit.kinds import kinds_within
from flagkit.model import Binding, FlagTable, Program

if TYPE_CHECKING:
    from flagkit.entrypoint.hints import Hints
    from flagkit.render.argparse_help import ArgparseHelp

# A record is one use of a flag: the path of its command, its name as typed, its value, and whether
# that value might have been meant as one of the host's positional arguments.
_Record = tuple[str, str, str | None, bool]


class Descriptions:
    """The texts about a program's flags. A plain start reads none, so each is imported on demand.

    `as_markup` says that the help is for a tool that reads reStructuredText.
    """

    def __init__(self, program: Program, as_markup: bool = False) -> None:
        self.program = program
        self._as_markup = as_markup
        self.is_brief = False  # The host is answering -h.
        self.word = ""  # The host is answering --help=WORD.

    @functools.cached_property
    def hints(self) -> Hints:
        from flagkit.entrypoint.hints import Hints

        return Hints()

    @functools.cached_property
    def _texts(self) -> ArgparseHelp:
        from flagkit.render.argparse_help import ArgparseHelp

        return ArgparseHelp(self.program, self._as_markup)

    def help(self, binding: Binding, flags: list[str]) -> str:
        if "_ARGCOMPLETE" in os.environ:
            return self.hints.short_help(binding)
        if self.word and not self._texts.mentions(self.word, binding, flags):
            return argparse.SUPPRESS
        if self.is_brief:
            return self.printable(self._texts.brief(binding))
        return self.printable(self._texts.of_flag(binding))

    def printable(self, text: str) -> str:
        """argparse fails on a character that the locale lacks. Markup is not for a terminal."""
        return text if self._as_markup else fit_for_output(text)


class FlagAction(argparse.Action):
    """Notes what was typed in the namespace. The value is parsed later, by `resolve`."""

    descriptions: Descriptions
    table: FlagTable
    binding: Binding
    is_shown = False

    def bind(self, descriptions: Descriptions, table: FlagTable, binding: Binding) -> None:
        """Say which flag this is. argparse makes the action, and knows nothing of these."""
        self.descriptions = descriptions
        self.table = table
        self.binding = binding

    @property
    def help(self) -> str | None:
        if not self.is_shown:
            return argparse.SUPPRESS
        text = self.descriptions.help(self.binding, list(self.option_strings))
        # argparse knows SUPPRESS by its identity.
        return text if text is argparse.SUPPRESS else text.replace("%", "%%")

    @help.setter
    def help(self, text: str | None) -> None:
        """argparse sets this, and the text is not needed."""

    @property
    def complete(self) -> str:
        """shtab reads this, where it is there, to learn that the value is a path."""
        setting = self.binding.setting
        kinds = kinds_within(setting.kind) if setting and not setting.kind.is_table else []
        if self.binding.role in ("config", "file") or any(kind.is_path for kind in kinds):
            return "file"
        raise AttributeError("complete")

    def completer(self, prefix: str, **others: object) -> dict[str, str]:
        """argcomplete calls this."""
        return self.descriptions.hints.values(self.binding, prefix)

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        # A switch with a value, such as `--x=false`, is a flag of its own to argparse.
        typed, equals, spelled = (option_string or "").partition("=")
        value = spelled if equals else None
        if self.nargs != 0:
            value = "--" if values == [] else values  # Before 3.13, argparse drops the `--`.
        may_be_positional = False
        if self.binding.role in ("removed", "refused"):
            # The value may be a secret, so it is kept only if it is the name of a command.
            tables = self.descriptions.program.flags.walk()
            is_command = any(value in table.commands for table in tables)
            may_be_positional = value is not None and _could_be_positional(value, parser)
            if not is_command:
                value = None
        record: _Record = (path_of(self.table), typed, value, may_be_positional)
        # A subparser's namespace overwrites its parent's, so each parser has a list of its own.
        key = f"{key_prefix(self.descriptions.program)}{id(parser)}"
        vars(namespace).setdefault(key, []).append(record)


def is_ours(action: argparse.Action, program: Program) -> bool:
    if isinstance(action, FlagAction):
        return action.descriptions.program is program
    return action.dest.startswith(key_prefix(program))


def key_prefix(program: Program) -> str:
    """Our keys in a namespace begin with this. It is the same in every process."""
    return f"_flagkit_{program.options.prog}_{program.root.cls.__qualname__}_"


def command_key(program: Program, depth: int) -> str:
    """Return the key under which argparse puts the word of a command."""
    return f"{key_prefix(program)}command{depth}"


def path_of(table: FlagTable) -> str:
    return table.command.path if table.command else ""


def _could_be_positional(word: str, parser: argparse.ArgumentParser) -> bool:
    positionals = (action for action in parser._actions if not action.option_strings)
    return any(action.choices is None or word in action.choices for action in positionals)
