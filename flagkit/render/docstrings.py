"""Reads the help of fields from their source: the docstring below one, or its `#:` comments.

Python keeps neither. `ast` drops comments, and takes too long for `--help` and Tab, so this goes
through the lines itself. A test compares it with `ast` on the standard library.
"""

from __future__ import annotations

import inspect
import linecache
import re
import sys
from collections.abc import Iterator

from flagkit.model.attributes import attributes_of
from flagkit.model.fields import Command, Field, Group, Section

_STRING, _COMMENT = "\0", "\1"  # These stand in the code for what was taken out of it.

Body = dict[str, str]  # The help of each name that a class assigns or annotates.


def class_help(group: Group) -> str:
    return inspect.cleandoc(group.cls.__doc__ or "")


class Helps:
    """Finds the help of fields. Each module is read once, however many classes it has.

    With `needs_source`, it is an error if a field's help may be in source that is missing.
    """

    def __init__(self, needs_source: bool = False) -> None:
        self.needs_source = needs_source
        self.sources: list[str] = []
        self._modules: dict[str, dict[str, list[Body]] | None] = {}
        self._classes: dict[type, Body | None] = {}

    def of_field(self, field: Field) -> str:
        help = field.options.help
        if help and "\n" in help:
            help = inspect.cleandoc(help)
        # The docstring under a command field is about all its commands, and so about no single one.
        if help is None and not isinstance(field, Command):
            body = self.of_class(field.attribute.owner)
            if body is None and self.needs_source:
                raise field.error(
                    "its help is in the source, which is missing; "
                    "make the docs from a checkout, or give it Flag(help=...)"
                )
            help = body.get(field.attribute.name) if body else None
        return help or (class_help(field) if isinstance(field, Section) else "")

    def of_class(self, cls: type) -> Body | None:
        """Return the help in a class's own body, by attribute, or None with no source."""
        if cls not in self._classes:
            definitions = self._module(cls.__module__)
            if definitions is None:
                self._classes[cls] = None
            else:
                # Two classes may share a name, as in the branches of an `if`.
                bodies = definitions.get(cls.__qualname__, ())
                own = {a.name for a in attributes_of(cls) if a.owner is cls}
                fitting = (body for body in reversed(bodies) if own <= body.keys())
                self._classes[cls] = next(fitting, {})
        return self._classes[cls]

    def _module(self, name: str) -> dict[str, list[Body]] | None:
        if name not in self._modules:
            names = getattr(sys.modules.get(name), "__dict__", {})
            file = names.get("__file__") or ""
            linecache.checkcache(file)
            source = (
                "" if file.endswith((".pyc", ".so")) else "".join(linecache.getlines(file, names))
            )
            self.sources.append(source)
            self._modules[name] = classes_in(source) if source else None
        return self._modules[name]


def classes_in(source: str) -> dict[str, list[Body]]:
    """Return the body of each class, by its qualified name."""
    found: dict[str, list[Body]] = {}
    # Each open block has its indent, how the names in it begin, and its body if it is a class.
    blocks: list[tuple[int, str, Body | None]] = [(-1, "", None)]
    above: list[str] = []  # The `#:` comments since the last statement.
    last_field = ""
    for indent, code, pieces in _statements(source):
        if code == _COMMENT:
            above = [*above, pieces[0]] if pieces[0].startswith("#:") else above
            continue
        while indent <= blocks[-1][0]:
            blocks.pop()
            last_field = ""
        _, scope, body = blocks[-1]
        field = ""
        if code.startswith(("class ", "def ", "async def ")):
            name = scope + code.replace("[", "(").replace(":", "(").partition("(")[0].split()[-1]
            if code.startswith("class "):
                found.setdefault(name, []).append({})
                blocks.append((indent, name + ".", found[name][-1]))
            else:
                blocks.append((indent, name + ".<locals>.", None))
        elif body is None:
            pass
        elif last_field and not code.strip(f"{_STRING}{_COMMENT}rRuU() "):
            body[last_field] = _text_of(code, pieces) or body[last_field]
        elif (name := code.partition(":")[0].partition("=")[0].strip()).isidentifier():
            field = name if name != code else ""
            beside = pieces[-1:] if code[-1] == _COMMENT and pieces[-1].startswith("#:") else []
            body[name] = _comment_text(beside or above) if beside or above else body.get(name, "")
        last_field, above = field, []
    return found


def _statements(source: str) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each statement's indent, its code on one line, and its strings and comments."""
    text, pieces = _without_strings(source)
    statement, depth, taken = "", 0, 0
    for line in text.replace("\\\n", " ").split("\n"):
        statement += line
        if "(" in line or "[" in line or "{" in line or depth:
            depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        if depth <= 0 and (code := statement.strip(" \t\f")):
            count = code.count(_STRING) + code.count(_COMMENT)
            yield statement.index(code[0]), code, pieces[taken : taken + count]
            taken += count
        if depth <= 0:
            statement, depth = "", 0


def _without_strings(source: str) -> tuple[str, list[str]]:
    """Return the source with a mark in place of each string and comment, and then those."""
    code: list[str] = []
    pieces, at, next_mark = [], 0, re.compile("[#\"']")
    while mark := next_mark.search(source, at):
        start = mark.start()
        if mark[0] == "#":
            end = source.find("\n", start)
        else:
            quotes = mark[0] * 3 if source.startswith(mark[0] * 3, start) else mark[0]
            end = source.find(quotes, start + len(quotes))
            while end > 0 and source[end - 1] == "\\" and _is_escaped(source, start, end):
                end = source.find(quotes, end + 1)
            end += len(quotes) * (end > 0)
        end = len(source) if end < 0 else end
        code += source[at:start], _COMMENT if mark[0] == "#" else _STRING
        pieces.append(source[start:end])
        at = end
    return "".join([*code, source[at:]]), pieces


def _is_escaped(source: str, start: int, at: int) -> bool:
    before = source[start:at]
    return (len(before) - len(before.rstrip("\\"))) % 2 == 1


def _text_of(code: str, pieces: list[str]) -> str:
    """Return the value of a statement that is only strings."""
    if code == _STRING and "\\" not in pieces[0]:
        size = 3 if pieces[0][:3] in ('"""', "'''") else 1
        text = pieces[0][size:-size]
    else:
        import ast

        prefixes = re.findall(f"([rR]?)[{_STRING}{_COMMENT}]", code)
        literals = (prefix + piece for prefix, piece in zip(prefixes, pieces, strict=True))
        text = "".join(ast.literal_eval(literal) for literal in literals if literal[0] != "#")
    return inspect.cleandoc(text) if "\n" in text else text.strip()


def _comment_text(comments: list[str]) -> str:
    return inspect.cleandoc("\n" + "\n".join(comment[2:].rstrip() for comment in comments))
