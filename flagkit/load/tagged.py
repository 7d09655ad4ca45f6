"""A union of attrs classes. One `Literal` field that they share, the tag, says which one it is."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from attrs import NOTHING

from flagkit.base.location import FAILED, Failed, LoadContext, Location
from flagkit.base.problems import DeclarationError
from flagkit.base.text import dotted, listing
from flagkit.formats import Node
from flagkit.kinds import Kind
from flagkit.kinds.containers import Compound
from flagkit.kinds.scalars import OneOf
from flagkit.kinds.unions import Alternatives
from flagkit.load.objects import Object
from flagkit.model import fold_key
from flagkit.model.fields import Setting


class _Patch:
    """What one source says of the object. A patch with no tag can be parsed only when applied."""

    def __init__(self, member: Object | None, content: Any, location: Location) -> None:
        self.member = member
        self.content = content  # This is the member's own patch, or else the node.
        self.location = location

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Patch) and self.content == other.content


class Tagged(Alternatives, Compound[Any]):
    form = "tagged"
    members: list[Object]
    is_table = True

    def __init__(self, members: list[Object]) -> None:
        self.members = sorted(members, key=lambda member: member.label)
        self.name = " or ".join(member.name for member in self.members)
        self.must_exist = any(member.must_exist for member in members)

    @functools.cached_property
    def tags(self) -> list[tuple[Setting, OneOf]]:
        """The tag field of each member, and its kind.

        This is found late, because a member may hold this very union.
        """
        by_member = [_choice_fields(member) for member in self.members]
        shared = set(by_member[0]).intersection(*by_member)
        usual = [key for key in ("kind", "type") if key in shared]
        for key in usual + sorted(shared):
            tags = [fields[key] for fields in by_member]
            words = [{word.lower() for word in kind.words} for _, kind in tags]
            if not any(first & second for first, second in itertools.combinations(words, 2)):
                return tags
        raise DeclarationError(
            f"nothing tells which class a value of {self.name} is; give each a field such as "
            f'kind: Literal["{self.members[0].name}"], with values of its own'
        )

    def check(self) -> None:
        """Raise DeclarationError if no field tells the members apart."""
        self.tags  # noqa: B018 (To find the tags is the check.)

    @property
    def key(self) -> str:
        return self.tags[0][0].key or ""

    def member_holding(self, value: object) -> Object | None:
        by_class = {member.cls: member for member in self.members}
        for cls in type(value).__mro__:  # One member's class may inherit from another's.
            if cls in by_class:
                return by_class[cls]
        return None

    @functools.cached_property
    def _choices(self) -> OneOf:
        """Reads a tag, and gives the member that has it."""
        choices = []
        for member, (_, kind) in zip(self.members, self.tags, strict=True):
            choices += [(word, member) for word in kind.words]
        return OneOf(choices)

    def _choose(self, node: Node, location: Location) -> tuple[Object | None, Node] | Failed:
        """Return the member that the node's tag names, or None if it has no tag, and the table."""
        table = self.unpack(node, location)
        if table is FAILED:
            return FAILED
        is_lenient = not location.context.dialect.has_exact_keys
        for key, item in table.items():
            is_tag = key == self.key or (is_lenient and fold_key(key) == fold_key(self.key))
            if is_tag and item.value is not None:
                member: Any = self._choices.read(item, self._at_tag(location, key, item.line))
                return FAILED if member is FAILED else (member, Node(table))
        return None, Node(table)

    def shown_parts(self, node: Node) -> Iterable[tuple[Kind, Node]] | None:
        if not isinstance(node.value, dict):
            return None
        chosen = self._choose(node, Location(LoadContext()))
        if chosen is not FAILED and chosen[0]:
            return [(chosen[0], node)]
        return [(member, node) for member in self.members]  # A patch may be for any of them.

    def _at_tag(self, location: Location, key: str, line: int | None = None) -> Location:
        path = dotted(location.path, self.tags[0][0].name)
        return location.at(path, dotted(location.key or location.path, key), line)

    def _refuse_missing_tag(self, location: Location) -> Failed:
        choices = listing(self._choices.words)
        return self._at_tag(location, self.key).fail(f"required, but not set; write {choices}")

    def convert(self, node: Node, location: Location) -> Any:
        chosen = self._choose(node, location)
        if chosen is FAILED:
            return FAILED
        member, table = chosen
        return member.convert(table, location) if member else self._refuse_missing_tag(location)

    def read_patch(self, node: Node, location: Location) -> Any:
        chosen = self._choose(node, location)
        if chosen is FAILED:
            return FAILED
        member, table = chosen
        content = member.read_patch(table, location) if member else table
        return FAILED if content is FAILED else _Patch(member, content, location)

    def apply(self, base: Any, patches: Sequence[Any], location: Location) -> Any:
        member = self.member_holding(base)
        contents: list[Any] = []
        for patch in patches:
            if patch.member and patch.member is not member:  # Another class starts from nothing.
                member, base, contents = patch.member, NOTHING, []
            if member is None:
                return self._refuse_missing_tag(patch.location)
            if patch.member is None:
                contents.append(member.read_patch(patch.content, patch.location))
            else:
                contents.append(patch.content)
        assert member
        return member.apply(base, contents, location)

    def check_patchable(self, base: Any) -> None:
        if member := self.member_holding(base):
            member.check_patchable(base)

    def tag_of(self, member: Object) -> tuple[Setting, OneOf]:
        """Return a member's tag field, and its kind."""
        return self.tags[self.members.index(member)]


def _choice_fields(member: Object) -> dict[str, tuple[Setting, OneOf]]:
    """Return the fields that could be a member's tag, with their kinds, by their folded keys."""
    return {
        fold_key(field.key): (field, field.kind)
        for field in member.group.fields
        if isinstance(field, Setting) and field.key and isinstance(field.kind, OneOf)
    }
