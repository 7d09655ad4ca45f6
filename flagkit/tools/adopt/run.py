"""Runs `flagkit adopt`: describes the old program, writes its module, and compares the two."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from flagkit.base.terminal import write_error, write_output
from flagkit.base.text import escape
from flagkit.describe.info import GroupInfo
from flagkit.tools.adopt.crd import adopt_crd
from flagkit.tools.adopt.crd.files import is_manifest
from flagkit.tools.adopt.process import describe_foreign
from flagkit.tools.adopt.result import Adoption
from flagkit.tools.adopt.writer import write_module
from flagkit.tools.adopt.writer.names import notices_of_names
from flagkit.tools.described import describe_source
from flagkit.tools.diff import compare
from flagkit.tools.diff.changes import as_text, lines_of
from flagkit.tools.printing import paint_severity
from flagkit.tools.target import CommandError, load_target
from flagkit.tools.walking import groups_within


def run_adopt(
    target: str,
    output: Path | None,
    prog: str | None,
    timeout: float,
    kind: str | None,
    has_colour: bool,
) -> int:
    """Return the exit status, which is that of `flagkit diff` for the two."""
    if output and os.path.lexists(output):
        raise _exists(output)
    if target == "-" or is_manifest(target):
        if prog:
            raise CommandError("--prog is not for a CRD")
        adoption = adopt_crd(target, kind)
    elif kind:
        raise CommandError("--kind is for a file of CRDs")
    else:
        adoption = _adopt_program(target, prog, timeout)
    old, module = adoption.old, adoption.module
    changes = compare(old, adoption.new)

    if output:
        _create(output, module)
    else:
        write_output(module)
    for line in as_text(lines_of(changes, set()), has_colour).splitlines():
        write_error(line)
    notices = [*old.get("notices", []), *notices_of_names(old), *_notices_of_fields(old)]
    for notice in dict.fromkeys(notices):
        write_error(f"{paint_severity('notice', has_colour)}: {escape(notice)}")
    return 1 if any(change.needs_a_decision for change in changes) else 0


def _adopt_program(target: str, prog: str | None, timeout: float) -> Adoption:
    old = describe_foreign(target, timeout, prog)
    if old is None:
        load_target(target)  # This says so if the name is misspelled.
        raise CommandError(f"{target} uses flagkit already")
    module = write_module(old)
    return Adoption(module, describe_source(module, "flags", with_fingerprints=True), old)


def _notices_of_fields(program: GroupInfo) -> Iterator[str]:
    for group, _ in groups_within(program):
        for field in [*group["settings"], *group["sections"]]:
            for notice in field.get("notices", []):
                yield f"{field['path']}: {notice}"


def _create(output: Path, text: str) -> None:
    """Write a new file, whole or not at all."""
    try:
        file = output.open("xb")
    except FileExistsError:
        raise _exists(output) from None
    except OSError as error:
        raise CommandError(f"cannot write {output}: {error.strerror}") from None
    try:
        with file:
            file.write(text.encode())
    except OSError as error:
        output.unlink()
        raise CommandError(f"cannot write {output}: {error.strerror}") from None


def _exists(output: Path) -> CommandError:
    return CommandError(f"{output} exists, and is never replaced; name another file")
