"""Indexes the flags, variables and keys of a program, and refuses any two that clash."""

from __future__ import annotations

from collections.abc import Iterable

from flagkit.base.problems import DeclarationError
from flagkit.model import (
    Binding,
    Bindings,
    FlagTable,
    Names,
    NameTable,
    Options,
    fold_flag,
    fold_key,
)
from flagkit.model.fields import Field, Group, Section, Setting, flag_word, variable_word

Spelled = list[tuple[str, Binding]]
Shared = dict[Field, Binding]


def index_program(root: Group, options: Options) -> Names:
    flags, variables = FlagTable(), NameTable(root.naming.env_delimiter)
    if "flag" in options.sources:
        for role in ("help", "print-config", "completion"):
            flags.bindings[f"--{role}"] = Binding(role)
        if options.version is not None:
            flags.bindings["--version"] = Binding("version")
    if options.config_flag:
        add_all(flags.bindings, [(options.config_flag, Binding("config"))], "flag")
    if options.config_variable:
        variables.bindings[options.config_variable] = Binding("config")

    settings = root.settings()
    # The flag, the variable and the key of most settings mean the same, and share one binding.
    shared: Shared = {s: Binding("value", s) for s in settings if s.kind.flat and not s.has_file}
    add_flags(flags, [setting for setting in settings if setting.command is None], shared)
    index = variables.bindings
    for setting in settings:
        name, binding = setting.variable, shared.get(setting)
        if name and binding and not setting.options.given and name not in index:
            index[name] = binding
            continue
        for variable in setting.variables:
            add_all(index, variables_of(setting, variable), "variable")
    if root.commands():
        from flagkit.declare.commands import add_commands

        add_commands(root, options.defaults, [flags], shared)
    if "--help" in flags.bindings:  # A setting may have -h for itself.
        flags.bindings.setdefault("-h", flags.bindings["--help"])

    names = Names(flags, variables, index_keys(root, shared))
    if options.renamed or options.removed:
        from flagkit.declare.migration import OldNames

        OldNames(root, options, names).add_all()
    return names


def add_flags(table: FlagTable, settings: list[Setting], shared: Shared) -> None:
    index = table.bindings
    for setting in settings:
        if not setting.flag:
            continue
        flag, binding = setting.flag, shared.get(setting)
        if binding and not (setting.is_switch or setting.options.given or flag in index):
            index[flag] = binding  # A flag that is made from a name is in its folded form already.
            continue
        spelled = flags_of(setting, fold_flag(flag))
        if setting.options.short:
            _, binding = spelled[-1 if setting.has_file else 0]
            spelled.append(("-" + setting.options.short, binding))
        add_all(index, spelled, "flag")


def index_keys(group: Group, shared: Shared) -> Bindings:
    keys: Bindings = {}
    for field in group.fields:
        if not field.key:
            continue
        key, binding = fold_key(field.key), shared.get(field)
        if binding and key not in keys:
            keys[key] = binding
        elif isinstance(field, Section):
            add_all(keys, [(key, Binding("table", field, index_keys(field, shared)))], "key")
        else:
            add_all(keys, keys_of(field, field.key), "key")
    return keys


def flag_for(words: Iterable[str]) -> str:
    return "--" + "-".join(map(flag_word, words))


def variable_for(prefix: str, words: Iterable[str], delimiter: str = "_") -> str:
    return prefix + delimiter.join(map(variable_word, words))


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
        if other is not binding and what == "variable" and _never_run_together(other, binding):
            binding.rival, index[name] = other, binding
        elif other is not binding:
            raise clash(other, binding, f"{what} {name}")


def _never_run_together(first: Binding | None, second: Binding) -> bool:
    """Say whether a binding, and each of its rivals, is for another command than `second` is."""
    if first is None:
        return True
    commands = (binding.field and binding.field.command for binding in (first, second))
    one, other = (f"{command.path}." if command else "" for command in commands)
    are_apart = not (one.startswith(other) or other.startswith(one))
    return are_apart and _never_run_together(first.rival, second)


def clash(first: Binding, second: Binding, name: str) -> DeclarationError:
    remedy = "change one with Flag(name=...)"
    if "config" in (first.role, second.role):
        remedy += ", or pass config_flag="
    return DeclarationError(f"{_owner(first)} and {_owner(second)} both have the {name}; {remedy}")


def _owner(binding: Binding) -> str:
    field = binding.field
    if binding.old:
        return f"the old {'path' if binding.old[0].islower() else 'name'} {binding.old}"
    if field is None:
        return f"flagkit's own {binding.role} option"
    return f"{field.path} ({field.parent.cls.__name__}.{field.attribute.name})"
