"""Writes an instance as the table that would load as that instance."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

from attrs import NOTHING

from flagkit.base import MASK
from flagkit.base.problems import DeclarationError
from flagkit.base.text import dotted
from flagkit.kinds import Kind, copy_containers
from flagkit.kinds.containers import List
from flagkit.kinds.scalars import find_unfilled_template
from flagkit.load.secrets import holds_secret
from flagkit.load.write.style import Style, Unwritable
from flagkit.load.write.values import ValueWriter, is_its_own_data
from flagkit.model import defaults
from flagkit.model.attributes import Arguments, may_rewrite_fields
from flagkit.model.fields import Command, Group, Section, Setting
from flagkit.model.sameness import same

if TYPE_CHECKING:
    from flagkit.load.objects import Object


class Writer(ValueWriter):
    """Writes any value, objects too."""

    def _write_object(self, kind: Object, value: Any) -> dict[str, Any]:
        return write_instance(kind.group, value, NOTHING, self.style)

    def _patch_object(self, kind: Object, base: Any, value: Any) -> dict[str, Any]:
        base = base if kind.holds(base) else NOTHING
        return write_instance(kind.group, value, base, self.style, merging=True)


def write_instance(
    group: Group, instance: Any, base: Any, style: Style, merging: bool = False
) -> dict[str, Any]:
    """Return the table that gives the instance, when `base` gives the defaults.

    `base` may be NOTHING. `merging` is true for an object in a merged map. There, every map is
    written as a patch.
    """
    if not style.must_load_back:
        return _for_people(group, instance, style)
    try:
        default_arguments = defaults.arguments_of(group, base)
        values = _values_that_went_in(group, instance, default_arguments, style)
    except DeclarationError:
        # This instance is a default, since the arguments of all others are on record.
        if same(instance, base):
            return {}
        raise Unwritable("the arguments of its default instance cannot be recovered") from None
    return _TableWriter(instance, values, default_arguments, style, merging).table(group)


def masked(field: Setting | Section, value: Any) -> str:
    """Return what people see in place of a private value."""
    mask = field.attribute.mask
    if mask is None or field.parent.private:
        return MASK
    try:
        return str(mask(value))
    except Exception:  # The exception could hold the value.
        return MASK


def _for_people(group: Group, instance: Any, style: Style) -> dict[str, Any]:
    """Write the fields as the program sees them. This need not load back."""
    table: dict[str, Any] = {}
    for field in group.fields:
        value = getattr(instance, field.attribute.name)
        if not field.key or (value is None and field.attribute.default is None):
            continue
        if value is not None and field.private:
            table[field.key] = masked(field, value)
        elif isinstance(field, Setting):
            table[field.key] = Writer(style).write(field.kind, value)
        elif isinstance(value, field.cls):
            table[field.key] = _for_people(field, value, style)
        else:  # The section is off, or a converter has made something else of it.
            table[field.key] = None if value is None else str(value)
    return table


def _values_that_went_in(
    group: Group, instance: Any, default_arguments: Arguments, style: Style
) -> dict[str, Any]:
    """Return the value to write for each attribute, before any converter or post-init changed it.

    An attribute is missing where it is best left to its default.
    """
    final = {f.attribute.name: getattr(instance, f.attribute.name) for f in group.fields}
    if not defaults.changes_its_arguments(group, type(instance)):
        return final
    if not style.is_for_file and _is_made_of(group, instance, final):
        return final
    arguments: Arguments
    if style.built and id(instance) in style.built:
        _, arguments = style.built[id(instance)]
    else:
        arguments = defaults.arguments_of(group, instance)

    rewrites = may_rewrite_fields(type(instance))
    values = {}
    for field in group.fields:
        attribute, name = field.attribute, field.attribute.name
        if isinstance(field, Setting) and not field.has_secret and holds_secret(final[name]):
            style.left_out.append(field.path)  # The author's code made a Secret of what went in.
        elif name in arguments.given:
            value = arguments.given[name]
            if _holds(field, value) or not attribute.converter:
                values[name] = value
            elif not rewrites and _converts_to_itself(field, final[name], instance):
                values[name] = final[name]  # The default is of another type, as "5s" is.
        elif name in arguments.kept:
            value = arguments.kept[name]
            if _converts_to_itself(field, value, instance):
                values[name] = value
            elif not _is_default(field, value, default_arguments, instance):
                raise Unwritable(f"the converter of {field.name} would run twice")
    return values


def _is_made_of(group: Group, instance: Any, values: dict[str, Any]) -> bool:
    """Say whether the class gives the instance again, when it gets the instance's own values."""
    arguments = Arguments(type(instance))
    arguments.given = copy_containers(values)
    try:
        again = arguments.construct()
    except Exception:
        return False
    for field in group.fields:
        value = values[field.attribute.name]
        if not (_holds(field, value) and same(getattr(again, field.attribute.name), value)):
            return False
    return True


def _holds(field: Setting | Section, value: Any) -> bool:
    if value is None:
        return field.optional
    return field.kind.holds(value) if isinstance(field, Setting) else isinstance(value, field.cls)


def _converts_to_itself(field: Setting | Section, value: Any, instance: Any) -> bool:
    if not field.attribute.converter:
        return True
    try:
        return _holds(field, value) and same(field.attribute.convert(value, instance), value)
    except Exception:
        return False


def _is_default(
    field: Setting | Section, value: Any, default_arguments: Arguments, instance: Any
) -> bool:
    """Say whether the field would get this converted value if the table left it out."""
    default = defaults.default_of(field, default_arguments, instance)
    if default is not NOTHING and field.attribute.name not in default_arguments.kept:
        default = field.attribute.convert(default, instance)
    return same(value, default)


class _TableWriter:
    """Writes one instance.

    `default_arguments` has the values of its default instance, if it has one.
    """

    def __init__(
        self,
        instance: Any,
        values: dict[str, Any],
        default_arguments: Arguments,
        style: Style,
        merging: bool,
    ) -> None:
        self.instance = instance
        self.values = values
        self.default_arguments = default_arguments
        self.style = style
        self.merging = merging
        self.writer = Writer(style)

    def table(self, group: Group) -> dict[str, Any]:
        table: dict[Any, Any] = {}
        for field in group.fields:
            value = self.values.get(field.attribute.name, NOTHING)
            is_for_server = field.key and not self.style.is_for_file
            if is_for_server and isinstance(field, Setting) and is_its_own_data(field.kind, value):
                table[field.key] = value
                continue
            if value is NOTHING or (isinstance(field, Command) and not field.holds(value)):
                continue
            try:
                data = self._field(field, value)
            except Unwritable as error:
                if not same(value, self._default(field)):
                    raise Unwritable(error.reason, dotted(field.name, error.path)) from None
            else:
                if field.key and data is not NOTHING:
                    table[field.key] = data
        return table

    def _field(self, field: Setting | Section, value: Any) -> Any:
        """Return the field's data, or NOTHING to leave it out."""
        is_for_file = self.style.is_for_file
        if field.key is None or (field.private and is_for_file):
            return self._leave_out(field, value)
        if is_for_file and self._would_only_warn(field, value):
            return NOTHING
        if value is None:
            needs_null = self.style.nulls or not self._is_none_anyway(field)
            return None if needs_null else NOTHING
        if isinstance(field, Section):
            return self._section(field, value)
        return self._setting(field, value)

    def _setting(self, setting: Setting, value: Any) -> Any:
        kind = setting.kind
        is_patch = setting.merges or (self.merging and kind.is_table)
        holds_no_object = kind.flat or (kind.has_short_form and not is_patch)
        if holds_no_object and not self.style.is_for_file:  # Nothing is private, or left out.
            return self.writer.write(kind, value)
        # A style of its own collects what is left out of this setting, and what is private in it.
        style = self.style.with_nothing_collected()
        if not style.is_for_file and _holds_list(kind):
            style.nulls = False  # A patch replaces a list whole, so no null in it clears anything.
        if is_patch:
            data = Writer(style).patch(kind, self._default(setting), value)
        else:
            data = Writer(style).write(kind, value)

        for inner in style.left_out:
            self.style.left_out.append(dotted(f"{setting.path}[]", inner))
        if style.private_parts:
            return self._leave_out(setting, value)
        if style.is_for_file and self._is_template_by_default(setting, value, data):
            return NOTHING
        return data

    def _is_template_by_default(self, setting: Setting, value: Any, data: Any) -> bool:
        """A default may hold what looks like an unfilled template. A file may not."""
        if not isinstance(data, str) or setting.options.verbatim:
            return False
        return bool(find_unfilled_template(data)) and same(value, self._default(setting))

    def _section(self, section: Section, value: Any) -> dict[str, Any]:
        if not isinstance(value, section.cls):
            raise Unwritable(f"its value is not a {section.cls.__name__}")
        default = self._default(section)
        base = default if section.holds(default) else NOTHING
        table = write_instance(section, value, base, self.style, self.merging)
        # In a file, only a setting switches an optional section on, or makes it win its exclusive
        # group. If no other setting is written, the nulls have to be.
        would_be_off = default is None and self.style.is_for_file and not _sets_something(table)
        if would_be_off and not self.style.nulls:
            with_nulls = copy.copy(self.style)
            with_nulls.nulls = True
            table = write_instance(section, value, base, with_nulls, self.merging)
        return table

    def _default(self, field: Setting | Section) -> Any:
        return defaults.default_of(field, self.default_arguments, self.instance)

    def _leave_out(self, field: Setting | Section, value: Any) -> Any:
        if value is not None or not self._is_none_anyway(field):
            self.style.left_out.append(field.path)
        return NOTHING

    def _would_only_warn(self, field: Setting | Section, value: Any) -> bool:
        """A deprecated field at its default is left out, unless it may switch its section on."""
        if not field.deprecated or field.options.exclusive:
            return False
        if any(outer.optional for outer in field.lineage() if outer is not field):
            return False
        return same(value, self._default(field))

    def _is_none_anyway(self, field: Setting | Section) -> bool:
        """Say whether the field would load as None, if the table left it out."""
        if self.style.absent_is_none and field.optional and not self.merging:
            return True
        for rival in field.rivals():
            is_written = rival.key and not (rival.private and self.style.is_for_file)
            value = self.values.get(rival.attribute.name)
            if is_written and value is not None and value is not False:
                return True  # The rival switches this field off.
        return self._default(field) is None


def _holds_list(kind: Kind) -> bool:
    """Say whether the kind is a list, or a map that leads to one."""
    return isinstance(kind, List) or (kind.is_map and any(map(_holds_list, kind.parts())))


def _sets_something(table: dict[str, Any]) -> bool:
    return any(not isinstance(item, dict) or _sets_something(item) for item in table.values())
