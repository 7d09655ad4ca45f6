"""TOML, as nodes."""

from __future__ import annotations

import re

import tomli

from flagkit import limits
from flagkit.values.node import (
    TOO_LONG,
    Malformed,
    Node,
    number_node,
    to_nodes,
    too_deep,
    without_quotes,
)

_KEY = r"""(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""
_DEEP_KEY = rf"(?m)(?:^|[{{,\[])[ \t]*(?:{_KEY}[ \t]*\.[ \t]*){{{limits.DEPTH}}}"
_ODD_INTEGER = r"[=\[,\s](0[xob][0-9a-fA-F_]+|[+-]?[0-9]+_[0-9_]+|\+[0-9]+|-0)\b"


def parse_toml(text: str) -> Node:
    # The parser is quadratic in the length of a dotted key. Few files have a line worth a look.
    is_dotty = any(line.count(".") >= limits.DEPTH for line in text.split("\n"))
    if is_dotty and re.search(_DEEP_KEY, text):
        raise too_deep()
    try:
        data = tomli.loads(text, parse_float=number_node)
    except tomli.TOMLDecodeError as error:
        reason = without_quotes(error.msg)
        if reason.startswith(("Cannot", "Duplicate")):
            reason = "a key or table is given twice"
        elif reason == "Invalid value":
            reason += " (text, such as a duration, needs quotes; true and false are lower case)"
        where = f"line {error.lineno}, column {error.colno}"
        raise Malformed(f"is not valid TOML at {where}: {reason}") from None
    except RecursionError:
        raise too_deep() from None
    except ValueError:  # Python's own limit on the digits of an integer
        raise Malformed(TOO_LONG) from None
    return to_nodes(data, _respelled(text))


def _respelled(text: str) -> frozenset[int]:
    """The integers, such as 0o644, that would be another text once parsed."""
    values = set()
    for spelling in set(re.findall(_ODD_INTEGER, text)):
        try:
            values.add(int(spelling, 0))
        except ValueError:  # in a comment or a string, then
            continue
    return frozenset(values)
