"""Colour on a terminal: whether a stream wants it, and which colour each kind of word has."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TextIO

# Only bold and the terminal's own colours are used, so that they suit a light theme too.
_CODES = {
    "heading": "1;32",
    "name": "1;36",  # A flag, a command, a variable or a setting.
    "type": "36",
    "note": "2",
    "strong": "1",
    "error": "1;31",
    "warning": "1;33",
    "ok": "32",
}


def wants_colour(stream: TextIO | None, env: Mapping[str, str]) -> bool:
    """Follow no-color.org and force-color.org, in which an empty variable counts as not set."""
    if env.get("NO_COLOR"):
        return False
    if env.get("FORCE_COLOR"):
        return True
    if env.get("TERM") == "dumb":
        return False
    try:
        return stream is not None and stream.isatty()
    except (AttributeError, ValueError):
        return False  # The stream is closed, or is a stand-in that can only write.


def paint(text: str, role: str, has_colour: bool = True) -> str:
    """Return the text in the colour of its role. Escape a user's text before it is painted."""
    if not has_colour or not text:
        return text
    return f"\x1b[{_CODES[role]}m{text}\x1b[0m"
