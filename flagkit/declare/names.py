"""Indexes the flags, variables and keys of a program, and refuses any two that clash."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from attrs import NOTHING

from flagkit.base.problems import DeclarationError
from flagkit.model import (
    PRINTING_ROLES,
    Binding,
    Bindings,
    FlagTable,
    Names,
    NameTable,
    Options,
    defaults,
    fold_flag,
    fold_key,
)
from flagkit.model.fields import Group, Setting, flag_word, variable_word

# A secret has a second variable and a second key, which name its file.
FILE_VARIABLE_SUFFIX = "_FILE"
FILE_KEY_SUFFIX = "file"

Spelled = list[tuple[str, Binding]]  # Names, each with what it means.
_Values = dict[Setting, Binding]  # The one binding that a setting's flag, variable and key share.


def index_program(root: Group, options: Options) -> Names:
    """Return the names that a program has today. `migration` adds the old ones."""
    values = _value_bindings(root)
    flags = _builtin_flags(options)
    help_flag = flags.bindings.get("--help")
    _add_flags(flags, root, values)

    variables = NameTable(root.naming.env_delimiter)
    if options.config_variable:
        variables.bindings[options.config_variable] = Binding("config")
    _add_variables(variables.bindings, values)

    _add_commands(root, options.defaults, [flags], values)
    if help_flag:  # This comes last, because a setting may have -h for itself.
        flags.bindings.setdefault("-h", help_flag)
    return Names(flags, variables, _index_keys(root, values))


def index_keys(group: Group) -> Bindings:
    """Return the keys of an object, which has no flags and no variables."""
    return _index_keys(group, _value_bindings(group))


def _value_bindings(group: Group) -> _Values:
    return {setting: Binding("value", setting) for setting in group.settings()}


def _builtin_flags(options: Options) -> FlagTable:
    flags = FlagTable()
    if "flag" in options.sources:
        for role in ("help", "print-config", "completion"):
            flags.bindings[f"--{role}"] = Binding(role)
        if options.version is not None:
            flags.bindings["--version"] = Binding("version")
    if options.config_flag:
        add(flags.bindings, options.config_flag, Binding("config"), "flag")
    return flags


def _add_flags(table: FlagTable, group: Group, values: _Values) -> None:
    """Add the flags of the program's class or of a command, but not those of commands inside."""
    for setting in group.settings():
        if setting.command is not table.command:
            continue
        flag = setting.flag
        if flag and setting.has_one_flag and flag not in table.bindings:
            table.bindings[flag] = values[setting]
            continue
        if flag:
            for name, binding in flags_of(setting, fold_flag(flag), values[setting]):
                _add_flag(table.bindings, name, binding)
        if setting.options.given:
            for name, binding in _further_flags(setting, values[setting]):
                _add_flag(table.bindings, fold_flag(name), binding)


def _add_flag(index: Bindings, flag: str, binding: Binding) -> None:
    index[flag] = _settle_clash(index[flag], binding, flag) if flag in index else binding


def _settle_clash(first: Binding, second: Binding, flag: str) -> Binding:
    """Return the binding that keeps a flag. An automatic flag yields to another's exact one."""
    for automatic, other in ((first, second), (second, first)):
        if not _is_automatic(automatic, flag) or automatic.field is other.field:
            continue
        if _is_exact(other, flag):
            if automatic.setting:
                automatic.setting.yields_negation = True
            return other
        if other.role == "value":
            remedy = f'or give it to {other.path} with Flag(flag="{flag}")'
            raise DeclarationError(f"{clash(first, second, f'flag {flag}')}, {remedy}")
    raise clash(first, second, f"flag {flag}")


def _is_automatic(binding: Binding, flag: str) -> bool:
    """Say whether it is a built-in flag, or a `--no-x` that the author did not ask for."""
    if binding.role == "negation":
        return not _is_exact(binding, flag)
    return binding.role in PRINTING_ROLES


def _is_exact(binding: Binding, flag: str) -> bool:
    """Say whether the author wrote the flag in the setting's `flag` or `off_flag`."""
    setting = binding.setting
    if setting is None:
        return False
    written = setting.usable_flags if setting.options.flag else []
    return flag in map(fold_flag, (*written, *setting.off_flags))


def _further_flags(setting: Setting, value: Binding) -> Spelled:
    """Return the flags that the options give a setting, apart from those of its main flag."""
    spelled: Spelled = []
    for flag in setting.flags:
        if flag == setting.flag:
            continue
        if not flag.startswith("--"):
            spelled.append((flag, short_binding(setting)))
        elif setting.is_switch:
            spelled.append((flag, value))  # Only the main flag has a `--no-` form.
        else:
            spelled += flags_of(setting, flag, value)
    for flag in setting.off_flags:
        if fold_flag(flag) != fold_flag(setting.negation or ""):
            spelled.append((flag, Binding("negation", setting)))
    return spelled


def _add_variables(index: Bindings, values: _Values) -> None:
    for setting, value in values.items():
        variable = setting.variable
        if variable and variable not in index and not (setting.has_file or setting.options.given):
            index[variable] = value
            continue
        for variable in setting.variables:
            add(index, variable, value, "variable")
            if setting.has_file:
                add(index, variable + FILE_VARIABLE_SUFFIX, Binding("file", setting), "variable")


def _add_commands(group: Group, base: Any, tables: list[FlagTable], values: _Values) -> None:
    """Add the group's commands under the last of the tables. The others are those around it."""
    commands = group.commands()
    if not commands:
        return
    table = tables[-1]
    default = defaults.default_command(commands[0], base)
    table.needs_command = default is NOTHING
    for command in commands:
        own = FlagTable(command)
        table.commands[command.name] = own
        _add_flags(own, command, values)
        for outer in tables:
            _settle_common_flags(outer, own)
        if default is command.cls or command.holds(default):
            table.default = own
        _add_commands(command, defaults.base_for(command, default), [*tables, own], values)

    may_have_none = default is None and commands[0].optional
    if not (table.default or table.needs_command or may_have_none):
        raise commands[0].error(
            "its default is none of its commands; give it an instance of one, or add | None"
        )


def _settle_common_flags(outer: FlagTable, inner: FlagTable) -> None:
    common = [flag for flag in inner.bindings if flag in outer.bindings]
    for flag in common:
        winner = _settle_clash(outer.bindings[flag], inner.bindings[flag], flag)
        loser = outer if winner is inner.bindings[flag] else inner
        del loser.bindings[flag]


def _index_keys(group: Group, values: _Values) -> Bindings:
    keys: Bindings = {}
    for field in group.fields:
        if not field.key:
            continue
        key = fold_key(field.key) if field.options.given else field.spelling.folded_key
        if isinstance(field, Setting):
            binding = values[field]
        else:
            binding = Binding("table", field, _index_keys(field, values))
        if key not in keys:
            keys[key] = binding
        elif group.naming.has_exact_keys:
            _add_similar_key(keys, key, field.key, binding)
        else:
            raise clash(keys[key], binding, f"key {key}")
        if field.has_file:
            add(keys, key + FILE_KEY_SUFFIX, Binding("file", field), "key")
    return keys


def _add_similar_key(keys: Bindings, folded: str, key: str, binding: Binding) -> None:
    """A resource may have both `podIP` and `podIp`. Each such binding leads on to its rival."""
    equal = keys[folded].with_exact_key(key)
    if equal:
        raise clash(equal, binding, f"key {key}")
    binding.rival = keys[folded]
    keys[folded] = binding


def flag_for(words: Iterable[str]) -> str:
    return "--" + "-".join(map(flag_word, words))


def variable_for(prefix: str, words: Iterable[str], delimiter: str = "_") -> str:
    return prefix + delimiter.join(map(variable_word, words))


def flags_of(setting: Setting, flag: str, value: Binding) -> Spelled:
    """Return every long flag of a setting, given its main flag and the binding that sets it."""
    if setting.is_switch:
        return [(flag, value), ("--no-" + flag[2:], Binding("negation", setting))]
    if setting.has_file:
        return [(flag, Binding("refused", setting)), (flag + "-file", Binding("file", setting))]
    if setting.has_secret:
        return [(flag, Binding("refused", setting))]
    return [(flag, value)]


def short_binding(setting: Setting) -> Binding:
    """Return what a one-letter flag means. For a secret, it names the file."""
    if setting.has_file:
        return Binding("file", setting)
    return Binding("refused" if setting.has_secret else "value", setting)


def add(index: Bindings, name: str, binding: Binding, what: str) -> None:
    """`what` is "flag", "variable" or "key". A variable alone may be shared, between commands."""
    if name in index:
        other = index[name]
        if what != "variable" or not _never_run_together(other, binding):
            raise clash(other, binding, f"{what} {name}")
        # The rival belongs to this variable alone, and the binding may serve other names too.
        binding = Binding(binding.role, binding.field, old=binding.old, note=binding.note)
        binding.rival = other
    index[name] = binding


def _never_run_together(first: Binding, second: Binding) -> bool:
    """Say whether a binding, and each of its rivals, is for another command than `second` is."""
    one, other = _command_prefix(first), _command_prefix(second)
    if one.startswith(other) or other.startswith(one):
        return False
    return first.rival is None or _never_run_together(first.rival, second)


def _command_prefix(binding: Binding) -> str:
    """Return how the paths in the binding's command begin. That is "" outside any command."""
    if binding.field and binding.field.command:
        return f"{binding.field.command.path}."
    return ""


def clash(first: Binding, second: Binding, name: str) -> DeclarationError:
    remedy = "change one with Flag(name=...)"
    if "config" in (first.role, second.role):
        remedy += ", or pass config_flag="
    return DeclarationError(f"{_owner(first)} and {_owner(second)} both have the {name}; {remedy}")


def _owner(binding: Binding) -> str:
    field = binding.field
    if binding.old:
        what = "path" if binding.old[0].islower() else "name"
        return f"the old {what} {binding.old}"
    if field is None:
        return f"flagkit's own {binding.role} option"
    return f"{field.path} ({field.parent.cls.__name__}.{field.attribute.name})"
