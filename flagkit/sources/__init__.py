"""Flags, variables and files. Each source says what was given and where, and parses no value.

This module has what every source yields, and the marks that a flag's or variable's text can carry.
"""

from __future__ import annotations

from flagkit.base import MASK
from flagkit.base.location import Location
from flagkit.formats import Node
from flagkit.model import Binding
from flagkit.model.fields import Setting


class Private(str):
    """Text that must not be shown, whatever it sets. Only its start, `public`, may be."""

    public: str

    def __new__(cls, text: str, public: str = "") -> Private:
        self = super().__new__(cls, text)
        self.public = public
        return self


class Unknown(Private):
    """Text that is not known here, apart from its start, `public`.

    `reason` ends the sentence "its value ...". If `is_certain` is false, it may not be set at all.
    """

    reason: str
    is_certain: bool

    def __new__(cls, reason: str, public: str = "", is_certain: bool = True) -> Unknown:
        self = str.__new__(cls, public)
        self.public = public
        self.reason = reason
        self.is_certain = is_certain
        return self


def part_of(text: str, part: str) -> str:
    """Return a part of the text, such as the value in `--flag=value`, with the text's own mark."""
    if isinstance(text, Unknown):
        return Unknown(text.reason)
    return Private(part) if isinstance(text, Private) else part


def public_or_mask(start: str, text: str) -> str:
    """Return the start of the text for a message, or stars if that much of it is private."""
    if isinstance(text, Private) and not text.public.startswith(start):
        return MASK
    return start


class Given:
    """One flag, variable or key, with its value as it was written.

    `keeps_quotes` says that no parser has read the text, so any quotes around it are still there.
    """

    __slots__ = ("binding", "keeps_quotes", "location", "node")

    def __init__(self, binding: Binding, node: Node, location: Location) -> None:
        self.binding = binding
        self.node = node
        self.location = location
        self.keeps_quotes = False


class Source:
    """What the flags, the variables or one file give.

    Sometimes a part of a source cannot be read, such as a file that does not parse. `may_set` has
    the settings that this part might set, so that they are not also reported as missing.
    `unused` has values that are checked but set nothing, such as those for another command.
    """

    def __init__(self, given: list[Given] | None = None, may_set: list[Setting] | None = None):
        self.given = given or []
        self.may_set = may_set or []
        self.unused: list[Given] = []


def given_text(binding: Binding, text: str, location: Location) -> Given:
    """Return what a flag or a variable gives. `location` has only its origin so far."""
    field = binding.field
    private = isinstance(text, Private) or bool(field and field.private)
    verbatim = bool(field and field.options.verbatim)
    given = Given(
        binding, Node(text), location.at(binding.path, location.key, None, private, verbatim)
    )
    given.keeps_quotes = True
    return given
