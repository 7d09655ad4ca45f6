"""The formats of `FlagSet.docs`."""

from __future__ import annotations

from flagkit.base.text import listing
from flagkit.model.fields import Program
from flagkit.render import man, markdown, sample, schema
from flagkit.render.facts import Facts

FORMATS = {
    "markdown": markdown.render,
    "man": man.render,
    "schema": schema.render,
    "toml": sample.render_toml,
    "yaml": sample.render_yaml,
}


def render(model: Program, format: str) -> str:
    if format not in FORMATS:
        raise ValueError(f"{format!r} is not a format; write {listing(FORMATS)}")
    return FORMATS[format](Facts(model, portable=True))
