"""One plain description of a program. Help, docs, schemas, snapshots and `diff` all read it.

`info.py` has its shape. The two questions below stand apart from that, since its classes would cost
`-h` 4% of its time to import.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flagkit.describe.info import SettingInfo


def is_switch(setting: SettingInfo) -> bool:
    """Say whether a setting is a bool."""
    info = setting["type"]
    return info.get("identity", info["name"]) == "bool"  # An old snapshot has only the name.


def all_flags(setting: SettingInfo) -> list[str]:
    """Return the flags that the author gave a setting, which is all of them but `--no-x`."""
    return [*setting["flags"], *setting.get("other_flags", ()), *setting.get("off_flags", ())]
