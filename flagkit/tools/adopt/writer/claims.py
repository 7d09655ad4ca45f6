"""Gives each flag and variable to one setting, since flagkit refuses a class in which two clash.

Other parsers allow more. In click, a command may have the same flag as its group.
"""

from __future__ import annotations

import re
from collections import ChainMap

import attrs

from flagkit.describe.info import ProgramInfo, SectionInfo, SettingInfo
from flagkit.model import fold_flag
from flagkit.model.fields import flag_word

_FLAG = re.compile(r"--\w[\w.-]*|-[A-Za-z]")
_VARIABLE = re.compile(r"[^=\s]+")
_BUILT_IN = ("--help", "--print-config", "--completion")


@attrs.frozen
class Claims:
    """The names that are taken in the program, or in one command and all that is around it.

    Attributes:
        owners: What has each flag or variable, in words for a comment.
        word: The command's word.
    """

    owners: ChainMap[str, str] = attrs.Factory(ChainMap)
    word: str = ""

    @classmethod
    def of_program(cls, info: ProgramInfo) -> Claims:
        return cls(ChainMap(dict.fromkeys(_BUILT_IN, "flagkit itself")))

    def for_command(self, command: SectionInfo, word: str) -> Claims:
        return Claims(self.owners.new_child(), word)

    def flags(self, setting: SettingInfo, notes: list[str]) -> tuple[list[str], list[str]]:
        """Return those of a setting's flags that it can keep, and those of its off flags."""
        wanted = [*setting["flags"], *setting.get("other_flags", [])]
        wanted_off = setting.get("off_flags", [])
        on_flags = [flag for flag in wanted if self._claim_flag(flag, setting, notes)]
        off_flags = [flag for flag in wanted_off if self._claim_flag(flag, setting, notes)]
        if wanted and not on_flags:
            on_flags = [self._substitute(setting)]
            notes.append(f"It has the flag {on_flags[0]} instead.")
        return on_flags, off_flags

    def variables(self, wanted: list[str], notes: list[str]) -> list[str]:
        """Return those of a setting's variables that it can keep."""
        kept = []
        for variable in wanted:
            if not _VARIABLE.fullmatch(variable):
                notes.append(f"The variable {variable} is left out: flagkit cannot spell it.")
            elif variable in self.owners:
                notes.append(f"The variable {variable} is left out: another setting has it.")
            else:
                self.owners[variable] = "another setting"
                kept.append(variable)
        return kept

    def _claim_flag(self, flag: str, setting: SettingInfo, notes: list[str]) -> bool:
        if not _FLAG.fullmatch(flag):
            notes.append(f"The flag {flag} is left out: flagkit cannot spell it.")
            return False
        if fold_flag(flag) in self.owners:
            notes.append(f"The flag {flag} is left out: {self.owners[fold_flag(flag)]} has it.")
            return False
        self.owners[fold_flag(flag)] = f"the setting {setting['path']}"
        return True

    def _substitute(self, setting: SettingInfo) -> str:
        """Return a free flag for a setting that has lost all of its own."""
        words = re.findall(r"\w+", setting["path"])
        flag = "--" + (flag_word("_".join(words)).strip("-") or "option")
        while flag in self.owners:
            flag += "-option"
        self.owners[flag] = f"the setting {setting['path']}"
        return flag
