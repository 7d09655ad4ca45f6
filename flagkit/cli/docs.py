"""`flagkit docs`."""

from __future__ import annotations

import contextlib
import difflib
import os
import re
import shutil
import sys
from pathlib import Path

from flagkit.base.problems import DeclarationError
from flagkit.cli.target import CommandError
from flagkit.model.fields import Program
from flagkit.render import docs, schema
from flagkit.render.facts import PRECEDENCE, Facts

START, END = "<!-- flagkit:start -->", "<!-- flagkit:end -->"

_BY_SUFFIX = {".json": "schema", ".toml": "toml", ".yaml": "yaml", ".yml": "yaml"} | {
    f".{section}": "man" for section in range(1, 9)
}


def run_docs(
    model: Program, format: str | None, output: Path | None, check: bool, under: str | None
) -> int:
    implied = _BY_SUFFIX.get(output.suffix.lower()) if output else None
    format = format or implied or ("schema" if under else "markdown")
    if check and not output:
        raise CommandError("--check needs --output, the file to compare with")
    if under is not None and (format != "schema" or not all(under.split("."))):
        raise CommandError("--under takes a key, and is for --format schema")
    try:
        facts = Facts(model, portable=True)
        text = schema.render(facts, under) if under else docs.FORMATS[format](facts)
    except DeclarationError as error:
        raise CommandError(str(error)) from None
    if not output:
        print(text, end="")
        return 0
    try:
        old = output.read_bytes().decode() if output.is_file() else ""
        text = text.replace("\n", "\r\n") if "\r\n" in old else text  # as git may check it out
        new = _place(text, old, output, check) if format == "markdown" else text
        if new != old and check:
            _show_difference(old, new, output)
            return 1
        if new != old:
            _replace(output, new)
    except OSError as error:
        raise CommandError(f"cannot use {output}: {error.strerror}") from None
    except UnicodeError:
        raise CommandError(f"{output} is not UTF-8 text") from None
    return 0


def _place(text: str, old: str, output: Path, check: bool) -> str:
    """Put the reference between the file's markers. Never write over somebody's own text."""
    markers = list(re.finditer(rf"(?m)^\ufeff?[ \t]*({START}|{END})[ \t]*(\r?\n|\Z)", old))
    if [marker[1] for marker in markers] == [START, END]:
        start, end = markers
        return old[: start.end()] + start[2] + text + start[2] + old[end.start() :]
    is_ours = not old.strip() or (old.startswith("## ") and PRECEDENCE in old)
    if START in old or END in old or not (is_ours or check):
        raise CommandError(f"{output} needs one line {START} and, below it, one line {END}")
    return text


def _show_difference(old: str, new: str, output: Path) -> None:
    lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    difference = "".join(difflib.unified_diff(*lines, str(output), f"{output} (generated)"))
    print(difference, end="", flush=True)
    print(f"flagkit: {output} is out of date; run this without --check", file=sys.stderr)


def _replace(output: Path, text: str) -> None:
    """All or nothing, so that a full disk cannot leave half a file."""
    if output.exists():
        with output.open("ab") as file:  # refused where the file itself is not writable
            if not output.is_file():  # such as /dev/stdout
                file.write(text.encode())
                return
    target = output.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        draft.write_bytes(text.encode())
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
