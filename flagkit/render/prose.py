"""Takes help text apart into paragraphs, list items and code, for each format to write in its way.

Authors write help in Markdown or in reStructuredText. Only what the two share counts as structure.
All else, HTML and roff too, is plain text.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from flagkit.base.text import indent_of

# The marker that begins an item of a list, such as "-" or "1.".
_ITEM = r"(?P<marker>[-*+]|(?P<number>[0-9]{1,3})[.)]) +(?=\S)"
# A directive of reStructuredText, such as ".. note:: Some text".
_DIRECTIVE = r"\.\. (?P<name>[\w-]+):: ?(?P<text>.*)"
# Code between one to three backticks, perhaps after a Sphinx role such as ":class:".
_CODE_SPAN = (
    r"(?:(?<!\w)(?P<role>:[\w:]+:))?"
    r"(?<!`)(?P<fence>`{1,3})(?!`)(?P<code>.{1,500}?)(?<!`)(?P=fence)(?!`)"
)


class Block:
    """A paragraph, an item of a list, or a block of code.

    Attributes:
        text: On one line, unless it is code.
        marker: An item's "-" or "1."; empty for any other block.
        indent: The width of the markers of the items that it is inside.
    """

    def __init__(self, text: str, marker: str = "", indent: int = 0, is_code: bool = False) -> None:
        self.text = text
        self.marker = marker
        self.indent = indent
        self.is_code = is_code


def blocks_of(help: str) -> list[Block]:
    """Return the blocks of a help text. One line alone is a paragraph, however it begins."""
    if "\n" in help:
        return _BlockReader(help).read()
    return [Block(help)] if help.strip() else []


class _BlockReader:
    """Reads a help text from the top, line by line."""

    def __init__(self, help: str) -> None:
        self.lines = help.expandtabs(4).splitlines()
        self.position = 0  # The index of the next line to read.
        self.blocks: list[Block] = []
        # These are the items that the next block may be inside, with the columns of their markers.
        self.open_items: list[tuple[int, Block]] = []
        self.is_in_paragraph = False  # A plain line would continue the last block.
        self.is_in_note = False  # Indented lines belong to a directive, and so are not code.

    def read(self) -> list[Block]:
        while self.position < len(self.lines):
            line = self.lines[self.position]
            self.position += 1
            if line.strip():
                self._read_line(line)
            else:
                self.is_in_paragraph = False
        return self.blocks

    def _read_line(self, line: str) -> None:
        text, column = line.strip(), indent_of(line)
        item = self._match_item(text)
        begins_block = item is not None or not self.is_in_paragraph
        if begins_block:
            self._close_blocks_at(column)

        if text.startswith("```") and "```" not in text[3:]:
            self._add_code(self._take_until(lambda below: below.strip() == "```"))
            self.position += 1  # Skip the closing fence.
        elif text.startswith(">>> "):
            self._add_code([line, *self._take_until(lambda below: not below.strip())])
        elif begins_block and not item and self._is_indented_code(column):
            self._read_indented_code(line, column)
        elif directive := re.fullmatch(_DIRECTIVE, text):
            self._read_directive(directive["name"], directive["text"])
        elif item:
            marker = item["marker"] if item["number"] else "-"
            self._add_text(text[item.end() :], marker)
            self.open_items.append((column, self.blocks[-1]))
        elif self.is_in_paragraph:
            self.blocks[-1].text += " " + text
        else:
            self._add_text(text)

    def _match_item(self, text: str) -> re.Match[str] | None:
        item = re.match(_ITEM, text)
        if item and self.is_in_paragraph and not self.open_items:
            # A number that happens to begin a line of a paragraph does not begin a list.
            return item if item["number"] in (None, "1") else None
        return item

    def _close_blocks_at(self, column: int) -> None:
        """A new block is inside an item or a note only if it is indented further than that."""
        self.open_items = [(start, item) for start, item in self.open_items if start < column]
        if column == 0:
            self.is_in_note = False

    def _is_indented_code(self, column: int) -> bool:
        if column == 0 or self.is_in_note:
            return False
        # Inside a list all text is indented, so there only "::" can announce code.
        return self._follows_two_colons() or not self.open_items

    def _follows_two_colons(self) -> bool:
        return bool(self.blocks) and self.blocks[-1].text.endswith("::")

    def _read_indented_code(self, first_line: str, column: int) -> None:
        if self._follows_two_colons():
            # reStructuredText shows only one of the two colons.
            self.blocks[-1].text = self.blocks[-1].text.removesuffix(":")
        rest = self._take_until(lambda below: below[:column].strip() != "")
        self._add_code([first_line, *rest])

    def _read_directive(self, name: str, text: str) -> None:
        if name.endswith(("code", "code-block")):
            # The indented lines below it will be read as code.
            self.is_in_paragraph = False
            self.is_in_note = False
        else:
            self._add_text(f"{name.capitalize()}: {text}")
            self.is_in_note = True

    def _take_until(self, is_end: Callable[[str], bool]) -> list[str]:
        """Return the next lines, and stop before the first one that ends them."""
        start = self.position
        while self.position < len(self.lines) and not is_end(self.lines[self.position]):
            self.position += 1
        return self.lines[start : self.position]

    def _add_text(self, text: str, marker: str = "") -> None:
        self.blocks.append(Block(text, marker, self._indent()))
        self.is_in_paragraph = True

    def _add_code(self, lines: list[str]) -> None:
        margin = min((indent_of(line) for line in lines if line.strip()), default=0)
        text = "\n".join(line[margin:].rstrip() for line in lines).strip("\n")
        self.blocks.append(Block(text, indent=self._indent(), is_code=True))
        self.is_in_paragraph = False

    def _indent(self) -> int:
        return sum(len(item.marker) + 1 for _, item in self.open_items)


def spans_of(text: str) -> list[tuple[str, bool]]:
    """Return each piece of a line, and whether it is code. A Sphinx role gives only its text."""
    if "`" not in text:
        return [(text, False)]
    pieces = []
    position = 0
    for span in re.finditer(_CODE_SPAN, text):
        code = span["code"].strip()
        if span["role"]:
            code = code.lstrip("~")  # The tilde only tells Sphinx to shorten the name.
        if not code:
            code = span["code"]
        pieces.append((text[position : span.start()], False))
        pieces.append((code, True))
        position = span.end()
    pieces.append((text[position:], False))
    return pieces
