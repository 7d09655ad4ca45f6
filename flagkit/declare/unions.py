"""Finds the kind of a union: of single values, or of attrs classes that have a tag."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flagkit.declare.checks import Fault
from flagkit.declare.hints import Hint, members_of
from flagkit.declare.options import (
    check_item_options,
    constrained,
    constraints_of,
    that_must_exist,
    with_options,
    with_unit,
)
from flagkit.kinds import Kind
from flagkit.kinds.constraints import CONSTRAINTS
from flagkit.kinds.scalars import OneOf
from flagkit.kinds.table import place_in_union
from flagkit.kinds.unions import Union

if TYPE_CHECKING:
    from flagkit.declare.kinds import Kinds


def union_kind(kinds: Kinds, hint: Hint, owner: type) -> Kind | None:
    hints = members_of(hint, owner, kinds.hooked)
    for member in hints:
        check_item_options(member)
        member.optional = False
    members = [kinds.of_field(member, owner) for member in hints]

    if not any(members):
        from flagkit.load.objects import Object
        from flagkit.load.tagged import Tagged

        objects = (kinds.object_kind(member.bare) for member in hints)
        tagged = Tagged([kind for kind in objects if isinstance(kind, Object)])
        kinds.tagged.append((tagged, owner))
        return with_options(tagged.but(optional=hint.optional), hint)

    singles = []
    for member, kind in zip(hints, members, strict=True):
        if kind is None or not kind.flat or kind.secret:
            name = kind.name if kind else member.bare.__name__
            raise Fault(
                f"a union is of single values or of attrs classes, so it cannot hold {name}; "
                "give that a field of its own, or mark the field Flag(command=True)"
            )
        singles.append((place_in_union(member.bare, kind), kind))
    ordered = [kind for _, kind in sorted(singles, key=lambda single: single[0])]
    union = Union(_with_whole_options(ordered, hint)).but(optional=hint.optional)
    if not hint.options.split or (hint.options.allow_empty and not union.can_be_empty):
        raise Fault("split and allow_empty are not for this union; remove it")
    return union


def _with_whole_options(members: list[Kind], hint: Hint) -> list[Kind]:
    """An option on the whole union goes to each member that it fits. It must fit one."""

    def apply(option: str, changed: list[Kind | None]) -> list[Kind]:
        if not any(changed):
            raise Fault(f"{option} applies to no member of this union; remove it")
        return [new or old for new, old in zip(changed, members, strict=True)]

    if hint.options.unit:
        members = apply("unit", [with_unit(member, hint.options.unit) for member in members])
    if hint.options.exists:
        members = apply("exists", [that_must_exist(member) for member in members])
    for name, limit in constraints_of(hint):
        fits = (CONSTRAINTS[name].aspect in m.aspects and not isinstance(m, OneOf) for m in members)
        changed = zip(members, fits, strict=True)
        members = apply(
            name, [constrained(m, [(name, limit)]) if fit else None for m, fit in changed]
        )
    return members
