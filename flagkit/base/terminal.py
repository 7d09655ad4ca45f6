"""Writes to the standard streams, in colour if they want it.

A stream may be closed, full, or a pipe that nobody reads.
"""

from __future__ import annotations

import contextlib
import io
import os
import sys
from collections.abc import Mapping
from typing import TextIO


class OutputError(Exception):
    """Standard output cannot be written. The message is fit to show."""


# This has the real standard output, once `reserve_output` has taken it.
_reserved: list[TextIO | None] = []


def reserve_output() -> None:
    """Keep standard output for `write_output`, until the process ends.

    What other code prints from now on, in a thread or at exit too, goes to standard error.
    """
    _reserved.append(sys.stdout)
    sys.stdout = sys.stderr


def output_stream() -> TextIO | None:
    return _reserved[0] if _reserved else sys.stdout


def write_output(text: str) -> None:
    """Write to standard output. A reader that has gone away, as `head` does, is no error."""
    stream = output_stream()
    if stream is None:
        raise OutputError("cannot write the output: it is closed")
    try:
        if isinstance(stream, io.TextIOWrapper):
            # Dumps and docs become files, and those are UTF-8 in any locale.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        _write(stream, text)
    except BrokenPipeError:
        pass
    except OSError as error:
        raise OutputError(f"cannot write the output: {error.strerror}") from None


def fit_for_output(text: str) -> str:
    """Escape what standard output cannot encode. This is for text that argparse will print."""
    encoding = getattr(sys.stdout, "encoding", None)
    if text.isascii() or not isinstance(encoding, str):
        return text
    return text.encode(encoding, "backslashreplace").decode(encoding)


def write_error(line: str) -> None:
    """Write a line to standard error. If that is closed, `print` would use standard output."""
    if sys.stderr is not None:
        with contextlib.suppress(OSError):
            _write(sys.stderr, line + "\n")


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        # Python flushes again at exit, and would print a traceback of its own.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        raise


# Only bold and the terminal's own colours are used, so that they suit a light theme too.
_CODES = {
    "heading": "1;32",
    "name": "1;36",  # A flag, a command, a variable or a setting.
    "type": "36",
    "note": "2",
    "strong": "1",
    "error": "1;31",
    "warning": "1;33",
    "ok": "32",
}


def wants_colour(stream: TextIO | None, env: Mapping[str, str]) -> bool:
    """Follow no-color.org and force-color.org, in which an empty variable counts as not set."""
    if env.get("NO_COLOR"):
        return False
    if env.get("FORCE_COLOR"):
        return True
    if env.get("TERM") == "dumb":
        return False
    try:
        return stream is not None and stream.isatty()
    except (AttributeError, ValueError):
        return False  # The stream is closed, or is a stand-in that can only write.


def paint(text: str, role: str, has_colour: bool = True) -> str:
    """Return the text in the colour of its role. Escape a user's text before it is painted."""
    if not has_colour or not text:
        return text
    return f"\x1b[{_CODES[role]}m{text}\x1b[0m"
