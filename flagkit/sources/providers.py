"""The author's own sources. Each is a function that returns a mapping, read as a file's keys are.

Only a program that has providers or a watcher imports this module.
"""

from __future__ import annotations

import datetime
import enum
import os
from collections.abc import Callable, Mapping

from flagkit.base import MAX_DEPTH, MAX_FILE_BYTES, MAX_VALUES, MIB
from flagkit.base.location import LoadContext, Location
from flagkit.formats import QUOTED, TOO_MANY, Malformed, Node, to_nodes, too_deep
from flagkit.kinds import Kind, kinds_within
from flagkit.model import Program
from flagkit.sources import Source
from flagkit.sources.keys import read_document
from flagkit.values.secret import Secret


class Answer:
    """What one call of a provider gave: a table, or else the fault that says why there is none."""

    def __init__(self, table: dict[str, Node] | None = None, fault: str = "") -> None:
        self.table = table
        self.fault = fault

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Answer):
            return NotImplemented
        return self.fault == other.fault and _plain(Node(self.table)) == _plain(Node(other.table))


NOT_ASKED = Answer()  # This is the answer of a provider that must not be called.


def provider_sources(program: Program, context: LoadContext) -> list[Source]:
    """Return one source for each provider, from the lowest rank to the highest."""
    sources = []
    for name, read in program.options.providers.items():
        if name not in context.answers:
            context.answers[name] = ask(read)
        location = Location(context, "provider", name)
        sources.append(_source_of(context.answers[name], program, location))
    return sources


def ask(read: Callable[[], object]) -> Answer:
    """Call a provider. The answer is a copy, so the provider may go on to change its mapping."""
    try:
        data = read()
        if not isinstance(data, Mapping):
            return Answer(fault=f"returned {type(data).__name__}; it must return a mapping")
        return Answer(_Copier().table(data, depth=1))
    except Malformed as error:
        return Answer(fault=str(error))
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # Its text may hold a secret, such as the token of a request.
        return Answer(fault=f"raised {type(error).__name__}")


def _source_of(answer: Answer, program: Program, location: Location) -> Source:
    if answer.table is None:
        if answer is NOT_ASKED:
            location.leave_unchecked("what it gives is known only when the program runs")
        else:
            location.fail(answer.fault)
        return Source(may_set=[setting for setting in program.settings if setting.key])

    source = read_document(program.keys, answer.table, location)
    for given in source.given:
        setting = given.binding.setting
        if setting and _holds_secret(given.node):
            given.location = given.location.at(setting.path, given.location.key, private=True)
            if setting.private or not _would_show_secret(setting.kind, given.node):
                continue
            if isinstance(given.node, _SecretNode):
                given.location.fail("got a Secret, but this setting is shown; make it private")
            else:
                given.location.fail("got a Secret for a part that is shown; make that part private")
    return source


class _SecretNode(Node):
    """Text that the provider gave as a Secret."""


def _holds_secret(node: Node) -> bool:
    if isinstance(node.value, dict):
        return any(map(_holds_secret, node.value.values()))
    if isinstance(node.value, list):
        return any(map(_holds_secret, node.value))
    return isinstance(node, _SecretNode)


def _would_show_secret(kind: Kind, node: Node) -> bool:
    """Say whether some Secret in the node would go to a place that a dump shows."""
    if kind.secret or not _holds_secret(node):
        return False
    if isinstance(node, _SecretNode):
        # Text for a list or an object is a Secret as a whole if one of its parts is secret.
        return not any(inner.secret for inner in kinds_within(kind))
    parts = kind.shown_parts(node)
    return parts is None or any(_would_show_secret(*part) for part in parts)


def _plain(node: Node) -> object:
    """Return all that a node says, in a form that can be compared."""
    if isinstance(node.value, dict):
        return {key: _plain(item) for key, item in node.value.items()}
    if isinstance(node.value, list):
        return [_plain(item) for item in node.value]
    return type(node), node.style, node.value


class _Copier:
    """Turns a mapping into nodes, within a file's limits. What no file could hold is refused."""

    def __init__(self) -> None:
        self._values_left = MAX_VALUES
        self._characters_left = MAX_FILE_BYTES

    def table(self, data: Mapping[object, object], depth: int) -> dict[str, Node]:
        table = {}
        for key, value in data.items():
            text = self._node(key, depth).value
            if not isinstance(text, str) or isinstance(key, Secret):
                raise Malformed(f"holds a key of type {type(key).__name__}; give text")
            if text in table:
                raise Malformed("holds two keys that are written alike; keep one")
            table[text] = self._value(value, depth + 1)
        return table

    def _value(self, value: object, depth: int) -> Node:
        self._values_left -= 1
        if self._values_left < 0:
            raise Malformed(TOO_MANY)
        return self._node(value, depth)

    def _node(self, value: object, depth: int) -> Node:
        if isinstance(value, (Mapping, list, tuple)):
            if depth > MAX_DEPTH:
                raise too_deep()
            if isinstance(value, Mapping):
                return Node(self.table(value, depth))
            return Node([self._value(item, depth + 1) for item in value])

        node = _single_node(value)
        self._characters_left -= len(node.value or "")
        if self._characters_left < 0:
            limit = MAX_FILE_BYTES // MIB
            raise Malformed(f"holds more than the limit of {limit} MiB of text")
        return node


def _single_node(value: object) -> Node:
    if isinstance(value, Secret):
        return _SecretNode(value.reveal(), QUOTED)
    if isinstance(value, enum.Enum):
        value = value.value
    elif isinstance(value, os.PathLike):
        value = os.fspath(value)
    if value is None or isinstance(value, (str, int, float, datetime.date, datetime.time)):
        return to_nodes(value)
    # The text of any other object, such as "b'x'" for bytes, is not what was meant.
    raise Malformed(f"holds a value of type {type(value).__name__}; give it as text")
