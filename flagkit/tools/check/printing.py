"""Words the findings of `flagkit check` as lines of text."""

from __future__ import annotations

import os

from flagkit.base.problems import Problem, first_lines
from flagkit.base.text import count
from flagkit.tools.check.findings import Checked, Finding, Skipped


def as_text(finding: Finding) -> str:
    lines = [_skipped_line(finding)] if isinstance(finding, Skipped) else _checked_lines(finding)
    return "".join(f"{finding.subject}: {line}\n" for line in lines)


def _skipped_line(skipped: Skipped) -> str:
    advice = f"to check it, pass {skipped.option}"
    if skipped.doubt:
        return f"warning: skipped, though {skipped.doubt}; {advice}"
    return f"skipped; {advice}"


def _checked_lines(checked: Checked) -> list[str]:
    lines = [
        *_labelled("problem", checked.problems),
        *_labelled("warning", checked.warnings),
        *_labelled("not checked", checked.unchecked),
    ]
    if checked.problems:
        lines.append(count(len(checked.problems), "problem"))
    else:
        lines.append(f"ok, {count(checked.settings_given, 'setting')} given")
    return lines


def _labelled(label: str, problems: list[Problem]) -> list[str]:
    without_repeats = list(dict.fromkeys(problems))
    return [f"{label}: {_with_tilde(line)}" for line in first_lines(without_repeats)]


def _with_tilde(line: str) -> str:
    """A default may have been made from the stand-in for the home folder."""
    home = os.environ["HOME"]
    return line.replace(home, "~") if len(home) > 1 else line
