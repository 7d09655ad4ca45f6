"""Finds the statement that a frame is running, and the names that go into it and out of it."""

from __future__ import annotations

import ast
import functools
import linecache
import warnings
from collections.abc import Iterator

import attrs

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_CATCH_KEY_ERROR = {"KeyError", "LookupError", "Exception", "BaseException"}


@attrs.define(eq=False)
class Statement:
    """A simple statement, a decorator, or the head of a compound statement.

    Attributes:
        parts: Its expressions, without the targets that it assigns.
        assigns: The names and attributes that it gives a value.
        is_local: What it assigns are the local names of its function.
        is_parameter: It is the default of a function's parameter.
        function, cls: The function and the class that it is in, if any.
        conditions: The heads of the `if` statements that it is under.
        catches_key_error: A `try` or a `suppress` around it would catch a KeyError.
    """

    parts: list[ast.AST] = attrs.Factory(list)
    assigns: list[str] = attrs.Factory(list)
    is_local: bool = False
    is_parameter: bool = False
    function: ast.AST | None = None
    cls: ast.AST | None = None
    conditions: list[Statement] = attrs.Factory(list)
    catches_key_error: bool = False


@attrs.define
class SourceFile:
    """The statements of one file, by their lines and by the names that they assign."""

    by_line: dict[int, Statement] = attrs.Factory(dict)
    by_assigned_name: dict[str, list[Statement]] = attrs.Factory(dict)

    def add_block(self, block: list[ast.stmt], around: Statement) -> None:
        """`around` has no parts. It carries what all the statements of the block share."""
        for node in block:
            for decorator in getattr(node, "decorator_list", []):
                self._add(attrs.evolve(around, parts=[decorator]), decorator)
            if isinstance(node, _FUNCTIONS):
                inside = Statement(is_local=True, function=node, cls=around.cls)
                self._add_parameters(node.args, inside)
                self.add_block(node.body, inside)
            elif isinstance(node, ast.ClassDef):
                self.add_block(node.body, attrs.evolve(around, is_local=False, cls=node))
            elif isinstance(node, ast.For):
                head = attrs.evolve(around, parts=[node.iter], assigns=_assigned_by(node))
                self._add(head, node.iter)
                self.add_block(node.body + node.orelse, around)
            elif isinstance(node, ast.If):
                condition = attrs.evolve(around, parts=[node.test])
                self._add(condition, node.test)
                inside = attrs.evolve(around, conditions=[*around.conditions, condition])
                self.add_block(node.body + node.orelse, inside)
            elif hasattr(node, "body"):
                catches = around.catches_key_error or _catches_key_error(node)
                self.add_block(node.body, attrs.evolve(around, catches_key_error=catches))
                for handler in getattr(node, "handlers", []):
                    self.add_block(handler.body, around)
                self.add_block(getattr(node, "orelse", []) + getattr(node, "finalbody", []), around)
            elif isinstance(node, ast.Match):
                for case in node.cases:
                    self.add_block(case.body, around)
            else:
                self._add(_simple_statement(node, around), node)

    def _add_parameters(self, parameters: ast.arguments, inside: Statement) -> None:
        """A parameter's default is an assignment. A frame cannot tell two on one line apart."""
        positional = [*parameters.posonlyargs, *parameters.args]
        pairs = [
            *zip(reversed(positional), reversed(parameters.defaults), strict=False),
            *zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True),
        ]
        for parameter, default in pairs:
            if default is None or isinstance(default, ast.Constant):
                continue
            statement = self.by_line.get(default.lineno)
            if statement is None:
                statement = attrs.evolve(inside, parts=[], assigns=[], is_parameter=True)
            statement.parts.append(default)
            statement.assigns.append(parameter.arg)
            self._add(statement, default)

    def _add(self, statement: Statement, node: ast.stmt | ast.expr) -> None:
        for line in range(node.lineno, (node.end_lineno or node.lineno) + 1):
            self.by_line[line] = statement
        for name in statement.assigns:
            self.by_assigned_name.setdefault(name, []).append(statement)


@functools.cache
def source_file(path: str) -> SourceFile:
    """A file whose source cannot be read has no statements."""
    file = SourceFile()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse("".join(linecache.getlines(path)))
    except (SyntaxError, ValueError):
        return file
    file.add_block(tree.body, Statement())
    return file


def _simple_statement(node: ast.stmt, around: Statement) -> Statement:
    statement = attrs.evolve(around, parts=[getattr(node, "value", None) or node])
    statement.assigns = _assigned_by(node)
    if any(isinstance(target, ast.Attribute) for target in _targets(node)):
        statement.is_local = False
    return statement


def _targets(node: ast.stmt) -> list[ast.AST]:
    return [node.target] if hasattr(node, "target") else getattr(node, "targets", [])


def _assigned_by(node: ast.stmt) -> list[str]:
    return [name for target in _targets(node) for name in _names_assigned(target)]


def _names_assigned(target: ast.AST) -> Iterator[str]:
    if isinstance(target, ast.Name):
        yield target.id
    elif isinstance(target, ast.Attribute):
        yield target.attr
    elif isinstance(target, (ast.Subscript, ast.Starred)):
        yield from _names_assigned(target.value)
    elif isinstance(target, (ast.Tuple, ast.List)):
        for item in target.elts:
            yield from _names_assigned(item)


def _catches_key_error(node: ast.stmt) -> bool:
    caught = [item.context_expr for item in getattr(node, "items", [])]
    for handler in getattr(node, "handlers", []):
        if handler.type is None:
            return True
        caught.append(handler.type)
    names = [part for expression in caught for part in ast.walk(expression)]
    return any(isinstance(name, ast.Name) and name.id in _CATCH_KEY_ERROR for name in names)
