"""The state of one load: the problems found so far, and the place that is being read."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from flagkit.base import limits
from flagkit.base.disk import Disk
from flagkit.base.problems import ConfigError, Origin, OriginKind, Problem
from flagkit.base.text import MASK, nearest, quote, reason_of, shorten

# Stands for a value that could not be read. Its problem is on record, and nothing is built from it.
FAILED: Any = object()

WORKING_DIRECTORY = "$PWD/"  # in a file, begins a path that is not relative to that file


class LoadContext:
    unknown_env: str | None = None  # overrides the program's own choice

    def __init__(self, disk: Disk) -> None:
        self.disk = disk
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []
        self.secrets: set[str] = set()
        self.files: dict[str, bool] = {}  # each config file, and whether it was there to read
        self.hides_keys = False  # a config file could not be looked into, and may set any key
        self.suggestions = limits.SUGGESTIONS  # how many more to look for

    # A real start knows its input. `flagkit check` knows only some, and overrides these.

    def sees_all(self) -> bool:
        return not self.hides_keys

    def skips(self, text: str, place: Location) -> bool:
        """Whether the text is unknown, and so neither right nor wrong."""
        return False

    def skips_file(self, place: Location) -> None:
        """Take note that the disk could not see the file named at this place."""

    def may_be_set(self, variable: str | None, key: str | None) -> bool:
        """Whether input that cannot be seen might set this variable or key."""
        return self.hides_keys and key is not None

    def is_private(self, text: str) -> bool:
        """Whether a flag's or variable's text must not be shown, whatever it sets."""
        return False

    def is_private_file(self, path: str) -> bool:
        """Whether nothing in the file may be shown."""
        return False

    def suggest(self, typo: str, names: Iterable[str], form: str = "{}") -> str:
        """The end of a message about an unknown name; empty if no name is near."""
        if not self.suggestions:
            return ""
        self.suggestions -= 1
        name = nearest(typo, names)
        return f"; did you mean {form.format(name)}?" if name else ""

    def explain(self, error: Exception) -> str:
        """The message of an exception from users' code, without any secret."""
        from flagkit.base.redaction import mask

        return shorten(mask(reason_of(error)[:1000], self.secrets), 400)

    def finish(self) -> list[Problem]:
        """Raise the problems, or return the warnings."""
        warnings = self._in_order(self.warnings)
        if self.problems:
            raise ConfigError(self._in_order(self.problems), warnings)
        return warnings

    def _in_order(self, problems: list[Problem]) -> list[Problem]:
        """Flags, variables, each file from the top, then the rest; without repeats."""
        kinds = ["flag", "env", "file", "default"]
        files = {name: at for at, name in enumerate(self.files)}

        def position(problem: Problem) -> tuple[int, int, int]:
            origin = problem.origin or Origin("default")
            return kinds.index(origin.kind), files.get(origin.name, 0), origin.line or 0

        return sorted(dict.fromkeys(problems), key=position)


class Location:
    """A spot in the input. `path` is the program's name for it, `key` the operator's."""

    __slots__ = ("key", "kind", "line", "name", "path", "private", "run")

    def __init__(
        self,
        run: LoadContext,
        kind: OriginKind = "default",
        name: str = "",
        path: str = "",
        key: str = "",
        line: int | None = None,
        private: bool = False,
    ) -> None:
        self.run = run
        self.kind: OriginKind = kind
        self.name = name
        self.path = path
        self.key = key
        self.line = line
        self.private = private  # what is written here must not be shown

    @property
    def origin(self) -> Origin:
        return Origin(self.kind, self.name, self.line)

    def at(self, path: str, key: str, line: int | None = None) -> Location:
        return Location(self.run, self.kind, self.name, path, key, line or self.line, self.private)

    def entry(self, key: str, line: int | None) -> Location:
        return self.item(MASK if self.private else quote(key), line)

    def item(self, index: int | str, line: int | None) -> Location:
        return self.at(f"{self.path}[{index}]", f"{self.key or self.path}[{index}]", line)

    def locate(self, path: str) -> str:
        """What a path that is written here leads to."""
        disk = self.run.disk
        if self.kind != "file":
            return disk.expand(path)
        if path.startswith(WORKING_DIRECTORY):
            return "./" + path.removeprefix(WORKING_DIRECTORY)
        return os.path.join(os.path.dirname(disk.absolute(self.name)), disk.expand(path))

    def fail(self, message: str) -> Any:
        self.run.problems.append(self._record(message))
        return FAILED

    def warn(self, message: str) -> None:
        self.run.warnings.append(self._record(message))

    def _record(self, message: str) -> Problem:
        if self.key:
            message = f"{shorten(self.key, 300)}: {message}"
        return Problem(self.path or None, None if self.kind == "default" else self.origin, message)


def dotted(outer: str, inner: str) -> str:
    return f"{outer}.{inner}" if outer and inner else outer or inner
