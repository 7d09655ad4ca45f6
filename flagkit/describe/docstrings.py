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

from flagkit.model.attributes import attributes_of, is_attrs_class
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
            name, owner = field.attribute.name, field.attribute.owner
            body = self.of_class(owner)
            if body is None and self.needs_source:
                raise field.error(
                    "its help is in the source, which is missing; "
                    "make the docs from a checkout, or give it Flag(help=...)"
                )
            help = body.get(name) if body else None
            # A subclass that only changes a default keeps its base's help.
            for cls in () if help else filter(is_attrs_class, owner.__mro__[1:]):
                help = help or (self.of_class(cls) or {}).get(name)
        return help or (class_help(field) if isinstance(field, Section) else "")

    def of_class(self, cls: type) -> Body | None:
        """Return the help in a class's own body, by attribute, or None with no source."""
        if cls not in self._classes:
            definitions = self._module(cls.__module__)
            if definitions is None:
                self._classes[cls] = None
            else:
                self._classes[cls] = _body_of(cls, definitions.get(cls.__qualname__, []))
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


def _body_of(cls: type, bodies: list[Body]) -> Body:
    """Classes may share a name, as in the branches of an `if`. Then only certain help is used."""
    if len(bodies) > 1:
        own = {attribute.name for attribute in attributes_of(cls) if attribute.owner is cls}
        bodies = [body for body in bodies if own <= body.keys()]
    if len(bodies) < 2:
        return bodies[0] if bodies else {}
    return {n: help for n, help in bodies[0].items() if all(b.get(n) == help for b in bodies)}


def classes_in(source: str) -> dict[str, list[Body]]:
    """Return the body of each class, by its qualified name."""
    found: dict[str, list[Body]] = {}
    # Each open block has its indent, how the names in it begin, and its body if it is a class.
    blocks: list[tuple[int, str, Body | None]] = [(-1, "", None)]
    above: list[str] = []  # The `#:` comments directly above this line.
    last_field, last_indent = "", 0
    for indent, code, pieces in _statements(source):
        body = blocks[-1][2]
        if code in ("", _COMMENT):
            marked = _marked_comments(pieces) if code else []
            if marked and last_field and body and indent > last_indent:  # It goes on from beside.
                body[last_field] = f"{body[last_field]}\n{marked[0].strip()}".strip()
            else:
                above = above + marked if marked else []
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
            body[last_field] = _text_of(code, pieces, indent) or body[last_field]
        elif (name := code.partition(":")[0].partition("=")[0].strip()).isidentifier():
            field = name if name != code else ""
            lines = above + _marked_comments(pieces) if _COMMENT in code else above
            body[name] = inspect.cleandoc("\n".join(["", *lines])) if lines else body.get(name, "")
        last_field, last_indent, above = field, indent, []
    return found


def _marked_comments(pieces: list[str]) -> list[str]:
    """Return the text of each `#:` comment. A linter's comment on the same line is left out."""
    comments = (piece for piece in pieces if piece[0] == "#")
    plain = (re.sub(r"\s*# (noqa|type:|pyright:|pylint:|fmt:)[^#]*", "", c) for c in comments)
    return [comment[2:].rstrip() for comment in plain if comment.startswith("#:")]


def _statements(source: str) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each statement's indent, its code on one line, and its strings and comments."""
    text, pieces = _without_strings(source)
    statement, depth, taken = "", 0, 0
    for line in text.replace("\\\n", " ").split("\n"):
        statement += line
        if "(" in line or "[" in line or "{" in line or depth:
            depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        if depth <= 0:
            code = statement.strip(" \t\f")
            count = code.count(_STRING) + code.count(_COMMENT)
            yield statement.index(code[:1]), code, pieces[taken : taken + count]
            statement, depth, taken = "", 0, taken + count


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


def _text_of(code: str, pieces: list[str], indent: int) -> str:
    """Return the value of a statement that is only strings."""
    if code == _STRING and "\\" not in pieces[0]:
        size = 3 if pieces[0][:3] in ('"""', "'''") else 1
        text = pieces[0][size:-size]
    else:
        import ast

        prefixes = re.findall(f"([rR]?)[{_STRING}{_COMMENT}]", code)
        literals = (prefix + piece for prefix, piece in zip(prefixes, pieces, strict=True))
        text = "".join(ast.literal_eval(literal) for literal in literals if literal[0] != "#")
    first, _, rest = text.partition("\n")
    # To take the common margin off would make prose of the code that follows "Example:".
    if first.rstrip().endswith(":") and rest.startswith("\n" + " " * (indent + 2)):
        lines = (line.removeprefix(" " * indent) for line in rest.split("\n"))
        return "\n".join([first.strip(), *lines]).rstrip()
    return inspect.cleandoc(text) if rest else first.strip()
