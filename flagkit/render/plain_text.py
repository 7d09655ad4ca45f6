"""Lays help text out in lines, for a terminal or for the comments of a sample file."""

from __future__ import annotations

import unicodedata

from flagkit.base.text import escape
from flagkit.render.prose import Block, blocks_of, spans_of

# In Chinese and Japanese, no line begins with one of these.
_CLOSING_MARKS = "\u3001\u3002\uff0c\uff0e\uff01\uff1f\uff1a\uff1b\uff09\u300d\u300f\u30fc"


def columns_of(text: str) -> int:
    """Return how many of a terminal's columns the text takes."""
    return len(text) if text.isascii() else sum(map(_columns_of_character, text))


def _columns_of_character(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me"):  # It is drawn on the one before it.
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1


def flatten(text: str) -> str:
    """Return prose on one line, with nothing that could drive a terminal."""
    return escape(" ".join(text.split()))


def wrap(text: str, width: int, indent: int = 0, marker: str = "") -> list[str]:
    """Break lines only between words, so that a flag or a variable can be found and copied."""
    start = " " * indent + marker
    lines = break_line(flatten(text), max(width - len(start), 1))
    if not lines:
        return []
    return [start + lines[0], *(" " * len(start) + line for line in lines[1:])]


def break_line(text: str, width: int) -> list[str]:
    """Break one line into several. `textwrap` would too, but it is slow to import."""
    if not text.isascii():
        return _break_by_columns(text, width)
    lines = []
    while len(text) > width:
        space = text.rfind(" ", 1, width + 1)
        if space == -1:
            space = text.find(" ", width)  # A word that is longer than a line stays whole.
        if space == -1:
            break
        lines.append(text[:space])
        text = text[space + 1 :]
    return [*lines, text] if text else lines


def _break_by_columns(text: str, width: int) -> list[str]:
    lines = []
    start = end = used = 0  # The current line begins at `start`, and last could end at `end`.
    for index, character in enumerate(text):
        if index > start and _may_break_before(text, index):
            end = index
        used += _columns_of_character(character)
        if used > width and end > start:
            lines.append(text[start:end])
            start = end + 1 if text[end] == " " else end
            used = columns_of(text[start : index + 1])
    return [*lines, text[start:]] if text[start:] else lines


def _may_break_before(text: str, index: int) -> bool:
    """Chinese and Japanese have no spaces, so a line may also end between two wide characters."""
    if text[index] == " ":
        return True
    return columns_of(text[index - 1 : index + 1]) == 4 and text[index] not in _CLOSING_MARKS


def as_plain_text(help: str, width: int, indent: int = 0, ending: str = "") -> list[str]:
    """Return the lines of a help text. `ending` follows it, on its last line if that has room."""
    blocks = blocks_of(help)
    lines = []
    for index, block in enumerate(blocks):
        if index > 0 and not block.marker:
            lines.append("")
        lines += _lines_of(block, width, indent + block.indent)
    if ending and lines and _is_outer_paragraph(blocks[-1]):
        joined = f"{lines[-1]} {escape(ending)}"
        if columns_of(joined) <= width:
            lines[-1] = joined
            return lines
    return lines + wrap(ending, width, indent)


def _lines_of(block: Block, width: int, indent: int) -> list[str]:
    if block.is_code:
        margin = " " * (indent + 2)
        return [(margin + escape(line)).rstrip() for line in block.text.split("\n")]
    text = ""
    for piece, is_code in spans_of(block.text):
        text += f"`{piece}`" if is_code else piece
    marker = f"{block.marker} " if block.marker else ""
    return wrap(text, width, indent, marker)


def _is_outer_paragraph(block: Block) -> bool:
    return not block.marker and not block.is_code and block.indent == 0
