"""YAML and JSON as kubectl reads them, which is more than a config file may hold.

A manifest may give a key twice. kubectl keeps the last, and a `RepeatingTable` remembers the loss.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from flagkit.base import MAX_VALUES
from flagkit.formats import (
    TOO_MANY,
    Malformed,
    Node,
    number_node,
    to_nodes,
    too_deep,
)
from flagkit.formats.json import fewest_values
from flagkit.formats.yaml import EventReader, Merge, documents_in


def parse_as_kubectl(text: str, max_depth: int, bare_key: Callable[[str], str]) -> Iterator[Node]:
    """Yield each document. What a config file may not hold is settled as kubectl settles it.

    `bare_key` gives the text that kubectl makes of a key without quotes, such as `true` of `on`.
    """
    # This reader keeps repeated keys in its tables, so it words no problem about them.
    reader = _KubectlReader(repeats=[], private=True, depth=max_depth)
    reader.bare_key = bare_key
    return documents_in(text, reader)


class _KubectlReader(EventReader):
    """Reads a manifest, in which kubectl accepts more than a config file may hold."""

    allows_blank_anchors = True
    allows_other_tags = True

    def _join(self, keys: list[str], nodes: list[Node], merges: list[Merge]) -> dict[str, Node]:
        """Whatever is written last wins, be it a repeated key or a `<<`."""
        table: dict[str, Node] = {}
        start = 0
        for end, _, merged in merges:
            table.update(zip(keys[start:end], nodes[start:end], strict=True))
            table.update(merged)
            start = end
        table.update(zip(keys[start:], nodes[start:], strict=True))
        if len(set(keys)) < len(keys):
            return RepeatingTable(table, repeated(keys))
        return table


def parse_json_stream(text: str, max_depth: int) -> Iterator[Node]:
    """Yield each of several JSON values in a row. Text that is not that raises JSONDecodeError."""
    # A stream may hold a large list of resources, but each value needs a comma or a bracket.
    if fewest_values(text) > 4 * MAX_VALUES:
        raise Malformed(TOO_MANY)
    has_repeats = False

    def table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal has_repeats
        entries = dict(pairs)
        if len(entries) == len(pairs):
            return entries
        has_repeats = True
        return RepeatingTable(entries, repeated(key for key, _ in pairs))

    decoder = json.JSONDecoder(
        object_pairs_hook=table, parse_int=number_node, parse_float=number_node
    )
    next_value = re.compile(r"\S")
    at = 0
    while found := next_value.search(text, at):
        try:
            data, at = decoder.raw_decode(text, found.start())
        except RecursionError:
            raise too_deep(max_depth) from None
        root = to_nodes(data, max_depth=max_depth)
        if has_repeats:
            _keep_repeats(data, root)
        yield root


def _keep_repeats(data: Any, node: Node) -> None:
    """`to_nodes` makes plain tables. Put back what the data's tables know of repeated keys."""
    if isinstance(node.value, list):
        for item, inner in zip(data, node.value, strict=True):
            _keep_repeats(item, inner)
    elif isinstance(node.value, dict):
        for key, inner in node.value.items():
            _keep_repeats(data[key], inner)
        if isinstance(data, RepeatingTable):
            node.value = RepeatingTable(node.value, data.repeated)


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
