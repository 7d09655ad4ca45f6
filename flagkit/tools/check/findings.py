"""What `flagkit check` found, as data. There is one finding for each container or resource."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import attrs

from flagkit.base.problems import ConfigError, Problem
from flagkit.base.report import Report
from flagkit.tools.target import CommandError, failure


@attrs.frozen
class Checked:
    """A container or a resource that was loaded. `subject` is its name in the output."""

    subject: str
    problems: list[Problem]
    warnings: list[Problem]
    unchecked: list[Problem]
    settings_given: int

    def fails(self, strict: bool) -> bool:
        return bool(self.problems) or (strict and bool(self.warnings))


@attrs.frozen
class Skipped:
    """A container that was taken to run some other program."""

    subject: str
    option: str  # The options of `flagkit check` that would choose it.
    doubt: str | None  # Why it may run the program after all. This counts as a warning.

    def fails(self, strict: bool) -> bool:
        return strict and self.doubt is not None


Finding = Checked | Skipped


@contextlib.contextmanager
def gathering(subject: str, report: Report) -> Iterator[None]:
    """Run a load, and leave its problems and warnings in the report, in order."""
    try:
        yield
        report.warnings = report.finish()
    except ConfigError as error:
        report.problems = error.problems
        report.warnings = error.warnings
    except Exception as error:
        reason = failure(error, report.explain(error))
        raise CommandError(f"{subject}: the program's own code failed: {reason}") from None
