"""The rule on defaults. It never prints one that either release keeps private."""

from __future__ import annotations

import fnmatch
import glob
import re
from collections.abc import Iterator
from typing import Any

from flagkit.base.redaction import MASK, hide_passwords, is_secret_name
from flagkit.base.text import shorten
from flagkit.describe.info import GroupInfo, ProgramInfo, data_of
from flagkit.describe.quoting import data_with_quotes
from flagkit.describe.type_info import TypeInfo, identity_of
from flagkit.formats.writers import Bare, Quoted
from flagkit.kinds import data_as_text
from flagkit.model import fold_key
from flagkit.tools.diff.changes import BREAKING, CHANGED, COMPATIBLE, NOT_COMPARED, Finding, code
from flagkit.tools.diff.leftovers import unjudged
from flagkit.tools.diff.matching import Matching
from flagkit.tools.diff.release import Field
from flagkit.tools.diff.types import may_read, members_by_tag, same_amount, types_within

_JUDGED_KEYS = ("state", "text", "data", "whole", "quotes", "fingerprint")
_KEY = re.compile(r'(?<![\w.-])([\w.-]+)"?[=:]')  # A key in the text of a map or of an object.


def default_changes(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    before, after = old.info["default"], new.info["default"]
    for text in unjudged(before, after, _JUDGED_KEYS, shows_values=False):
        yield Finding(CHANGED, f"in its default, {text}")
    if old.word is not None or old.state == new.state == "required":
        return

    first, second = default_text(old, new), default_text(new, old)
    text = f"its default was {first}, and is now {second}"
    if first == second:
        text = "its default is now another value"
    if new.state == "required":
        yield Finding(BREAKING, f"its default was {first}, and it is now {second}")
    elif old.state == "required":
        text = f"was required, and now has the default {second}"
        is_table = new.setting and new.setting["type"]["form"] in ("map", "tagged")
        has_entries = new.state != "none" and data_of(after) != {}
        if is_table and has_entries and matching.may_be_patched(old, new):
            yield Finding(CHANGED, f"{text}, which a patch is applied to")
        else:
            yield Finding(COMPATIBLE, text)
    elif "computed" in (old.state, new.state):
        if not any(outer.state == "computed" for outer in (*old.around, *new.around)):
            yield Finding(NOT_COMPARED, "its computed default" if old.state == new.state else text)
    elif (old.state == "none") != (new.state == "none"):
        yield Finding(CHANGED, text)
    elif old.state == "none" or not old.setting or "gates" in old.setting["type"]:
        return  # The settings of a section have defaults of their own, and so have gates.
    elif "private" in (old.state, new.state):
        yield from _private_default(old, new)
    else:
        yield from _public_default(matching, old, new, text)


def _private_default(old: Field, new: Field) -> Iterator[Finding]:
    before, after = old.info["default"], new.info["default"]
    changed = Finding(CHANGED, "its private default is now another value")
    if "fingerprint" in before and "fingerprint" in after:
        if before["fingerprint"] != after["fingerprint"]:
            yield changed
    elif _may_be_one_text(before.get("text", MASK), after.get("text", MASK)):
        yield Finding(NOT_COMPARED, "its private default")
    else:
        yield changed


def _may_be_one_text(first: str, second: str) -> bool:
    """Stars may stand for anything, and one release may mask more than the other."""

    def fits(text: str, masked: str) -> bool:
        parts = masked.replace('"', "").split(MASK)
        return fnmatch.fnmatchcase(text.replace('"', ""), "*".join(map(glob.escape, parts)))

    return fits(first, second) or fits(second, first)


def _public_default(matching: Matching, old: Field, new: Field, text: str) -> Iterator[Finding]:
    assert old.setting and new.setting
    before, after = old.info["default"], new.info["default"]
    types = old.setting["type"], new.setting["type"]
    if "data" in before and "data" in after:
        defaults = Defaults(matching.old.program, matching.new.program)
        if not defaults.same(*types, data_with_quotes(before), data_with_quotes(after)):
            yield Finding(CHANGED, text)
        elif defaults.is_unsure:
            yield Finding(
                NOT_COMPARED, "whether its default is text, which the snapshot does not say"
            )
        return
    # No file can hold a value whose text another member of its union would read.
    within = types_within(types[1], matching.new.program["objects"])
    has_union = any(info["form"] == "union" for info in within)
    is_other_member = has_union and ("data" in before) != ("data" in after)
    if before.get("text") != after.get("text") or is_other_member:
        yield Finding(CHANGED, text)


def default_text(field: Field, other: Field | None = None) -> str:
    """`other` is the same field in the other release. What is private there is not shown either."""
    default = field.info["default"]
    if field.setting and "required_with" in field.setting:
        outer = [f.mention() for f in field.around if f.path == field.setting["required_with"]]
        return f"required if {outer[0] if outer else 'its section'} is used"
    if "text" not in default:
        return {"value": "on", "none": "off" if field.section else "None"}.get(
            field.state, field.state
        )
    if (other and other.info.get("private")) or _is_unmasked_secret(field):
        return "private"
    return code(shorten(hide_passwords(default["text"]), 200) or '""')


def _is_unmasked_secret(field: Field) -> bool:
    """A snapshot of 0.2.0 knows no secret by its name, so it holds such a default in the clear."""
    if not field.setting:
        return False
    types = list(types_within(field.setting["type"], {}))
    if any("identity" in info for info in types):  # Only later releases write this key.
        return False
    has_text = any(info["form"] == "single" and identity_of(info) == "str" for info in types)
    keys = _KEY.findall(field.info["default"]["text"])
    return (has_text and is_secret_name(field.name)) or any(map(is_secret_name, keys))


class Defaults:
    """A field that an object has in only one release makes no difference here.

    That field is a change of its own.
    """

    def __init__(self, old: ProgramInfo, new: ProgramInfo) -> None:
        self.old_objects = old["objects"]
        self.new_objects = new["objects"]
        self.is_unsure = False  # Some text could belong to either of two members of a union.

    def same(self, old: TypeInfo, new: TypeInfo, before: Any, after: Any) -> bool:
        form = old["form"] if old["form"] == new["form"] else ""
        if isinstance(before, list) and isinstance(after, list) and form in ("list", "tuple"):
            return len(before) == len(after) and all(
                self.same(_item(old, at), _item(new, at), *items)
                for at, items in enumerate(zip(before, after, strict=True))
            )
        if form == "union":
            return self._same_member(old, before, after)
        if not (isinstance(before, dict) and isinstance(after, dict)):
            return _same_data(before, after) or same_amount(old, before, after)
        if form == "map":
            items = old["items"][1], new["items"][1]
            return before.keys() == after.keys() and all(
                self.same(*items, before[key], after[key]) for key in before
            )
        if form == "tagged":
            tags = data_as_text(before.get(old["tag"])), data_as_text(after.get(new["tag"]))
            first, second = members_by_tag(old).get(tags[0]), members_by_tag(new).get(tags[1])
            return bool(first and second and self.same(first, second, before, after))
        if form == "object":
            groups = self.old_objects[old["object"]], self.new_objects[new["object"]]
            return self._same_fields(*groups, before, after)
        return _same_data(before, after)

    def _same_member(self, old: TypeInfo, before: Any, after: Any) -> bool:
        if not (isinstance(before, str) and isinstance(after, str)):
            return type(before) is type(after) and _same_data(before, after)
        if before != after:
            return False
        if isinstance(before, (Quoted, Bare)) and isinstance(after, (Quoted, Bare)):
            return type(before) is type(after)
        # A file holds a number or a bool as such, so only the other members could have this text.
        members = [m for m in old["items"] if identity_of(m) not in ("int", "float", "bool")]
        readers = [identity_of(member) for member in members if may_read(member, before)]
        if "str" in readers and len(readers) > 1:
            self.is_unsure = True
        return True

    def _same_fields(self, old: GroupInfo, new: GroupInfo, before: Any, after: Any) -> bool:
        if not (isinstance(before, dict) and isinstance(after, dict)):
            return _same_data(before, after)
        settings = {fold_key(setting.get("key", "")): setting for setting in new["settings"]}
        for first in old["settings"]:
            if second := settings.get(fold_key(first.get("key", "?"))):
                one = before.get(first["key"], data_with_quotes(first["default"]))
                other = after.get(second.get("key"), data_with_quotes(second["default"]))
                if not self.same(first["type"], second["type"], one, other):
                    return False
        sections = {fold_key(section.get("key", "")): section for section in new["sections"]}
        return all(
            self._same_fields(outer, inner, before.get(outer["key"]), after.get(inner.get("key")))
            for outer in old["sections"]
            if (inner := sections.get(fold_key(outer.get("key", "?"))))
        )


def _item(info: TypeInfo, at: int) -> TypeInfo:
    return info["items"][at % len(info["items"])]


def _same_data(before: Any, after: Any) -> bool:
    if isinstance(before, dict) and isinstance(after, dict):
        return before.keys() == after.keys() and all(
            _same_data(before[k], after[k]) for k in before
        )
    if isinstance(before, list) and isinstance(after, list):
        return len(before) == len(after) and all(map(_same_data, before, after))
    return bool(before == after) and isinstance(before, bool) == isinstance(after, bool)
