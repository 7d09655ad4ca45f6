"""Lists, and what all values with parts share."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

from flagkit.base import limits
from flagkit.base.location import FAILED, Failed, Location
from flagkit.base.redaction import passwords_before_hosts
from flagkit.base.text import count
from flagkit.formats import BARE, TOO_MANY, Malformed, Node
from flagkit.kinds import FOR_PEOPLE, Expand, Kind, Style, any_failed, refuses_template

if TYPE_CHECKING:
    from flagkit.describe.type_info import TypeInfo


class Compound(Kind):
    """A value with parts. In a file it is a list or a table. As text it is JSON, or CSV."""

    flat = False
    shape: type = dict
    has_short_form = False  # As text, it can be written without JSON.

    def unpack(self, node: Node, location: Location) -> Any | Failed:
        """Return the node's list or dict of nodes, whichever is this kind's `shape`."""
        if isinstance(node.value, str) and not location.context.is_strict:
            text = node.value
            try:
                if self.splits:
                    unpacked = self._from_text(text, location)
                else:
                    unpacked = self.of_items(_unsplit_items(text, node, location))
            except ValueError as error:
                if refuses_template(text, location):
                    return FAILED
                # Text that was meant for an object may hold one of its secrets.
                return location.fail(f"{location.show(self.has_short_form and text)} {error}")
            if unpacked is FAILED:
                return FAILED
            node = unpacked
        if isinstance(node.value, self.shape):
            return node.value
        return self.wrong_shape(node, location)

    def _from_text(self, text: str, location: Location) -> Node | Failed:
        if not text and self.can_be_empty:
            return Node(self.shape())
        if self.has_short_form and not self._is_meant_as_json(text.strip()):
            if text.count(",") > limits.VALUES:
                raise ValueError(TOO_MANY)
            return FAILED if refuses_template(text, location) else self.split(text, location)

        from flagkit.formats.json import parse_json

        repeats: list[Malformed] = []
        try:
            node = parse_json(text, repeats, location.private)
        except Malformed as error:
            example = 'a,b or ["a", "b"]' if self.shape is list else 'a=1,b=2 or {"a": 1}'
            advice = f"; write {example}" if self.has_short_form else ""
            raise ValueError(f"{error}{advice}") from None
        if repeats:
            raise ValueError(f"is ambiguous: {repeats[0]}")
        return node

    def _is_meant_as_json(self, text: str) -> bool:
        # For a pattern, `[0,1]` is a class of characters. A Go template's `[a b]` is still refused.
        takes_brackets = self.shape is list and any(kind.keeps_spaces for kind in self.parts())
        if takes_brackets and text != "[]" and not {'"', " "} & set(text):
            return False
        return _is_bracketed(text, self.shape)

    def split(self, text: str, location: Location) -> Node:
        """Read the short form. A ValueError's message completes a sentence about the text."""
        raise NotImplementedError

    def of_items(self, items: list[str]) -> Node:
        """Return the list or the table that has these items."""
        raise NotImplementedError

    def read_repeated(self, entries: Sequence[tuple[Node, Location]]) -> Any | Failed:
        # The constraints are on the sum of the flags, and not on each one.
        values = [self.convert(node, location) for node, location in entries]
        return FAILED if any_failed(values) else self.enforce(self.add(values), "", entries[-1][1])

    def add(self, values: list[Any]) -> Any:
        """Return the value of a repeated flag, given the value of each."""
        return values[-1]


def _is_bracketed(text: str, shape: type) -> bool:
    """True for JSON, and for a Go template's `[a b]`. False for `[::1]:80,[::2]`."""
    if text.startswith(('["', "[{", '{"')):
        return True
    opening, closing = ("{", "}") if shape is dict and text.startswith("{") else ("[", "]")
    if not (text.startswith(opening) and text.endswith(closing)):
        return False
    depths = itertools.accumulate((c == opening) - (c == closing) for c in text[:-1])
    return all(depths) or text[1:].lstrip().startswith(('"', "{", "["))


def _unsplit_items(text: str, node: Node, location: Location) -> list[str]:
    """A flag is one item, exactly as it is. Other text has one item on each line."""
    if location.kind == "flag" and node.style is BARE:
        return [text]
    if text.count("\n") > limits.VALUES:
        raise ValueError(TOO_MANY)
    return [line.removesuffix("\r") for line in text.split("\n") if line.strip()]


def split_items(text: str, kinds: Sequence[Kind], location: Location) -> list[str]:
    """Split CSV whose items are of these kinds."""
    if "," not in text and '"' not in text and text.isprintable() and text.strip():
        return [text if any(kind.keeps_spaces for kind in kinds) else text.strip()]
    from flagkit.formats import csv

    items = csv.split(text, brackets=any(kind.has_brackets for kind in kinds))

    last, is_quoted = items[-1]
    if len(items) > 1 and not is_quoted and not last.strip() and not location.verbatim:
        # Helm's `range` leaves this comma. An empty item can mean "every namespace".
        location.warn('the comma at the end is ignored; for an empty last item, write ""')
        items.pop()

    if any(kind.has_brackets for kind in kinds) and any(not (q or i.strip()) for i, q in items):
        raise ValueError(
            'has a blank item, which would match everything; write "" if that is meant'
        )
    is_split_here = any(not (a or b) for (_, a), (_, b) in itertools.pairwise(items))
    if is_split_here and any(kind.has_commas for kind in kinds):
        raise ValueError(
            "is ambiguous, since a comma may join terms or separate items; "
            'put each item in quotes, as in "a=1,b=2" or "a=1","b=2", or repeat the flag'
        )
    if is_split_here and '"' not in text and not location.verbatim:
        for password in passwords_before_hosts(text):
            if "," in password.partition("@")[0]:
                raise ValueError("has a comma in a URL's password; put that item in quotes")

    if any(kind.keeps_spaces for kind in kinds):
        return [i if quoted or at == 0 else i.lstrip() for at, (i, quoted) in enumerate(items)]
    return [item if quoted else item.strip() for item, quoted in items]


def warn_of_other_separators(text: str, separator: str, noun: str, location: Location) -> None:
    """Other programs split at spaces or semicolons. But one item may hold those too.

    `separator` is the pattern of such a place. A comma or a quote shows that CSV was meant.
    """
    if location.verbatim or "," in text or '"' in text or not (" " in text or ";" in text):
        return
    if re.search(separator, text.strip()):
        location.warn(
            f"is read as one {noun}; put commas between several, "
            f'or put double quotes around it, as in "a b", if it is one'
        )


class List(Compound):
    """A list, tuple or set. `items` has one kind, or one for each place in a `fixed` tuple."""

    shape = list
    can_be_empty = True
    aspects = ("length",)

    def __init__(self, make: Callable[[Any], Any], items: list[Kind], fixed: bool = False) -> None:
        self.make = make
        self.items = items
        self.fixed = fixed
        self.secret = any(item.secret for item in items)
        self.is_text = any(item.is_text for item in items)
        self.must_exist = any(item.must_exist for item in items)
        self.has_short_form = all(item.flat for item in items)
        names = ", ".join(item.name for item in items)
        self.name = f"({names})" if fixed else f"list of {names}"

    def shown(self) -> Kind:
        return self.but(is_shown=True, items=[item.shown() for item in self.items])

    def parts(self) -> Iterable[Kind]:
        return self.items

    def holds(self, value: object) -> bool:
        return isinstance(value, (list, tuple, set, frozenset))

    def _with_kinds(self, items: Iterable[Any]) -> Iterator[tuple[Any, Kind]]:
        return zip(items, itertools.cycle(self.items))

    def split(self, text: str, location: Location) -> Node:
        reads_any_text = self.items[0].identity in ("str", "Path")
        if reads_any_text and not self.fixed:
            warn_of_other_separators(text, r"[^ \t;][ \t;]+[^ \t;]", "item", location)
        return self.of_items(split_items(text, self.items, location))

    def of_items(self, items: list[str]) -> Node:
        return Node([Node(item) for item in items])

    def convert(self, node: Node, location: Location) -> Any | Failed:
        nodes = self.unpack(node, location)
        if nodes is FAILED:
            return FAILED
        if self.fixed and len(nodes) != len(self.items):
            return location.fail(f"expected {self.name}, but found {count(len(nodes), 'item')}")
        values = [
            kind.read(item, location.item(at, item.line))
            for at, (item, kind) in enumerate(self._with_kinds(nodes))
        ]
        if any_failed(values):
            return FAILED
        if location.context.is_strict and self._is_set_to_the_server():
            seen = set()
            for at, value in enumerate(values):
                if value in seen:
                    repeat = location.item(at, nodes[at].line)
                    return repeat.fail("repeats an earlier item, which the API server refuses")
                seen.add(value)
        try:
            return self.make(values)
        except TypeError as error:
            return location.fail(f"cannot be a set: {error}")

    def _is_set_to_the_server(self) -> bool:
        """A CRD marks a list as a set only where equal values are always written alike."""
        item = self.items[0]
        is_plain = item.identity in ("str", "int", "choice") and not item.optional
        return self.make in (set, frozenset) and is_plain

    def add(self, values: list[Any]) -> Any:
        return values[-1] if self.fixed else self.make(itertools.chain.from_iterable(values))

    def fault(self, value: Any) -> str | None:
        for item, kind in self._with_kinds(value) if self.holds(value) else ():
            if fault := kind.fault(item):
                return f"has an item that {fault}"
        return super().fault(value)

    def fresh(self, default: Any, expand: Expand) -> Any:
        if type(default) not in (list, tuple, set, frozenset):
            return super().fresh(default, expand)
        return type(default)([kind.fresh(item, expand) for item, kind in self._with_kinds(default)])

    def paths_in(self, value: Any) -> Iterator[Any]:
        for item, kind in self._with_kinds(value) if self.holds(value) else ():
            yield from kind.paths_in(item)

    def _in_order(self, value: Any) -> Iterator[tuple[Any, Kind]]:
        if isinstance(value, (set, frozenset)):
            value = sorted(value, key=self.items[0].text)  # A set's own order differs by process.
        return self._with_kinds(value)

    def unconvert(self, value: Any, style: Style) -> Any:
        return [kind.write(item, style) for item, kind in self._in_order(value)]

    def text(self, value: Any, style: Style = FOR_PEOPLE) -> str:
        is_short = self.has_short_form and self.splits and self.holds(value) and value
        if not is_short or any(item is None for item in value):
            return super().text(value, style)
        from flagkit.formats import csv

        texts = (kind.text(item, style) for item, kind in self._in_order(value))
        return csv.join(texts, quote_all=any(kind.has_commas for kind in self.items))

    def describe_form(self) -> TypeInfo:
        items = [item.describe() for item in self.items]
        form: Literal["tuple", "list"] = "tuple" if self.fixed else "list"
        info: TypeInfo = {"form": form, "name": self.name, "items": items}
        if self.make in (set, frozenset):
            info["unique"] = True
        return info
