"""Reads the docstrings of fields from a class that has nothing but those and one-line fields.

To parse a module takes a tenth of the time of `-h`. So a class whose every line is plainly one of
those is read here, and any other is left to `parsed_classes.py`. A test compares the two.
"""

from __future__ import annotations

import re

Body = dict[str, str]  # The help of each name that a class assigns or annotates.

_HEADER = re.compile(r"class +(?P<name>\w+)(?P<plain>(?:\([\w., ]*\))?:\n)?")
# None of these lines has a backslash, a semicolon or a `#:` comment.
_LINE = re.compile(
    r"""
    [ ]* (?: \#(?!:)[^\n\#]* )? \n                         # A blank line, or a comment
    | [ ]+ (?P<field>\w+) : [ ] (?P<code>[^\n\\;\#]+) \n   # A field
    | (?P<margin>[ ]+) (?P<quote>"{3}|") (?P<text>[^"\\]*) (?P=quote) \n  # A docstring
    """,
    re.VERBOSE,
)


class PlainClasses:
    """The classes of one module, as far as they can be read without parsing it."""

    def __init__(self, source: str) -> None:
        self._source = source
        # This is where the body of each class begins. It is None if the class is not plain, or if
        # its name stands after "class" twice, since one of the two may be inside a string.
        self._starts: dict[str, int | None] = {}
        for header in _HEADER.finditer(source):
            is_outermost = source[header.start() - 1 : header.start()] in ("", "\n")
            is_plain = header["plain"] and is_outermost and header["name"] not in self._starts
            self._starts[header["name"]] = header.end() if is_plain else None

    def body_of(self, cls: type) -> Body | None:
        """Return the help of each field, or None if the class is not plain."""
        position = self._starts.get(cls.__qualname__)
        if position is None:
            return None
        body: Body = {}
        field = ""  # This is the field that a docstring would now belong to.
        while line := _LINE.match(self._source, position):
            position = line.end()
            if line["field"]:
                field = line["field"]
                if not field.isascii() or not _ends_on_its_line(line["code"]):
                    return None
                body.setdefault(field, "")
            elif line["quote"] and field:
                body[field] = docstring_text(line["text"], len(line["margin"])) or body[field]
                field = ""
        following = self._source[position : position + 1]
        has_ended = following in ("", "@") or following.isidentifier()
        return body if has_ended else None


def _ends_on_its_line(code: str) -> bool:
    """Say whether a line of code has plainly closed all its strings and brackets."""
    if "'" in code or '"""' in code:
        return False
    pieces = code.split('"')
    if len(pieces) % 2 == 0:
        return False
    code = "".join(pieces[::2])  # Every other piece is inside a string.
    opened = code.count("(") + code.count("[") + code.count("{")
    return opened == code.count(")") + code.count("]") + code.count("}")


def docstring_text(text: str, column: int) -> str:
    """Return the help in a docstring whose opening quote stands in this column."""
    first, _, rest = text.partition("\n")
    if not rest:
        return first.strip()
    # The code that follows "Example:" must keep its indent, or it would become prose.
    margin = " " * column
    if first.rstrip().endswith(":") and rest.startswith(f"\n{margin}  "):
        lines = [line.removeprefix(margin) for line in rest.split("\n")]
        return "\n".join([first.strip(), *lines]).rstrip()
    return without_margin(text)


def without_margin(text: str) -> str:
    """Do as `inspect.cleandoc` does. To import `inspect` would take 4% of the time of `-h`."""
    first, *others = text.expandtabs().split("\n")
    margin = min((indent_of(line) for line in others if line.strip()), default=0)
    return "\n".join([first.lstrip(), *(line[margin:] for line in others)]).strip("\n")


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
