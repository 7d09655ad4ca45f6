"""Reads a snapshot, and makes sure that it has the shape which the rules rely on."""

from __future__ import annotations

import functools
import json
import typing
from collections.abc import Iterator
from typing import Any, Literal

from flagkit.base import MIB
from flagkit.base.disk import Disk, decode
from flagkit.base.text import shorten
from flagkit.describe.info import GroupInfo, ProgramInfo
from flagkit.describe.snapshot import FORMAT
from flagkit.describe.type_info import TypeInfo
from flagkit.formats import Malformed, syntax_error, too_deep
from flagkit.formats.go import check_length
from flagkit.kinds.constraints import CONSTRAINTS

SNAPSHOT_BYTES = 16 * MIB
SNAPSHOT_DEPTH = 100

# The keys that a type of each form must have, and how many items. None is one or more.
_FORMS: dict[str, tuple[list[str], int | None]] = {
    "single": (["schema"], 0),
    "list": (["items"], 1),
    "map": (["items"], 2),
    "tuple": (["items"], None),
    "union": (["items"], None),
    "tagged": (["items", "tag", "tags"], None),
    "object": (["object"], 0),
    "gates": (["gates"], 0),
    "any": ([], 0),
}
# The form that each member of a union must have.
_MEMBER_FORMS = {"union": "single", "tagged": "object"}


def read_snapshot(path: str) -> ProgramInfo:
    """Return the description in a file. A ValueError's message says what is wrong with it."""
    text = decode(Disk(limit=SNAPSHOT_BYTES).read(path), SNAPSHOT_BYTES)
    try:
        data = json.loads(text, parse_int=_integer)
    except json.JSONDecodeError as error:
        raise syntax_error("JSON", text, error.msg, error.lineno, error.colno) from None
    except RecursionError:
        raise too_deep(SNAPSHOT_DEPTH) from None
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise Malformed("is not a snapshot; write one with flagkit docs TARGET --format snapshot")
    if version > FORMAT:
        raise Malformed(f"has format {version}, and this flagkit reads up to {FORMAT}; upgrade it")
    objects = data.get("objects")
    if not isinstance(objects, dict):
        objects = {}
    first_misfit = next(_misfits(data, ProgramInfo, objects, depth=1), None)
    if first_misfit is None:
        first_misfit = next(_wrong_paths(data, ""), None)
    if first_misfit is not None:
        where = shorten(first_misfit.lstrip("."), 200)
        raise Malformed(f"is a damaged snapshot: {where} is missing or wrong; take it again")
    return typing.cast(ProgramInfo, data)


def _integer(text: str) -> int:
    check_length(text)
    return int(text)


@functools.cache
def _hints(shape: Any) -> dict[str, Any]:
    """Return the type of each key of a TypedDict. Any other shape has no fixed keys."""
    return typing.get_type_hints(shape) if typing.is_typeddict(shape) else {}


def _misfits(data: Any, shape: Any, objects: dict[str, Any], depth: int) -> Iterator[str]:
    """Yield the place of each part that does not fit `shape`, which is a type annotation.

    A place is relative to `data`, so "" is the data itself. Unknown keys are accepted, since a
    later release may have written them.
    """
    if shape is Any and not isinstance(data, (list, dict)):
        return
    if shape in (str, bool, int):
        if type(data) is not shape:
            yield ""
        return
    if depth > SNAPSHOT_DEPTH:
        raise too_deep(SNAPSHOT_DEPTH)

    origin = typing.get_origin(shape)
    container = dict if origin is None else origin  # A TypedDict has no origin.
    if origin is Literal:
        if data not in typing.get_args(shape):
            yield ""
    elif shape is not Any and not isinstance(data, container):
        yield ""
    else:
        yield from _misfits_inside(data, shape, objects, depth)
        if shape is TypeInfo and not _is_complete(data, objects):
            yield ""


def _misfits_inside(data: Any, shape: Any, objects: dict[str, Any], depth: int) -> Iterator[str]:
    """Check the items of a list, or the entries of a table."""
    arguments = typing.get_args(shape)
    item_shape = arguments[-1] if arguments else Any
    if isinstance(data, list):
        for index, item in enumerate(data):
            for where in _misfits(item, item_shape, objects, depth + 1):
                yield f"[{index}]{where}"
        return
    hints = _hints(shape)
    for key in hints:
        if key in shape.__required_keys__ and key not in data:
            yield f".{key}"
    for key, item in data.items():
        for where in _misfits(item, hints.get(key, item_shape), objects, depth + 1):
            yield f".{key}{where}"


def _wrong_paths(group: GroupInfo, prefix: str) -> Iterator[str]:
    """Yield the place of each path that does not go on from its section's.

    The rules go from a field to those around it by their paths, and must come to an end.
    """
    for index, setting in enumerate(group["settings"]):
        if not _goes_on_from(prefix, setting["path"]):
            yield f".settings[{index}].path"
    for index, section in enumerate(group["sections"]):
        if not _goes_on_from(prefix, section["path"]):
            yield f".sections[{index}].path"
        for where in _wrong_paths(section, section["path"] + "."):
            yield f".sections[{index}]{where}"


def _goes_on_from(prefix: str, path: str) -> bool:
    return path.startswith(prefix) and path != prefix


def _is_complete(info: TypeInfo, objects: dict[str, Any]) -> bool:
    """Say whether a type has what its form needs."""
    form = info["form"]
    keys, size = _FORMS[form]
    items = info.get("items", [])
    has_right_size = len(items) > 0 if size is None else len(items) == size
    if not has_right_size or any(key not in info for key in keys):
        return False
    if form in _MEMBER_FORMS and any(item["form"] != _MEMBER_FORMS[form] for item in items):
        return False
    if form == "object" and info["object"] not in objects:
        return False
    if form == "tagged" and len(info["tags"]) != len(items):
        return False
    if any(name not in CONSTRAINTS for name in info.get("constraints", {})):
        return False
    schema = info.get("schema", {})
    if "choices" in info or "enum" in schema:
        return isinstance(schema.get("enum"), list)
    return True
