"""Describes a program that does not use flagkit, by running `child.py` on it, or a CRD."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import site
import subprocess
import sys
import tempfile
from pathlib import Path

from flagkit.describe.info import ProgramInfo
from flagkit.flagset import FlagSet
from flagkit.resources.resource import Resource
from flagkit.tools.adopt.crd import adopt_crd
from flagkit.tools.adopt.crd.files import is_manifest
from flagkit.tools.adopt.locating import locate, split_target
from flagkit.tools.target import CommandError

# The child has neither PYTHONPATH nor the real home folder, so it is told where our modules are.
_START = """\
import site, sys
target, prog, answer_file, user_site, *sys.path = sys.argv[1:]
if user_site:
    site.addsitedir(user_site)
from flagkit.tools.adopt.child import main
main(target, prog, answer_file)
"""


def describe_foreign(
    target: str, timeout: float, prog: str | None = None, kind: str | None = None
) -> ProgramInfo | None:
    """Return the description, or None if the target is for `load_target`: it uses flagkit.

    The child gets this process's variables, so call this inside `without_the_machine`.
    """
    if is_manifest(target):
        return adopt_crd(target, kind).old
    where, name = split_target(target)
    if isinstance(getattr(sys.modules.get(where), name, None), (FlagSet, Resource)):
        return None  # Whoever called `main` has imported it already.
    module = locate(where)
    if module and module.declares_flags(name):
        return None  # This saves starting a child only to hear the same.

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        answer_file = Path(folder, "answer.json")
        user_site = site.getusersitepackages() if site.ENABLE_USER_SITE else ""
        arguments = [target, prog or "", str(answer_file), user_site, *sys.path]
        try:
            status = _run([sys.executable, "-c", _START, *arguments], timeout)
        except subprocess.TimeoutExpired:
            raise CommandError(
                f"{target} did not start to parse within {timeout:g}s; "
                "name the parser itself, or raise --timeout"
            ) from None
        try:
            answer = json.loads(answer_file.read_bytes())
        except (OSError, ValueError):
            raise CommandError(f"{target} ended before it parsed, with status {status}") from None
    if "error" in answer:
        raise CommandError(answer["error"])
    program: ProgramInfo | None = answer.get("program")
    return program


def _run(command: list[str], timeout: float) -> int:
    """Run the child in a process group of its own, and leave nothing of that group behind."""
    nothing = subprocess.DEVNULL
    child = subprocess.Popen(
        command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True
    )
    try:
        return child.wait(timeout)
    finally:
        if sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):  # All have ended.
                os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.wait()
