"""Booleans and numbers, as Go's strconv reads them, with a few friendlier forms."""

from __future__ import annotations

import math
import re

from flagkit.base import limits
from flagkit.base.text import quote, shorten

BOOL_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0"), False),
}
INT64 = range(-(2**63), 2**63)

NUMBER_PATTERN = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?$"

_HEX = r"[0-9a-f](?:_?[0-9a-f])*"
_HEX_FLOAT = rf"(?i)[+-]?0x(?:_?{_HEX}(?:\.(?:{_HEX})?)?|\.{_HEX})p[+-]?[0-9](?:_?[0-9])*"


def check_length(text: str) -> None:
    if len(text) > limits.NUMBER_CHARACTERS:
        raise ValueError(
            f"{quote(text)} is longer than the limit of {limits.NUMBER_CHARACTERS:,} characters"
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
