"""The kind of a `FeatureGates` class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from attrs import NOTHING

from flagkit.base.location import FAILED, Failed, Location
from flagkit.base.text import name_only, quote
from flagkit.formats import BLANK, Node
from flagkit.kinds import any_failed
from flagkit.kinds.containers import Compound
from flagkit.kinds.scalars import BOOL
from flagkit.values.gates import GROUPS, FeatureGates, check_lock, split_gates, with_gates

# Setting a gate of one of these stages gives a warning.
_STAGE_WARNINGS = {"ga": "is GA", "deprecated": "is deprecated"}


class Gates(Compound[FeatureGates]):
    """Its patch has a bool for each name, or None to take back what a lower source set."""

    form = "gates"
    name = "feature gates"
    can_be_empty = True
    has_short_form = True
    always_merges = True

    def __init__(self, cls: type[FeatureGates]) -> None:
        self.cls: type[FeatureGates] = cls
        self.gates = cls._gates
        self.own_split = split_gates
        # For each gate of an earlier release: its name today, which is empty if it was removed,
        # and the reason for that. `declare/exact_names.py` fills this in.
        self.old_gates: dict[str, tuple[str, str]] = {}

    def holds(self, value: object) -> bool:
        return isinstance(value, self.cls)

    def convert(self, node: Node, location: Location) -> FeatureGates | Failed:
        patch = self.read_patch(node, location)
        return FAILED if patch is FAILED else self.apply(NOTHING, [patch], location)

    def read_patch(self, node: Node, location: Location) -> dict[str, bool | None] | Failed:
        table = self.unpack(node, location)
        if table is FAILED:
            return FAILED
        values: dict[str, Any] = {}
        for name, item in table.items():
            if self._is_known(name) or not location.context.dialect.ignores_unknown_keys:
                values[name] = self._read_gate(name, item, location)
        if any_failed(values.values()):
            return FAILED
        # A blank says nothing of its gate, while a null takes back what a lower source set.
        patch = {name: value for name, value in values.items() if table[name].style is not BLANK}

        for old in [name for name in patch if name in self.old_gates]:
            now, reason = self.old_gates[old]
            value = patch.pop(old)
            where = location.at(location.path, location.key, table[old].line)
            if not now:
                ending = f": {reason}" if reason else ""
                where.warn(f"the gate {old} is removed, and ignored{ending}")
            elif now in patch and patch[now] != value:
                return where.fail(f"the gates {old} and {now} are one, and differ here; keep {now}")
            else:
                patch[now] = value
                where.warn(f"the gate {old} is renamed; use {now}")
        return patch

    def _is_known(self, name: str) -> bool:
        return name in self.gates or name in GROUPS or name in self.old_gates

    def _read_gate(self, name: str, node: Node, outer: Location) -> bool | Failed | None:
        location = outer.at(outer.path, outer.key, node.line)
        if not self._is_known(name):
            if location.private:
                return location.fail("unknown gate; see --help for the gates")
            hint = location.context.report.suggest(name, [*self.gates, *GROUPS])
            hint = hint or "; see --help for the gates"
            return location.fail(f"unknown gate {quote(name_only(name))}{hint}")
        if node.value is None:
            return None
        value = BOOL.read(node, location.item(name, node.line))
        name_today = self.old_gates[name][0] if name in self.old_gates else name
        gate = self.gates.get(name_today)
        if gate and isinstance(value, bool):
            try:
                check_lock(name, gate, value)
            except ValueError as error:
                return location.fail(str(error))
            if gate.stage in _STAGE_WARNINGS:
                location.warn(
                    f"the gate {name} {_STAGE_WARNINGS[gate.stage]} and will go; leave it out"
                )
        return value

    def apply(self, base: Any, patches: Sequence[Any], location: Location) -> FeatureGates:
        last = {name: value for patch in patches for name, value in patch.items()}
        given = {name: value for name, value in last.items() if value is not None}
        return with_gates(self.or_defaults(base), given)

    def implied_default(self) -> Any:
        return self.cls()

    def or_defaults(self, base: object) -> FeatureGates:
        return base if isinstance(base, self.cls) else self.cls()

    def warns_of(self, name: str) -> bool:
        """Say whether to set this gate gives a warning."""
        return self.gates[name].stage in _STAGE_WARNINGS
