"""The kind of a `FeatureGates` class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from attrs import NOTHING

from flagkit.base.location import FAILED, Failed, Location
from flagkit.base.text import name_only, quote
from flagkit.formats import BLANK, Node
from flagkit.kinds import FOR_PEOPLE, Style, any_failed
from flagkit.kinds.containers import Compound
from flagkit.kinds.table import BOOL
from flagkit.values.gates import GROUPS, FeatureGates, check_lock, split_gates, with_gates

if TYPE_CHECKING:
    from flagkit.describe.type_info import TypeInfo

# Setting a gate of one of these stages gives a warning.
_WARNINGS = {"ga": "is GA", "deprecated": "is deprecated"}


class Gates(Compound):
    """Its patch has a bool for each name, or None to take back what a lower source set."""

    name = "feature gates"
    can_be_empty = True
    has_short_form = True
    always_merges = True

    def __init__(self, cls: type[FeatureGates]) -> None:
        self.cls: type[FeatureGates] = cls
        self.gates = cls._gates
        # For each gate of an earlier release: its name today, or else the reason why it went.
        self.old_gates: dict[str, tuple[str, str]] = {}

    def holds(self, value: object) -> bool:
        return isinstance(value, self.cls)

    def split(self, text: str, location: Location) -> Node:
        return Node({name: Node(value) for name, value in split_gates(text).items()})

    def convert(self, node: Node, location: Location) -> Any | Failed:
        patch = self.read_patch(node, location)
        return FAILED if patch is FAILED else self.apply(NOTHING, [patch], location)

    def read_patch(self, node: Node, location: Location) -> Any | Failed:
        table = self.unpack(node, location)
        if table is FAILED:
            return FAILED
        if location.context.drops_unknown_keys:
            table = {name: table[name] for name in table if name in self.gates or name in GROUPS}
        values = {name: self._read_gate(name, item, location) for name, item in table.items()}
        if any_failed(values.values()):
            return FAILED
        patch = {name: value for name, value in values.items() if table[name].style is not BLANK}
        for old in [name for name in patch if name in self.old_gates]:
            now, reason = self.old_gates[old]
            value = patch.pop(old)
            where = location.at(location.path, location.key, table[old].line)
            if not now:
                where.warn(f"the gate {old} is removed, and ignored{reason and ': '}{reason}")
            elif patch.setdefault(now, value) != value:
                return where.fail(f"the gates {old} and {now} are one, and differ here; keep {now}")
            else:
                where.warn(f"the gate {old} is renamed; use {now}")
        return patch

    def _read_gate(self, name: str, node: Node, outer: Location) -> Any | Failed:
        location = outer.at(outer.path, outer.key, node.line)
        gate = self.gates.get(self.old_gates[name][0] if name in self.old_gates else name)
        if gate is None and name not in GROUPS and name not in self.old_gates:
            if location.private:
                return location.fail("unknown gate; see --help for the gates")
            hint = location.context.report.suggest(name, [*self.gates, *GROUPS])
            hint = hint or "; see --help for the gates"
            return location.fail(f"unknown gate {quote(name_only(name))}{hint}")
        if node.value is None:
            return None
        value = BOOL.read(node, location.item(name, node.line))
        if gate and value is not FAILED:
            try:
                check_lock(name, gate, value)
            except ValueError as error:
                return location.fail(str(error))
            if gate.stage in _WARNINGS:
                location.warn(f"the gate {name} {_WARNINGS[gate.stage]} and will go; leave it out")
        return value

    def apply(self, base: Any, patches: Sequence[Any], location: Location) -> Any | Failed:
        last = {name: value for patch in patches for name, value in patch.items()}
        given = {name: value for name, value in last.items() if value is not None}
        return with_gates(self._or_defaults(base), given)

    def implied_default(self) -> Any:
        return self.cls()

    def _or_defaults(self, base: object) -> FeatureGates:
        return base if isinstance(base, self.cls) else self.cls()

    def unconvert(self, value: Any, style: Style) -> Any:
        return self.write_patch(NOTHING, value, style)

    def write_patch(self, base: Any, value: Any, style: Style) -> Any:
        """A gate that is at its default is left out, if to set it would give a warning."""
        if not self.holds(value):
            return self.write(value, style)
        below = vars(self._or_defaults(base))
        return {
            name: enabled
            for name, enabled in vars(value).items()
            if self.gates[name].stage not in _WARNINGS
            or not enabled == below[name] == self.gates[name].default
        }

    def text(self, value: Any, style: Style = FOR_PEOPLE) -> str:
        return str(value)

    def describe_form(self) -> TypeInfo:
        info: TypeInfo = {
            "form": "gates",
            "name": self.name,
            "gates": [
                {
                    "name": name,
                    "stage": gate.stage,
                    "default": gate.default,
                    "locked": gate.locked,
                    "help": gate.help,
                }
                for name, gate in self.gates.items()
            ],
        }
        if self.old_gates:
            info["old_gates"] = [
                {"name": name, "now": now, "note": reason}
                for name, (now, reason) in self.old_gates.items()
            ]
        return info
