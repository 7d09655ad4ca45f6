"""Writes the module's last statement, `flags = FlagSet(...)`."""

from __future__ import annotations

import re
from typing import Any

from flagkit.base.text import listing
from flagkit.describe.info import ProgramInfo
from flagkit.model.fields import variable_word
from flagkit.tools.adopt.writer.claims import all_flags_of
from flagkit.tools.adopt.writer.layout import Code, call, text
from flagkit.tools.adopt.writer.module import Module, Scope
from flagkit.tools.adopt.writer.notes import comments, differences_of
from flagkit.tools.adopt.writer.plain import plain
from flagkit.tools.walking import groups_within

_SOURCES = {"flag": "flags", "env": "variables", "file": "config files"}
_USUAL = {
    "config_flag": "config",
    "optional_files": [],
    "version": "",
    "allow_positionals": False,
    "key_style": "snake",
    "env_delimiter": "_",
    "renamed": {},
    "removed": {},
}


def flag_set_lines(module: Module, root: str) -> list[str]:
    """`root` is the name of the program's class."""
    info = module.info
    notes = differences_of(info)
    for provider in info.get("providers", []):
        notes.append(f"The provider {provider} must be added by hand.")
    unused = [source for source in _SOURCES if source not in info["sources"]]
    if unused:
        things = listing([_SOURCES[source] for source in unused], "and")
        words = listing([f'"{source}"' for source in unused], "and")
        notes.append(f"To read {things} too, add {words} to the sources.")

    options = {name: plain(value, Scope(module)) for name, value in _options(info).items()}
    function = module.use("flagkit", "FlagSet")
    statement = call(function, Code(root), text(info["prog"]), keywords=options)
    return comments(notes) + statement.lines("", "flags = ")


def _options(info: ProgramInfo) -> dict[str, Any]:
    """Return the arguments that differ from their defaults."""
    options: dict[str, Any] = {}
    if set(info["sources"]) != set(_SOURCES):
        options["sources"] = info["sources"]
    reads_variables = "env" in info["sources"]
    if reads_variables and info["env_prefix"] != variable_word(info["prog"]) + "_":
        options["env_prefix"] = re.sub(r"(?<=[^_])_$", "", info["env_prefix"])
    # Only a variable under a prefix can be unknown.
    if reads_variables and info["env_prefix"] and info["unknown_env"] != "warn":
        options["unknown_env"] = info["unknown_env"]

    values = {
        "env_delimiter": info["env_delimiter"],
        "config_flag": _config_flag(info),
        "optional_files": info["optional_files"],
        "key_style": info["key_style"],
        "version": info["version"],
        "allow_positionals": info["allow_positionals"],
        "renamed": {old["path"]: old["note"] for old in info["renamed"]},
        "removed": {old["path"]: old["note"] for old in info["removed"]},
    }
    return options | {name: value for name, value in values.items() if value != _USUAL[name]}


def _config_flag(info: ProgramInfo) -> str | None:
    if "file" not in info["sources"]:
        # It has no effect yet, but it must not clash when the author switches files on.
        return None if _has_own_config(info) else "config"
    for builtin in info["builtin_flags"]:
        if builtin["role"] == "config":
            return builtin["flags"][-1].removeprefix("--")
    return info["config_variable"].removeprefix(info["env_prefix"]).lower() or None


def _has_own_config(info: ProgramInfo) -> bool:
    for group, _ in groups_within(info):
        for setting in group["settings"]:
            if setting["path"] == "config" or "--config" in all_flags_of(setting):
                return True
    return False
