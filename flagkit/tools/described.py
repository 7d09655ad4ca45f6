"""Describes a FlagSet or a Resource for a comparison."""

from __future__ import annotations

import tempfile
from pathlib import Path

from flagkit.describe.info import ProgramInfo
from flagkit.describe.quoting import record_quotes
from flagkit.describe.snapshot import plain
from flagkit.resources.describing import describer_for
from flagkit.tools.target import CommandError, forgetting_imports, load_target


def describe_class(target: str, with_fingerprints: bool) -> ProgramInfo:
    """Describe a FlagSet or a Resource, as its snapshot would be read back."""
    with forgetting_imports():
        describer = describer_for(load_target(target), with_fingerprints=with_fingerprints)
        info: ProgramInfo = plain(record_quotes(describer.describe()))
        return info


def describe_source(module: str, name: str, with_fingerprints: bool) -> ProgramInfo:
    """Import what `adopt` has written, so that the comparison is with what it really does."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        file = Path(folder, "adopted.py")
        file.write_bytes(module.encode())
        try:
            return describe_class(f"{file}:{name}", with_fingerprints)
        except CommandError as error:
            reason = str(error).removeprefix(f"cannot import {file}: ")
            raise CommandError(f"cannot make a class of this program: {reason}") from None
