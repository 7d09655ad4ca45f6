"""Catches an author's mistakes in names, options and defaults, before any input is read."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from typing import Any

from attrs import NOTHING

from flagkit.base.problems import DeclarationError
from flagkit.base.text import listing
from flagkit.model import defaults, fold_flag
from flagkit.model.attributes import (
    attributes_of,
    factory_source,
    has_fields,
    init_vars_of,
    is_dataclass,
    is_decorated,
    is_pydantic_dataclass,
)
from flagkit.model.fields import Command, Group, Section, Setting
from flagkit.model.flag import Flag, given_options, names_in

if sys.version_info >= (3, 14):
    import annotationlib

_SETTINGS_ONLY = ("short", "off_flag", "merge", "allow_empty", "verbatim")

_ANY_FLAG = r"--\w[\w.-]*|-[A-Za-z0-9]"
_FLAG_EXAMPLE = '"--name", or a tuple such as ("--name", "--other", "-n")'

# For each option that gives an exact spelling: what it must look like, and an example.
_SPELLINGS = {
    "flag": (_ANY_FLAG, _FLAG_EXAMPLE),
    "off_flag": (_ANY_FLAG, '"--name" or "-n", or a tuple of flags'),
    "env": (r"[^=\s]+", '"NAME", or a tuple of names'),
    "key": (r".*\w.*", '"name"'),
    "short": (r"[A-Za-z0-9]", "one letter or digit"),
}


class Fault(Exception):
    """A mistake in a field, with its remedy. The code that catches it adds the field's name."""


def check_choice(argument: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise DeclarationError(f"{argument}={value!r} is not a choice; write {listing(choices)}")


def check_has_fields(cls: object) -> None:
    if not has_fields(cls):
        name = getattr(cls, "__name__", type(cls).__name__)
        raise DeclarationError(
            f"{name}: not an attrs class or a dataclass; pass one made with @attrs.frozen"
        )


def check_decorated(cls: type) -> None:
    """Refuse a class that has fields which its decorator does not see, or flagkit cannot set."""
    if is_dataclass(cls):
        _check_dataclass(cls)
    for base in cls.__mro__[:-1]:
        if is_decorated(base):
            if base is not cls and is_dataclass(base) != is_dataclass(cls):
                _check_base_of_other_sort(base, cls)
        elif has_fields(base):
            _check_undecorated(base)


def _check_undecorated(cls: type) -> None:
    added = [name for name, hint in _annotations(cls).items() if "ClassVar" not in str(hint)]
    overridden = [a.name for a in attributes_of(cls) if a.name in vars(cls)]
    unseen = added + overridden
    if not unseen:
        return
    library, decorator = "attrs", "@attrs.frozen or @attrs.define"
    if is_dataclass(cls):
        library, decorator = "dataclasses", "@dataclass"
    raise DeclarationError(
        f"{cls.__name__}.{unseen[0]}: {library} does not see this field; "
        f"decorate {cls.__name__} with {decorator}"
    )


def _check_base_of_other_sort(base: type, cls: type) -> None:
    """Neither an attrs class nor a dataclass inherits the fields of the other."""
    seen = {attribute.name for attribute in attributes_of(cls)}
    for attribute in attributes_of(base):
        if attribute.name not in seen:
            raise DeclarationError(
                f"{base.__name__}.{attribute.name}: {cls.__name__} does not inherit this field; "
                "make both attrs classes, or both dataclasses"
            )


def _check_dataclass(cls: type) -> None:
    if is_pydantic_dataclass(cls):
        raise DeclarationError(
            f"{cls.__name__}: a pydantic dataclass converts and checks values by rules of its own; "
            "use dataclasses.dataclass"
        )
    # Dumps and reloads read each setting from the instance, so an InitVar cannot be one.
    for init_var in init_vars_of(cls):
        if not init_var.has_default or "Flag(" in str(init_var.hint):
            raise DeclarationError(
                f"{cls.__name__}.{init_var.name}: an InitVar is not a setting, as an instance "
                "does not keep it; make it a field, or give it a default and no Flag"
            )


def _annotations(cls: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        return annotationlib.get_annotations(cls, format=annotationlib.Format.STRING)
    return dict(vars(cls).get("__annotations__", {}))


def check_fields(group: Group, fields: list[Setting | Section]) -> None:
    """Check the names and the options of one class's fields."""
    reads_keys = group.naming.reads_keys
    with_options = []
    for field in fields:
        if not (field.name.isidentifier() or re.fullmatch(r"\w[\w-]*", field.name)):
            raise field.error(f"{field.name!r} cannot be a name; use letters, digits, _ and -")
        if not (field.key and reads_keys) and isinstance(field, Setting):
            _check_reachable(field)
        if field.options.given:
            _check_options(field)
            with_options.append(field)
    if with_options:
        _check_siblings(with_options)


def _check_reachable(setting: Setting) -> None:
    """A setting needs a source, or a default: its own, or that of a section around it."""
    fields = [field for field in setting.lineage() if not isinstance(field, Command)]
    has_default = any(field.attribute.has_default for field in fields)
    if not (has_default or setting.variable or setting.usable_flag):
        raise setting.error("it is required, but no source can set it; give it a default")


def _check_options(field: Setting | Section) -> None:
    """Refuse an option that does not fit its field."""
    if field.options.env == ():
        raise field.error("env=() names no variable; write env=False for none")
    if field.options.flag == ():
        raise field.error("flag=() names no flag; write flag=False for none")
    _check_spellings(field)
    if isinstance(field, Section):
        _check_section_options(field)
    else:
        _check_setting_options(field)
    if field.options.exclusive and not field.optional:
        is_switch = isinstance(field, Setting) and field.is_switch
        if not (is_switch and field.attribute.default is False):
            raise field.error(
                "an exclusive field must be X | None, or a bool that defaults to False"
            )


def _check_spellings(field: Setting | Section) -> None:
    for option, (pattern, example) in _SPELLINGS.items():
        given = getattr(field.options, option)
        if not given:
            continue
        names = names_in(given) if option in ("flag", "off_flag", "env") else [given]
        if not all(isinstance(name, str) and re.fullmatch(pattern, name) for name in names):
            raise field.error(f"{option}={given!r} is not usable; write {example}")


def _check_section_options(section: Section) -> None:
    for option, given in given_options(section.options).items():
        if option in _SETTINGS_ONLY or (option in ("flag", "env") and given):
            raise section.error(f"{option}={given!r} does not apply to a section; remove it")


def _check_setting_options(setting: Setting) -> None:
    options = setting.options
    _check_flags(setting)
    if options.private is False and setting.has_secret:
        raise setting.error("a Secret is never shown; remove private=False, or declare it as str")
    if not options.prefix:
        raise setting.error("prefix=False is for sections; use flag= and env= on a setting")
    if options.merge and not (setting.kind.is_table or setting.kind.always_merges):
        raise setting.error("merge=True is for maps; remove it")


def _check_flags(setting: Setting) -> None:
    options = setting.options
    if options.flag and not names_in(options.flag)[0].startswith("--"):
        raise setting.error(
            f"flag={options.flag!r} is not usable; begin with a long flag, "
            'or write flag=False, short="n" for one letter alone'
        )
    if (options.flag or options.short) and setting.flags and not setting.usable_flag:
        raise setting.error("it holds secrets, and so has no flag; remove flag= and short=")
    if options.off_flag and not setting.is_switch:
        raise setting.error("off_flag is for a bool; remove it")
    if options.count and options.flag is False and not options.short:
        raise setting.error("count=True needs a flag to count; add short=, or remove flag=False")
    flags = [fold_flag(flag) for flag in (*setting.flags, *setting.off_flags)]
    for flag in flags:
        if flags.count(flag) > 1:
            raise setting.error(f"it has the flag {flag} twice; keep one")


def _check_siblings(fields: list[Setting | Section]) -> None:
    """Check the rules that concern several fields of one class."""
    commands = [field for field in fields if isinstance(field, Command)]
    for command in commands:
        if command.attribute is not commands[0].attribute:
            raise command.error("a class has at most one command field; nest the commands instead")
    members = [field for field in fields if field.options.exclusive]
    group_names = [field.options.exclusive for field in members]
    for field in members:
        name = field.options.exclusive
        if group_names.count(name) == 1:
            raise field.error(f"no sibling is in the exclusive group {name!r}; check its spelling")


def check_defaults(group: Group, base: Any) -> None:
    """Check the defaults at any depth. `base` is the group's default instance, or NOTHING."""
    defaults.check_usable(group, base)
    set_by_default: dict[str, str] = {}  # The path of the member that is set, by exclusive group.
    for field in group.fields:
        attribute = field.attribute
        default = attribute.default if base is NOTHING else getattr(base, attribute.name)
        if isinstance(field, Setting) and not (field.options.given or field.kind.constraints):
            kind = field.kind
            if type(default) is kind.cls or (kind.form == "single" and kind.holds(default)):
                continue  # It has its type, and there is no other rule to break.
        is_unset = default is NOTHING or (default is None and field.optional)
        if not is_unset and not isinstance(field, Command):
            _check_default(field, default, is_converted=base is not NOTHING)
            name = field.options.exclusive
            if name and default is not False:
                other = set_by_default.setdefault(name, field.path)
                if other != field.path:
                    raise field.error(f"it and {other} are exclusive; default one to None")
        if isinstance(field, Section):
            check_defaults(field, defaults.base_for(field, default))


def _check_default(field: Setting | Section, default: Any, is_converted: bool) -> None:
    if type(default) is Flag:
        raise field.error("a Flag is not a default; write name: Annotated[type, Flag(...)] = value")
    if field.options.count and not isinstance(default, int):
        raise field.error("its flags count from its default; make that an int, or None")
    if field.attribute.converter:
        # The converter may take or give another type. Constraints are on what goes into it.
        if isinstance(field, Section) or is_converted:
            return
    elif default is None:
        raise field.error("its default is None, but its type is not; declare it as X | None")
    elif isinstance(field, Section):
        if not isinstance(default, field.cls):
            name = field.cls.__name__
            factory = factory_source(field.cls, field.attribute.owner)
            raise field.error(f"its default is not a {name}; write {factory}")
        return
    elif not field.kind.holds(default):
        found = type(default).__name__
        raise field.error(f"its default, of type {found}, is not a valid {field.kind.name}")
    fault = field.kind.fault(default)
    if fault:
        raise field.error(f"its default {fault}")
    if field.merges:
        field.kind.check_patchable(default)
