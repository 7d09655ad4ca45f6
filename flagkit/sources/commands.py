"""Follows the words of a command line down the tree of commands."""

from __future__ import annotations

from flagkit.base.location import FAILED, Failed, LoadContext, Location
from flagkit.base.text import listing
from flagkit.model import FlagTable, NameTable, fold_flag
from flagkit.model.fields import Command


class CommandWalk:
    """`named` has the program's table, and then that of each command that the line has named."""

    def __init__(self, root: FlagTable, context: LoadContext) -> None:
        self.context = context
        self.named = [root]
        self.is_lost = False  # A word should have named a command, and it did not, or is not known.

    def running(self) -> list[FlagTable]:
        """Return the named tables, and then those of the default commands."""
        tables = list(self.named)
        while tables[-1].default and not self.is_lost:
            tables.append(tables[-1].default)
        return tables

    def flags_in_scope(self) -> NameTable:
        """With no known command, every command's flags are taken. They are then not used."""
        tables = self.running() + list(self.named[-1].walk() if self.is_lost else ())
        scope = NameTable("-")
        for table in tables:
            scope.bindings |= table.bindings
            scope.old_stems |= table.old_stems
        return scope

    def expects_word(self) -> bool:
        return bool(self.named[-1].commands) and not self.is_lost

    def is_command(self, word: str) -> bool:
        return self.expects_word() and word in self.named[-1].commands

    def was_command(self, word: str) -> bool:
        return self.expects_word() and word in self.named[-1].removed_commands

    def take(self, word: str, number: int | None) -> None:
        """Take a word in the place of a command. If it is none, it may be a secret."""
        here, location = self.named[-1], Location(self.context)
        table = here.commands.get(word)
        if table and table.command:
            self.named.append(table)
            command = table.command
            location = location.at(command.path, "")
            if word != command.name:
                location.warn(f"command {word}: renamed; use {command.name}")
            if command.options.deprecated:
                location.warn(f"command {word}: deprecated: {command.options.deprecated}")
            return
        self.is_lost = True
        if word in here.removed_commands:
            location.fail(f"command {word}: removed: {here.removed_commands[word]}")
        else:
            hint = self.context.report.suggest(word, self._offered()) or self._choices()
            location.fail(
                f"{f'argument {number}' if number else 'an argument'} is not a command{hint}"
            )

    def _offered(self) -> list[str]:
        commands = ((word, table.command) for word, table in self.named[-1].commands.items())
        return [
            w for w, command in commands if command and command.name == w and not command.hidden
        ]

    def _choices(self) -> str:
        return f"; write {listing(self._offered())}" if self._offered() else ""

    def owner_of(self, typed: str) -> str | None:
        """Return the words for a flag that is not in scope, if it belongs to some command."""
        flags = {fold_flag(typed), "-" + fold_flag(typed)}
        owners = [
            table.command.path.replace(".", " ")
            for table in self.named[0].walk()
            if table.command and not table.command.hidden and flags & table.bindings.keys()
        ]
        if not owners:
            return None
        commands = "the command" if len(owners) == 1 else "the commands"
        return f"it belongs to {commands} {listing(owners, 'and')}, and must follow its word"

    def finish(self) -> list[Command | Failed]:
        """Return the commands that run, from the outside in. FAILED is one that is not known."""
        tables = self.running()
        commands: list[Command | Failed] = [table.command for table in tables if table.command]
        if not self.is_lost and tables[-1].needs_command:
            self.named, last = tables, tables[-1].command
            after = f" after {last.name}" if last else ""
            Location(self.context).fail(f"a command is required{after}{self._choices()}")
            self.is_lost = True
        return [*commands, FAILED] if self.is_lost else commands
