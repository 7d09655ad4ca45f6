"""Prints the warnings and the problems of a start, in colour on a terminal."""

from __future__ import annotations

import os
import sys

from flagkit.base.problems import Problem, first_lines
from flagkit.base.terminal import paint, wants_colour, write_error
from flagkit.base.text import count


def print_problems(prog: str, warnings: list[Problem], problems: list[Problem]) -> None:
    """Without its colour, the text of the problems is that of their ConfigError."""
    has_colour = wants_colour(sys.stderr, os.environ)

    def line_of(problem: Problem) -> str:
        if problem.origin is None:
            return problem.message
        return f"{paint(str(problem.origin), 'name', has_colour)}: {problem.message}"

    for line in first_lines(warnings, line_of):
        write_error(f"{prog}: {paint('warning:', 'warning', has_colour)} {line}")
    if problems:
        title = paint(count(len(problems), "problem"), "error", has_colour)
        write_error("\n  ".join([f"{prog}: {title}", *first_lines(problems, line_of)]))
