"""Text to nodes and back: YAML, TOML and JSON. Go's numbers and durations are here too.

A node is input before it has a type. It is text, a list or a table, as it was written.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Final, Literal, TypeAlias

from flagkit.base import MAX_DEPTH, MAX_NUMBER_CHARACTERS, MAX_VALUES
from flagkit.base.text import name_only, quote

# A style says how a single value was written. Most types read the text alone.
NodeStyle: TypeAlias = """Literal[
    "quoted", "block", "bare", "number", "respelled", "blank", "secret file"
]"""
QUOTED: Final = "quoted"  # It is certainly text.
BLOCK: Final = "block"  # It is text under YAML's | or >, which add a line ending.
BARE: Final = "bare"  # It is unquoted YAML, a flag or a variable.
NUMBER: Final = "number"  # It is a number or a boolean in TOML or JSON.
RESPELLED: Final = "respelled"  # It is a TOML number or time whose spelling the parser has lost.
BLANK: Final = "blank"  # It is a YAML key with nothing after it.
SECRET_FILE: Final = "secret file"  # It is the content of a file that holds one secret.

# YAML 1.1 reads these words as booleans. Helm and kubectl use that version.
YAML_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "y", "on"), True),
    **dict.fromkeys(("false", "no", "n", "off"), False),
}

TOO_MANY = f"holds more than the limit of {MAX_VALUES:,} values"
TOO_LONG = f"holds a number longer than the limit of {MAX_NUMBER_CHARACTERS:,} characters"


class Node:
    """`value` is text, a list of nodes, a dict of nodes by key, or None for null."""

    __slots__ = ("line", "style", "value")

    def __init__(
        self,
        value: str | list[Node] | dict[str, Node] | None,
        style: NodeStyle = BARE,
        line: int | None = None,
    ) -> None:
        self.value = value
        self.style = style
        self.line = line

    @property
    def shape(self) -> str:
        """What a message calls this node."""
        if self.value is None:
            return "nothing" if self.style is BLANK else "null"
        if isinstance(self.value, str):
            return "a single value"
        return "a list" if isinstance(self.value, list) else "a table"


class Malformed(ValueError):
    """Text that does not parse. The message never holds any of that text."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def syntax_error(language: str, text: str, reason: str, line: int, column: int) -> Malformed:
    """`reason` is the parser's message, and `text` is the whole file."""
    from flagkit.formats.syntax_errors import cause_of

    cause = cause_of(language, text, reason, line)
    if language == "YAML":
        return Malformed(f"is not valid YAML: {cause}", line)
    return Malformed(f"is not valid {language} at line {line}, column {column}: {cause}")


def too_deep(limit: int = MAX_DEPTH, line: int | None = None) -> Malformed:
    return Malformed(f"is nested deeper than the limit of {limit} levels", line)


def repeated_key(key: str | None, first: int | None = None, line: int | None = None) -> Malformed:
    """`key` is None where it must not be shown."""
    which = "a key" if key is None else f"the key {quote(name_only(key))}"
    lines = f", on lines {first} and {line}" if first else ""
    return Malformed(f"{which} is given twice{lines}; keep one", line)


def number_node(text: str) -> Node:
    """Keep a number's text, so that `1.30` stays `1.30` and `1e+06` is exact."""
    return Node(text, NUMBER)


def to_nodes(
    data: object, respelled: frozenset[int] = frozenset(), max_depth: int = MAX_DEPTH
) -> Node:
    """Turn plain data into nodes, within the limits.

    `respelled` has the integers that were not written in plain decimal, such as 0o644.
    """
    values_left = MAX_VALUES

    def convert(value: Any, depth: int) -> Node:
        nonlocal values_left
        values_left -= 1
        if values_left < 0:
            raise Malformed(TOO_MANY)
        if value is None or isinstance(value, str):
            return Node(value, QUOTED)
        if isinstance(value, Node):
            return value
        if not isinstance(value, (list, tuple, dict, Mapping)):
            return _scalar_node(value, respelled)
        if depth > max_depth:
            raise too_deep(max_depth)
        if not isinstance(value, (list, tuple)):
            return Node({str(key): convert(item, depth + 1) for key, item in value.items()})
        return Node([convert(item, depth + 1) for item in value])

    return convert(data, 1)


def _scalar_node(value: Any, respelled: frozenset[int]) -> Node:
    """Return the node for a single value that is not text."""
    if isinstance(value, bool):
        return Node("true" if value else "false", NUMBER)
    # Python refuses to write a huge integer as text. A digit holds fewer than four bits.
    if isinstance(value, int) and value.bit_length() > 4 * MAX_NUMBER_CHARACTERS:
        raise Malformed(TOO_LONG)
    if isinstance(value, (int, float)):
        # A number that went through a cattrs hook still has the text that it was written as.
        text = getattr(value, "written", None) or str(value)
        return Node(text, RESPELLED if value in respelled else NUMBER)
    # A date has only one spelling, but a time has several.
    text = value.isoformat() if hasattr(value, "isoformat") else str(value)
    return Node(text, RESPELLED if hasattr(value, "hour") else QUOTED)
