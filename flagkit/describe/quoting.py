"""Keeps, through JSON, which member of a union each text in a default belongs to.

For `timedelta | str`, the text "5m" and five minutes are both written as 5m. Only the quotes around
the text tell them apart, and JSON puts quotes around both.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from flagkit.describe.info import DefaultInfo, GroupInfo, ProgramInfo, data_of
from flagkit.formats.quoting import Bare, Quoted


def record_quotes(program: ProgramInfo) -> ProgramInfo:
    """Give each default that holds such text the key "quotes", and return the description."""
    waiting: list[GroupInfo] = [program, *program["objects"].values()]
    while waiting:
        group = waiting.pop()
        waiting += group["sections"]
        for setting in group["settings"]:
            default = setting["default"]
            quotes = dict(_quotes_in(data_of(default), ""))
            if quotes:
                default["quotes"] = quotes
    return program


def _quotes_in(data: Any, place: str) -> Iterator[tuple[str, bool]]:
    """Yield the place of each such text, such as `['a'][0]`, and whether it is in quotes."""
    if isinstance(data, (Quoted, Bare)):
        yield place, isinstance(data, Quoted)
    elif isinstance(data, dict):
        for key, item in data.items():
            yield from _quotes_in(item, f"{place}[{key!r}]")
    elif isinstance(data, list):
        for index, item in enumerate(data):
            yield from _quotes_in(item, f"{place}[{index}]")


def data_with_quotes(default: DefaultInfo) -> Any:
    """Return a default as plain data, in which each recorded text is `Quoted` or `Bare`."""
    quotes = default.get("quotes")
    return _restored(data_of(default), "", quotes if isinstance(quotes, dict) else {})


def _restored(data: Any, place: str, quotes: dict[str, bool]) -> Any:
    if isinstance(data, dict):
        return {key: _restored(item, f"{place}[{key!r}]", quotes) for key, item in data.items()}
    if isinstance(data, list):
        return [_restored(item, f"{place}[{index}]", quotes) for index, item in enumerate(data)]
    if isinstance(data, str) and place in quotes:
        return Quoted(data) if quotes[place] else Bare(data)
    return data
