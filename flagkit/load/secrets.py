"""Finds the secrets in the values that the author's code was given, before its result is shown."""

from __future__ import annotations

import enum
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import NOTHING

from flagkit.base import is_secret_name
from flagkit.base.location import FAILED
from flagkit.base.problems import Secrets
from flagkit.base.text import passwords_in
from flagkit.kinds import kinds_within
from flagkit.model.attributes import Arguments, Attribute, attributes_of, has_fields
from flagkit.model.fields import Group, Section, Setting
from flagkit.values.secret import Secret


def note_secrets(group: Group, arguments: Arguments, private: bool, secrets: Secrets) -> None:
    """`private` says that all the arguments are private, whatever their own fields say."""
    finder = SecretFinder(group)
    for attribute in attributes_of(arguments.cls):
        name = attribute.name
        for value in (arguments.given.get(name), arguments.kept.get(name), attribute.default):
            for secret in finder.within(value, private or finder.is_private(attribute)):
                secrets.add(secret)


def holds_secret(value: Any) -> bool:
    """Say whether a value is a Secret, or a list or map with one in it."""
    if isinstance(value, Mapping):
        return any(map(holds_secret, value.values()))
    if isinstance(value, (list, tuple, set, frozenset)):
        return any(map(holds_secret, value))
    return isinstance(value, Secret)


def fields_of_objects(setting: Setting) -> Iterator[Setting | Section]:
    """Yield the fields of each object that a setting holds, at any depth."""
    if setting.kind.flat:
        return
    for kind in kinds_within(setting.kind):
        group = getattr(kind, "group", None)  # Only the kind of an object has a group.
        if group:
            yield from group.walk()


class SecretFinder:
    """`group` tells which fields are private. Without it, only a field's `repr` option does."""

    def __init__(self, group: Group | None = None) -> None:
        self._seen: set[int] = set()  # A value may contain itself.
        self._private: set[tuple[type, str]] = set()
        if group is None:
            return
        in_objects = [field for setting in group.settings() for field in fields_of_objects(setting)]
        for field in (*group.walk(), *in_objects):
            # A class that is in a private section may be used in a public one too.
            if field.private and not field.parent.private:
                self._private.add((field.attribute.owner, field.attribute.name))

    def is_private(self, attribute: Attribute) -> bool:
        return attribute.is_private or (attribute.owner, attribute.name) in self._private

    def within(self, value: Any, private: bool = False) -> Iterator[str]:
        """Yield the text of each Secret, private field or entry, and password in a value."""
        cls: type = type(value)
        if value is None or value is NOTHING or value is FAILED:
            return
        if isinstance(value, Secret):
            yield value.reveal()
        elif isinstance(value, (Mapping, list, tuple, set, frozenset)):
            if id(value) not in self._seen or private:
                self._seen.add(id(value))
                yield from self._within_container(value, private)
        elif has_fields(cls) and id(value) not in self._seen:
            self._seen.add(id(value))
            if private and hasattr(cls, "parse"):
                yield str(value)
            for attribute in attributes_of(cls):
                part = getattr(value, attribute.name, None)
                yield from self.within(part, private or self.is_private(attribute))
        elif isinstance(value, str) and not isinstance(value, enum.Enum):
            yield from [value] if private else passwords_in(value)
        elif private:
            yield str(value)
            yield repr(value)
            if isinstance(value, enum.Enum):
                yield value.name
                yield str(value.value)

    def _within_container(self, container: Any, private: bool) -> Iterator[str]:
        for part in container:
            yield from self.within(part, private)
        if isinstance(container, Mapping):
            for key, item in container.items():
                is_named = isinstance(item, (str, bytes, list, tuple)) and is_secret_name(str(key))
                yield from self.within(item, private or is_named)
