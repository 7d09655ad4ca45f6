"""JSON, in a file or as a value's text, as nodes."""

from __future__ import annotations

import json
from typing import Any

from flagkit.base import MAX_PROBLEMS_SHOWN, MAX_VALUES
from flagkit.formats import (
    TOO_MANY,
    Malformed,
    Node,
    number_node,
    repeated_key,
    syntax_error,
    to_nodes,
    too_deep,
)


def parse_json(text: str, repeats: list[Malformed], private: bool = False) -> Node:
    """Return the one JSON value in the text.

    A repeated key is added to `repeats`, and parsing goes on. With `private`, it is not named.
    """

    def table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for key, value in pairs:
            if key in entries and len(repeats) < MAX_PROBLEMS_SHOWN:
                repeats.append(repeated_key(None if private else key))
            entries[key] = value
        return entries

    def refuse_constant(name: str) -> None:
        raise Malformed("is not valid JSON: NaN and Infinity are not JSON numbers")

    # Count commas and brackets before parsing. If there are too many, count again without the ones
    # that are inside strings.
    if fewest_values(text) > MAX_VALUES and fewest_values(_without_strings(text)) > MAX_VALUES:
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


def fewest_values(text: str) -> int:
    """Estimate from below how many values the text holds, without parsing it."""
    return max(text.count(","), text.count("[") + text.count("{"))


def _without_strings(text: str) -> str:
    without_escapes = text.replace("\\\\", "").replace('\\"', "")
    # Each quote that is left opens or closes a string, so every second piece is outside them.
    return "".join(without_escapes.split('"')[::2])
