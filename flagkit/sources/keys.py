"""Matches the keys of a table, in a file or an object, to settings."""

from __future__ import annotations

from collections.abc import Iterator

from flagkit.base.location import Location, dotted
from flagkit.base.text import name_only, quote
from flagkit.formats.node import BLANK, Node
from flagkit.model.fields import Binding, fold_key
from flagkit.sources import Given, Source


def read_keys(names: dict[str, Binding], table: dict[str, Node], place: Location) -> Source:
    return list(_read(names, table, place, place.path, None))


def _read(
    names: dict[str, Binding],
    table: dict[str, Node],
    place: Location,
    root: str,
    removed: Binding | None,
) -> Iterator[Given]:
    """`root` is the path of the object that this table is in; `removed` is its removed section."""
    spellings: dict[str, str] = {}
    for key, node in table.items():
        folded = fold_key(key)
        name = names.get(folded, removed)
        if name is None:
            from flagkit.sources.unknown import refuse_key

            refuse_key(key, names, place.at(place.path, place.key, node.line))
            continue
        path = dotted(root, name.field.path if name.field else name.old or "")
        is_known = folded in names
        shown = key if is_known else name_only(key)
        inside = place.at(path, dotted(place.key or root, shown), node.line)
        first = spellings.setdefault(folded, key)
        if first != key:
            line = f" on line {table[first].line}" if table[first].line else ""
            inside.fail(f"this key is also given as {quote(name_only(first))}{line}; keep one")
        elif node.style is BLANK:
            continue
        elif isinstance(node.value, dict) and (name.role == "table" or (name.keys and is_known)):
            below = name if name.role == "removed" else None if name.field else removed
            yield from _read(name.keys or {}, node.value, inside, root, below)
        elif name.role != "table" or node.value is None:
            yield Given(name, node, inside)
        elif node.value == "" and name.field and name.field.optional:
            yield Given(name, Node(None), inside)
        else:
            inside.fail(f"expected a table of settings, but found {node.shape}")
