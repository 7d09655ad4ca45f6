"""Writes the function that reads the table of one class.

For a class with the one field `port: int = 80`, the heart of it is:

    if "port" in data:
        field_0 = data["port"]
        if type(field_0) is int and ...:
            pass
        elif field_0 is None:
            field_0 = 80
        else:
            field_0 = attempt.ask(kind, field_0, depth + 1)
    else:
        field_0 = 80
    return Server(field_0)
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from attrs import NOTHING

from flagkit.base import MAX_DEPTH
from flagkit.base.location import Dialect
from flagkit.load.build import is_left_to_attrs
from flagkit.load.objects import Object
from flagkit.model import defaults
from flagkit.model.attributes import attributes_of, has_own_init
from flagkit.model.fields import Group, Section, Setting
from flagkit.model.sameness import same
from flagkit.resources.fast.attempt import VALUE_SIZE, Attempt, GiveUp
from flagkit.resources.fast.code import GIVE_UP, Branch, Lines, first_of, give_up_if, indented
from flagkit.resources.fast.values import MAX_LEVEL, ValueLines

# These factories are not the author's code, and give an equal value each time.
_EMPTY_FACTORIES = (list, dict, set, tuple, frozenset)


def compile_reader(part: Setting, dialect: Dialect) -> Callable[[Any, int, Attempt], Any]:
    """Return the function that reads a spec or a status."""
    writer = _ObjectLines(dialect, part.path)
    body = ["size = 0", *writer.value(part.kind, "data", 0), *_take_room(), "return data"]
    writer.code.add_function("read", body)
    return writer.code.compiled("read")


def _take_room() -> Lines:
    return ["attempt.room -= size", *give_up_if("attempt.room < 0")]


class _ObjectLines(ValueLines):
    """In the methods, `base` is the instance that gives a section its defaults, or NOTHING."""

    def __init__(self, dialect: Dialect, path: str) -> None:
        super().__init__(dialect, path)
        self._functions: dict[Group, str] = {}

    def function_for(self, kind: Object) -> str | None:
        group = kind.group
        if group not in self._functions:
            if not _is_plain(group, NOTHING):
                return None
            # The name comes first, since an object may hold a list of its own type.
            self._functions[group] = self.code.name_for(None)
            self.code.add_function(self._functions[group], self._table(group, NOTHING))
        return self._functions[group]

    def _table(self, group: Group, base: Any) -> Lines:
        keys = frozenset(field.key for field in group.fields if field.key)
        known = self.code.name_for(keys)
        entry_size = VALUE_SIZE + max(map(len, keys), default=0)
        unknown = GIVE_UP if self.is_strict else f"attempt.pass_over({known}, data, depth)"
        lines = give_up_if(f"depth >= {MAX_DEPTH - MAX_LEVEL - 1}")
        lines += [f"if not {known}.issuperset(data):", f"    {unknown}"]
        lines.append(f"size = {entry_size} * len(data)")

        names = {field: f"field_{at}" for at, field in enumerate(group.fields)}
        for field, name in names.items():
            lines += self._field(field, base, name)
        lines += self._exclusive_groups(names)
        arguments = {field.attribute.alias: name for field, name in names.items()}
        call = f"{self.code.name_for(group.cls)}({_argument_list(group.cls, arguments)})"
        return [*lines, *_take_room(), f"return {call}"]

    def _field(self, field: Setting | Section, base: Any, name: str) -> Lines:
        if isinstance(field, Setting):
            branches = self.branches(field.kind, name, 1)
            otherwise = self.otherwise(field.kind, name, 1)
            unset = self._unset_setting(field, base, name)
        else:
            default = _default_of(field, base)
            function = self.code.name_for(None)
            self.code.add_function(function, self._table(field, defaults.base_for(field, default)))
            read = f"{name} = {function}({name}, depth + 1, attempt)"
            branches = [Branch(f"type({name}) is dict", [read])]
            otherwise = [f"{name} = attempt.as_dict({name})", read]
            unset = [f"{name} = None"] if default is None else [f"{name} = {{}}", read]

            if _has_authors_factory(field, base):
                # The compiled defaults are right only while the factory gives the same instance.
                made = f"{self.code.name_for(field.attribute.factory)}()"
                is_same = f"{self.code.name_for(same)}({made}, {self.code.name_for(default)})"
                check = give_up_if(f"not {is_same}")
                branches = [Branch(f"type({name}) is dict", [*check, read])]
                otherwise, unset = check + otherwise, check + unset

        if not field.key:
            return unset
        if field.options.exclusive or (field.optional and self.path == "status"):
            unset = [f"{name} = None"]
        branches.append(Branch(f"{name} is None", [] if field.optional else unset))
        key = self.code.name_for(field.key)
        given = [f"{name} = data[{key}]", *first_of(branches, otherwise)]
        return [f"if {key} in data:", *indented(given), "else:", *indented(unset)]

    def _unset_setting(self, setting: Setting, base: Any, name: str) -> Lines:
        """The builder works a default out. It does so now, unless the author's factory must run."""
        kept = defaults.arguments_of(setting.parent, base).kept
        each_time = f"attempt.default({self.code.name_for(setting)}, {self.code.name_for(kept)})"
        factory = setting.attribute.factory
        if setting.attribute.takes_self:
            return [f"{name} = {self.code.name_for(NOTHING)}"]
        if base is NOTHING and factory is not None and factory not in _EMPTY_FACTORIES:
            return [f"{name} = {each_time}"]
        try:
            default = Attempt(self.dialect, self.path).default(setting, kept)
        except GiveUp:
            return [GIVE_UP]
        if _may_be_shared(setting, default):
            return [f"{name} = {self.code.name_for(default)}"]
        if type(default) in _EMPTY_FACTORIES:
            parts = default.values() if isinstance(default, dict) else default
            if all(isinstance(part, (str, int, float)) for part in parts):
                return [f"{name} = {type(default).__name__}({self.code.name_for(default)})"]
        return [f"{name} = {each_time}"]

    def _exclusive_groups(self, names: dict[Setting | Section, str]) -> Lines:
        """One member may be set. If none is, that is right only where all default to None."""
        groups: dict[str, list[Setting | Section]] = {}
        for field in names:
            if field.options.exclusive:
                groups.setdefault(field.options.exclusive, []).append(field)
        lines = []
        for members in groups.values():
            fewest = 0 if all(member.attribute.default is None for member in members) else 1
            values = ", ".join(names[member] for member in members)
            lines.append(f"chosen = [value for value in [{values}] if value is not None]")
            lines += give_up_if(f"not {fewest} <= len(chosen) <= 1")
        return lines


def _may_be_shared(setting: Setting, default: Any) -> bool:
    is_empty_tuple = isinstance(default, tuple) and not default  # Such as `Conditions()`.
    return is_empty_tuple or setting.fresh(default, lambda path: path) is default


def _default_of(section: Section, base: Any) -> Any:
    return defaults.default_of(section, defaults.arguments_of(section.parent, base))


def _is_plain(group: Group, base: Any) -> bool:
    """Say whether each field's value follows from its own key, or else from its own default.

    The wording way reads any other class, since its rules are those of precedence and the builder.
    """
    if base is not NOTHING and not _is_only_data(group, base):
        return False
    for field in group.fields:
        if field.options.exclusive and not _is_plain_member(field, base):
            return False
        if isinstance(field, Setting):
            if field.merges or (field.attribute.takes_self and not _derives_itself(field)):
                return False
        elif not _is_plain_section(field, base):
            return False
    return True


def _derives_itself(setting: Setting) -> bool:
    """The `__init__` that attrs writes runs a field's factory if it is given NOTHING."""
    return is_left_to_attrs(setting) and not has_own_init(setting.parent.cls)


def _has_authors_factory(section: Section, base: Any) -> bool:
    return base is NOTHING and bool(section.attribute.factory) and section.has_default_instance


def _is_plain_section(section: Section, base: Any) -> bool:
    if section.attribute.takes_self:
        return False
    default = _default_of(section, base)
    if _has_authors_factory(section, base) and not same(default, _default_of(section, base)):
        return False
    if default is NOTHING or section.holds(default):
        return _is_plain(section, default)
    return default is None and section.optional and _is_plain(section, NOTHING)


def _is_plain_member(field: Setting | Section, base: Any) -> bool:
    """Say whether a member of an exclusive group is off when it is None, and only then."""
    has_other_default = field.attribute.has_default and field.attribute.default is not None
    if has_other_default or base is not NOTHING or not (field.optional and field.key):
        return False
    return isinstance(field, Section) or not (field.kind.holds(False) or field.kind.form == "any")


def _is_only_data(group: Group, base: Any) -> bool:
    """Say whether a default instance can be made again from its fields, and nobody would know."""
    attributes = attributes_of(group.cls)
    return (
        type(base) is group.cls
        and len(attributes) == len(group.fields)
        and not group.changes_arguments
        and not has_own_init(group.cls)
        and not any(attribute.has_validator for attribute in attributes)
    )


def _argument_list(cls: type, variables: dict[str, str]) -> str:
    """`variables` are by parameter. A class is called much faster by position than by keyword."""
    by_keyword = dict(variables)
    by_position = []
    # A metaclass or a `__new__` gets the arguments first, and may take them in another order.
    goes_to_init = type(cls) is type and inspect.getattr_static(cls, "__new__") is object.__new__
    if goes_to_init and not has_own_init(cls):
        # The signature of the class itself is whatever its `__signature__` claims.
        init = inspect.getattr_static(cls, "__init__")
        _self, *parameters = inspect.signature(init).parameters.values()
        for parameter in parameters:
            is_next = parameter.kind is parameter.POSITIONAL_OR_KEYWORD
            if not (is_next and parameter.name in by_keyword):
                break
            by_position.append(by_keyword.pop(parameter.name))
    return ", ".join(by_position + [f"{alias}={name}" for alias, name in by_keyword.items()])
