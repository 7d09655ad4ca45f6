"""Maps, and how sources patch them."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from attrs import NOTHING

from flagkit.base.location import FAILED, Failed, Location
from flagkit.formats import BLANK, Node
from flagkit.kinds import Expand, Kind, any_failed
from flagkit.kinds.containers import Compound


class Map(Compound[dict[Any, Any]]):
    """A dict. Its patch has a patch for each key, or None to delete that key."""

    form = "map"
    is_map = True
    is_table = True
    can_be_empty = True
    aspects = ("length",)

    def __init__(self, key: Kind, item: Kind) -> None:
        self.key = key
        self.item = item
        self.secret = item.secret
        self.is_text = item.is_text
        self.must_exist = key.must_exist or item.must_exist
        self.has_short_form = item.flat
        self.name = f"map of {item.name}"

    @property
    def holds_null(self) -> bool:
        return self.item.optional or self.item.form == "any"

    def shown(self) -> Kind:
        return self.but(is_shown=True, key=self.key.shown(), item=self.item.shown())

    def parts(self) -> Iterable[Kind]:
        return self.key, self.item

    def shown_parts(self, node: Node) -> Iterable[tuple[Kind, Node]] | None:
        if not isinstance(node.value, dict):
            return None
        entries = node.value.items()
        return [(self.item, item) for key, item in entries if not self.item.hides_entry(key)]

    def holds(self, value: object) -> bool:
        return isinstance(value, Mapping)

    def _read_entries(
        self, node: Node, location: Location, read_item: Callable[[Node, Location], Any]
    ) -> dict[Any, Any] | Failed:
        table = self.unpack(node, location)
        if table is FAILED:
            return FAILED
        entries: dict[Any, Any] = {}
        for written, item in table.items():
            if item.style is BLANK:
                continue
            inside = location.entry(written, item.line)
            key = self.key.read(Node(written), inside)
            if key is FAILED:
                entries[FAILED] = FAILED
            elif key in entries:
                entries[FAILED] = inside.fail("another key of this map means the same; keep one")
            else:
                if location.context.dialect.hides_by_name and self.item.hides_entry(written):
                    inside = location.entry(written, item.line, private=True)
                entries[key] = read_item(item, inside)
        return FAILED if any_failed(entries.values()) else entries

    def convert(self, node: Node, location: Location) -> dict[Any, Any] | Failed:
        drops_nulls = location.context.dialect.null_is_missing and not self.holds_null
        if drops_nulls and isinstance(node.value, dict):
            node = Node({key: item for key, item in node.value.items() if item.value is not None})
        return self._read_entries(node, location, self.item.read)

    def add(self, values: list[Any]) -> dict[Any, Any]:
        return {key: item for value in values for key, item in value.items()}

    def read_patch(self, node: Node, location: Location) -> dict[Any, Any] | Failed:
        def read_item(item: Node, inside: Location) -> Any:
            return None if item.value is None else self.item.read_patch(item, inside)

        return self._read_entries(node, location, read_item)

    def apply(
        self, base: Any, patches: Sequence[Any], location: Location
    ) -> dict[Any, Any] | Failed:
        merged = dict(base) if isinstance(base, Mapping) else {}
        # Gather each key's patches first, so that an object is built once, from all of them.
        by_key: dict[Any, list[Any]] = {}
        for patch in patches:
            for key, item in patch.items():
                if item is None:
                    merged.pop(key, None)
                    by_key.pop(key, None)
                else:
                    by_key.setdefault(key, []).append(item)
        for key, items in by_key.items():
            merged[key] = self.item.apply(merged.get(key, NOTHING), items, location)
        return FAILED if any_failed(merged.values()) else self.enforce(merged, "", location)

    def check_patchable(self, base: Any) -> None:
        if self.holds(base):
            for item in base.values():
                self.item.check_patchable(item)

    def fault(self, value: Any) -> str | None:
        if not self.holds(value):
            return None
        for key, item in value.items():
            if fault := self.key.fault(key) or self.item.fault(item):
                return f"has an entry that {fault}"
        return super().fault(value)

    def fresh(self, default: Any, expand: Expand) -> Any:
        if not self.holds(default):
            return super().fresh(default, expand)
        entries = {}
        for key, item in default.items():
            entries[self.key.fresh(key, expand)] = self.item.fresh(item, expand)
        if not isinstance(default, dict):
            # A read-only map can be shared, unless something in it had to be copied.
            is_unchanged = all(entries.get(key) is item for key, item in default.items())
            return default if is_unchanged else entries
        copied = copy.copy(default)  # This keeps the class of a defaultdict or an OrderedDict.
        copied.clear()
        copied.update(entries)
        return copied

    def paths_in(self, value: Any) -> Iterator[Any]:
        if self.holds(value):
            for key, item in value.items():
                yield from self.key.paths_in(key)
                yield from self.item.paths_in(item)
