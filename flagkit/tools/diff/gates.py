"""Compares the feature gates of a setting in two releases."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from flagkit.describe.type_info import GateInfo, TypeInfo
from flagkit.kinds import data_as_text
from flagkit.tools.diff.changes import BREAKING, CHANGED, COMPATIBLE, Finding, code, words
from flagkit.tools.diff.leftovers import unjudged
from flagkit.values.gates import GROUPS

_GATE_KEYS = ("name", "help", "stage", "default", "locked")
_OLD_GATE_KEYS = ("name", "now", "note")
_IGNORED = ""  # This is the meaning of a removed name, which sets no gate.


def gate_changes(old: TypeInfo, new: TypeInfo) -> Iterator[Finding]:
    for name, finding in _name_changes(old, new):
        yield attrs.evolve(finding, inner=f".{name}")
    for name, finding in _declared_gate_changes(old, new):
        yield attrs.evolve(finding, inner=f".{name}")


def _name_changes(old: TypeInfo, new: TypeInfo) -> Iterator[tuple[str, Finding]]:
    """Each name that the old release accepted must still set the same gate."""
    before, after = _meanings(old), _meanings(new)
    for name, meaning in before.items():
        if name not in after:
            yield name, Finding(BREAKING, "the gate is no longer accepted")
        elif after[name] != after.get(meaning, meaning):
            now = "is now ignored" if after[name] == _IGNORED else f"now means {code(after[name])}"
            yield name, Finding(CHANGED, f"this old name {now}")

    old_entries = {entry["name"]: entry for entry in old.get("old_gates", [])}
    for entry in new.get("old_gates", []):
        for text in unjudged(old_entries.get(entry["name"], {}), entry, _OLD_GATE_KEYS):
            yield entry["name"], Finding(CHANGED, text)


def _declared_gate_changes(old: TypeInfo, new: TypeInfo) -> Iterator[tuple[str, Finding]]:
    """Report what became of each old gate, and then the gates that were added."""
    meanings = _meanings(new)
    new_gates = {gate["name"]: gate for gate in new["gates"]}
    notes = {entry["name"]: entry["note"] for entry in new.get("old_gates", [])}
    old_names: dict[str, str] = {}  # The old name of each gate of the new release.
    for gate in old["gates"]:
        name = gate["name"]
        new_name = meanings.get(name)
        if new_name == _IGNORED and name in notes:
            text = f"removed, and ignored: {words(notes[name])}".rstrip(": ")
            yield name, Finding(COMPATIBLE, text)
        if new_name is None or new_name not in new_gates:
            continue
        if new_name != name:
            text = f"renamed to {code(new_name)}; the old name works, with a warning"
            yield name, Finding(COMPATIBLE, text)
        if new_name in old_names:
            yield name, Finding(BREAKING, f"is now one gate with {code(old_names[new_name])}")
        else:
            old_names[new_name] = name
        for finding in _changes_in_gate(gate, new_gates[new_name]):
            yield name, finding

    for name, gate in new_gates.items():
        if name not in old_names:
            text = f"added, as {words(gate['stage'])}, with the default {_default_text(gate)}"
            yield name, Finding(COMPATIBLE, text)


def _meanings(info: TypeInfo) -> dict[str, str]:
    """Return the gate that each accepted name sets."""
    old_names = {entry["name"]: entry["now"] for entry in info.get("old_gates", [])}
    return old_names | {gate["name"]: gate["name"] for gate in info["gates"]}


def _changes_in_gate(old: GateInfo, new: GateInfo) -> Iterator[Finding]:
    before, after = _default_text(old), _default_text(new)
    if new["locked"] and not (old["locked"] and before == after):
        yield Finding(BREAKING, f"is now locked to {after}")
    if before != after:
        yield Finding(CHANGED, f"its default was {before}, and is now {after}")
    if old["locked"] and not new["locked"]:
        yield Finding(COMPATIBLE, "is no longer locked")
    if old["stage"] != new["stage"]:
        yield Finding(COMPATIBLE, f"was {old['stage']}, and is now {new['stage']}")
    if not new["locked"]:
        for group, stage in GROUPS.items():
            was_in_group = old["stage"] == stage and not old["locked"]
            is_in_group = new["stage"] == stage
            if is_in_group and not was_in_group:
                yield Finding(CHANGED, f"{code(group)} now sets it")
            elif was_in_group and not is_in_group:
                yield Finding(CHANGED, f"{code(group)} no longer sets it")
    for text in unjudged(old, new, _GATE_KEYS):
        yield Finding(CHANGED, text)


def _default_text(gate: GateInfo) -> str:
    return code(data_as_text(gate["default"]))
