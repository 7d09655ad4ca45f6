"""One record of CSV, as pflag reads it. Python's csv module accepts stray quotes; Go's does not."""

from __future__ import annotations

from collections.abc import Iterable

_QUOTING = 'put quotes around a whole item, as in "a,b",c, and double any quote inside it'


def split(text: str) -> list[str]:
    """The items, less the space around unquoted ones. No error message holds any of the text."""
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
            items.append(record[at + 1 : end - 1].replace('""', '"'))
        else:
            comma = record.find(",", at)
            end = len(record) if comma < 0 else comma
            item = record[at:end]
            if '"' in item:
                raise ValueError(f"has a stray quote; {_QUOTING}")
            if "\n" in item:
                raise ValueError("has more than one line; separate items with commas alone")
            items.append(item.strip())
        at = end + 1
    return items


def _closing_quote(record: str, opening: int) -> int:
    at = record.find('"', opening + 1)
    while at >= 0 and record.startswith('""', at):
        at = record.find('"', at + 2)
    if at < 0:
        raise ValueError(f"has no closing quote; {_QUOTING}")
    return at


def join(items: Iterable[str]) -> str:
    return ",".join(
        item
        if item and item == item.strip() and item[0] not in "[{" and not set(item) & set(',"\n')
        else '"' + item.replace('"', '""') + '"'
        for item in items
    )
