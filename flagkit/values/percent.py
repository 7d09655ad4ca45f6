"""A count or a percentage, as in a rolling update's `maxSurge`."""

from __future__ import annotations

import functools
import re

import attrs

from flagkit.base.text import quote
from flagkit.formats.go import check_length


@functools.total_ordering
@attrs.frozen(repr=False)
class IntOrPercent:
    """A count such as `3`, or a percentage such as `25%`. The one cannot be ordered with the other.

    Attributes:
        value: The number, without the percent sign.
        is_percent: Whether it is a percentage.
    """

    value: int = attrs.field(validator=[attrs.validators.instance_of(int), attrs.validators.ge(0)])
    is_percent: bool = False

    @classmethod
    def parse(cls, text: str) -> IntOrPercent:
        """Read `3` or `25%`. Raises ValueError for other text, and for a negative number."""
        check_length(text)
        if not re.fullmatch(r"[+-]?[0-9]+%?", text):
            raise ValueError(f"{quote(text)} is not a count or a percentage; write 3 or 25%")
        value, is_percent = int(text.removesuffix("%")), text.endswith("%")
        highest = 2**63 - 1 if is_percent else 2**31 - 1
        if value < 0:
            raise ValueError(f"{quote(text)} is negative; write 0 or more")
        if value > highest:
            raise ValueError(f"{quote(text)} is too high; the maximum is {highest}")
        return cls(value, is_percent)

    def scaled(self, total: int, round_up: bool) -> int:
        """Return the count itself, or the percentage of `total`, rounded up or down."""
        if not self.is_percent:
            return self.value
        whole, remainder = divmod(self.value * total, 100)
        return whole + 1 if round_up and remainder else whole

    def __str__(self) -> str:
        return f"{self.value}%" if self.is_percent else str(self.value)

    def __repr__(self) -> str:
        return f"IntOrPercent.parse('{self}')"

    def __lt__(self, other: IntOrPercent) -> bool:
        if not isinstance(other, IntOrPercent):
            return NotImplemented
        if self.is_percent != other.is_percent:
            raise TypeError(f"{self} cannot be compared with {other} without a total")
        return self.value < other.value
