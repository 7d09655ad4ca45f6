"""Lays help text out in lines, for a terminal or for the comments of a sample file."""

from __future__ import annotations

from flagkit.base.text import escape
from flagkit.render.prose import Block, blocks_of, spans_of


def flatten(text: str) -> str:
    """Return prose on one line, with nothing that could drive a terminal."""
    return escape(" ".join(text.split()))


def wrap(text: str, width: int, indent: int = 0, marker: str = "") -> list[str]:
    """Break lines only at spaces, so that a flag or a variable can be found and copied."""
    start = " " * indent + marker
    lines = break_at_spaces(flatten(text), max(width - len(start), 1))
    if not lines:
        return []
    return [start + lines[0], *(" " * len(start) + line for line in lines[1:])]


def break_at_spaces(text: str, width: int) -> list[str]:
    """Break one line into several. `textwrap` would too, but it is slow to import."""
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
        if len(joined) <= width:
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
