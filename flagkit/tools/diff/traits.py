"""Compares traits, which are the keys of a description that are either on or off."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from flagkit.tools.diff.changes import Finding


@attrs.frozen
class Trait:
    """What to report when the new release gains the trait, and when it loses it."""

    gained: Finding
    lost: Finding


def trait_changes(
    traits: Mapping[str, Trait], old: Mapping[str, Any], new: Mapping[str, Any]
) -> Iterator[Finding]:
    for key, trait in traits.items():
        if new.get(key) and not old.get(key):
            yield trait.gained
        elif old.get(key) and not new.get(key):
            yield trait.lost
