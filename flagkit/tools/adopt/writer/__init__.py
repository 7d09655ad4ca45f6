"""Writes a description as a Python module. It knows nothing of where the description came from.

`classes.py` writes each class, with its fields' `hints.py`, `literals.py` and `spellings.py`.
`flag_set.py` or `resource.py` writes the last statement. `module.py` collects the imports and the
definitions, and `layout.py` and `text.py` turn them into lines.
"""

from __future__ import annotations

from flagkit.describe.info import ProgramInfo
from flagkit.tools.adopt.writer.classes import ClassWriter
from flagkit.tools.adopt.writer.flag_set import flag_set_lines
from flagkit.tools.adopt.writer.module import Module
from flagkit.tools.adopt.writer.resource import resource_lines
from flagkit.tools.adopt.writer.spellings import Place


def write_module(info: ProgramInfo) -> str:
    """Return the source of a module whose `flags` or `resource` accepts what is described."""
    module = Module(info)
    classes = ClassWriter(module)
    if "resource" in info:
        return module.source(resource_lines(module, classes.hints))
    root = classes.write_root(Place.of_program(info))
    return module.source(flag_set_lines(module, root))
