"""Keeps the home folder of whoever makes the docs out of a description."""

from __future__ import annotations

import os
from collections.abc import Collection

from flagkit.describe.docstrings import source_of
from flagkit.model.attributes import has_fields


class HomeFolder:
    """`classes` are the program's own. A path that their source spells out is shown as it is."""

    def __init__(self, classes: Collection[type]) -> None:
        self._path = os.path.expanduser("~").rstrip("/")
        self._modules: set[str] = set()
        for cls in classes:
            self._modules.update(base.__module__ for base in cls.__mro__ if has_fields(base))
        self._sources: list[str] | None = None

    def shorten(self, path: object) -> str:
        """Return a path as people should see it."""
        return self.with_tilde(path) or str(path)

    def with_tilde(self, path: object) -> str | None:
        """Return `~/x` for a path in the home folder, unless the author wrote that very path."""
        text = str(path)
        if text.startswith("~"):
            return text
        is_inside = os.path.isabs(text) and f"{text}/".startswith(f"{self._path}/")
        if not is_inside or self._is_spelled_out(text):
            return None
        return "~" + text.removeprefix(self._path)

    def is_revealed_by(self, text: str) -> bool:
        return bool(self._path) and self._path in text and not self._is_spelled_out(text)

    def _is_spelled_out(self, text: str) -> bool:
        """Text that is in the source, in quotes, cannot give away anything of this machine."""
        if self._sources is None:
            self._sources = [source_of(module) for module in self._modules]
        return any(f'"{text}"' in source or f"'{text}'" in source for source in self._sources)
