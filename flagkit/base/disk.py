"""Reads files for one load, and remembers what it saw so that a watcher can tell a change."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Sequence

from flagkit.base import limits

# A file's bytes, a directory's file names, or why neither could be read.
Content = bytes | list[str] | OSError

_NOT_UTF8 = "is not UTF-8 text (UTF-16 or Windows-1252, perhaps); save it as UTF-8"


class Unseen(Exception):
    """The path may well exist, but cannot be read from here. `names` are known to be in it."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        self.names = names


class Disk:
    def __init__(self, home: str | None = None, limit: int = limits.FILE_BYTES) -> None:
        self.home = home
        self.limit = limit
        self.seen: dict[str, Content] = {}
        self._cwd = ""
        self._piped: dict[str, bytes] = {}

    def afresh(self) -> Disk:
        """A disk that reads everything again, but for pipes, from the same working directory."""
        disk = Disk(self.home, self.limit)
        disk._cwd, disk._piped = self._cwd, self._piped
        return disk

    def expand(self, path: str) -> str:
        if self.home and (path == "~" or path.startswith("~/")):
            return self.home.rstrip("/") + path[1:] or "/"
        try:
            return os.path.expanduser(path)
        except ValueError:  # no user can have that name
            return path

    def absolute(self, path: str) -> str:
        """Symlinks and `..` stay: a mounted ConfigMap's links lead elsewhere after each update."""
        path = self.expand(path)
        if not os.path.isabs(path):
            self._cwd = self._cwd or os.getcwd()
        return os.path.join(self._cwd, path)

    def read(self, path: str, optional: bool = False) -> Content:
        """Reads at most one byte past the limit. `optional`: the caller can do without it."""
        if path not in self.seen:
            try:
                self.seen[path] = self._read(self.absolute(path))
            except OSError as error:
                self.seen[path] = OSError(error.errno, error.strerror)  # less the path
            except ValueError:
                self.seen[path] = OSError(errno.EINVAL, "not a valid path")
        return self.seen[path]

    def _read(self, path: str) -> Content:
        if path in self._piped:
            return self._piped[path]
        mode = os.stat(path).st_mode
        if stat.S_ISDIR(mode):
            with os.scandir(path) as entries:
                return sorted(entry.name for entry in entries if not entry.is_dir())
        if stat.S_ISFIFO(mode):
            return self._piped.setdefault(path, _read_pipe(path, self.limit))
        with open(path, "rb") as file:
            return file.read(self.limit + 1)


def _read_pipe(path: str, limit: int) -> bytes:
    """Wait for a writer's data as `cat` would, but not for ever for a writer to turn up."""
    import select

    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        ready, _, _ = select.select([pipe], [], [], 1.0)
        first: bytes | None = pipe.read(1)  # None: there is a writer, and it is slow
        if not ready and first == b"":
            raise OSError(errno.ENXIO, "nothing writes to this pipe")
        os.set_blocking(pipe.fileno(), True)
        return (first or b"") + pipe.read(limit + 1)


def decode(content: Content, limit: int = limits.FILE_BYTES) -> str:
    """The text of a file. A ValueError says why there is none, and holds nothing of the file."""
    if isinstance(content, OSError):
        raise ValueError(f"cannot be read: {content.strerror}")
    if isinstance(content, list):
        raise ValueError("is a directory, not a file")
    if len(content) > limit:
        raise ValueError(f"is larger than the limit of {limit // limits.MIB} MiB")
    try:
        text = content.decode().removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise ValueError(_NOT_UTF8) from None
    if "\0" in text:
        raise ValueError(_NOT_UTF8)
    return text
