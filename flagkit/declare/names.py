"""Spells flags, variables and keys, and indexes them, refusing any two that clash."""

from __future__ import annotations

from collections.abc import Iterable

from flagkit.base.problems import DeclarationError
from flagkit.model.fields import Binding, KeyStyle, Program, Section, Setting, fold_flag, fold_key

Spelled = list[tuple[str, Binding]]


def flag_word(name: str) -> str:
    return name.rstrip("_").replace("_", "-")


def variable_word(name: str) -> str:
    if not name.isidentifier():
        name = "".join(c if c.isalnum() else "_" for c in name)
    return name.rstrip("_").upper()


def flag_for(words: Iterable[str]) -> str:
    return "--" + "-".join(map(flag_word, words))


def variable_for(prefix: str, words: Iterable[str]) -> str:
    return prefix + "_".join(map(variable_word, words))


def key_for(name: str, style: KeyStyle) -> str:
    snake = name.rstrip("_").replace("-", "_")
    if style == "camel":
        first, *rest = snake.split("_")
        return first + "".join(word[:1].upper() + word[1:] for word in rest)
    return snake if style == "snake" else snake.replace("_", "-")


def flags_of(setting: Setting, flag: str) -> Spelled:
    """Every long flag that comes of a setting, given the one that its name makes."""
    if setting.has_file:
        return [(flag, Binding("refused", setting)), (flag + "-file", Binding("file", setting))]
    if setting.has_secret:
        return [(flag, Binding("refused", setting))]
    if setting.is_switch:
        return [(flag, setting.meaning), ("--no-" + flag[2:], Binding("negation", setting))]
    return [(flag, setting.meaning)]


def variables_of(setting: Setting, variable: str) -> Spelled:
    if setting.has_file:
        return [(variable, setting.meaning), (variable + "_FILE", Binding("file", setting))]
    return [(variable, setting.meaning)]


def keys_of(field: Setting | Section, key: str) -> Spelled:
    folded = fold_key(key)
    if isinstance(field, Section):
        return [(folded, Binding("table", field, field.keys))]
    if field.has_file:
        return [(folded, field.meaning), (folded + "file", Binding("file", field))]
    return [(folded, field.meaning)]


def add_all(index: dict[str, Binding], spelled: Spelled, what: str) -> None:
    for spelling, name in spelled:
        other = index.setdefault(spelling, name)
        if other is not name:
            remedy = "change one with Flag(name=...)"
            if "config" in (name.role, other.role):
                remedy += ", or pass config_flag="
            raise DeclarationError(
                f"{_owner(other)} and {_owner(name)} both have the {what} {spelling}; {remedy}"
            )


def _owner(name: Binding) -> str:
    field = name.field
    if name.old:
        return f"the old path {name.old}"
    if field is None or field.parent is None:
        return f"flagkit's own {name.role} option"
    return f"{field.path} ({field.parent.cls.__name__}.{field.attribute.name})"


def index_program(model: Program) -> None:
    flags, variables = model.flags, model.variables
    flags.update({f"--{role}": Binding(role) for role in ("help", "print-config", "completion")})
    if model.version is not None:
        flags["--version"] = Binding("version")
    if model.config_flag and model.config_variable:
        add_all(flags, [(model.config_flag, Binding("config"))], "flag")
        variables[model.config_variable] = Binding("config")
    for setting in model.settings:
        if setting.flag:
            spelled = flags_of(setting, fold_flag(setting.flag))
            if setting.options.short:
                _, name = spelled[-1 if setting.has_file else 0]
                spelled.append(("-" + setting.options.short, name))
            add_all(flags, spelled, "flag")
        if setting.variable:
            add_all(variables, variables_of(setting, setting.variable), "variable")
    flags.setdefault("-h", flags["--help"])
