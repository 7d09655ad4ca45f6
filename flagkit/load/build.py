"""The last step: builds the author's instance from the winners and the defaults."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from attrs import NOTHING

from flagkit.base.disk import Unseen
from flagkit.base.location import FAILED, Failed, Location
from flagkit.base.text import dotted, listing
from flagkit.kinds import copy_containers
from flagkit.load.parse import PATCHED, SWITCHED_ON, USE_DEFAULT, Candidate, Winners
from flagkit.model import defaults
from flagkit.model.attributes import Arguments, Attribute, attributes_of, has_own_init
from flagkit.model.fields import Command, Field, Group, Section, Setting

if TYPE_CHECKING:
    from flagkit.load.author_errors import AuthorErrors


def value_when_unset(setting: Setting, kept: dict[str, Any], location: Location) -> Any | Failed:
    """Return the argument for a setting that no source sets. `kept` is as in `Arguments`."""
    arguments = Arguments(setting.parent.cls, dict(kept))
    Builder({}, set(), location, False, ()).unset_argument(setting, arguments)
    return (arguments.kept | arguments.given)[setting.attribute.name]


def is_left_to_attrs(setting: Setting) -> bool:
    """Say whether its default comes from other fields, and has nothing to check or to expand."""
    kind = setting.kind
    return setting.attribute.takes_self and kind.flat and not (kind.constraints or kind.is_path)


def _groups_with_input(winners: Winners) -> set[Group]:
    """Return each group in which a source sets something, at any depth."""
    groups: set[Group] = set()
    for field, winner in winners.items():
        if winner.value is USE_DEFAULT:
            continue
        group = field.parent
        if winner.value is SWITCHED_ON and isinstance(field, Section):
            group = field
        while group not in groups:
            groups.add(group)
            if isinstance(group, Section):
                group = group.parent
    return groups


class Builder:
    """Finds each field's value, and makes the instances from the innermost section outwards.

    The methods that end in `_argument` put one field's value, or FAILED, into the `Arguments`.
    `may_be_set` has the settings that a source might set, if that source cannot be read.
    """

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
        self.groups_with_input = _groups_with_input(winners)

    def instance(self, group: Group, base: Any) -> Any | Failed:
        arguments = defaults.arguments_of(group, base)
        self._keep_skipped_fields(group, arguments)
        for field in group.fields:
            winner = self.winners.get(field)
            if winner is None and field.has_plain_default and field not in self.may_be_set:
                if field.attribute.name not in arguments.kept:
                    arguments.given[field.attribute.name] = field.attribute.default
                continue
            if self.merging and winner and winner.value is USE_DEFAULT:
                arguments.kept.pop(field.attribute.name, None)
            if isinstance(field, Setting):
                self._setting_argument(field, winner, arguments)
            elif isinstance(field, Command):
                self._command_argument(field, arguments)
            else:
                self._section_argument(field, winner, arguments)
        return self._construct(group, arguments)

    # Settings

    def _setting_argument(
        self, setting: Setting, winner: Candidate | None, arguments: Arguments
    ) -> None:
        if winner is None or winner.value is USE_DEFAULT:
            self.unset_argument(setting, arguments)
        elif winner.value is PATCHED:
            self._merged_argument(setting, winner, arguments)
        else:
            arguments.give(setting.attribute.name, winner.value)
        if setting.must_exist:
            self._check_paths(setting, winner, arguments)

    def unset_argument(self, setting: Setting, arguments: Arguments) -> None:
        attribute, kind = setting.attribute, setting.kind
        if setting in self.may_be_set:
            has_default = attribute.has_default or attribute.name in arguments.kept
            if not has_default and kind.implied_default() is NOTHING:
                self.context.report.assumed_set.append(setting.path)
            arguments.give(attribute.name, FAILED)
            return
        if is_left_to_attrs(setting):
            return

        default = self._default(setting, arguments)
        if default is NOTHING:
            default = kind.implied_default()
        if default is NOTHING:
            default = self._report_required(setting)
        if default is FAILED:
            arguments.give(attribute.name, FAILED)
            return
        # A plain default was checked when it was declared. What a factory made is known only now.
        is_checked = default is attribute.default or attribute.converter
        fault = None if is_checked else kind.fault(default)
        self._use_default(setting, kind.fresh(default, self._expand), fault, arguments)

    def _report_required(self, setting: Setting) -> Failed:
        message = "required, but not set"
        if self.context.dialect.names_sources:
            ways = [setting.usable_flag] if setting.usable_flag else []
            ways += setting.usable_variables
            ways += [f"the key {key}" for key in setting.usable_keys]
            message += f"; set {listing(ways)}"
        return self._location_of(setting).fail(message)

    def _merged_argument(self, setting: Setting, winner: Candidate, arguments: Arguments) -> None:
        value = self._default(setting, arguments) if winner.over_default else NOTHING
        if value is not FAILED:
            base = setting.kind.fresh(value, self._expand)
            value = setting.kind.apply(base, winner.patches, winner.location)
        arguments.give(setting.attribute.name, value)

    def _check_paths(
        self, setting: Setting, winner: Candidate | None, arguments: Arguments
    ) -> None:
        """Report each path in the setting's value that must exist and does not."""
        disk = self.context.disk
        if not disk:
            return
        name = setting.attribute.name
        value = arguments.given.get(name, arguments.kept.get(name))
        if winner and winner.value is not USE_DEFAULT:
            location, opening = winner.location, ""
        else:
            location, opening = self._location_of(setting), "its default "
        for path in setting.kind.paths_in(value):
            found = disk.exists(str(path))
            shown = "the path" if setting.private else location.show(str(path))
            if isinstance(found, Unseen):
                location.leave_unchecked(f"{shown} {found.reason}")
            elif not found:
                location.fail(f"{opening}{shown} does not exist")
                arguments.give(name, FAILED)

    # Sections and commands

    def _section_argument(
        self, section: Section, winner: Candidate | None, arguments: Arguments
    ) -> None:
        name = section.attribute.name
        has_input = section in self.groups_with_input
        if winner and winner.value is None and not has_input:
            arguments.give(name, None)
            return
        default = self._default(section, arguments)
        base = defaults.base_for(section, default)
        has_paths_to_check = section.must_exist and base is not NOTHING
        if default is FAILED:
            arguments.give(name, FAILED)
        elif has_input or default is NOTHING or has_paths_to_check:
            arguments.give(name, self.instance(section, base))
        elif not self.may_be_set.isdisjoint(section.settings()):
            arguments.give(name, FAILED)
        else:
            self._default_section_argument(section, default, arguments)

    def _default_section_argument(
        self, section: Section, default: Any, arguments: Arguments
    ) -> None:
        """No source sets anything in this section, so it gets a copy of its default."""
        expanded_before = self.paths_expanded
        copied = section.fresh(default, self._expand)
        if self.paths_expanded > expanded_before:
            # Build it again, so that what the class derives from that path is right too.
            rebuilt = self.instance(section, defaults.base_for(section, default))
            arguments.give(section.attribute.name, rebuilt)
            return
        fault = defaults.fault_in(section, copied) if section.attribute.factory else None
        self._use_default(section, copied, fault, arguments)

    def _command_argument(self, command: Command, arguments: Arguments) -> None:
        """The members share one attribute. If none of them runs, it keeps its default, None."""
        name = command.attribute.name
        if command in self.commands:
            default = self._default(command, arguments)
            if default is FAILED:
                arguments.give(name, FAILED)
            else:
                arguments.give(name, self.instance(command, defaults.base_for(command, default)))
        elif FAILED in self.commands and name not in arguments.given:
            arguments.give(name, FAILED)

    # Defaults

    def _use_default(
        self, field: Field, value: Any, fault: str | None, arguments: Arguments
    ) -> None:
        name = field.attribute.name
        if fault:
            self._location_of(field).fail(f"its default {fault}; give it a value")
            arguments.give(name, FAILED)
        elif name in arguments.kept:
            arguments.kept[name] = value
        else:
            arguments.given[name] = value
            if field.attribute.takes_self:
                arguments.from_self_factory.append(name)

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

            from flagkit.model.init_steps import before_post_init

            so_far = before_post_init(arguments, until=attribute.name)
            return FAILED if so_far is FAILED else attribute.make_default(so_far)
        except Exception as error:
            return self._errors.report(error, field, field.parent, arguments)

    def _factory_result(self, attribute: Attribute, path: str) -> Any:
        """Run a factory, unless an earlier load did.

        A value such as a UUID must survive a reload.
        """
        path = dotted(self.location.path, path)
        results = self.context.made.factory_results
        earlier = self.context.made.earlier_factory_results
        # Two entries of a map may have one path, since a path shortens or hides its keys.
        if path in earlier and path not in results:
            results[path] = earlier[path]
            return earlier[path]
        result = attribute.make_default()
        results.setdefault(path, result)
        return result

    def _keep_skipped_fields(self, group: Group, arguments: Arguments) -> None:
        """A skipped field is not a setting, but its factory's result is kept at a reload too."""
        # Each attribute is one field, unless it is skipped or it is a command field.
        may_skip = self.commands or len(attributes_of(arguments.cls)) > len(group.fields)
        if not may_skip or has_own_init(arguments.cls):
            return
        declared = {field.attribute.name for field in group.fields}
        for attribute in attributes_of(arguments.cls):
            if not attribute.factory or attribute.takes_self or not attribute.init:
                continue
            name = attribute.name
            if name not in arguments.kept and name not in declared:
                try:
                    result = self._factory_result(attribute, dotted(group.path, name))
                except Exception as error:
                    result = self._errors.report(error, None, group, arguments)
                arguments.give(name, copy_containers(result))

    def _expand(self, path: str) -> str:
        """Expand a `~` in a default path, and count the paths that this changes."""
        expanded = self.context.disk.expand(path) if self.context.disk else path
        if expanded != path:
            self.paths_expanded += 1
        return expanded

    # The instance, or the reasons why there is none

    def _construct(self, group: Group, arguments: Arguments) -> Any | Failed:
        if not arguments.are_complete():
            self._errors.report_fields(group, arguments)
            return FAILED
        record = defaults.record_of(group, arguments)
        try:
            instance = arguments.construct()
        except Exception as raised:
            error = raised
        else:
            if record:
                arguments.check_made(instance, record)
                self.context.made.arguments[id(instance)] = instance, record
            return instance

        # This is outside the `except` block, so that no new exception is chained to the first.
        if not self._errors.report_fields(group, arguments):
            self._errors.report(error, None, group, arguments)
        return FAILED

    @cached_property
    def _errors(self) -> AuthorErrors:
        """The reporter of what the author's code raises. It is imported when a load fails."""
        from flagkit.load.author_errors import AuthorErrors

        return AuthorErrors(self.winners, self.location, self._location_of)

    def _location_of(self, field: Field | None) -> Location:
        """Return a location for a field that no source set. None stands for the root."""
        outer = self.location
        path = dotted(outer.path, field.path if field else "")
        if not outer.path:  # This is the program's class, and not an object.
            return outer.at(path, path)
        key = field.full_key if field else None
        return outer.at(path, dotted(outer.key or outer.path, key or ""))
