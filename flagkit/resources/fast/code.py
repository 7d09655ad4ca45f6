"""Collects Python source, and compiles it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import attrs

from flagkit.resources.fast.attempt import GiveUp

Lines = list[str]

GIVE_UP = "raise GiveUp"


@attrs.frozen
class Branch:
    """One arm of an `if` statement."""

    test: str
    body: Lines = attrs.Factory(list)


def indented(lines: Iterable[str]) -> Lines:
    return [f"    {line}" for line in lines] or ["    pass"]


def give_up_if(test: str) -> Lines:
    return [f"if {test}:", f"    {GIVE_UP}"]


def first_of(branches: list[Branch], otherwise: Lines) -> Lines:
    """Return the `if` statement that runs the first branch whose test holds."""
    if not branches:
        return otherwise
    lines: Lines = []
    for branch in branches:
        keyword = "elif" if lines else "if"
        lines += [f"{keyword} {branch.test}:", *indented(branch.body)]
    return [*lines, "else:", *indented(otherwise)]


class Code:
    """The functions of one reader, and the objects that they refer to."""

    def __init__(self) -> None:
        self._globals: dict[str, Any] = {"GiveUp": GiveUp}
        self._lines: Lines = []

    def name_for(self, value: object) -> str:
        """Return a global name for the value. No key or default is ever written as source."""
        name = f"global_{len(self._globals)}"
        self._globals[name] = value
        return name

    def add_function(self, name: str, body: Lines) -> None:
        """`depth` is how deep `data` stands in the resource."""
        self._lines += [f"def {name}(data, depth, attempt):", *indented(body)]

    def compiled(self, name: str) -> Callable[..., Any]:
        """Compile all the functions, and return the one of this name."""
        exec(compile("\n".join(self._lines), "<flagkit reader>", "exec"), self._globals)
        function: Callable[..., Any] = self._globals[name]
        return function
