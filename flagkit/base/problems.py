"""What flagkit tells an operator or an author: problems, exceptions and one load's report."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable
from typing import Literal, NoReturn, TypeAlias

from attrs.exceptions import FrozenInstanceError

from flagkit.base import MAX_PROBLEMS_SHOWN, MAX_SUGGESTIONS
from flagkit.base.text import count, hide_passwords, mask_spans, nearest, reason_of, shorten

OriginKind: TypeAlias = 'Literal["flag", "env", "provider", "file", "default"]'


class Record:
    """A base for objects that cannot be changed, and that are equal if their attributes are.

    NamedTuple and attrs would do this too, but they compile code at every start. A subclass sets
    its attributes through `vars(self)`, since assignment is refused.
    """

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise FrozenInstanceError

    def __delattr__(self, name: str) -> NoReturn:
        raise FrozenInstanceError

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(frozenset(vars(self).items()))

    def __repr__(self) -> str:
        attributes = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({attributes})"


class Origin(Record):
    """Where a value came from.

    Attributes:
        kind: "flag", "env", "provider", "file" or "default".
        name: The flag or variable as it was typed, the provider's name, or the file's path.
        line: The line in the file, if its format tells that.
    """

    kind: OriginKind
    name: str
    line: int | None

    def __init__(self, kind: OriginKind, name: str = "", line: int | None = None) -> None:
        vars(self).update(kind=kind, name=name, line=line)

    def __str__(self) -> str:
        where = f"{self.kind} {shorten(self.name, 300)}" if self.name else self.kind
        return where if self.line is None else f"{where}:{self.line}"


class Problem(Record):
    """One thing for an operator to correct. Its `str()` is the line that they read.

    Attributes:
        setting: The setting's path. This is None for a name that no setting has.
        origin: Where the value came from. This is None for a value that is missing.
        message: What is wrong, and what would be accepted.
    """

    setting: str | None
    origin: Origin | None
    message: str

    def __init__(self, setting: str | None, origin: Origin | None, message: str) -> None:
        vars(self).update(setting=setting, origin=origin, message=message)

    def __str__(self) -> str:
        return f"{self.origin}: {self.message}" if self.origin else self.message


class ConfigError(ValueError):
    """The flags, variables or files are wrong.

    Attributes:
        problems: Every problem of the load.
        warnings: The warnings of the same load.
    """

    def __init__(self, problems: Iterable[Problem], warnings: Iterable[Problem] = ()) -> None:
        self.problems = list(problems)
        self.warnings = list(warnings)
        super().__init__(self.problems, self.warnings)

    def __str__(self) -> str:
        lines = [count(len(self.problems), "problem"), *first_lines(self.problems)]
        return "\n  ".join(lines)


class DeclarationError(Exception):
    """The program's class is wrong, whatever the input.

    The message names the field and a remedy.
    """


def first_lines(problems: list[Problem], line_of: Callable[[Problem], str] = str) -> list[str]:
    """Return a line for each problem, up to a limit, and then how many more there are."""
    lines = [line_of(problem) for problem in problems[:MAX_PROBLEMS_SHOWN]]
    if len(problems) > len(lines):
        lines.append(f"and {len(problems) - len(lines)} more")
    return lines


class Report:
    """`files` has the names of the config files, in the order in which they are read."""

    def __init__(self, files: Collection[str] = ()) -> None:
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []
        self.unchecked: list[Problem] = []  # Input that is set, but whose value is not known here.
        self.assumed_set: list[str] = []  # Required settings that only unread input may set.
        self.secrets = Secrets()  # These are kept out of the messages of the author's code.
        self.suggestions_left = MAX_SUGGESTIONS
        self._files = files

    def suggest(self, typo: str, names: Iterable[str], form: str = "{}") -> str:
        """Return the end of a message about an unknown name, or nothing if no name is near."""
        if not self.suggestions_left:
            return ""
        self.suggestions_left -= 1
        name = nearest(typo, names)
        return f"; did you mean {form.format(name)}?" if name else ""

    def explain(self, error: Exception) -> str:
        """Return the message of an exception from the program's own code, without any secret."""
        return shorten(self.secrets.redact(hide_passwords(reason_of(error))[:1000]), 400)

    def finish(self) -> list[Problem]:
        """Raise the problems, if there are any. Otherwise return the warnings."""
        warnings = self._in_order(self.warnings)
        if self.problems:
            raise ConfigError(self._in_order(self.problems), warnings)
        return warnings

    def _in_order(self, problems: list[Problem]) -> list[Problem]:
        """Drop repeats, and sort: flags, variables, providers, each file, then the rest."""
        kinds = ["flag", "env", "provider", "file", "default"]
        files = {name: at for at, name in enumerate(self._files)}

        def position(problem: Problem) -> tuple[int, int, int]:
            origin = problem.origin or Origin("default")
            # A key's file has the place of its folder.
            name = origin.name if origin.name in files else os.path.dirname(origin.name)
            file = files.get(name, 0)
            return kinds.index(origin.kind), file, origin.line or 0

        return sorted(dict.fromkeys(problems), key=position)


class Secrets:
    """The secrets that one load has met, so that they can be kept out of its messages."""

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._not_indexed: list[str] = []
        self._pieces: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._known)

    def add(self, secret: str) -> None:
        if secret not in self._known:
            self._known.add(secret)
            self._not_indexed.append(secret)

    def redact(self, message: str) -> str:
        """Replace each secret in the message, and each long piece of one, with stars."""
        # Only a load that fails has a message, so a plain start neither imports nor indexes.
        from flagkit.base.secret_pieces import find_pieces, pieces_of

        while self._not_indexed:
            self._pieces |= pieces_of(self._not_indexed.pop())
        return mask_spans(message, find_pieces(message, self._pieces))
