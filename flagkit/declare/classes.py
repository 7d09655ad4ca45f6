"""Turns an attrs class into sections and settings."""

from __future__ import annotations

from collections import abc
from typing import Any

import attrs
from attrs import NOTHING

from flagkit.base.problems import DeclarationError
from flagkit.declare import names
from flagkit.declare.checks import check_decorated, check_defaults, check_options, check_section
from flagkit.declare.hints import Fault, Hooked, unwrap
from flagkit.declare.kinds import Kinds
from flagkit.kinds.kind import Kind, kinds_within
from flagkit.model.defaults import own_default
from flagkit.model.fields import Binding, KeyStyle, Section, Setting


class Inspector:
    """This runs for every field at every start, so it makes one pass, and builds names on stems."""

    def __init__(self, key_style: KeyStyle, hooked: Hooked | None) -> None:
        self.key_style: KeyStyle = key_style
        self.kinds = Kinds(self._object_kind, hooked)
        self._objects: dict[type, Kind] = {}

    def program(self, cls: type, env_prefix: str, defaults: Any) -> Section:
        root = Section(cls)
        root.flag_stem, root.variable_stem = "--", env_prefix
        self._fill(root)
        check_defaults(root, defaults)
        return root

    def _object_kind(self, cls: type) -> Kind:
        if cls not in self._objects:
            from flagkit.load.objects import Object

            shape = Section(cls)
            self._objects[cls] = Object(shape)  # before its fields, which may lead back to it
            self._fill(shape)
            check_defaults(shape, NOTHING)
        return self._objects[cls]

    def _fill(self, section: Section) -> None:
        cls = section.cls
        check_decorated(cls)
        for attribute, owner in _attributes_of(cls):
            try:
                field = self._field(section, attribute, owner) if attribute.init else None
            except Fault as fault:
                raise DeclarationError(f"{cls.__name__}.{attribute.name}: {fault}") from None
            if field:
                section.fields.append(field)
                if field.key:
                    names.add_all(section.keys, names.keys_of(field, field.key), "key")
        check_section(section)

    def _field(self, parent: Section, attribute: Any, owner: type) -> Setting | Section | None:
        bare, options, optional = unwrap(attribute.type, owner, self.kinds.hooked)
        if options.skip:
            if attribute.default is NOTHING:
                raise Fault("a skipped field keeps its default; give it one")
            return None
        kind = self.kinds.of_field(bare, options, optional, owner)
        field = Setting() if kind else Section(bare)
        name = attribute.name.lstrip("_") if options.name is None else options.name
        field.parent = parent
        field.attribute = attribute
        field.owner = owner
        field.options = options
        field.optional = optional
        field.name = name
        field.path = f"{parent.path}.{name}" if parent.path else name
        field.private = parent.private or not attribute.repr
        field.hidden = parent.hidden or options.hidden
        field.in_group = parent.in_group or bool(options.exclusive)
        field.deprecated = options.deprecated or parent.deprecated
        if options.key is not False and (parent.key or not parent.parent):
            field.key = options.key or names.key_for(name, self.key_style)
        flag = variable = None
        if parent.flag_stem is not None and options.flag is not False:
            flag = options.flag or parent.flag_stem + names.flag_word(name)
        if parent.variable_stem is not None and options.env is not False:
            variable = options.env or parent.variable_stem + names.variable_word(name)
        if isinstance(field, Section):
            self._section(field, parent, flag, variable)
        elif kind:
            field.flag, field.variable = flag, variable
            self._setting(field, kind, bare)
        return field

    def _section(
        self, section: Section, parent: Section, flag: str | None, variable: str | None
    ) -> None:
        if any(inner.parent and inner.parent.cls is section.cls for inner in section.lineage()):
            name = section.cls.__name__
            raise Fault(f"the section {name} contains itself; put it in a list or map")
        check_options(section)
        has_prefix = section.options.prefix
        if flag:
            section.flag_stem = f"{flag}-" if has_prefix else parent.flag_stem
        if variable:
            section.variable_stem = f"{variable}_" if has_prefix else parent.variable_stem
        self._fill(section)

    def _setting(self, setting: Setting, kind: Kind, bare: Any) -> None:
        setting.kind = kind
        setting.meaning = Binding("value", setting)
        setting.merges = setting.options.merge or kind.always_merges
        setting.is_switch = bare is bool
        setting.has_secret = kind.secret
        if not kind.flat:
            setting.has_secret = any(inner.secret for inner in kinds_within(kind))
            # A Sequence takes the type of its default, so that the two can be equal.
            is_sequence = getattr(bare, "__origin__", None) is abc.Sequence
            if is_sequence and type(own_default(setting.attribute)) is list:
                setting.kind = kind.but(make=list)
        if kind.secret:
            setting.private, setting.has_file = True, kind.flat
            if setting.key and setting.has_file:
                setting.file_key = setting.key + names.key_for("_file", self.key_style)
        check_options(setting)


def _attributes_of(cls: type) -> list[tuple[Any, type]]:
    """Each attrs attribute, and the class whose body declares it."""
    owners = {
        attribute.name: base
        for base in reversed(cls.__mro__)
        for attribute in vars(base).get("__attrs_attrs__", ())
        if not attribute.inherited
    }
    return [(attribute, owners[attribute.name]) for attribute in attrs.fields(cls)]
