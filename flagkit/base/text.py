"""Words for messages: an operator's text made safe and short, lists, counts and suggestions."""

from __future__ import annotations

import re
from collections.abc import Iterable

from flagkit.base import MASK, Span, is_secret_name


def escape(text: str) -> str:
    """Write control characters as escapes, so that they cannot drive a terminal or fake a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def escape_lines(text: str) -> str:
    """Do as `escape` does, but keep the line breaks."""
    return "\n".join(escape(line) for line in text.expandtabs().split("\n"))


def hide_passwords(text: str) -> str:
    """Turn `postgres://app:pw@db` into `postgres://app:***@db`, and likewise any other password."""
    return mask_spans(text, _password_spans(text))


def may_hold_password(text: str) -> bool:
    """Say whether `user:password@` may be in the text even after `hide_passwords`.

    That is so for a URL with a typo, which is just the text that a problem would show. A pair that
    lacks its "=", such as `token: x` or `token x`, counts too.
    """
    # This finds each word that has a colon after it, or a space and then something other than "=".
    names = re.findall(r"(?<![\w.-])([\w.-]+)(?=:|\s+[^\s=])", text)
    if any(map(is_secret_name, names)):
        return True
    # Once the known passwords are gone, a colon before the last "@" may still begin one.
    before = hide_passwords(text).replace(f":{MASK}@", "@").rpartition("@")[0]
    return ":" in before.replace("://", "")


def passwords_in(text: str) -> list[str]:
    """Return the password of each URL and DSN in the text."""
    return [text[start:end] for start, end in _password_spans(text)]


def passwords_before_hosts(text: str) -> list[str]:
    """Return only the passwords that stand as `user:password@host`."""
    return [text[start:end] for start, end in _password_spans(text, only_before_hosts=True)]


def _password_spans(text: str, only_before_hosts: bool = False) -> list[Span]:
    if not ("@" in text or "=" in text or ":" in text):
        return []  # Every form of a password has one of these marks.
    from flagkit.base.passwords import find_passwords

    return find_passwords(text, only_before_hosts)


def shorten(text: str, length: int = 80) -> str:
    """Return the text as a message may show it: short, on one line, and with no URL's password."""
    text = hide_passwords(text)
    return escape(text if len(text) <= length else text[:length] + "...")


def quote(text: str) -> str:
    """Return the text as `shorten` does, in quotes."""
    return f'"{shorten(text)}"'


def name_only(text: str) -> str:
    """Cut an unknown name at the point where a value could begin. The value may be a secret."""
    return re.split(r"[:=\s]", text, maxsplit=1)[0]


def without_line_ending(text: str) -> str:
    """Drop the final line endings of one line of text. Any other text is returned as it is."""
    line = text.rstrip("\r\n")
    return line if line and "\n" not in line and "\r" not in line else text


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def dotted(outer: str, inner: str) -> str:
    """Join two parts of a path. Either may be empty."""
    return f"{outer}.{inner}" if outer and inner else outer + inner


def count(number: int, noun: str) -> str:
    """Return `1 problem` or `2 problems`."""
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def listing(words: Iterable[str], joint: str = "or") -> str:
    """Return `a, b or c`."""
    *others, last = words
    return f"{', '.join(others)} {joint} {last}" if others else last


def nearest(word: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Find the name that `word` is most likely a typo of."""
    import difflib  # Only a mistake needs this, so a plain start does not import it.

    names = list(names)
    # Leave out a prefix that all the names share, such as APP_. It would make any two look alike.
    shared = _shared_prefix_length(word[:100], names)
    by_rest = {name[shared:].lower(): name for name in names}
    found = difflib.get_close_matches(word[shared:][:100].lower(), by_rest, n=1, cutoff=cutoff)
    return by_rest[found[0]] if found else None


def _shared_prefix_length(word: str, names: list[str]) -> int:
    """Measure the longest start of `word` that ends in "_" or "-", and that all the names have."""
    length = 0
    for separator in re.finditer("[_-]", word):
        prefix = word[: separator.end()]
        if all(name.startswith(prefix) for name in names):
            length = len(prefix)
    return length


def reason_of(error: Exception) -> str:
    """Return the message of an exception from the program's own code."""
    # Use only the first argument. attrs' validators add the attribute and the value as others.
    first = error.args[0] if error.args else None
    if not isinstance(first, str):
        return type(error).__name__
    if isinstance(error, UnicodeError):  # Its first argument is only the name of the encoding.
        return str(error)
    if isinstance(error, (ValueError, TypeError)):
        return first
    return f"{type(error).__name__}: {first}"


def summary(help: str) -> str:
    """Return the first paragraph of help text, on one line."""
    return " ".join(help.partition("\n\n")[0].split())


def mask_spans(text: str, spans: list[Span]) -> str:
    """Replace each span of the text with stars. The spans may overlap."""
    pieces = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:  # Otherwise two rules have found the same password.
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])
