"""Inspects an attrs class once, and makes the model of it. The author's mistakes are found here."""

from __future__ import annotations

from collections import abc
from collections.abc import Sequence
from typing import Any

from attrs import NOTHING

from flagkit.base.problems import DeclarationError
from flagkit.declare import checks, names
from flagkit.declare.checks import Fault
from flagkit.declare.hints import ANNOTATED, Hooked, deferred_annotations, is_self_contained, unwrap
from flagkit.declare.kinds import Kinds
from flagkit.kinds import Kind
from flagkit.model import Bindings, Options, Program
from flagkit.model.attributes import Attribute, attributes_of
from flagkit.model.fields import Group, KeyStyle, Naming, Section, Setting
from flagkit.model.flag import NO_OPTIONS, Flag


def declare_program(cls: type, options: Options, naming: Naming, hooked: Hooked | None) -> Program:
    """Make the model of a program. Any mistake in the class raises DeclarationError."""
    naming.hides_by_name = True
    inspector = Inspector(naming.key_style, hooked, hides_by_name=True)
    flag_stem = "--" if "flag" in options.sources else None
    variable_stem = options.env_prefix if "env" in options.sources else None
    root = Group(cls, inspector.read_fields, naming, flag_stem, variable_stem)
    inspector.check(root, options.defaults)
    return Program(options, root, names.index_program(root, options))


class Inspector:
    """Reads classes. It runs for every field at every start, so it makes a single pass."""

    def __init__(
        self, key_style: KeyStyle, hooked: Hooked | None, hides_by_name: bool = False
    ) -> None:
        self._naming = Naming(key_style)
        self._naming.hides_by_name = hides_by_name
        self.kinds = Kinds(self._object_kind, hooked)
        self._plain_kinds: dict[Any, Kind] = {}  # By the annotation.
        self._objects: dict[type, Kind] = {}
        self._shapes: dict[type, tuple[Group, Bindings]] = {}

    def _object_kind(self, cls: type) -> Kind:
        if cls not in self._objects:
            from flagkit.load.objects import Object

            namesakes = sum(other.__name__ == cls.__name__ for other in self._objects)
            label = f"{cls.__name__}_{namesakes + 1}" if namesakes else cls.__name__
            # Register the kind before reading the fields, which may lead back to this class.
            kind = self._objects[cls] = Object(cls, label, self._shapes.__getitem__)
            group = Group(cls, self.read_fields, self._naming)
            kind.must_exist = group.must_exist
            self._shapes[cls] = group, names.index_keys(group, {})
        return self._objects[cls]

    def check(self, root: Group, base: Any) -> None:
        """Make the checks that need every class to have been read."""
        for tagged, owner in self.kinds.tagged:
            try:
                tagged.check()
            except DeclarationError as error:
                raise DeclarationError(f"{owner.__name__}: {error}") from None
        checks.check_defaults(root, base)
        for group, _ in self._shapes.values():
            checks.check_defaults(group, NOTHING)

    def read_fields(self, group: Group) -> list[Setting | Section]:
        cls = group.cls
        checks.check_decorated(cls)
        attributes = attributes_of(cls)
        deferred = {owner: deferred_annotations(owner) for owner in {a.owner for a in attributes}}
        fields: list[Setting | Section] = []
        # A field with no options needs no check, unless it may be out of every source's reach.
        is_reachable = group.has_keys and group.naming.reads_files
        for attribute in attributes:
            annotation = attribute.hint
            if later := deferred[attribute.owner]:
                annotation = later.get(attribute.name, annotation)
            plain = is_reachable and self._plain(group, attribute, annotation)
            if plain:
                fields.append(plain)
                continue
            try:
                made = self._fields(group, attribute, annotation) if attribute.init else ()
            except Fault as fault:
                raise DeclarationError(f"{cls.__name__}.{attribute.name}: {fault}") from None
            for field in made:
                checks.check_field(field)
                if field.options.given:
                    from flagkit.declare.options import check_options

                    check_options(field)
                fields.append(field)
        checks.check_siblings(fields)
        return fields

    def _plain(self, parent: Group, attribute: Attribute, annotation: Any) -> Setting | None:
        """Most fields are of a type that was seen before, with at most some help. That is quick."""
        options = NO_OPTIONS
        if type(annotation) is ANNOTATED:
            extras = annotation.__metadata__
            options = extras[0]
            if len(extras) > 1 or type(options) is not Flag or options.given:
                return None
            annotation = annotation.__origin__
        try:
            kind = self._plain_kinds.get(annotation)
        except TypeError:  # Another package's metadata cannot be hashed.
            return None
        if kind is None or not attribute.init or attribute.name.startswith("_"):
            return None
        return Setting(parent, attribute, options, kind.optional, kind)

    def _fields(
        self, parent: Group, attribute: Attribute, annotation: Any
    ) -> Sequence[Setting | Section]:
        """Return the one field that an attribute makes, or none, or a field for each command."""
        hint = unwrap(annotation, attribute.owner, self.kinds.hooked)
        options = hint.options
        if options.skip:
            if not attribute.has_default:
                raise Fault("a skipped field keeps its default; give it one")
            return ()
        if options.command:
            from flagkit.declare.commands import read_commands

            return read_commands(parent, attribute, hint, self.kinds.hooked, self.read_fields)

        kind = self.kinds.of_field(hint, attribute.owner)
        if kind is None:
            if hint.bare in parent.enclosing_classes():
                name = hint.bare.__name__
                raise Fault(f"the section {name} contains itself; put it in a list or map")
            return (
                Section(parent, attribute, options, hint.optional, hint.bare, self.read_fields),
            )

        # A Sequence takes the class of its default, so that the two can be equal.
        if not kind.flat and getattr(hint.bare, "__origin__", None) is abc.Sequence:
            kind = kind.but(make=list) if _has_list_as_default(attribute) else kind
        elif not options.given and not self.kinds.hooked:
            bare = annotation.__origin__ if type(annotation) is ANNOTATED else annotation
            if is_self_contained(bare) and not hint.constraints:
                self._plain_kinds[bare] = kind
        return (Setting(parent, attribute, options, hint.optional, kind),)


def _has_list_as_default(attribute: Attribute) -> bool:
    try:
        return type(attribute.make_default()) is list
    except Exception:  # A load reports this, if it needs the default.
        return False
