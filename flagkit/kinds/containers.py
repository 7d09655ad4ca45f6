"""Lists, and what all values with parts share."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from flagkit.base.location import FAILED, Failed, Location
from flagkit.base.text import count
from flagkit.formats import Node
from flagkit.kinds import Expand, Kind, Value, any_failed


class Compound(Kind[Value]):
    """A value with parts. In a file it is a list or a table. As text it is JSON, or CSV."""

    flat = False

    def unpack(self, node: Node, location: Location) -> Any | Failed:
        """Return the node's list or dict of nodes, whichever is this kind's `shape`."""
        text = node.value
        if isinstance(text, str) and location.context.dialect.reads_tables_from_text:
            from flagkit.kinds.from_text import from_text

            unpacked = from_text(self, text, node, location)
            if unpacked is FAILED:
                return FAILED
            node = unpacked
        if isinstance(node.value, self.shape):
            return node.value
        return self.wrong_shape(node, location)

    def read_repeated(self, entries: Sequence[tuple[Node, Location]]) -> Value | Failed:
        values = [self.convert(node, location) for node, location in entries]
        if any_failed(values):
            return FAILED
        # The constraints are on the sum of the flags, and not on each one.
        _, last_location = entries[-1]
        return self.enforce(self.add(values), "", last_location)

    def add(self, values: list[Any]) -> Value:
        """Return the value of a repeated flag, given the value of each."""
        last: Value = values[-1]
        return last


class List(Compound[Any]):
    """A list, tuple or set. `items` has one kind, or one for each place in a `fixed` tuple.

    `make` is the class of the value, such as `list`.
    """

    shape = list
    can_be_empty = True
    aspects = ("length",)

    def __init__(self, make: Callable[[Any], Any], items: list[Kind], fixed: bool = False) -> None:
        self.form = "tuple" if fixed else "list"
        self.make = make
        self.items = items
        self.fixed = fixed
        self.secret = any(item.secret for item in items)
        self.is_text = any(item.is_text for item in items)
        self.must_exist = any(item.must_exist for item in items)
        self.has_short_form = all(item.flat for item in items)
        names = ", ".join(item.name for item in items)
        self.name = f"({names})" if fixed else f"list of {names}"

    @property
    def is_set(self) -> bool:
        return self.make in (set, frozenset)

    def shown(self) -> Kind:
        return self.but(is_shown=True, items=[item.shown() for item in self.items])

    def parts(self) -> Iterable[Kind]:
        return self.items

    def holds(self, value: object) -> bool:
        return isinstance(value, (list, tuple, set, frozenset))

    def with_kinds(self, items: Iterable[Any]) -> Iterator[tuple[Any, Kind]]:
        """Pair each item with its kind."""
        return zip(items, itertools.cycle(self.items))

    def convert(self, node: Node, location: Location) -> Any:
        nodes = self.unpack(node, location)
        if nodes is FAILED:
            return FAILED
        if self.fixed and len(nodes) != len(self.items):
            return location.fail(f"expected {self.name}, but found {count(len(nodes), 'item')}")
        values = []
        for at, (item, kind) in enumerate(self.with_kinds(nodes)):
            values.append(kind.read(item, location.item(at, item.line)))
        if any_failed(values):
            return FAILED
        if location.context.dialect.refuses_repeats(self):
            repeat = _first_repeat(values)
            if repeat is not None:
                where = location.item(repeat, nodes[repeat].line)
                return where.fail("repeats an earlier item, which the API server refuses")
        try:
            return self.make(values)
        except TypeError as error:
            return location.fail(f"cannot be a set: {error}")

    def add(self, values: list[Any]) -> Any:
        if self.fixed:
            return values[-1]
        return self.make(itertools.chain.from_iterable(values))

    def fault(self, value: Any) -> str | None:
        if not self.holds(value):
            return None
        for item, kind in self.with_kinds(value):
            if fault := kind.fault(item):
                return f"has an item that {fault}"
        return super().fault(value)

    def fresh(self, default: Any, expand: Expand) -> Any:
        if type(default) not in (list, tuple, set, frozenset):
            return super().fresh(default, expand)
        return type(default)([kind.fresh(item, expand) for item, kind in self.with_kinds(default)])

    def paths_in(self, value: Any) -> Iterator[Any]:
        if self.holds(value):
            for item, kind in self.with_kinds(value):
                yield from kind.paths_in(item)


def _first_repeat(values: list[Any]) -> int | None:
    """Return the index of the first value that is equal to an earlier one."""
    seen = set()
    for at, value in enumerate(values):
        if value in seen:
            return at
        seen.add(value)
    return None
