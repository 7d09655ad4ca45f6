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
from flagkit.tools.json_text import find_member, with_member

# Each marker defines a link that nothing uses, so no Markdown tool shows it.
START = "[flagkit:start]: #"
END = "[flagkit:end]: #"

# Releases before 0.3.0 wrote these, which MDX cannot compile. An update replaces them.
_OLD_MARKERS = {"<!-- flagkit:start -->": START, "<!-- flagkit:end -->": END}
_ANY_MARKER = "|".join(map(re.escape, [START, END, *_OLD_MARKERS]))

# This matches a line that holds only a marker, or that opens or closes a fenced code block.
_MARKER_OR_FENCE = re.compile(
    rf"(?m)^\ufeff?(?: {{0,3}}(?P<name>{_ANY_MARKER})[ \t]*"
    r"|[ \t]*(?P<fence>```+|~~~+)[^`\n]*)(\r?\n|\Z)"
)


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
    names = [_OLD_MARKERS.get(marker["name"], marker["name"]) for marker in markers]
    if names == [START, END]:
        start, end = markers
        above, below = old[: start.start("name")], old[end.end("name") :]
        # A marker that touches the text beside it would be read as a part of that text.
        if re.search(r"\S[ \t]*\r?\n *\Z", above):
            above = above.rstrip(" ") + "\n"
        if re.match(r"[ \t]*\r?\n[ \t]*\S", below):
            below = "\n" + below.lstrip(" \t")
        return f"{above}{START}\n\n{text}\n{END}{below}"
    if _is_replaceable(old, text):
        return f"{START}\n\n{text}\n{END}\n"
    raise NotOurs(f"it needs one line '{START}' and, below it, one line '{END}'")


def has_old_markers(text: str) -> bool:
    return any(marker["name"] in _OLD_MARKERS for marker in _markers(text))


def _markers(text: str) -> Iterator[re.Match[str]]:
    """A marker inside a code block, fenced or indented, is an example, and does not count."""
    open_fence = ""
    for line in _MARKER_OR_FENCE.finditer(text):
        if open_fence:
            if line["fence"] and line["fence"].startswith(open_fence):
                open_fence = ""
        elif line["fence"]:
            open_fence = line["fence"]
        else:
            yield line


def _is_replaceable(old: str, text: str) -> bool:
    """Say whether nothing would be lost: the file is empty, or holds only what flagkit wrote."""
    plain = old.removeprefix("\ufeff").replace("\r\n", "\n")
    return not plain.strip() or is_unedited(plain) or plain == without_checksum(text)


def under_keys(old: str, schema: dict[str, Any], keys: Sequence[str], title: str) -> str:
    """Return the new content of a chart's schema. Only the part for the last key changes."""
    if _is_replaceable(old, ""):
        old = to_json({"$schema": DIALECT, "title": title, "type": "object"})
    start = len(old) - len(old.lstrip("\ufeff \t\r\n"))
    try:
        json.loads(old[start:])
        return _with_schema(old, start, keys, schema)
    except (ValueError, RecursionError):
        raise NotOurs(f"it is not a JSON Schema with a place for {'.'.join(keys)}") from None


def _with_schema(text: str, start: int, keys: Sequence[str], schema: dict[str, Any]) -> str:
    """Put `schema` under the keys, inside the chart's schema that begins at `start`."""
    key, *deeper = keys
    properties = find_member(text, start, "properties")
    if properties is None:
        return with_member(text, start, "properties", {key: _nested(deeper, schema)})
    inner = find_member(text, properties.start, key)
    if inner is not None and deeper:
        return _with_schema(text, inner.start, deeper, schema)
    return with_member(text, properties.start, key, _nested(deeper, schema))


def _nested(keys: Sequence[str], schema: dict[str, Any]) -> dict[str, Any]:
    for key in reversed(keys):
        schema = {"type": "object", "properties": {key: schema}}
    return schema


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
