"""The rule on defaults. It never prints one that either release keeps private."""

from __future__ import annotations

import fnmatch
import glob
import re
from collections.abc import Iterator

from flagkit.base import MASK, is_secret_name
from flagkit.base.text import hide_passwords, shorten
from flagkit.describe.info import data_of
from flagkit.describe.quoting import data_with_quotes
from flagkit.describe.type_info import identity_of
from flagkit.tools.diff.changes import BREAKING, CHANGED, COMPATIBLE, NOT_COMPARED, Finding, code
from flagkit.tools.diff.leftovers import unjudged
from flagkit.tools.diff.matching import Matching
from flagkit.tools.diff.release import Field
from flagkit.tools.diff.same_default import DefaultComparison
from flagkit.tools.walking import types_within

_JUDGED_KEYS = ("state", "text", "data", "whole", "quotes", "fingerprint")
_KEY = re.compile(r'(?<![\w.-])([\w.-]+)"?[=:]')  # A key in the text of a map or of an object.


def default_changes(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    before, after = old.info["default"], new.info["default"]
    for text in unjudged(before, after, _JUDGED_KEYS, shows_values=False):
        yield Finding(CHANGED, f"in its default, {text}")
    if old.is_command or old.state == new.state == "required":
        return

    if new.state == "required":
        text = f"its default was {default_text(old, new)}, and it is now {default_text(new, old)}"
        yield Finding(BREAKING, text)
    elif old.state == "required":
        yield _no_longer_required(matching, old, new)
    elif "computed" in (old.state, new.state):
        yield from _computed_default(old, new)
    elif "none" in (old.state, new.state):
        if old.state != new.state:
            yield Finding(CHANGED, _was_and_is(old, new))
    elif not old.setting or "gates" in old.setting["type"]:
        return  # The settings of a section have defaults of their own, and so have gates.
    elif "private" in (old.state, new.state):
        yield from _private_default(old, new)
    else:
        yield from _public_default(matching, old, new)


def _was_and_is(old: Field, new: Field) -> str:
    before, after = default_text(old, new), default_text(new, old)
    if before == after:
        return "its default is now another value"
    return f"its default was {before}, and is now {after}"


def _no_longer_required(matching: Matching, old: Field, new: Field) -> Finding:
    text = f"was required, and now has the default {default_text(new, old)}"
    is_table = new.setting is not None and new.setting["type"]["form"] in ("map", "tagged")
    has_entries = new.state != "none" and data_of(new.info["default"]) != {}
    if is_table and has_entries and matching.may_be_patched(old, new):
        return Finding(CHANGED, f"{text}, which a patch is applied to")
    return Finding(COMPATIBLE, text)


def _computed_default(old: Field, new: Field) -> Iterator[Finding]:
    if any(outer.state == "computed" for outer in old.around + new.around):
        return  # The line for that section covers the fields in it.
    if old.state == new.state:
        yield Finding(NOT_COMPARED, "its computed default")
    else:
        yield Finding(NOT_COMPARED, _was_and_is(old, new))


def _private_default(old: Field, new: Field) -> Iterator[Finding]:
    before, after = old.info["default"], new.info["default"]
    changed = Finding(CHANGED, "its private default is now another value")
    if "fingerprint" in before and "fingerprint" in after:
        if before["fingerprint"] != after["fingerprint"]:
            yield changed
    elif _may_be_same_text(before.get("text", MASK), after.get("text", MASK)):
        yield Finding(NOT_COMPARED, "its private default")
    else:
        yield changed


def _may_be_same_text(first: str, second: str) -> bool:
    """One release may mask more than the other, so either text may be the pattern."""
    return _fits_masked(first, second) or _fits_masked(second, first)


def _fits_masked(text: str, masked: str) -> bool:
    """Say whether `masked` could be `text` with some parts hidden. Quotes do not count."""
    visible_parts = masked.replace('"', "").split(MASK)
    pattern = "*".join(map(glob.escape, visible_parts))
    return fnmatch.fnmatchcase(text.replace('"', ""), pattern)


def _public_default(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    assert old.setting and new.setting
    before, after = old.info["default"], new.info["default"]
    old_type, new_type = old.setting["type"], new.setting["type"]
    if "data" in before and "data" in after:
        comparison = DefaultComparison(matching.old.program, matching.new.program)
        old_data, new_data = data_with_quotes(before), data_with_quotes(after)
        if not comparison.same(old_type, new_type, old_data, new_data):
            yield Finding(CHANGED, _was_and_is(old, new))
        elif comparison.is_unsure:
            text = "whether its default is text, which the snapshot does not say"
            yield Finding(NOT_COMPARED, text)
        return
    # A default has no data if another member of its union would read its text. So if only one of
    # the two has data, the same text stands for values of different members.
    parts = types_within(new_type, matching.new.program["objects"])
    has_union = any(part["form"] == "union" for part in parts)
    is_other_member = has_union and ("data" in before or "data" in after)
    if before.get("text") != after.get("text") or is_other_member:
        yield Finding(CHANGED, _was_and_is(old, new))


def default_text(field: Field, other: Field | None = None) -> str:
    """Return the words for a field's default.

    `other` is the same field in the other release. What is private there is not shown either.
    """
    default = field.info["default"]
    if field.setting and "required_with" in field.setting:
        for outer in field.around:
            if outer.path == field.setting["required_with"]:
                return f"required if {outer.mention()} is used"
        return "required if its section is used"
    if "text" not in default:
        if field.state == "none":
            return "off" if field.section else "None"
        return "on" if field.state == "value" else field.state
    if (other and other.info.get("private")) or _is_unmasked_secret(field):
        return "private"
    if not default["text"]:
        return code('""')
    return code(shorten(hide_passwords(default["text"]), 200))


def _is_unmasked_secret(field: Field) -> bool:
    """A snapshot of 0.2.0 knows no secret by its name, so it holds such a default in the clear."""
    if not field.setting:
        return False
    types = list(types_within(field.setting["type"]))
    if any("identity" in info for info in types):  # Only later releases write this key.
        return False
    has_text = any(info["form"] == "single" and identity_of(info) == "str" for info in types)
    keys = _KEY.findall(field.info["default"]["text"])
    return (has_text and is_secret_name(field.name)) or any(map(is_secret_name, keys))
