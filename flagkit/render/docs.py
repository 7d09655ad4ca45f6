"""The formats of `FlagSet.docs`. A new format is a module, and a row in `_RENDERERS`."""

from __future__ import annotations

from collections.abc import Callable

from flagkit.base.problems import DeclarationError
from flagkit.base.text import listing
from flagkit.describe import snapshot
from flagkit.describe.checksum import sign
from flagkit.describe.describer import Describer
from flagkit.describe.info import ProgramInfo
from flagkit.model import Program
from flagkit.render import man, markdown, sample, schema

_RENDERERS: dict[str, Callable[[ProgramInfo], str]] = {
    "markdown": markdown.render,
    "man": man.render,
    "schema": schema.render,
    "toml": sample.render_toml,
    "yaml": sample.render_yaml,
    "snapshot": snapshot.render,
}

# These are all the words that a user may give. The CRD is written by `resources/docs.py`.
FORMATS = (*_RENDERERS, "crd")


def describe(program: Program) -> ProgramInfo:
    return Describer(program, needs_source=True).describe()


def check_is_format(format: str) -> None:
    if format not in FORMATS:
        raise ValueError(f"{format!r} is not a format; write {listing(FORMATS)}")


def check_format(program: Program, format: str) -> None:
    """Raise DeclarationError if the format is not one for this program."""
    name = program.root.cls.__name__
    if format == "crd":
        raise DeclarationError(f"{name}: only a Resource has a CRD, and this is a FlagSet")
    if format in ("schema", "toml", "yaml") and "file" not in program.options.sources:
        raise DeclarationError(
            f'{name}: this format describes a config file, and "file" is not among the sources'
        )


def render(program: Program, format: str) -> str:
    check_is_format(format)
    check_format(program, format)
    return sign(_RENDERERS[format](describe(program)))
