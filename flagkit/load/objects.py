"""An attrs class inside a list or map. It is loaded by the same steps as the program's class."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from attrs import NOTHING

from flagkit.base.location import FAILED, Failed, Location
from flagkit.formats import Node
from flagkit.kinds import Expand, Kind, Style
from flagkit.kinds.containers import Compound
from flagkit.load.build import load_layers
from flagkit.load.parse import Layer, parse
from flagkit.load.write import write_instance
from flagkit.model import Bindings, defaults
from flagkit.model.fields import Group
from flagkit.resources.missing_keys import is_in_status, refuse_other_case, set_absent_to_none
from flagkit.sources.keys import read_keys

if TYPE_CHECKING:
    from flagkit.describe.type_info import TypeInfo

# An object's fields, and the binding of each of its keys.
Shape = tuple[Group, Bindings]


class _Patch:
    """What one source says of an object in a merged map."""

    def __init__(self, layer: Layer, location: Location) -> None:
        self.layer = layer
        self.location = location

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Patch) and self.layer.candidates == other.layer.candidates


class Object(Compound):
    """The shape is looked up when it is needed, because an object may hold a list of its own type.

    `label` tells the class from others of the same name in a program's description.
    """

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

    def holds(self, value: object) -> bool:
        return isinstance(value, self.cls)

    def _parse(self, node: Node, location: Location, merging: bool) -> Layer | Failed:
        table = self.unpack(node, location)
        if table is FAILED:
            return FAILED
        group, keys = self._shape_of(self.cls)
        if location.context.drops_unknown_keys:
            refuse_other_case(group, table, location)
        layer = parse(read_keys(keys, table, location), merging)
        if is_in_status(location) and not merging:
            set_absent_to_none(group, layer, location)
        return layer

    def convert(self, node: Node, location: Location) -> Any | Failed:
        layer = self._parse(node, location, merging=False)
        if layer is FAILED or not location.context.builds:
            return FAILED
        return load_layers(self.group, NOTHING, [layer], location)[0]

    def read_patch(self, node: Node, location: Location) -> Any | Failed:
        layer = self._parse(node, location, merging=True)
        return FAILED if layer is FAILED else _Patch(layer, location)

    def apply(self, base: Any, patches: Sequence[Any], location: Location) -> Any | Failed:
        layers = [patch.layer for patch in patches]
        base = base if self.holds(base) else NOTHING
        return load_layers(self.group, base, layers, patches[-1].location, merging=True)[0]

    def check_patchable(self, base: Any) -> None:
        if self.holds(base):
            defaults.arguments_of(self.group, base)

    def fault(self, value: Any) -> str | None:
        return defaults.fault_in(self.group, value)

    def fresh(self, default: Any, expand: Expand) -> Any:
        return self.group.fresh(default, expand)

    def unconvert(self, value: Any, style: Style) -> Any:
        return write_instance(self.group, value, NOTHING, style)

    def write_patch(self, base: Any, value: Any, style: Style) -> Any:
        if not self.holds(value):
            return self.write(value, style)
        return write_instance(self.group, value, base if self.holds(base) else NOTHING, style, True)

    def describe_form(self) -> TypeInfo:
        return {"form": "object", "name": self.name, "object": self.label}
