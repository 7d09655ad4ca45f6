"""Turns an attrs class into sections and settings."""

from __future__ import annotations

import re
import typing
from collections import abc
from collections.abc import Callable
from typing import Any

import attrs
from attrs import NOTHING

from flagkit.declare import names
from flagkit.declare.checks import check_defaults, check_options, check_section
from flagkit.declare.hints import Fault, owner_of, undecorated_field
from flagkit.declare.kinds import Kinds
from flagkit.defaults import own_default
from flagkit.flag import Flag
from flagkit.model import KeyStyle, Section, Setting
from flagkit.problems import DeclarationError
from flagkit.run import dotted
from flagkit.values.kind import Kind, kinds_within


class Inspector:
    def __init__(self, key_style: KeyStyle, hooked: Callable[[Any], Kind | None]) -> None:
        self.key_style: KeyStyle = key_style
        self.kinds = Kinds(self._object_kind, hooked)
        self._objects: dict[type, Kind] = {}

    def program(self, cls: type, env_prefix: str, defaults: Any) -> Section:
        root = Section(cls)
        self._fill(root)
        for setting in root.settings():
            _name_flag_and_variable(setting, env_prefix)
        check_defaults(root, defaults)
        return root

    def _object_kind(self, cls: type) -> Kind:
        if cls not in self._objects:
            from flagkit.objects import Object

            shape = Section(cls)
            self._objects[cls] = Object(shape)  # before its fields, which may lead back to it
            self._fill(shape)
            for setting in shape.settings():
                _check_reachable(setting)
            check_defaults(shape, NOTHING)
        return self._objects[cls]

    def _fill(self, section: Section) -> None:
        cls = section.cls
        if stray := undecorated_field(cls):
            raise DeclarationError(
                f"{stray[0].__name__}.{stray[1]}: attrs does not see this field; "
                f"decorate {stray[0].__name__} with @attrs.frozen or @attrs.define"
            )
        for attribute in attrs.fields(cls):
            try:
                field = self._field(section, attribute) if attribute.init else None
            except Fault as fault:
                raise DeclarationError(f"{cls.__name__}.{attribute.name}: {fault}") from None
            if field:
                section.fields.append(field)
                for key, name in names.keys_of(field, field.key) if field.key else ():
                    names.add(section.keys, key, name, "key")
        check_section(section)

    def _field(self, parent: Section, attribute: attrs.Attribute[Any]) -> Setting | Section | None:
        if attribute.type is None:
            raise Fault("it has no type; annotate it")
        owner = owner_of(parent.cls, attribute)
        bare, options, optional = self.kinds.unwrap(attribute.type, owner)
        if options.skip:
            if attribute.default is NOTHING:
                raise Fault("a skipped field keeps its default; give it one")
            return None
        field = Section(bare) if self.kinds.is_section(bare) else Setting()
        field.parent, field.attribute, field.optional = parent, attribute, optional
        self._take_options(field, parent, options)
        if isinstance(field, Section):
            if any(outer.cls is bare for outer in _sections_around(field)):
                raise Fault(f"the section {bare.__name__} contains itself; put it in a list or map")
            check_options(field)
            self._fill(field)
            return field
        kind = self.kinds.of(bare, options, optional, owner)
        # A Sequence takes the type of its default, so that the two can be equal.
        if typing.get_origin(bare) is abc.Sequence and type(own_default(attribute)) is list:
            kind = kind.but(make=list)
        field.kind = kind
        field.private |= kind.secret
        field.merges = options.merge or kind.always_merges
        if field.key and field.has_file:
            field.file_key = field.key + names.key_for("_file", self.key_style)
        check_options(field)
        return field

    def _take_options(self, field: Setting | Section, parent: Section, options: Flag) -> None:
        name = field.attribute.name.lstrip("_") if options.name is None else options.name
        if not (name.isidentifier() or re.fullmatch(r"\w[\w-]*", name)):
            raise Fault(f"{name!r} cannot be a name; use letters, digits, _ and -")
        field.options = options
        field.path = dotted(parent.path, name)
        field.words = (*parent.words, name) if options.prefix else parent.words
        if options.key is not False and (parent.key or not parent.parent):
            field.key = options.key or names.key_for(name, self.key_style)
        field.private = parent.private or not field.attribute.repr
        field.hidden = parent.hidden or options.hidden
        field.deprecated = options.deprecated or parent.deprecated


def _sections_around(field: Section) -> list[Section]:
    return [inner.parent for inner in field.lineage() if inner.parent]


def _name_flag_and_variable(setting: Setting, env_prefix: str) -> None:
    options = [field.options for field in setting.lineage()]
    setting.has_secret = any(kind.secret for kind in kinds_within(setting.kind))
    if all(option.flag is not False for option in options):
        setting.flag = setting.options.flag or names.flag_for(setting.words)
    if all(option.env is not False for option in options):
        setting.variable = setting.options.env or names.variable_for(env_prefix, setting.words)
    if (
        setting.options.short or (setting.options.flag and setting.flag)
    ) and not setting.usable_flag:
        raise setting.error("it can have no flag; remove flag= and short=")
    _check_reachable(setting)


def _check_reachable(setting: Setting) -> None:
    reachable = setting.key or setting.variable or setting.usable_flag
    has_default = any(field.attribute.default is not NOTHING for field in setting.lineage())
    if not (reachable or has_default):
        raise setting.error("it is required, but no source can set it; give it a default")
