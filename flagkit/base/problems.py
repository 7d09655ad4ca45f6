"""What flagkit tells an operator or an author: origins, problems and the two exceptions."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Literal, NoReturn, TypeAlias

from attrs.exceptions import FrozenInstanceError

from flagkit.base import limits
from flagkit.base.text import count, shorten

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
    lines = [line_of(problem) for problem in problems[: limits.PROBLEMS_SHOWN]]
    if len(problems) > len(lines):
        lines.append(f"and {len(problems) - len(lines)} more")
    return lines
