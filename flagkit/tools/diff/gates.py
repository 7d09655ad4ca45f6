"""Compares the feature gates of a setting in two releases."""

from __future__ import annotations

from collections.abc import Iterator

from flagkit.describe.type_info import GateInfo, TypeInfo
from flagkit.kinds import data_as_text
from flagkit.tools.diff.changes import BREAKING, CHANGED, COMPATIBLE, Finding, Verdict, code, words
from flagkit.tools.diff.leftovers import unjudged
from flagkit.values.gates import GROUPS

_GATE_KEYS = ("name", "help", "stage", "default", "locked")
_OLD_GATE_KEYS = ("name", "now", "note")
_IGNORED = ""


def gate_changes(old: TypeInfo, new: TypeInfo) -> Iterator[Finding]:
    before, after = _meanings(old), _meanings(new)
    new_gates = {gate["name"]: gate for gate in new["gates"]}
    old_entries = {entry["name"]: entry for entry in old.get("old_gates", [])}
    new_entries = {entry["name"]: entry for entry in new.get("old_gates", [])}

    for name, meaning in before.items():
        if name not in after:
            yield Finding(BREAKING, "the gate is no longer accepted", f".{name}")
        elif after[name] != after.get(meaning, meaning):
            now = f"now means {code(after[name])}" if after[name] else "is now ignored"
            yield Finding(CHANGED, f"this old name {now}", f".{name}")
    for name, entry in new_entries.items():
        for text in unjudged(old_entries.get(name, {}), entry, _OLD_GATE_KEYS):
            yield Finding(CHANGED, text, f".{name}")

    were: dict[str, str] = {}  # The old name of each gate of the new release.
    for gate in old["gates"]:
        name, inner = gate["name"], f".{gate['name']}"
        if after.get(name) == _IGNORED and name in new_entries:
            reason = words(new_entries[name]["note"])
            yield Finding(COMPATIBLE, f"removed, and ignored: {reason}".rstrip(": "), inner)
        successor = new_gates.get(after.get(name, _IGNORED))
        if successor is None:
            continue
        if successor["name"] != name:
            text = f"renamed to {code(successor['name'])}; the old name works, with a warning"
            yield Finding(COMPATIBLE, text, inner)
        other = were.setdefault(successor["name"], name)
        if other != name:
            yield Finding(BREAKING, f"is now one gate with {code(other)}", inner)
        for verdict, text in _changes_in_gate(gate, successor):
            yield Finding(verdict, text, inner)

    for name, gate in new_gates.items():
        if name not in were:
            default = code(data_as_text(gate["default"]))
            text = f"added, as {words(gate['stage'])}, with the default {default}"
            yield Finding(COMPATIBLE, text, f".{name}")


def _meanings(info: TypeInfo) -> dict[str, str]:
    """Return the gate that each accepted name sets."""
    old_names = {entry["name"]: entry["now"] for entry in info.get("old_gates", [])}
    return old_names | {gate["name"]: gate["name"] for gate in info["gates"]}


def _changes_in_gate(old: GateInfo, new: GateInfo) -> Iterator[tuple[Verdict, str]]:
    before, after = (code(data_as_text(gate["default"])) for gate in (old, new))
    if new["locked"] and not (old["locked"] and before == after):
        yield BREAKING, f"is now locked to {after}"
    if before != after:
        yield CHANGED, f"its default was {before}, and is now {after}"
    if old["locked"] and not new["locked"]:
        yield COMPATIBLE, "is no longer locked"
    if old["stage"] != new["stage"]:
        yield COMPATIBLE, f"was {old['stage']}, and is now {new['stage']}"
    for group, stage in GROUPS.items():
        was_in, is_in = (gate["stage"] == stage and not gate["locked"] for gate in (old, new))
        if was_in != is_in and not new["locked"]:
            yield CHANGED, f"{code(group)} {'now' if is_in else 'no longer'} sets it"
    for text in unjudged(old, new, _GATE_KEYS):
        yield CHANGED, text
