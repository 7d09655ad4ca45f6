"""What `flagkit check` found, as data. There is one result for each container or resource."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import attrs

from flagkit.base.problems import ConfigError, Problem, Report
from flagkit.tools.check.documents import Part, title_of
from flagkit.tools.check.workloads import Container
from flagkit.tools.target import CommandError, failure


@attrs.frozen
class Subject:
    """A container or a resource, and where it is in the manifests."""

    title: str
    document: Part
    line: int | None
    container: str | None = None

    @classmethod
    def of_container(cls, container: Container) -> Subject:
        document = container.workload.document
        return cls(str(container), document, container.spec.node.line, container.name)

    @classmethod
    def of_resource(cls, document: Part) -> Subject:
        return cls(title_of(document), document, document.node.line)


@attrs.frozen
class Checked:
    """A container or a resource that was loaded."""

    subject: Subject
    problems: list[Problem]
    warnings: list[Problem]
    unchecked: list[Problem]
    settings_given: int

    def fails(self, strict: bool) -> bool:
        return bool(self.problems) or (strict and bool(self.warnings))

    def by_severity(self) -> dict[str, list[Problem]]:
        """Return the findings, without repeats. The text and the JSON are both made from these."""
        return {
            "problem": list(dict.fromkeys(self.problems)),
            "warning": list(dict.fromkeys(self.warnings)),
            "not checked": list(dict.fromkeys(self.unchecked)),
        }


@attrs.frozen
class Skipped:
    """A container that was taken to run some other program."""

    subject: Subject
    option: str  # The options of `flagkit check` that would choose it.
    doubt: str | None  # Why it may run the program after all. This counts as a warning.

    def fails(self, strict: bool) -> bool:
        return strict and self.doubt is not None

    def by_severity(self) -> dict[str, list[Problem]]:
        advice = f"to check it, pass {self.option}"
        if self.doubt:
            return {"warning": [Problem(None, None, f"skipped, though {self.doubt}; {advice}")]}
        return {"skipped": [Problem(None, None, advice)]}


Result = Checked | Skipped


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
