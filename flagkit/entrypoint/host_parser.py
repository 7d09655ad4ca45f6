"""Asks argparse how a host's parser would read some words, without running the host's actions."""

from __future__ import annotations

import argparse
import bisect
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from flagkit.entrypoint.actions import is_ours
from flagkit.model import Program


class FlagIndex:
    """Finds the flags that begin with some text, without looking at each flag."""

    def __init__(self, flags: Iterable[str]) -> None:
        self._positions = {flag: position for position, flag in enumerate(flags)}
        self._sorted = sorted(self._positions)
        self._found: dict[str, list[str]] = {}

    def starting_with(self, text: str) -> list[str]:
        """Return the flags in the order in which they were declared."""
        if text not in self._found:
            start = end = bisect.bisect_left(self._sorted, text)
            while end < len(self._sorted) and self._sorted[end].startswith(text):
                end += 1
            self._found[text] = sorted(self._sorted[start:end], key=self._positions.__getitem__)
        return self._found[text]


class Split:
    """Each action that argparse ran, in order and with its words, and the words that none took."""

    def __init__(self) -> None:
        self.taken: list[tuple[argparse.Action, Any]] = []
        self.left_over: list[str] = []


class _RecordingAction(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        parser.result.taken.append((self, values))


class _Refused(Exception):
    """The copy of the host's parser cannot parse the words."""


class _Copy(argparse.ArgumentParser):
    """Splits words among flags and positionals as a host's parser does, and does nothing else."""

    def error(self, message: str) -> NoReturn:
        raise _Refused

    def split(
        self, words: list[str], flags: dict[str, Any], positionals: Sequence[argparse.Action]
    ) -> Split | None:
        # Each parse goes through all that the parser has, so it gets only what these words need.
        self._option_string_actions = flags
        self._actions = list(positionals)
        self.result = Split()
        try:
            _, self.result.left_over = self.parse_known_args(words)
        except _Refused:
            return None
        return self.result


def _stand_in(flags: Sequence[str], nargs: int | str | None) -> argparse.Action:
    """Return an action that takes the same words as one of the host's, and only records them."""
    return _RecordingAction(flags, argparse.SUPPRESS, nargs=nargs)


class HostParser:
    """What we need to know of one of the host's parsers or subparsers."""

    def __init__(self, program: Program, parser: argparse.ArgumentParser) -> None:
        actions = [action for action in parser._actions if not is_ours(action, program)]
        self.flags = {flag: action for action in actions for flag in action.option_strings}
        self.index = FlagIndex(self.flags)
        self.positionals = [
            _stand_in([], action.nargs) for action in actions if not action.option_strings
        ]
        self.commands: dict[str, argparse.ArgumentParser] = {}
        for action in actions:
            if isinstance(action, argparse._SubParsersAction):
                self.commands |= action.choices

        # This many values in a row are enough for any one flag, and then for every positional.
        most_for_a_flag = max(map(_values_needed, self.flags.values()), default=1)
        self.enough_values = most_for_a_flag + sum(map(_values_needed, self.positionals))

        # The marker is a flag that nobody can type. It stands for one of ours.
        self.marker = parser.prefix_chars[0] * 2 + "\0"
        self._copy = _Copy(
            add_help=False, prefix_chars=parser.prefix_chars, allow_abbrev=parser.allow_abbrev
        )
        # If a flag looks like a negative number, argparse takes no such number as a value.
        for flag in self.flags:
            if self._copy._negative_number_matcher.match(flag):
                self._copy.add_argument(flag)

    def split(self, words: list[str], positionals: Sequence[argparse.Action]) -> Split | None:
        """Parse words with the host's flags and these positionals. None if argparse refuses."""
        flags = {}
        for word in words:
            if word == self.marker:
                flags[word] = _stand_in([word], 0)
            for flag in self._flags_that_may_match(word):
                flags[flag] = _stand_in([flag], self.flags[flag].nargs)
        return self._copy.split(words, flags, positionals)

    def reading_of(self, word: str) -> str:
        """Say what the parser takes a word for: a "flag", a "value" or "unknown"."""
        if not self._has_prefix(word):
            return "value"
        if word in self.flags:
            return "flag"
        any_words = _stand_in([], "*")
        result = self.split([word], [any_words])
        if result is None:
            return "flag"  # It is a flag that lacks its value, or is short for several flags.
        if result.left_over:
            return "unknown"
        return "value" if (any_words, [word]) in result.taken else "flag"

    def _has_prefix(self, word: str) -> bool:
        return len(word) > 0 and word[0] in self._copy.prefix_chars

    def _flags_that_may_match(self, word: str) -> list[str]:
        """A word may be a flag, the start of one, either with a value, or several letters."""
        if not self._has_prefix(word):
            return []
        name = word.partition("=")[0]
        flags = [word, name, *(word[0] + letter for letter in word[1:])]
        for start in (word, name):
            flags += self.index.starting_with(start)[:2]  # Two show that the word is ambiguous.
        return [flag for flag in flags if flag in self.flags]


def _values_needed(action: argparse.Action) -> int:
    return max(action.nargs, 1) if isinstance(action.nargs, int) else 1
