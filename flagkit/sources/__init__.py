"""Flags, variables and files. Each yields only what was set, and where."""

from __future__ import annotations

from flagkit.model import Name
from flagkit.run import Place
from flagkit.values.node import Node


class Given:
    """One flag, variable or key, with its value as it was written."""

    __slots__ = ("name", "node", "place")

    def __init__(self, name: Name, node: Node, place: Place) -> None:
        self.name = name
        self.node = node
        self.place = place


Source = list[Given]


def given_text(name: Name, text: str, place: Place) -> Given:
    """A flag or a variable."""
    place.path = name.field.path if name.field else name.old or ""
    place.private = place.run.is_private(text)
    return Given(name, Node(text), place)
