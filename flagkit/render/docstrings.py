"""Reads the docstrings under fields. Python does not keep them, so this takes the source."""

from __future__ import annotations

import ast
import inspect
import itertools
import sys
from collections.abc import Iterator

from flagkit.model.attributes import attributes_of


class Docstrings:
    """Each module is parsed once, however many classes it has."""

    def __init__(self) -> None:
        self.sources: list[str] = []
        self._modules: dict[str, dict[str, list[ast.ClassDef]] | None] = {}
        self._classes: dict[type, dict[str, str] | None] = {}

    def of(self, cls: type) -> dict[str, str] | None:
        """Return the docstrings in a class's own body, by attribute, or None with no source."""
        if cls not in self._classes:
            definitions = self._module(cls.__module__)
            if definitions is None:
                self._classes[cls] = None
            else:
                # Two classes may share a name, as in the branches of an `if`.
                bodies = [_under_fields(found) for found in definitions.get(cls.__qualname__, ())]
                own = {a.name for a in attributes_of(cls) if a.owner is cls}
                fitting = (body for body in reversed(bodies) if own <= body.keys())
                self._classes[cls] = next(fitting, {})
        return self._classes[cls]

    def _module(self, name: str) -> dict[str, list[ast.ClassDef]] | None:
        if name not in self._modules:
            try:
                self.sources.append(inspect.getsource(sys.modules[name]))
                tree = ast.parse(self.sources[-1])
            except (KeyError, OSError, SyntaxError, TypeError):
                self._modules[name] = None
            else:
                found: dict[str, list[ast.ClassDef]] = {}
                for qualname, definition in _classes(tree, ""):
                    found.setdefault(qualname, []).append(definition)
                self._modules[name] = found
        return self._modules[name]


def _classes(node: ast.AST, scope: str) -> Iterator[tuple[str, ast.ClassDef]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef):
            yield scope + child.name, child
            yield from _classes(child, f"{scope}{child.name}.")
        elif isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield from _classes(child, f"{scope}{child.name}.<locals>.")
        elif not isinstance(child, ast.expr):
            yield from _classes(child, scope)


def _under_fields(definition: ast.ClassDef) -> dict[str, str]:
    found = {}
    for statement, following in itertools.pairwise([*definition.body, None]):
        match statement:
            case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
                match following:
                    case ast.Expr(value=ast.Constant(value=str(text))):
                        found[name] = inspect.cleandoc(text)
                    case _:
                        found[name] = ""
    return found
