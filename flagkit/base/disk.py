"""Reads files for one load, and remembers what it saw so that a watcher can tell a change."""

from __future__ import annotations

import errno
import os
import re
import stat
from collections.abc import Sequence

from flagkit.base import MAX_FILE_BYTES, MIB

_NOT_UTF8 = "is not UTF-8 text (UTF-16 or Windows-1252, perhaps); save it as UTF-8"


class PrivateBytes(bytes):
    """The content of a file of which nothing may be shown, whatever it sets."""


class Unseen:
    """A path that may well exist, but that cannot be read from here.

    `reason` ends the sentence "its content ...". `names` are the files that are known to be in it,
    if it is a directory.
    """

    def __init__(self, reason: str, names: Sequence[str] = ()) -> None:
        self.reason = reason
        self.names = names


# A file's bytes, the names of a directory's files, or the reason why there is neither.
Content = bytes | list[str] | OSError | Unseen


class Disk:
    """The files of this machine. `home` is what `~` stands for."""

    def __init__(self, home: str | None = None, limit: int = MAX_FILE_BYTES) -> None:
        self.home = home
        self.limit = limit
        self.seen: dict[str, Content] = {}
        self.found: dict[str, bool] = {}  # Whether each path that must exist did.
        self._working_folder = ""
        self._piped: dict[str, bytes] = {}  # A pipe can be read only once.

    def for_reload(self) -> Disk:
        """Return a disk that reads the files again. It keeps what pipes gave, and the folder."""
        disk = Disk(self.home, self.limit)
        disk._working_folder = self._working_folder
        disk._piped = self._piped
        return disk

    def expand(self, path: str) -> str:
        """Replace a leading `~`."""
        if self.home and (path == "~" or path.startswith("~/")):
            expanded = self.home.rstrip("/") + path.removeprefix("~")
            return expanded or "/"  # It is empty if the home folder is the root.
        try:
            return os.path.expanduser(path)
        except ValueError:  # No user can have that name.
            return path

    def absolute(self, path: str) -> str:
        """Symlinks are not resolved: a mounted ConfigMap's links change at each update."""
        path = self.expand(path)
        if not os.path.isabs(path) and not self._working_folder:
            # It is remembered, so that a reload finds the same files after an os.chdir().
            self._working_folder = os.getcwd()
        return os.path.join(self._working_folder, path)

    def folder_of(self, file: str) -> str:
        """Return the folder that paths in this file are relative to. A pipe has none."""
        path = self.absolute(file)
        return "" if path in self._piped or is_descriptor(path) else os.path.dirname(path)

    def read(self, path: str, optional: bool = False) -> Content:
        """Read at most one byte past the limit. `optional` says that the file may be missing."""
        if path not in self.seen:
            try:
                self.seen[path] = self._read(self.absolute(path))
            except OSError as error:
                # The path is left out, because it may be a secret that was put in the wrong place.
                self.seen[path] = OSError(error.errno, error.strerror)
            except ValueError:
                self.seen[path] = OSError(errno.EINVAL, "not a valid path")
        return self.seen[path]

    def exists(self, path: str) -> bool | Unseen:
        self.found[path] = os.path.exists(self.absolute(path))
        return self.found[path]

    def _read(self, path: str) -> Content:
        if path in self._piped:
            return self._piped[path]
        mode = os.stat(path).st_mode
        if stat.S_ISDIR(mode):
            with os.scandir(path) as entries:
                return sorted(entry.name for entry in entries if not entry.is_dir())
        if stat.S_ISFIFO(mode):
            self._piped[path] = _read_pipe(path, self.limit)
            return self._piped[path]
        with open(path, "rb") as file:
            return file.read(self.limit + 1)


def is_descriptor(path: str) -> bool:
    """Say whether an absolute path names one of the process's open files, as /dev/stdin does."""
    if not path.startswith(("/dev/", "/proc/")):
        return False
    pattern = r"/dev/(std(in|out|err)|fd/\d+)|/proc/[^/]+/fd/\d+"
    return re.fullmatch(pattern, os.path.normpath(path)) is not None


def _read_pipe(path: str, limit: int) -> bytes:
    """Wait for a writer's data as `cat` would, but wait only a second for a writer to appear."""
    import select  # Few programs read a pipe, so a plain start does not import this.

    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        ready, _, _ = select.select([pipe], [], [], 1.0)
        first: bytes | None = pipe.read(1)  # None means that there is a writer, and it is slow.
        if not ready and first == b"":
            raise OSError(errno.ENXIO, "nothing writes to this pipe")
        os.set_blocking(pipe.fileno(), True)
        return (first or b"") + pipe.read(limit + 1)


def decode(content: Content, limit: int = MAX_FILE_BYTES) -> str:
    """Return a file's text, or raise a ValueError that says why not and holds none of the file."""
    if isinstance(content, OSError):
        raise ValueError(f"cannot be read: {content.strerror}")
    if isinstance(content, Unseen):
        raise ValueError(content.reason)
    if isinstance(content, list):
        raise ValueError("is a directory, not a file")
    if len(content) > limit:
        raise ValueError(f"is larger than the limit of {limit // MIB} MiB")
    try:
        text = content.decode().removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise ValueError(_NOT_UTF8) from None
    if "\0" in text:
        raise ValueError(_NOT_UTF8)
    return text
