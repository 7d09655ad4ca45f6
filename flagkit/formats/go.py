"""Booleans, numbers and durations, as Go reads and writes them, with a few friendlier forms."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING

from flagkit.base import MAX_NUMBER_CHARACTERS
from flagkit.base.text import quote, shorten

if TYPE_CHECKING:
    from datetime import timedelta

BOOL_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0"), False),
}
INT64 = range(-(2**63), 2**63)

NUMBER_PATTERN = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?$"

_HEX = r"[0-9a-f](?:_?[0-9a-f])*"
_HEX_FLOAT = rf"(?i)[+-]?0x(?:_?{_HEX}(?:\.(?:{_HEX})?)?|\.{_HEX})p[+-]?[0-9](?:_?[0-9])*"


def check_length(text: str) -> None:
    if len(text) > MAX_NUMBER_CHARACTERS:
        raise ValueError(
            f"{quote(text)} is longer than the limit of {MAX_NUMBER_CHARACTERS:,} characters"
        )


def parse_bool(text: str) -> bool:
    value = BOOL_WORDS.get(text.lower())
    if value is None:
        raise ValueError(f"{quote(text)} is not a boolean; write true or false")
    return value


def format_bool(value: bool) -> str:
    return "true" if value else "false"


def parse_int(text: str) -> int:
    check_length(text)
    sign = text[0] if text.startswith(("+", "-")) else ""
    digits = text.removeprefix(sign)
    after_zero = digits[1:].lstrip("_")
    if digits.startswith("0") and after_zero[:1].isdigit():
        # Go reads 010 as 8 in a flag and as 10 in a variable.
        bare = shorten(re.sub(r"^[0_]+(?=[0-9])", "", digits))
        may_be_octal = set(bare) <= set("01234567_")
        octal = f", or {sign}0o{bare} for octal" if may_be_octal else ""
        raise ValueError(
            f"{quote(text)} is ambiguous with its leading zero; write {sign}{bare}{octal}"
        )
    try:
        # From a str, Python would also read the digits of other scripts.
        value = int(text.encode("ascii"), 0)
    except ValueError:
        value = _whole_float(text)
    if value not in INT64:
        raise ValueError(f"{quote(text)} does not fit in a 64-bit integer")
    return value


def _whole_float(text: str) -> int:
    """Read a whole number such as 1e+06, which Helm prints. A `float` would lose digits."""
    match = re.fullmatch(r"([+-]?)(?=\.?[0-9])([0-9]*)\.?([0-9]*)(?:[eE]([+-]?[0-9]+))?", text)
    if match:
        sign, whole, fraction, power = match.groups(default="0")  # Only the power is optional.
        digits = (whole + fraction).rstrip("0")
        if not digits:
            return 0
        zeros = int(power) + len(whole) - len(digits)
        if zeros >= 0:
            # With 20 zeros it is too large for 64 bits already, so more need not be written.
            return int(sign + digits + "0" * min(zeros, 20))
    raise ValueError(f"{quote(text)} is not an integer; write a whole number, such as 10")


def parse_float(text: str) -> float:
    check_length(text)
    # Go reads the first two words, and YAML writes the third.
    unsigned = text[1:] if text.startswith(("+", "-")) else text
    if unsigned.lower() in ("inf", "infinity", ".inf"):
        return -math.inf if text.startswith("-") else math.inf
    try:
        if "x" in text.lower() and re.fullmatch(_HEX_FLOAT, text):
            value = float.fromhex(text.replace("_", ""))
        else:
            value = float(text.encode("ascii"))
    except ValueError:
        raise ValueError(f"{quote(text)} is not a number; write one such as 0.5") from None
    except OverflowError:
        value = math.inf
    if not math.isfinite(value):
        raise ValueError(f"{quote(text)} is not a finite number")
    return value


# Durations

_NANOSECONDS = {
    "ns": 1,
    "us": 10**3,
    "\u00b5s": 10**3,  # This is the micro sign.
    "\u03bcs": 10**3,  # This is the Greek letter.
    "ms": 10**6,
    "s": 10**9,
    "m": 60 * 10**9,
    "h": 3600 * 10**9,
}
_WITH_DAYS = {**_NANOSECONDS, "d": 24 * _NANOSECONDS["h"], "w": 7 * 24 * _NANOSECONDS["h"]}
_UNIT_LETTERS = "".join(_WITH_DAYS)
DURATION_PATTERN = rf"^[+-]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)({'|'.join(_NANOSECONDS)}))+)$"


def parse_duration(cls: type[timedelta], text: str, unit: str | None = None) -> timedelta:
    """`unit` is that of a plain number. Without it, only 0 needs no unit."""
    check_length(text)
    nanoseconds = _add_up(text, _NANOSECONDS)
    if nanoseconds is None and unit and re.fullmatch(NUMBER_PATTERN, text):
        nanoseconds = _plain_number(text, _NANOSECONDS[unit])
    if nanoseconds is None:
        raise ValueError(f"{quote(text)} {_advice(text)}")
    if nanoseconds not in INT64:
        raise ValueError(f"{quote(text)} is beyond the longest duration, 2562047h")
    if 0 < abs(nanoseconds) < 1000:
        raise ValueError(f"{quote(text)} is less than a microsecond; write 1us or 0s")
    microseconds = abs(nanoseconds) // 1000
    return cls(microseconds=microseconds if nanoseconds > 0 else -microseconds)


def _plain_number(text: str, unit: int) -> int:
    """Return the nanoseconds in a number such as `1.5e3`. A `float` would lose digits."""
    if re.fullmatch("[+-]?0[0-9]+", text):
        parse_int(text)  # This raises, since a leading zero may mean octal.
    number, _, exponent = text.lower().lstrip("+-").partition("e")
    whole, _, fraction = number.partition(".")
    power = int(exponent) if exponent else 0
    shift = power - len(fraction)
    digits = int(whole + fraction)
    scale: int = 10 ** abs(shift)
    total = digits * unit * scale if shift >= 0 else digits * unit // scale
    return -total if text.startswith("-") else total


def _add_up(text: str, units: dict[str, int]) -> int | None:
    """Return the nanoseconds in text such as `1h30m`, or None if it is not of that form."""
    body = text[1:] if text.startswith(("+", "-")) else text
    if body == "0":
        return 0
    if not body:
        return None
    total = 0
    while body:
        # From `1h30m`, this takes first the number 1 and the unit h, and then 30 and m.
        after_number = body.lstrip("0123456789.")
        number = body.removesuffix(after_number)
        body = after_number.lstrip(_UNIT_LETTERS)
        unit = after_number.removesuffix(body)
        whole, _, fraction = number.partition(".")
        if unit not in units or not (whole + fraction).isdigit():
            return None
        total += int(whole + fraction) * units[unit] // 10 ** len(fraction)
    return -total if text.startswith("-") else total


def _advice(text: str) -> str:
    if re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE]\+?[0-9]{1,2})?", text):
        return f"has no unit; {_advice_on_unit(text)}"
    meant = _add_up(text.lower().replace(" ", ""), _WITH_DAYS)
    if meant is not None and "M" not in text:  # 5M may be meant as months.
        return f"is not a Go duration; write {shorten(_format(meant // 1000))}"
    return "is not a duration; write one such as 30s or 1h30m (units: h, m, s, ms, us)"


def _advice_on_unit(number: str) -> str:
    """Go writes a duration to JSON as nanoseconds, so a large number is seldom meant as seconds."""
    size = min(abs(float(number)), 2**63)
    if size < 10**6:
        return f"write {shorten(number)}s" if "e" not in number.lower() else "write one such as 30s"
    microseconds = int(size) // 1000
    as_nanoseconds = _format(-microseconds if number.startswith("-") else microseconds)
    advice = f"Go reads it as nanoseconds, so write {as_nanoseconds}"
    return advice if size >= 10**8 else f"{advice}, or {float(number):.0f}s for seconds"


def format_duration(value: timedelta) -> str:
    return _format((value.days * 86400 + value.seconds) * 10**6 + value.microseconds)


def _format(microseconds: int) -> str:
    if microseconds < 0:
        return "-" + _format(-microseconds)
    if 0 < microseconds < 1000:
        return f"{microseconds}us"
    if 0 < microseconds < 10**6:
        return f"{_decimal(microseconds, 3)}ms"
    minutes, rest = divmod(microseconds, 60 * 10**6)
    hours, minutes = divmod(minutes, 60)
    text = ""
    if hours:
        text += f"{hours}h"
    if minutes:
        text += f"{minutes}m"
    if rest or not text:
        text += f"{_decimal(rest, 6)}s"
    return text


def _decimal(number: int, places: int) -> str:
    """Move the decimal point to the left, so that 1500 with three places is `1.5`."""
    whole, fraction = divmod(number, 10**places)
    return f"{whole}.{fraction:0{places}}".rstrip("0").rstrip(".")
