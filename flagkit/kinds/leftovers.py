"""Finds what a template or a shell was meant to replace, and left in a value."""

from __future__ import annotations

import re

from flagkit.base.location import Location
from flagkit.base.text import shorten


def find_unfilled_template(text: str) -> re.Match[str] | None:
    """Find what a Go template prints for a missing value, in one line of text."""
    if not ("<n" in text or "%!" in text or "map[" in text) or "\n" in text.strip():
        return None
    # Go's fmt prints `%!d(float64=5432)` for a wrong type, and `%!s(MISSING)` for no argument.
    wrong_format = r"%![A-Za-z]?\((?=[A-Z]{4}|<nil>|[\w.*\[\] {}]{1,60}=)"
    # It prints a table as `map[name:east]`. The Go type `map[string]int` has no colon.
    table = r"(?<![A-Za-z0-9])map\[(?=\]|[^\s\[\]:]{1,317}:[^\]]{0,1000}\])"
    return re.search(f"<nil>|<no value>|{wrong_format}|{table}", text)


def refuses_template(text: str, location: Location) -> bool:
    """Record a problem if the text holds an unfilled template."""
    mark = None if location.verbatim else find_unfilled_template(text)
    if mark is None:
        return False
    if text.strip() == mark[0]:
        location.fail(f'"{mark[0]}" is an unfilled template; give the chart a value')
    else:
        sign = "map[...]" if mark[0] == "map[" else mark[0].rstrip("(")
        location.fail(
            f"{location.show(text)} holds an unfilled template, {sign}; "
            "give the chart a value of the type that its template expects"
        )
    return True


def warn_of_shell_variable(text: str, location: Location) -> None:
    """Warn if one line of text holds `${NAME}`, where NAME is set. It was meant to be expanded."""
    if "${" not in text or location.verbatim or "\n" in text.strip():
        return
    if location.is_in_dotenv:
        return  # That source knows how each value was quoted, and gives its own warning.

    for name in re.findall(r"\$\{(\w+)[:}-]", text):
        if name in location.context.env or name in location.context.other_variables:
            name = "NAME" if location.private else shorten(name)
            location.warn(
                f"${{{name}}} stays as it is, since no shell expands it; "
                f"Kubernetes expands $({name}), in a pod's args and env"
            )
            return
