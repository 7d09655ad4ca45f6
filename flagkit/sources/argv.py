"""The command line, by pflag's grammar, less the forms in which pflag silently misreads it."""

from __future__ import annotations

from collections.abc import Sequence

from flagkit.base.location import LoadContext, Location
from flagkit.base.text import listing, name_only, shorten
from flagkit.model.fields import DUMP_FORMATS, Binding, Program, fold_flag
from flagkit.sources import Given, Source, given_text
from flagkit.values.numbers import BOOL_WORDS

_GO_BOOLS = ("1", "t", "T", "true", "True", "TRUE", "0", "f", "F", "false", "False", "FALSE")

# A flag's meaning, its name as typed, and its value if it has one.
FlagUse = tuple[Binding, str, str | None]


def read_argv(
    model: Program, argv: Sequence[str], run: LoadContext, numbered: bool = True
) -> tuple[list[FlagUse], list[str]]:
    """The flags and the positional arguments. `numbered`: this is the whole command line."""
    scanner = Scanner(model, argv, run)
    uses: list[FlagUse] = []
    positionals = []
    only_positionals = False
    while scanner.at < len(argv):
        word = argv[scanner.at]
        if word == "--" and not only_positionals:
            only_positionals = True
            scanner.at += 1
        elif only_positionals or not is_flag(word):
            scanner.at += 1
            positionals.append(word)
            if not model.allow_positionals:
                from flagkit.sources.unknown import refuse_argument

                refuse_argument(word, scanner.at if numbered else None, run)
        elif (found := scanner.take(removed_sections=True)) is not None:
            uses += found
        else:
            from flagkit.sources.unknown import refuse_flag

            refuse_flag(word, model, run)
            scanner.skip_unknown()
    return uses, positionals


def is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"


def is_value(word: str | None) -> bool:
    """Whether the word, after a flag that may or may not take a value, is that value."""
    return word is not None and (not is_flag(word) or word[1].isdigit())


def is_bare(name: Binding) -> bool:
    """Whether the flag stands alone, and takes a value only after `=`."""
    if name.role == "value":
        return bool(name.setting and name.setting.is_switch)
    return name.role in ("negation", "help", "version", "print-config")


class Scanner:
    def __init__(self, model: Program, argv: Sequence[str], run: LoadContext) -> None:
        self.model = model
        self.flags = model.flags
        self.argv = argv
        self.run = run
        self.at = 0

    def take(self, removed_sections: bool) -> list[FlagUse] | None:
        """Move past the flag at hand, and its value. None, without moving, if it is not ours."""
        word = self.argv[self.at]
        typed, equals, value = word.partition("=")
        if not word.startswith("--"):
            return self._take_short(word)
        flag = fold_flag(typed)
        name = self.flags.get(flag)
        if name is None and removed_sections and name_only(typed) == typed:
            from flagkit.sources.removed import find_removed

            name = find_removed(flag, "-", self.model.old_flag_stems, self.flags)
        if name is None:
            return None
        self.at += 1
        return self._complete(name, typed, value if equals else None)

    def _take_short(self, word: str) -> list[FlagUse] | None:
        typed = word.partition("=")[0]
        if len(typed) > 2 and (name := self.flags.get("-" + fold_flag(typed))):
            self.at += 1
            if typed == word and not is_bare(name):
                self._skip_value()
            return self._fail(name, typed, f"a long flag takes two dashes; write -{typed}")
        uses: list[FlagUse] = []
        for at in range(1, len(word)):
            typed, rest = "-" + word[at], word[at + 1 :]
            name = self.flags.get(typed)
            if name is None:
                return None
            if rest and is_bare(name) and not rest.startswith("="):
                uses.append((name, typed, None))
                continue
            self.at += 1
            if rest == "=":
                long = name.setting.usable_flag if name.setting else "--help"
                return self._fail(name, typed, f'nothing follows "="; for no text, write {long}=')
            return uses + self._complete(name, typed, rest.removeprefix("=") if rest else None)
        return None

    def _complete(self, name: Binding, typed: str, value: str | None) -> list[FlagUse]:
        """Take the flag's value from the next word, if it needs one."""
        following = self.argv[self.at] if self.at < len(self.argv) else None
        if name.role in ("removed", "refused"):
            # The start goes on after a removed flag, so that must not swallow any flag after it.
            if value is None and (name.role == "refused" or is_value(following)):
                self._skip_value(surely=True)
            return [(name, typed, None)]
        if value is not None:
            if name.role in ("negation", "help", "version"):
                return self._fail(name, typed, f"takes no value; write {typed} alone")
            return [(name, typed, value)]
        if is_bare(name):
            return self._bare(name, typed, following or "")
        if following is None:
            return self._fail(name, typed, f"needs a value; write {typed}=VALUE")
        if following.startswith("--") or self._is_short_flags(following):
            shown = shorten(name_only(following))
            return self._fail(
                name,
                typed,
                f"needs a value, but {shown} follows; write {typed}=VALUE, "
                f"or {typed}={shown} if that is the value",
            )
        self.at += 1
        return [(name, typed, following)]

    def _bare(self, name: Binding, typed: str, following: str) -> list[FlagUse]:
        """pflag reads `--debug false` as true, and an argument."""
        words = DUMP_FORMATS if name.role == "print-config" else BOOL_WORDS if name.field else ()
        if following.lower() not in words:
            return [(name, typed, None)]
        right = f"{typed}={following}"
        if name.setting and name.role == "negation":
            right = f"{typed} alone, or {name.setting.flag}=true"
        if self.model.allow_positionals and name.field and following not in _GO_BOOLS:
            self._place(name, typed).warn(f"{following} is taken as an argument; or write {right}")
            return [(name, typed, None)]
        self.at += 1
        return self._fail(name, typed, f'a value must follow "="; write {right}')

    def _is_short_flags(self, word: str) -> bool:
        letters = word.partition("=")[0][1:]
        return (
            word.startswith("-") and bool(letters) and all("-" + c in self.flags for c in letters)
        )

    def _skip_value(self, surely: bool = False) -> None:
        """Pass over what may be a secret, unless it is plainly a flag."""
        if self.at < len(self.argv):
            word = self.argv[self.at]
            is_ours = fold_flag(word.partition("=")[0]) in self.flags or self._is_short_flags(word)
            if not (is_ours or word == "--" or (word.startswith("--") and not surely)):
                self.at += 1

    def _fail(self, name: Binding, typed: str, message: str) -> list[FlagUse]:
        self._place(name, typed).fail(message)
        return []

    def _place(self, name: Binding, typed: str) -> Location:
        return Location(self.run, "flag", typed, name.field.path if name.field else "")

    def skip_unknown(self) -> None:
        self.at += 1
        if "=" not in self.argv[self.at - 1]:
            self._skip_value()


def flag_source(uses: Sequence[FlagUse], run: LoadContext) -> Source:
    source: list[Given] = []
    for name, typed, value in uses:
        if value is None:
            value = "false" if name.role == "negation" else "true"
        given = given_text(name, value, Location(run, "flag", typed))
        if name.role == "refused" and name.setting:
            ways = [name.setting.usable_flag, *name.setting.usable_variables, "a config file"]
            given.place.fail(
                "a secret cannot be a flag, since any process can read those; "
                f"use {listing(filter(None, ways))}"
            )
        elif name.field or name.role in ("removed", "config"):
            source.append(given)
        else:
            given.place.fail("makes the program print and exit, which only parse() can do")
    return source
