"""The file that a secret's `_FILE` form names."""

from __future__ import annotations

from typing import Any

from flagkit.base.disk import Unseen, decode
from flagkit.base.location import FAILED, Location
from flagkit.formats.node import QUOTED, Node
from flagkit.kinds.kind import Kind
from flagkit.kinds.table import STRING


def read_secret_file(kind: Kind, node: Node, place: Location) -> Any:
    """No message holds the path: it may be the secret itself, put in the wrong place."""
    written = STRING.read(node, place)
    if written is FAILED:
        return FAILED
    if not written.strip():
        return place.fail("the path is empty; name the file that holds the secret")
    try:
        text = decode(place.run.disk.read(place.locate(written.strip())))
    except Unseen:
        place.run.skips_file(place)
        return FAILED
    except ValueError as error:
        return place.fail(f"the secret's file {error}")
    text = text[:-2] if text.endswith("\r\n") else text.removesuffix("\n")
    if not text and not kind.can_be_empty:
        return place.fail("the secret's file is empty")
    return kind.but(optional=False).read(Node(text, QUOTED), place)
