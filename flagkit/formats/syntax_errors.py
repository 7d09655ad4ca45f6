"""Words a file's syntax error. It names the usual causes, which the parsers' messages do not."""

from __future__ import annotations

import re

from flagkit.formats import Malformed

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


def syntax_error(language: str, text: str, reason: str, line: int, column: int) -> Malformed:
    # Parsers quote the text that they stop at, which may be a secret. Cut the message there,
    # unless what is quoted is only punctuation.
    kept = re.match(r"""(?:'[]},:=-]{1,2}'|[^'"(])*""", reason)
    reason = re.sub(r"(, but \w+| at)? *$", "", kept[0] if kept else "")
    near = "\n".join(text.split("\n", line)[max(line - 2, 0) : line])[-2000:] + "\n"
    causes = (
        say for breaks, sign, say in _USUAL_MISTAKES if language in breaks and re.search(sign, near)
    )
    if cause := next(causes, None):
        reason = f"it has {cause}"
    if language == "YAML":
        return Malformed(f"is not valid YAML: {reason}", line)
    return Malformed(f"is not valid {language} at line {line}, column {column}: {reason}")
