"""Compares what a custom resource asks of the API server: CEL rules, and the keys of lists."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from flagkit.base.text import listing
from flagkit.describe.type_info import TypeInfo
from flagkit.model import fold_key
from flagkit.tools.diff.changes import BREAKING, CHANGED, COMPATIBLE, Finding, code
from flagkit.tools.diff.release import Field
from flagkit.tools.diff.traits import Trait

_Rules = Sequence[Mapping[str, Any]]

ATOMIC = Trait(
    gained=Finding(CHANGED, "server-side apply merged its keys, and now replaces it whole"),
    lost=Finding(CHANGED, "server-side apply replaced it whole, and now merges its keys"),
)


def rule_changes(old: _Rules, new: _Rules) -> Iterator[Finding]:
    """Nothing here reads CEL, so a rule with other text is a new one, and may refuse anything."""
    before, after = _by_meaning(old), _by_meaning(new)
    for meaning, rule in after.items():
        if meaning not in before:
            yield Finding(BREAKING, f"has the new rule {_shown(rule)}")
        elif rule != before[meaning]:
            yield Finding(COMPATIBLE, f"the rule {_shown(rule)} is reported in another way")
    for meaning, rule in before.items():
        if meaning not in after:
            yield Finding(COMPATIBLE, f"no longer has the rule {_shown(rule)}")


def _by_meaning(rules: _Rules) -> dict[tuple[str, bool], Mapping[str, Any]]:
    """With `optionalOldSelf`, a rule also runs where there is no old value."""
    return {(rule["rule"].strip(), rule.get("optionalOldSelf", False)): rule for rule in rules}


def _shown(rule: Mapping[str, Any]) -> str:
    return code(" ".join(rule["rule"].split()))


def is_immutable_by_rule(field: Field) -> bool:
    """`self == oldSelf` does not stop a removal, so it suffices only if the field cannot go."""
    if field.setting is None or field.state != "required":
        return False
    info = field.setting["type"]
    if info.get("optional") or any(outer.is_switched for outer in field.around):
        return False
    return ("self == oldSelf", False) in _by_meaning(info.get("rules", []))


def list_key_changes(old: TypeInfo, new: TypeInfo) -> Iterator[Finding]:
    before, after = old.get("list_key", []), new.get("list_key", [])
    # A key that is only spelled in another way is reported with its field.
    was, is_now = set(map(fold_key, before)), set(map(fold_key, after))
    if was == is_now:
        return
    if not after:
        yield Finding(CHANGED, f"its items were told apart by {_keys(before)}, and may now repeat")
    elif not before:
        yield Finding(BREAKING, f"its items must now differ in the value of {_keys(after)}")
    else:
        # Items that differed in some keys still differ when there are more.
        text = f"its items were told apart by {_keys(before)}, and now by {_keys(after)}"
        yield Finding(CHANGED if was < is_now else BREAKING, text)


def _keys(keys: list[str]) -> str:
    return listing(map(code, keys), "and")
