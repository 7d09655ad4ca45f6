"""JSON, in a file or as a value's text, as nodes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from flagkit.base import limits
from flagkit.formats import (
    TOO_MANY,
    Malformed,
    Node,
    number_node,
    repeated_key,
    to_nodes,
    too_deep,
)
from flagkit.formats.repeats import RepeatingTable, repeated
from flagkit.formats.syntax_errors import syntax_error


def parse_json(text: str, repeats: list[Malformed], private: bool = False) -> Node:
    """Return the one JSON value in the text.

    A repeated key is added to `repeats`, and parsing goes on. With `private`, it is not named.
    """

    def table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for key, value in pairs:
            if key in entries and len(repeats) < limits.PROBLEMS_SHOWN:
                repeats.append(repeated_key(None if private else key))
            entries[key] = value
        return entries

    def refuse_constant(name: str) -> None:
        raise Malformed("is not valid JSON: NaN and Infinity are not JSON numbers")

    # Count commas and brackets before parsing. If there are too many, count again without the ones
    # that are inside strings.
    if (
        _fewest_values(text) > limits.VALUES
        and _fewest_values(_without_strings(text)) > limits.VALUES
    ):
        raise Malformed(TOO_MANY)
    try:
        data = json.loads(
            text,
            object_pairs_hook=table,
            parse_int=number_node,
            parse_float=number_node,
            parse_constant=refuse_constant,
        )
    except json.JSONDecodeError as error:
        raise syntax_error("JSON", text, error.msg, error.lineno, error.colno) from None
    except RecursionError:
        raise too_deep() from None
    return to_nodes(data)


def parse_json_stream(text: str, depth: int) -> Iterator[Node]:
    """Yield each of several JSON values in a row. Text that is not that raises JSONDecodeError."""
    # A stream may hold a large list of resources, but each value needs a comma or a bracket.
    if _fewest_values(text) > 4 * limits.VALUES:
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
            raise too_deep(depth) from None
        root = to_nodes(data, max_depth=depth)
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


def _fewest_values(text: str) -> int:
    """Estimate from below how many values the text holds, without parsing it."""
    return max(text.count(","), text.count("[") + text.count("{"))


def _without_strings(text: str) -> str:
    without_escapes = text.replace("\\\\", "").replace('\\"', "")
    # Each quote that is left opens or closes a string, so every second piece is outside them.
    return "".join(without_escapes.split('"')[::2])
