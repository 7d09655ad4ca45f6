"""Where a value was written, and the state that one load shares among all such locations."""

from __future__ import annotations

import enum
import os
from collections.abc import Mapping
from typing import Any, Final

from flagkit.base import MASK
from flagkit.base.disk import Disk
from flagkit.base.problems import Origin, OriginKind, Problem, Report
from flagkit.base.text import escape_lines, hide_passwords, may_hold_password, quote, shorten

# In a file, a path that begins with this is relative to the current folder and not to the file.
WORKING_DIRECTORY = "$PWD/"


class Failed(enum.Enum):
    """Stands for a value that could not be read. The reason is already on record.

    Nothing is built from it, and the load goes on to find the other problems.
    """

    FAILED = enum.auto()


FAILED: Final = Failed.FAILED


class Dialect:
    """The rules of reading that differ for a custom resource. These are the ones for settings.

    `resources/dialect.py` has the others. The methods get kinds, nodes and groups, which belong to
    later stages, so their types are not named here.
    """

    has_exact_keys = False  # A key must be spelled just as the docs spell it.
    ignores_unknown_keys = False
    reads_tables_from_text = True  # A list or a table may be written as CSV or JSON text.
    text_can_mean_none = True  # The word null, or empty text, may stand for None.
    null_is_missing = False  # A null that a map or an exclusive field cannot hold is dropped.
    empty_table_switches_on = False  # `tls: {}` switches an optional section on.
    hides_by_name = True  # A map's entry is private if its key suggests a secret.
    locates_paths = True  # A path's `~` is expanded, and a relative one is relative to its file.
    names_sources = True  # The problem of a missing setting tells its flag, variable and key.

    def refusal_of_single(self, kind: Any, node: Any) -> str | None:
        """Say why a single value may not be written in this form, though its kind would read it."""
        return None

    def refusal_of_float(self, number: float) -> str | None:
        """Say why this number cannot stand here, however it is written."""
        return None

    def refuses_repeats(self, list_kind: Any) -> bool:
        """Say whether an item that stands twice in a list of this kind is a problem."""
        return False

    def complete_object(self, group: Any, table: Any, layer: Any, location: Location) -> None:
        """Act on the keys that an object's table lacks, once the others have been parsed."""

    def complete_patch(self, group: Any, table: Any, location: Location) -> None:
        """Do likewise for an object in a merged map, where a missing key keeps its value."""


CONFIG: Final = Dialect()


class FileLog:
    """The files that one load has met."""

    def __init__(self) -> None:
        self.read: dict[str, bool] = {}  # Each config file, and whether it was there to read.
        self.named: list[str] = []  # Each path that a setting's value names.
        # The files that folders hold and that are not read. `sources/folders.py` sets this.
        self.passed_over: Any = None


class Made:
    """What the author's code made during one load. A reload and a dump look back at it."""

    def __init__(self, earlier: Made | None) -> None:
        # What each default factory gave, by the field's path. A reload uses the results again.
        self.factory_results: dict[str, object] = {}
        self.earlier_factory_results = earlier.factory_results if earlier else {}
        # For a class that changes its own fields: each instance and the arguments that it was made
        # of, by the instance's id. A dump has to write those arguments.
        self.arguments: dict[int, tuple[object, Any]] = {}


class LoadContext:
    """What one load reads from, and what it has found so far.

    `disk` is None where the input is plain data, which must never make flagkit open a file.
    `earlier` is the load that this one repeats, when files have changed.
    """

    def __init__(
        self,
        disk: Disk | None = None,
        env: Mapping[str, str] | None = None,
        earlier: LoadContext | None = None,
        dialect: Dialect = CONFIG,
    ) -> None:
        self.dialect = dialect
        self.disk = disk
        self.env = {} if env is None else env
        self.other_variables: set[str] = set()  # The variables that are set, but are not in `env`.
        self.builds = True  # If this is false, values are checked, but nothing is built or read.
        # What each provider answered, by its name. A load calls only those that are not here yet.
        self.answers: dict[str, Any] = {}
        self.files = FileLog()
        self.made: Made = Made(earlier.made if earlier else None)
        self.report = Report(self.files.read)

    def for_checking(self) -> LoadContext:
        """Return a context that builds nothing, and shares all else with this one."""
        context = object.__new__(type(self))
        vars(context).update(vars(self), builds=False)
        return context


class Location:
    """One spot in the input. A location never changes; `at` makes one for a spot inside it.

    Attributes:
        kind, name, line: The origin, as a problem shows it.
        path: The program's name for the value. It is empty at the root.
        key: The operator's name for it, inside a file or inside a flag's JSON.
        private: Nothing that is written here may be shown.
        verbatim: Text here is taken as it is, with no check for leftovers of templates.
        folder: What a relative path is relative to, in a file.
    """

    __slots__ = ("context", "folder", "key", "kind", "line", "name", "path", "private", "verbatim")

    def __init__(
        self,
        context: LoadContext,
        kind: OriginKind = "default",
        name: str = "",
        path: str = "",
        key: str = "",
        line: int | None = None,
        private: bool = False,
        verbatim: bool = False,
        folder: str = "",
    ) -> None:
        self.context = context
        self.kind: OriginKind = kind
        self.name = name
        self.path = path
        self.key = key
        self.line = line
        self.private = private
        self.verbatim = verbatim
        self.folder = folder

    @property
    def origin(self) -> Origin:
        return Origin(self.kind, hide_passwords(self.name), self.line)

    def at(
        self,
        path: str,
        key: str,
        line: int | None = None,
        private: bool = False,
        verbatim: bool = False,
    ) -> Location:
        """Return a location inside this one. It is private or verbatim if this one is."""
        return Location(
            self.context,
            self.kind,
            self.name,
            path,
            key,
            line or self.line,
            self.private or private,
            self.verbatim or verbatim,
            self.folder,
        )

    def for_checking(self) -> Location:
        """Return this location, for a value that is checked and then not used."""
        location = self.at(self.path, self.key)
        location.context = self.context.for_checking()
        return location

    def item(self, index: int | str, line: int | None) -> Location:
        """Return the location of a list's item."""
        return self.at(f"{self.path}[{index}]", f"{self.key or self.path}[{index}]", line)

    def entry(self, key: str, line: int | None, private: bool = False) -> Location:
        """Return the location of a map's entry. `private` is about the entry's value."""
        location = self.item(MASK if self.private else quote(key), line)
        location.private |= private
        return location

    @property
    def disk(self) -> Disk | None:
        """The disk on which a file that is named here may be opened, if there is one."""
        return None if self.kind == "provider" else self.context.disk

    @property
    def is_in_dotenv(self) -> bool:
        return self.kind == "file" and self.name.lower().endswith(".env")

    def show(self, text: object) -> str:
        """Return the subject of a message about what is written here."""
        if not isinstance(text, str) or self.private or may_hold_password(text):
            return "the value"
        return quote(text)

    def locate(self, path: str) -> str:
        """Return the path that is meant by one that is written here."""
        disk = self.context.disk
        if not self.context.dialect.locates_paths:
            return path
        if path.startswith(WORKING_DIRECTORY) and (self.kind in ("file", "provider") or not disk):
            path = "./" + path.removeprefix(WORKING_DIRECTORY)
        elif disk:
            path = os.path.join(self.folder, disk.expand(path))
        self.context.files.named.append(path)
        return path

    def fail(self, message: str) -> Failed:
        self.context.report.problems.append(self._problem(message))
        return FAILED

    def warn(self, message: str) -> None:
        self.context.report.warnings.append(self._problem(message))

    def leave_unchecked(self, message: str) -> Failed:
        """Record that a value is set here, but is not known. It is neither right nor wrong."""
        self.context.report.unchecked.append(self._problem(message))
        return FAILED

    def _problem(self, message: str) -> Problem:
        if self.key:
            message = f"{shorten(self.key, 300)}: {message}"
        message = escape_lines(message)  # It may hold the words of an author, such as a reason.
        return Problem(self.path or None, None if self.kind == "default" else self.origin, message)
