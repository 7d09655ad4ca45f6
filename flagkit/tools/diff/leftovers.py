"""Reports each difference between two descriptions that no rule has judged.

Every rule lists the keys that it judges. A key that is in no such list, and that differs, is a
change. So an option that gets a key in the description, but no rule, can never pass as harmless.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from typing import Any

from flagkit.base.text import hide_passwords, shorten
from flagkit.tools.diff.changes import code

# `foreign.py` judges these, wherever they stand.
_FOREIGN_KEYS = ("foreign", "differences", "notices")


def unjudged(
    old: Mapping[str, Any],
    new: Mapping[str, Any],
    judged: Collection[str],
    shows_values: bool = True,
) -> list[str]:
    """Return the words for each key that differs and is not in `judged`."""
    found = []
    for key in dict.fromkeys([*old, *new]):
        if key in judged or key in _FOREIGN_KEYS:
            continue
        before, after = _as_json(old.get(key)), _as_json(new.get(key))
        if before == after:
            continue
        if shows_values:
            found.append(f"its {code(key)} was {_shown(before)}, and is now {_shown(after)}")
        else:
            found.append(f"its {code(key)} is no longer the same")
    return found


def _as_json(value: Any) -> str:
    """A description leaves out a key that is empty or false, so all of those are the same."""
    if value is None or value is False or value in ("", [], {}):
        return ""
    return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)


def _shown(text: str) -> str:
    return code(shorten(hide_passwords(text), 200)) if text else "not set"
