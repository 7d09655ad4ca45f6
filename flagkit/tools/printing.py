"""What the reports of `check`, `diff` and `adopt` share: their colours, and their JSON."""

from __future__ import annotations

import json
from collections.abc import Mapping

from flagkit.base.terminal import paint

_ROLES = {
    "problem": "error",
    "breaking": "error",
    "warning": "warning",
    "changed": "warning",
    "compatible": "ok",
    "allowed": "ok",
    "not checked": "note",
    "not compared": "note",
    "skipped": "note",
    "notice": "note",
}


def paint_severity(severity: str, has_colour: bool) -> str:
    return paint(severity, _ROLES[severity], has_colour)


def json_report(report: Mapping[str, object]) -> str:
    """Return the report as JSON. It is ASCII, so no text in it can drive a terminal."""
    return json.dumps(report, indent=2) + "\n"
