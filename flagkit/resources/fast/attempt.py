"""The state of one fast read, and what the compiled functions call for the less usual values."""

from __future__ import annotations

import datetime
import math
from collections.abc import Collection, Mapping
from typing import Any

from flagkit.base import MAX_DEPTH, MAX_FILE_BYTES, MAX_VALUES
from flagkit.base.location import FAILED, Dialect, LoadContext, Location
from flagkit.formats import to_nodes
from flagkit.formats.go import INT64
from flagkit.kinds import Kind
from flagkit.load.build import value_when_unset
from flagkit.model.fields import Setting
from flagkit.resources.missing_keys import refuse_among

# One sum stands for the limits on both text and values: a value counts as this many characters.
# Data that fits in the room is within both limits. For any other, the wording way counts exactly.
ROOM = MAX_FILE_BYTES
VALUE_SIZE = ROOM // MAX_VALUES + 1


class GiveUp(Exception):
    """Only the wording way can say what this data means, or what is wrong with it."""


class Attempt:
    """`path` is "spec" or "status". `room` is what is left of ROOM."""

    __slots__ = ("_location", "dialect", "path", "room")

    def __init__(self, dialect: Dialect, path: str) -> None:
        self.dialect = dialect
        self.path = path
        self.room = ROOM
        self._location: Location | None = None

    @property
    def location(self) -> Location:
        """Its problems are never shown, so one location serves for all values."""
        if self._location is None:
            context = LoadContext(dialect=self.dialect)
            self._location = Location(context, path=self.path, verbatim=True)
        return self._location

    def _unless_failed(self, value: Any) -> Any:
        if value is FAILED or self.location.context.report.problems:
            raise GiveUp
        return value

    def ask(self, kind: Kind, data: Any, depth: int) -> Any:
        """Have the kind read one value, as it does in the wording way."""
        self.measure(data, depth)
        return self._unless_failed(kind.read(to_nodes(data), self.location))

    def default(self, setting: Setting, kept: dict[str, Any]) -> Any:
        """Have the builder work out one default. `kept` has the values of a default instance."""
        return self._unless_failed(value_when_unset(setting, kept, self.location))

    def as_dict(self, data: Any) -> dict[Any, Any]:
        if not isinstance(data, Mapping):
            raise GiveUp
        return dict(data)

    def pass_over(self, keys: Collection[str], table: dict[Any, Any], depth: int) -> None:
        """Ignore the entries of a table that are not among the keys of its class."""
        unknown = {key: item for key, item in table.items() if key not in keys}
        if not all(isinstance(key, str) for key in unknown):
            raise GiveUp
        self.measure(unknown, depth)
        refuse_among(keys, table, self.location)
        self._unless_failed(None)

    def free_form(self, kind: Kind, data: Any, depth: int) -> Any:
        """Return a copy of data that has no declared type."""
        cls = type(data)
        if cls is str:
            self.room -= len(data)
            return data
        if cls is dict:
            self._enter(data, depth)
            self.room -= len("".join(data))  # This raises for a key that is not text.
            return {key: self.free_form(kind, item, depth + 1) for key, item in data.items()}
        if cls is list:
            self._enter(data, depth)
            return [self.free_form(kind, item, depth + 1) for item in data]
        if data is None or cls is bool:
            return data
        if (cls is int and data in INT64) or (cls is float and math.isfinite(data)):
            return data
        return self.ask(kind, data, depth)

    def measure(self, data: Any, depth: int) -> None:
        """Take the data's size from the room, and give up unless it is JSON data."""
        if isinstance(data, str):
            self.room -= len(data)
        elif isinstance(data, Mapping):
            self._enter(data, depth)
            for key, item in data.items():
                self.room -= len(str(key))
                self.measure(item, depth + 1)
        elif isinstance(data, (list, tuple)):
            self._enter(data, depth)
            for item in data:
                self.measure(item, depth + 1)
        elif isinstance(data, int):
            to_nodes(data)  # This raises for a number that is too long.
        elif not (data is None or isinstance(data, (float, datetime.date))):
            raise GiveUp

    def _enter(self, container: Collection[Any], depth: int) -> None:
        self.room -= VALUE_SIZE * len(container)
        if self.room < 0 or depth >= MAX_DEPTH:
            raise GiveUp
