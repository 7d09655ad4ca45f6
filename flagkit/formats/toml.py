"""TOML, as nodes."""

from __future__ import annotations

import re

import tomli

from flagkit.base import MAX_DEPTH, MAX_TOML_KEY_PARTS
from flagkit.formats import (
    TOO_LONG,
    Malformed,
    Node,
    number_node,
    syntax_error,
    to_nodes,
    too_deep,
)

# These match one part of a key, a key of nine parts or more, and an integer such as 0o644 or 1_000.
_KEY = r"""(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""
_LONG_KEY = rf"(?m)(?:^|[{{,\[])[ \t]*((?:{_KEY}[ \t]*\.[ \t]*){{8,{MAX_DEPTH}}})"
_ODD_INTEGER = r"[=\[,\s](0[xob][0-9a-fA-F_]+|[+-]?[0-9]+_[0-9_]+|\+[0-9]+|-0)\b"


def parse_toml(text: str) -> Node:
    _check_dotted_keys(text)
    try:
        data = tomli.loads(text, parse_float=number_node)
    except tomli.TOMLDecodeError as error:
        reason = error.msg
        if reason.startswith(("Cannot", "Duplicate")):
            reason = "a key or table is given twice"
        elif reason.startswith(("Invalid value", "Expected newline")):
            reason += "; text, such as a duration, needs quotes, and true and false are lower case"
        raise syntax_error("TOML", text, reason, error.lineno, error.colno) from None
    except RecursionError:
        raise too_deep() from None
    except ValueError:  # Python has its own limit on the digits of an integer.
        raise Malformed(TOO_LONG) from None
    return to_nodes(data, _respelled(text))


def _check_dotted_keys(text: str) -> None:
    """Refuse long dotted keys before parsing. The parser's time grows with their square."""
    # Skip the scan when there are few dots.
    most_on_a_line = max(line.count(".") for line in text.split("\n"))
    if most_on_a_line < MAX_DEPTH and text.count(".") <= MAX_TOML_KEY_PARTS:
        return
    parts = [len(re.findall(_KEY, key)) for key in re.findall(_LONG_KEY, text)]
    if MAX_DEPTH in parts:
        raise too_deep()
    if sum(parts) > MAX_TOML_KEY_PARTS:
        limit = f"{MAX_TOML_KEY_PARTS:,}"
        raise Malformed(f"its long dotted keys have more than the limit of {limit} parts")


def _respelled(text: str) -> frozenset[int]:
    """Return the integers that are not written in plain decimal, such as 0o644."""
    # Skip the scan when the text has none of these marks. To compile the pattern takes time.
    marks = ("0x", "0o", "0b", "+", "-0", *(f"{digit}_" for digit in range(10)))
    if not any(mark in text for mark in marks):
        return frozenset()
    values = set()
    for spelling in set(re.findall(_ODD_INTEGER, text)):
        try:
            values.add(int(spelling, 0))
        except ValueError:  # It is not a number, so it is in a comment or a string.
            continue
    return frozenset(values)
