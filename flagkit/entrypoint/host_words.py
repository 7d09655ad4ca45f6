"""Collects the host's words of a command line, and follows the host's parser through them.

To learn what one of our flags would mean at the end of the words so far, we let argparse parse them
with a marker in that place. Parsing all of them for each flag would take quadratic time. So only
the recent words are parsed, with the positionals that the earlier words did not fill.
"""

from __future__ import annotations

import argparse

from flagkit.entrypoint.host_parser import HostParser, Split
from flagkit.model import Program


class HostWords:
    """The host's words so far.

    Attributes:
        all: Every word, for the host to parse in the end.
        parser: The parser or subparser that the next word would go to.
        wants_value: Whether the host's last flag lacks a value. `could_take_a_flag` updates it.
    """

    def __init__(self, program: Program, parser: argparse.ArgumentParser) -> None:
        self.all: list[str] = []
        self._program = program
        self._takes_the_rest = False  # A REMAINDER has begun.
        self._begin(parser, [])

    def _begin(self, parser: argparse.ArgumentParser, words: list[str]) -> None:
        """Continue with this parser. `words` are the last words so far, which belong to it."""
        self.parser = HostParser(self._program, parser)
        self.wants_value = False
        # The earlier words are kept in pieces, each with the positionals that were then unfilled.
        self._earlier: list[tuple[list[str], list[argparse.Action]]] = []
        self._start = len(self.all) - len(words)  # The recent words begin at this index.
        # A recent word is dropped from this list once it cannot matter to a later word.
        self._recent = words
        self._unfilled = self.parser.positionals
        self._values_in_a_row = 0  # This many values stand at the end of the recent words.
        for word in words:
            self._count_values(self.parser.reading_of(word) == "value")
        self._has_asked = not words  # The parser has been asked since the last word came.
        self._answer: Split | None = None  # This is its answer, for the words and the marker.
        self._is_refused = False  # The words have a mistake that no later word can mend.

    def add(self, word: str) -> None:
        is_value = self.parser.reading_of(word) == "value"
        if self._has_asked and self._answer:
            if is_value:
                self._forget_middle_values()
            else:
                self._forget_words_before_flag(self._answer)
        self._count_values(is_value)
        self.all.append(word)
        self._recent.append(word)
        self._has_asked = False

    def add_the_rest(self, words: list[str]) -> None:
        """Add the end of the line, in which no flag of ours can stand."""
        self.all += words
        self._recent += words

    def could_take_a_flag(self) -> bool:
        """Follow the host into its subcommands. False if a REMAINDER takes all that follows."""
        while not (self._has_asked or self._is_refused or self._takes_the_rest):
            self._ask_parser()
        return not self._takes_the_rest

    def unknown_command(self) -> str | None:
        """Follow the whole line, and return the word that should be a command but is none."""
        while self.parser.commands and (result := self._split_recent()):
            words = _words_of_command(result)
            if words is None:
                return None
            if words[0] not in self.parser.commands:
                return words[0]
            self._begin(self.parser.commands[words[0]], words[1:])
        return None

    def left_over(self) -> list[str]:
        """Return the words for which the last parser would have no use."""
        if self._is_refused:
            return []
        left_over = []
        for words, positionals in [*self._earlier, (self.all[self._start :], self._unfilled)]:
            result = self.parser.split(words, positionals)
            if result is None:
                return []
            left_over += result.left_over
        return left_over

    def _count_values(self, is_value: bool) -> None:
        self._values_in_a_row = self._values_in_a_row + 1 if is_value else 0

    def _split_recent(self, *more: str) -> Split | None:
        return self.parser.split([*self._recent, *more], self._unfilled)

    def _ask_parser(self) -> None:
        """Ask the parser what it would do with a flag after the recent words."""
        marker = self.parser.marker
        answer = self._split_recent(marker)
        self._answer = answer
        self._has_asked = True
        self.wants_value = answer is None
        if answer is None:
            # Either a flag still lacks its values, or the words are wrong whatever follows.
            values = ["value"] * self.parser.enough_values
            self._is_refused = self._split_recent(*values) is None
            return

        words = _words_of_command(answer)
        if _is_in_remainder(marker, answer):
            self._takes_the_rest = True
        elif words and not self.parser.commands:
            self._takes_the_rest = True  # This is nargs=PARSER without subparsers.
        elif words and words[0] in self.parser.commands:
            self._begin(self.parser.commands[words[0]], words[1:-1])

    def _forget_words_before_flag(self, answer: Split) -> None:
        """A flag has come where the marker stood, so the words before it keep their meaning."""
        if words := _words_of_command(answer):
            # The command is not known. It takes all that follows, and is kept to be reported.
            command_at = len(self._recent) + 1 - len(words)
            del self._recent[command_at + 1 :]
            return
        filled = set()
        for action, _ in answer.taken:
            if self.parser.marker in action.option_strings:
                piece = [*self.all[self._start :], self.parser.marker]
                self._earlier.append((piece, self._unfilled))
                self._unfilled = [other for other in self._unfilled if other not in filled]
                self._start, self._recent = len(self.all), []
                return
            filled.add(action)

    def _forget_middle_values(self) -> None:
        """In a long row of values, only those near an end can decide what a later word means."""
        enough = self.parser.enough_values
        if self._values_in_a_row > 2 * enough:
            row_start = len(self._recent) - self._values_in_a_row
            del self._recent[row_start + enough : -enough]
            self._values_in_a_row = 2 * enough


def _is_in_remainder(word: str, result: Split) -> bool:
    return any(
        action.nargs == argparse.REMAINDER and word in words for action, words in result.taken
    )


def _words_of_command(result: Split) -> list[str] | None:
    """Return the word that stands where a command belongs, and all the words after it."""
    found = [words for action, words in result.taken if action.nargs == argparse.PARSER]
    return found[0] if found else None
