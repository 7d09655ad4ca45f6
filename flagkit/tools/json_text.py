"""Changes one member of an object in JSON text, and leaves every other character as it is.

To parse the text and write it again would change its layout, and the spelling of its numbers.
The text must be valid JSON. Each `start` is the position of a value in it, and a ValueError says
that this value is not an object.
"""

from __future__ import annotations

import json
from typing import Any

import attrs

from flagkit.formats.writers import to_json


@attrs.frozen
class Member:
    """A key of an object, and where its value starts and ends in the text."""

    key: str
    start: int
    end: int


def find_member(text: str, start: int, key: str) -> Member | None:
    """If the object has the key twice, the last counts, as it does for a parser."""
    by_key = {member.key: member for member in _members(text, start)}
    return by_key.get(key)


def with_member(text: str, start: int, key: str, value: Any) -> str:
    """Return the text with this value for the key. A new key comes last in the object."""
    old = find_member(text, start, key)
    if old is not None:
        return text[: old.start] + _indented(value, _indent_at(text, old.start)) + text[old.end :]

    members = _members(text, start)
    if members:
        last = members[-1]
        line = _new_line(key, value, _indent_at(text, last.start))
        return f"{text[: last.end]},{line}{text[last.end :]}"

    indent = _indent_at(text, start)
    line = _new_line(key, value, indent + "  ")
    closing_brace = text.index("}", start)
    return f"{text[: start + 1]}{line}\n{indent}{text[closing_brace:]}"


def _members(text: str, start: int) -> list[Member]:
    if text[start] != "{":
        raise ValueError("not an object")
    decoder = json.JSONDecoder()
    members = []
    at = _skip_separators(text, start + 1)
    while text[at] != "}":
        key, key_end = decoder.raw_decode(text, at)
        value_start = _skip_separators(text, key_end)
        _, value_end = decoder.raw_decode(text, value_start)
        members.append(Member(key, value_start, value_end))
        at = _skip_separators(text, value_end)
    return members


def _skip_separators(text: str, at: int) -> int:
    while text[at] in " \t\r\n,:":
        at += 1
    return at


def _new_line(key: str, value: Any, indent: str) -> str:
    return f"\n{indent}{json.dumps(key)}: {_indented(value, indent)}"


def _indent_at(text: str, at: int) -> str:
    """Return the white space that begins the line of this position."""
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indented(value: Any, indent: str) -> str:
    return to_json(value).rstrip("\n").replace("\n", "\n" + indent)
