"""A short way from an object's table to its layer, for a config file with many objects.

In most tables, each key names a field of its own, and has a value. Such a table needs none of the
steps in `read_keys` and `parse` for unknown or dotted keys, nulls and repeats.
"""

from __future__ import annotations

import functools

from flagkit.base.location import Location
from flagkit.base.text import dotted
from flagkit.formats import Node
from flagkit.load.parse import Candidate, Layer
from flagkit.model.fields import Group, Section, Setting, fold_key

_Entry = tuple[Setting, Node, Location]


def usual_layer(group: Group, table: dict[str, Node], location: Location) -> Layer | None:
    """Return the layer. For a table that is not usual, return None, and record nothing."""
    entries = _entries(group, table, location, location.path)
    if entries is None:
        return None
    layer = Layer({}, [])
    for setting, node, inside in entries:
        layer.candidates[setting] = Candidate(setting.kind.read(node, inside), inside)
    return layer


def _entries(
    group: Group, table: dict[str, Node], outer: Location, root: str
) -> list[_Entry] | None:
    """`root` is the path of the object. `group` is its class, or a section in it."""
    fields = _usual_fields(group)
    entries: list[_Entry] = []
    seen = set()
    for key, node in table.items():
        field = fields.get(key) or fields.get(fold_key(key))
        if field is None or field in seen or not isinstance(node.value, (str, list, dict)):
            return None
        seen.add(field)
        path, full_key = dotted(root, field.path), dotted(outer.key or root, key)
        inside = outer.at(path, full_key, node.line, field.private, field.options.verbatim)
        if isinstance(field, Setting):
            entries.append((field, node, inside))
            continue
        inner = _entries(field, node.value, inside, root) if isinstance(node.value, dict) else None
        if inner is None:
            return None
        entries += inner
    return entries


@functools.lru_cache(maxsize=1024)
def _usual_fields(group: Group) -> dict[str, Setting | Section]:
    """Return the fields that take a value with no warning and no merging, by their keys."""
    fields = {}
    for field in group.fields:
        merges = isinstance(field, Setting) and field.merges
        if field.key and not (field.deprecated or merges):
            fields[field.key] = fields[fold_key(field.key)] = field
    return fields
