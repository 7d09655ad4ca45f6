"""Flags, variables and files. Each yields only what was set, and where."""

from __future__ import annotations

from flagkit.base.location import Location
from flagkit.formats.node import Node
from flagkit.model.fields import Binding


class Given:
    """One flag, variable or key, with its value as it was written."""

    __slots__ = ("name", "node", "place")

    def __init__(self, name: Binding, node: Node, place: Location) -> None:
        self.name = name
        self.node = node
        self.place = place


Source = list[Given]


def given_text(name: Binding, text: str, place: Location) -> Given:
    """A flag or a variable."""
    place.path = name.field.path if name.field else name.old or ""
    place.private = place.run.is_private(text)
    return Given(name, Node(text), place)
