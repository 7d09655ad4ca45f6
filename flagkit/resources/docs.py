"""The formats of `Resource.docs`."""

from __future__ import annotations

from flagkit.base.problems import DeclarationError
from flagkit.base.text import listing
from flagkit.describe import snapshot
from flagkit.describe.checksum import sign
from flagkit.model import Program
from flagkit.render import markdown
from flagkit.render.docs import check_is_format
from flagkit.resources import crd
from flagkit.resources.describing import ResourceDescriber

_RENDERERS = {"crd": crd.render, "markdown": markdown.render, "snapshot": snapshot.render}


def check_format(program: Program, format: str) -> None:
    """Raise DeclarationError if the format is not one for a resource."""
    if format not in _RENDERERS:
        name = program.root.cls.__name__
        raise DeclarationError(f"{name}: a Resource has the formats {listing(_RENDERERS, 'and')}")


def render(program: Program, format: str) -> str:
    check_is_format(format)
    check_format(program, format)
    info = ResourceDescriber(program, needs_source=True).describe()
    return sign(_RENDERERS[format](info))
