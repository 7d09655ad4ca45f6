"""Says whether a default is the same value in two releases."""

from __future__ import annotations

from typing import Any

from flagkit.diff.types import members_by_tag, same_amount
from flagkit.kinds import data_as_text
from flagkit.kinds.description import TypeInfo
from flagkit.model import fold_key
from flagkit.render.info import GroupInfo, ProgramInfo, data_of


class Defaults:
    """A field that an object has in only one release makes no difference here.

    That field is a change of its own.
    """

    def __init__(self, old: ProgramInfo, new: ProgramInfo) -> None:
        self.old_objects = old["objects"]
        self.new_objects = new["objects"]

    def same(self, old: TypeInfo, new: TypeInfo, before: Any, after: Any) -> bool:
        form = old["form"] if old["form"] == new["form"] else ""
        if isinstance(before, list) and isinstance(after, list) and form in ("list", "tuple"):
            return len(before) == len(after) and all(
                self.same(_item(old, at), _item(new, at), *items)
                for at, items in enumerate(zip(before, after, strict=True))
            )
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

    def _same_fields(self, old: GroupInfo, new: GroupInfo, before: Any, after: Any) -> bool:
        if not (isinstance(before, dict) and isinstance(after, dict)):
            return _same_data(before, after)
        settings = {fold_key(setting.get("key", "")): setting for setting in new["settings"]}
        for first in old["settings"]:
            if second := settings.get(fold_key(first.get("key", "?"))):
                one = before.get(first["key"], data_of(first["default"]))
                other = after.get(second.get("key"), data_of(second["default"]))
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
