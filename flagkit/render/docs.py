"""The formats of `FlagSet.docs`. A new format is a module, and a row in `FORMATS`."""

from __future__ import annotations

from collections.abc import Callable

from flagkit.base.text import listing
from flagkit.model import Program
from flagkit.render import man, markdown, sample, schema
from flagkit.render.checksum import sign
from flagkit.render.description import Describer
from flagkit.render.info import ProgramInfo

FORMATS: dict[str, Callable[[ProgramInfo], str]] = {
    "markdown": markdown.render,
    "man": man.render,
    "schema": schema.render,
    "toml": sample.render_toml,
    "yaml": sample.render_yaml,
}


def describe(program: Program) -> ProgramInfo:
    return Describer(program, needs_source=True).describe()


def render(program: Program, format: str) -> str:
    if format not in FORMATS:
        raise ValueError(f"{format!r} is not a format; write {listing(FORMATS)}")
    return sign(FORMATS[format](describe(program)))
