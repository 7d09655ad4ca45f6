"""Reads a snapshot, and makes sure that it has the shape which the rules rely on."""

from __future__ import annotations

import functools
import json
import typing
from collections.abc import Iterator
from typing import Any, Literal

from flagkit.base import limits
from flagkit.base.disk import Disk, decode
from flagkit.base.text import shorten
from flagkit.describe.info import ProgramInfo
from flagkit.describe.snapshot import FORMAT
from flagkit.describe.type_info import TypeInfo
from flagkit.formats import Malformed, too_deep
from flagkit.formats.numbers import check_length
from flagkit.formats.syntax_errors import syntax_error
from flagkit.kinds.constraints import CONSTRAINTS

SNAPSHOT_BYTES = 16 * limits.MIB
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
    for where in _misfits(data, ProgramInfo, objects if isinstance(objects, dict) else {}, 1):
        where = shorten(where.lstrip("."), 200)
        raise Malformed(f"is a damaged snapshot: {where} is missing or wrong; take it again")
    return typing.cast(ProgramInfo, data)


def _integer(text: str) -> int:
    check_length(text)
    return int(text)


@functools.cache
def _hints(shape: Any) -> dict[str, Any]:
    return typing.get_type_hints(shape) if typing.is_typeddict(shape) else {}


def _misfits(data: Any, shape: Any, objects: dict[str, Any], depth: int) -> Iterator[str]:
    """Yield the place of each part that is not of its type. Keys of a later release are let by."""
    if shape in (str, bool) or (shape is Any and not isinstance(data, (list, dict))):
        yield from [] if shape is Any or type(data) is shape else [""]
        return
    if depth > SNAPSHOT_DEPTH:
        raise too_deep(SNAPSHOT_DEPTH)
    origin, arguments = typing.get_origin(shape), typing.get_args(shape) or (Any,)
    if origin is Literal:
        yield from [] if data in arguments else [""]
        return
    if shape is not Any and not isinstance(data, origin or dict):
        yield ""
        return

    hints = _hints(shape)
    yield from (f".{key}" for key in hints if key in shape.__required_keys__ and key not in data)
    for key, part in data.items() if isinstance(data, dict) else enumerate(data):
        for where in _misfits(part, hints.get(str(key), arguments[-1]), objects, depth + 1):
            yield f"[{key}]{where}" if isinstance(key, int) else f".{key}{where}"
    if shape is TypeInfo and not _is_whole(data, objects):
        yield ""


def _is_whole(info: TypeInfo, objects: dict[str, Any]) -> bool:
    """Say whether a type has what its form needs."""
    keys, size = _FORMS[info["form"]]
    items, schema = info.get("items", []), info.get("schema", {})
    members = {"union": "single", "tagged": "object"}.get(info["form"])
    return (
        all(key in info for key in keys)
        and (len(items) == size if size is not None else bool(items))
        and all(item["form"] == members for item in items if members)
        and (info["form"] != "object" or info["object"] in objects)
        and (info["form"] != "tagged" or len(info["tags"]) == len(items))
        and info.get("constraints", {}).keys() <= CONSTRAINTS.keys()
        and isinstance(schema.get("enum", None if "choices" in info else []), list)
    )
