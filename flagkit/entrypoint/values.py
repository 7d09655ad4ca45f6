"""What Tab offers for a flag's value."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from flagkit.base.text import escape
from flagkit.describe.types import describe_type
from flagkit.model import ROLE_CHOICES, Binding
from flagkit.render.phrases import gate_notes
from flagkit.values.gates import GROUPS

if TYPE_CHECKING:
    from flagkit.describe.type_info import GateInfo, TypeInfo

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
    separator = info.get("separator", ",")
    before, mark, last = typed.rpartition(separator)
    done = ""  # The items that are typed already.
    if info["form"] == "gates":
        return _gates(info["gates"], before + mark, last)
    if info["form"] in ("list", "tuple"):
        if not info.get("unsplit"):
            done, typed = before + mark, last
        # A tuple has a type for each position, and a list has one type for all.
        position = min(done.count(separator), len(info["items"]) - 1)
        info = info["items"][position]
    members = info["items"] if info["form"] == "union" else [info]
    found: dict[str, str] = {}
    for member in members:
        found |= _single_values(member, done, typed)
    return found


def _single_values(info: TypeInfo, done: str, typed: str) -> dict[str, str]:
    if info.get("is_path"):
        return _paths(done, typed)
    choices = _BOOLS if info.get("identity") == "bool" else info.get("choices", ())
    return {done + choice: "" for choice in choices}


def _gates(gates: list[GateInfo], done: str, typed: str) -> dict[str, str]:
    """Offer the gates that are not given yet: first `Name=`, and after the `=` true or false."""
    descriptions = {}
    for gate in gates:
        if not gate["locked"]:
            words = f"({gate_notes(gate)}) {gate['help']}".split()
            descriptions[gate["name"]] = escape(" ".join(words))
    for group, stage in GROUPS.items():
        descriptions[group] = f"Every {stage} gate"

    given = {item.partition("=")[0] for item in done.split(",")}
    found: dict[str, str] = {}
    for name, description in descriptions.items():
        if name in given:
            continue
        if "=" in typed:
            found |= {f"{done}{name}={value}": "" for value in _BOOLS}
        else:
            found[f"{done}{name}="] = description
    return found


def _paths(done: str, typed: str) -> dict[str, str]:
    """List a folder here, because argcomplete's own completer for files needs bash."""
    folder, start = os.path.split(typed)
    try:
        entries = list(os.scandir(os.path.expanduser(folder) or "."))
    except OSError:
        return {}
    found = {}
    for entry in entries:
        # As in a shell, a hidden file is offered only once its dot is typed.
        is_hidden = entry.name.startswith(".") and not start
        if entry.name.startswith(start) and not is_hidden:
            ending = "/" if entry.is_dir() else ""
            found[done + os.path.join(folder, entry.name) + ending] = ""
    return found
