"""Indexes the flags, variables and keys of a program, and refuses any two that clash."""

from __future__ import annotations

from collections.abc import Iterable

from flagkit.base.problems import DeclarationError
from flagkit.model import (
    Binding,
    Bindings,
    Names,
    NameTable,
    Options,
    fold_flag,
    fold_key,
)
from flagkit.model.fields import Group, Section, Setting, flag_word, variable_word

Spelled = list[tuple[str, Binding]]


def index_program(root: Group, options: Options) -> Names:
    flags, variables = NameTable("-"), NameTable("_")
    flags.bindings |= {
        f"--{role}": Binding(role) for role in ("help", "print-config", "completion")
    }
    if options.version is not None:
        flags.bindings["--version"] = Binding("version")
    if options.config_flag and options.config_variable:
        add_all(flags.bindings, [(options.config_flag, Binding("config"))], "flag")
        variables.bindings[options.config_variable] = Binding("config")

    for setting in root.settings():
        if setting.flag:
            spelled = flags_of(setting, fold_flag(setting.flag))
            if setting.options.short:
                _, binding = spelled[-1 if setting.has_file else 0]
                spelled.append(("-" + setting.options.short, binding))
            add_all(flags.bindings, spelled, "flag")
        if setting.variable:
            add_all(variables.bindings, variables_of(setting, setting.variable), "variable")
    flags.bindings.setdefault("-h", flags.bindings["--help"])

    names = Names(flags, variables, index_keys(root))
    if options.renamed or options.removed:
        from flagkit.declare.migration import OldNames

        OldNames(root, options, names).add_all()
    return names


def index_keys(group: Group) -> Bindings:
    keys: Bindings = {}
    for field in group.fields:
        if field.key and isinstance(field, Section):
            add_all(
                keys, [(fold_key(field.key), Binding("table", field, index_keys(field)))], "key"
            )
        elif field.key and isinstance(field, Setting):
            add_all(keys, keys_of(field, field.key), "key")
    return keys


def flag_for(words: Iterable[str]) -> str:
    return "--" + "-".join(map(flag_word, words))


def variable_for(prefix: str, words: Iterable[str]) -> str:
    return prefix + "_".join(map(variable_word, words))


def flags_of(setting: Setting, flag: str) -> Spelled:
    """Return every long flag of a setting, given the one that its name makes."""
    if setting.is_switch:
        return [
            (flag, Binding("value", setting)),
            ("--no-" + flag[2:], Binding("negation", setting)),
        ]
    if setting.has_file:
        return [(flag, Binding("refused", setting)), (flag + "-file", Binding("file", setting))]
    return [(flag, Binding("refused" if setting.has_secret else "value", setting))]


def variables_of(setting: Setting, variable: str) -> Spelled:
    return _with_file_form(setting, variable, "_FILE")


def keys_of(setting: Setting, key: str) -> Spelled:
    return _with_file_form(setting, fold_key(key), "file")


def _with_file_form(setting: Setting, name: str, suffix: str) -> Spelled:
    if setting.has_file:
        return [(name, Binding("value", setting)), (name + suffix, Binding("file", setting))]
    return [(name, Binding("value", setting))]


def add_all(index: Bindings, spelled: Spelled, what: str) -> None:
    """`what` is "flag", "variable" or "key", for the message about a clash."""
    for name, binding in spelled:
        other = index.setdefault(name, binding)
        if other is not binding:
            remedy = "change one with Flag(name=...)"
            if "config" in (binding.role, other.role):
                remedy += ", or pass config_flag="
            raise DeclarationError(
                f"{_owner(other)} and {_owner(binding)} both have the {what} {name}; {remedy}"
            )


def _owner(binding: Binding) -> str:
    field = binding.field
    if binding.old:
        return f"the old path {binding.old}"
    if field is None:
        return f"flagkit's own {binding.role} option"
    return f"{field.path} ({field.parent.cls.__name__}.{field.attribute.name})"
