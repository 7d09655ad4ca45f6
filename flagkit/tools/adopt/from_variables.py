"""Describes a module that reads its settings with `os.getenv` and `os.environ`."""

from __future__ import annotations

import collections
import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any

from flagkit.describe.info import ProgramInfo, SettingInfo
from flagkit.tools.adopt import building
from flagkit.tools.adopt.building import REQUIRED, add_difference, add_notice

_AS_TEXT = (
    "each setting is the text of its variable; what the module made of that text, such as an int, "
    "is not carried over, and nor is a variable that it reads later or only in some cases"
)
_REFUSED_FORMS = (
    "an empty variable now counts as unset, a final line ending is dropped, "
    "and a leftover of a template such as <no value> is refused"
)


def read(reads: Iterable[tuple[str, Any, bool]], prog: str | None) -> ProgramInfo:
    """`reads` has the name, the default and whether it is required, for each time one was read."""
    defaults_of: dict[str, list[Any]] = {}
    for variable, default, is_required in reads:
        defaults_of.setdefault(variable, []).append(REQUIRED if is_required else default)

    prefix = _shared_prefix(list(defaults_of))
    names = _names_of(list(defaults_of), prefix)
    settings = [
        _setting(names[variable], variable, defaults) for variable, defaults in defaults_of.items()
    ]
    prog = prog or prefix.strip("_").lower().replace("_", "-") or "app"
    info = building.program(prog, settings, sources=["env"], env_prefix=prefix)
    add_notice(info, _AS_TEXT)
    add_notice(info, _REFUSED_FORMS)
    numbers = [names[name] for name, defaults in defaults_of.items() if _is_number(defaults[0])]
    if numbers:
        add_notice(info, f"a default that was a number is now text too, for: {', '.join(numbers)}")
    return info


def _setting(name: str, variable: str, defaults: list[Any]) -> SettingInfo:
    first = defaults[0]
    is_text = first is None or first is REQUIRED or isinstance(first, str)
    default = None
    if is_text:
        default = first
    elif _is_number(first) or isinstance(first, PurePath):
        default = str(first)
    info = building.setting(name, str, default, variables=[variable])

    if isinstance(first, PurePath):
        add_difference(info, "changed", "its default was a path, and is now text", "type")
    elif not is_text and not _is_number(first):
        shown = str(first) if isinstance(first, bool) else f"of type {type(first).__name__}"
        building.withhold_default(info, f"it is {shown}, and not text")
    if any(other != first for other in defaults[1:]):
        text = "the module reads it with different defaults; this one is the first"
        add_difference(info, "changed", text)
    return info


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _shared_prefix(variables: Sequence[str]) -> str:
    """Return the first word that most of the variables have, such as `APP_`, if there is one."""
    matches = [re.match(r"([A-Z][A-Z0-9]*_)[A-Z]", variable) for variable in variables]
    counts = collections.Counter(match[1] for match in matches if match)
    for prefix, count in counts.most_common(1):
        if count > 1 and count * 2 > len(variables):
            return prefix
    return ""


def _names_of(variables: Sequence[str], prefix: str) -> dict[str, str]:
    """Give each variable a name of its own, in lower case and without the prefix if possible."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    # A variable without the prefix chooses first, because it has no second name to fall back on.
    for variable in sorted(variables, key=lambda variable: variable.startswith(prefix)):
        name = _identifier(variable.removeprefix(prefix))
        if name in taken:
            name = _identifier(variable)
        stem, number = name, 1
        while name in taken:
            number += 1
            name = f"{stem}_{number}"
        names[variable] = name
        taken.add(name)
    return names


def _identifier(variable: str) -> str:
    name = re.sub(r"[^a-z0-9]+", "_", variable.lower()).strip("_")
    return name if name[:1].isalpha() else f"variable_{name}".rstrip("_")
