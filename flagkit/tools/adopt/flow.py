"""Follows variables through the old program, from where it read them to where it used them.

To run the program again with each variable set would tell more, but a variable may switch on
anything. So this follows names through the source, between lines that were seen to run.
"""

from __future__ import annotations

import argparse
import ast
from collections.abc import Iterable
from types import FrameType

import attrs

from flagkit.tools.adopt.statements import Statement, source_file
from flagkit.tools.adopt.watching import Declaration, Read, is_call


@attrs.define
class _Run:
    """The reads that one statement has led to, in one frame."""

    reads: list[Read]
    declarations_before: int


@attrs.define
class Flow:
    """Is given the events in their order, and so knows what each name held at the time."""

    _runs: dict[Statement, dict[FrameType, _Run]] = attrs.Factory(dict)
    _files: set[str] = attrs.Factory(set)  # Names are followed in these.
    _declarations: int = 0
    _visited: set[Statement] = attrs.Factory(set)  # Each question visits a statement once.

    def add(self, read: Read) -> None:
        for place in read.places:
            self._files.add(place.file)
            if place.statement is None:
                continue
            runs = self._runs.setdefault(place.statement, {})
            run = runs.get(place.frame)
            # If an option has been declared since, then a loop has come round.
            if run is None or run.declarations_before != self._declarations:
                run = runs[place.frame] = _Run([], self._declarations)
            run.reads.append(read)

    def into_declaration(self, declaration: Declaration) -> set[str]:
        """Return the variables behind the arguments of a call such as `add_argument`."""
        self._visited.clear()
        self._declarations += 1
        self._files.update(place.file for place in declaration.places)
        variables: set[str] = set()
        inner_frames: set[FrameType] = set()
        for place in declaration.places:
            statement = place.statement
            if statement is None:
                continue
            run = self._runs.get(statement, {}).pop(place.frame, _Run([], 0))
            for read in run.reads:
                # An outer line, such as `parser = build()`, also leads to all that `build` reads.
                if inner_frames.isdisjoint(other.frame for other in read.places):
                    variables.add(read.name)
            for part in statement.parts:
                variables |= self._into_nodes(_inputs_of(part), statement, place.frame)
            for condition in statement.conditions:
                variables |= self._into_statement(condition, place.frame)
            inner_frames.add(place.frame)
        return variables

    def into_default_of(self, read: Read) -> set[str]:
        """Return the variables behind the default in a call such as `os.getenv("A", default)`."""
        self._visited.clear()
        variables: set[str] = set()
        for place in read.places:
            statement = place.statement
            if statement is None:
                continue
            run = self._runs.get(statement, {}).get(place.frame, _Run([], 0))
            for call in _walk(statement.parts):
                if isinstance(call, ast.Call) and read.name in _texts(call.args[:1]):
                    default = [*call.args[1:], *call.keywords]
                    variables |= self._into_nodes(default, statement, place.frame)
                    variables |= {inner.name for inner in run.reads} & _texts(_walk(default))
                    if any(isinstance(node, ast.Call) for node in _walk(default)):
                        variables |= {inner.name for inner in run.reads if is_call(inner.name)}
        return variables - {read.name}

    def into_attribute(self, name: str) -> set[str]:
        """Return the variables behind a name that a module or a class assigns."""
        self._visited.clear()
        return self._into_statements(self._shared_assignments(name), None)

    def into_parameter(self, name: str) -> set[str]:
        """Return the variables behind the default of a function's parameter."""
        self._visited.clear()
        defaults = [statement for statement in self._assignments(name) if statement.is_parameter]
        return self._into_statements(defaults, None)

    def _into_nodes(
        self, nodes: Iterable[ast.AST], user: Statement, frame: FrameType | None
    ) -> set[str]:
        """`nodes` are expressions in the statement `user`."""
        variables: set[str] = set()
        for node in nodes:
            if isinstance(node, ast.Name):
                variables |= self._into_name(node.id, user, frame)
            elif isinstance(node, ast.Attribute) and (found := self._shared_assignments(node.attr)):
                # `config.port` is known better by what went into `port` than into all of `config`.
                # If several classes have that attribute, the source does not say whose this is.
                if len({statement.cls for statement in found} - {None}) <= 1:
                    variables |= self._into_statements(found, None)
            else:
                variables |= self._into_nodes(ast.iter_child_nodes(node), user, frame)
        return variables

    def _into_name(self, name: str, user: Statement, frame: FrameType | None) -> set[str]:
        # A parser is passed to each helper that adds an option, and is no part of a default.
        value = frame.f_locals.get(name, frame.f_globals.get(name)) if frame else None
        if issubclass(type(value), argparse._ActionsContainer):
            return set()
        local = [
            statement
            for statement in self._assignments(name)
            if statement.is_local and statement.function is user.function
        ]
        if local:
            return self._into_statements(local, frame)
        return self._into_statements(self._shared_assignments(name), None)

    def _into_statements(self, statements: list[Statement], frame: FrameType | None) -> set[str]:
        variables: set[str] = set()
        for statement in statements:
            variables |= self._into_statement(statement, frame)
        return variables

    def _into_statement(self, statement: Statement, frame: FrameType | None) -> set[str]:
        """Without a frame, every run of the statement counts."""
        if statement in self._visited:
            return set()
        self._visited.add(statement)
        variables = self._into_nodes(statement.parts, statement, frame)
        for run_frame, run in self._runs.get(statement, {}).items():
            # A parameter's default was worked out earlier, in the frame that defined its function.
            if frame is None or run_frame is frame or statement.is_parameter:
                variables.update(read.name for read in run.reads)
        return variables | self._into_statements(statement.conditions, frame)

    def _assignments(self, name: str) -> list[Statement]:
        files = [source_file(path) for path in self._files]
        return [statement for file in files for statement in file.by_assigned_name.get(name, [])]

    def _shared_assignments(self, name: str) -> list[Statement]:
        return [statement for statement in self._assignments(name) if not statement.is_local]


def _inputs_of(declaration: ast.AST) -> list[ast.AST]:
    """Return the arguments of a call, without those that only help shows."""
    if not isinstance(declaration, ast.Call):
        return [declaration]
    keywords = [word for word in declaration.keywords if word.arg not in ("help", "metavar")]
    return [*declaration.args, *keywords]


def _walk(nodes: Iterable[ast.AST]) -> list[ast.AST]:
    return [inner for node in nodes for inner in ast.walk(node)]


def _texts(nodes: Iterable[ast.AST]) -> set[object]:
    return {node.value for node in nodes if isinstance(node, ast.Constant)}
