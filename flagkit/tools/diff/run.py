"""Runs `flagkit diff`: reads both releases, prints the changes, and gives the exit status."""

from __future__ import annotations

import os
from collections.abc import Sequence

from flagkit.base.terminal import write_error, write_output
from flagkit.base.text import shorten
from flagkit.describe.info import ProgramInfo
from flagkit.tools.adopt.crd.files import is_manifest
from flagkit.tools.adopt.locating import locate, split_target
from flagkit.tools.adopt.process import describe_foreign
from flagkit.tools.described import describe_class
from flagkit.tools.diff import compare
from flagkit.tools.diff.changes import as_json, as_markdown, as_text, lines_of
from flagkit.tools.diff.reading import read_snapshot
from flagkit.tools.target import CommandError, prints_to_stderr


def run_diff(
    old: str,
    new: str,
    allowed_paths: Sequence[str],
    format: str,
    timeout: float,
    kind: str | None,
    has_colour: bool,
) -> int:
    if "-" in (old, new):
        raise CommandError("diff does not read standard input; name a file, or write /dev/stdin")
    if kind and not (is_manifest(old) or is_manifest(new)):
        raise CommandError("--kind is for a file of CRDs")
    # A fingerprint can be compared only with one that this very process has made.
    old_is_target, new_is_target = _is_target(old), _is_target(new)
    are_classes = old_is_target and new_is_target
    with prints_to_stderr():
        before = _describe(old, old_is_target, are_classes, timeout, kind)
        after = _describe(new, new_is_target, are_classes or "foreign" in before, timeout, kind)
    if ("resource" in before) != ("resource" in after):
        raise CommandError("a FlagSet cannot be compared with a Resource")
    changes = compare(before, after)
    failing = [change for change in changes if change.needs_a_decision]
    allowed = {change for change in failing if any(map(change.is_under, allowed_paths))}
    warnings = []
    for path in allowed_paths:
        if not any(change.is_under(path) for change in allowed):
            warnings.append(f"--allow {shorten(path)} accepts no change; remove it")

    if format == "markdown":
        write_output(as_markdown(changes))
    elif format == "json":
        write_output(as_json(lines_of(changes, allowed), warnings))
    else:
        write_output(as_text(lines_of(changes, allowed), has_colour))
    for warning in warnings:
        write_error(f"flagkit: warning: {warning}")
    return 0 if allowed.issuperset(failing) else 1


def _is_target(source: str) -> bool:
    """Say whether `source` is a TARGET, and not the name of a snapshot."""
    if is_manifest(source):
        return True
    where, name = split_target(source)
    if name:
        return not os.path.exists(source)
    return source.endswith(".py") or (not os.path.isfile(source) and locate(where) is not None)


def _describe(
    source: str, is_target: bool, with_fingerprints: bool, timeout: float, kind: str | None
) -> ProgramInfo:
    if is_target:
        return describe_foreign(source, timeout, kind=kind) or describe_class(
            source, with_fingerprints
        )
    try:
        return read_snapshot(source)
    except ValueError as error:
        raise CommandError(f"{source} {error}") from None
