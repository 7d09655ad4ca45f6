"""Writes an author's text as Markdown that GitHub, MkDocs and MDX all show as that same text."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from flagkit.base.text import escape
from flagkit.render.plain_text import flatten
from flagkit.render.prose import Block, blocks_of, spans_of

# Markdown could take each of these for markup inside a line.
_MARKUP = (
    r"[][\\`*<>|~${}]"
    r"|&(?=#|\w+;)"  # This begins an HTML entity.
    r"|^#"  # This begins a word.
    r"|(?<![^\W_])_|_(?![^\W_])"  # This underscore is not between two letters or digits.
)

# These are markup only where a line begins: a list, a heading's underline, a note of MkDocs or
# Docusaurus, or JavaScript in MDX. The last character of the match is the one to escape.
_MARKUP_AT_START = r"^(?:[0-9]*[.)]|[-+=!:]|i(?=mport\b)|e(?=xport\b))"

# MkDocs drops a backslash only before these. Any other character is written as an entity.
_TAKES_BACKSLASH = "\\`*_{}[]()>#+-.!"
_ENTITIES = {"<": "&lt;", "&": "&amp;"}

# MkDocs looks for HTML before it looks for code. A tag, a comment or an entity that begins in a
# code span and does not end there can spoil the text after it.
_HALF_OF_HTML = r"<[!?]|<[/A-Za-z][^>]*$|&#"

# A word that is one well-formed URL, perhaps in brackets or quotes, or at the end of a sentence.
_PLAIN_URL = (
    r"""[("']?https?://([a-z0-9-]+\.)*[a-z][a-z0-9-]*(:[0-9]{1,4})?"""
    r"""(/[\w./?=&#+-]*)?[)"']?[.,:;]?"""
)

# Sites make a link of whatever begins as a URL does, and a picture of the `:key:` in `a:key:b`. No
# escape stops that, and Docusaurus fails to build at `http://host:port`. An invisible tag at one of
# these places keeps the word text.
_INSIDE_LINK_OR_EMOJI = r"(?i)(?<=http:)(?=//)|(?<=https:)(?=//)|(?<=www)(?=\.)|(?<=:)(?=[\w+-]+:)"

# MkDocs sees that a block is inside an item only if it is indented this far.
_LIST_INDENT = 4


def literal(text: str, runs_on: bool = False) -> str:
    """Escape all that Markdown could take for markup inside a line.

    `runs_on` says that code or a tag follows at once. A link at the end would swallow that.
    """
    *others, last = escape(text).split(" ")
    words = [_literal_word(word, may_link=True) for word in others]
    return " ".join([*words, _literal_word(last, may_link=not runs_on)])


def _literal_word(word: str, may_link: bool) -> str:
    escaped = re.sub(_MARKUP, _escape_last, word)
    # Only a browser knows whether a name in Punycode is valid.
    if may_link and escaped == word and re.fullmatch(_PLAIN_URL, word) and "xn--" not in word:
        return word
    return re.sub(_INSIDE_LINK_OR_EMOJI, "<wbr/>", escaped)


def _escape_last(found: re.Match[str]) -> str:
    before, character = found[0][:-1], found[0][-1]
    if character in _TAKES_BACKSLASH:
        return f"{before}\\{character}"
    return before + _ENTITIES.get(character, f"&#{ord(character)};")


def code(text: str) -> str:
    """Return a code span that shows exactly this text."""
    if re.search(_HALF_OF_HTML, text):
        return _code_element(text)
    text = escape(text)
    fence = "`" * (1 + _longest_run_of_backticks(text))
    # Markdown drops one space at each end, which protects backticks and spaces that stand there.
    pad = " " if text.strip() and (len(fence) > 1 or text != text.strip()) else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def code_in_cell(text: str) -> str:
    """Return code for a table. There GitHub needs a backslash before a bar, and MkDocs shows it."""
    if "|" in text:
        return _code_element(text)
    return code(text)


def _code_element(text: str) -> str:
    """Unlike a span between backticks, this can hold escapes."""
    return f"<code>{literal(text, runs_on=True)}</code>"


def line(text: str, as_code: Callable[[str], str] = code) -> str:
    """Return a part of a line, in which only the author's code spans are markup."""
    *others, (last, _) = spans_of(flatten(text))  # The last piece is never code.
    pieces = [
        as_code(piece) if is_code else literal(piece, runs_on=True) for piece, is_code in others
    ]
    return "".join([*pieces, literal(last)])


def cell(text: str) -> str:
    return line(text, code_in_cell)


def table(header: Sequence[str], rows: list[list[str]]) -> str:
    """A column that is empty in every row is left out, and so is a table with no rows."""
    if not rows:
        return ""
    columns = [at for at in range(len(header)) if any(row[at] for row in rows)]
    lines = []
    for row in (header, ["---"] * len(header), *rows):
        lines.append(f"| {' | '.join(row[at] for at in columns)} |")
    return "\n".join(lines)


def prose(help: str) -> str:
    """Return a help text with its paragraphs, lists and blocks of code."""
    lines: list[str] = []
    open_items: list[Block] = []
    follows_item = False
    for block in blocks_of(help):
        is_item = block.marker != ""
        if lines and not (is_item and follows_item):
            lines.append("")
        open_items = [item for item in open_items if item.indent < block.indent]
        if block.is_code:
            # MkDocs knows no fence inside a list, so the code ends the list.
            open_items = []
            lines += _fenced(block.text)
        else:
            margin = sum(max(_LIST_INDENT, len(item.marker) + 1) for item in open_items)
            lines.append(" " * margin + _paragraph_or_item(block))
        if is_item:
            open_items.append(block)
        follows_item = is_item
    return "\n".join(lines)


def _fenced(text: str) -> list[str]:
    fence = "`" * max(3, 1 + _longest_run_of_backticks(text))
    return [fence, *map(escape, text.split("\n")), fence]


def _paragraph_or_item(block: Block) -> str:
    marker = block.marker.replace(")", ".")  # MkDocs does not know "1)".
    text = re.sub(_MARKUP_AT_START, _escape_last, line(block.text))
    return f"{marker} {text}".strip()


def _longest_run_of_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
