"""What Tab offers for a flag's value."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from flagkit.base.text import escape
from flagkit.describe.types import describe_type
from flagkit.model import ROLE_CHOICES, Binding

if TYPE_CHECKING:
    from flagkit.describe.type_info import GateInfo

_BOOLS = ("true", "false")


def candidates(binding: Binding, typed: str) -> dict[str, str]:
    """Return whole values with their descriptions. argcomplete keeps those that fit `typed`."""
    setting = binding.setting
    if binding.role in ("config", "file"):
        return _paths("", typed)
    if setting is None:
        words = ROLE_CHOICES.get(binding.role, ())
        return dict.fromkeys(words, "")

    info = describe_type(setting.kind)
    before, comma, last = typed.rpartition(",")
    done = ""  # The items that are typed already.
    if info["form"] == "gates":
        return _gates(info["gates"], before + comma, last)
    if info["form"] in ("list", "tuple"):
        done, typed = ("", typed) if info.get("unsplit") else (before + comma, last)
        info = info["items"][min(done.count(","), len(info["items"]) - 1)]
    found: dict[str, str] = {}
    for member in info["items"] if info["form"] == "union" else [info]:
        choices = _BOOLS if member.get("identity") == "bool" else member.get("choices", ())
        found |= _paths(done, typed) if member.get("is_path") else {done + c: "" for c in choices}
    return found


def _gates(gates: list[GateInfo], done: str, typed: str) -> dict[str, str]:
    from flagkit.render.phrases import gate_notes
    from flagkit.values.gates import GROUPS

    descriptions = {
        gate["name"]: escape(" ".join(f"({gate_notes(gate)}) {gate['help']}".split()))
        for gate in gates
        if not gate["locked"]
    } | {group: f"Every {stage} gate" for group, stage in GROUPS.items()}
    given = {item.partition("=")[0] for item in done.split(",")}
    endings = _BOOLS if "=" in typed else ("",)
    return {
        f"{done}{name}={ending}": "" if ending else description
        for name, description in descriptions.items()
        for ending in endings
        if name not in given
    }


def _paths(done: str, typed: str) -> dict[str, str]:
    """List a folder here, because argcomplete's own completer for files needs bash."""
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
