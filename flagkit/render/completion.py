"""What Tab offers for a flag's value, and the script that has a shell ask."""

from __future__ import annotations

import os
import re

from flagkit.base.location import FAILED, Location
from flagkit.kinds.lists import List
from flagkit.kinds.maps import Map
from flagkit.kinds.scalars import PathText
from flagkit.model.fields import DUMP_FORMATS, SHELLS, Binding
from flagkit.render.facts import choices_of, flatten, gate_notes, gates_of, own_kinds

_BOOLS = ("true", "false")


def script(prog: str, shell: str, place: Location) -> str | None:
    """None, with a problem on record, if there can be no script."""
    import argcomplete

    if shell is FAILED:
        return None
    if not re.fullmatch(r"\w[\w.+-]*", prog):  # argcomplete writes the name into code as it is
        place.fail("completion needs a program name of letters, digits and . _ + - alone")
        return None
    return str(argcomplete.shellcode([prog], use_defaults=False, shell=shell))


def candidates(name: Binding, typed: str) -> dict[str, str]:
    """Whole values, each with its description. argcomplete keeps those that fit what is typed."""
    setting = name.setting
    if name.role in ("config", "file"):
        return _paths("", typed)
    if setting is None:
        words = {"print-config": DUMP_FORMATS, "completion": SHELLS}.get(name.role, ())
        return dict.fromkeys(words, "")
    kind = setting.kind
    before, comma, last = typed.rpartition(",")
    if gates_of(kind):
        return _gates(name, before + comma, last)
    done, last = (before + comma, last) if isinstance(kind, List) else ("", typed)
    if isinstance(kind, Map):
        return {}
    if any(isinstance(inner, PathText) for inner in own_kinds(kind)):
        return _paths(done, last)
    return {done + word: "" for word in (_BOOLS if setting.is_switch else choices_of(kind))}


def _gates(name: Binding, done: str, typed: str) -> dict[str, str]:
    from flagkit.values.gates import GROUPS

    assert name.setting
    gates = {
        gate_name: flatten(f"({gate_notes(gate, str(gate.default).lower())}) {gate.help}")
        for gate_name, gate in gates_of(name.setting.kind).items()
        if not gate.locked
    } | {group: f"Every {stage} gate" for group, stage in GROUPS.items()}
    given = {item.partition("=")[0] for item in done.split(",")}
    endings = _BOOLS if "=" in typed else ("",)
    return {
        f"{done}{gate_name}={ending}": "" if ending else description
        for gate_name, description in gates.items()
        for ending in endings
        if gate_name not in given
    }


def _paths(done: str, typed: str) -> dict[str, str]:
    """argcomplete's own completer for files needs bash."""
    folder, start = os.path.split(typed)
    try:
        entries = list(os.scandir(os.path.expanduser(folder) or "."))
    except OSError:
        return {}
    return {
        done + os.path.join(folder, entry.name) + ("/" if entry.is_dir() else ""): ""
        for entry in entries
        if entry.name.startswith(start) and (start or not entry.name.startswith("."))
    }
