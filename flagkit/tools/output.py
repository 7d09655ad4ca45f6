"""Puts generated text into a file, without destroying any text that flagkit did not write."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from flagkit.base.disk import is_descriptor
from flagkit.describe.checksum import is_unedited, without_checksum
from flagkit.formats.writers import to_json
from flagkit.render.schema import DIALECT

START, END = "<!-- flagkit:start -->", "<!-- flagkit:end -->"


class NotOurs(Exception):
    """The file holds somebody else's text. The message says what would make room for ours."""


def whole_file(old: str, text: str) -> str:
    """Return the new content of a file that flagkit writes whole."""
    if _is_replaceable(old, text):
        return text
    raise NotOurs("name another file")


def between_markers(old: str, text: str) -> str:
    """Return the new content of a Markdown file. Only what is between the markers changes."""
    markers = list(_markers(old))
    if [marker["name"] for marker in markers] == [START, END]:
        start, end = markers
        return f"{old[: start.end()]}\n{text}\n{old[end.start() :]}"
    if _is_replaceable(old, text):
        return f"{START}\n\n{text}\n{END}\n"
    raise NotOurs(f"it needs one line {START} and, below it, one line {END}")


def _markers(text: str) -> Iterator[re.Match[str]]:
    """A marker inside a code block, fenced or indented, is an example, and does not count."""
    marker = rf"(?P<name>{START}|{END})[ \t]*"
    lines = rf"(?m)^\ufeff?(?: {{0,3}}{marker}|[ \t]*(?P<fence>```+|~~~+)[^`\n]*)(\r?\n|\Z)"
    fence = ""
    for match in re.finditer(lines, text):
        if match["name"] and not fence:
            yield match
        elif match["fence"] and match["fence"].startswith(fence):
            fence = "" if fence else match["fence"]


def _is_replaceable(old: str, text: str) -> bool:
    plain = old.removeprefix("\ufeff").replace("\r\n", "\n")
    return not plain.strip() or is_unedited(plain) or plain == without_checksum(text)


def under_keys(old: str, schema: dict[str, Any], keys: Sequence[str], title: str) -> str:
    """Return the new content of a chart's schema. Only the part for the last key changes."""
    path = [step for key in keys for step in ("properties", key)]
    if _is_replaceable(old, ""):
        old = to_json({"$schema": DIALECT, "title": title, "type": "object"})
    start = len(old) - len(old.lstrip("\ufeff \t\r\n"))
    try:
        json.loads(old[start:])
        return _splice(old, start, path, schema)
    except (ValueError, RecursionError):
        raise NotOurs(f"it is not a JSON Schema with a place for {'.'.join(keys)}") from None


def _splice(text: str, start: int, path: list[str], value: Any) -> str:
    """Set a value in the JSON object that begins at `start`. All other text stays as it is."""
    if text[start] != "{":
        raise ValueError("not an object")
    members = list(_members(text, start))
    for key, begin, end in reversed(members):
        if key == path[0] and path[1:]:
            return _splice(text, begin, path[1:], value)
        if key == path[0]:
            return text[:begin] + _indented(value, _indent_at(text, begin)) + text[end:]

    for at in range(len(path) - 1, 0, -1):
        value = {"type": "object", path[at]: value} if at % 2 == 0 else {path[at]: value}
    outer = _indent_at(text, start)
    indent = _indent_at(text, members[-1][1]) if members else outer + "  "
    member = f"\n{indent}{json.dumps(path[0])}: {_indented(value, indent)}"
    if members:
        return f"{text[: members[-1][2]]},{member}{text[members[-1][2] :]}"
    return f"{text[: start + 1]}{member}\n{outer}{text[text.index('}', start) :]}"


def _members(text: str, start: int) -> Iterator[tuple[str, int, int]]:
    """Yield each key of a valid JSON object, and where its value begins and ends."""
    decode, gap = json.JSONDecoder().raw_decode, re.compile(r"[^\s,:]|\Z")

    def skip(at: int) -> int:
        found = gap.search(text, at)
        return found.start() if found else at

    at = skip(start + 1)
    while text[at] != "}":
        key, at = decode(text, at)
        begin = skip(at)
        _, end = decode(text, begin)
        yield key, begin, end
        at = skip(end)


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indented(value: Any, indent: str) -> str:
    return to_json(value).rstrip("\n").replace("\n", "\n" + indent)


def is_stream(output: Path) -> bool:
    """Say whether the path is a pipe, a device or an open file of ours. Those are only added to."""
    path = os.path.abspath(output)
    for _ in range(40):  # Linux follows no more links than this.
        if is_descriptor(path) or not os.path.islink(path):
            break
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    return is_descriptor(path) or (os.path.exists(path) and not os.path.isfile(path))


def replace(output: Path, text: str) -> None:
    """Write all of the text or none of it, so that a full disk cannot leave half a file."""
    target = Path(os.path.realpath(output))
    if target.exists():
        target.open("ab").close()  # This fails if the file itself is not writable.
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        draft.write_bytes(text.encode(errors="backslashreplace"))
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
