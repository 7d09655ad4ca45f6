"""Data with no declared type, as in `dict[str, Any]`."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from flagkit.base.location import FAILED, Failed, Location
from flagkit.base.text import quote
from flagkit.formats import BARE, BLANK, BLOCK, QUOTED, Node
from flagkit.formats.numbers import check_length
from flagkit.kinds import (
    Kind,
    Style,
    Unwritable,
    any_failed,
    refuses_template,
    warn_of_shell_variable,
)
from flagkit.values.freeform import copy_data, patch_in_place

if TYPE_CHECKING:
    from flagkit.describe.type_info import TypeInfo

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
    if match["decimal"] or match["based"]:
        return int(text, 0 if match["based"] else 10)
    if match["special"]:
        return float(text.replace(".", ""))
    if not math.isinf(float(text)):
        return float(text)
    if node.style is BARE:
        return written  # Helm leaves a commit such as 52e1234 unquoted, as Go reads it as text.
    raise ValueError(f"{quote(text)} is too large for a number; put it in quotes if it is text")


class Free(Kind):
    name = "any"
    is_text = True

    @property
    def holds_null(self) -> bool:
        return True

    def read(self, node: Node, location: Location) -> Any | Failed:
        return self.convert(node, location)  # Null is a value like any other.

    def convert(self, node: Node, location: Location) -> Any | Failed:
        if isinstance(node.value, dict):
            table = {}
            for key, item in node.value.items():
                if item.style is not BLANK:
                    private = self.hides_entry(key) and not location.context.is_resource
                    table[key] = self.convert(item, location.entry(key, item.line, private))
            return FAILED if any_failed(table.values()) else table
        if isinstance(node.value, list):
            items = [self.convert(n, location.item(at, n.line)) for at, n in enumerate(node.value)]
            return FAILED if any_failed(items) else items
        if node.value is None:
            return None
        if refuses_template(node.value, location):
            return FAILED
        warn_of_shell_variable(node.value, location)
        if location.private:
            location.context.report.secrets.add(node.value)
        try:
            return self.single_value(node.value, node)
        except ValueError as error:
            return location.fail("the number is too large" if location.private else str(error))

    def single_value(self, text: str, node: Node) -> Any:
        return untyped_value(text, node)

    def apply(self, base: Any, patches: Sequence[Any], location: Location) -> Any | Failed:
        data = copy_data(base)
        for patch in patches:
            data = patch_in_place(data, patch)
        return data

    def unconvert(self, value: Any, style: Style) -> Any:
        if isinstance(value, Mapping):
            return {
                self.write(str(key), style): self.write_entry(key, self.write(item, style), style)
                for key, item in value.items()
            }
        if isinstance(value, (list, tuple)):
            return [self.write(item, style) for item in value]
        if type(value) in (str, int, float, bool):
            return value
        if style.must_load_back:
            raise Unwritable(f"it holds a {type(value).__name__}, which is not plain data")
        return repr(value)

    def write_patch(self, base: Any, value: Any, style: Style) -> Any:
        if not (isinstance(base, Mapping) and isinstance(value, Mapping)):
            return self.write(value, style)
        patch = {}
        for key, item in value.items():
            if item is not None:  # A None can only have come from the default. Null deletes it.
                data = self.write_patch(base.get(key), item, style)
                patch[self.write(str(key), style)] = self.write_entry(key, data, style)
        return patch | {str(key): None for key in base if key not in value}

    def describe_form(self) -> TypeInfo:
        return {"form": "any", "name": self.name}
