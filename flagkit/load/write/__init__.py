"""Loading in reverse: writes values as the plain data or the text that would load as them.

A plain start imports none of this.
"""

from __future__ import annotations

from typing import Any

from flagkit.kinds import Kind
from flagkit.load.write.instances import Writer, masked, write_instance
from flagkit.load.write.style import Style, Unwritable, loadable_path

__all__ = [
    "Style",
    "Unwritable",
    "loadable_path",
    "masked",
    "text_of",
    "write_instance",
    "write_patch",
    "write_value",
]


def write_value(kind: Kind, value: Any, style: Style) -> Any:
    """Return plain data that reads back as the value."""
    return Writer(style).write(kind, value)


def write_patch(kind: Kind, base: Any, value: Any, style: Style) -> Any:
    """Return plain data that gives the value when it is merged over `base`."""
    return Writer(style).patch(kind, base, value)


def text_of(kind: Kind, value: Any, style: Style | None = None) -> str:
    """Return the value as it would be typed after a flag. By default, it is masked for people."""
    return Writer(style or Style(nulls=False, masks=True)).text(kind, value)
