"""Words the cause of a syntax error. It knows the usual mistakes, which parsers do not."""

from __future__ import annotations

import re

NO_BREAK_SPACE = "a no-break space, as in text copied from a web page; type an ordinary space"

# Each row has the languages that a mistake breaks, a pattern that finds it, and what to say.
_USUAL_MISTAKES = [
    ("YAML TOML JSON", r"(?m)^```", "a Markdown fence (```); remove it"),
    ("YAML TOML JSON", r"[\xa0\u202f]", NO_BREAK_SPACE),
    ("YAML TOML JSON", r"\{\{-? *[.$a-z]", "an unrendered {{ template }}"),
    ("TOML JSON", r"[\u2018\u2019\u201c\u201d]", "typographic quotes; type straight ones"),
    ("YAML", r"(?m)^ *\t", "a tab in its indentation; indent with spaces"),
    ("TOML", r"\r(?!\n)", "lines that end in CR alone; save it with LF or CRLF"),
    ("TOML", r'= *"[A-Za-z]:\\[^\\]', "a backslash in double quotes; use single quotes"),
    ("JSON", r"(?m)(^|[\s,])(//|/\*|#)", "a comment, which JSON does not allow"),
    ("JSON", r",\s*[]}]", "a trailing comma, which JSON does not allow"),
]


def cause_of(language: str, text: str, reason: str, line: int) -> str:
    """`reason` is the parser's message, and `text` is the whole file."""
    mistake = _usual_mistake(language, text, line)
    return f"it has {mistake}" if mistake else _without_quoted_text(reason)


def _usual_mistake(language: str, text: str, line: int) -> str | None:
    """Look for one on this line and the line before it, since a parser may stop late."""
    lines = text.split("\n", line)[max(line - 2, 0) : line]
    nearby = "\n".join(lines)[-2000:] + "\n"
    for languages, pattern, description in _USUAL_MISTAKES:
        if language in languages and re.search(pattern, nearby):
            return description
    return None


def _without_quoted_text(reason: str) -> str:
    """Parsers quote the text that they stop at, which may be a secret.

    So the message is cut at its first quote, unless what is quoted is only punctuation.
    """
    kept = re.match(r"""(?:'[]},:=-]{1,2}'|[^'"(])*""", reason)
    assert kept  # The pattern matches empty text too.
    # The words that led up to the quote go with it.
    return re.sub(r"(, but \w+| at)? *$", "", kept[0])
