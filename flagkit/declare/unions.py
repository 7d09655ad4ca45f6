"""Makes the kind of a union of single values, such as `int | Literal["auto"]`."""

from __future__ import annotations

from flagkit.declare.checks import Fault
from flagkit.declare.hints import Hint, short_name
from flagkit.declare.options import (
    constrained,
    constraints_of,
    needs_one_type,
    that_must_exist,
    with_unit,
)
from flagkit.kinds import Kind
from flagkit.kinds.constraints import CONSTRAINTS
from flagkit.kinds.scalars import OneOf
from flagkit.kinds.unions import Union


def union_of_single_values(
    hint: Hint, members: list[Hint], kinds: list[Kind | None], table: list[str]
) -> Kind:
    """`kinds` has the kind of each member, or None for a member that is an attrs class.

    `table` has the names of the single-value types, in the order in which a union tries them.
    """
    singles = []
    for member, kind in zip(members, kinds, strict=True):
        if kind is None or not kind.flat or kind.secret:
            name = kind.name if kind else member.bare.__name__
            raise Fault(
                f"a union is of single values or of attrs classes, so it cannot hold {name}; "
                "give that a field of its own, or mark the field Flag(command=True)"
            )
        singles.append((_place_in_union(member.bare, kind, table), kind))
    singles.sort(key=lambda place_and_kind: place_and_kind[0])
    ordered = [kind for _, kind in singles]
    union = Union(_with_whole_options(ordered, hint)).but(optional=hint.optional)
    if needs_one_type(hint.options) or (hint.options.allow_empty and not union.can_be_empty):
        raise Fault(
            "list_key, split, separator, count and allow_empty are not for this union; remove it"
        )
    return union


def _place_in_union(cls: object, kind: Kind, table: list[str]) -> tuple[int, str]:
    """Return the key by which a union's members are sorted. Choices come first."""
    if isinstance(kind, OneOf):
        return -1, kind.name
    if isinstance(cls, type) and short_name(cls) in table:
        return table.index(short_name(cls)), ""
    # The author's own types come after the last row that is stricter than a bool, by name.
    return table.index("re.Pattern"), kind.name


def _with_whole_options(members: list[Kind], hint: Hint) -> list[Kind]:
    """An option on the whole union goes to each member that it fits. It must fit one."""
    if hint.options.unit:
        changed = [with_unit(member, hint.options.unit) for member in members]
        members = _replace_members(members, changed, "unit")
    if hint.options.exists:
        changed = [that_must_exist(member) for member in members]
        members = _replace_members(members, changed, "exists")
    for name, limit in constraints_of(hint):
        changed = [_with_constraint(member, name, limit) for member in members]
        members = _replace_members(members, changed, name)
    return members


def _with_constraint(member: Kind, name: str, limit: object) -> Kind | None:
    if CONSTRAINTS[name].aspect not in member.aspects or isinstance(member, OneOf):
        return None
    return constrained(member, [(name, limit)])


def _replace_members(members: list[Kind], changed: list[Kind | None], option: str) -> list[Kind]:
    """`changed` has None for each member that the option does not fit. That one stays as it is."""
    if not any(changed):
        raise Fault(f"{option} applies to no member of this union; remove it")
    return [old if new is None else new for old, new in zip(members, changed, strict=True)]
