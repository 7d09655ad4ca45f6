"""Describes a custom resource as plain data."""

from __future__ import annotations

from flagkit.describe.describer import Describer
from flagkit.model import Program


def describer_for(program: Program, **options: bool) -> Describer:
    """Return the describer for the program of a FlagSet or of a Resource."""
    return Describer(program, **options)
