"""Paths inside a container or a volume. They are compared as text, and never opened."""

from __future__ import annotations

import posixpath


def normal(path: str) -> str:
    return posixpath.normpath("/" + path.lstrip("/"))


def below(path: str, folder: str) -> str | None:
    """Return the rest of the path after the folder, or None if it is not in the folder."""
    stem = folder.rstrip("/") + "/"
    return (path + "/")[len(stem) :].rstrip("/") if (path + "/").startswith(stem) else None


def leaves_the_volume(path: str) -> bool:
    return path.startswith("/") or ".." in path.split("/")
