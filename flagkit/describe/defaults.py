"""Finds the default that each field has on every machine, without starting the program."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from attrs import NOTHING

from flagkit.base.problems import DeclarationError
from flagkit.describe.machine import is_constant
from flagkit.kinds import kinds_within
from flagkit.model import Program
from flagkit.model.attributes import Arguments, Attribute
from flagkit.model.defaults import arguments_of, default_of
from flagkit.model.fields import Command, Field, Group, Section, Setting
from flagkit.model.sameness import same

if TYPE_CHECKING:
    from flagkit.load.objects import Object

COMPUTED = object()  # This stands for a default that is known only when the program starts.


def objects_in(settings: Iterable[Setting]) -> dict[str, Object]:
    """Return the objects that these settings hold, at any depth, by their labels."""
    objects = {}
    for outer in dict.fromkeys(setting.kind for setting in settings if not setting.kind.flat):
        for kind in kinds_within(outer):
            if kind.label:
                objects[kind.label] = cast("Object", kind)
    return objects


class Defaults:
    """The default of each field of a program, and of each field of the objects that it holds."""

    def __init__(self, program: Program, objects: Iterable[Object]) -> None:
        object_groups = [kind.group for kind in objects]
        self.classes: set[type] = set()  # These are all the program's own attrs classes.
        for group in [program.root, *object_groups]:
            self.classes.add(group.cls)
            self.classes.update(field.cls for field in group.walk() if isinstance(field, Section))

        self._tables = {table.command: table for table in program.flags.walk()}
        self._values: dict[Field, Any] = {}
        self._find_all(program.root, program.options.defaults)
        for group in object_groups:
            self._find_all(group, NOTHING)

    def of(self, field: Field) -> Any:
        """Return a value, COMPUTED, or NOTHING.

        NOTHING means that a setting is required, or that a section has no default instance.
        """
        return self._values[field]

    def is_default_command(self, command: Command) -> bool:
        return self._tables[command.parent.command].default is self._tables[command]

    def needs_command(self, group: Group) -> bool:
        """Say whether one of a group's commands must be named."""
        return self._tables[group.command].needs_command

    def _find_all(self, group: Group, instance: Any) -> None:
        """`instance` is the group's default instance, or NOTHING, or COMPUTED."""
        arguments = _arguments_if_known(group, instance)
        for field in group.fields:
            try:
                value = COMPUTED if arguments is None else self._find(field, arguments, instance)
            except Exception:  # Help has to work even where the program's own start would not.
                value = COMPUTED
            if isinstance(field, Command) and value is not COMPUTED and not field.holds(value):
                value = NOTHING  # The default is another command.
            self._values[field] = value
            if isinstance(field, Section):
                self._find_all(field, NOTHING if value is None else value)

    def _find(self, field: Setting | Section, arguments: Arguments, instance: Any) -> Any:
        """`arguments` are those that `instance`, the default around the field, was made of."""
        attribute = field.attribute
        is_given = attribute.name in arguments.kept
        if is_given and field.has_plain_default:
            return arguments.kept[attribute.name]
        if not is_given and not attribute.has_default:
            return field.kind.implied_default() if isinstance(field, Setting) else NOTHING

        depends_on_other_fields = attribute.takes_self and not is_given
        if depends_on_other_fields or not self._has_constant_code(attribute):
            if isinstance(field, Command) and not self.is_default_command(field):
                return NOTHING
            return COMPUTED

        value = default_of(field, arguments)
        if not is_given and _is_set_by_post_init(attribute, value, instance):
            return COMPUTED
        if isinstance(field, Section):
            return value
        if not is_given and not field.kind.holds(value):
            value = attribute.convert(value, None)
        if value and not field.kind.flat and not self._has_constant_objects(field):
            return COMPUTED
        return value

    def _has_constant_code(self, attribute: Attribute) -> bool:
        for code in (attribute.factory, attribute.converter):
            if code is not None and not is_constant(code, self.classes):
                return False
        return True

    def _has_constant_objects(self, setting: Setting) -> bool:
        """An object in a default may have got some of its own fields from the machine."""
        for kind in objects_in([setting]).values():
            if not all(self._has_constant_code(field.attribute) for field in kind.group.walk()):
                return False
        return True


def _arguments_if_known(group: Group, instance: Any) -> Arguments | None:
    if instance is COMPUTED:
        return None
    try:
        return arguments_of(group, instance)
    except DeclarationError:  # A factory made this instance, and it cannot be taken apart.
        return None


def _is_set_by_post_init(attribute: Attribute, default: Any, instance: Any) -> bool:
    """Say whether an instance that was given no value for a field holds another than its default.

    A converter changes the value too, so nothing can be told of a field that has one.
    """
    if instance is NOTHING or default is NOTHING or attribute.converter:
        return False
    return not same(default, getattr(instance, attribute.name))
