"""Regular expressions for schemas. Go, Python and editors must all read them alike."""

from __future__ import annotations

import re
from collections.abc import Iterable

from flagkit.describe.type_info import TypeInfo
from flagkit.formats.go import BOOL_WORDS
from flagkit.kinds import data_as_text

_INTEGER = r"[+-]?([0-9_]+(\.0*)?|\.0+|[0-9.]+[eE][+-]?[0-9]+|0[xX][0-9a-fA-F_]+|0[oObB][0-7_]+)"
_INFINITY = r"\.?[Ii][Nn][Ff]([Ii][Nn][Ii][Tt][Yy])?"
_FLOAT = rf"[+-]?([0-9_.]+([eE][+-]?[0-9_]+)?|0[xX][0-9a-fA-F_.]+[pP][+-]?[0-9_]+|{_INFINITY})"

_ESCAPE = r"\\(?:[dDwWsStnrfva]|x[0-9a-fA-F]{2}|[ -/:-@\[-`{-~])"
_COUNT = r"(?:0|[1-9][0-9]*)"
# Go's regexp package reads these tokens as Python does. It has no lookarounds or backreferences.
_SHARED_TOKENS = (
    _ESCAPE,
    r"\\[AbB]",  # This is an anchor.
    r"[^\\\[({*+?]",  # This is any character that begins none of the other tokens.
    rf"\[\^?\]?(?:{_ESCAPE}|[^\]\\\[]|\[(?!:))*\]",  # This is a set of characters.
    r"\((?!\?)",  # This opens a plain group.
    r"\(\?(?::|P<[A-Za-z0-9_]+>|[ims]+[:)])",  # This opens another kind of group, or sets flags.
    rf"(?:[*+?]|\{{{_COUNT}(?:,{_COUNT}?)?\}})\??(?![*+?{{])",  # This is a repeat.
    r"\{(?![0-9,])",  # This brace stands for itself.
)
_MOST_REPEATS = 1000


def go_can_read(pattern: str) -> bool:
    """Say whether Go certainly takes the pattern, and gives it the same meaning."""
    tokens = re.findall("|".join(_SHARED_TOKENS), pattern)
    if "".join(tokens) != pattern:
        return False
    ignores_case = re.search(r"\(\?[ms]*i", pattern)
    if ignores_case and not pattern.isascii():
        return False
    return _nested_repeats(tokens) <= _MOST_REPEATS


def _nested_repeats(tokens: list[str]) -> int:
    """Go limits the product of nested counts. Assume that every repeated group holds all others."""
    product_for_groups = 1
    largest_other = 1
    previous = ""
    for token in tokens:
        if token.startswith("{"):
            count = max([1, *map(int, re.findall("[0-9]+", token))])
            if previous == ")":
                product_for_groups *= count
            else:
                largest_other = max(largest_other, count)
        previous = token
    return product_for_groups * largest_other


def escaped(text: str) -> str:
    """Return a pattern for exactly this text. `re.escape` also escapes what JavaScript must not."""
    return re.sub(r"[][\\^$.|?*+(){}]", r"\\\g<0>", text)


def in_any_case(words: Iterable[str]) -> str:
    """Return a pattern for these words. JSON Schema has no flag that ignores case."""
    patterns = []
    for word in dict.fromkeys(word.lower() for word in words):
        patterns.append("".join(_in_either_case(character) for character in word))
    return "|".join(patterns)


def _in_either_case(character: str) -> str:
    cases = sorted({character, character.lower(), character.upper()})
    # A set cannot hold a case of two letters, such as the upper case of "ß".
    if len(cases) > 1 and all(len(case) == 1 for case in cases):
        return f"[{''.join(cases)}]"
    return escaped(character)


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
