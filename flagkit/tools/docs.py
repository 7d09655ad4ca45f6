"""`flagkit docs`."""

from __future__ import annotations

import difflib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from flagkit.base.problems import DeclarationError
from flagkit.base.streams import write_error, write_output
from flagkit.describe.checksum import without_checksum
from flagkit.model import Program
from flagkit.render import docs
from flagkit.render.schema import settings_schema
from flagkit.resources import crd
from flagkit.tools import output as files
from flagkit.tools.target import CommandError

_FORMAT_BY_SUFFIX = {s: name for name, (_, suffixes) in docs.FORMATS.items() for s in suffixes}

# Gives the new content of a file, from its old content.
Rewrite = Callable[[str], str]


def run_docs(
    program: Program,
    format: str | None,
    output: Path | None,
    under: str | None,
    check: bool,
    force: bool,
) -> int:
    name = f".{output.name}".lower() if output and output.suffix else ""
    fitting = [end for end in _FORMAT_BY_SUFFIX if name.endswith(end)]
    implied = _FORMAT_BY_SUFFIX[max(fitting, key=len)] if fitting else None
    if implied == "yaml" and program.options.resource:
        implied = "crd"
    format = format or implied or ("schema" if under else "markdown")
    if check and not output:
        raise CommandError("--check needs --output, the file to compare with")
    if under is not None and (format != "schema" or not all(under.split("."))):
        raise CommandError("--under takes a key, and is for --format schema")
    try:
        text, rewrite = _generate(program, format, under)
    except DeclarationError as error:
        raise CommandError(str(error)) from None

    for notice in crd.notices_in(text) if format == "crd" else ():
        write_error(f"flagkit: notice: {notice}")
    if not output:
        write_output(text)
        return 0
    try:
        if not files.is_stream(output):
            return _update(output, text, rewrite, check, force)
        if check:
            raise CommandError(f"--check compares with a file, and {output} is not one")
        with output.open("ab") as stream:
            stream.write(text.encode(errors="backslashreplace"))
    except BrokenPipeError:
        pass
    except OSError as error:
        raise CommandError(f"cannot use {output}: {error.strerror}") from None
    return 0


def _generate(program: Program, format: str, under: str | None) -> tuple[str, Rewrite]:
    """Return the text by itself, and the way to put it into a file."""
    if under:
        docs.check_format(program, "schema")
        keys = under.split(".")
        schema = settings_schema(docs.describe(program), keys)
        rewrite = partial(files.under_keys, schema=schema, keys=keys, title=program.options.prog)
        return rewrite(""), rewrite
    text = docs.render(program, format)
    return text, partial(
        files.between_markers if format == "markdown" else files.whole_file, text=text
    )


def _update(output: Path, text: str, rewrite: Rewrite, check: bool, force: bool) -> int:
    try:
        old = output.read_bytes().decode()
    except FileNotFoundError:
        old = ""
    except UnicodeError:
        if not force:
            raise CommandError(f"{output} is not UTF-8 text; pass --force to replace it") from None
        old = ""

    # Git may check a file out with CRLF. A file with both kinds of line ending keeps each one.
    has_crlf = "\r\n" in old and old.count("\r\n") == old.count("\n")
    before = old.replace("\r\n", "\n") if has_crlf else old
    try:
        after = rewrite(before)
    except files.NotOurs as remedy:
        if not (force or check):
            raise CommandError(
                f"{output} holds text that flagkit did not write, or that was edited; "
                f"{remedy}, or pass --force to replace it"
            ) from None
        after = rewrite("")

    if check and before not in (after, without_checksum(text)):
        lines = before.splitlines(keepends=True), after.splitlines(keepends=True)
        write_output("".join(difflib.unified_diff(*lines, str(output), f"{output} (generated)")))
        write_error(f"flagkit: {output} is out of date; run this without --check")
        return 1
    if not check and after != before:
        files.replace(output, after.replace("\n", "\r\n") if has_crlf else after)
    return 0
