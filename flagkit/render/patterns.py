"""Regular expressions for schemas. Go, Python and editors must all read them alike."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

from flagkit.describe.type_info import TypeInfo
from flagkit.formats.numbers import BOOL_WORDS
from flagkit.kinds import data_as_text

_INTEGER = r"[+-]?([0-9_]+(\.0*)?|\.0+|[0-9.]+[eE][+-]?[0-9]+|0[xX][0-9a-fA-F_]+|0[oObB][0-7_]+)"
_INFINITY = r"\.?[Ii][Nn][Ff]([Ii][Nn][Ii][Tt][Yy])?"
_FLOAT = rf"[+-]?([0-9_.]+([eE][+-]?[0-9_]+)?|0[xX][0-9a-fA-F_.]+[pP][+-]?[0-9_]+|{_INFINITY})"

# What Go's regexp package reads as Python does. Lookarounds and backreferences are not among it.
_ESCAPE = r"\\(?:[dDwWsStnrfva]|x[0-9a-fA-F]{2}|[ -/:-@\[-`{-~])"
_SHARED = re.compile(
    rf"(?:{_ESCAPE}|\\[AbB]|[^\\\[({{*+?]"
    rf"|\[\^?\]?(?:{_ESCAPE}|[^\]\\\[]|\[(?!:))*\]"
    r"|\((?!\?)|\(\?(?::|P<[A-Za-z0-9_]+>|[ims]+[:)])"
    r"|(?:[*+?]|\{(?:0|[1-9][0-9]*)(?:,(?:0|[1-9][0-9]*)?)?\})\??(?![*+?{])"
    r"|\{(?![0-9,]))"
)
_MOST_REPEATS = 1000


def go_can_read(pattern: str) -> bool:
    """Say whether Go certainly takes the pattern, and gives it the same meaning."""
    tokens = _SHARED.findall(pattern)
    if "".join(tokens) != pattern or (re.search(r"\(\?[ms]*i", pattern) and not pattern.isascii()):
        return False
    # Go limits the product of nested counts. Assume that every repeated group holds all others.
    of_groups, of_others = [1], [1]
    for before, token in zip(["", *tokens], tokens, strict=False):
        if token.startswith("{") and (numbers := re.findall("[0-9]+", token)):
            (of_groups if before == ")" else of_others).append(max(1, *map(int, numbers)))
    return math.prod(of_groups) * max(of_others) <= _MOST_REPEATS


def escaped(text: str) -> str:
    """Return a pattern for this very text. `re.escape` also escapes what JavaScript must not."""
    return re.sub(r"[][\\^$.|?*+(){}]", r"\\\g<0>", text)


def in_any_case(words: Iterable[str]) -> str:
    """Return a pattern for these words. JSON Schema has no flag that ignores case."""

    def either(character: str) -> str:
        cases = sorted({character, character.lower(), character.upper()})
        if len(cases) > 1 and all(len(case) == 1 for case in cases):
            return f"[{''.join(cases)}]"
        return escaped(character)

    return "|".join("".join(map(either, word)) for word in dict.fromkeys(map(str.lower, words)))


def text_pattern(info: TypeInfo) -> str | None:
    """Return a pattern for all text that a single value reads, or None if any text may do.

    It may match some text that is then refused, such as a number that is too large.
    """
    schema = info["schema"]
    if "enum" in schema:
        body = in_any_case(map(data_as_text, schema["enum"]))
    elif schema.get("type") == "boolean":
        body = in_any_case(BOOL_WORDS)
    elif schema.get("type") in ("integer", "number"):
        body = _INTEGER if schema["type"] == "integer" else _FLOAT
    elif "pattern" in schema:
        # The pattern may be several, with | between them. Each is anchored at both ends.
        body = str(schema["pattern"]).replace("$|^", "|").removeprefix("^").removesuffix("$")
        if body == schema["pattern"]:
            return body
    else:
        return None
    return rf"^\s*({body})\s*$"
