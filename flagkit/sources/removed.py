"""Recognises the flags and variables of a removed section, which the model cannot list."""

from __future__ import annotations

from flagkit.base.text import nearest
from flagkit.model.fields import Binding, offered


def find_removed(
    spelling: str, joint: str, stems: dict[str, Binding | None], names: dict[str, Binding]
) -> Binding | None:
    """The removed setting or section that an otherwise unknown flag or variable belongs to."""
    matches = [stem for stem in stems if (spelling + joint).startswith(stem + joint)]
    if not matches:
        return None
    stem = max(matches, key=len)
    # With `url` removed, --url-prefx is still a typo of --url-prefix.
    alike = [name for name in offered(names) if name.startswith(stem + joint)]
    if spelling != stem and alike and nearest(spelling, alike, cutoff=0.75):
        return None
    return stems[stem]
