"""What all values with parts share, and the commonest of them: lists."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable
from typing import Any

from flagkit.base import limits
from flagkit.base.location import FAILED, Location
from flagkit.base.text import count, quote
from flagkit.formats.node import TOO_MANY, Malformed, Node
from flagkit.kinds.kind import FOR_PEOPLE, Kind, Style


class Compound(Kind):
    """A value with parts: a list or table in a file, and JSON or a shorter form as text."""

    flat = False
    shape: type = dict
    is_short = False  # has a form as text that is shorter than JSON

    def unpack(self, node: Node, place: Location) -> Any:
        """The list or dict of nodes, or FAILED."""
        place.private |= self.secret
        if isinstance(node.value, str):
            if self.refuses_template(node.value, place):
                return FAILED
            text = node.value
            try:
                node = self._from_text(text, place)
            except ValueError as error:
                # Text that was meant for an object may hold one of its secrets.
                shown = self.is_short and not place.private
                return place.fail(f"{quote(text) if shown else 'the value'} {error}")
        return node.value if isinstance(node.value, self.shape) else self.wrong_shape(node, place)

    def _from_text(self, text: str, place: Location) -> Node:
        if not text and self.can_be_empty:
            return Node(self.shape())
        if self.is_short and not _is_bracketed(text.strip(), self.shape):
            if text.count(",") > limits.VALUES:
                raise ValueError(TOO_MANY)
            return self.split(text)
        from flagkit.formats.json import parse_json

        repeats: list[Malformed] = []
        try:
            node = parse_json(text, repeats, place.private)
        except Malformed as error:
            example = 'a,b or ["a", "b"]' if self.shape is list else 'a=1,b=2 or {"a": 1}'
            raise ValueError(f"{error}{f'; write {example}' if self.is_short else ''}") from None
        if repeats:
            raise ValueError(f"is ambiguous: {repeats[0]}")
        return node

    def split(self, text: str) -> Node:
        """Read the short form."""
        raise NotImplementedError


def _is_bracketed(text: str, shape: type) -> bool:
    """True for JSON, and for a Go template's `[a b]`; false for `[::1]:80,[::2]`."""
    if text.startswith(('["', "[{", '{"')):
        return True
    opening, closing = ("{", "}") if shape is dict and text.startswith("{") else ("[", "]")
    if not (text.startswith(opening) and text.endswith(closing)):
        return False
    depths = itertools.accumulate((c == opening) - (c == closing) for c in text[:-1])
    return all(depths) or text[1:].lstrip().startswith(('"', "{", "["))


class List(Compound):
    """`items` has one kind for any length, or one for each place in a tuple of fixed length."""

    shape = list
    can_be_empty = True

    def __init__(self, make: Callable[[Any], Any], items: list[Kind], fixed: bool = False) -> None:
        self.make = make
        self.items = items
        self.fixed = fixed
        self.secret = any(item.secret for item in items)
        self.is_short = all(item.flat for item in items)
        names = ", ".join(item.name for item in items)
        self.name = f"({names})" if fixed else f"list of {names}"

    def parts(self) -> Iterable[Kind]:
        return self.items

    def holds(self, value: Any) -> bool:
        return isinstance(value, (list, tuple, set, frozenset))

    def split(self, text: str) -> Node:
        from flagkit.formats import csv

        return Node([Node(item) for item in csv.split(text)])

    def convert(self, node: Node, place: Location) -> Any:
        nodes = self.unpack(node, place)
        if nodes is FAILED:
            return FAILED
        if self.fixed and len(nodes) != len(self.items):
            return place.fail(f"expected {self.name}, but found {count(len(nodes), 'item')}")
        values = [
            kind.read(item, place.item(at, item.line))
            for at, (item, kind) in enumerate(zip(nodes, itertools.cycle(self.items)))
        ]
        if any(value is FAILED for value in values):
            return FAILED
        try:
            return self.make(values)
        except TypeError as error:
            return place.fail(f"cannot be a set: {error}")

    def add_up(self, values: list[Any]) -> Any:
        return values[-1] if self.fixed else self.make(itertools.chain.from_iterable(values))

    def _pairs(self, value: Any) -> Iterable[tuple[Any, Kind]]:
        if isinstance(value, (set, frozenset)):
            value = sorted(value, key=self.items[0].text)  # the same order in every process
        return zip(value, itertools.cycle(self.items))

    def unconvert(self, value: Any, style: Style) -> Any:
        return [kind.write(item, style) for item, kind in self._pairs(value)]

    def text(self, value: Any, style: Style = FOR_PEOPLE) -> str:
        if not (self.holds(value) and value and self.is_short) or any(
            item is None for item in value
        ):
            return super().text(value, style)
        from flagkit.formats import csv

        return csv.join(kind.text(item, style) for item, kind in self._pairs(value))
