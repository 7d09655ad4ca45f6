"""Loading in reverse: writes values as the plain data or the text that would load as them."""

from __future__ import annotations

from typing import Any

from flagkit.kinds import FOR_PEOPLE, Kind, Style, Unwritable
from flagkit.kinds.scalars import loadable_path
from flagkit.load.write.instances import masked, write_instance

__all__ = ["FOR_PEOPLE", "Style", "Unwritable", "loadable_path", "masked", "write_instance"]


def write_value(kind: Kind, value: Any, style: Style) -> Any:
    return kind.write(value, style)


def write_patch(kind: Kind, base: Any, value: Any, style: Style) -> Any:
    return kind.write_patch(base, value, style)


def text_of(kind: Kind, value: Any, style: Style = FOR_PEOPLE) -> str:
    return kind.text(value, style)
