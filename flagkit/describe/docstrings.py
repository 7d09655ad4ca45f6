"""Finds the help of fields: in their options, their docstrings or their `#:` comments.

Python keeps neither of the last two when it runs a class, so they are read from the source. Its
syntax tree has the docstrings. It drops comments, so those are looked for around each field.
"""

from __future__ import annotations

import _ast as ast  # This has the classes of `ast`, whose helpers would cost `-h` 3% to import.
import functools
import io
import linecache
import re
import sys
import tokenize
import warnings
from collections.abc import Iterator, Sequence

from flagkit.base.text import indent_of
from flagkit.model.attributes import attributes_of, has_fields, is_dataclass
from flagkit.model.fields import Command, Field, Group, Section

Body = dict[str, str]  # The help of each name that a class assigns or annotates.


# The attributes in which a statement such as `if`, `try` or `match` holds other statements.
_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_HAS_NO_FIELDS = (ast.Expr, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_LINTER_COMMENT = r"\s*# (noqa|type:|pyright:|pylint:|fmt:)[^#]*"


def class_help(group: Group) -> str:
    return _without_margin(_docstring_of(group.cls))


class Helps:
    """Finds the help of fields. Each module is read once, however many classes it has.

    With `needs_source`, it is an error if a field's help may be in source that is missing.
    """

    def __init__(self, needs_source: bool = False) -> None:
        self.needs_source = needs_source
        self._modules: dict[str, _Module] = {}
        self._classes: dict[type, Body | None] = {}

    def of_field(self, field: Field) -> str:
        help = field.options.help
        if help and "\n" in help:
            help = _without_margin(help)
        # The docstring under a command field is about all its commands, and so about no single one.
        if help is None and not isinstance(field, Command):
            help = self._from_source(field)
        if help:
            return help
        return class_help(field) if isinstance(field, Section) else ""

    def _from_source(self, field: Field) -> str:
        name, owner = field.attribute.name, field.attribute.owner
        if field.attribute.doc:
            return _without_margin(field.attribute.doc)
        if self.needs_source and self.of_class(owner) is None:
            raise field.error(
                "its help is in the source, which is missing; "
                "make the docs from a checkout, or give it Flag(help=...)"
            )
        # A subclass that only changes a default keeps its base's help.
        for cls in owner.__mro__:
            if cls is owner or has_fields(cls):
                body = self.of_class(cls)
                if body and body.get(name):
                    return body[name]
        return ""

    def of_class(self, cls: type) -> Body | None:
        """Return the help in a class's own body, by attribute, or None with no source."""
        if cls not in self._classes:
            if cls.__module__ not in self._modules:
                self._modules[cls.__module__] = _Module(source_of(cls.__module__))
            self._classes[cls] = self._modules[cls.__module__].body_of(cls)
        return self._classes[cls]


def source_of(module_name: str) -> str:
    """Return the source of an imported module. It is empty if it cannot be found."""
    namespace = getattr(sys.modules.get(module_name), "__dict__", {})
    file = namespace.get("__file__") or ""
    if file.endswith((".pyc", ".so")):
        return ""
    linecache.checkcache(file)
    try:
        return "".join(linecache.getlines(file, namespace))
    except UnicodeError:  # From a zip file, Python reads source only as UTF-8.
        return ""


def _docstring_of(cls: type) -> str:
    """Return the docstring that the author wrote.

    `dataclass` gives a class that has none its signature, which shows private defaults too.
    """
    text = cls.__doc__ or ""
    if is_dataclass(cls):
        signature = r"(?s)\w+\(([*\w]+[:=,].*|[*\w]*)\)( -> .*)?"
        if text == cls.__name__ or re.fullmatch(signature, text):
            return ""
    return text


class _Module:
    """The source of one module. Where that is safe, only the class that is asked for is parsed.

    To parse the whole module makes `-h` 4% slower with 1,200 settings, and more so if the module
    holds the program's other code too.
    """

    def __init__(self, source: str) -> None:
        self._source = source
        self._headers: dict[str, list[re.Match[str]]] = {}
        for header in re.finditer(r"(?m)^([ \t]*)class +(\w+)", source):
            self._headers.setdefault(header[2], []).append(header)

    def body_of(self, cls: type) -> Body | None:
        tree = _parse(self._lines_of(cls)) or self._whole
        return tree.body_of(cls) if tree else None

    @functools.cached_property
    def _whole(self) -> _Tree | None:
        return _parse(self._source)

    def _lines_of(self, cls: type) -> str:
        """Return a class's source, if it is at the top level and no other has its name.

        It ends before the next line that is not indented. If that line is inside a string or
        inside brackets, the piece does not parse.
        """
        headers = self._headers.get(cls.__qualname__, [])
        if len(headers) != 1 or headers[0][1]:
            return ""
        start = headers[0].start()
        following = re.compile(r"\n[^\s#]").search(self._source, start)
        return self._source[start : following.start() + 1 if following else None]


def _parse(source: str) -> _Tree | None:
    if not source:
        return None
    try:
        with warnings.catch_warnings():
            # Python has warned of this source already, when it compiled the module.
            warnings.simplefilter("ignore")
            tree = compile(source, "<help>", "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
    except (SyntaxError, ValueError):  # It was cut badly, or the file has changed since its import.
        return None
    return _Tree(tree, source)


class _Tree:
    """The classes of some parsed source. The help in a class is read only when it is asked for."""

    def __init__(self, tree: ast.AST, source: str) -> None:
        self._lines = source.split("\n")
        self._has_comments = "#:" in source
        self._tree = tree
        self._by_scope: dict[ast.AST, dict[str, list[ast.AST]]] = {}

    def _definitions_of(self, cls: type) -> list[ast.AST]:
        """Follow the class's `__qualname__` through the classes and functions around it."""
        found: list[ast.AST] = [self._tree]
        for name in cls.__qualname__.replace(".<locals>", "").split("."):
            found = [node for scope in found for node in self._defined_in(scope).get(name, [])]
        return [node for node in found if isinstance(node, ast.ClassDef)]

    def _defined_in(self, scope: ast.AST) -> dict[str, list[ast.AST]]:
        """Return the classes and functions that are defined in a scope, by their names."""
        if scope not in self._by_scope:
            self._by_scope[scope] = {}
            for definition in _definitions_in(scope):
                self._by_scope[scope].setdefault(definition.name, []).append(definition)
        return self._by_scope[scope]

    def body_of(self, cls: type) -> Body:
        bodies = [self._read(node) for node in self._definitions_of(cls)]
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

    def _read(self, node: ast.AST) -> Body:
        """Return the help of a class's fields.

        The source cannot tell which branch of an `if` ran, so a field with two texts gets neither.
        """
        texts: dict[str, set[str]] = {}
        self._collect(node, texts)
        return {name: found.pop() if len(found) == 1 else "" for name, found in texts.items()}

    def _collect(self, node: ast.AST, texts: dict[str, set[str]]) -> None:
        """Add the help of the fields in a class, or in an `if` inside one, to `texts`."""
        for block in _blocks_of(node):
            for index, statement in enumerate(block):
                if isinstance(statement, _HAS_NO_FIELDS):
                    continue
                name = _assigned_name(statement)
                if name is None:
                    self._collect(statement, texts)
                    continue
                found = texts.setdefault(name, set())
                if help := self._help_at(block, index):
                    found.add(help)

    def _help_at(self, block: Sequence[ast.stmt], index: int) -> str:
        """Return the help of the field that one statement of a block declares."""
        docstring = _docstring(block[index + 1]) if index + 1 < len(block) else ""
        if docstring or not self._has_comments:
            return docstring
        field = block[index]
        previous_end = _last_line(block[index - 1]) if index > 0 else 0
        comments = self._comments_above(field, previous_end) + self._comments_beside(field)
        # The empty first line takes the margin off all the comments alike.
        help = _without_margin("\n".join(["", *comments]))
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


def _definitions_in(
    node: ast.AST,
) -> Iterator[ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef]:
    """Yield the classes and functions of one scope, also from inside its `if` and its kin."""
    for block in _blocks_of(node):
        for statement in block:
            if isinstance(statement, (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
                yield statement
            else:
                yield from _definitions_in(statement)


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
    return _docstring_text(text, statement.col_offset) if isinstance(text, str) else ""


def _docstring_text(text: str, column: int) -> str:
    """Return the help in a docstring whose opening quote stands in this column."""
    first, _, rest = text.partition("\n")
    if not rest:
        return first.strip()
    # The code that follows "Example:" must keep its indent, or it would become prose.
    margin = " " * column
    if first.rstrip().endswith(":") and rest.startswith(f"\n{margin}  "):
        lines = [line.removeprefix(margin) for line in rest.split("\n")]
        return "\n".join([first.strip(), *lines]).rstrip()
    return _without_margin(text)


def _without_margin(text: str) -> str:
    """Do as `inspect.cleandoc` does. To import `inspect` would take 4% of the time of `-h`."""
    first, *others = text.expandtabs().split("\n")
    margin = min((indent_of(line) for line in others if line.strip()), default=0)
    return "\n".join([first.lstrip(), *(line[margin:] for line in others)]).strip("\n")
