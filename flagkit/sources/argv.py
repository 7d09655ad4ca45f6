"""Reads the command line into flags, commands and other arguments.

The grammar is that of Go's pflag, except that the forms which pflag silently misreads are refused.
commands.py follows the commands, and flag_mistakes.py has the messages.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from flagkit.base import MASK
from flagkit.base.location import Failed, LoadContext, Location
from flagkit.base.text import listing
from flagkit.formats import Node
from flagkit.formats.go import BOOL_WORDS
from flagkit.kinds import ONE_MORE
from flagkit.model import DUMP_FORMATS, Binding, FlagTable, NameTable, Program, fold_flag
from flagkit.model.fields import Command, Setting
from flagkit.sources import Source, Unknown, given_text, part_of, public_or_mask

if TYPE_CHECKING:
    from flagkit.sources.commands import CommandWalk
    from flagkit.sources.flag_mistakes import FlagMistakes

# Each reading scans the whole line again, so their number is limited.
_MOST_READINGS = 20


class FlagUse:
    """One use of a flag: what it means, its name as it was typed, and its value if it has one."""

    __slots__ = ("binding", "typed", "value")

    def __init__(self, binding: Binding, typed: str, value: str | None) -> None:
        self.binding = binding
        self.typed = typed
        self.value = value


class CommandLine:
    """The flags and the other arguments of one start.

    `is_whole` is false if the text of some argument is not known. That argument may be any flag.
    """

    def __init__(self, uses: Sequence[FlagUse] = ()) -> None:
        self.uses = list(uses)
        self.positionals: list[str] = []
        self.is_whole = True
        self.commands: list[Command | Failed] = []  # FAILED is a command that is not known.
        self.named_command = ""  # The path of the last command that the line names.


def read_argv(program: Program, argv: Sequence[str], context: LoadContext) -> CommandLine:
    """Return what the arguments say. Any problems are left in the context."""
    if "flag" not in program.options.sources:
        return CommandLine()  # The arguments are the host's.

    readings = []
    if program.flags.commands and program.options.removed:
        readings = _readings_with_no_problem(program, argv)
    reading = readings[0] if readings else 0
    scanner = _scan(program, argv, context, reading)
    if len(readings) > 1:
        scanner.mistakes.command_or_value(*scanner.doubtful[reading])
    return scanner.finish()


def _scan(program: Program, argv: Sequence[str], context: LoadContext, reading: int) -> Scanner:
    scanner = Scanner(program.flags, argv, context, program.options.allow_positionals)
    scanner.words_as_values = reading
    scanner.scan()
    return scanner


def _readings_with_no_problem(program: Program, argv: Sequence[str]) -> list[int]:
    """Try the line each way, since in `--removed run`, `run` may be a command or the flag's value.

    A reading is the number of such words that it takes as values, from the first one on.
    """
    good = []
    for reading in range(_MOST_READINGS):
        context = LoadContext()
        scanner = _scan(program, argv, context, reading)
        scanner.finish()
        if not context.report.problems:
            good.append(reading)
        if len(scanner.doubtful) <= reading:
            break
    return good


def is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"


def is_value(word: str | None) -> bool:
    """Say whether a word is the value of the flag before it, which may or may not take one."""
    return word is not None and (not is_flag(word) or word[1].isdigit())


def _looks_like_value(setting: Setting, word: str) -> bool:
    """Say whether the word after the bare flag of a bool or a count could be meant as its value."""
    if setting.is_switch:
        return word.lower() in BOOL_WORDS
    return bool(word) and is_value(word) and setting.kind.can_read(Node(word))


def with_next_argument(removed: Binding) -> Binding:
    """Return a removed flag's binding, with a warning that also tells of the word after it."""
    also = "the argument after it is taken as its value, and is ignored too"
    note = f"{removed.note}; {also}" if removed.note else also
    return Binding("removed", old=removed.old, note=note)


class Scanner:
    """Reads a command line from left to right. `at` is the position of the next word."""

    def __init__(
        self, flags: FlagTable, argv: Sequence[str], context: LoadContext, allow_positionals: bool
    ) -> None:
        self.flags: NameTable = flags  # The flags that may be used at this point of the line.
        self.walk: CommandWalk | None = None
        if flags.commands:
            from flagkit.sources.commands import CommandWalk

            self.walk = CommandWalk(flags, context)
            self.flags = self.walk.flags_in_scope()
        self.argv = list(argv)
        self.context = context
        self.allow_positionals = allow_positionals
        self.at = 0
        self.line = CommandLine()
        # Each removed flag that has a command's word after it, with its name and that word.
        self.doubtful: list[tuple[Binding, str, str]] = []
        self.words_as_values = 0  # How many of those words to take as the flags' values.

    @cached_property
    def mistakes(self) -> FlagMistakes:
        """The reporter of mistakes. It is imported at the first one."""
        from flagkit.sources.flag_mistakes import FlagMistakes

        return FlagMistakes(self.context)

    def scan(self) -> None:
        """Read every word. After `--`, each word is an argument, whatever it looks like."""
        flags_have_ended = False
        while self.at < len(self.argv):
            word = self.argv[self.at]
            if isinstance(word, Unknown) and "=" not in word:
                self._skip_unknown_text(word)
            elif flags_have_ended:
                self.at += 1
                self.take_positional(word, self.at)
            elif word == "--":
                self.at += 1
                flags_have_ended = True
            elif not is_flag(word):
                self.at += 1
                if not self.take_command(word, self.at):
                    self.take_positional(word, self.at)
            elif not self.take_flag() and not self.take_removed_flag():
                self.refuse_flag()

    def _skip_unknown_text(self, word: Unknown) -> None:
        """Move past a word whose text `flagkit check` cannot know. It may be a flag or command."""
        self.at += 1
        self.line.is_whole = False
        Location(self.context).leave_unchecked(f"the text of an argument {word.reason}")
        if self.walk and self.walk.expects_word() and not is_flag(word):
            self.walk.is_lost = True
            self.flags = self.walk.flags_in_scope()

    def finish(self) -> CommandLine:
        """Settle which commands run, and return the result."""
        if self.walk:
            self.line.named_command = self.walk.last_named_path()
            self.line.commands = self.walk.finish()
            for use in self.line.uses:
                self.walk.refuse_if_of_another_command(use.binding, use.typed, self.line.commands)
        return self.line

    # A scanner that shares the command line with a host overrides the next four methods.

    def expects_arguments(self) -> bool:
        """Say whether a word that is not a flag could have a meaning here."""
        return self.allow_positionals

    def is_known_flag(self, flag: str) -> bool:
        return flag in self.flags.bindings

    def takes_value(self, flag: str) -> bool:
        return not self.flags.bindings[flag].stands_alone

    def is_command(self, word: str) -> bool:
        return bool(self.walk and self.walk.is_command(word))

    def take_command(self, word: str, number: int | None) -> bool:
        """Take a word that is not a flag, if it stands where a command's name belongs."""
        if self.walk and self.walk.expects_word():
            self.walk.take(word, number)
            self.flags = self.walk.flags_in_scope()
            return True
        # After a word that is not a command, this one may be meant as that command's own command.
        return bool(self.walk and self.walk.is_lost)

    def take_positional(self, word: str, number: int | None) -> None:
        self.line.positionals.append(word)
        if not self.allow_positionals:
            self.mistakes.stray_argument(word, number)

    def take_flag(self) -> bool:
        """Move past the next word and its value, if it is one of our flags."""
        word = self.argv[self.at]
        name = word.partition("=")[0]
        if word.startswith("--"):
            return self._take_long_flag(self.flags.bindings.get(fold_flag(name)))

        # Go also takes a long flag with one dash, as in `-name=value`.
        binding = None if name in self.flags.bindings else self.long_flag_with_one_dash(word)
        if binding is None:
            return self._take_short_flags(word)
        if not self._could_be_short_flags(name):
            return self._take_long_flag(binding)
        self.at += 1
        if "=" not in word and not binding.stands_alone:
            self._skip_value()
        self.mistakes.could_be_short_flags(binding, public_or_mask(name, word))
        return True

    def take_removed_flag(self) -> bool:
        """Move past the next word and its value, if it is a flag of a removed section."""
        return self._take_long_flag(self.mistakes.find_removed(self.argv[self.at], self.flags))

    def refuse_flag(self) -> None:
        """Report the next word as an unknown flag, and move past what may be its value."""
        word = self.argv[self.at]
        typed = public_or_mask(word.partition("=")[0], word)
        advice = self.walk.where_flag_belongs(typed) if self.walk else None
        if advice:
            Location(self.context, "flag", typed).fail(advice)
        else:
            self.mistakes.unknown_flag(word, self.flags)
        self.at += 1
        if "=" not in word:
            self._skip_value()

    def refuse_doubtful_commands(self) -> None:
        """Refuse a command's word after a removed flag, unless the line needs that command.

        This is for a line that is shared with a host, which cannot be tried each way.
        """
        if self.walk and self.doubtful and self.walk.named_an_optional_command():
            self.mistakes.command_or_value(*self.doubtful[0])

    def long_flag_with_one_dash(self, word: str) -> Binding | None:
        return self.flags.bindings.get("-" + fold_flag(word.partition("=")[0]))

    def _take_long_flag(self, binding: Binding | None) -> bool:
        if binding is None:
            return False
        word = self.argv[self.at]
        self.at += 1
        name, equals, value = word.partition("=")
        self._use(binding, public_or_mask(name, word), part_of(word, value) if equals else None)
        return True

    def _take_short_flags(self, word: str) -> bool:
        """Read `-a`, `-abc`, `-nvalue` or `-n=value`. Take nothing if a letter is not ours."""
        switches = []
        for at in range(1, len(word)):
            flag, rest = "-" + word[at], word[at + 1 :]
            binding = self.flags.bindings.get(flag)
            if binding is None:
                return False
            is_private = public_or_mask(word[: at + 1], word) is MASK
            typed = MASK if is_private else flag
            if rest and binding.stands_alone and not rest.startswith("="):
                switches.append(FlagUse(binding, typed, None))
                continue

            # This is the word's last flag, and the rest of the word is its value.
            self.at += 1
            self.line.uses += switches
            if rest == "=" and not isinstance(word, Unknown):
                self.mistakes.nothing_after_equals(binding, typed)
            elif rest:
                self._use(binding, typed, part_of(word, rest.removeprefix("=")))
            else:
                self._use(binding, typed, None)
            return True
        return False

    def _could_be_short_flags(self, typed: str) -> bool:
        for letter in typed[1:]:
            if not self.is_known_flag("-" + letter):
                return False
            if self.takes_value("-" + letter):
                break
        return True

    def _next_word(self) -> str | None:
        return self.argv[self.at] if self.at < len(self.argv) else None

    def _use(self, binding: Binding, typed: str, value: str | None) -> None:
        """Record a flag. `value` is what its own word holds after the name, if anything."""
        if binding.role == "refused":  # This is a secret's flag, so its value is never kept.
            if value is None:
                self._skip_value(even_if_dashed=True)
            self.line.uses.append(FlagUse(binding, typed, None))
        elif binding.role == "removed":
            took_next = value is None and self._skip_value_of_removed(binding, typed)
            if took_next and self.expects_arguments():
                binding = with_next_argument(binding)
            self.line.uses.append(FlagUse(binding, typed, None))
        elif value is None and binding.stands_alone:
            self._use_alone(binding, typed)
        elif value is None:
            self._use_with_next_word(binding, typed)
        elif binding.role in ("negation", "version"):
            self.mistakes.unwanted_value(binding, typed)
        else:
            self.line.uses.append(FlagUse(binding, typed, value))

    def _use_alone(self, binding: Binding, typed: str) -> None:
        """Record a flag that needs no value, unless the next word was surely meant as one."""
        following = self._next_word() or ""
        is_format = binding.role == "print-config" and following.lower() in DUMP_FORMATS
        is_own_value = binding.setting is not None and _looks_like_value(binding.setting, following)
        if is_own_value and self._is_one_dash_flag(following):
            is_own_value = False  # In `-v -4`, the digit is a flag, and no count.
        if (is_format or is_own_value) and not self.is_command(following):
            could_be_argument = is_own_value and self.expects_arguments()
            if self.mistakes.value_without_equals(binding, typed, following, could_be_argument):
                self.at += 1
                return
        self.line.uses.append(FlagUse(binding, typed, None))

    def _use_with_next_word(self, binding: Binding, typed: str) -> None:
        following = self._next_word()
        if following is None:
            self.mistakes.missing_value(binding, typed)
        elif following.startswith("--") or self._is_one_dash_flag(following):
            self.mistakes.flag_instead_of_value(binding, typed, following)
        else:
            self.at += 1
            self.line.uses.append(FlagUse(binding, typed, following))

    def _skip_value_of_removed(self, binding: Binding, typed: str) -> bool:
        """Move past the next word if it seems to be a value, and say whether it did.

        The program no longer says whether a removed flag took a value.
        """
        word = self._next_word()
        # The start goes on after a removed flag, so it must not swallow a flag that follows.
        if word is None or word.startswith("--"):
            return False
        if self.walk and self.walk.is_command(word):
            self.doubtful.append((binding, typed, word))
            if len(self.doubtful) > self.words_as_values:
                return False
            self.at += 1
            return True
        if is_flag(word) and self._could_be_short_flags(word.partition("=")[0]):
            if is_value(word):
                self.mistakes.number_or_flag(binding, typed)
            return False
        return self._skip_value(even_if_dashed=True)

    def _is_one_dash_flag(self, word: str) -> bool:
        """Say whether a word with one dash is certainly a flag, and not a value."""
        letters = word.partition("=")[0][1:]
        if not word.startswith("-") or not letters:
            return False
        are_known = all(self.is_known_flag("-" + letter) for letter in letters)
        return are_known or self.long_flag_with_one_dash(word) is not None

    def _skip_value(self, even_if_dashed: bool = False) -> bool:
        """Move past the next word, which may be a secret, unless it plainly has another meaning."""
        word = self._next_word()
        if word is None or word == "--":
            return False
        if word.startswith("--") and not even_if_dashed:
            return False
        if self.is_known_flag(fold_flag(word.partition("=")[0])) or self._is_one_dash_flag(word):
            return False
        if self.is_command(word) or (self.walk and self.walk.was_command(word)):
            return False
        self.at += 1
        return True


def flag_source(program: Program, line: CommandLine, context: LoadContext) -> Source:
    """Return what the flags of a command line give."""
    source = Source(may_set=None if line.is_whole else program.settings)
    for use in line.uses:
        binding, text = use.binding, use.value
        if text is None:
            text = "false" if binding.role == "negation" else "true"
        given = given_text(binding, text, Location(context, "flag", use.typed))
        if use.value is None and binding.setting and binding.setting.counts:
            given.node = ONE_MORE
        if binding.role == "refused" and binding.setting:
            _refuse_secret_flag(binding.setting, given.location)
            source.may_set = [*source.may_set, binding.setting]  # It is not also missing.
        elif binding.field or binding.role in ("removed", "config"):
            source.given.append(given)
        else:
            given.location.fail("makes the program print and exit, which only parse() can do")
    return source


def _refuse_secret_flag(secret: Setting, location: Location) -> None:
    other_ways = list(secret.usable_variables)
    if secret.usable_flag:
        other_ways.insert(0, secret.usable_flag)
    if secret.usable_keys:
        other_ways.append("a config file")
    advice = f"; use {listing(other_ways)}" if other_ways else ""
    location.fail(f"a secret cannot be a flag, since any process can read those{advice}")
