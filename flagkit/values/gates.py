"""Feature gates, as in Kubernetes' `--feature-gates`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, Literal, TypeVar, overload

import attrs

from flagkit.base.disk import Disk
from flagkit.base.location import FAILED, LoadContext, Location
from flagkit.base.problems import DeclarationError, Record
from flagkit.base.text import listing, name_only, quote
from flagkit.formats.node import BLANK, Node
from flagkit.kinds.kind import FOR_PEOPLE, Patch, Style
from flagkit.kinds.lists import Compound
from flagkit.kinds.table import BOOL
from flagkit.values.numbers import BOOL_WORDS

G = TypeVar("G", bound="FeatureGates")

GROUPS = {"AllAlpha": "alpha", "AllBeta": "beta"}
_WARNINGS = {"ga": "is GA", "deprecated": "is deprecated"}


@attrs.frozen
class Gate:
    """One gate of a `FeatureGates` class. On an instance of that class, it reads as a bool."""

    stage: Literal["alpha", "beta", "ga", "deprecated"]
    default: bool = False
    locked: bool = False
    help: str = ""

    def __attrs_post_init__(self) -> None:
        stages = [*GROUPS.values(), *_WARNINGS]
        if self.stage not in stages:
            raise DeclarationError(f"Gate({self.stage!r}): the stage must be {listing(stages)}")

    # Each instance has its own attribute for each gate, which Python finds before this method.
    @overload
    def __get__(self, instance: None, owner: type) -> Gate: ...
    @overload
    def __get__(self, instance: FeatureGates, owner: type) -> bool: ...
    def __get__(self, instance: FeatureGates | None, owner: type) -> Gate | bool:
        return self


class FeatureGates(Record):
    """Subclass it with a `Gate` for each feature. `Gates(Name=True)` changes a default."""

    _gates: ClassVar[Mapping[str, Gate]] = MappingProxyType({})

    def __init_subclass__(cls) -> None:
        members = {name: v for base in reversed(cls.__mro__) for name, v in vars(base).items()}
        cls._gates = {name: gate for name, gate in members.items() if isinstance(gate, Gate)}
        for name in cls._gates.keys() & {*GROUPS, "parse"}:
            raise DeclarationError(f"{cls.__name__}.{name}: this name is taken; rename the gate")

    def __init__(self, **enabled: bool) -> None:
        for name, value in enabled.items():
            if name not in self._gates or not isinstance(value, bool):
                raise TypeError(f"{type(self).__name__} takes its gates as bools, not {name}")
            if self._gates[name].locked and value != self._gates[name].default:
                raise ValueError(_locked(name, self._gates[name]))
        vars(self).update({name: gate.default for name, gate in self._gates.items()}, **enabled)

    @classmethod
    def parse(cls: type[G], text: str) -> G:
        """Read `A=true,B=false` over the defaults."""
        run = LoadContext(Disk())
        gates: G = GatesKind(cls).read(Node(text), Location(run))
        run.finish()
        return gates

    def __str__(self) -> str:
        return ",".join(f"{name}={BOOL.text(value)}" for name, value in vars(self).items())


def _locked(name: str, gate: Gate) -> str:
    return f"the gate {name} is locked to {BOOL.text(gate.default)}; leave it out"


class GatesKind(Compound):
    name = "feature gates"
    can_be_empty = True
    is_short = True
    always_merges = True

    def __init__(self, cls: type[FeatureGates]) -> None:
        self.cls = cls
        self.gates = cls._gates

    def holds(self, value: Any) -> bool:
        return isinstance(value, self.cls)

    def split(self, text: str) -> Node:
        table: dict[str, Node] = {}
        for item in filter(None, text.split(",")):
            name, equals, value = (part.strip() for part in item.partition("="))
            if not equals:
                raise ValueError('has an item without "="; write Name=true,Other=false')
            if name not in table or table[name].value.lower() in BOOL_WORDS:  # keep a bad value
                table[name] = Node(value)
        return Node(table)

    def convert(self, node: Node, place: Location) -> Any:
        return self.merge(attrs.NOTHING, [(node, place)])

    def merge(self, base: Any, patches: Sequence[Patch]) -> Any:
        given: dict[str, bool] = {}
        failed = False
        for node, place in patches:
            table = self.unpack(node, place)
            failed |= table is FAILED
            for name, item in () if table is FAILED else table.items():
                value = self._read_gate(name, item, place.at(place.path, place.key, item.line))
                failed |= value is FAILED
                if value is not None:
                    given[name] = value
                elif item.style is not BLANK:
                    given.pop(name, None)
        if failed:
            return FAILED
        # As in Go, a gate that is named outranks AllAlpha and AllBeta, in any order.
        stages = {stage: given[group] for group, stage in GROUPS.items() if group in given}
        enabled = dict(vars(base if isinstance(base, self.cls) else self.cls()))
        for name, gate in self.gates.items():
            if not gate.locked:
                enabled[name] = given.get(name, stages.get(gate.stage, enabled[name]))
        return self.cls(**enabled)

    def _read_gate(self, name: str, item: Node, place: Location) -> Any:
        gate = self.gates.get(name)
        if gate is None and name not in GROUPS:
            hint = place.run.suggest(name, [*self.gates, *GROUPS]) or "; see --help for the gates"
            shown = "" if place.private else f" {quote(name_only(name))}"
            return place.fail(f"unknown gate{shown}{hint}")
        if item.value is None:
            return None
        value = BOOL.read(item, place.item(name, item.line))
        if gate and value is not FAILED:
            if gate.locked and value != gate.default:
                return place.fail(_locked(name, gate))
            if gate.stage in _WARNINGS:
                place.warn(f"the gate {name} {_WARNINGS[gate.stage]} and will go; leave it out")
        return value

    def unconvert(self, value: Any, style: Style) -> Any:
        return self.write_patch(attrs.NOTHING, value, style)

    def write_patch(self, base: Any, value: Any, style: Style) -> Any:
        """Leaves out the gates that would only bring a warning."""
        below = vars(base if isinstance(base, self.cls) else self.cls())
        return {
            name: enabled
            for name, enabled in vars(value).items()
            if self.gates[name].stage not in _WARNINGS
            or not enabled == below[name] == self.gates[name].default
        }

    def text(self, value: Any, style: Style = FOR_PEOPLE) -> str:
        return str(value)
