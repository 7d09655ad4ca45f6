"""Kubernetes' resource quantities."""

from __future__ import annotations

import re
from typing import Literal

import attrs

from flagkit.base import MAX_NUMBER_CHARACTERS
from flagkit.base.text import quote
from flagkit.formats.go import check_length
from flagkit.values import QUANTITY_PATTERN

_NANO = 10**9
# Each binary suffix stands for 1024 times the one before it.
_BINARY = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]
# The power of ten that each decimal suffix stands for.
_POWERS = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_SUFFIXES = {power: suffix for suffix, power in _POWERS.items()}

Notation = Literal["binary", "decimal", "exponent"]


@attrs.frozen(order=True, repr=False)
class Quantity:
    """An exact amount, such as `512Mi` or `250m`. Make one with `Quantity.parse`."""

    _nanos: int = attrs.field(kw_only=True)
    _notation: Notation = attrs.field(kw_only=True, eq=False, order=False)

    @classmethod
    def parse(cls, text: str) -> Quantity:
        """Read a quantity, or raise ValueError.

        As in Kubernetes, anything finer than a billionth is rounded away from zero.
        """
        check_length(text)
        match = re.fullmatch(QUANTITY_PATTERN, text)
        if not match:
            raise ValueError(f"{quote(text)} is not a quantity; write one such as 512Mi or 250m")
        sign, number, suffix = match.groups("")
        whole, _, fraction = number.partition(".")
        digits = int(whole + fraction)
        notation: Notation
        if suffix in _POWERS:
            notation, power = "decimal", _POWERS[suffix]
        elif suffix in _BINARY:
            notation, power = "binary", 0
            digits *= 1024 ** _BINARY.index(suffix)
        else:
            notation, power = "exponent", int(suffix[1:])
        if not -(2**31) < power <= MAX_NUMBER_CHARACTERS:
            limit = f"{MAX_NUMBER_CHARACTERS:,}"
            raise ValueError(f"{quote(text)} has an exponent beyond the limit of {limit}")
        # Limit the divisor. One that has more digits than the number gives the same result.
        shift = max(power + 9 - len(fraction), -2 * MAX_NUMBER_CHARACTERS)
        nanos = digits * 10**shift if shift >= 0 else _round_away(digits, 10**-shift)
        return cls(nanos=-nanos if sign == "-" else nanos, notation=notation)

    @property
    def value(self) -> int:
        """The amount in whole units, rounded away from zero."""
        return _round_away(self._nanos, _NANO)

    @property
    def milli_value(self) -> int:
        """The amount in thousandths, rounded away from zero."""
        return _round_away(self._nanos, 10**6)

    def __str__(self) -> str:
        if not self._nanos:
            return "0"
        number, fraction = divmod(self._nanos, _NANO)
        if self._notation == "binary" and not fraction and abs(number) >= 1024:
            steps = 0
            while number % 1024 == 0 and steps < len(_BINARY) - 1:
                number, steps = number // 1024, steps + 1
            return f"{number}{_BINARY[steps]}"
        number, power = self._nanos, -9
        while number % 1000 == 0:
            number, power = number // 1000, power + 3
        if power and (self._notation == "exponent" or power not in _SUFFIXES):
            return f"{number}e{power}"
        return f"{number}{_SUFFIXES[power]}"

    def __repr__(self) -> str:
        return f"Quantity.parse('{self}')"

    def __bool__(self) -> bool:
        return bool(self._nanos)

    def __add__(self, other: Quantity) -> Quantity:
        if not isinstance(other, Quantity):
            return NotImplemented
        # As in Kubernetes, zero takes the notation of what is added to it.
        model = self if self._nanos else other
        return attrs.evolve(model, nanos=self._nanos + other._nanos)

    def __sub__(self, other: Quantity) -> Quantity:
        if not isinstance(other, Quantity):
            return NotImplemented
        return self + -other

    def __mul__(self, times: int) -> Quantity:
        if not isinstance(times, int):
            return NotImplemented
        return attrs.evolve(self, nanos=self._nanos * times)

    __rmul__ = __mul__

    def __neg__(self) -> Quantity:
        return self * -1


def _round_away(number: int, divisor: int) -> int:
    """Divide, and round away from zero."""
    rounded_down, remainder = divmod(number, divisor)
    return rounded_down + 1 if number > 0 and remainder else rounded_down
