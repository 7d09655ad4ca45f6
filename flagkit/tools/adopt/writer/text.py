"""Writes the old program's text as a string, a docstring or a comment. It never becomes code."""

from __future__ import annotations

import inspect
import re

from flagkit.render.plain_text import columns_of
from flagkit.render.prose import blocks_of

LINE_LENGTH = 88  # This is the default of ruff and of black.
INDENT = "    "

# Tools obey a comment that begins with such a word, as in `type: ignore` or `fmt: off`.
_DIRECTIVE = r"(?i:noqa|nosec|[\w-]+\s*:)"


def visible(text: str) -> str:
    """Return the text with an escape for each character that cannot be seen."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def string(text: str) -> str:
    """Return a string literal. It has double quotes, unless single ones need fewer escapes."""
    quote = "'" if text.count('"') > text.count("'") else '"'
    can_be_raw = text.isprintable() and '"' not in text and not text.endswith("\\")
    if "\\" in text and can_be_raw:
        return f'r"{text}"'
    escaped = visible(text.replace("\\", "\\\\")).replace(quote, "\\" + quote)
    return quote + escaped + quote


def comment(text: str, indent: str = "") -> list[str]:
    """Return the lines of a comment. The text must begin with words of our own."""
    words: list[str] = []
    plain = visible(" ".join(text.split()))
    # A second `#` would begin a comment of its own for a linter.
    plain = re.sub(rf"#(?=\s*{_DIRECTIVE})", r"\\x23", plain)
    for word in plain.split(" "):
        if words and (word.startswith(":") or re.match(_DIRECTIVE, word)):
            words[-1] += f" {word}"  # So no line begins with it.
        else:
            words.append(word)
    room = LINE_LENGTH - len(indent) - len("# ")
    return [f"{indent}# {line}" for line in _filled(words, room)]


def docstring(help: str, indent: str = INDENT) -> list[str]:
    """Return the lines of a docstring from which flagkit reads the same help."""
    lines = [line.rstrip() for line in help.strip().split("\n")]
    room = LINE_LENGTH - len(indent)
    lines = _wrapped(lines, room - len('"""'))
    escaped = [visible(line.replace("\\", "\\\\")).replace('"""', r"\"\"\"") for line in lines]

    first, *rest = escaped
    # A formatter would put a space between a quote and the quotes around the docstring.
    is_quoted = first.startswith('"')
    can_close = not first.endswith(('"', "\\")) and columns_of(first) <= room - len('""""""')
    if can_close and not rest and not is_quoted:
        return [f'{indent}"""{first}"""']

    # If only indented lines follow the first, Python would take their indent for the margin.
    loses_indent = inspect.cleandoc("\n".join(escaped)) != "\n".join(escaped)
    if loses_indent or is_quoted or not rest:
        first, rest = "", escaped
    body = [indent + line if line else "" for line in rest]
    return [f'{indent}"""{first}', *body, f'{indent}"""']


def class_docstring(help: str) -> list[str]:
    """Python refuses a class whose docstring has a surrogate, so that is spelled out."""
    return docstring(help.encode(errors="backslashreplace").decode())


def _wrapped(lines: list[str], room: int) -> list[str]:
    """Break the long lines, unless help would then show something else, such as a list."""
    if all(columns_of(line) <= room for line in lines):
        return lines
    wrapped = []
    for line in lines:
        if columns_of(line) <= room or line.startswith(" "):
            wrapped.append(line)
        else:
            # A line breaks only at a single space before a word, which cannot begin a list.
            wrapped += _filled(re.split(r"(?<=\S) (?=[^\W\d]|[\"'(\[]|--\w)", line), room)
    return wrapped if _as_shown(wrapped) == _as_shown(lines) else lines


def _as_shown(lines: list[str]) -> list[tuple[object, ...]]:
    """Return what help makes of the lines: its paragraphs, items and code."""
    blocks = blocks_of("\n".join(lines))
    return [(b.text if b.is_code else b.text.split(), b.marker, b.indent) for b in blocks]


def _filled(words: list[str], room: int) -> list[str]:
    """Return lines that each have as many of the words as fit."""
    lines = [words[0]]
    for word in words[1:]:
        if columns_of(lines[-1]) + 1 + columns_of(word) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
