"""Catches an author's mistakes in names and defaults, before any input is read."""

from __future__ import annotations

import re
import sys
from typing import Any

from attrs import NOTHING

from flagkit.base.problems import DeclarationError
from flagkit.model.attributes import attributes_of, is_attrs_class, is_decorated
from flagkit.model.defaults import arguments_of, changes_its_arguments
from flagkit.model.fields import Command, Group, Section, Setting
from flagkit.model.flag import Flag


class Fault(Exception):
    """A mistake in a field, with its remedy. The code that catches it adds the field's name."""


def check_attrs_class(cls: object) -> None:
    if not is_attrs_class(cls):
        name = getattr(cls, "__name__", type(cls).__name__)
        raise DeclarationError(f"{name}: not an attrs class; pass one made with @attrs.frozen")


def check_decorated(cls: type) -> None:
    """attrs does not see the fields of a subclass that lacks the decorator."""
    for base in cls.__mro__[:-1]:
        if is_decorated(base) or not is_attrs_class(base):
            continue
        added = [name for name, hint in _annotations(base).items() if "ClassVar" not in str(hint)]
        for name in added + [a.name for a in attributes_of(base) if a.name in vars(base)]:
            raise DeclarationError(
                f"{base.__name__}.{name}: attrs does not see this field; "
                f"decorate {base.__name__} with @attrs.frozen or @attrs.define"
            )


def _annotations(cls: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(cls, format=annotationlib.Format.STRING)
    return dict(vars(cls).get("__annotations__", {}))


def check_field(field: Setting | Section) -> None:
    if not (field.name.isidentifier() or re.fullmatch(r"\w[\w-]*", field.name)):
        raise field.error(f"{field.name!r} cannot be a name; use letters, digits, _ and -")
    if not (field.key and field.parent.naming.reads_files) and isinstance(field, Setting):
        _check_reachable(field)


def _check_reachable(setting: Setting) -> None:
    sections = (field for field in setting.lineage() if not isinstance(field, Command))
    has_default = any(field.attribute.has_default for field in sections)
    if not (has_default or setting.variable or setting.usable_flag):
        raise setting.error("it is required, but no source can set it; give it a default")


def check_siblings(fields: list[Setting | Section]) -> None:
    commands = [field for field in fields if type(field) is Command]
    for command in commands:
        if command.attribute is not commands[0].attribute:
            raise command.error("a class has at most one command field; nest the commands instead")
    members = [field for field in fields if field.in_exclusive_group and field.options.exclusive]
    for field in members:
        group = field.options.exclusive
        if sum(other.options.exclusive == group for other in members) == 1:
            raise field.error(f"no sibling is in the exclusive group {group!r}; check its spelling")


def check_defaults(group: Group, base: Any) -> None:
    """`base` is the instance that gives this group its defaults, or NOTHING."""
    if base is not NOTHING and (
        type(base) is not group.cls or changes_its_arguments(group, group.cls)
    ):
        arguments_of(group, base)  # This raises if one field of the instance cannot be changed.
    set_by_default: dict[str, str] = {}  # The member of each exclusive group that is set.
    for field in group.fields:
        attribute = field.attribute
        default = attribute.default if base is NOTHING else getattr(base, attribute.name)
        if type(field) is Setting and not field.options.given:
            kind = field.kind
            if type(default) is kind.cls and not kind.constraints:
                continue  # This is by far the most common case, and nothing can be wrong with it.
        is_none = default is None and field.optional
        if not (default is NOTHING or is_none or isinstance(field, Command)):
            _check_default(field, default, is_converted=base is not NOTHING)
            name = field.options.exclusive
            if name and default is not False:
                other = set_by_default.setdefault(name, field.path)
                if other != field.path:
                    raise field.error(f"it and {other} are exclusive; default one to None")
        if isinstance(field, Section):
            check_defaults(field, default if field.holds(default) else NOTHING)


def _check_default(field: Setting | Section, default: Any, is_converted: bool) -> None:
    if type(default) is Flag:
        raise field.error("a Flag is not a default; write name: Annotated[type, Flag(...)] = value")
    if field.attribute.converter:
        # The converter may take or give another type. Constraints are on what goes into it.
        if isinstance(field, Section) or is_converted:
            return
    elif default is None:
        raise field.error("its default is None, but its type is not; declare it as X | None")
    elif isinstance(field, Section):
        if not isinstance(default, field.cls):
            name = field.cls.__name__
            raise field.error(f"its default is not a {name}; write attrs.Factory({name})")
        return
    elif not field.kind.holds(default):
        found = type(default).__name__
        raise field.error(f"its default, of type {found}, is not a valid {field.kind.name}")
    if fault := field.kind.fault(default):
        raise field.error(f"its default {fault}")
    if field.merges:
        field.kind.check_patchable(default)
