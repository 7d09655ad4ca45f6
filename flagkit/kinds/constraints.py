"""The constraints that an author can put on a value: one row for each."""

from __future__ import annotations

import functools
import operator
import re
from collections.abc import Callable
from typing import Any, Literal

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
        return text if text == "$" and is_multiline else _OUTSIDE_A_CLASS.get(text, text)

    tokens = r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\$"
    return re.compile(re.sub(tokens, respell, pattern), re.ASCII)


def _common_multiple(first: int, second: int) -> int:
    import math

    return math.lcm(first, second)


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
        _common_multiple,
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
