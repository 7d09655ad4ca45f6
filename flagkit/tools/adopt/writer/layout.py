"""Lays out expressions in lines, so that `ruff format` has nothing to change.

What does not fit on a line gets a line for each item, and a comma after the last. That comma tells
a formatter to keep the layout.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

import attrs

from flagkit.render.plain_text import columns_of
from flagkit.tools.adopt.writer.text import INDENT, LINE_LENGTH, string


@attrs.frozen
class Code:
    """An expression. Unless it is of a subclass, it cannot be broken over lines."""

    flat: str  # It is this on one line.

    def lines(self, indent: str, before: str = "", after: str = "") -> list[str]:
        """Return its lines. The first begins with `before`, and the last ends with `after`."""
        line = indent + before + self.flat + after
        return [line] if columns_of(line) <= LINE_LENGTH else self.broken(indent, before, after)

    def broken(self, indent: str, before: str, after: str) -> list[str]:
        return [indent + before + self.flat + after]


@attrs.frozen
class Text(Code):
    value: str


@attrs.frozen
class Brackets(Code):
    """A call, a subscript or a collection. `opening` is all of it up to the first item."""

    opening: str
    items: list[Code]
    closing: str
    takes_comma: bool  # In `list[int,]` the comma would make a tuple.

    def broken(self, indent: str, before: str, after: str) -> list[str]:
        lines = [indent + before + self.opening]
        for item in self.items:
            lines += item.lines(indent + INDENT, after="," if self.takes_comma else "")
        return [*lines, indent + self.closing + after]


@attrs.frozen
class Prefixed(Code):
    """An expression after `name=`, `"key": ` or `lambda: `."""

    prefix: str
    inner: Code

    def broken(self, indent: str, before: str, after: str) -> list[str]:
        return self.inner.broken(indent, before + self.prefix, after)


@attrs.frozen
class Union(Code):
    members: list[Code]

    def broken(self, indent: str, before: str, after: str) -> list[str]:
        first, *middle, last = self.members
        lines = first.lines(indent, before)
        for member in middle:
            lines += member.lines(indent, "| ")
        return lines + last.lines(indent, "| ", after)


NONE = Code("None")


def text(value: str) -> Code:
    return Text(string(value), value)


def brackets(opening: str, items: Iterable[Code], closing: str, takes_comma: bool = True) -> Code:
    inside = list(items)
    flat = opening + ", ".join(item.flat for item in inside) + closing
    return Brackets(flat, opening, inside, closing, takes_comma) if inside else Code(flat)


def tuple_of(items: list[Code]) -> Code:
    if len(items) == 1:
        return Brackets(f"({items[0].flat},)", "(", items, ")", takes_comma=True)
    return brackets("(", items, ")")


def call(function: str, *arguments: Code, keywords: Mapping[str, Code] | None = None) -> Code:
    named = [prefixed(f"{name}=", value) for name, value in (keywords or {}).items()]
    return brackets(f"{function}(", [*arguments, *named], ")")


def subscript(name: str, *items: Code) -> Code:
    return brackets(f"{name}[", items, "]", takes_comma=len(items) > 1)


def prefixed(prefix: str, inner: Code) -> Code:
    return Prefixed(prefix + inner.flat, prefix, inner)


def union(*members: Code) -> Code:
    distinct: dict[str, Code] = {}
    for member in members:
        parts = member.members if isinstance(member, Union) else [member]
        distinct.update({part.flat: part for part in parts})
    if len(distinct) == 1:
        return members[0]
    return Union(" | ".join(distinct), list(distinct.values()))


def declaration(name: str, hint: Code, value: Code | None, indent: str = INDENT) -> list[str]:
    """Return the lines of `name: hint = value`."""
    if value is None:
        line = f"{indent}{name}: {hint.flat}"
        return [line] if _fits(line) else _broken_hint(name, hint, indent)
    head = f"{name}: {hint.flat} = "
    if _fits(indent + head + value.flat):
        return [indent + head + value.flat]

    # A formatter breaks the value before the hint. A short value is no help, so it stays.
    is_short = not isinstance(value, Brackets) and columns_of(value.flat) <= LINE_LENGTH // 2
    opening = value.opening if isinstance(value, Brackets) else "("
    keeps_its_layout = isinstance(hint, Brackets) and hint.takes_comma
    if not isinstance(hint, (Brackets, Union)):
        return assignment(indent, head, value)
    if _fits(indent + head + opening) and not (keeps_its_layout and is_short):
        return _broken_value(indent, head, value)
    is_call = isinstance(value, Brackets) and len(value.opening) > 1
    if is_call and not keeps_its_layout and _fits(f"{indent}{head}("):
        return [f"{indent}{head}(", *value.lines(indent + INDENT), f"{indent})"]
    *lines, last = _broken_hint(name, hint, indent)
    return lines + assignment(indent, f"{last.removeprefix(indent)} = ", value)


def _broken_hint(name: str, hint: Code, indent: str) -> list[str]:
    if isinstance(hint, Union):
        return [f"{indent}{name}: (", *hint.lines(indent + INDENT), f"{indent})"]
    return hint.broken(indent, f"{name}: ", "")


def assignment(indent: str, head: str, value: Code) -> list[str]:
    """Return the lines of a statement. `head` is all of it that comes before the value."""
    if _fits(indent + head + value.flat):
        return [indent + head + value.flat]
    lines = _broken_value(indent, head, value)
    # A formatter drops the parentheses around one item that is too long even inside them.
    if not isinstance(value, Brackets) and len(lines) == 3 and not _fits(lines[1]):
        return [indent + head + value.flat]
    return lines


def _broken_value(indent: str, head: str, value: Code) -> list[str]:
    if isinstance(value, Brackets):
        return value.broken(indent, head, "")
    inner = indent + INDENT
    pieces = [value.flat]
    if isinstance(value, Text):
        pieces = _pieces(value.value, LINE_LENGTH - len(inner))
    return [f"{indent}{head}(", *(inner + piece for piece in pieces), f"{indent})"]


def _pieces(value: str, room: int) -> list[str]:
    """Return the literals into which long text is cut, after its spaces and line breaks."""
    pieces = [""]
    for word in re.split(r"(?<=[ \n])", value):
        if pieces[-1] and columns_of(string(pieces[-1] + word)) > room:
            pieces.append("")
        pieces[-1] += word
    return [string(piece) for piece in pieces if piece] or ['""']


def _fits(line: str) -> bool:
    return columns_of(line) <= LINE_LENGTH
