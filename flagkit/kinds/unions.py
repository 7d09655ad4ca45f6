"""Unions of single values, such as `int | Literal["auto"]`, and what all unions share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from flagkit.base.location import FAILED, Failed, LoadContext, Location
from flagkit.base.text import listing
from flagkit.formats import BLOCK, QUOTED, Node, to_nodes
from flagkit.formats.writers import Bare, Quoted
from flagkit.kinds import FOR_PEOPLE, Expand, Kind, Style, Unwritable, refuses_template
from flagkit.kinds.scalars import OneOf, Text

if TYPE_CHECKING:
    from flagkit.describe.type_info import TypeInfo

K = TypeVar("K", bound=Kind)

# A union has each of these traits if any of its members does.
_TRAITS = ("can_be_empty", "is_text", "is_path", "must_exist", "has_brackets", "has_commas")


class Alternatives(Kind, Generic[K]):
    """A value of one of several kinds. The member that holds a value answers for it."""

    members: list[K]

    def _member_holding(self, value: object) -> K | None:
        raise NotImplementedError

    def parts(self) -> Iterable[Kind]:
        return self.members

    def holds(self, value: object) -> bool:
        return self._member_holding(value) is not None

    def fault(self, value: Any) -> str | None:
        member = self._member_holding(value)
        return member.fault(value) if member else None

    def fresh(self, default: Any, expand: Expand) -> Any:
        member = self._member_holding(default)
        return member.fresh(default, expand) if member else super().fresh(default, expand)


class Union(Alternatives[Kind]):
    """The first member that reads the text wins.

    `members` are in the order in which to try them.
    """

    def __init__(self, members: list[Kind]) -> None:
        self.members = members
        self.name = " or ".join(member.name for member in members)
        self.text_member = next((member for member in members if isinstance(member, Text)), None)
        for trait in _TRAITS:
            setattr(self, trait, any(getattr(member, trait) for member in members))

    def shown(self) -> Kind:
        members = [member.shown() for member in self.members]
        return Union(members).but(is_shown=True, optional=self.optional)

    def _member_holding(self, value: object) -> Kind | None:
        """A bool is also an int, and a datetime is also a date. So the very class comes first."""

        def is_very_class(member: Kind) -> bool:
            if isinstance(member, OneOf):
                return member.has_exactly(value)
            return type(value) is getattr(member, "cls", None)

        holding = [member for member in self.members if member.holds(value)]
        return next(filter(is_very_class, holding), holding[0] if holding else None)

    def _member_reading(self, node: Node) -> Kind | None:
        if self.text_member and node.style in (QUOTED, BLOCK):
            return self.text_member
        return next((member for member in self.members if member.can_read(node)), None)

    def convert(self, node: Node, location: Location) -> Any | Failed:
        is_text = isinstance(node.value, str)
        if is_text and refuses_template(str(node.value), location):
            return FAILED
        # The member is chosen without its constraints. A number that is too high is not text.
        member = self._member_reading(node) or (self.text_member if is_text else None)
        if member:
            return member.read(node, location)
        if not is_text:
            return self.wrong_shape(node, location)
        forms = [form for member in self.members for form in _forms(member)]
        return location.fail(f"{location.show(node.value)} is not valid; write {listing(forms)}")

    def paths_in(self, value: Any) -> Iterator[Any]:
        return (path for member in self.members for path in member.paths_in(value))

    def unconvert(self, value: Any, style: Style) -> Any:
        member = self._member_holding(value)
        assert member
        data = member.write(value, style)
        if not style.must_load_back:
            return data
        if member is self.text_member or (self.text_member and type(value) is str):
            return Quoted(data)
        node = to_nodes(data)
        if self.text_member and isinstance(data, str):
            node, data = Node(data), Bare(data)
        reader = self._member_reading(node)
        if reader is not member and self.convert(node, Location(LoadContext())) != value:
            raise Unwritable(f"it would be read back as {reader.name if reader else 'nothing'}")
        return data

    def text(self, value: Any, style: Style = FOR_PEOPLE) -> str:
        member = self._member_holding(value)
        return member.text(value, style) if member else super().text(value, style)

    def describe_form(self) -> TypeInfo:
        items = [member.describe() for member in self.members]
        return {"form": "union", "name": self.name, "items": items}


def _forms(member: Kind) -> list[str]:
    if isinstance(member, OneOf):
        return member.words
    if member.is_switch:
        return ["true", "false"]
    is_vowel = member.name[0] in "aeioAEIO"
    return [f"{'an' if is_vowel else 'a'} {member.name}"]
