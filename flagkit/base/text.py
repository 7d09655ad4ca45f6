"""Makes an operator's text safe and short enough to show in a message."""

from __future__ import annotations

import re
from collections.abc import Iterable

MASK = "***"


def escape(text: str) -> str:
    """Write control characters as escapes, so that they cannot drive a terminal or fake a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shorten(text: str, length: int = 80) -> str:
    return escape(text if len(text) <= length else text[:length] + "...")


def quote(text: str) -> str:
    return f'"{shorten(text)}"'


def name_only(text: str) -> str:
    """Cut an unknown name where a value, which may be a secret, could begin."""
    return re.split(r"[:=\s]", text, maxsplit=1)[0]


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listing(words: Iterable[str], joint: str = "or") -> str:
    *others, last = words
    return f"{', '.join(others)} {joint} {last}" if others else last


def nearest(word: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Find the name that `word` is most likely a typo of."""
    import difflib

    names = list(names)
    # A prefix that all share, such as APP_, would make any two names look alike.
    stems = [stem.end() for stem in re.finditer("[_-]", word[:100])]
    shared = max((n for n in stems if all(name[:n] == word[:n] for name in names)), default=0)
    by_rest = {name[shared:].lower(): name for name in names}
    found = difflib.get_close_matches(word[shared:][:100].lower(), by_rest, 1, cutoff)
    return by_rest[found[0]] if found else None


def reason_of(error: Exception) -> str:
    # attrs' validators add the attribute and the value as further arguments.
    first = error.args[0] if error.args else None
    if not isinstance(first, str):
        return type(error).__name__
    if isinstance(error, (ValueError, TypeError)):
        return str(error) if isinstance(error, UnicodeError) else first
    return f"{type(error).__name__}: {first}"
