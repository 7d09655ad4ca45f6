"""`flagkit diff`."""

from __future__ import annotations

import os
from collections.abc import Sequence

from flagkit.base.streams import write_error, write_output
from flagkit.base.text import shorten
from flagkit.cli.target import CommandError, forgetting_imports, load_target
from flagkit.diff import compare
from flagkit.diff.changes import as_markdown, as_text
from flagkit.diff.reading import read_snapshot
from flagkit.render.description import Describer
from flagkit.render.info import ProgramInfo
from flagkit.render.snapshot import plain


def run_diff(old: str, new: str, allowed_paths: Sequence[str], format: str) -> int:
    before, after = _describe(old), _describe(new)
    if ("resource" in before) != ("resource" in after):
        raise CommandError("a FlagSet cannot be compared with a Resource")
    changes = compare(before, after)
    failing = [change for change in changes if change.needs_a_decision]
    allowed = {change for change in failing if any(map(change.is_under, allowed_paths))}
    write_output(as_text(changes, allowed) if format == "text" else as_markdown(changes))
    for path in allowed_paths:
        if not any(change.is_under(path) for change in allowed):
            write_error(f"flagkit: warning: --allow {shorten(path)} accepts no change; remove it")
    return int(len(allowed) < len(failing))


def _describe(source: str) -> ProgramInfo:
    """`source` is a TARGET if it has the form of one, and is not the name of a file."""
    if ":" in source and source.rpartition(":")[2].isidentifier() and not os.path.exists(source):
        with forgetting_imports():
            info: ProgramInfo = plain(Describer(load_target(source)).describe())
            return info
    try:
        return read_snapshot(source)
    except ValueError as error:
        raise CommandError(f"{source} {error}") from None
