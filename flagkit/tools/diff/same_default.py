"""Decides whether the data of two defaults stands for the same value."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeVar

import attrs

from flagkit.describe.info import FieldInfo, GroupInfo, ProgramInfo
from flagkit.describe.quoting import data_with_quotes
from flagkit.describe.type_info import TypeInfo, identity_of
from flagkit.formats.quoting import Bare, Quoted
from flagkit.kinds import data_as_text
from flagkit.model import fold_key
from flagkit.tools.diff.type_facts import may_read, members_by_tag, same_amount

Info = TypeVar("Info", bound=FieldInfo)


@attrs.define
class DefaultComparison:
    """Walks the old and the new default of one setting side by side, with their types.

    A field that an object has in only one release is skipped, as it is reported on its own.

    Attributes:
        is_unsure: Whether some text was met that could belong to two members of a union.
    """

    old_program: ProgramInfo
    new_program: ProgramInfo
    is_unsure: bool = False

    def same(self, old: TypeInfo, new: TypeInfo, before: Any, after: Any) -> bool:
        """`before` is data of the type `old`, and `after` is data of the type `new`."""
        form = old["form"] if old["form"] == new["form"] else None
        if form in ("list", "tuple") and isinstance(before, list) and isinstance(after, list):
            return self._same_items(old, new, before, after)
        if form == "union":
            return self._same_member(old, before, after)
        if not (isinstance(before, dict) and isinstance(after, dict)):
            return _same_data(before, after) or same_amount(old, before, after)
        if form == "map":
            return self._same_entries(old["items"][1], new["items"][1], before, after)
        if form == "tagged":
            old_member = members_by_tag(old).get(data_as_text(before.get(old["tag"])))
            new_member = members_by_tag(new).get(data_as_text(after.get(new["tag"])))
            if old_member is None or new_member is None:
                return False
            return self.same(old_member, new_member, before, after)
        if form == "object":
            old_object = self.old_program["objects"][old["object"]]
            new_object = self.new_program["objects"][new["object"]]
            return self._same_fields(old_object, new_object, before, after)
        return _same_data(before, after)

    def _same_items(
        self, old: TypeInfo, new: TypeInfo, before: list[Any], after: list[Any]
    ) -> bool:
        if len(before) != len(after):
            return False
        return all(
            self.same(_item_type(old, index), _item_type(new, index), before[index], after[index])
            for index in range(len(before))
        )

    def _same_entries(
        self, old: TypeInfo, new: TypeInfo, before: dict[str, Any], after: dict[str, Any]
    ) -> bool:
        """`old` and `new` are the types of the maps' values."""
        if before.keys() != after.keys():
            return False
        return all(self.same(old, new, before[key], after[key]) for key in before)

    def _same_member(self, old: TypeInfo, before: Any, after: Any) -> bool:
        if not (isinstance(before, str) and isinstance(after, str)):
            return type(before) is type(after) and _same_data(before, after)
        if before != after:
            return False
        if isinstance(before, (Quoted, Bare)) and isinstance(after, (Quoted, Bare)):
            return type(before) is type(after)
        # A file holds a number or a bool as such, so only the other members could have this text.
        members = [
            item for item in old["items"] if identity_of(item) not in ("int", "float", "bool")
        ]
        readers = [identity_of(member) for member in members if may_read(member, before)]
        if "str" in readers and len(readers) > 1:
            self.is_unsure = True
        return True

    def _same_fields(self, old: GroupInfo, new: GroupInfo, before: Any, after: Any) -> bool:
        if not (isinstance(before, dict) and isinstance(after, dict)):
            return _same_data(before, after)
        for old_setting, new_setting in _pairs_by_key(old["settings"], new["settings"]):
            # A field that the data leaves out has its own default.
            old_value = before.get(old_setting["key"], data_with_quotes(old_setting["default"]))
            new_value = after.get(new_setting["key"], data_with_quotes(new_setting["default"]))
            if not self.same(old_setting["type"], new_setting["type"], old_value, new_value):
                return False
        for old_section, new_section in _pairs_by_key(old["sections"], new["sections"]):
            old_table, new_table = before.get(old_section["key"]), after.get(new_section["key"])
            if not self._same_fields(old_section, new_section, old_table, new_table):
                return False
        return True


def _pairs_by_key(old: list[Info], new: list[Info]) -> Iterator[tuple[Info, Info]]:
    """Yield each old field together with the new field that has the same key."""
    by_key = {fold_key(field["key"]): field for field in new if "key" in field}
    by_exact_key = {field["key"]: field for field in new if "key" in field}
    for field in old:
        if "key" in field and field["key"] in by_exact_key:  # A resource may have two alike.
            yield field, by_exact_key[field["key"]]
        elif "key" in field and fold_key(field["key"]) in by_key:
            yield field, by_key[fold_key(field["key"])]


def _item_type(info: TypeInfo, index: int) -> TypeInfo:
    """A tuple has a type for each item, and a list has one type that repeats."""
    return info["items"][index % len(info["items"])]


def _same_data(before: Any, after: Any) -> bool:
    """Compare plain data. It differs from `==` in that True is not the same as 1."""
    if isinstance(before, dict) and isinstance(after, dict):
        if before.keys() != after.keys():
            return False
        return all(_same_data(before[key], after[key]) for key in before)
    if isinstance(before, list) and isinstance(after, list):
        return len(before) == len(after) and all(map(_same_data, before, after))
    if isinstance(before, bool) != isinstance(after, bool):
        return False
    return bool(before == after)
