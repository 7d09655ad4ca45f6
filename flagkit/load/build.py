"""The last step: builds the author's instance from the winners and the defaults."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from attrs import NOTHING

from flagkit.base.disk import Unseen
from flagkit.base.location import FAILED, Failed, Location
from flagkit.base.text import dotted, listing, quote
from flagkit.kinds import copy_containers
from flagkit.load.parse import PATCHED, SWITCHED_ON, USE_DEFAULT, Layer
from flagkit.load.precedence import Winner, Winners, choose
from flagkit.model import defaults
from flagkit.model.attributes import (
    Arguments,
    Attribute,
    attributes_of,
    before_post_init,
    construct,
    failures,
    has_own_init,
    same,
    unusable_instance,
)
from flagkit.model.fields import Command, Field, Group, Section, Setting


def load_layers(
    root: Group,
    base: Any,
    layers: Sequence[Layer],
    location: Location,
    merging: bool = False,
    commands: Sequence[Command | Failed] = (),
) -> tuple[Any | Failed, Winners]:
    """Make one instance from parsed layers. The program's class and every object come this way.

    `base` is the instance that gives the defaults, or NOTHING. `location` is that of the object,
    and is empty for a program. `merging` is true for an object in a merged map. There, a null also
    deletes the value in `base`. `commands` are those that run.
    """
    winners = choose(layers)
    may_be_set = {setting for layer in layers for setting in layer.may_set}
    return _Builder(winners, may_be_set, location, merging, commands).instance(root, base), winners


class _Builder:
    """`may_be_set` has the settings that a source might set, if that source cannot be read."""

    def __init__(
        self,
        winners: Winners,
        may_be_set: set[Setting],
        location: Location,
        merging: bool,
        commands: Sequence[Command | Failed],
    ) -> None:
        self.winners = winners
        self.may_be_set = may_be_set
        self.location = location
        self.context = location.context
        self.merging = merging
        self.commands = commands
        self.paths_expanded = 0
        self.touched: set[Group] = set()  # The sections in which some setting is given.
        for field, winner in winners.items():
            outer = (
                field
                if winner.value is SWITCHED_ON and isinstance(field, Section)
                else field.parent
            )
            while winner.value is not USE_DEFAULT and outer not in self.touched:
                self.touched.add(outer)
                outer = outer.parent if isinstance(outer, Section) else outer

    def instance(self, group: Group, base: Any) -> Any | Failed:
        arguments = defaults.arguments_of(group, base)
        if self.commands or len(attributes_of(arguments.cls)) > len(group.fields):
            self._keep_skipped_fields(group, arguments)
        winners, given, kept = self.winners, arguments.given, arguments.kept
        for field in group.fields:
            winner, name = winners.get(field), field.attribute.name
            if winner is None and field.has_plain_default and not self.may_be_set:
                if name not in kept:
                    given[name] = field.attribute.default
                continue
            if self.merging and winner and winner.value is USE_DEFAULT:
                kept.pop(name, None)
            if isinstance(field, Setting):
                if winner is None or winner.value is USE_DEFAULT:
                    self._unset_setting(field, arguments)
                elif winner.value is PATCHED:
                    self._merged_setting(field, winner, arguments)
                else:
                    arguments.give(name, winner.value)
                if field.must_exist:
                    self._check_paths(field, winner, arguments)
            elif isinstance(field, Command):
                self._command(field, arguments)
            else:
                self._section(field, arguments)
        return self._construct(group, arguments)

    def _command(self, command: Command, arguments: Arguments) -> None:
        """The members share one attribute. If none of them runs, it keeps its default, None."""
        if command in self.commands:
            default = self._default(command, arguments)
            base = default if command.holds(default) else NOTHING
            value = FAILED if default is FAILED else self.instance(command, base)
            arguments.give(command.attribute.name, value)
        elif FAILED in self.commands and command.attribute.name not in arguments.given:
            arguments.give(command.attribute.name, FAILED)

    def _check_paths(self, field: Setting, winner: Winner | None, arguments: Arguments) -> None:
        name, disk = field.attribute.name, self.context.disk
        value = arguments.given.get(name, arguments.kept.get(name))
        is_set = winner is not None and winner.value is not USE_DEFAULT
        location = winner.location if winner and is_set else self._at(field)
        for path in field.kind.paths_in(value):
            found = disk.exists(str(path)) if disk else True
            shown = "the path" if field.private else location.show(str(path))
            if isinstance(found, Unseen):
                location.leave_unchecked(f"{shown} {found.reason}")
            elif not found:
                location.fail(f"{'' if is_set else 'its default '}{shown} does not exist")
                arguments.give(name, FAILED)

    def _merged_setting(self, setting: Setting, winner: Winner, arguments: Arguments) -> None:
        value = self._default(setting, arguments) if winner.over_default else NOTHING
        if value is not FAILED:
            base = setting.kind.fresh(value, self._expand)
            value = setting.kind.apply(base, winner.patches, winner.location)
        arguments.give(setting.attribute.name, value)

    # Defaults

    def _section(self, section: Section, arguments: Arguments) -> None:
        name, winner = section.attribute.name, self.winners.get(section)
        if section not in self.touched and winner and winner.value is None:
            return arguments.give(name, None)
        default = self._default(section, arguments)
        base = default if isinstance(default, section.cls) else NOTHING
        if default is FAILED:
            return arguments.give(name, FAILED)
        has_paths_to_check = section.must_exist and base is not NOTHING
        if section in self.touched or default is NOTHING or has_paths_to_check:
            return arguments.give(name, self.instance(section, base))
        if self.may_be_set and not self.may_be_set.isdisjoint(section.settings()):
            return arguments.give(name, FAILED)

        paths_expanded = self.paths_expanded
        copied = section.fresh(default, self._expand)
        if self.paths_expanded > paths_expanded:
            # Build it again, so that what the class derives from that path is right too.
            return arguments.give(name, self.instance(section, base))
        fault = defaults.fault_in(section, copied) if section.attribute.factory else None
        return self._use_default(section, copied, fault, arguments)

    def _unset_setting(self, setting: Setting, arguments: Arguments) -> None:
        attribute, kind = setting.attribute, setting.kind
        if setting in self.may_be_set:
            return arguments.give(attribute.name, FAILED)
        if attribute.takes_self and kind.flat and not (kind.constraints or kind.is_path):
            return None  # There is nothing to check or to expand, so leave it to attrs.
        default = self._default(setting, arguments)
        if default is NOTHING and (default := kind.implied_default()) is NOTHING:
            keys = (f"the key {key}" for key in setting.usable_keys)
            ways = filter(None, [setting.usable_flag, *setting.usable_variables, *keys])
            advice = "" if self.context.is_resource else f"; set {listing(ways)}"
            default = self._at(setting).fail(f"required, but not set{advice}")
        if default is FAILED:
            return arguments.give(attribute.name, FAILED)
        # A plain default was checked when it was declared. What a factory made is known only now.
        is_checked = default is attribute.default or attribute.converter
        fault = None if is_checked else kind.fault(default)
        return self._use_default(setting, kind.fresh(default, self._expand), fault, arguments)

    def _use_default(
        self, field: Field, value: Any, fault: str | None, arguments: Arguments
    ) -> None:
        name = field.attribute.name
        if fault:
            arguments.give(name, self._at(field).fail(f"its default {fault}; give it a value"))
        elif name in arguments.kept:
            arguments.kept[name] = value
        else:
            arguments.given[name] = value
            arguments.from_self_factory += [name] * field.attribute.takes_self

    def _default(self, field: Setting | Section, arguments: Arguments) -> Any | Failed:
        """Return the field's default, or NOTHING. This may run the author's factory."""
        attribute = field.attribute
        if attribute.name in arguments.kept:
            return arguments.kept[attribute.name]
        if not attribute.factory or (isinstance(field, Section) and not field.has_default_instance):
            return attribute.default
        try:
            if not attribute.takes_self:
                return self._factory_result(attribute, field.path)
            so_far = before_post_init(arguments, until=attribute.name)
            return FAILED if so_far is FAILED else attribute.make_default(so_far)
        except Exception as error:
            return self._report(error, field, field.parent, arguments)

    def _factory_result(self, attribute: Attribute, path: str) -> Any:
        """Run a factory, unless an earlier load did.

        A value such as a UUID must survive a reload.
        """
        path = dotted(self.location.path, path)
        results, earlier = (
            self.context.made.factory_results,
            self.context.made.earlier_factory_results,
        )
        # Two entries of a map may have one path, since a path shortens or hides its keys.
        if path in earlier and path not in results:
            results[path] = earlier[path]
            return earlier[path]
        result = attribute.make_default()
        results.setdefault(path, result)
        return result

    def _keep_skipped_fields(self, group: Group, arguments: Arguments) -> None:
        """A skipped field is not a setting, but its factory's result is kept at a reload too."""
        names = {field.attribute.name for field in group.fields} | arguments.kept.keys()
        for attribute in () if has_own_init(arguments.cls) else attributes_of(arguments.cls):
            is_made = attribute.init and attribute.factory and not attribute.takes_self
            if is_made and attribute.name not in names:
                try:
                    result = self._factory_result(attribute, dotted(group.path, attribute.name))
                except Exception as error:
                    result = self._report(error, None, group, arguments)
                arguments.give(attribute.name, copy_containers(result))

    def _expand(self, path: str) -> str:
        expanded = self.context.disk.expand(path) if self.context.disk else path
        self.paths_expanded += expanded != path
        return expanded

    # The instance, or the reasons why there is none

    def _construct(self, group: Group, arguments: Arguments) -> Any | Failed:
        error = None
        if arguments.are_complete():
            record = _record(group, arguments)
            try:
                instance = construct(arguments)
            except Exception as raised:
                error = raised
            else:
                if record:
                    _check_not_changed_twice(instance, record)
                    self.context.made.arguments[id(instance)] = instance, record
                return instance

        # `__init__` stops at the first failure, and does not say which field failed. Run the
        # converters and validators again, to find every field that fails.
        fields = {field.attribute.name: field for field in group.fields}
        found = list(failures(arguments))
        for name, failure in found:
            self._report(failure, fields.get(name), group, arguments)
        if error and not found:
            self._report(error, None, group, arguments)
        return FAILED

    def _report(
        self, error: Exception, field: Setting | Section | None, group: Group, arguments: Arguments
    ) -> Failed:
        """Record an exception from the author's factory, converter, validator or post-init."""
        from flagkit.load.secrets import note_secrets
        from flagkit.load.write import text_of

        private = group.private or self.location.private
        note_secrets(group, arguments, private, self.context.report.secrets)
        if not isinstance(error, (ValueError, TypeError)) and not self.context.report.secrets:
            raise error  # This is a bug in the program, and its traceback can hold no secret.
        message = self.context.report.explain(error)

        winner = self.winners.get(field) if field else None
        if not (winner and isinstance(field, Setting)):
            location = self._at(field or (group if isinstance(group, Section) else None))
            return location.fail(
                message if location.key else f"{arguments.cls.__name__}: {message}"
            )
        location = winner.location
        if field.kind.flat and not location.private and winner.value is not USE_DEFAULT:
            came = quote(text_of(field.kind, winner.value))
            message += "" if came[1:-1] in message else f" (got {came})"
        return location.at(location.path, location.key or location.path).fail(message)

    def _at(self, field: Field | None) -> Location:
        """Return a location for a field that no source set, or for the root."""
        outer = self.location
        path = dotted(outer.path, field.path if field else "")
        key = (field and field.full_key) or ""
        return outer.at(path, dotted(outer.key or outer.path, key) if outer.path else path)


def _record(group: Group, arguments: Arguments) -> Arguments | None:
    """Copy the arguments, if the class may change them. A dump has to write what went in."""
    if not defaults.changes_its_arguments(group, arguments.cls):
        return None
    record = Arguments(arguments.cls, copy_containers(arguments.kept))
    given = {
        name: value
        for name, value in arguments.given.items()
        if name not in arguments.from_self_factory
    }
    record.given, record.uncertain = copy_containers(given), arguments.uncertain
    return record


def _check_not_changed_twice(instance: Any, arguments: Arguments) -> None:
    for name in arguments.uncertain:
        if name in arguments.kept and not same(getattr(instance, name), arguments.kept[name]):
            why = "its post-init may have changed this field twice"
            raise unusable_instance(arguments.cls, name, why)
