"""Shares one command line with a host program's argparse parser.

Our flags are taken out of the line, and the host parses the rest. So the host gets what it would
have got if our flags had not been typed. To learn whose a word is, we ask argparse itself: a copy
of the host's parser, which has none of its side effects, parses the host's words so far.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from flagkit.base.location import LoadContext, Location
from flagkit.base.text import listing, shorten
from flagkit.entrypoint.actions import is_ours
from flagkit.entrypoint.parsers import HelpFiller, refuse_clashes
from flagkit.model import Binding, FlagTable, Program, offered
from flagkit.sources.argv import CommandLine, Scanner, is_flag
from flagkit.sources.unknown import refuse_flag


def read_with_host(
    program: Program, parser: argparse.ArgumentParser, argv: Sequence[str], context: LoadContext
) -> tuple[CommandLine, argparse.Namespace]:
    """Return our part of the command line, and the host's values."""
    if "flag" not in program.options.sources:
        return CommandLine(), parser.parse_args(argv)
    refuse_clashes(program, parser, _is_not_help)
    scanner = _SharedScanner(program, parser, argv, context)
    scanner.scan()
    _add_to_help(program, parser, scanner.walk.running() if scanner.walk else [program.flags])

    # The host's own errors would hide ours, and they echo words that may be secrets.
    we_will_print = any(
        u.binding.role in ("help", "version", "completion") for u in scanner.line.uses
    )
    if (context.problems or we_will_print) and not scanner.host_will_print:
        result = scanner.host.copy.split(scanner.host_words[scanner.start :])
        namespace, left_over = argparse.Namespace(), result[1] if result else []
    else:
        namespace, left_over = parser.parse_known_args(scanner.host_words)
    scanner.take_left_over(left_over)
    return scanner.finish(), namespace


def _is_not_help(flag: str, binding: Binding) -> bool:
    return binding.role != "help"


def _add_to_help(
    program: Program, parser: argparse.ArgumentParser, tables: list[FlagTable]
) -> None:
    filler = HelpFiller(program, _is_not_help)
    for table in tables:
        filler.add_flags(parser, table, is_shown=True)
        commands = [c.name for c in (table.command or program.root).commands() if not c.hidden]
        title = f"commands of {table.command.name if table.command else program.options.prog}"
        if commands and all(group.title != title for group in parser._action_groups):
            parser.add_argument_group(title, ", ".join(commands))


class _Refused(Exception):
    """The copy of the host's parser cannot parse the words."""


class _Copy(argparse.ArgumentParser):
    """Splits words among flags and positionals as a host's parser does, and does nothing else."""

    def __init__(self, host: argparse.ArgumentParser, actions: list[argparse.Action]) -> None:
        super().__init__(
            add_help=False, prefix_chars=host.prefix_chars, allow_abbrev=host.allow_abbrev
        )
        self.taken: list[tuple[argparse.Action, Any]] = []
        for number, action in enumerate(actions):
            names = action.option_strings or [f"positional{number}"]
            copied: Any = self.add_argument(*names, action=_RecordingAction, nargs=action.nargs)
            copied.required, copied.original = False, action

    def error(self, message: str) -> NoReturn:
        raise _Refused

    def split(self, words: list[str]) -> tuple[list[tuple[argparse.Action, Any]], list[str]] | None:
        """Return each of the host's actions with its words, and the words that none took."""
        self.taken = []
        try:
            _, left_over = self.parse_known_args(words)
        except _Refused:
            return None
        return self.taken, left_over


class _RecordingAction(argparse.Action):
    original: argparse.Action

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        parser.taken.append((self.original, values))


class _HostParser:
    """What we need to know of one of the host's parsers or subparsers."""

    def __init__(self, program: Program, parser: argparse.ArgumentParser) -> None:
        self.parser = parser
        self.actions = [action for action in parser._actions if not is_ours(action, program)]
        self.flags = {flag: action for action in self.actions for flag in action.option_strings}
        self.commands: dict[str, argparse.ArgumentParser] = {}
        for action in self.actions:
            if isinstance(action, argparse._SubParsersAction):
                self.commands |= action.choices

        # The marker is a flag that nobody can type. It stands for one of ours.
        self.marker = parser.prefix_chars[0] * 2 + "\0"
        self.marker_action = argparse.Action([self.marker], "marker", nargs=0)
        self.copy = _Copy(parser, [*self.actions, self.marker_action])

    def reading_of(self, word: str) -> str:
        """Say what the parser takes a word with a dash for: a "flag", a "value" or "unknown"."""
        any_words = argparse.Action([], "words", nargs="*")
        options = [action for action in self.actions if action.option_strings]
        result = _Copy(self.parser, [*options, any_words]).split([word])
        if result is None:
            return "flag"  # It is a flag that lacks its value, or is short for several flags.
        taken, left_over = result
        return "unknown" if left_over else "value" if (any_words, [word]) in taken else "flag"


class _SharedScanner(Scanner):
    """Takes our flags, and collects the other words in `host_words`."""

    def __init__(
        self,
        program: Program,
        parser: argparse.ArgumentParser,
        argv: Sequence[str],
        context: LoadContext,
    ) -> None:
        super().__init__(program.flags, argv, context, program.options.allow_positionals)
        self.program = program
        self.root = parser
        self.host = _HostParser(program, parser)  # The parser that the next word would go to.
        self.host_words: list[str] = []
        self.start = 0  # The first of `host_words` that belongs to that parser.
        self.followed = 0  # How many of `host_words` were there when the parser was last asked.
        self.dashed_values: set[str] = set()  # Words such as -5, which argparse takes as values.
        self.after_dashes: set[str] = set()
        self.host_wants_value = False
        self.host_will_print = False  # The host was asked for its help or its version.

    def scan(self) -> None:
        while self.at < len(self.argv):
            word = self.argv[self.at]
            if word and word[0] in (self.root.fromfile_prefix_chars or ""):
                self._read_file_of_arguments(word)
            elif not is_flag(word) and self._is_our_command(word):
                self.at += 1
                self.take_command(word, self.at)
            elif not is_flag(word):
                self._give_to_host()
            elif word == "--" or not self._could_take_a_flag():
                self.after_dashes = set(self.argv[self.at :])
                self.host_words += self.argv[self.at :]
                return
            else:
                self._read_dashed_word(word)
        self._refuse_unknown_command()

    def take_left_over(self, words: list[str]) -> None:
        """Take the words that the host had no use for. They are never flags of ours."""
        if "--" in words and words.count("--") == self.host_words.count("--"):
            words.remove("--")
        for word in words:
            if word in self.dashed_values:
                refuse_flag(word, self.flags, self.context)
            elif word in self.after_dashes or not self.take_command(word, None):
                self.take_positional(word, None)

    def expects_arguments(self) -> bool:
        return self.allow_positionals or any(not a.option_strings for a in self.host.actions)

    def is_known_flag(self, flag: str) -> bool:
        return flag in self.host.flags or super().is_known_flag(flag)

    def is_command(self, word: str) -> bool:
        return word in self.host.commands or super().is_command(word)

    def takes_value(self, flag: str) -> bool:
        action = self.host.flags.get(flag)
        return action.nargs != 0 if action else super().takes_value(flag)

    def _is_our_command(self, word: str) -> bool:
        return super().is_command(word) and self._could_take_a_flag() and not self.host_wants_value

    def _read_file_of_arguments(self, word: str) -> None:
        """The file that `@name` stands for may hold our flags too."""
        try:
            self.argv[self.at : self.at + 1] = self.root._read_args_from_files([word])
        except UnicodeError:
            Location(self.context, "file", word[1:]).fail("is not text in this locale's encoding")
            self.at += 1

    def _give_to_host(self) -> None:
        self.host_words.append(self.argv[self.at])
        self.at += 1

    def _could_take_a_flag(self) -> bool:
        """Follow the host into its subcommands. False if a REMAINDER takes all that follows."""
        while self.followed < len(self.host_words):
            result = self.host.copy.split([*self.host_words[self.start :], self.host.marker])
            self.host_wants_value = result is None
            for action, words in result[0] if result else ():
                if action.nargs == argparse.REMAINDER and self.host.marker in words:
                    return False
                if action.nargs == argparse.PARSER and self._enter(words[0], len(words) - 2):
                    break
                if action.nargs == argparse.PARSER and not self.host.commands:
                    return False
            else:
                self.followed = len(self.host_words)
        return True

    def _enter(self, command: str, words_after: int) -> bool:
        """Go on with a command's subparser. It has the last `words_after` of the host's words."""
        if command not in self.host.commands:
            return False
        self.host = _HostParser(self.program, self.host.commands[command])
        self.start = self.followed = len(self.host_words) - words_after
        self.host_wants_value = False
        return True

    def _read_dashed_word(self, word: str) -> None:
        name = word.partition("=")[0]
        # A subcommand's own flag comes before ours. The root parser has none in common with us.
        if action := self.host.flags.get(word) or self.host.flags.get(name):
            self.host_will_print |= isinstance(
                action, (argparse._HelpAction, argparse._VersionAction)
            )
            return self._give_to_host()
        if self.host_wants_value and self.host.reading_of(word) == "value":
            return self._give_to_host()
        if len(name) > 2 and self.long_flag_with_one_dash(word) and self.take_flag():
            return None
        if not word.startswith("--") and (parts := self._split_letters(word)):
            self.argv[self.at : self.at + 1] = parts
            return None
        is_hosts_letter = word[:2] in self.host.flags
        if not is_hosts_letter and self.take_flag():
            return None

        reading = self.host.reading_of(word)
        if reading == "unknown":
            return None if self.take_removed_flag() else self.refuse_flag()
        if reading == "value":
            self.dashed_values.add(word)
        elif reading == "flag" and word.startswith(
            "--"
        ):  # It is short for one of the host's flags.
            for ours in (flag for flag in offered(self.flags.bindings) if flag.startswith(name)):
                hosts = next(flag for flag in self.host.flags if flag.startswith(name))
                if ours != hosts:
                    Location(self.context, "flag", shorten(name)).fail(
                        f"is short for both {hosts} and {ours}; write it in full"
                    )
                    break
        return self._give_to_host()

    def _split_letters(self, word: str) -> list[str] | None:
        """Split `-vd` into `-v` and `-d`, if one letter is the host's and another is ours."""
        parts, owners = [], set()
        for at in range(1, len(word)):
            flag, rest = "-" + word[at], word[at + 1 :]
            action, binding = self.host.flags.get(flag), self.flags.bindings.get(flag)
            if action:
                takes_rest = action.nargs != 0
            elif binding:
                takes_rest = not binding.stands_alone or rest.startswith("=")
            else:
                return None
            owners.add(action is None)
            parts.append(flag + rest if takes_rest else flag)
            if takes_rest:
                break
        return parts if len(owners) == 2 else None

    def _refuse_unknown_command(self) -> None:
        """argparse would echo the word, which may be a secret in the wrong place."""
        while self.host.commands and (
            result := self.host.copy.split(self.host_words[self.start :])
        ):
            words = next((w for action, w in result[0] if action.nargs == argparse.PARSER), None)
            if words is None:
                return
            if not self._enter(words[0], len(words) - 1):
                commands = self.host.commands
                hint = self.context.suggest(words[0], commands) or f"; write {listing(commands)}"
                Location(self.context).fail(f"the command is not known{hint}")
                return
