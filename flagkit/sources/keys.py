"""Matches the keys of a table, in a file or in an object, to settings."""

from __future__ import annotations

from flagkit.base import MASK, MAX_DEPTH
from flagkit.base.location import Location
from flagkit.base.text import dotted, name_only, quote
from flagkit.formats import BLANK, Node
from flagkit.model import Binding, Bindings, fold_key
from flagkit.model.fields import Field
from flagkit.sources import Given, Source


def read_document(keys: Bindings, table: dict[str, Node], location: Location) -> Source:
    """Read a whole file, or a provider's answer. At its top, some keys are for other tools.

    `$schema` tells an editor where the schema is. An `x-` key holds YAML's anchors.
    """
    ours = {key: node for key, node in table.items() if key != "$schema"}
    return _KeyReader(location, top_keys=keys).source(keys, ours, location)


def read_keys(keys: Bindings, table: dict[str, Node], location: Location) -> Source:
    """Read the table of an object."""
    return _KeyReader(location).source(keys, table, location)


class _KeyReader:
    """Collects what a table gives, and what the tables of its sections give."""

    def __init__(self, location: Location, top_keys: Bindings | None = None) -> None:
        self.top_keys = top_keys  # The keys at the top of a document, if the table is one.
        self.root = location.path  # The path of the object that the table is, if it is one.
        self.dialect = location.context.dialect
        self.found: list[Given] = []
        self.has_dotted_keys = False

    def source(self, keys: Bindings, table: dict[str, Node], location: Location) -> Source:
        self.read(keys, table, location, None)
        if self.has_dotted_keys:
            _refuse_repeats(self.found)
        return Source(self.found)

    def read(
        self, keys: Bindings, table: dict[str, Node], location: Location, removed: Binding | None
    ) -> None:
        """`removed` is set inside a removed section, where any key is accepted."""
        spellings: dict[str, str] = {}
        for key, node in table.items():
            folded = fold_key(key)
            if "." in key and folded not in keys and (nested := self._nest(keys, key, node)):
                self.read(keys, nested, location, removed)
                continue
            is_known = folded in keys  # In a removed section, an unknown key has a binding too.
            binding = keys.get(folded, removed)
            if self.dialect.has_exact_keys and binding:
                binding = binding.with_exact_key(key)
                folded = key  # Two spellings are two keys here.
            if binding is None:
                self._refuse_unknown(keys, key, location.at(location.path, location.key, node.line))
                continue

            inside = self._location_of(binding, is_known, key, node, location)
            first = spellings.setdefault(folded, key)
            if first == key:
                self._read_value(binding, is_known, node, inside, removed)
                continue
            other = quote(name_only(first)) if is_known or not location.private else "another key"
            line = f" on line {table[first].line}" if table[first].line else ""
            inside.fail(f"this key is also given as {other}{line}; keep one")

    def _nest(self, keys: Bindings, key: str, node: Node) -> dict[str, Node] | None:
        """Turn `leader.lease: 30s` into `leader: {lease: 30s}`, if `leader` is a section."""
        if self.dialect.has_exact_keys:
            return None
        outer = ""
        for part in key.split(".", MAX_DEPTH)[:-1]:  # A section's own key may hold a dot.
            outer = f"{outer}.{part}" if outer else part
            binding = keys.get(fold_key(outer))
            if binding and binding.keys is not None:
                self.has_dotted_keys = True
                return {outer: Node({key[len(outer) + 1 :]: node}, line=node.line)}
        return None

    def _refuse_unknown(self, keys: Bindings, key: str, location: Location) -> None:
        if self.dialect.ignores_unknown_keys:
            return
        from flagkit.sources.unknown import is_extension, refuse_key

        if not (keys is self.top_keys and is_extension(key, keys)):
            refuse_key(key, keys, location)

    def _location_of(
        self, binding: Binding, is_known: bool, key: str, node: Node, outer: Location
    ) -> Location:
        if not is_known:  # It is inside a removed section, and may be anything.
            key = MASK if outer.private else name_only(key)
        key = dotted(outer.key or self.root, key)
        field = binding.field
        if field is None:
            return outer.at(dotted(self.root, binding.path), key, node.line)
        path = dotted(self.root, field.path)
        return outer.at(path, key, node.line, field.private, field.options.verbatim)

    def _read_value(
        self,
        binding: Binding,
        is_known: bool,
        node: Node,
        location: Location,
        removed: Binding | None,
    ) -> None:
        field, dialect = binding.field, self.dialect
        is_dropped = dialect.null_is_missing and node.value is None and _must_choose(field)
        if node.style is BLANK or is_dropped:
            return
        has_keys = binding.role == "table" or (binding.keys and is_known)
        if isinstance(node.value, dict) and has_keys:
            if dialect.empty_table_switches_on and field and field.optional:
                self.found.append(Given(binding, node, location))
            if binding.role == "removed":
                removed = binding
            elif field:
                removed = None
            self.read(binding.keys or {}, node.value, location, removed)
        elif binding.role != "table" or node.value is None:
            self.found.append(Given(binding, node, location))
        elif node.value == "" and field and field.optional and dialect.text_can_mean_none:
            self.found.append(Given(binding, Node(None), location))
        else:
            location.fail(f"expected a table of settings, but found {node.shape}")


def _refuse_repeats(found: list[Given]) -> None:
    """With dotted keys, one file can give a setting in two places."""
    first_of: dict[Binding, Given] = {}
    for given in found:
        first = first_of.setdefault(given.binding, given)
        if first is not given and given.binding.field:
            line = f" on line {first.location.line}" if first.location.line else ""
            given.location.fail(f"this key is also given{line}, in another form; keep one")


def _must_choose(field: Field | None) -> bool:
    """A CRD's rules cannot tell null from a missing key, so null does not satisfy such a field."""
    return bool(field and field.options.exclusive and not field.attribute.has_default)
