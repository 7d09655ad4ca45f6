"""The command line. The grammar is pflag's, but for the forms that pflag silently misreads."""

from __future__ import annotations

from collections.abc import Sequence

from flagkit.base.location import LoadContext, Location
from flagkit.base.redaction import MASK
from flagkit.base.text import listing, name_only, shorten
from flagkit.model import DUMP_FORMATS, Binding, NameTable, Program, fold_flag
from flagkit.sources import Private, Source, Unknown, given_text, part_of
from flagkit.values.numbers import BOOL_WORDS

_GO_BOOLS = ("1", "t", "T", "true", "True", "TRUE", "0", "f", "F", "false", "False", "FALSE")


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


def read_argv(program: Program, argv: Sequence[str], context: LoadContext) -> CommandLine:
    scanner = Scanner(program.flags, argv, context, program.options.allow_positionals)
    scanner.scan()
    return scanner.line


def is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"


def is_value(word: str | None) -> bool:
    """Say whether a word is the value of the flag before it, which may or may not take one."""
    return word is not None and (not is_flag(word) or word[1].isdigit())


def stands_alone(binding: Binding) -> bool:
    """Say whether a flag needs no value, and takes one only after `=`."""
    if binding.role == "value":
        return bool(binding.setting and binding.setting.is_switch)
    return binding.role in ("negation", "help", "version", "print-config")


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
        self, flags: NameTable, argv: Sequence[str], context: LoadContext, allow_positionals: bool
    ) -> None:
        self.flags = flags
        self.argv = list(argv)
        self.context = context
        self.allow_positionals = allow_positionals
        self.at = 0
        self.line = CommandLine()

    def scan(self) -> None:
        flags_have_ended = False
        while self.at < len(self.argv):
            word = self.argv[self.at]
            if isinstance(word, Unknown) and "=" not in word:
                self.at += 1
                self.line.is_whole = False
                Location(self.context).leave_unchecked(f"the text of an argument {word.reason}")
            elif word == "--" and not flags_have_ended:
                self.at += 1
                flags_have_ended = True
            elif flags_have_ended or not is_flag(word):
                self.at += 1
                self.take_positional(word, self.at)
            elif not (self.take_flag() or self.take_removed_flag()):
                self.refuse_flag()

    # A scanner that shares the command line with a host overrides these three.

    def expects_arguments(self) -> bool:
        """Say whether a word that is not a flag could have a meaning here."""
        return self.allow_positionals

    def is_known_flag(self, flag: str) -> bool:
        return flag in self.flags.bindings

    def is_command(self, word: str) -> bool:
        return False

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
        is_name = typed.startswith("--") and name_only(typed) == typed
        return is_name and self._take_long_flag(find_removed(fold_flag(typed), self.flags))

    def refuse_flag(self) -> None:
        """Report the next word as an unknown flag, and move past what may be its value."""
        from flagkit.sources.unknown import refuse_flag

        word = self.argv[self.at]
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
        """Read `-a`, `-abc`, `-nvalue` or `-n=value`."""
        bindings = self.flags.bindings
        typed = word.partition("=")[0]
        if len(typed) > 2 and (binding := bindings.get("-" + fold_flag(typed))):
            self.at += 1
            if typed == word and not stands_alone(binding):
                self._skip_value()
            typed = shown(typed, word)
            self._fail(binding, typed, f"a long flag takes two dashes; write -{typed}")
            return True

        switches = []
        for at in range(1, len(word)):
            binding, rest = bindings.get("-" + word[at]), word[at + 1 :]
            typed = MASK if shown(word[: at + 1], word) is MASK else "-" + word[at]
            if binding is None:
                return False
            if rest and stands_alone(binding) and not rest.startswith("="):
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

    def _use(self, binding: Binding, typed: str, value: str | None) -> None:
        """Record a flag. If it needs a value and has none, take the next word."""
        following = self.argv[self.at] if self.at < len(self.argv) else None
        if binding.role in ("removed", "refused"):
            # The start goes on after a removed flag, so it must not swallow a flag that follows.
            may_have_value = value is None and (binding.role == "refused" or is_value(following))
            took_next = may_have_value and self._skip_value(even_if_dashed=True)
            if took_next and binding.role == "removed" and self.expects_arguments():
                binding = with_next_argument(binding)
            value = None
        elif value is not None:
            if binding.role in ("negation", "help", "version"):
                return self._fail(binding, typed, f"takes no value; write {typed} alone")
        elif stands_alone(binding):
            if following and self._refuses_separate_value(binding, typed, following):
                return None
        elif following is None:
            return self._fail(binding, typed, f"needs a value; write {typed}=VALUE")
        elif following.startswith("--") or self._is_short_flags(following):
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

    def _is_short_flags(self, word: str) -> bool:
        letters = word.partition("=")[0][1:] if word.startswith("-") else ""
        return bool(letters) and all(self.is_known_flag("-" + letter) for letter in letters)

    def _skip_value(self, even_if_dashed: bool = False) -> bool:
        """Move past the next word, which may be a secret, unless it plainly has another meaning."""
        if self.at == len(self.argv):
            return False
        word = self.argv[self.at]
        is_known = self.is_known_flag(fold_flag(word.partition("=")[0])) or self._is_short_flags(
            word
        )
        is_dashed = word == "--" or (word.startswith("--") and not even_if_dashed)
        if is_known or is_dashed or self.is_command(word):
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
        given = given_text(binding, text, context, "flag", use.typed)
        if binding.role == "refused" and binding.setting:
            ways = [binding.setting.usable_flag, *binding.setting.usable_variables, "a config file"]
            given.location.fail(
                "a secret cannot be a flag, since any process can read those; "
                f"use {listing(filter(None, ways))}"
            )
        elif binding.field or binding.role in ("removed", "config"):
            source.given.append(given)
        else:
            given.location.fail("makes the program print and exit, which only parse() can do")
    return source
