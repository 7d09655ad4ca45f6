"""Maps, from a table in a file or from text, and how they merge."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from attrs import NOTHING

from flagkit.base.location import FAILED, Location
from flagkit.formats import csv
from flagkit.formats.node import BLANK, Node
from flagkit.kinds.kind import FOR_PEOPLE, Kind, Patch, Style
from flagkit.kinds.lists import Compound


class Map(Compound):
    is_table = True
    can_be_empty = True

    def __init__(self, key: Kind, item: Kind) -> None:
        self.key = key
        self.item = item
        self.secret = item.secret
        self.is_short = item.flat
        self.name = f"map of {item.name}"

    def parts(self) -> Iterable[Kind]:
        return self.key, self.item

    def holds(self, value: Any) -> bool:
        return isinstance(value, Mapping)

    def split(self, text: str) -> Node:
        # pflag takes a single pair as it stands, with any quotes inside it.
        single = text.count("=") == 1 and "," not in text and '"' not in (text[0], text[-1])
        pairs = [item.partition("=") for item in ([text.strip()] if single else csv.split(text))]
        if not all(equals for _, equals, _ in pairs):
            raise ValueError(
                'has an item without "="; write a=1,b=2, with quotes around an item '
                'that holds a comma: "a=1,2"'
            )
        return Node({key: Node(value) for key, _, value in pairs})

    def _entries(self, node: Node, place: Location) -> Iterable[tuple[Any, Node, Location]]:
        """Each entry's key, node and place. The key is FAILED where there is a problem."""
        table = self.unpack(node, place)
        if table is FAILED:
            yield FAILED, node, place
            return
        keys = set()
        for written, item in table.items():
            if item.style is not BLANK:
                inside = place.entry(written, item.line)
                key = self.key.read(Node(written), inside)
                if key in keys and key is not FAILED:
                    key = inside.fail("another key of this map means the same; keep one")
                keys.add(key)
                yield key, item, inside

    def convert(self, node: Node, place: Location) -> Any:
        return _whole(
            {
                key: FAILED if key is FAILED else self.item.read(item, inside)
                for key, item, inside in self._entries(node, place)
            }
        )

    def add_up(self, values: list[Any]) -> Any:
        return {key: item for value in values for key, item in value.items()}

    def merge(self, base: Any, patches: Sequence[Patch]) -> Any:
        merged = dict(base) if isinstance(base, Mapping) else {}
        pending: dict[Any, list[Patch]] = {}
        for node, place in patches:
            for key, item, inside in self._entries(node, place):
                if key is FAILED:
                    merged[FAILED] = FAILED
                elif item.value is None:
                    below = merged.pop(key, NOTHING)
                    if key in pending:  # a bad value is a problem even when it is deleted
                        self.item.merge(below, pending.pop(key))
                else:
                    pending.setdefault(key, []).append((item, inside))
        for key, entries in pending.items():
            merged[key] = self.item.merge(merged.get(key, NOTHING), entries)
        return _whole(merged)

    def unconvert(self, value: Any, style: Style) -> Any:
        return {self.key.text(k, style): self.item.write(v, style) for k, v in value.items()}

    def text(self, value: Any, style: Style = FOR_PEOPLE) -> str:
        keys = [self.key.text(key, style) for key in value] if self.holds(value) else []
        as_pairs = self.is_short and not self.item.optional and not any("=" in k for k in keys)
        if not (keys and as_pairs):
            return super().text(value, style)
        items = (self.item.text(item, style) for item in value.values())
        return csv.join(f"{key}={item}" for key, item in zip(keys, items, strict=True))


def _whole(entries: dict[Any, Any]) -> Any:
    return FAILED if any(value is FAILED for value in entries.values()) else entries
