"""Data with no declared type, as in `dict[str, Any]`, and RFC 7386 merge patches of it."""

from __future__ import annotations

import copy
import re
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import NOTHING

from flagkit.base.location import FAILED, Location
from flagkit.base.text import quote
from flagkit.formats.node import BARE, BLANK, QUOTED, Node
from flagkit.kinds.kind import Kind, Patch, Style
from flagkit.values.numbers import check_length

# YAML 1.2's core schema.
_WORDS: dict[str, Any] = {
    **dict.fromkeys(("null", "Null", "NULL", "~")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]+)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|(?P<float>[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?)"
    r"|(?P<special>[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))"
)


def merge_patch(base: Any, patch: Any) -> Any:
    """Apply a JSON merge patch (RFC 7386). The result shares nothing with the arguments."""
    if not isinstance(patch, Mapping):
        return copy.deepcopy(patch)
    below = base if isinstance(base, Mapping) else {}
    return {
        key: merge_patch(below.get(key), patch[key]) if key in patch else copy.deepcopy(below[key])
        for key in {**below, **patch}
        if patch.get(key, NOTHING) is not None
    }


def core_value(node: Node) -> Any:
    """A scalar, typed by how it was written."""
    text = node.value
    if text is None or node.style is QUOTED:
        return text
    if text in _WORDS:
        return _WORDS[text]
    if node.style is not BARE:  # TOML's own spellings
        text = text.replace("_", "").replace("inf", ".inf").replace("nan", ".nan")
    match = _NUMBER.fullmatch(text)
    if not match:
        return node.value
    check_length(text)
    if match["decimal"] or match["based"]:
        return int(text, 0 if match["based"] else 10)
    if match["special"]:
        return float(text.replace(".", ""))
    if float(text) in (float("inf"), float("-inf")):
        raise ValueError(f"{quote(text)} is too large for a number; put it in quotes if it is text")
    return float(text)


class Free(Kind):
    name = "any"

    def read(self, node: Node, place: Location) -> Any:
        before = len(place.run.problems)
        value = self.convert(node, place)
        return value if len(place.run.problems) == before else FAILED

    def convert(self, node: Node, place: Location) -> Any:
        if isinstance(node.value, dict):
            return {
                key: self.convert(item, place.entry(key, item.line))
                for key, item in node.value.items()
                if item.style is not BLANK
            }
        if isinstance(node.value, list):
            return [
                self.convert(item, place.item(at, item.line)) for at, item in enumerate(node.value)
            ]
        if node.value is None or self.refuses_template(node.value, place):
            return None
        if place.private:
            place.run.secrets.add(node.value)
        try:
            return core_value(node)
        except ValueError as error:
            return place.fail("the number is too large" if place.private else str(error))

    def merge(self, base: Any, patches: Sequence[Patch]) -> Any:
        values = [self.read(node, place) for node, place in patches]
        if any(value is FAILED for value in values):
            return FAILED
        for value in values:
            base = merge_patch(base, value)
        return base

    def unconvert(self, value: Any, style: Style) -> Any:
        if isinstance(value, Mapping):
            return {str(key): self.write(item, style) for key, item in value.items()}
        if isinstance(value, (list, tuple)):
            return [self.write(item, style) for item in value]
        return value if type(value) in (str, int, float, bool) else repr(value)
