"""Writes the value of one setting. Each form of kind has a method."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, cast

from attrs import NOTHING

from flagkit.base import MASK
from flagkit.base.location import LoadContext, Location
from flagkit.base.text import hide_passwords
from flagkit.formats import Node, to_nodes
from flagkit.formats.quoting import Bare, Quoted
from flagkit.kinds import Kind, data_as_text, split_at
from flagkit.kinds.containers import List
from flagkit.kinds.scalars import Scalar
from flagkit.load.secrets import SecretFinder
from flagkit.load.write.style import Style, Unwritable
from flagkit.model.sameness import defines

if TYPE_CHECKING:
    from flagkit.kinds.gates import Gates
    from flagkit.kinds.maps import Map
    from flagkit.kinds.selector import LabelSelector
    from flagkit.kinds.unions import Union
    from flagkit.load.objects import Object
    from flagkit.load.tagged import Tagged


class ValueWriter:
    """Writes values in one style. A subclass in `instances.py` adds objects."""

    def __init__(self, style: Style) -> None:
        self.style = style

    def write(self, kind: Kind, value: Any) -> Any:
        """Return plain data that reads back as the value."""
        if value is None:
            return None
        if is_its_own_data(kind, value):
            return self._guarded(kind, value) if self.style.is_for_file else value
        if kind.holds(value):
            write_form: Callable[[Any, Any], Any] = getattr(self, f"_write_{kind.form}")
            return self._guarded(kind, write_form(kind, value))
        # A converter or a factory has made something other than the declared type.
        if self.style.must_load_back:
            raise Unwritable(f"its value is not of the type {kind.name}")
        try:
            return self._guarded(kind, str(value))
        except TypeError:  # A Secret refuses to be text.
            return repr(value)

    def patch(self, kind: Kind, base: Any, value: Any) -> Any:
        """Return plain data that gives the value when it is merged over `base`."""
        if kind.holds(value) and kind.form in ("map", "any", "gates", "object", "tagged"):
            return getattr(self, f"_patch_{kind.form}")(kind, base, value)
        return self.write(kind, value)  # Any other value is replaced whole.

    def text(self, kind: Kind, value: Any) -> str:
        """Return the value as it would be typed after a flag."""
        if kind.form == "gates":
            return str(value)
        if kind.form == "single":
            return data_as_text(self.write(kind, value))
        if kind.holds(value):
            if kind.separator and (text := self._with_separator(kind, value)):
                return text
            if isinstance(kind, List) and _list_fits_csv(kind, value):
                texts = [self.text(own, item) for item, own in self._in_order(kind, value)]
                return _as_csv(texts, quote_all=any(item.has_commas for item in kind.items))
            if kind.is_map and (text := self._map_as_csv(cast("Map", kind), value)):
                return text
            if kind.form == "union" and (member := cast("Union", kind).member_holding(value)):
                return self.text(member, value)
        return data_as_text(self.write(kind, value))

    # What is private

    def _guarded(self, kind: Kind, data: Any) -> Any:
        """All text is written through here, so this is where a password inside it is found."""
        if not isinstance(data, str) or kind.is_shown or not self.style.is_for_file:
            return data
        masked = hide_passwords(data)
        if self.style.redact:
            masked = self.style.redact(masked)
        return data if masked == data else self.style.conceal(data, masked)

    def _guarded_entry(self, item: Kind, key: object, data: Any) -> Any:
        """Return what is written for a map's entry, given the data of its value."""
        tells_nothing = data is None or data == "" or isinstance(data, bool)
        if self.style.hides_by_name and not tells_nothing and item.hides_entry(key):
            return self.style.conceal(data, MASK)
        return data

    # Single values

    def _write_single(self, kind: Scalar, value: Any) -> Any:
        if kind.is_path:
            return self.style.path(value)
        if kind.has_own_parser:
            return self._write_own_type(kind, value)
        if kind.table_schema and not self.style.is_for_file:
            try:
                return cast("LabelSelector", kind).as_table(value)
            except ValueError as error:
                raise Unwritable(str(error)) from None
        data = kind.format(value)
        if kind.identity == "float" and self.style.must_load_back and not math.isfinite(data):
            if math.isnan(data) or not self.style.is_for_file:
                raise Unwritable("it is not a finite number")
            return str(data)  # JSON has no infinite number, and "inf" is read from every format.
        return data

    def _write_own_type(self, kind: Scalar, value: Any) -> Any:
        data = kind.format(value)
        has_hook = kind.identity.startswith("hook:")
        if has_hook and not isinstance(value, str) and any(SecretFinder().within(value)):
            # Our unstructure hook has left the secrets out, so the data cannot load back.
            self.style.left_out.append("")
        elif self.style.must_load_back and not _reads_back(kind, data, value):
            advice = "give its class a __str__ that parse() reads"
            if has_hook:
                advice = "register an unstructure hook that the structure hook reads"
            raise Unwritable(f"what is written for it would not load back; {advice}")
        return self._write_any(kind, data)

    def _write_union(self, union: Union, value: Any) -> Any:
        member = union.member_holding(value)
        assert member
        data = self.write(member, value)
        if not self.style.must_load_back:
            return data
        # Beside a `str` member, quotes decide whether a file holds text or the other member.
        if member is union.text_member or (union.text_member and type(value) is str):
            return Quoted(data)
        if member is union.members[0] and type(data) is int and member.identity == "int":
            return data  # The first member is the first to be asked to read it.
        node = to_nodes(data)
        if union.text_member and isinstance(data, str):
            node, data = Node(data), Bare(data)
        reader = union.member_reading(node)
        if reader is not member and union.convert(node, Location(LoadContext())) != value:
            raise Unwritable(f"it would be read back as {reader.name if reader else 'nothing'}")
        return data

    # Lists and maps

    def _write_list(self, kind: List, value: Any) -> list[Any]:
        return [self.write(own, item) for item, own in self._in_order(kind, value)]

    _write_tuple = _write_list

    def _in_order(self, kind: List, value: Any) -> Iterable[tuple[Any, Kind]]:
        """Return each item with its kind. A set's own order differs from process to process."""
        if isinstance(value, (set, frozenset)):
            for_people = type(self)(Style(nulls=False, masks=True))
            value = sorted(value, key=lambda item: for_people.text(kind.items[0], item))
        return kind.with_kinds(value)

    def _write_map(self, kind: Map, value: Mapping[Any, Any]) -> dict[str, Any]:
        table = {}
        for key, item in value.items():
            data = self.write(kind.item, item)
            table[self.text(kind.key, key)] = self._guarded_entry(kind.item, key, data)
        return table

    def _with_separator(self, kind: Kind, value: Any) -> str | None:
        """Return `a;b`, or None if that would be read as other items. Only a file can say those."""
        if isinstance(kind, List):
            if any(item is None for item in value):
                return None
            items = [self.text(own, item) for item, own in self._in_order(kind, value)]
        else:
            table = self._write_map(cast("Map", kind), value)
            if None in table.values() or any("=" in key for key in table):
                return None
            items = [f"{key}={data_as_text(data)}" for key, data in table.items()]
        text = kind.separator.join(items)
        reads_back = split_at(kind.separator, text) == items and all(map(str.strip, items[-1:]))
        return text if kind.splits and reads_back else None

    def _map_as_csv(self, kind: Map, value: Mapping[Any, Any]) -> str | None:
        """Return `a=1,b=2`, or None where only JSON would read back."""
        if not (value and kind.has_short_form and kind.reads_csv) or kind.item.optional:
            return None
        table = self._write_map(kind, value)
        if any("=" in key for key in table):
            return None
        pairs = [f"{key}={data_as_text(data)}" for key, data in table.items()]
        return _as_csv(pairs, quote_all=kind.item.has_commas)

    def _patch_map(self, kind: Map, base: Any, value: Mapping[Any, Any]) -> dict[str, Any]:
        below = base if kind.holds(base) else {}
        patch = {}
        for key, item in value.items():
            if item is None:  # A None can only have come from the default. Null would delete it.
                continue
            data = self.patch(kind.item, below.get(key, NOTHING), item)
            is_table_below = kind.item.is_table and kind.item.holds(below.get(key))
            if not (is_table_below and data == {}):  # Otherwise the entry needs no change.
                patch[self.text(kind.key, key)] = self._guarded_entry(kind.item, key, data)
        deleted = {self.text(kind.key, key): None for key in below if key not in value}
        return patch | deleted

    # Data with no declared type

    def _write_any(self, kind: Kind, value: Any) -> Any:
        if isinstance(value, Mapping):
            table = {}
            for key, item in value.items():
                data = self._guarded_entry(kind, key, self._write_any(kind, item))
                table[self._guarded(kind, str(key))] = data
            return table
        if isinstance(value, (list, tuple)):
            return [self._write_any(kind, item) for item in value]
        if value is None or type(value) in (str, int, float, bool):
            return self._guarded(kind, value)
        if self.style.must_load_back:
            raise Unwritable(f"it holds a {type(value).__name__}, which is not plain data")
        return self._guarded(kind, repr(value))

    def _patch_any(self, kind: Kind, base: Any, value: Any) -> Any:
        if not (isinstance(base, Mapping) and isinstance(value, Mapping)):
            return self.write(kind, value)
        patch = {}
        for key, item in value.items():
            if item is not None:  # A None can only have come from the default, as in a map.
                data = self._patch_any(kind, base.get(key), item)
                patch[self._guarded(kind, str(key))] = self._guarded_entry(kind, key, data)
        deleted = {str(key): None for key in base if key not in value}
        return patch | deleted

    # Gates

    def _write_gates(self, kind: Gates, value: Any) -> dict[str, bool]:
        return self._patch_gates(kind, NOTHING, value)

    def _patch_gates(self, kind: Gates, base: Any, value: Any) -> dict[str, bool]:
        """A gate that is at its default is left out, if to set it would give a warning."""
        below = vars(kind.or_defaults(base))
        table = {}
        for name, enabled in vars(value).items():
            is_at_default = enabled == below[name] == kind.gates[name].default
            if not (is_at_default and kind.warns_of(name)):
                table[name] = enabled
        return table

    # Objects

    def _write_object(self, kind: Object, value: Any) -> dict[str, Any]:
        raise NotImplementedError

    def _patch_object(self, kind: Object, base: Any, value: Any) -> dict[str, Any]:
        raise NotImplementedError

    def _write_tagged(self, kind: Tagged, value: Any) -> dict[str, Any]:
        member = kind.member_holding(value)
        assert member
        return self._tag(kind, member, value) | self._write_object(member, value)

    def _patch_tagged(self, kind: Tagged, base: Any, value: Any) -> dict[str, Any]:
        member = kind.member_holding(value)
        assert member
        if kind.member_holding(base) is not member:
            return self._tag(kind, member, value) | self._patch_object(member, NOTHING, value)
        table = self._patch_object(member, base, value)
        return self._tag(kind, member, value) | table if table else {}

    def _tag(self, kind: Tagged, member: Object, value: Any) -> dict[str, Any]:
        field, choices = kind.tag_of(member)
        return {field.key or "": self.write(choices, getattr(value, field.attribute.name))}


def is_its_own_data(kind: Kind, value: Any) -> bool:
    """Most values are. To pass those on at once saves `Resource.write` a sixth of its time."""
    return type(value) is kind.cls and kind.identity in ("str", "int", "bool")


def _list_fits_csv(kind: List, value: Any) -> bool:
    """CSV cannot say None, and cannot tell no items from one empty item."""
    has_none = any(item is None for item in value)
    return kind.has_short_form and kind.reads_csv and bool(value) and not has_none


def _reads_back(kind: Scalar, data: Any, value: Any) -> bool:
    """Say whether the author's parser gives the value again, from what was written for it."""
    try:
        again = kind.parse(data if isinstance(data, (list, dict)) else data_as_text(data))
        if not defines(type(value), "__eq__"):
            return bool(kind.format(again) == data)
        return bool(again == value)
    except Exception:
        return False


def _as_csv(items: Iterable[str], quote_all: bool = False) -> str:
    """Return the CSV that is read as these items."""
    written = []
    for item in items:
        if quote_all or _needs_quotes(item):
            written.append('"' + item.replace('"', '""') + '"')
        else:
            written.append(item)
    return ",".join(written)


def _needs_quotes(item: str) -> bool:
    if not item or item != item.strip():
        return True
    looks_like_json = item.startswith(("[", "{"))
    return looks_like_json or any(mark in item for mark in ',"\n')
