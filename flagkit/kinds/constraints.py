"""The constraints that an author can put on a value: one row for each."""

from __future__ import annotations

import functools
import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal

from flagkit.base.text import count, reason_of, shorten

# What a constraint looks at. Each kind lists the aspects that its values have.
Aspect = Literal["order", "multiple", "length", "pattern"]


class Constraint:
    """A test of a value against a limit.

    `fault` completes a problem's message, and `phrase` is for help. The limit goes in their `{}`.
    `keyword` is the constraint's name in JSON Schema. `tighter` makes one limit of two.
    """

    def __init__(
        self,
        aspect: Aspect,
        allows: Callable[[Any, Any], object],
        fault: str,
        phrase: str,
        keyword: str,
        tighter: Callable[[Any, Any], Any],
    ) -> None:
        self.aspect = aspect
        self.allows = allows
        self.fault = fault
        self.phrase = phrase
        self.keyword = keyword
        self.tighter = tighter


# Python's `\s` also matches a vertical tab, and its `$` also matches before a final newline.
_OUTSIDE_A_CLASS = {r"\s": r"[ \t\n\r\f]", r"\S": r"[\S\v]", "$": r"\Z"}
_INSIDE_A_CLASS = {r"\s": r" \t\n\r\f", r"\S": r"\S\v"}


@functools.lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Compile it as JSON Schema and Go read it: `\\d` is ASCII, and `$` is the very end."""
    is_multiline = re.compile(pattern).flags & re.MULTILINE

    def respell(token: re.Match[str]) -> str:
        text = token[0]
        if text.startswith("["):
            return re.sub(
                r"(?s)\\.", lambda escape: _INSIDE_A_CLASS.get(escape[0], escape[0]), text
            )
        if text == "$" and is_multiline:
            return text
        return _OUTSIDE_A_CLASS.get(text, text)

    # A token is an escape, a whole class such as [a-z], or a dollar sign.
    tokens = r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\$"
    return re.compile(re.sub(tokens, respell, pattern), re.ASCII)


def refuse_posix_class(pattern: str, subject: str) -> None:
    """Python would read `[:alpha:]` as a set of letters. The message begins with `subject`."""
    if re.search(r"\[:\^?[a-z]{4,6}:\]", pattern):
        raise ValueError(f"{subject} has a POSIX class, which Python lacks; write [a-z] or \\d")


def _one_pattern(first: str, second: str) -> str:
    if first != second:
        raise ValueError("it has two patterns; join them into one")
    return first


CONSTRAINTS = {
    "min": Constraint(
        "order", operator.ge, "is too low; the minimum is {}", "at least {}", "minimum", max
    ),
    "above": Constraint(
        "order", operator.gt, "is too low; it must be above {}", "above {}", "exclusiveMinimum", max
    ),
    "max": Constraint(
        "order", operator.le, "is too high; the maximum is {}", "at most {}", "maximum", min
    ),
    "below": Constraint(
        "order",
        operator.lt,
        "is too high; it must be below {}",
        "below {}",
        "exclusiveMaximum",
        min,
    ),
    "multiple_of": Constraint(
        "multiple",
        lambda value, step: value % step == 0,
        "is not a multiple of {}",
        "a multiple of {}",
        "multipleOf",
        math.lcm,
    ),
    "min_length": Constraint(
        "length",
        lambda value, length: len(value) >= length,
        "is too short; the minimum is {}",
        "at least {}",
        "minLength",
        max,
    ),
    "max_length": Constraint(
        "length",
        lambda value, length: len(value) <= length,
        "is too long; the maximum is {}",
        "at most {}",
        "maxLength",
        min,
    ),
    "pattern": Constraint(
        "pattern",
        lambda value, pattern: compile_pattern(pattern).search(value),
        "does not match the pattern {}",
        "matches {}",
        "pattern",
        _one_pattern,
    ),
}


def first_fault(
    limits: Mapping[str, Any], value: Any, format: Callable[[Any], Any], noun: str
) -> str | None:
    """Return the end of a sentence on the first limit that the value breaks, if it breaks any.

    `format` writes a bound, which is a value of the same type. `noun` is what a length counts.
    """
    for name, limit in limits.items():
        constraint = CONSTRAINTS[name]
        try:
            if constraint.allows(value, limit):
                continue
        except (TypeError, ArithmeticError) as error:  # Perhaps only one of two times has a zone.
            return f"cannot be compared with {format(limit)}: {reason_of(error)}"
        if constraint.aspect == "length":
            return constraint.fault.format(count(limit, noun))
        shown = format(limit) if constraint.aspect == "order" else limit
        return constraint.fault.format(shorten(str(shown), 200))
    return None
