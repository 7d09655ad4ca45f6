"""One record of CSV, as pflag reads it. Python's csv module accepts stray quotes; Go's does not."""

from __future__ import annotations

import re
from collections.abc import Iterable

_QUOTING = 'put quotes around a whole item, as in "a,b",c, and double any quote inside it'

# The marks that matter when brackets protect commas. An escape, a class such as [a,b] and a count
# such as {1,3} are each matched whole, so that the marks inside them are passed over.
_MARKS = r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]?|\{[^{}]*\}|[(),]"


def split(text: str, brackets: bool = False) -> list[tuple[str, bool]]:
    """Return each item, and whether it was in quotes. No error holds any of the text.

    With `brackets`, a comma inside (), [] or {} does not split.
    """
    record = text.replace("\r\n", "\n").removesuffix("\r").strip("\n")
    if not record:
        raise ValueError("is only a line break; write a,b or nothing")
    items = []
    at = 0
    while at <= len(record):
        if record.startswith('"', at):
            end = _closing_quote(record, at) + 1
            if record[end : end + 1] not in ("", ","):
                raise ValueError(f"has text after a closing quote; {_QUOTING}")
            items.append((record[at + 1 : end - 1].replace('""', '"'), True))
        else:
            comma = _comma_outside_brackets(record, at) if brackets else record.find(",", at)
            end = len(record) if comma < 0 else comma
            item = record[at:end]
            if '"' in item:
                raise ValueError(f"has a stray quote; {_QUOTING}")
            if "\n" in item:
                raise ValueError("has more than one line; separate items with commas alone")
            items.append((item, False))
        at = end + 1
    return items


def _closing_quote(record: str, opening: int) -> int:
    at = record.find('"', opening + 1)
    while at >= 0 and record.startswith('""', at):
        at = record.find('"', at + 2)
    if at < 0:
        raise ValueError(f"has no closing quote; {_QUOTING}")
    return at


def _comma_outside_brackets(record: str, start: int) -> int:
    """Return the index of the next comma that splits, or -1 if there is none."""
    depth = 0
    for mark in re.compile(_MARKS).finditer(record, start):
        if mark[0] == "," and depth <= 0:
            return mark.start()
        if mark[0] == "(":
            depth += 1
        elif mark[0] == ")":
            depth -= 1
    return -1


def join(items: Iterable[str], quote_all: bool = False) -> str:
    """Return the record that `split` reads as these items."""
    written = []
    for item in items:
        if quote_all or _needs_quotes(item):
            written.append('"' + item.replace('"', '""') + '"')
        else:
            written.append(item)
    return ",".join(written)


def _needs_quotes(item: str) -> bool:
    if not item or item != item.strip():
        return True
    looks_like_json = item.startswith(("[", "{"))
    return looks_like_json or any(mark in item for mark in ',"\n')
