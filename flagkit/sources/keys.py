"""Matches the keys of a table, in a file or in an object, to settings."""

from __future__ import annotations

from flagkit.base.location import Location
from flagkit.base.redaction import MASK
from flagkit.base.text import name_only, quote
from flagkit.formats import BLANK, Node
from flagkit.model import Binding, Bindings, fold_key
from flagkit.model.fields import Field
from flagkit.sources import Given, Source


def read_keys(keys: Bindings, table: dict[str, Node], location: Location) -> Source:
    source = Source()
    _read(keys, table, location, location.path, None, source.given)
    return source


def _read(
    keys: Bindings,
    table: dict[str, Node],
    location: Location,
    root: str,
    removed: Binding | None,
    found: list[Given],
) -> None:
    """Add what a table gives to `found`, and what the tables of its sections give.

    `root` is the path of the object that the table is in. `removed` is set inside a removed
    section, where any key is accepted.
    """
    spellings: dict[str, str] = {}
    is_resource = location.context.is_resource
    path_stem, key_stem = (stem and stem + "." for stem in (root, location.key or root))
    for key, node in table.items():
        folded = fold_key(key)
        is_known = folded in keys
        binding = keys.get(folded, removed)
        if is_resource and binding and binding.field and binding.field.key != key:
            binding = None
        if binding is None and location.context.drops_unknown_keys:
            continue
        if binding is None:
            from flagkit.sources.unknown import refuse_key

            refuse_key(key, keys, location.at(location.path, location.key, node.line))
            continue

        field = binding.field
        shown = key if is_known else MASK if location.private else name_only(key)
        inside = location.at(
            path_stem + (field.path if field else binding.path),
            key_stem + shown,
            node.line,
            field is not None and field.private,
            field is not None and field.options.verbatim,
        )
        first = spellings.setdefault(folded, key)
        if first != key:
            other = quote(name_only(first)) if is_known or not location.private else "another key"
            line = f" on line {table[first].line}" if table[first].line else ""
            inside.fail(f"this key is also given as {other}{line}; keep one")
        elif node.style is BLANK or (is_resource and node.value is None and _must_choose(field)):
            continue
        elif isinstance(node.value, dict) and (
            binding.role == "table" or (binding.keys and is_known)
        ):
            if is_resource and field and field.optional:
                found.append(Given(binding, node, inside))
            below = binding if binding.role == "removed" else None if field else removed
            _read(binding.keys or {}, node.value, inside, root, below, found)
        elif binding.role != "table" or node.value is None:
            found.append(Given(binding, node, inside))
        elif node.value == "" and field and field.optional and not is_resource:
            found.append(Given(binding, Node(None), inside))
        else:
            inside.fail(f"expected a table of settings, but found {node.shape}")


def _must_choose(field: Field | None) -> bool:
    """A CRD's rules cannot tell null from a missing key, so null does not satisfy such a field."""
    return bool(field and field.options.exclusive and not field.attribute.has_default)
