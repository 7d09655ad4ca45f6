"""Writes the results of `flagkit check` as lines of text, or as JSON."""

from __future__ import annotations

import os
from collections.abc import Sequence

from flagkit.base.problems import Problem, first_lines
from flagkit.base.terminal import paint
from flagkit.base.text import count, shorten
from flagkit.tools.check.findings import Checked, Result, Skipped, Subject
from flagkit.tools.printing import json_report, paint_severity


def as_text(result: Result, has_colour: bool) -> str:
    lines = []
    for severity, problems in result.by_severity().items():
        # A skipped container's line reads as a sentence: "skipped; to check it, ...".
        separator = ";" if severity == "skipped" else ":"
        label = paint_severity(severity, has_colour) + separator
        lines += [f"{label} {_with_tilde(line)}" for line in first_lines(problems)]
    if isinstance(result, Checked):
        lines.append(_summary(result, has_colour))
    title = paint(result.subject.title, "strong", has_colour)
    return "".join(f"{title}: {line}\n" for line in lines)


def _summary(checked: Checked, has_colour: bool) -> str:
    if checked.problems:
        return paint(count(len(checked.problems), "problem"), "error", has_colour)
    return f"{paint('ok', 'ok', has_colour)}, {count(checked.settings_given, 'setting')} given"


def as_json(results: Sequence[Result]) -> str:
    """Return every finding, and a summary of each container or resource that was loaded."""
    findings = []
    summaries = []
    for result in results:
        where = _where(result.subject)
        for severity, problems in result.by_severity().items():
            findings += [{"severity": severity, **_what(problem), **where} for problem in problems]
        if isinstance(result, Skipped):
            continue
        given = None if result.problems else result.settings_given
        summaries.append({**where, "problems": len(result.problems), "settings_given": given})
    return json_report({"findings": findings, "checked": summaries})


def _what(problem: Problem) -> dict[str, object]:
    origin = None
    if problem.origin:
        origin = {
            "kind": problem.origin.kind,
            "name": _name(problem.origin.name),
            "line": problem.origin.line,
        }
    return {
        "setting": _name(problem.setting),
        "message": _with_tilde(problem.message),
        "origin": origin,
    }


def _where(subject: Subject) -> dict[str, object]:
    metadata = subject.document["metadata"]
    return {
        "kind": subject.document["kind"].text,
        "name": _name(metadata["name"].text),
        "namespace": _name(metadata["namespace"].text),
        "container": _name(subject.container),
        "file": subject.document.file,
        "line": subject.line,
    }


def _name(name: str | None) -> str | None:
    """Return a name as the text shows it, which is without the password of a URL in it."""
    return _with_tilde(shorten(name, 300)) if name else None


def _with_tilde(line: str) -> str:
    """A default may have been made from the stand-in for the home folder."""
    home = os.environ["HOME"]
    return line.replace(home, "~") if len(home) > 1 else line
