"""Inspects an attrs class once, and makes the model of it. The author's mistakes are found here."""

from __future__ import annotations

from collections import abc
from typing import Any

from attrs import NOTHING

from flagkit.base.problems import DeclarationError
from flagkit.declare import checks, names
from flagkit.declare.hints import Fault, Hooked, deferred_annotations, unwrap
from flagkit.declare.kinds import Kinds
from flagkit.kinds import Kind
from flagkit.model import Bindings, Options, Program
from flagkit.model.attributes import Attribute, attributes_of
from flagkit.model.fields import Group, KeyStyle, Section, Setting


def declare_program(
    cls: type, options: Options, key_style: KeyStyle, hooked: Hooked | None
) -> Program:
    """Make the model of a program. Any mistake in the class raises DeclarationError."""
    inspector = Inspector(key_style, hooked)
    root = Group(cls, inspector.read_fields, key_style, "--", options.env_prefix)
    inspector.check_defaults(root, options.defaults)
    return Program(options, root, names.index_program(root, options))


class Inspector:
    """Reads classes. It runs for every field at every start, so it makes a single pass."""

    def __init__(self, key_style: KeyStyle, hooked: Hooked | None) -> None:
        self.key_style: KeyStyle = key_style
        self.kinds = Kinds(self._object_kind, hooked)
        self._objects: dict[type, Kind] = {}
        self._shapes: dict[type, tuple[Group, Bindings]] = {}

    def _object_kind(self, cls: type) -> Kind:
        if cls not in self._objects:
            from flagkit.load.objects import Object

            namesakes = sum(other.__name__ == cls.__name__ for other in self._objects)
            label = f"{cls.__name__}_{namesakes + 1}" if namesakes else cls.__name__
            # Register the kind before reading the fields, which may lead back to this class.
            self._objects[cls] = Object(cls, label, self._shapes.__getitem__)
            group = Group(cls, self.read_fields, self.key_style)
            self._shapes[cls] = group, names.index_keys(group)
        return self._objects[cls]

    def check_defaults(self, root: Group, base: Any) -> None:
        """This comes last, because an object's default may hold objects of any other class."""
        checks.check_defaults(root, base)
        for group, _ in self._shapes.values():
            checks.check_defaults(group, NOTHING)

    def read_fields(self, group: Group) -> list[Setting | Section]:
        cls = group.cls
        checks.check_decorated(cls)
        attributes = attributes_of(cls)
        deferred = {owner: deferred_annotations(owner) for owner in {a.owner for a in attributes}}
        fields = []
        for attribute in attributes:
            annotation = deferred[attribute.owner].get(attribute.name, attribute.hint)
            try:
                field = self._field(group, attribute, annotation) if attribute.init else None
            except Fault as fault:
                raise DeclarationError(f"{cls.__name__}.{attribute.name}: {fault}") from None
            if field:
                checks.check_options(field)
                fields.append(field)
        checks.check_exclusive_groups(fields)
        return fields

    def _field(
        self, parent: Group, attribute: Attribute, annotation: Any
    ) -> Setting | Section | None:
        hint = unwrap(annotation, attribute.owner, self.kinds.hooked)
        if hint.options.skip:
            if not attribute.has_default:
                raise Fault("a skipped field keeps its default; give it one")
            return None

        kind = self.kinds.of_field(hint, attribute.owner)
        if kind is None:
            around = parent.lineage() if isinstance(parent, Section) else ()
            if hint.bare in (parent.cls, *(outer.parent.cls for outer in around)):
                name = hint.bare.__name__
                raise Fault(f"the section {name} contains itself; put it in a list or map")
            return Section(
                parent, attribute, hint.options, hint.optional, hint.bare, self.read_fields
            )

        # A Sequence takes the class of its default, so that the two can be equal.
        if not kind.flat and getattr(hint.bare, "__origin__", None) is abc.Sequence:
            kind = kind.but(make=list) if _has_list_as_default(attribute) else kind
        return Setting(parent, attribute, hint.options, hint.optional, kind)


def _has_list_as_default(attribute: Attribute) -> bool:
    try:
        return type(attribute.make_default()) is list
    except Exception:  # A load reports this, if it needs the default.
        return False
