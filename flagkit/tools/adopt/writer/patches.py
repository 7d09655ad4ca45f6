"""Makes a default whole. Inside an object, a description has only a patch for a merged map."""

from __future__ import annotations

from typing import Any

from flagkit.describe.info import GroupInfo, ProgramInfo, SettingInfo
from flagkit.describe.quoting import data_with_quotes
from flagkit.describe.type_info import TypeInfo


def object_for(info: TypeInfo, data: Any) -> str | None:
    """Return the label of the object that the data stands for, if the type has one."""
    if info["form"] == "tagged" and isinstance(data, dict):
        for member, tags in zip(info["items"], info["tags"], strict=True):
            if data.get(info["tag"]) in tags:
                return member["object"]
    return info.get("object")


def whole_default(program: ProgramInfo, setting: SettingInfo) -> Any:
    """Return a setting's default as plain data with no patch in it, or None if it has none."""
    return _whole(program, setting["type"], data_with_quotes(setting["default"]))


def _whole(program: ProgramInfo, info: TypeInfo, data: Any) -> Any:
    if data is None:
        return None
    if label := object_for(info, data):
        return _fields(program, program["objects"][label], data, {}, is_patch=False)
    if info["form"] == "list":
        return [_whole(program, info["items"][0], item) for item in data]
    if info["form"] == "tuple":
        return [_whole(program, own, item) for own, item in zip(info["items"], data, strict=True)]
    if info["form"] == "map":
        return {key: _whole(program, info["items"][1], item) for key, item in data.items()}
    return data


def _patched(program: ProgramInfo, info: TypeInfo, base: Any, patch: Any) -> Any:
    """Return what the patch makes of `base`, which is whole."""
    if not isinstance(patch, dict):
        return _whole(program, info, patch)
    below = base if isinstance(base, dict) else {}
    if info["form"] in ("object", "tagged"):
        label = object_for(info, patch)
        if label is None:  # A patch that changes nothing has no tag.
            return base
        if label != object_for(info, below):
            below = {}
        return _fields(program, program["objects"][label], patch, below, is_patch=True)

    item = info["items"][1] if info["form"] == "map" else info
    whole = dict(below)
    for key, part in patch.items():
        if part is None:
            whole.pop(key, None)
        else:
            whole[key] = _patched(program, item, below.get(key), part)
    return whole


def _fields(
    program: ProgramInfo, group: GroupInfo, data: Any, base: dict[str, Any], is_patch: bool
) -> dict[str, Any]:
    whole: dict[str, Any] = base | data
    for setting in group["settings"]:
        key = setting.get("key")
        if key is None or key not in data:
            continue
        if is_patch or setting.get("merges"):
            below = base[key] if key in base else _default_below(program, setting, data[key])
            whole[key] = _patched(program, setting["type"], below, data[key])
        else:
            whole[key] = _whole(program, setting["type"], data[key])
    for section in group["sections"]:
        key = section.get("key")
        if key and data.get(key) is not None:
            whole[key] = _fields(program, section, data[key], base.get(key) or {}, is_patch)
    return whole


def _default_below(program: ProgramInfo, setting: SettingInfo, patch: Any) -> Any:
    """Only a table is a patch. Anything else takes the default's place."""
    return whole_default(program, setting) if isinstance(patch, dict) else None
