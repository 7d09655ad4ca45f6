"""`flagkit docs`: generates one format, and prints it, writes it to a file or checks that file."""

from __future__ import annotations

import difflib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from flagkit.base.problems import DeclarationError
from flagkit.base.terminal import write_error, write_output
from flagkit.describe import snapshot
from flagkit.describe.checksum import sign, without_checksum
from flagkit.model import Program
from flagkit.render import docs
from flagkit.render.schema import settings_schema
from flagkit.resources import crd
from flagkit.resources import docs as resource_docs
from flagkit.tools import output as files
from flagkit.tools.adopt.process import describe_foreign
from flagkit.tools.target import CommandError, load_target

# The first suffix that fits is used, so ".snapshot.json" must come before ".json".
_FORMAT_BY_SUFFIX = {
    ".snapshot.json": "snapshot",
    ".json": "schema",
    ".toml": "toml",
    ".yaml": "yaml",
    ".yml": "yaml",
    **{f".{section}": "man" for section in range(1, 9)},
}

# Gives the new content of a file, from its old content.
Rewrite = Callable[[str], str]


def run_docs(
    target: str,
    format: str | None,
    output: Path | None,
    under: str | None,
    check: bool,
    force: bool,
    timeout: float,
) -> int:
    """Return the exit status."""
    is_implied = not format
    format = format or _implied_format(output, under)
    foreign = describe_foreign(target, timeout) if format == "snapshot" else None
    if check and not output:
        raise CommandError("--check needs --output, the file to compare with")
    if under is not None and (format != "schema" or not all(under.split("."))):
        raise CommandError("--under takes a key, and is for --format schema")
    if foreign:
        text = sign(snapshot.render(foreign))
        rewrite: Rewrite = partial(files.whole_file, text=text)
    else:
        program = load_target(target)
        if is_implied and format == "yaml" and program.options.resource:
            format = "crd"
        try:
            text, rewrite = _generate(program, format, under)
        except DeclarationError as error:
            raise CommandError(str(error)) from None

    if format == "crd":
        for notice in crd.notices_in(text):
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
        pass  # The reader, such as `head`, has all that it wants.
    except OSError as error:
        raise CommandError(f"cannot use {output}: {error.strerror}") from None
    return 0


def _implied_format(output: Path | None, under: str | None) -> str:
    if output and output.suffix:
        name = f".{output.name}".lower()  # With this dot, "snapshot.json" is a snapshot too.
        for suffix, format in _FORMAT_BY_SUFFIX.items():
            if name.endswith(suffix):
                return format
    return "schema" if under else "markdown"


def _generate(program: Program, format: str, under: str | None) -> tuple[str, Rewrite]:
    """Return the text by itself, and the way to put it into a file."""
    formats = resource_docs if program.options.resource else docs
    if under:
        formats.check_format(program, "schema")
        keys = under.split(".")
        schema = settings_schema(docs.describe(program), keys)
        rewrite = partial(files.under_keys, schema=schema, keys=keys, title=program.options.prog)
        return rewrite(""), rewrite
    text = formats.render(program, format)
    if format == "markdown":
        return text, partial(files.between_markers, text=text)
    return text, partial(files.whole_file, text=text)


def _read_old(output: Path, force: bool) -> str:
    try:
        return output.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except UnicodeError:
        if force:
            return ""
        raise CommandError(f"{output} is not UTF-8 text; pass --force to replace it") from None


def _update(output: Path, text: str, rewrite: Rewrite, check: bool, force: bool) -> int:
    """Bring a file up to date, or with `check` only say how it differs."""
    old = _read_old(output, force)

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
        old_lines, new_lines = before.splitlines(keepends=True), after.splitlines(keepends=True)
        diff = difflib.unified_diff(old_lines, new_lines, str(output), f"{output} (generated)")
        write_output("".join(diff))
        advice = "run this without --check"
        if files.has_old_markers(before) and files.START in after:
            advice += ", which also replaces the markers of an earlier release, and keeps your text"
        write_error(f"flagkit: {output} is out of date; {advice}")
        return 1
    if not check and after != before:
        files.replace(output, after.replace("\n", "\r\n") if has_crlf else after)
    return 0
