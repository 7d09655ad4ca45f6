"""Reads the help of fields from any class, by parsing its module.

`ast` gives the docstrings. It drops comments, so those are looked for in the lines around each
field.
"""

from __future__ import annotations

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Sequence

from flagkit.describe.plain_classes import Body, docstring_text, indent_of, without_margin
from flagkit.model.attributes import attributes_of

# The attributes in which a statement such as `if`, `try` or `match` holds other statements.
_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_HAS_NO_FIELDS = (ast.Expr, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_LINTER_COMMENT = r"\s*# (noqa|type:|pyright:|pylint:|fmt:)[^#]*"


def parse(source: str) -> ParsedModule | None:
    try:
        with warnings.catch_warnings():
            # Python has warned of this source already, when it compiled the module.
            warnings.simplefilter("ignore")
            tree = ast.parse(source)
    except (SyntaxError, ValueError):  # The file was changed after it was imported.
        return None
    return ParsedModule(tree, source)


class ParsedModule:
    """The classes of one module. The help in a class is read only when it is asked for."""

    def __init__(self, tree: ast.Module, source: str) -> None:
        self._lines = source.split("\n")
        self._has_comments = "#:" in source
        self._definitions: dict[str, list[ast.ClassDef]] = {}
        self._find_classes(tree, "")

    def _find_classes(self, node: ast.AST, scope: str) -> None:
        """Index the classes by `__qualname__`. `scope` is how that begins inside `node`."""
        for block in _blocks_of(node):
            for statement in block:
                if isinstance(statement, ast.ClassDef):
                    self._definitions.setdefault(scope + statement.name, []).append(statement)
                    self._find_classes(statement, f"{scope}{statement.name}.")
                elif isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
                    self._find_classes(statement, f"{scope}{statement.name}.<locals>.")
                elif not isinstance(statement, (ast.AnnAssign, ast.Expr)):
                    self._find_classes(statement, scope)

    def body_of(self, cls: type) -> Body:
        bodies = [self._read(node, {}) for node in self._definitions.get(cls.__qualname__, [])]
        if len(bodies) == 1:
            return bodies[0]

        # Classes may share a name, as in the branches of an `if`. Any that has all the fields may
        # be the right one, so help is used only where they agree.
        own = {attribute.name for attribute in attributes_of(cls) if attribute.owner is cls}
        candidates = [body for body in bodies if own <= body.keys()]
        if not candidates:
            return {}
        agreed = {}
        for name, help in candidates[0].items():
            if all(other.get(name) == help for other in candidates):
                agreed[name] = help
        return agreed

    def _read(self, node: ast.AST, body: Body) -> Body:
        """Add the help of the fields in a class, or in an `if` inside one, to `body`."""
        for block in _blocks_of(node):
            for index, statement in enumerate(block):
                name = _assigned_name(statement)
                if name:
                    body[name] = self._help_at(block, index) or body.get(name, "")
                elif not isinstance(statement, _HAS_NO_FIELDS):
                    self._read(statement, body)
        return body

    def _help_at(self, block: Sequence[ast.stmt], index: int) -> str:
        """Return the help of the field that one statement of a block declares."""
        docstring = _docstring(block[index + 1]) if index + 1 < len(block) else ""
        if docstring or not self._has_comments:
            return docstring
        field = block[index]
        previous_end = _last_line(block[index - 1]) if index > 0 else 0
        comments = self._comments_above(field, previous_end) + self._comments_beside(field)
        # The empty first line takes the margin off all the comments alike.
        help = without_margin("\n".join(["", *comments]))
        for comment in self._comments_continued(field):
            help = f"{help}\n{comment.strip()}".strip()
        return help

    def _comments_above(self, field: ast.stmt, previous_end: int) -> list[str]:
        comments: list[str] = []
        for line in reversed(self._lines[previous_end : field.lineno - 1]):
            text = _comment_text(line)
            # A comment that is indented further belongs to the field before this one.
            if text is None or indent_of(line) > field.col_offset:
                break
            comments.insert(0, text)
        return comments

    def _comments_beside(self, field: ast.stmt) -> list[str]:
        # `ast` counts columns in bytes.
        lines = [line.encode() for line in self._lines[field.lineno - 1 : _last_line(field)]]
        after = lines[-1][field.end_col_offset :].decode()
        lines[-1] = lines[-1][: field.end_col_offset]
        code = b"\n".join(lines)[field.col_offset :].decode()

        comments = []
        if "#:" in code:  # Only the tokenizer can tell whether this is inside a string.
            tokens = tokenize.generate_tokens(io.StringIO(code).readline)
            comments = [token.string for token in tokens if token.type == tokenize.COMMENT]
        texts = [_comment_text(comment) for comment in [*comments, after]]
        return [text for text in texts if text is not None]

    def _comments_continued(self, field: ast.stmt) -> list[str]:
        """Return the indented lines that continue the comment that began beside a field."""
        comments = []
        for index in range(_last_line(field), len(self._lines)):
            line = self._lines[index]
            text = _comment_text(line)
            if text is None or indent_of(line) <= field.col_offset:
                break
            comments.append(text)
        return comments


def _blocks_of(node: ast.AST) -> list[list[ast.stmt]]:
    return [getattr(node, name) for name in _BLOCKS if hasattr(node, name)]


def _assigned_name(statement: ast.stmt) -> str | None:
    if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name):
        return statement.target.id
    if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
        return statement.targets[0].id
    return None


def _last_line(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno


def _comment_text(line: str) -> str | None:
    """Return the text of a `#:` comment, without any linter's comment. Other lines give None."""
    if "#:" not in line:
        return None
    comment = re.sub(_LINTER_COMMENT, "", line).strip()
    return comment.removeprefix("#:") if comment.startswith("#:") else None


def _docstring(statement: ast.stmt) -> str:
    """Return the text of a statement that is only a string. Any other statement has none."""
    if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
        return ""
    text = statement.value.value
    return docstring_text(text, statement.col_offset) if isinstance(text, str) else ""
