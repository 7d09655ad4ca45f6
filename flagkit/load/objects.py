"""An attrs class inside a list or map. It is read by the same steps as the program's own class."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from attrs import NOTHING

from flagkit.base.location import FAILED, Location
from flagkit.base.text import MASK
from flagkit.formats.node import Node
from flagkit.kinds.kind import Kind, Patch, Style
from flagkit.kinds.lists import Compound
from flagkit.load.build import build
from flagkit.load.precedence import resolve
from flagkit.model import defaults
from flagkit.model.fields import Field, Section
from flagkit.sources.keys import read_keys


class Object(Compound):
    is_table = True

    def __init__(self, section: Section) -> None:
        self.section = section
        self.name = section.cls.__name__

    def parts(self) -> Iterable[Kind]:
        return (setting.kind for setting in self.section.settings())

    def holds(self, value: Any) -> bool:
        return isinstance(value, self.section.cls)

    def convert(self, node: Node, place: Location) -> Any:
        return self._load(NOTHING, [(node, place)], merging=False)

    def merge(self, base: Any, patches: Sequence[Patch]) -> Any:
        return self._load(base if self.holds(base) else NOTHING, patches, True)

    def _load(self, base: Any, patches: Sequence[Patch], merging: bool) -> Any:
        sources = []
        for node, place in patches:
            table = self.unpack(node, place)
            if table is FAILED:
                return FAILED
            sources.append(read_keys(self.section.keys, table, place))
        return build(self.section, base, resolve(sources, merging), place, merging)

    def unconvert(self, value: Any, style: Style) -> Any:
        return write_section(self.section, value, NOTHING, style)


def write_section(section: Section, instance: Any, base: Any, style: Style) -> dict[str, Any]:
    """The table that gives the instance, where `base` gives the defaults."""
    kept = defaults.inherited(section, base)
    table: dict[str, Any] = {}
    for field in section.fields:
        value = getattr(instance, field.attribute.name)
        if field.key is None or (field.private and not style.masks):
            continue
        if _would_only_warn(field, instance, kept):
            continue
        if value is None:
            if style.nulls or not _is_none_anyway(field, instance, kept):
                table[field.key] = None
        elif field.private:
            table[field.key] = MASK
        elif isinstance(field, Section):
            inner = defaults.base_of(field, kept, instance)
            written = write_section(field, value, inner, style)
            if field.optional and inner is NOTHING and not _sets_something(written):
                # Only a null can show that this section is there.
                written = write_section(field, value, inner, Style(style.path, True, style.masks))
            table[field.key] = written
        elif field.merges and not style.masks:
            default = defaults.default_of(field, kept, instance)
            table[field.key] = field.kind.write_patch(default, value, style)
        else:
            table[field.key] = field.kind.write(value, style)
    return table


def _would_only_warn(field: Field, instance: Any, kept: dict[str, Any]) -> bool:
    """A deprecated field at its default, unless it may be all that shows its section is there."""
    if not field.deprecated or any(f.optional for f in field.lineage() if f is not field):
        return False
    return bool(
        getattr(instance, field.attribute.name) == defaults.default_of(field, kept, instance)
    )


def _is_none_anyway(field: Field, instance: Any, kept: dict[str, Any]) -> bool:
    rivals = [rival for rival in field.rivals() if rival.key and not rival.private]
    values = [getattr(instance, rival.attribute.name) for rival in rivals]
    is_displaced = any(value is not None and value is not False for value in values)
    return is_displaced or defaults.default_of(field, kept, instance) is None


def _sets_something(table: dict[str, Any]) -> bool:
    return any(not isinstance(v, dict) or _sets_something(v) for v in table.values())
