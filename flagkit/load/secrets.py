"""Finds the secrets in the values that the author's code was given, before its message is shown."""

from __future__ import annotations

import enum
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import NOTHING

from flagkit.base.location import FAILED
from flagkit.base.redaction import Secrets, passwords_in
from flagkit.model.attributes import Arguments, attributes_of, is_attrs_class
from flagkit.values.secret import Secret


def note_secrets(arguments: Arguments, private: bool, secrets: Secrets) -> None:
    """`private` says that all the arguments are private, whatever their own fields say."""
    seen: set[int] = set()
    for attribute in attributes_of(arguments.cls):
        name = attribute.name
        for value in (arguments.given.get(name), arguments.kept.get(name), attribute.default):
            for secret in secrets_in(value, private or attribute.is_private, seen):
                secrets.add(secret)


def holds_secret(value: Any) -> bool:
    """Say whether a value is a Secret, or a list or map with one in it."""
    if isinstance(value, (Mapping, list, tuple, set, frozenset)):
        return any(map(holds_secret, value.values() if isinstance(value, Mapping) else value))
    return isinstance(value, Secret)


def secrets_in(value: Any, private: bool, seen: set[int]) -> Iterator[str]:
    """Yield the text of each Secret, private field and URL's password in a value."""
    cls: type = type(value)
    if value is None or value is NOTHING or value is FAILED:
        return
    if isinstance(value, Secret):
        yield value.reveal()
    elif isinstance(value, (Mapping, list, tuple, set, frozenset)):
        if id(value) not in seen or private:
            seen.add(id(value))
            parts = [*value, *value.values()] if isinstance(value, Mapping) else value
            for part in parts:
                yield from secrets_in(part, private, seen)
    elif is_attrs_class(cls) and id(value) not in seen:
        seen.add(id(value))
        if private and hasattr(cls, "parse"):
            yield str(value)
        for attribute in attributes_of(cls):
            part = getattr(value, attribute.name, None)
            yield from secrets_in(part, private or attribute.is_private, seen)
    elif isinstance(value, str) and not isinstance(value, enum.Enum):
        yield from [value] if private else passwords_in(value)
    elif private:
        yield from (str(value), repr(value))
        if isinstance(value, enum.Enum):
            yield from (value.name, str(value.value))
