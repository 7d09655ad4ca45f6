"""Finds a field's default: in its class, or in the default instance of its section.

To change one field of a default instance, flagkit makes a new instance from the arguments that
the old one was made of. `arguments_of` works those arguments out.
"""

from __future__ import annotations

from typing import Any

from attrs import NOTHING

from flagkit.model.attributes import (
    Arguments,
    Attribute,
    attributes_of,
    has_own_init,
    may_rewrite_fields,
    unusable_instance,
)
from flagkit.model.fields import Group, Section, Setting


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


def fault_in(group: Group, instance: Any) -> str | None:
    """Say how one of an instance's settings breaks a constraint, if any does."""
    for field in group.fields if isinstance(instance, group.cls) else ():
        value = getattr(instance, field.attribute.name)
        if isinstance(field, Section):
            fault = fault_in(field, value)
        else:
            fault = None if field.attribute.converter else field.kind.fault(value)
        if fault:
            return f"has a field {field.name} that {fault}"
    return None


def changes_its_arguments(group: Group, cls: type) -> bool:
    """Say whether an instance may hold values that were not among its arguments."""
    return group.converts or may_rewrite_fields(cls)


def arguments_of(group: Group, base: Any) -> Arguments:
    """Return the arguments that give the instance `base`. There are none if `base` is NOTHING.

    What the class works out for itself is left out, so that it is worked out again. Raises
    DeclarationError where the arguments cannot be recovered from the instance.
    """
    if base is NOTHING:
        return Arguments(group.cls)
    cls: type = type(base)
    if cls is group.cls and not changes_its_arguments(group, cls):
        return Arguments(cls, {a.name: getattr(base, a.name) for a in attributes_of(cls) if a.init})
    kept = {}
    for attribute in attributes_of(cls):
        if not attribute.init:
            continue
        if attribute.converter or attribute.takes_self:
            needs_input = attribute.converter and _must_convert_again(group, attribute, cls)
            if (needs_input or attribute.takes_self) and _is_own_default(attribute, base):
                continue
            if needs_input:
                raise unusable_instance(cls, attribute.name, "its converter would run twice")
        kept[attribute.name] = getattr(base, attribute.name)
    arguments = Arguments(cls, kept)
    if may_rewrite_fields(cls):
        from flagkit.model.post_init import Trials

        Trials(group, base, arguments).leave_out_derived()
    return arguments


def _must_convert_again(group: Group, attribute: Attribute, cls: type) -> bool:
    """A merged map is converted after the merge, and an author's `__init__` cannot be skipped."""
    merged = (f.attribute.name for f in group.fields if isinstance(f, Setting) and f.merges)
    return has_own_init(cls) or attribute.name in merged


def _is_own_default(attribute: Attribute, base: Any) -> bool:
    def make() -> Any:
        return attribute.convert(attribute.make_default(base), base)

    if not attribute.has_default:
        return False
    made = make()
    if made == getattr(base, attribute.name):
        return True
    if made != make():
        raise unusable_instance(
            type(base), attribute.name, "this field's default differs each time"
        )
    return False
