"""Runs `flagkit diff`: reads both releases, prints the changes, and gives the exit status."""

from __future__ import annotations

import os
from collections.abc import Sequence

from flagkit.base.streams import write_error, write_output
from flagkit.base.text import shorten
from flagkit.describe.info import ProgramInfo
from flagkit.describe.quoting import record_quotes
from flagkit.describe.snapshot import plain
from flagkit.resources.describing import describer_for
from flagkit.tools.diff import compare
from flagkit.tools.diff.changes import as_markdown, as_text
from flagkit.tools.diff.reading import read_snapshot
from flagkit.tools.target import CommandError, forgetting_imports, load_target


def run_diff(old: str, new: str, allowed_paths: Sequence[str], format: str) -> int:
    # A fingerprint can be compared only with one that this very process has made.
    are_classes = _is_target(old) and _is_target(new)
    before, after = _describe(old, are_classes), _describe(new, are_classes)
    if ("resource" in before) != ("resource" in after):
        raise CommandError("a FlagSet cannot be compared with a Resource")
    changes = compare(before, after)
    failing = [change for change in changes if change.needs_a_decision]
    allowed = {change for change in failing if any(map(change.is_under, allowed_paths))}
    write_output(as_text(changes, allowed) if format == "text" else as_markdown(changes))
    for path in allowed_paths:
        if not any(change.is_under(path) for change in allowed):
            write_error(f"flagkit: warning: --allow {shorten(path)} accepts no change; remove it")
    return 0 if allowed.issuperset(failing) else 1


def _is_target(source: str) -> bool:
    """`source` is a TARGET if it has the form of one, and is not the name of a file."""
    return ":" in source and source.rpartition(":")[2].isidentifier() and not os.path.exists(source)


def _describe(source: str, with_fingerprints: bool) -> ProgramInfo:
    if _is_target(source):
        with forgetting_imports():
            describer = describer_for(load_target(source), with_fingerprints=with_fingerprints)
            info: ProgramInfo = plain(record_quotes(describer.describe()))
            return info
    try:
        return read_snapshot(source)
    except ValueError as error:
        raise CommandError(f"{source} {error}") from None
