"""What one load has to tell: its problems, its warnings, and what it could not check."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable

from flagkit.base import limits
from flagkit.base.problems import ConfigError, Origin, Problem
from flagkit.base.redaction import Secrets, hide_passwords
from flagkit.base.text import nearest, reason_of, shorten


class Report:
    """`files` has the names of the config files, in the order in which they are read."""

    def __init__(self, files: Collection[str] = ()) -> None:
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []
        self.unchecked: list[Problem] = []  # Input that is set, but whose value is not known here.
        self.assumed_set: list[str] = []  # Required settings that only unread input may set.
        self.secrets = Secrets()  # These are kept out of the messages of the author's code.
        self.suggestions_left = limits.SUGGESTIONS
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
