"""Unions of single values, such as `int | Literal["auto"]`, and what all unions share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from flagkit.base.location import FAILED, Location
from flagkit.base.text import listing
from flagkit.formats import BLOCK, QUOTED, Node
from flagkit.kinds import Expand, Kind
from flagkit.kinds.scalars import OneOf, Text, refuses_template


class Alternatives(Kind[Any]):
    """A value of one of several kinds. The member that holds a value answers for it."""

    members: Sequence[Kind]

    def member_holding(self, value: object) -> Kind | None:
        raise NotImplementedError

    def parts(self) -> Iterable[Kind]:
        return self.members

    def holds(self, value: object) -> bool:
        return self.member_holding(value) is not None

    def fault(self, value: Any) -> str | None:
        member = self.member_holding(value)
        return member.fault(value) if member else None

    def fresh(self, default: Any, expand: Expand) -> Any:
        member = self.member_holding(default)
        return member.fresh(default, expand) if member else super().fresh(default, expand)

    def paths_in(self, value: Any) -> Iterable[Any]:
        member = self.member_holding(value)
        return member.paths_in(value) if member else []


class Union(Alternatives):
    """The first member that reads the text wins. `members` are in that order."""

    form = "union"

    def __init__(self, members: list[Kind]) -> None:
        self.members = members
        self.name = " or ".join(member.name for member in members)
        self.text_member = next((member for member in members if isinstance(member, Text)), None)
        self.can_be_empty = any(member.can_be_empty for member in members)
        self.is_text = any(member.is_text for member in members)
        self.is_path = any(member.is_path for member in members)
        self.must_exist = any(member.must_exist for member in members)
        self.has_brackets = any(member.has_brackets for member in members)
        self.has_commas = any(member.has_commas for member in members)

    def shown(self) -> Kind:
        members = [member.shown() for member in self.members]
        return Union(members).but(is_shown=True, optional=self.optional)

    def member_holding(self, value: object) -> Kind | None:
        """A bool is also an int, and a datetime is also a date. So the exact type comes first."""
        holding = [member for member in self.members if member.holds(value)]
        for member in holding:
            if _is_exact_type(member, value):
                return member
        return holding[0] if holding else None

    def member_reading(self, node: Node) -> Kind | None:
        """The member is chosen without its constraints. A number that is too high is not text."""
        if self.text_member and node.style in (QUOTED, BLOCK):
            return self.text_member
        for member in self.members:
            if member.can_read(node):
                return member
        return None

    def convert(self, node: Node, location: Location) -> Any:
        text = node.value
        if isinstance(text, str) and refuses_template(text, location):
            return FAILED
        if member := self.member_reading(node):
            return member.read(node, location)
        if not isinstance(text, str):
            return self.wrong_shape(node, location)
        if self.text_member:  # It has refused this text, and can say why.
            return self.text_member.read(node, location)
        forms = [form for member in self.members for form in _forms(member)]
        return location.fail(f"{location.show(text)} is not valid; write {listing(forms)}")


def _is_exact_type(member: Kind, value: object) -> bool:
    if isinstance(member, OneOf):
        return member.has_exactly(value)
    return type(value) is member.cls


def _forms(member: Kind) -> list[str]:
    """Return how a message names what the member reads."""
    if isinstance(member, OneOf):
        return member.words
    if member.is_switch:
        return ["true", "false"]
    article = "an" if member.name[0] in "aeioAEIO" else "a"
    return [f"{article} {member.name}"]
