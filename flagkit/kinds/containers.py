"""Lists, and what all values with parts share."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from flagkit.base import limits
from flagkit.base.location import FAILED, Failed, Location
from flagkit.base.redaction import hide_passwords, passwords_before_hosts
from flagkit.base.text import count
from flagkit.formats import BARE, TOO_MANY, Malformed, Node, csv
from flagkit.kinds import Expand, Kind, Value, any_failed
from flagkit.kinds.leftovers import refuses_template


class Compound(Kind[Value]):
    """A value with parts. In a file it is a list or a table. As text it is JSON, or CSV."""

    flat = False
    shape: type = dict
    has_short_form = False  # As text, it can be written without JSON.

    def unpack(self, node: Node, location: Location) -> Any | Failed:
        """Return the node's list or dict of nodes, whichever is this kind's `shape`."""
        text = node.value
        if isinstance(text, str) and location.context.dialect.reads_tables_from_text:
            try:
                unpacked = self._from_text(text, node, location)
            except ValueError as error:
                if refuses_template(text, location):
                    return FAILED
                # Text that was meant for an object may hold one of its secrets.
                subject = location.show(text) if self.has_short_form else "the value"
                return location.fail(f"{subject} {error}")
            if unpacked is FAILED:
                return FAILED
            node = unpacked
        if isinstance(node.value, self.shape):
            return node.value
        return self.wrong_shape(node, location)

    def _from_text(self, text: str, node: Node, location: Location) -> Node | Failed:
        if not self.splits and location.kind == "flag" and node.style is BARE:
            return self.of_items([text])
        if self.separator:
            return self._from_separated(text, location)
        if not self.splits:
            return self.of_items(_lines(text))
        if not text and self.can_be_empty:
            return Node(self.shape())
        if not self.has_short_form or self._is_meant_as_json(text.strip()):
            return self._from_json(text, location)
        if text.count(",") > limits.VALUES:
            raise ValueError(TOO_MANY)
        if refuses_template(text, location):
            return FAILED
        return self.split(text, location)

    def _from_separated(self, text: str, location: Location) -> Node | Failed:
        """Read text that has the author's separator. Quotes and brackets mean nothing in it."""
        if refuses_template(text, location):
            return FAILED
        items = split_at(self.separator, text)
        if len(items) > limits.VALUES:
            raise ValueError(TOO_MANY)
        if location.verbatim:
            return self.of_items(items)
        # The halves of a URL would no longer be seen to hold a password, and would be shown.
        if _cuts_a_password(self.separator, text):
            raise ValueError(
                "may hold a password that the separator would cut in two; give it as a "
                f"{'list' if self.shape is list else 'table'} in a config file"
            )
        if self._is_meant_as_json(text.strip()):
            between = "white space" if self.separator == " " else repr(self.separator)
            location.warn(f"the brackets are part of the value; put only {between} between items")
        if len(items) > 1 and not items[-1].strip():
            # Helm's `range` leaves this one. An empty item can mean "every namespace".
            location.warn("the separator at the end is ignored")
            items.pop()
        return self.of_items(items)

    def _from_json(self, text: str, location: Location) -> Node:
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
        holds_patterns = self.shape is list and any(kind.keeps_spaces for kind in self.parts())
        if holds_patterns and text != "[]" and '"' not in text and " " not in text:
            return False
        return _is_bracketed(text, self.shape)

    def split(self, text: str, location: Location) -> Node:
        """Read the short form. A ValueError's message completes a sentence about the text."""
        raise NotImplementedError

    def of_items(self, items: list[str]) -> Node:
        """Return the list or the table that has these items."""
        raise NotImplementedError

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


def _is_bracketed(text: str, shape: type) -> bool:
    """True for JSON, and for a Go template's `[a b]`. False for `[::1]:80,[::2]`."""
    if text.startswith(('["', "[{", '{"')):
        return True
    opening, closing = ("{", "}") if shape is dict and text.startswith("{") else ("[", "]")
    if not (text.startswith(opening) and text.endswith(closing)):
        return False
    if text[1:].lstrip().startswith(('"', "{", "[")):
        return True
    # The first bracket must be the one that the last character closes.
    depth = 0
    for character in text[:-1]:
        if character == opening:
            depth += 1
        elif character == closing:
            depth -= 1
        if depth == 0:
            return False
    return True


def split_at(separator: str, text: str) -> list[str]:
    """Split text at an author's separator. A space stands for any run of white space."""
    if separator == " ":
        return text.split()
    return text.split(separator) if text else []


def _cuts_a_password(separator: str, text: str) -> bool:
    """Say whether the items, each masked by itself, would show what the whole text hides."""
    hidden = hide_passwords(text)
    if hidden == text:
        return False
    return split_at(separator, hidden) != list(map(hide_passwords, split_at(separator, text)))


def _lines(text: str) -> list[str]:
    if text.count("\n") > limits.VALUES:
        raise ValueError(TOO_MANY)
    return [line.removesuffix("\r") for line in text.split("\n") if line.strip()]


def split_items(text: str, kinds: Sequence[Kind], location: Location) -> list[str]:
    """Split CSV whose items are of these kinds."""
    has_brackets = any(kind.has_brackets for kind in kinds)
    items = csv.split(text, brackets=has_brackets)

    if len(items) > 1 and _is_blank(*items[-1]) and not location.verbatim:
        # Helm's `range` leaves this comma. An empty item can mean "every namespace".
        location.warn('the comma at the end is ignored; for an empty last item, write ""')
        items.pop()
    if has_brackets and any(_is_blank(item, is_quoted) for item, is_quoted in items):
        raise ValueError(
            'has a blank item, which would match everything; write "" if that is meant'
        )
    quoted = [is_quoted for _, is_quoted in items]
    if (False, False) in itertools.pairwise(quoted):
        _refuse_doubtful_comma(text, kinds, location)

    keeps_spaces = any(kind.keeps_spaces for kind in kinds)
    texts: list[str] = []
    for item, is_quoted in items:
        if is_quoted or (keeps_spaces and not texts):
            texts.append(item)
        elif keeps_spaces:
            texts.append(item.lstrip())  # The space after a comma is no part of the item.
        else:
            texts.append(item.strip())
    return texts


def _is_blank(item: str, is_quoted: bool) -> bool:
    return not is_quoted and not item.strip()


def _refuse_doubtful_comma(text: str, kinds: Sequence[Kind], location: Location) -> None:
    """A comma stands between two items that have no quotes. It may belong inside one item."""
    if any(kind.has_commas for kind in kinds):
        raise ValueError(
            "is ambiguous, since a comma may join terms or separate items; "
            'put each item in quotes, as in "a=1,b=2" or "a=1","b=2", or repeat the flag'
        )
    if '"' in text or location.verbatim:
        return
    if any("," in password.partition("@")[0] for password in passwords_before_hosts(text)):
        raise ValueError("has a comma in a URL's password; put that item in quotes")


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

    def split(self, text: str, location: Location) -> Node:
        reads_any_text = self.items[0].identity in ("str", "Path")
        if reads_any_text and not self.fixed:
            warn_of_other_separators(text, r"[^ \t;][ \t;]+[^ \t;]", "item", location)
        return self.of_items(split_items(text, self.items, location))

    def of_items(self, items: list[str]) -> Node:
        return Node([Node(item) for item in items])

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
