"""A list of objects in which some fields, its keys, tell each item from the others."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from flagkit.base.location import FAILED, Location
from flagkit.base.text import listing
from flagkit.formats import Node
from flagkit.kinds import Kind
from flagkit.kinds.containers import List

# The API server compares keys as they are written, so each value must have one spelling.
_KEY_IDENTITIES = ("str", "int", "bool", "choice", "IntOrPercent")


class KeyedList(List):
    """`list_key` has the names that the author wrote, each an attribute's name or its key."""

    def __init__(self, plain: List, list_key: tuple[str, ...]) -> None:
        vars(self).update(vars(plain))
        self.list_key = list_key

    def key_fields(self) -> list[Any]:
        """Return the field for each name, or raise ValueError if there is none.

        They are looked up late, because an object may hold a list of its own type.
        """
        item: Any = self.items[0]
        fields = [field for field in item.group.fields if field.key]
        known = {field.attribute.name: field for field in fields}
        known |= {field.key: field for field in fields}
        for name in self.list_key:
            if name not in known:
                raise ValueError(f"list_key={name!r} is no field of {item.name}")
        return [known[name] for name in self.list_key]

    def check(self) -> None:
        """Raise ValueError if the names cannot be keys."""
        fields = self.key_fields()
        for field in fields:
            if fields.count(field) > 1:
                raise ValueError(f"list_key has {field.key} twice; keep one")
            kind = getattr(field, "kind", None)  # A section has no kind.
            if kind is None or field.optional or not _can_be_key(kind):
                raise ValueError(
                    f"{field.key} cannot be a list_key; "
                    "declare it as str, int, bool or a choice, without | None"
                )

    @functools.cached_property
    def _keys_of(self) -> Callable[[Any], object]:
        return operator.attrgetter(*(field.attribute.name for field in self.key_fields()))

    def first_repeat(self, items: Iterable[Any]) -> tuple[int, str] | None:
        """Return the index of the first item that has an earlier one's keys, and words for that."""
        keys_of = self._keys_of
        seen: dict[str, int] = {}
        for at, item in enumerate(items):
            # A converter may give a value that cannot be hashed, so the reprs are compared.
            first = seen.setdefault(repr(keys_of(item)), at)
            if first != at:
                keys = listing((field.key for field in self.key_fields()), "and")
                return at, f"has the same {keys} as item [{first}]"
        return None

    def convert(self, node: Node, location: Location) -> Any:
        items = super().convert(node, location)
        repeat = None if items is FAILED else self.first_repeat(items)
        if repeat is None:
            return items
        at, words = repeat
        line = node.value[at].line if isinstance(node.value, list) else node.line
        return location.item(at, line).fail(f"{words}; keep one")

    def read_repeated(self, entries: Sequence[tuple[Node, Location]]) -> Any:
        items = super().read_repeated(entries)
        repeat = None if items is FAILED else self.first_repeat(items)
        if repeat is None:
            return items
        at, words = repeat
        _, last_location = entries[-1]
        return last_location.fail(f"item [{at}] {words}; keep one")

    def fault(self, value: Any) -> str | None:
        if self.holds(value) and all(map(self.items[0].holds, value)):
            repeat = self.first_repeat(value)
            if repeat:
                return f"has an item that {repeat[1]}"
        return super().fault(value)


def _can_be_key(kind: Kind) -> bool:
    members = kind.parts() if kind.form == "union" else [kind]
    return all(member.identity in _KEY_IDENTITIES for member in members)
