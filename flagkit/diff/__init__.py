"""Compares the descriptions of two releases. It sees no class, so either may be a snapshot.

The question is whether everything that started the old release starts the new one, with the same
values. Where that is not certain, the answer is no.
"""

from __future__ import annotations

from collections import deque

from flagkit.diff import rules
from flagkit.diff.changes import Change
from flagkit.diff.matching import Matching
from flagkit.diff.release import Release
from flagkit.diff.types import TypeComparison
from flagkit.render.info import ProgramInfo


def compare(old: ProgramInfo, new: ProgramInfo) -> list[Change]:
    changes = [change for rule in rules.PROGRAM_RULES for change in rule(old, new)]
    changes += _compare_fields(Matching(Release(old, old), Release(new, new)))
    return sorted(dict.fromkeys(changes), key=lambda change: change.path)


def _compare_fields(root: Matching) -> list[Change]:
    """Compare the program's fields, and then those of each object that a setting holds."""
    changes: list[Change] = []
    # Each entry has the path of an object, and the objects already seen in the setting around it.
    waiting: deque[tuple[Matching, str, set[tuple[str, str]]]] = deque([(root, "", set())])
    while waiting:
        matching, outer, seen_outside = waiting.popleft()
        changes += [c.under(outer) for rule in rules.GROUP_RULES for c in rule(matching)]
        for old, new in matching.pairs():
            findings = [found for rule in rules.FIELD_RULES for found in rule(matching, old, new)]
            types = TypeComparison(old.setting, new.setting)
            changes += [
                Change.of(finding, old.path, new.path).under(outer)
                for finding in (*types.findings, *findings)
            ]
            seen = seen_outside if outer else set()
            for inner, old_label, new_label in types.objects:
                if (old_label, new_label) not in seen:  # An object may hold its own type.
                    seen.add((old_label, new_label))
                    path = f"{outer}.{old.path}{inner}".lstrip(".")
                    waiting.append((root.of_objects(old_label, new_label), path, seen))
    return changes
