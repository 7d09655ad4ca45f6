"""Paths inside a container or a volume. They are compared as text, and never opened."""

from __future__ import annotations

import posixpath


def normal(path: str) -> str:
    """Return the path with one slash at its start, none at its end, and no "." or ".."."""
    return posixpath.normpath("/" + path.lstrip("/"))


def below(path: str, folder: str) -> str | None:
    """Return the rest of the path after the folder, or None if it is not in the folder."""
    prefix = folder.rstrip("/") + "/"
    with_slash = path + "/"  # So the folder itself matches too, and its rest is empty.
    if not with_slash.startswith(prefix):
        return None
    return with_slash.removeprefix(prefix).rstrip("/")


def leaves_the_volume(path: str) -> bool:
    return path.startswith("/") or ".." in path.split("/")
