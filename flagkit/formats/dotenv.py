""".env files, through python-dotenv's parser. Nothing in them is expanded."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator

from dotenv.parser import parse_stream

from flagkit.base import MAX_DOTENV_LINES
from flagkit.formats import Malformed


class Entry:
    """One variable of a .env file. `quote` is the quote that its value stands in, if any."""

    def __init__(self, name: str, text: str, line: int, quote: str, is_exported: bool) -> None:
        self.name = name
        self.text = text
        self.line = line
        self.quote = quote
        self.is_exported = is_exported


def parse_dotenv(text: str, faults: list[Malformed]) -> Iterator[Entry]:
    """Yield each variable. A bad line is added to `faults`."""
    # Files that are joined with `cat` keep their byte-order marks.
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
    if text.count("\n") > MAX_DOTENV_LINES:
        raise Malformed(f"has more than the limit of {MAX_DOTENV_LINES:,} lines")
    for entry in parse_stream(io.StringIO(text)):
        written = entry.original.string
        # The parser counts the blank lines before an entry as a part of it.
        leading_space = written.removesuffix(written.lstrip())
        line = entry.original.line + leading_space.count("\n")
        if entry.key is not None and entry.value is not None:
            first = written.partition("=")[2].lstrip(" \t")[:1]
            quote = first if first in ("'", '"') else ""
            is_exported = written.split(maxsplit=1)[0] == "export"
            yield Entry(entry.key, entry.value, line, quote, is_exported)
        elif entry.error or entry.key is not None:
            faults.append(Malformed(f"this line is not NAME=value{_cause(written.strip())}", line))


def _cause(line: str) -> str:
    """Return the end of the message for a bad line, if it has one of the usual mistakes."""
    if line.startswith("```"):
        return "; remove the Markdown fence (```)"
    if re.match(r"""[^=]+=\s*["']""", line):
        return "; a quote is not closed, or has text after it"
    if re.match(r"\w+\s*:", line):
        return "; it has a colon in place of ="
    return ""
