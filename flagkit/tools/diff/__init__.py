"""Compares the descriptions of two releases. It sees no class, so either may be a snapshot.

The question is whether everything that started the old release starts the new one, with the same
values. Where that is not certain, the answer is no: a difference is a change unless a rule shows
that it is harmless.
"""

from __future__ import annotations

from collections import deque

import attrs

from flagkit.describe.info import ProgramInfo
from flagkit.tools.diff import rules
from flagkit.tools.diff.changes import Change, Typed
from flagkit.tools.diff.matching import Matching
from flagkit.tools.diff.program import program_changes
from flagkit.tools.diff.release import Release
from flagkit.tools.diff.renames import with_renames
from flagkit.tools.diff.types import TypeComparison


@attrs.frozen
class _Group:
    """The fields of the program, or of an object that a setting holds, in both releases."""

    matching: Matching
    path: str = ""
    typed: Typed = Typed()
    seen: set[tuple[str, str]] = attrs.Factory(set)  # The objects found so far in that setting.


def compare(old: ProgramInfo, new: ProgramInfo) -> list[Change]:
    changes = program_changes(old, new)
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
    changes = [change for rule in rules.GROUP_RULES for change in rule(matching)]
    inner_groups = []
    for old, new in matching.pairs():
        types = TypeComparison(old.setting, new.setting, matching.may_be_patched(old, new))
        findings = [found for rule in rules.FIELD_RULES for found in rule(matching, old, new)]
        changes += [old.change(finding, new) for finding in (*types.findings, *findings)]
        seen = group.seen if group.path else set()
        for inner, old_label, new_label in types.objects:
            if (old_label, new_label) not in seen:  # An object may hold its own type.
                seen.add((old_label, new_label))
                path = f"{group.path}.{old.path}{inner}".lstrip(".")
                typed = old.typed().inside(group.typed).with_part(inner)
                inner_groups.append(
                    _Group(matching.of_objects(old_label, new_label), path, typed, seen)
                )
    return with_renames(matching, changes), inner_groups
