"""Data with no declared type, as in `dict[str, Any]`."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from flagkit.base.location import FAILED, Location
from flagkit.base.text import quote
from flagkit.formats import BARE, BLANK, BLOCK, QUOTED, Node
from flagkit.formats.go import check_length
from flagkit.kinds import Kind, any_failed
from flagkit.kinds.scalars import refuses_template, warn_of_shell_variable
from flagkit.values.freeform import copy_data, patch_in_place

# These are the words and the numbers of YAML 1.2's core schema.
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


def untyped_value(written: str, node: Node) -> Any:
    """Return the value of a single node's text, with the type that its spelling gives it."""
    if node.style in (QUOTED, BLOCK):
        return written
    if written in _WORDS:
        return _WORDS[written]
    text = written
    if node.style is not BARE:  # Turn TOML's spellings into YAML's.
        text = re.sub("[-+]?nan", ".nan", text.replace("_", "").replace("inf", ".inf"))
    match = _NUMBER.fullmatch(text)
    if not match:
        return written
    check_length(text)
    if match["decimal"]:
        return int(text, 10)
    if match["based"]:
        return int(text, 0)
    if match["special"]:
        return float(text.replace(".", ""))
    if not math.isinf(float(text)):
        return float(text)
    if node.style is BARE:
        return written  # Helm leaves a commit such as 52e1234 unquoted, as Go reads it as text.
    raise ValueError(f"{quote(text)} is too large for a number; put it in quotes if it is text")


class Free(Kind[Any]):
    form = "any"
    name = "any"
    is_text = True

    def shown_parts(self, node: Node) -> Iterable[tuple[Kind, Node]] | None:
        if isinstance(node.value, dict):
            return [(self, item) for key, item in node.value.items() if not self.hides_entry(key)]
        if isinstance(node.value, list):
            return [(self, item) for item in node.value]
        return None

    def read(self, node: Node, location: Location) -> Any:
        return self.convert(node, location)  # Null is a value like any other.

    def convert(self, node: Node, location: Location) -> Any:
        if isinstance(node.value, dict):
            table = {}
            for key, item in node.value.items():
                if item.style is not BLANK:
                    private = location.context.dialect.hides_by_name and self.hides_entry(key)
                    table[key] = self.convert(item, location.entry(key, item.line, private))
            return FAILED if any_failed(table.values()) else table
        if isinstance(node.value, list):
            items = []
            for at, item in enumerate(node.value):
                items.append(self.convert(item, location.item(at, item.line)))
            return FAILED if any_failed(items) else items
        if node.value is None:
            return None
        if refuses_template(node.value, location):
            return FAILED
        warn_of_shell_variable(node.value, location)
        if location.private:
            location.context.report.secrets.add(node.value)
        try:
            value = self.single_value(node.value, node)
        except ValueError as error:
            return location.fail("the number is too large" if location.private else str(error))
        if isinstance(value, float):
            refusal = location.context.dialect.refusal_of_float(value)
            if refusal:
                return location.fail(refusal)
        return value

    def single_value(self, text: str, node: Node) -> Any:
        return untyped_value(text, node)

    def apply(self, base: Any, patches: Sequence[Any], location: Location) -> Any:
        data = copy_data(base)
        for patch in patches:
            data = patch_in_place(data, patch)
        return data
