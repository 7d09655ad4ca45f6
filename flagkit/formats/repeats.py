"""A manifest may give a key twice. kubectl keeps the last, and these tables remember the loss."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from flagkit.formats import Node


class RepeatingTable(dict[str, Any]):
    """A table that was written with the keys in `repeated` more than once."""

    def __init__(self, entries: dict[str, Any], repeated: list[str]) -> None:
        super().__init__(entries)
        self.repeated = repeated


def repeated(names: Iterable[str]) -> list[str]:
    """Return the names that occur more than once."""
    return [name for name, times in Counter(names).items() if times > 1]


def repeats_in(root: Node) -> Iterator[tuple[str, int | None]]:
    """Yield each repeated key at any depth, with the line on which it was last written."""
    waiting = [root]
    while waiting:
        value = waiting.pop().value
        if isinstance(value, dict):
            waiting += value.values()
            if isinstance(value, RepeatingTable):
                for key in value.repeated:
                    yield key, value[key].line
        elif isinstance(value, list):
            waiting += value
