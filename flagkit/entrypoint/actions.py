"""The argparse action of our flags, and the records that it leaves in a namespace."""

from __future__ import annotations

import argparse
import functools
import os
from typing import TYPE_CHECKING, Any

from flagkit.base.text import escape, summary
from flagkit.kinds import kinds_within
from flagkit.model import Binding, FlagTable, Program

if TYPE_CHECKING:
    from flagkit.describe.describer import Describer
    from flagkit.describe.docstrings import Helps

# One use of a flag: the path of its command, its name as typed, its value, and whether that value
# might have been meant as one of the host's positional arguments.
_Record = tuple[str, str, str | None, bool]


class Descriptions:
    """The help of a program's flags. It is worked out only if somebody asks for it."""

    as_markup = False  # The help is for a tool that reads reStructuredText.

    def __init__(self, program: Program) -> None:
        self.program = program

    @functools.cached_property
    def describer(self) -> Describer:
        from flagkit.describe.describer import Describer

        return Describer(self.program)

    @functools.cached_property
    def helps(self) -> Helps:
        from flagkit.describe.docstrings import Helps

        return Helps()

    def help(self, binding: Binding) -> str:
        """Beside a completion, there is room only for the first paragraph."""
        if "_ARGCOMPLETE" not in os.environ:
            from flagkit.render.help import flag_help

            return flag_help(self.describer, binding, self.as_markup)
        if binding.setting:
            return escape(summary(self.helps.of_field(binding.setting)))
        from flagkit.render.phrases import BUILTIN_FLAGS

        return BUILTIN_FLAGS[binding.role][1]


class FlagAction(argparse.Action):
    """Notes what was typed in the namespace. The value is parsed later, by `resolve`."""

    descriptions: Descriptions
    table: FlagTable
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
        record: _Record = path_of(self.table), typed, value, False
        if self.binding.role in ("removed", "refused"):
            # The value may be a secret, so it is kept only if it is the name of a command.
            tables = self.descriptions.program.flags.walk()
            is_command = any(value in table.commands for table in tables)
            may_be_positional = value is not None and _could_be_positional(value, parser)
            record = record[0], typed, value if is_command else None, may_be_positional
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
