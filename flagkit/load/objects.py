"""An attrs class inside a list or map. It is loaded by the same steps as the program's class."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from attrs import NOTHING

from flagkit.base.location import CONFIG, FAILED, Failed, LoadContext, Location
from flagkit.base.text import dotted
from flagkit.formats import Node
from flagkit.kinds import Expand, Kind
from flagkit.kinds.containers import Compound
from flagkit.load import load_layers
from flagkit.load.parse import Candidate, Layer, parse
from flagkit.model import Bindings, defaults
from flagkit.model.fields import Group, Section, Setting, fold_key, key_word
from flagkit.sources.keys import read_keys

# An object's fields, and the binding of each of its keys.
Shape = tuple[Group, Bindings]


class _Patch:
    """What one source says of an object in a merged map."""

    def __init__(self, layer: Layer, location: Location) -> None:
        self.layer = layer
        self.location = location

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Patch) and self.layer.candidates == other.layer.candidates


class Object(Compound[Any]):
    """The shape is looked up when it is needed, because an object may hold a list of its own type.

    `label` tells the class from others of the same name in a program's description.
    """

    form = "object"
    is_table = True

    def __init__(self, cls: type, label: str, shape_of: Callable[[type], Shape]) -> None:
        self.cls = cls
        self.name = cls.__name__
        self.label = label
        self._shape_of = shape_of

    @property
    def group(self) -> Group:
        return self._shape_of(self.cls)[0]

    def paths_in(self, value: Any) -> Iterator[Any]:
        return self.group.paths_in(value)

    def parts(self) -> Iterable[Kind]:
        return (setting.kind for setting in self.group.settings())

    def shown_parts(self, node: Node) -> Iterable[tuple[Kind, Node]] | None:
        if not isinstance(node.value, dict):
            return None
        _, keys = self._shape_of(self.cls)
        # The problems are dropped here, since the load itself will meet them.
        source = read_keys(keys, node.value, Location(LoadContext()))
        parts = []
        for given in source.given:
            setting = given.binding.setting
            if setting and not setting.private:
                parts.append((setting.kind, given.node))
        return parts

    def holds(self, value: object) -> bool:
        return isinstance(value, self.cls)

    def _parse(self, node: Node, location: Location, merging: bool) -> Layer | Failed:
        table = self.unpack(node, location)
        if table is FAILED:
            return FAILED
        group, keys = self._shape_of(self.cls)
        may_be_usual = location.context.dialect is CONFIG and not merging
        if may_be_usual and (usual := usual_layer(group, table, location)):
            return usual
        layer = parse(read_keys(keys, table, location), merging)
        if merging:
            location.context.dialect.complete_patch(group, table, location)
        else:
            location.context.dialect.complete_object(group, table, layer, location)
        return layer

    def convert(self, node: Node, location: Location) -> Any:
        layer = self._parse(node, location, merging=False)
        if layer is FAILED or not location.context.builds:
            return FAILED
        instance, _ = load_layers(self.group, NOTHING, [layer], location)
        return instance

    def read_patch(self, node: Node, location: Location) -> _Patch | Failed:
        layer = self._parse(node, location, merging=True)
        return FAILED if layer is FAILED else _Patch(layer, location)

    def apply(self, base: Any, patches: Sequence[Any], location: Location) -> Any:
        layers = [patch.layer for patch in patches]
        base = base if self.holds(base) else NOTHING
        instance, _ = load_layers(self.group, base, layers, patches[-1].location, merging=True)
        return instance

    def check_patchable(self, base: Any) -> None:
        if self.holds(base):
            defaults.arguments_of(self.group, base)

    def fault(self, value: Any) -> str | None:
        return defaults.fault_in(self.group, value)

    def fresh(self, default: Any, expand: Expand) -> Any:
        return self.group.fresh(default, expand)


# What follows is a short way from an object's table to its layer. In most tables, each key names a
# field of its own, and has a value. Such a table needs none of the steps in `read_keys` and `parse`
# for unknown or dotted keys, nulls and repeats.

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
            for spelling in (field.key, key_word(field.key, "camel"), fold_key(field.key)):
                fields[spelling] = field
    return fields
