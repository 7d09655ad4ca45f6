"""The rules for default instances, such as the `Db(port=1)` in `db: Db = Db(port=1)`.

A field's default is in the default instance around it, if there is one, and otherwise in its class.
To change one field of a default instance, flagkit makes a new instance from the arguments that
the old one was made of. `arguments_of` works those arguments out. For a class with converters or a
post-init it asks recovering.py, which raises DeclarationError where it cannot be sure of them.
"""

from __future__ import annotations

from typing import Any

from attrs import NOTHING

from flagkit.kinds import copy_containers
from flagkit.model.attributes import (
    Arguments,
    attributes_of,
    may_rewrite_fields,
)
from flagkit.model.fields import Command, Group, Section, Setting


def default_of(field: Setting | Section, outer: Arguments, instance: object = NOTHING) -> Any:
    """Return the default, or NOTHING. A section that only has its class's defaults has NOTHING.

    `outer` has the values of the default instance around the field, and `instance` is for a
    `takes_self` factory.
    """
    if field.attribute.name in outer.kept:
        return outer.kept[field.attribute.name]
    if isinstance(field, Section) and not field.has_default_instance:
        return NOTHING
    return field.attribute.make_default(instance)


def default_command(command: Command, base: Any) -> Any:
    """Return the default of a command field: an instance, a class, None or NOTHING.

    `base` is the default instance around the field, or NOTHING.
    """
    attribute = command.attribute
    if base is not NOTHING:
        return getattr(base, attribute.name)
    if attribute.takes_self:  # The command must be known before any setting is read.
        raise command.error("the default command cannot depend on settings; drop takes_self")
    if isinstance(attribute.factory, type):
        return attribute.factory
    return attribute.make_default()


def base_for(section: Section, default: Any) -> Any:
    """Return the instance that gives a section's fields their defaults, or NOTHING."""
    return default if section.holds(default) else NOTHING


def fault_in(group: Group, instance: Any) -> str | None:
    """Say how one of an instance's settings breaks a constraint, if any does."""
    if not isinstance(instance, group.cls):
        return None
    for field in group.fields:
        value = getattr(instance, field.attribute.name)
        if isinstance(field, Section):
            fault = fault_in(field, value)
        elif field.attribute.converter:
            continue  # Constraints are on what goes into a converter, and that is not known.
        else:
            fault = field.kind.fault(value)
        if fault:
            return f"has a field {field.name} that {fault}"
    return None


def changes_its_arguments(group: Group, cls: type) -> bool:
    """Say whether an instance may hold values that were not among its arguments."""
    return group.changes_arguments or (cls is not group.cls and may_rewrite_fields(cls))


def arguments_of(group: Group, base: Any) -> Arguments:
    """Return the arguments that give the instance `base`. There are none if `base` is NOTHING.

    What the class works out for itself is left out, so that it is worked out again. Raises
    DeclarationError where the arguments cannot be recovered from the instance.
    """
    if base is NOTHING:
        return Arguments(group.cls)
    cls: type = type(base)
    if cls is group.cls and not group.changes_arguments:
        return Arguments(cls, {a.name: getattr(base, a.name) for a in attributes_of(cls) if a.init})

    from flagkit.model.recovering import recover_arguments

    return recover_arguments(group, base)


def check_usable(group: Group, base: Any) -> None:
    """Raise DeclarationError now, if a load could not change one field of the instance `base`."""
    if base is NOTHING:
        return
    if type(base) is not group.cls or group.changes_arguments:
        arguments_of(group, base)


def record_of(group: Group, arguments: Arguments) -> Arguments | None:
    """Copy the arguments, if the class may change them. A dump has to write what went in."""
    if not changes_its_arguments(group, arguments.cls):
        return None
    given = {
        name: value
        for name, value in arguments.given.items()
        if name not in arguments.from_self_factory
    }
    record = Arguments(arguments.cls, copy_containers(arguments.kept))
    record.given = copy_containers(given)
    return record
