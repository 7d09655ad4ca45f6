"""The command line. The grammar is pflag's, but for the forms that pflag silently misreads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from flagkit.base.location import Failed, LoadContext, Location
from flagkit.base.redaction import MASK
from flagkit.base.text import listing, name_only, shorten
from flagkit.formats.numbers import BOOL_WORDS
from flagkit.model import DUMP_FORMATS, Binding, FlagTable, NameTable, Program, fold_flag
from flagkit.model.fields import Command
from flagkit.sources import Private, Source, Unknown, given_text, part_of

if TYPE_CHECKING:
    from flagkit.sources.commands import CommandWalk

_GO_BOOLS = ("1", "t", "T", "true", "True", "TRUE", "0", "f", "F", "false", "False", "FALSE")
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
    if "flag" not in program.options.sources:
        return CommandLine()  # The arguments are the host's.

    def new_scanner(context: LoadContext, words_as_values: int) -> Scanner:
        scanner = Scanner(program.flags, argv, context, program.options.allow_positionals)
        scanner.words_as_values = words_as_values
        return scanner

    readings = [0]
    if program.flags.commands and program.options.removed:
        readings = _readings_with_no_problem(new_scanner) or [0]
    scanner = new_scanner(context, readings[0])
    scanner.scan()
    if len(readings) > 1:
        scanner.refuse_as_ambiguous(*scanner.doubtful[readings[0]])
    return scanner.finish()


def _readings_with_no_problem(new_scanner: Callable[[LoadContext, int], Scanner]) -> list[int]:
    """A command's word after a removed flag may be that flag's value. So try the line each way.

    A reading is the number of such words that it takes as values, from the first one on.
    """
    good = []
    for reading in range(_MOST_READINGS):
        context = LoadContext()
        scanner = new_scanner(context, reading)
        scanner.scan()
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


def shown(part: str, word: str) -> str:
    """Return the start of a word for a message, or stars if that part of the word is private."""
    return MASK if isinstance(word, Private) and not word.public.startswith(part) else part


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

    def scan(self) -> None:
        flags_have_ended = False
        while self.at < len(self.argv):
            word = self.argv[self.at]
            if isinstance(word, Unknown) and "=" not in word:
                self.at += 1
                self.line.is_whole = False
                Location(self.context).leave_unchecked(f"the text of an argument {word.reason}")
                if self.walk and self.walk.expects_word() and not is_flag(word):
                    self.walk.is_lost = True
                    self.flags = self.walk.flags_in_scope()
            elif word == "--" and not flags_have_ended:
                self.at += 1
                flags_have_ended = True
            elif flags_have_ended or not is_flag(word):
                self.at += 1
                if flags_have_ended or not self.take_command(word, self.at):
                    self.take_positional(word, self.at)
            elif not (self.take_flag() or self.take_removed_flag()):
                self.refuse_flag()

    def finish(self) -> CommandLine:
        """Settle which commands run, and return the result."""
        line = self.line
        if self.walk:
            last = self.walk.named[-1].command
            line.named_command = last.path if last else ""
            line.commands = self.walk.finish()
            # A flag of the default command may have come before the word of another command.
            for use in () if self.walk.is_lost else line.uses:
                field = use.binding.field
                if field and field.command not in (None, *line.commands) and not use.binding.old:
                    self._fail(
                        use.binding, use.typed, self.walk.owner_of(use.typed) or "unknown flag"
                    )
        return line

    # A scanner that shares the command line with a host overrides these four.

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
            from flagkit.sources.unknown import refuse_argument

            refuse_argument(word, number, self.context)

    def take_flag(self) -> bool:
        """Move past the next word and its value, if it is one of our flags."""
        word = self.argv[self.at]
        if not word.startswith("--"):
            return self._take_short_flags(word)
        return self._take_long_flag(self.flags.bindings.get(fold_flag(word.partition("=")[0])))

    def take_removed_flag(self) -> bool:
        """Move past the next word and its value, if it is a flag of a removed section."""
        from flagkit.sources.unknown import find_removed

        typed = self.argv[self.at].partition("=")[0]
        flag = fold_flag(typed if typed.startswith("--") else "-" + typed)
        return name_only(typed) == typed and self._take_long_flag(find_removed(flag, self.flags))

    def refuse_flag(self) -> None:
        """Report the next word as an unknown flag, and move past what may be its value."""
        from flagkit.sources.unknown import refuse_flag

        word = self.argv[self.at]
        typed = shown(word.partition("=")[0], word)
        if owner := self.walk and self.walk.owner_of(typed):
            Location(self.context, "flag", typed).fail(owner)
        else:
            refuse_flag(word, self.flags, self.context)
        self.at += 1
        if "=" not in word:
            self._skip_value()

    def _take_long_flag(self, binding: Binding | None) -> bool:
        if binding is None:
            return False
        word = self.argv[self.at]
        self.at += 1
        typed, equals, value = word.partition("=")
        self._use(binding, shown(typed, word), part_of(word, value) if equals else None)
        return True

    def _take_short_flags(self, word: str) -> bool:
        """Read `-a`, `-abc`, `-nvalue` or `-n=value`, or else Go's `-name=value`."""
        bindings = self.flags.bindings
        typed = word.partition("=")[0]
        if typed not in bindings and (binding := self.long_flag_with_one_dash(word)):
            if not self._could_be_short_flags(typed):
                return self._take_long_flag(binding)
            self.at += 1
            if typed == word and not binding.stands_alone:
                self._skip_value()
            typed = shown(typed, word)
            self._fail(binding, typed, f"could also be read as short flags; write -{typed}")
            return True

        switches = []
        for at in range(1, len(word)):
            binding, rest = bindings.get("-" + word[at]), word[at + 1 :]
            typed = MASK if shown(word[: at + 1], word) is MASK else "-" + word[at]
            if binding is None:
                return False
            if rest and binding.stands_alone and not rest.startswith("="):
                switches.append(FlagUse(binding, typed, None))
                continue
            self.at += 1
            self.line.uses += switches
            if rest == "=" and not isinstance(word, Unknown):
                long = binding.setting.usable_flag if binding.setting else "--help"
                self._fail(binding, typed, f'nothing follows "="; for no text, write {long}=')
            else:
                self._use(binding, typed, part_of(word, rest.removeprefix("=")) if rest else None)
            return True
        return False

    def long_flag_with_one_dash(self, word: str) -> Binding | None:
        return self.flags.bindings.get("-" + fold_flag(word.partition("=")[0]))

    def _could_be_short_flags(self, typed: str) -> bool:
        for letter in typed[1:]:
            if not self.is_known_flag("-" + letter):
                return False
            if self.takes_value("-" + letter):
                break
        return True

    def _use(self, binding: Binding, typed: str, value: str | None) -> None:
        """Record a flag. If it needs a value and has none, take the next word."""
        following = self.argv[self.at] if self.at < len(self.argv) else None
        if binding.role == "refused":
            if value is None:
                self._skip_value(even_if_dashed=True)
            value = None
        elif binding.role == "removed":
            took_next = value is None and self._skip_value_of_removed(binding, typed, following)
            if took_next and self.expects_arguments():
                binding = with_next_argument(binding)
            value = None
        elif value is not None:
            if binding.role in ("negation", "help", "version"):
                return self._fail(binding, typed, f"takes no value; write {typed} alone")
        elif binding.stands_alone:
            if following and self._refuses_separate_value(binding, typed, following):
                return None
        elif following is None:
            return self._fail(binding, typed, f"needs a value; write {typed}=VALUE")
        elif following.startswith("--") or self._is_one_dash_flag(following):
            other = shorten(shown(name_only(following), following))
            return self._fail(
                binding,
                typed,
                f"needs a value, but {other} follows; write {typed}=VALUE, "
                f"or {typed}={other} if that is the value",
            )
        else:
            self.at += 1
            value = following
        return self.line.uses.append(FlagUse(binding, typed, value))

    def _skip_value_of_removed(self, binding: Binding, typed: str, word: str | None) -> bool:
        """Nobody knows any more whether a removed flag took a value. Move past one if it has."""
        # The start goes on after a removed flag, so it must not swallow a flag that follows.
        if word is None or word.startswith("--"):
            return False
        if self.walk and self.walk.is_command(word):
            self.doubtful.append((binding, typed, word))
            if len(self.doubtful) > self.words_as_values:
                return False
            self.at += 1
            return True
        if not is_value(word) and self._could_be_short_flags(word.partition("=")[0]):
            return False
        return self._skip_value(even_if_dashed=True)

    def refuse_doubtful_commands(self) -> None:
        """For a line that cannot be tried each way: a command that is optional may be a value."""
        if self.walk and self.doubtful and not all(t.needs_command for t in self.walk.named[:-1]):
            self.refuse_as_ambiguous(*self.doubtful[0])

    def refuse_as_ambiguous(self, binding: Binding, typed: str, word: str) -> None:
        self._fail(
            binding,
            typed,
            f"removed, and {word} after it may or may not be its value; leave out the flag, "
            "with its value if it has one",
        )

    def _refuses_separate_value(self, binding: Binding, typed: str, following: str) -> bool:
        """pflag reads `--debug false` as true, followed by an argument."""
        is_format = binding.role == "print-config" and following.lower() in DUMP_FORMATS
        is_bool = binding.field is not None and following.lower() in BOOL_WORDS
        if not (is_format or is_bool) or self.is_command(following):
            return False
        value = shown(following, following)
        right = f"{typed}={value}"
        if binding.setting and binding.role == "negation":
            right = f"{typed} alone, or {binding.setting.flag}=true"
        if is_bool and self.expects_arguments() and following not in _GO_BOOLS:
            self._location(binding, typed).warn(
                f"{value} is taken as an argument; or write {right}"
            )
            return False
        self.at += 1
        self._fail(binding, typed, f'a value must follow "="; write {right}')
        return True

    def _is_one_dash_flag(self, word: str) -> bool:
        """Say whether a word with one dash is certainly a flag, and not a value."""
        letters = word.partition("=")[0][1:] if word.startswith("-") else ""
        are_known = all(self.is_known_flag("-" + letter) for letter in letters)
        return bool(letters and (are_known or self.long_flag_with_one_dash(word)))

    def _skip_value(self, even_if_dashed: bool = False) -> bool:
        """Move past the next word, which may be a secret, unless it plainly has another meaning."""
        if self.at == len(self.argv):
            return False
        word = self.argv[self.at]
        is_known = self.is_known_flag(fold_flag(word.partition("=")[0])) or self._is_one_dash_flag(
            word
        )
        is_dashed = word == "--" or (word.startswith("--") and not even_if_dashed)
        is_command = self.is_command(word) or (self.walk and self.walk.was_command(word))
        if is_known or is_dashed or is_command:
            return False
        self.at += 1
        return True

    def _fail(self, binding: Binding, typed: str, message: str) -> None:
        self._location(binding, typed).fail(message)

    def _location(self, binding: Binding, typed: str) -> Location:
        return Location(self.context, "flag", typed, binding.path)


def flag_source(program: Program, line: CommandLine, context: LoadContext) -> Source:
    source = Source(may_set=None if line.is_whole else program.settings)
    for use in line.uses:
        binding, text = use.binding, use.value
        if text is None:
            text = "false" if binding.role == "negation" else "true"
        given = given_text(binding, text, Location(context, "flag", use.typed))
        if binding.role == "refused" and binding.setting:
            setting = binding.setting
            in_file = "a config file" if setting.usable_keys else None
            ways = [way for way in (setting.usable_flag, *setting.usable_variables, in_file) if way]
            given.location.fail(
                "a secret cannot be a flag, since any process can read those"
                + (f"; use {listing(ways)}" if ways else "")
            )
        elif binding.field or binding.role in ("removed", "config"):
            source.given.append(given)
        else:
            given.location.fail("makes the program print and exit, which only parse() can do")
    return source
