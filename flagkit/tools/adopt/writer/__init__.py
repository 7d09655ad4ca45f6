"""Writes a description as a Python module. It knows nothing of where the description came from.

`classes.py` writes each class, with its fields' `hints.py`, `literals.py` and `spellings.py`.
`flag_set.py` writes the last statement. `module.py` collects the imports and the definitions, and
`layout.py` and `text.py` turn them into lines.
"""

from __future__ import annotations

from flagkit.describe.info import ProgramInfo
from flagkit.tools.adopt.writer.classes import ClassWriter
from flagkit.tools.adopt.writer.flag_set import flag_set_lines
from flagkit.tools.adopt.writer.module import Module
from flagkit.tools.adopt.writer.spellings import Place


def write_module(info: ProgramInfo) -> str:
    """Return the source of a module whose `flags` accepts what the described program does."""
    module = Module(info)
    root = ClassWriter(module).write_root(Place.of_program(info))
    return module.source(flag_set_lines(module, root))
