"""The formats of `FlagSet.docs`. A new format is a module, and a row in `FORMATS`."""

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
from flagkit.resources import crd

# Each format's function, and the suffixes by which `flagkit docs --output` chooses it.
FORMATS: dict[str, tuple[Callable[[ProgramInfo], str], list[str]]] = {
    "markdown": (markdown.render, []),
    "man": (man.render, [f".{section}" for section in range(1, 9)]),
    "schema": (schema.render, [".json"]),
    "toml": (sample.render_toml, [".toml"]),
    "yaml": (sample.render_yaml, [".yaml", ".yml"]),
    "snapshot": (snapshot.render, [".snapshot.json"]),
    "crd": (crd.render, []),
}
_FOR_RESOURCES = ("crd", "markdown", "snapshot")


def describe(program: Program) -> ProgramInfo:
    return Describer(program, needs_source=True).describe()


def check_format(program: Program, format: str) -> None:
    """Raise DeclarationError if the format is not one for this program."""
    name = program.root.cls.__name__
    if program.options.resource and format not in _FOR_RESOURCES:
        raise DeclarationError(
            f"{name}: a Resource has the formats {listing(_FOR_RESOURCES, 'and')}"
        )
    if not program.options.resource and format == "crd":
        raise DeclarationError(f"{name}: only a Resource has a CRD, and this is a FlagSet")
    if format in ("schema", "toml", "yaml") and "file" not in program.options.sources:
        raise DeclarationError(
            f'{name}: this format describes a config file, and "file" is not among the sources'
        )


def render(program: Program, format: str) -> str:
    if format not in FORMATS:
        raise ValueError(f"{format!r} is not a format; write {listing(FORMATS)}")
    check_format(program, format)
    return sign(FORMATS[format][0](describe(program)))
