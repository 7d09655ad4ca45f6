"""Describes only as much of each setting as `-h` shows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from flagkit.describe.defaults import objects_in
from flagkit.describe.describer import Describer, add_flags
from flagkit.kinds import Kind
from flagkit.load.write import text_of
from flagkit.model import Program
from flagkit.model.fields import Setting

if TYPE_CHECKING:
    from flagkit.describe.info import DefaultInfo, SettingInfo


class BriefDescriber(Describer):
    """Leaves out keys, rules, and the data of defaults, which take longer than all the rest."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._written: dict[tuple[Kind, int], DefaultInfo] = {}  # Many settings share a default.

    def setting(self, setting: Setting) -> SettingInfo:
        default = self._default(setting)
        info: SettingInfo = {
            "path": setting.path,
            "help": self.helps.of_field(setting),
            "type": self._type(setting),
            "default": default,
            "flags": [],
            "variables": [],
            "keys": [],
            "hidden": setting.hidden,
        }
        add_flags(info, setting)
        if default["state"] == "required" or not info["flags"] or setting.has_file:
            return super().setting(setting)  # These few need more words.
        if setting.deprecated:
            info["deprecated"] = setting.deprecated
        return info

    def _written_default(self, setting: Setting, value: Any) -> DefaultInfo:
        # Equal values may be written differently, as 1.0 and 1.00 are, so this goes by identity.
        key = (setting.kind, id(value))
        if key not in self._written:
            self._written[key] = self._text_of_default(setting, value)
        return self._written[key]

    def _text_of_default(self, setting: Setting, value: Any) -> DefaultInfo:
        if not setting.kind.flat and objects_in([setting]):
            return super()._written_default(setting, value)
        # The style masks each private part, as it does for `--help`.
        text = text_of(setting.kind, value, self.text_style(has_objects=False))
        if self._home.is_revealed_by(text):
            return {"state": "computed"}
        return {"state": "value", "text": text}
