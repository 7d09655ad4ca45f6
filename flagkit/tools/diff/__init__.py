"""Compares the descriptions of two releases. It sees no class, so either may be a snapshot.

The question is whether everything that started the old release starts the new one, with the same
values. Where that is not certain, the answer is no: a difference is a change unless a rule shows
that it is harmless.
"""

from __future__ import annotations

from collections import deque

import attrs

from flagkit.describe.info import ProgramInfo
from flagkit.tools.diff import foreign, rules
from flagkit.tools.diff.changes import Change, Typed
from flagkit.tools.diff.matching import Matching
from flagkit.tools.diff.program import program_changes
from flagkit.tools.diff.release import Field, Release
from flagkit.tools.diff.renames import with_renames
from flagkit.tools.diff.types import ObjectPair, TypeComparison


@attrs.frozen
class _Group:
    """The fields of the program, or of an object that a setting holds, in both releases.

    Attributes:
        path: Where the object is in the program. It is empty for the program itself.
        typed: What an operator types to reach the object.
        seen: The labels of the objects that were met so far in the same setting of the program.
    """

    matching: Matching
    path: str = ""
    typed: Typed = Typed()
    seen: set[tuple[str, str]] = attrs.Factory(set)


def compare(old: ProgramInfo, new: ProgramInfo) -> list[Change]:
    """Return every change from the old release to the new one, sorted by path."""
    changes: list[Change] = []
    if old.get("foreign") or new.get("foreign"):
        old, changes = foreign.settle(old, new)
    changes += program_changes(old, new)
    root = Matching(Release(old, old), Release(new, new))
    waiting = deque([_Group(root)])
    while waiting:
        group = waiting.popleft()
        found, inner_groups = _compare_group(group)
        changes += [change.under(group.path, group.typed) for change in found]
        waiting += inner_groups
    return sorted(dict.fromkeys(changes), key=lambda change: change.path)


def _compare_group(group: _Group) -> tuple[list[Change], list[_Group]]:
    """Return the changes in the fields, and the objects in them, which are still to be compared."""
    matching = group.matching
    changes: list[Change] = []
    for group_rule in rules.GROUP_RULES:
        changes += group_rule(matching)

    inner_groups = []
    for old, new in matching.pairs():
        types = TypeComparison(matching.may_be_patched(old, new))
        if old.setting and new.setting:
            types.compare(old.setting["type"], new.setting["type"])
        findings = list(types.findings)
        for field_rule in rules.FIELD_RULES:
            findings += field_rule(matching, old, new)
        changes += [old.change(finding, new) for finding in findings]
        inner_groups += _inner_groups(group, old, types.objects)
    return with_renames(matching, changes), inner_groups


def _inner_groups(outer: _Group, field: Field, objects: list[ObjectPair]) -> list[_Group]:
    """Return a group for each object that the field holds."""
    # An object may hold its own type, so each setting of the program visits an object only once.
    seen = outer.seen if outer.path else set()
    groups = []
    for pair in objects:
        labels = (pair.old_label, pair.new_label)
        if labels in seen:
            continue
        seen.add(labels)
        path = f"{outer.path}.{field.path}{pair.inner}".lstrip(".")
        typed = field.typed().inside(outer.typed).with_part(pair.inner)
        groups.append(_Group(outer.matching.of_objects(*labels), path, typed, seen))
    return groups
