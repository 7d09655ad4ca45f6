"""The table of readers. Each turns one kind of thing into the description of a program."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs

from flagkit.describe.info import ProgramInfo
from flagkit.tools.adopt import from_argparse, from_click, from_pydantic


@attrs.frozen
class Reader:
    """`read` takes the thing, and the program's name if the command line gave one."""

    kind: str
    recognises: Callable[[Any], bool]
    read: Callable[[Any, str | None], ProgramInfo]


READERS = [
    Reader("an ArgumentParser", from_argparse.recognises, from_argparse.read),
    Reader("a click command", from_click.recognises, from_click.read),
    Reader("a pydantic-settings class", from_pydantic.recognises, from_pydantic.read),
]


def reader_for(thing: object) -> Reader | None:
    return next((reader for reader in READERS if reader.recognises(thing)), None)
