"""Takes help text apart into paragraphs, list items and code, for each format to write in its way.

Authors write help in Markdown or in reStructuredText. Only what the two share counts as structure.
All else, HTML and roff too, is plain text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

_ITEM = r"([-*+]|[0-9]{1,3}[.)]) +(?=\S)"
_CODE_SPAN = r"(?:(?<!\w)(:[\w:]+:))?(?<!`)(`{1,3})(?!`)(.{1,500}?)(?<!`)\2(?!`)"


class Block:
    """A paragraph, an item of a list, or a block of code.

    Attributes:
        text: On one line, unless it is code.
        marker: An item's "-" or "1."; empty for any other block.
        indent: The width of the markers of the items that it is inside.
    """

    __slots__ = ("indent", "is_code", "marker", "text")

    def __init__(self, text: str, marker: str = "", indent: int = 0, is_code: bool = False) -> None:
        self.text = text
        self.marker = marker
        self.indent = indent
        self.is_code = is_code


def blocks_of(help: str) -> list[Block]:
    if "\n" not in help:
        return [Block(help)] if help.strip() else []
    lines = help.expandtabs(4).splitlines()
    blocks: list[Block] = []
    items: list[tuple[int, Block]] = []  # The open items, each with the column of its marker.
    is_running_on = False  # The last block goes on in the next line.
    is_in_note = False
    at = 0
    while at < len(lines):
        line, text = lines[at], lines[at].strip()
        column = len(line) - len(line.lstrip())
        item = re.match(_ITEM, text)
        # A number that happens to begin a line of a paragraph does not begin a list.
        if item and is_running_on and not items and item[1][0].isdigit() and item[1][:-1] != "1":
            item = None
        if text and (item or not is_running_on):
            items = [(start, block) for start, block in items if start < column]
            is_in_note = is_in_note and column > 0
        indent = sum(len(block.marker) + 1 for _, block in items)
        follows_colons = bool(blocks) and blocks[-1].text.endswith("::")
        is_indented = column and not (is_running_on or item or is_in_note)

        at += 1
        if not text:
            is_running_on = False
        elif text.startswith("```") and "```" not in text[3:]:
            end = next((n for n in range(at, len(lines)) if lines[n].strip() == "```"), len(lines))
            blocks.append(_code(lines[at:end], indent))
            at, is_running_on = end + 1, False
        elif text.startswith(">>> "):
            end = next((n for n in range(at, len(lines)) if not lines[n].strip()), len(lines))
            blocks.append(_code(lines[at - 1 : end], indent))
            at, is_running_on = end, False
        elif is_indented and (follows_colons or not items):
            below = (n for n in range(at, len(lines)) if lines[n][:column].strip())
            end = next(below, len(lines))
            if follows_colons:
                blocks[-1].text = blocks[-1].text[:-1]
            blocks.append(_code(lines[at - 1 : end], indent))
            at = end
        elif directive := re.fullmatch(r"\.\. ([\w-]+):: ?(.*)", text):
            is_running_on = is_in_note = not directive[1].endswith(("code", "code-block"))
            blocks += [
                Block(f"{directive[1].capitalize()}: {directive[2]}", "", indent)
            ] * is_in_note
        elif item:
            blocks.append(
                Block(text[item.end() :], item[1] if item[1][0].isdigit() else "-", indent)
            )
            items.append((column, blocks[-1]))
            is_running_on = True
        elif is_running_on:
            blocks[-1].text += " " + text
        else:
            blocks.append(Block(text, "", indent))
            is_running_on = True
    return blocks


def _code(lines: list[str], indent: int) -> Block:
    margin = min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
    text = "\n".join(line[margin:].rstrip() for line in lines).strip("\n")
    return Block(text, "", indent, is_code=True)


def spans_of(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each piece of a line, and whether it is code. A Sphinx role gives only its text."""
    at = 0
    for span in re.finditer(_CODE_SPAN, text) if "`" in text else ():
        yield text[at : span.start()], False
        yield span[3].strip().lstrip("~" if span[1] else "") or span[3], True
        at = span.end()
    yield text[at:], False
