"""Gives each flag and variable to one setting, since flagkit refuses a class in which two clash.

Other parsers allow more. In click, a command may have the same flag as its group.
"""

from __future__ import annotations

import re
from collections import ChainMap

import attrs

from flagkit.declare.names import FILE_VARIABLE_SUFFIX
from flagkit.describe.info import GroupInfo, ProgramInfo, SettingInfo
from flagkit.describe.type_info import identity_of
from flagkit.model import fold_flag
from flagkit.model.fields import flag_word
from flagkit.tools.walking import groups_within

_BUILT_IN = ("--help", "--print-config", "--completion", "--version")
_VARIABLE = re.compile(r"[^=\s]+")


def on_flags_of(setting: SettingInfo) -> list[str]:
    return [*setting["flags"], *setting.get("other_flags", [])]


def all_flags_of(setting: SettingInfo) -> list[str]:
    return [*on_flags_of(setting), *setting.get("off_flags", [])]


def variables_of(setting: SettingInfo) -> list[str]:
    """Return a setting's variables, without those that flagkit adds for a secret's file."""
    variables = setting["variables"]
    if not setting.get("has_file"):
        return variables
    for_files = {variable + FILE_VARIABLE_SUFFIX for variable in variables}
    return [variable for variable in variables if variable not in for_files]


@attrs.frozen
class Claims:
    """The flags and variables that count in the program, or in one of its commands.

    Attributes:
        wanted: The names of the old settings here and in the commands further in.
        owners: What has taken each name so far, here or further out, in words for a comment.
        automatic: The flags that flagkit adds by itself. A setting gets one only as an exact flag.
    """

    wanted: set[str] = attrs.Factory(set)
    owners: ChainMap[str, str] = attrs.Factory(ChainMap)
    automatic: set[str] = attrs.Factory(set)

    @classmethod
    def of_program(cls, info: ProgramInfo) -> Claims:
        return cls(_names_in(info), automatic=_automatic_flags(info))

    def for_command(self, command: GroupInfo) -> Claims:
        return Claims(_names_in(command), self.owners.new_child(), self.automatic)

    def has_room_for_file(self, secret: SettingInfo) -> bool:
        """Say whether the variables that would name a secret's file are free."""
        return all(self._is_free(name + FILE_VARIABLE_SUFFIX) for name in variables_of(secret))

    def flags(self, setting: SettingInfo, notes: list[str]) -> tuple[list[str], list[str]]:
        """Return the flags that a setting gets, and its off flags. `notes` says what changed."""
        wanted = on_flags_of(setting)
        on_flags = [flag for flag in wanted if self._claim_flag(flag, setting, notes)]
        off_flags = [f for f in setting.get("off_flags", []) if self._claim_flag(f, setting, notes)]
        if wanted and not on_flags:
            on_flags = [self.substitute(setting)]
            notes.append(f"It has the flag {on_flags[0]} instead.")
        if _is_bool(setting):
            # The first long flag gets a `--no-` form, which yields only to another setting.
            own = set(map(fold_flag, on_flags))
            on_flags.sort(key=lambda flag: _negation(flag) in own)
        return on_flags, off_flags

    def variables(self, setting: SettingInfo, notes: list[str]) -> list[str]:
        """Return those of a setting's variables that it can keep."""
        kept = []
        for name in variables_of(setting):
            if not _VARIABLE.fullmatch(name):
                notes.append(f"The variable {name} is left out, since flagkit cannot spell it.")
            elif name in self.owners:
                notes.append(f"The variable {name} is left out, since {self.owners[name]} has it.")
            else:
                self._take(name, setting)
                kept.append(name)
        return kept

    def _is_free(self, name: str) -> bool:
        return name not in self.wanted and name not in self.owners

    def _take(self, name: str, setting: SettingInfo) -> None:
        self.owners[name] = f"the setting {setting['path']}"

    def _claim_flag(self, flag: str, setting: SettingInfo, notes: list[str]) -> bool:
        owner = self.owners.get(fold_flag(flag))
        if owner:
            notes.append(f"The flag {flag} is left out, since {owner} has it.")
            return False
        self._take(fold_flag(flag), setting)
        return True

    def substitute(self, setting: SettingInfo) -> str:
        """Take a new flag for a setting, which is named after its path."""
        words = re.findall(r"\w+", setting["path"])
        flag = "--" + (flag_word("_".join(words)).strip("-") or "option")
        while not (self._is_free(flag) and self._is_free(_negation(flag))):
            flag += "-option"
        self._take(flag, setting)
        self._take(_negation(flag), setting)
        return flag


def _is_bool(setting: SettingInfo) -> bool:
    return identity_of(setting["type"]) == "bool"


def _automatic_flags(info: ProgramInfo) -> set[str]:
    flags = {flag for flag in _BUILT_IN if flag != "--version" or info["version"]}
    for group, _ in groups_within(info):
        for setting in filter(_is_bool, group["settings"]):
            flags.update(map(_negation, on_flags_of(setting)))
    return flags


def _negation(flag: str) -> str:
    return fold_flag("--no-" + flag.removeprefix("--"))


def _names_in(outermost: GroupInfo) -> set[str]:
    names: set[str] = set()
    for group, _ in groups_within(outermost):
        for setting in group["settings"]:
            names.update(map(fold_flag, all_flags_of(setting)), variables_of(setting))
    return names
