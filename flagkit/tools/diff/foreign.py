"""The rules for a program that does not use flagkit, as `flagkit adopt` describes it.

Such a description has `differences` for what it cannot say. This reports them, and returns a copy
of the description in which those points are settled, so that no other rule reports them again.
"""

from __future__ import annotations

import copy
import decimal
from collections.abc import Iterator
from typing import Any

from flagkit.describe.fingerprint import fingerprint
from flagkit.describe.info import DifferenceInfo, ProgramInfo, Remarks, SettingInfo
from flagkit.describe.type_info import identity_of
from flagkit.render.phrases import UNIT_NAMES
from flagkit.tools.diff.changes import (
    BREAKING,
    CHANGED,
    COMPATIBLE,
    NOT_COMPARED,
    Change,
    Finding,
    code,
    words,
)
from flagkit.tools.diff.matching import Matching
from flagkit.tools.diff.release import Release
from flagkit.tools.diff.type_facts import identities


def settle(old: ProgramInfo, new: ProgramInfo) -> tuple[ProgramInfo, list[Change]]:
    """Return the old description for the other rules, and the changes that these rules find."""
    old = copy.deepcopy(old)
    matching = Matching(Release(old, old), Release(new, new))
    changes = [Change(found.verdict, found.inner, found.text) for found in _findings(old, new)]
    for field in matching.old.fields.values():
        successor = matching.became.get(field.path)
        if successor and field.setting and successor.setting and not new.get("foreign"):
            findings = list(_setting_findings(field.setting, successor.setting))
        else:
            findings = list(_findings(field.info, successor.info if successor else {}))
        changes += [field.change(finding, successor) for finding in findings]
    for field in matching.added():
        changes += [field.change(finding) for finding in _findings({}, field.info)]
    for label, group in old["objects"].items():
        for field in Release(old, group).fields.values():
            for finding in _findings(field.info, {}):
                changes.append(Change(finding.verdict, f"{label}.{field.path}", finding.text))
    return old, changes


def _findings(old: Remarks, new: Remarks) -> Iterator[Finding]:
    """Report the differences of either side. The new side has some only if it is foreign too."""
    before, after = old.get("differences", []), new.get("differences", [])
    for difference in before:
        if difference not in after:
            yield _as_finding(difference)
    for difference in after:
        is_same = difference in before or difference["verdict"] == NOT_COMPARED
        text = f"the new program is not described in full: {words(difference['text'])}"
        yield Finding(NOT_COMPARED if is_same else CHANGED, text, difference.get("path", ""))


def _as_finding(difference: DifferenceInfo) -> Finding:
    return Finding(difference["verdict"], words(difference["text"]), difference.get("path", ""))


def _setting_findings(old: SettingInfo, new: SettingInfo) -> Iterator[Finding]:
    """Compare an old setting with the field of a class. This changes `old`."""
    has_new_type = identities(old["type"]) != identities(new["type"])
    for difference in old.get("differences", []):
        about = difference.get("about")
        if about == "variable" and difference.get("variable") in new["variables"]:
            continue
        if about == "default" and new["default"]["state"] not in ("none", "required"):
            continue  # The rule on defaults says that the two cannot be compared.
        if about == "type" and (has_new_type or "converter" in new.get("code", [])):
            _take_type(old, new)
            yield Finding(NOT_COMPARED, "the old program's own code that read it")
            continue
        if about == "default" and new["default"]["state"] == "none":
            old["default"] = new["default"]
            old["type"]["optional"] = True
        yield _as_finding(difference)

    if identity_of(old["type"]) in ("int", "float") and identity_of(new["type"]) == "timedelta":
        yield from _number_to_duration(old, new)
    if new["default"]["state"] == "private" and "data" in old["default"]:
        old["default"]["fingerprint"] = fingerprint(old["default"]["data"])
    _take_usual_names(old, new)


def _take_type(old: SettingInfo, new: SettingInfo) -> None:
    """The old type only stood in for the program's own code, so nothing follows from it."""
    was_optional = old["type"].get("optional", False)
    old["type"] = new["type"].copy()
    old["type"]["optional"] = was_optional
    if "text" in old["default"] and old["default"]["text"] == new["default"].get("text"):
        old["default"] = new["default"]


def _number_to_duration(old: SettingInfo, new: SettingInfo) -> Iterator[Finding]:
    """With a unit, a duration still reads the old numbers. Then the amounts can be compared."""
    unit = new["type"].get("unit", "")
    number = old["type"]
    limits = number.get("constraints", {})
    if unit not in UNIT_NAMES:
        text = f"a plain number is refused as a duration, unless it has {code('Flag(unit=...)')}"
        yield Finding(BREAKING, text)
        return
    if "multiple_of" in limits:
        return

    old["type"] = new["type"].copy()
    old["type"]["optional"] = number.get("optional", False)
    old["type"]["constraints"] = {name: _with_unit(limit, unit) for name, limit in limits.items()}
    if old["default"]["state"] == "value":
        amount = _with_unit(old["default"].get("text"), unit)
        old["default"] = {"state": "value", "text": amount, "data": amount}
    text = f"was a number, and is now a duration; a plain number still works, as {UNIT_NAMES[unit]}"
    yield Finding(COMPATIBLE, text)


def _with_unit(number: Any, unit: str) -> str:
    try:
        return f"{decimal.Decimal(str(number)):f}{unit}"
    except decimal.InvalidOperation:
        return f"{number}{unit}"


def _take_usual_names(old: SettingInfo, new: SettingInfo) -> None:
    """Every bool has its --no-x, and every secret its X_FILE. Those are no news."""
    if "negation" in new and "negation" not in old and old["flags"] == new["flags"]:
        old["negation"] = new["negation"]
    if old.get("has_file") and new.get("has_file") and old["variables"] == new["variables"][::2]:
        old["variables"] = new["variables"]
