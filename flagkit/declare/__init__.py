"""Inspects a class once, and makes the model of it. The author's mistakes are found here."""

from __future__ import annotations

from collections import abc
from collections.abc import Sequence
from typing import Any

from attrs import NOTHING

from flagkit.base.problems import DeclarationError
from flagkit.declare import checks, names
from flagkit.declare.checks import Fault
from flagkit.declare.hints import (
    Hooked,
    deferred_annotations,
    is_made_of_classes,
    split_flag,
    unwrap,
)
from flagkit.declare.kinds import Kinds
from flagkit.kinds import Kind
from flagkit.model import Bindings, Options, Program
from flagkit.model.attributes import Attribute, attributes_of
from flagkit.model.fields import Group, KeyStyle, Naming, Section, Setting

_FOR_THE_SERVER = ("immutable", "required", "atomic")


def declare_program(cls: type, options: Options, naming: Naming, hooked: Hooked | None) -> Program:
    """Make the model of a program. Any mistake in the class raises DeclarationError."""
    naming.hides_by_name = True
    naming.reads_keys = naming.reads_files or bool(options.providers)
    inspector = Inspector(naming.key_style, hooked, hides_by_name=True)
    flag_stem = "--" if "flag" in options.sources else None
    variable_stem = options.env_prefix if "env" in options.sources else None
    root = Group(cls, inspector.read_fields, naming, flag_stem, variable_stem)
    inspector.check(root, options.defaults)
    index = names.index_program(root, options)
    if options.renamed or options.removed:
        from flagkit.declare.migration import OldNames

        OldNames(root, options, index).add_all()
    return Program(options, root, index)


class Inspector:
    """Turns the attributes of a program's classes into settings, sections and commands."""

    def __init__(
        self,
        key_style: KeyStyle,
        hooked: Hooked | None,
        hides_by_name: bool = False,
        is_resource: bool = False,
    ) -> None:
        self._naming = Naming(key_style)
        self._naming.hides_by_name = hides_by_name
        self._naming.has_exact_keys = is_resource
        self.kinds = Kinds(self._object_kind, hooked, is_resource)
        self._kind_by_type: dict[Any, Kind] = {}
        self._objects: dict[type, Kind] = {}
        self._shapes: dict[type, tuple[Group, Bindings]] = {}

    def _object_kind(self, cls: type) -> Kind:
        """Return the kind of an attrs class that is inside a list, a map or a union."""
        if cls in self._objects:
            return self._objects[cls]
        from flagkit.load.objects import Object

        same_name = [other for other in self._objects if other.__name__ == cls.__name__]
        label = f"{cls.__name__}_{len(same_name) + 1}" if same_name else cls.__name__
        kind = Object(cls, label, self._shapes.__getitem__)
        # Register the kind before reading the fields, which may lead back to this class.
        self._objects[cls] = kind
        group = Group(cls, self.read_fields, self._naming)
        kind.must_exist = group.must_exist
        self._shapes[cls] = group, names.index_keys(group)
        return kind

    def check(self, root: Group, base: Any) -> None:
        """Make the checks that need every class to have been read."""
        for tagged, owner in self.kinds.tagged:
            try:
                tagged.check()
            except DeclarationError as error:
                raise DeclarationError(f"{owner.__name__}: {error}") from None
        for keyed, owner in self.kinds.keyed:
            try:
                keyed.check()
            except ValueError as error:
                raise DeclarationError(f"{owner.__name__}: {error}") from None
        checks.check_defaults(root, base)
        for group, _ in self._shapes.values():
            checks.check_defaults(group, NOTHING)

    def read_fields(self, group: Group) -> list[Setting | Section]:
        cls = group.cls
        checks.check_decorated(cls)
        attributes = attributes_of(cls)
        deferred = deferred_annotations(attributes)
        fields: list[Setting | Section] = []
        for attribute in attributes:
            if not attribute.init:
                continue
            annotation = deferred.get(attribute.name, attribute.hint)
            # A program has many fields but few types, so each type is taken apart only once.
            field_type, flag = split_flag(annotation)
            try:
                kind = self._kind_by_type.get(field_type)
            except TypeError:  # Another package's metadata cannot be hashed.
                kind = None
            if kind and not flag.given:
                fields.append(Setting(group, attribute, flag, kind.optional, kind))
                continue
            try:
                fields += self._fields_for(group, attribute, annotation)
            except Fault as fault:
                raise DeclarationError(f"{cls.__name__}.{attribute.name}: {fault}") from None
        checks.check_fields(group, fields)
        return fields

    def _fields_for(
        self, parent: Group, attribute: Attribute, annotation: Any
    ) -> Sequence[Setting | Section]:
        """Return the one field that an attribute makes, or none, or a field for each command."""
        field_type, flag = split_flag(annotation)
        hint = unwrap(annotation, attribute.owner, self.kinds.hooked)
        options = hint.options
        if options.skip:
            if not attribute.has_default:
                raise Fault("a skipped field keeps its default; give it one")
            return []
        for name, is_set in options.given.items():
            if is_set and name in _FOR_THE_SERVER and not self.kinds.is_resource:
                raise Fault(f"only the API server enforces {name}=True, so it is for a Resource")
        rules = self.kinds.rules_of(hint) if hint.rules else ()
        if options.command:
            from flagkit.declare.commands import read_commands

            return read_commands(parent, attribute, hint, self.kinds.hooked, self.read_fields)

        kind = self.kinds.of_field(hint, attribute.owner)
        if options.required and (kind is not None or attribute.has_default):
            raise Fault("required=True is for a section that has no default; remove it")
        if kind is None:
            if hint.bare in parent.enclosing_classes():
                name = hint.bare.__name__
                raise Fault(f"the section {name} contains itself; put it in a list or map")
            section = Section(
                parent, attribute, options, hint.optional, hint.bare, self.read_fields
            )
            section.rules = rules
            return [section]

        # A Sequence takes the class of its default, so that the two can be equal.
        is_sequence = not kind.flat and getattr(hint.bare, "__origin__", None) is abc.Sequence
        if is_sequence:
            if _has_list_as_default(attribute):
                kind = kind.but(make=list)
        elif not (flag.given or self.kinds.hooked) and is_made_of_classes(field_type):
            self._kind_by_type[field_type] = kind
        return [Setting(parent, attribute, options, hint.optional, kind)]


def _has_list_as_default(attribute: Attribute) -> bool:
    try:
        return type(attribute.make_default()) is list
    except Exception:  # A load reports this, if it needs the default.
        return False
