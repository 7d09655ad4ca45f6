"""Follows the words of a command line down the tree of commands."""

from __future__ import annotations

from flagkit.base.location import FAILED, Failed, LoadContext, Location
from flagkit.base.text import listing
from flagkit.model import Binding, FlagTable, NameTable, fold_flag
from flagkit.model.fields import Command


class CommandWalk:
    """Keeps track of the commands that a line has named so far.

    `named` has the program's table of flags, and then the table of each of those commands.
    `is_lost` says that a word stood where a command belongs, and that it is no command or that
    its text is not known. From then on, nobody knows which command runs.
    """

    def __init__(self, root: FlagTable, context: LoadContext) -> None:
        self.context = context
        self.named = [root]
        self.is_lost = False

    def running(self) -> list[FlagTable]:
        """Return the named tables, and then those of the default commands."""
        tables = list(self.named)
        while tables[-1].default and not self.is_lost:
            tables.append(tables[-1].default)
        return tables

    def flags_in_scope(self) -> NameTable:
        """Return the flags that may be used at this point of the line."""
        tables = self.running()
        if self.is_lost:
            # Accept the flags of every command, so that one wrong word makes only one problem.
            tables += self.named[-1].walk()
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

    def last_named_path(self) -> str:
        command = self.named[-1].command
        return command.path if command else ""

    def named_an_optional_command(self) -> bool:
        return not all(table.needs_command for table in self.named[:-1])

    def take(self, word: str, number: int | None) -> None:
        """Take a word that stands where a command belongs. `number` is its place in the line."""
        table = self.named[-1].commands.get(word)
        if table is None or table.command is None:
            self._refuse_word(word, number)
            return
        self.named.append(table)
        command = table.command
        location = Location(self.context).at(command.path, "")
        if word != command.name:
            location.warn(f"command {word}: renamed; use {command.name}")
        if command.options.deprecated:
            location.warn(f"command {word}: deprecated: {command.options.deprecated}")

    def _refuse_word(self, word: str, number: int | None) -> None:
        self.is_lost = True
        location = Location(self.context)
        removed = self.named[-1].removed_commands
        if word in removed:
            location.fail(f"command {word}: removed: {removed[word]}")
            return
        # The word may be a secret in the wrong place, so the message does not show it.
        which = f"argument {number}" if number else "an argument"
        hint = self.context.report.suggest(word, self._offered()) or self._choices()
        location.fail(f"{which} is not a command{hint}")

    def _offered(self) -> list[str]:
        """Return the commands that may come next, without hidden ones and old names."""
        words = []
        for word, table in self.named[-1].commands.items():
            if table.command and table.command.name == word and not table.command.hidden:
                words.append(word)
        return words

    def _choices(self) -> str:
        words = self._offered()
        return f"; write {listing(words)}" if words else ""

    def where_flag_belongs(self, typed: str) -> str | None:
        """Return the message for a flag that is not in scope, if some command has that flag."""
        spellings = {fold_flag(typed), "-" + fold_flag(typed)}
        owners = []
        for table in self.named[0].walk():
            if table.command and not table.command.hidden and spellings & table.bindings.keys():
                owners.append(table.command.path.replace(".", " "))
        if not owners:
            return None
        commands = "the command" if len(owners) == 1 else "the commands"
        return f"it belongs to {commands} {listing(owners, 'and')}, and must follow its word"

    def refuse_if_of_another_command(
        self, binding: Binding, typed: str, running: list[Command | Failed]
    ) -> None:
        """Refuse a flag of the default command, if a later word has named another command."""
        owner = binding.field.command if binding.field else None
        if owner is None or owner in running or binding.old or self.is_lost:
            return
        location = Location(self.context, "flag", typed, binding.path)
        location.fail(self.where_flag_belongs(typed) or "unknown flag")

    def finish(self) -> list[Command | Failed]:
        """Return the commands that run, from the outside in. FAILED is one that is not known."""
        tables = self.running()
        commands: list[Command | Failed] = [table.command for table in tables if table.command]
        if not self.is_lost and tables[-1].needs_command:
            self.named = tables
            last = tables[-1].command
            after = f" after {last.name}" if last else ""
            Location(self.context).fail(f"a command is required{after}{self._choices()}")
            self.is_lost = True
        return [*commands, FAILED] if self.is_lost else commands
