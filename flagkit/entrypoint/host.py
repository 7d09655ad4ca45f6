"""Shares one command line with a host program's argparse parser.

Our flags are taken out of the line, and the host parses the rest. So the host gets what it would
have got if our flags had not been typed. To learn whose a word is, we ask argparse itself: see
host_words.py and host_parser.py.
"""

from __future__ import annotations

import argparse
import contextlib
from collections.abc import Iterator, Sequence

from flagkit.base.location import LoadContext, Location
from flagkit.base.text import listing, shorten
from flagkit.entrypoint.actions import FlagAction
from flagkit.entrypoint.filler import HelpFiller, refuse_clashes
from flagkit.entrypoint.host_parser import FlagIndex, HostParser
from flagkit.entrypoint.host_words import HostWords
from flagkit.model import Binding, FlagTable, NameTable, Program, offered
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
    scanner.refuse_doubtful_commands()
    _add_to_help(program, parser, scanner.walk.running() if scanner.walk else [program.flags])

    # The host's own errors would hide ours, and they echo words that may be secrets.
    we_will_print = any(
        use.binding.role in ("help", "version", "completion") for use in scanner.line.uses
    )
    if (context.report.problems or we_will_print) and not scanner.host_will_print:
        namespace, left_over = argparse.Namespace(), scanner.host_words.left_over()
    else:
        with _help_narrowed(parser, scanner.wants_brief_help, scanner.help_word):
            namespace, left_over = parser.parse_known_args(scanner.host_words.all)
    scanner.take_left_over(left_over)
    return scanner.finish(), namespace


@contextlib.contextmanager
def _help_narrowed(parser: argparse.ArgumentParser, is_brief: bool, word: str) -> Iterator[None]:
    """For a while, let our flags in the host's help answer -h, or --help=WORD."""
    ours = set()
    for group in parser._action_groups:
        ours |= {a.descriptions for a in group._group_actions if isinstance(a, FlagAction)}
    for descriptions in ours:
        descriptions.is_brief, descriptions.word = is_brief, word
    try:
        yield
    finally:
        for descriptions in ours:
            descriptions.is_brief, descriptions.word = False, ""


def _is_not_help(flag: str, binding: Binding) -> bool:
    return binding.role != "help"


def _add_to_help(
    program: Program, parser: argparse.ArgumentParser, tables: list[FlagTable]
) -> None:
    filler = HelpFiller(program, _is_not_help)
    for table in tables:
        filler.add_flags(parser, table, is_shown=True)
        owner = table.command if table.command else program.root
        name = table.command.name if table.command else program.options.prog
        commands = [command.name for command in owner.commands() if not command.hidden]
        title = f"commands of {name}"
        if commands and all(group.title != title for group in parser._action_groups):
            parser.add_argument_group(title, ", ".join(commands))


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
        self.root = parser
        self.host_words = HostWords(program, parser)
        self.our_indexes: dict[NameTable, FlagIndex] = {}
        self.dashed_values: set[str] = set()  # Words such as -5, which argparse takes as values.
        self.after_dashes: set[str] = set()
        self.host_will_print = False  # The host was asked for its help or its version.
        self.wants_brief_help = False
        self.help_word = ""

    @property
    def host(self) -> HostParser:
        """The host's parser or subparser that the next word would go to."""
        return self.host_words.parser

    def scan(self) -> None:
        while self.at < len(self.argv):
            word = self.argv[self.at]
            if self._names_file_of_arguments(word):
                self._read_file_of_arguments(word)
            elif not is_flag(word) and self._is_our_command(word):
                self.at += 1
                self.take_command(word, self.at)
            elif not is_flag(word):
                self._give_to_host()
            elif word == "--" or not self.host_words.could_take_a_flag():
                self.after_dashes = set(self.argv[self.at :])
                self.host_words.add_the_rest(self.argv[self.at :])
                return
            else:
                self._read_dashed_word(word)
        self._refuse_unknown_command()

    def take_left_over(self, words: list[str]) -> None:
        """Take the words that the host had no use for. They are never flags of ours."""
        # If argparse has used up no `--`, the first one is still the separator, and no argument.
        if "--" in words and words.count("--") == self.host_words.all.count("--"):
            words.remove("--")
        for word in words:
            if word in self.dashed_values:
                refuse_flag(word, self.flags, self.context)
            elif word in self.after_dashes or not self.take_command(word, None):
                self.take_positional(word, None)

    def expects_arguments(self) -> bool:
        return self.allow_positionals or bool(self.host.positionals)

    def is_known_flag(self, flag: str) -> bool:
        return flag in self.host.flags or super().is_known_flag(flag)

    def is_command(self, word: str) -> bool:
        return word in self.host.commands or super().is_command(word)

    def takes_value(self, flag: str) -> bool:
        action = self.host.flags.get(flag)
        return action.nargs != 0 if action else super().takes_value(flag)

    def _is_our_command(self, word: str) -> bool:
        if not super().is_command(word):
            return False
        return self.host_words.could_take_a_flag() and not self.host_words.wants_value

    def _names_file_of_arguments(self, word: str) -> bool:
        prefixes = self.root.fromfile_prefix_chars
        return prefixes is not None and word.startswith(tuple(prefixes))

    def _read_file_of_arguments(self, word: str) -> None:
        """The file that `@name` stands for may hold our flags too."""
        try:
            self.argv[self.at : self.at + 1] = self.root._read_args_from_files([word])
        except UnicodeError:
            Location(self.context, "file", word[1:]).fail("is not text in this locale's encoding")
            self.at += 1

    def _give_to_host(self) -> None:
        self.host_words.add(self.argv[self.at])
        self.at += 1

    def _read_dashed_word(self, word: str) -> None:
        """Find out whose word this is. The host's exact flags come first, and then ours."""
        name = word.partition("=")[0]
        # A subcommand's own flag comes before ours. The root parser has none in common with us.
        action = self.host.flags.get(word, self.host.flags.get(name))
        if isinstance(action, argparse._HelpAction):
            self._ask_host_for_help(word, action)
        elif action:
            if isinstance(action, argparse._VersionAction):
                self.host_will_print = True
            self._give_to_host()
        elif self.host_words.wants_value and self.host.reading_of(word) == "value":
            self._give_to_host()
        elif not self._take_if_ours(word, name):
            self._read_foreign_word(word, name)

    def _ask_host_for_help(self, word: str, action: argparse.Action) -> None:
        """argparse would refuse `--help=WORD`, so it gets the flag, and we keep the word."""
        name, _, self.help_word = word.partition("=")
        self.wants_brief_help = word == "-h" and "--help" in action.option_strings
        self.host_will_print = True
        self.argv[self.at] = name
        self._give_to_host()

    def _take_if_ours(self, word: str, name: str) -> bool:
        """Take a flag of ours, or split a word that has letters of ours. False if it is neither."""
        if len(name) > 2 and self.long_flag_with_one_dash(word) and self.take_flag():
            return True
        if not word.startswith("--") and (parts := self._split_letters(word)):
            self.argv[self.at : self.at + 1] = parts
            return True
        is_hosts_letter = word[:2] in self.host.flags
        return not is_hosts_letter and self.take_flag()

    def _read_foreign_word(self, word: str, name: str) -> None:
        """The word is nobody's exact flag. The host may take it as an abbreviation or a value."""
        reading = self.host.reading_of(word)
        if reading == "unknown":
            if not self.take_removed_flag():
                self.refuse_flag()
            return
        if reading == "value":
            self.dashed_values.add(word)
        elif word.startswith("--"):
            self._refuse_shared_abbreviation(name)
        self._give_to_host()

    def _refuse_shared_abbreviation(self, name: str) -> None:
        """The name is short for one of the host's flags, but one of ours may have been meant."""
        if self.flags not in self.our_indexes:
            self.our_indexes[self.flags] = FlagIndex(offered(self.flags.bindings))
        our_flags = self.our_indexes[self.flags].starting_with(name)
        if not our_flags:
            return
        hosts = self.host.index.starting_with(name)[0]
        rivals = [flag for flag in our_flags if flag != hosts]
        if rivals:
            Location(self.context, "flag", shorten(name)).fail(
                f"is short for both {hosts} and {rivals[0]}; write it in full"
            )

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
            owners.add("host" if action else "flagkit")
            parts.append(flag + rest if takes_rest else flag)
            if takes_rest:
                break
        return parts if len(owners) == 2 else None

    def _refuse_unknown_command(self) -> None:
        """argparse would echo the word, which may be a secret in the wrong place."""
        word = self.host_words.unknown_command()
        if word is not None:
            commands = self.host.commands
            hint = self.context.report.suggest(word, commands)
            if not hint:
                hint = f"; write {listing(commands)}"
            Location(self.context).fail(f"the command is not known{hint}")
