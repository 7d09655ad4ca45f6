"""The choices that a writer of plain data has, and what it reports back."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any

from flagkit.base.location import WORKING_DIRECTORY


class Style:
    """How values are written as plain data.

    Attributes:
        path: Writes a path.
        nulls: If false, each None that would load as None anyway is left out.
        masks: Write stars for each private part of a value.
        redact: Masks the secrets that the author's code may have copied into a piece of text.
        built: The arguments that each instance was made of, by its id. Give this, even if it is
            empty, where the data must load back.
        left_out: Collects the paths of the settings that could not be written.
        private_parts: Counts the private parts that were met, such as the passwords of URLs.
    """

    # These differ for a custom resource. Its styles are in `resources/dialect.py`.
    is_for_file = True  # What is private is left out, and a selector or infinity may be text.
    hides_by_name = True  # A map's entry is private if its key suggests a secret.
    absent_is_none = False  # An optional field that is left out is None, whatever its default.

    def __init__(
        self,
        path: Callable[[Any], str] = str,
        nulls: bool = True,
        masks: bool = False,
        built: Mapping[int, tuple[object, Any]] | None = None,
        redact: Callable[[str], str] | None = None,
    ) -> None:
        self.path = path
        self.nulls = nulls
        self.masks = masks
        self.redact = redact
        self.built = built
        self.left_out: list[str] = []
        self.private_parts = 0

    @property
    def must_load_back(self) -> bool:
        """The data is for a program to read, and not only for people."""
        return self.built is not None

    def with_nothing_collected(self) -> Style:
        """Return a copy that has met nothing private, and has left nothing out."""
        style = object.__new__(type(self))
        vars(style).update(vars(self), left_out=[], private_parts=0)
        return style

    def conceal(self, data: Any, masked: Any) -> Any:
        """Count a private part of a value, and return what is written for it."""
        self.private_parts += 1
        return masked if self.masks else data


class Unwritable(Exception):
    """No data would load back as a value. `path` leads to it, and `reason` says why."""

    def __init__(self, reason: str, path: str = "") -> None:
        super().__init__(reason, path)
        self.reason = reason
        self.path = path


def loadable_path(path: object) -> str:
    """Return the text that gives this path from a file in any folder."""
    text = str(path)
    return text if os.path.isabs(text) else WORKING_DIRECTORY + text
