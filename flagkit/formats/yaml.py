"""YAML, as nodes. It is built from the parser's events, which keep each value's text and line."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterator
from typing import Any

import yaml
from yaml import MappingEndEvent, ScalarEvent, SequenceEndEvent

from flagkit.base import MAX_ALIAS_CHARACTERS, MAX_DEPTH, MAX_PROBLEMS_SHOWN, MAX_VALUES, MIB
from flagkit.formats import (
    BARE,
    BLANK,
    BLOCK,
    QUOTED,
    TOO_MANY,
    Malformed,
    Node,
    NodeStyle,
    repeated_key,
    syntax_error,
    too_deep,
)

# The parser in C is much faster, but PyYAML may be installed without it.
_Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

_CORE = "tag:yaml.org,2002:"
_STYLES: dict[str | None, NodeStyle] = {
    **dict.fromkeys((None, ""), BARE),
    **dict.fromkeys("'\"", QUOTED),
    **dict.fromkeys("|>", BLOCK),
}
_SCALAR_TAGS: dict[str, NodeStyle] = {
    **dict.fromkeys(("!", _CORE + "str"), QUOTED),
    **{_CORE + name: BARE for name in ("int", "float", "bool", "null")},
}
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_QUOTE_IT = "put the value in quotes if it is text"

# A `<<` in a table: how many keys come before it, its line, and the entries that it gives.
Merge = tuple[int, int, dict[str, Node]]


def parse_yaml(text: str, repeats: list[Malformed], private: bool) -> Node:
    """Return the file's one document.

    A repeated key is added to `repeats`, and parsing goes on. With `private`, no key is named.
    """
    root = Node(None)
    for document in documents_in(text, EventReader(repeats, private, MAX_DEPTH)):
        if root.value is not None:
            raise Malformed("holds a second document; put it in a file of its own", document.line)
        root = document
    return root


def documents_in(text: str, reader: EventReader) -> Iterator[Node]:
    """Yield each document that has content.

    The limits apply to each document. The values that aliases make are counted over the whole file.
    """
    try:
        reader.next_event = _Parser(text).get_event
        while event := reader.next_event():
            if type(event) is yaml.DocumentStartEvent:
                root = reader.document()
                if root.value is not None:
                    yield root
    except yaml.MarkedYAMLError as error:
        mark: Any = error.problem_mark or error.context_mark
        reason = error.problem or ""
        if "nesting depth" in reason:  # libyaml reads ahead, and may reach its own limit first.
            raise too_deep(reader.max_depth, mark.line + 1) from None
        raise syntax_error("YAML", text, reason, mark.line + 1, mark.column + 1) from None
    except (yaml.YAMLError, UnicodeError):
        raise Malformed("is not valid YAML: it holds a control character") from None


class EventReader:
    """Builds nodes from the parser's events, and counts them against the limits.

    An alias shares its anchor's nodes, but it is counted as if it were a copy.
    """

    allows_blank_anchors = False
    allows_other_tags = False
    bare_key: Callable[[str], str] | None = None

    def __init__(self, repeats: list[Malformed], private: bool, depth: int) -> None:
        self.next_event: Any = None
        self.repeats = repeats
        self.private = private
        self.max_depth = depth
        # Each anchor's node, with its count of values, its count of characters and its height.
        self.anchors: dict[str, tuple[Node, int, int, int]] = {}
        self.values = 0
        self.aliased = 0  # The values that aliases have made, in all documents so far.
        self.characters = 0
        self.deepest = 0  # The greatest depth so far. It gives an anchor's height.

    def document(self) -> Node:
        self.anchors.clear()
        self.values = self.aliased
        return self.node(self.next_event(), 1)

    def node(self, event: Any, depth: int, line: int | None = None) -> Node:
        """Read one value.

        For a table's entry, `line` is the key's, since the value may be below.
        """
        line = line or event.start_mark.line + 1
        if event.anchor is not None:
            if type(event) is yaml.AliasEvent:
                return self._alias(event, depth, line)
            return self._anchored(event, depth, line)
        self.values += 1
        if self.values > MAX_VALUES:
            raise Malformed(TOO_MANY, line)
        if type(event) is not ScalarEvent:
            return self._collection(event, depth, line)
        return self._scalar(event, line)

    def _scalar(self, event: Any, line: int) -> Node:
        text = event.value
        self.characters += len(text)
        style = _STYLES[event.style]
        if event.tag:
            style = self._style_of_tag(event.tag, line)
            if event.tag == _CORE + "binary":
                text = base64.b64decode(text).decode(errors="replace")
        if style is BARE and text in _NULLS:
            return Node(None, BARE if text else BLANK, line)
        return Node(text, style, line)

    def _style_of_tag(self, tag: str, line: int) -> NodeStyle:
        if tag in _SCALAR_TAGS:
            return _SCALAR_TAGS[tag]
        self._check_other_tag(line)
        return QUOTED

    def _check_other_tag(self, line: int) -> None:
        if not self.allows_other_tags:
            raise Malformed(f"a YAML tag (!) is not supported; {_QUOTE_IT}", line)

    def _anchored(self, event: Any, depth: int, line: int) -> Node:
        """Read a value that has an anchor, and note its size for the aliases that follow."""
        anchor = event.anchor
        event.anchor = None  # Now `node` reads it as any other value.
        self.anchors.pop(anchor, None)  # An anchor must not contain an alias of itself.
        values, characters, deepest = self.values, self.characters, self.deepest
        self.deepest = depth - 1
        node = self.node(event, depth, line)
        # `password: &x7` was meant as text, and not as a blank.
        if node.style is BLANK and not self.allows_blank_anchors:
            raise Malformed(f"an anchor (&) has no value after it; {_QUOTE_IT}", line)
        height = self.deepest - (depth - 1)
        self.anchors[anchor] = (node, self.values - values, self.characters - characters, height)
        self.deepest = max(deepest, self.deepest)
        return node

    def _alias(self, event: Any, depth: int, line: int) -> Node:
        if event.anchor not in self.anchors:
            message = f"an alias (*) refers to no anchor that ends before it; {_QUOTE_IT}"
            raise Malformed(message, line)
        node, values, characters, height = self.anchors[event.anchor]
        self.values += values
        self.aliased += values
        self.characters += characters
        self._reach(depth - 1 + height, line)
        if self.values > MAX_VALUES:
            raise Malformed(TOO_MANY, line)
        if self.characters > MAX_ALIAS_CHARACTERS:
            size = MAX_ALIAS_CHARACTERS // MIB
            raise Malformed(f"its aliases expand to more than the limit of {size} MiB", line)
        return Node(node.value, node.style, line)

    def _reach(self, depth: int, line: int) -> None:
        if depth > self.max_depth:
            raise too_deep(self.max_depth, line)
        self.deepest = max(self.deepest, depth)

    def _collection(self, event: Any, depth: int, line: int) -> Node:
        if event.tag and event.tag not in (_CORE + "map", _CORE + "seq"):
            self._check_other_tag(line)
        if depth > self.deepest:
            self._reach(depth, line)
        if type(event) is yaml.MappingStartEvent:
            return Node(self._table(depth + 1), BARE, line)
        items = []
        while type(event := self.next_event()) is not SequenceEndEvent:
            items.append(self.node(event, depth + 1))
        return Node(items, BARE, line)

    def _table(self, depth: int) -> dict[str, Node]:
        # Lists grow faster than a dict does, so a table that is too large is refused sooner.
        keys: list[str] = []
        nodes: list[Node] = []
        merges: list[Merge] = []
        while type(event := self.next_event()) is not MappingEndEvent:
            line = event.start_mark.line + 1
            key = self._key(event, depth, line)
            node = self.node(self.next_event(), depth, line)
            if key == "<<" and type(event) is ScalarEvent and not event.style:
                merges.append((len(keys), line, _merged_tables(node, line)))
            else:
                keys.append(key)
                nodes.append(node)
        return self._join(keys, nodes, merges)

    def _key(self, event: Any, depth: int, line: int) -> str:
        if type(event) is ScalarEvent and not (event.anchor or event.tag):
            text: str = event.value
            self.characters += len(text)
            if self.bare_key and not event.style:
                return self.bare_key(text)
            return text
        value = self.node(event, depth).value
        if not isinstance(value, str):
            raise Malformed("a key is not text; is this an unrendered {{ template }}?", line)
        return value

    def _join(self, keys: list[str], nodes: list[Node], merges: list[Merge]) -> dict[str, Node]:
        """Make a table of its own entries and its `<<` entries. Its own win."""
        if len(merges) > 1:  # YAML readers disagree on which of the two would win.
            lines = [line for _, line, _ in merges]
            raise Malformed(
                f"<< is given twice, on lines {lines[0]} and {lines[1]}; "
                "write <<: [*a, *b], in which the first wins",
                lines[1],
            )
        table: dict[str, Node] = {}
        for key, node in zip(keys, nodes, strict=True):
            if key in table and len(self.repeats) < MAX_PROBLEMS_SHOWN:
                first = table[key].line
                self.repeats.append(repeated_key(None if self.private else key, first, node.line))
            table[key] = node
        if not merges:
            return table
        _, _, merged = merges[0]
        for key, node in table.items():
            # A key with nothing after it does not hide what the `<<` gives.
            if node.style is not BLANK or key not in merged:
                merged[key] = node
        return merged


def _merged_tables(node: Node, line: int) -> dict[str, Node]:
    """Return the entries that one `<<` gives. Of a list of tables, the first wins."""
    merged: dict[str, Node] = {}
    tables = node.value if isinstance(node.value, list) else [node]
    for table in tables:
        if not isinstance(table.value, dict):
            raise Malformed("<< takes a table, or a list of tables", line)
        for key, item in table.value.items():
            merged.setdefault(key, item)
    return merged
