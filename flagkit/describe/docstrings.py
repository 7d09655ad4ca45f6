"""Finds the help of fields: in their options, their docstrings or their `#:` comments.

Python keeps neither of the last two when it runs a class, so they are read from the source.
"""

from __future__ import annotations

import functools
import linecache
import re
import sys
from typing import TYPE_CHECKING

from flagkit.describe.plain_classes import Body, PlainClasses, without_margin
from flagkit.model.attributes import has_fields, is_dataclass
from flagkit.model.fields import Command, Field, Group, Section

if TYPE_CHECKING:
    from flagkit.describe.parsed_classes import ParsedModule


def class_help(group: Group) -> str:
    return without_margin(_docstring_of(group.cls))


class Helps:
    """Finds the help of fields. Each module is read once, however many classes it has.

    With `needs_source`, it is an error if a field's help may be in source that is missing.
    """

    def __init__(self, needs_source: bool = False) -> None:
        self.needs_source = needs_source
        self._modules: dict[str, _Module] = {}
        self._classes: dict[type, Body | None] = {}

    def of_field(self, field: Field) -> str:
        help = field.options.help
        if help and "\n" in help:
            help = without_margin(help)
        # The docstring under a command field is about all its commands, and so about no single one.
        if help is None and not isinstance(field, Command):
            help = self._from_source(field)
        if help:
            return help
        return class_help(field) if isinstance(field, Section) else ""

    def _from_source(self, field: Field) -> str:
        name, owner = field.attribute.name, field.attribute.owner
        if field.attribute.doc:
            return without_margin(field.attribute.doc)
        if self.needs_source and self.of_class(owner) is None:
            raise field.error(
                "its help is in the source, which is missing; "
                "make the docs from a checkout, or give it Flag(help=...)"
            )
        # A subclass that only changes a default keeps its base's help.
        for cls in owner.__mro__:
            if cls is owner or has_fields(cls):
                body = self.of_class(cls)
                if body and body.get(name):
                    return body[name]
        return ""

    def of_class(self, cls: type) -> Body | None:
        """Return the help in a class's own body, by attribute, or None with no source."""
        if cls not in self._classes:
            if cls.__module__ not in self._modules:
                self._modules[cls.__module__] = _Module(source_of(cls.__module__))
            self._classes[cls] = self._modules[cls.__module__].body_of(cls)
        return self._classes[cls]


def source_of(module_name: str) -> str:
    """Return the source of an imported module. It is empty if it cannot be found."""
    namespace = getattr(sys.modules.get(module_name), "__dict__", {})
    file = namespace.get("__file__") or ""
    if file.endswith((".pyc", ".so")):
        return ""
    linecache.checkcache(file)
    return "".join(linecache.getlines(file, namespace))


class _Module:
    """The source of one module. It is parsed only if a class that is asked for is not plain."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._plain = PlainClasses(source)

    @functools.cached_property
    def _parsed(self) -> ParsedModule | None:
        from flagkit.describe.parsed_classes import parse

        return parse(self._source) if self._source else None

    def body_of(self, cls: type) -> Body | None:
        body = self._plain.body_of(cls)
        if body is None and self._parsed:
            return self._parsed.body_of(cls)
        return body


def _docstring_of(cls: type) -> str:
    """Return the docstring that the author wrote.

    `dataclass` gives a class that has none its signature, which shows private defaults too.
    """
    text = cls.__doc__ or ""
    if is_dataclass(cls):
        signature = r"(?s)\w+\(([*\w]+[:=,].*|[*\w]*)\)( -> .*)?"
        if text == cls.__name__ or re.fullmatch(signature, text):
            return ""
    return text
