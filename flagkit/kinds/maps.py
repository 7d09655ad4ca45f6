"""Maps, and how sources patch them."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from attrs import NOTHING

from flagkit.base.location import FAILED, Failed, Location
from flagkit.formats import BLANK, Node
from flagkit.kinds import FOR_PEOPLE, Expand, Kind, Style, any_failed, data_as_text
from flagkit.kinds.containers import Compound, split_items, warn_of_other_separators

if TYPE_CHECKING:
    from flagkit.describe.type_info import TypeInfo


class Map(Compound):
    """A dict. Its patch has a patch for each key, or None to delete that key."""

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

    def shown(self) -> Kind:
        return self.but(is_shown=True, key=self.key.shown(), item=self.item.shown())

    def parts(self) -> Iterable[Kind]:
        return self.key, self.item

    def holds(self, value: object) -> bool:
        return isinstance(value, Mapping)

    def split(self, text: str, location: Location) -> Node:
        # No key begins with a dash, so `opts=-Da=1 -Db=2` is plainly one entry.
        warn_of_other_separators(text, r"=[^=]*[ ;]\w[\w./-]*=", "entry", location)
        # pflag takes a single pair as it stands, with any quotes inside it.
        if text.count("=") == 1 and "," not in text and '"' not in (text[0], text[-1]):
            items = [text.lstrip() if self.item.keeps_spaces else text.strip()]
        else:
            items = split_items(text, [self.item], location)
        return self.of_items(items)

    def of_items(self, items: list[str]) -> Node:
        pairs = [item.partition("=") for item in items]
        if not all(equals for _, equals, _ in pairs):
            csv = 'a=1,b=2, with quotes around an item that holds a comma: "a=1,2"'
            raise ValueError(
                f'has an item without "="; write {csv if self.splits else "key=value"}'
            )
        return Node({key: Node(value) for key, _, value in pairs})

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
            if key in entries and key is not FAILED:
                key = inside.fail("another key of this map means the same; keep one")
            if self.item.hides_entry(written) and not location.context.is_resource:
                inside = location.entry(written, item.line, private=True)
            entries[key] = FAILED if key is FAILED else read_item(item, inside)
        return FAILED if any_failed(entries.values()) else entries

    def convert(self, node: Node, location: Location) -> Any | Failed:
        # The API server drops a null that the map cannot hold.
        if (
            location.context.is_resource
            and isinstance(node.value, dict)
            and not self.item.holds_null
        ):
            node = Node({key: item for key, item in node.value.items() if item.value is not None})
        return self._read_entries(node, location, self.item.read)

    def add(self, values: list[Any]) -> Any:
        return {key: item for value in values for key, item in value.items()}

    def read_patch(self, node: Node, location: Location) -> Any | Failed:
        def read_item(item: Node, inside: Location) -> Any:
            return None if item.value is None else self.item.read_patch(item, inside)

        return self._read_entries(node, location, read_item)

    def apply(self, base: Any, patches: Sequence[Any], location: Location) -> Any | Failed:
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
        for item in base.values() if self.holds(base) else ():
            self.item.check_patchable(item)

    def fault(self, value: Any) -> str | None:
        for key, item in value.items() if self.holds(value) else ():
            if fault := self.key.fault(key) or self.item.fault(item):
                return f"has an entry that {fault}"
        return super().fault(value)

    def fresh(self, default: Any, expand: Expand) -> Any:
        if not self.holds(default):
            return super().fresh(default, expand)
        entries = {
            self.key.fresh(k, expand): self.item.fresh(v, expand) for k, v in default.items()
        }
        if not isinstance(default, dict):  # A read-only map stays if nothing in it was copied.
            return default if all(entries.get(k) is v for k, v in default.items()) else entries
        copied = copy.copy(default)  # This keeps the class of a defaultdict or an OrderedDict.
        copied.clear()
        copied.update(entries)
        return copied

    def paths_in(self, value: Any) -> Iterator[Any]:
        if self.holds(value):
            for key, item in value.items():
                yield from self.key.paths_in(key)
                yield from self.item.paths_in(item)

    def unconvert(self, value: Any, style: Style) -> Any:
        return {
            self.key.text(key, style): self.item.write_entry(
                key, self.item.write(item, style), style
            )
            for key, item in value.items()
        }

    def write_patch(self, base: Any, value: Any, style: Style) -> Any:
        if not self.holds(value):
            return self.write(value, style)
        below = base if self.holds(base) else {}
        patch = {}
        for key, item in value.items():
            if item is not None:  # A None can only have come from the default. Null deletes it.
                data = self.item.write_patch(below.get(key, NOTHING), item, style)
                patch[self.key.text(key, style)] = self.item.write_entry(key, data, style)
        for key in below if self.item.is_table else ():
            if self.item.holds(below[key]) and patch.get(self.key.text(key, style)) == {}:
                del patch[self.key.text(key, style)]  # The entry needs no change.
        return patch | {self.key.text(key, style): None for key in below if key not in value}

    def text(self, value: Any, style: Style = FOR_PEOPLE) -> str:
        keys = [self.key.text(key, style) for key in value] if self.holds(value) else []
        is_short = self.has_short_form and self.splits and not self.item.optional
        if not (keys and is_short) or any("=" in key for key in keys):
            return super().text(value, style)
        from flagkit.formats import csv

        items = (
            data_as_text(self.item.write_entry(key, self.item.write(item, style), style))
            for key, item in value.items()
        )
        pairs = (f"{key}={item}" for key, item in zip(keys, items, strict=True))
        return csv.join(pairs, quote_all=self.item.has_commas)

    def describe_form(self) -> TypeInfo:
        items = [self.key.describe(), self.item.describe()]
        return {"form": "map", "name": self.name, "items": items}
