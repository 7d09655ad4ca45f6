"""Matches the keys of a table, in a file or an object, to settings."""

from __future__ import annotations

from collections.abc import Iterator

from flagkit.model import Name, fold_key
from flagkit.run import Place, dotted
from flagkit.sources import Given, Source
from flagkit.text import listing, name_only, quote
from flagkit.values.node import BLANK, Node


def read_keys(names: dict[str, Name], table: dict[str, Node], place: Place) -> Source:
    return list(_read(names, table, place, place.path, None))


def _read(
    names: dict[str, Name], table: dict[str, Node], place: Place, root: str, removed: Name | None
) -> Iterator[Given]:
    """`root` is the path of the object that this table is in; `removed` is its removed section."""
    spellings: dict[str, str] = {}
    for key, node in table.items():
        folded = fold_key(key)
        name = names.get(folded, removed)
        if name is None:
            _refuse_unknown(key, names, place.at(place.path, place.key, node.line))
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


def _refuse_unknown(key: str, names: dict[str, Name], place: Place) -> None:
    stem = name_only(key)
    shown = "" if place.private else " " + quote(stem)
    place.fail(f"unknown key{shown}{_advice(key, stem, names, place)}")


def _advice(key: str, stem: str, names: dict[str, Name], place: Place) -> str:
    if fold_key(stem) in names:
        return "; it runs on into other text, so check the colon and the space after it"
    if not place.run.suggestions:
        return ""
    here = _spellings(names)
    last = fold_key(key.rpartition(".")[2])
    for name in names.values():
        inner = _spellings({last: name.keys[last]}) if name.keys and last in name.keys else []
        if inner and name.field and name.is_offered:
            return f'; did you mean "{inner[0]}", nested under "{name.field.key}"?'
    listed = f"; the keys here are {listing(here, 'and')}" if 0 < len(here) <= 12 else "; remove it"
    return place.run.suggest(stem, here, '"{}"') or listed


def _spellings(names: dict[str, Name]) -> list[str]:
    return [
        (name.setting.file_key if name.setting and name.role == "file" else name.field.key) or ""
        for name in names.values()
        if name.field and name.is_offered
    ]
