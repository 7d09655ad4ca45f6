"""Spells flags, variables and keys, and indexes them, refusing any two that clash."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from flagkit.model import KeyStyle, Model, Name, Section, Setting, fold_flag, fold_key
from flagkit.problems import DeclarationError


def flag_for(words: Iterable[str]) -> str:
    return "--" + fold_flag("-".join(word.rstrip("_") for word in words))


def variable_for(prefix: str, words: Iterable[str]) -> str:
    return prefix + upper_snake("_".join(word.rstrip("_") for word in words))


def upper_snake(text: str) -> str:
    if not text.isidentifier():
        text = "".join(c if c.isalnum() else "_" for c in text)
    return text.upper()


def key_for(name: str, style: KeyStyle) -> str:
    first, *rest = name.rstrip("_").replace("-", "_").split("_")
    if style == "camel":
        return first + "".join(word[:1].upper() + word[1:] for word in rest)
    return ("_" if style == "snake" else "-").join([first, *rest])


def flags_of(setting: Setting, flag: str) -> Iterator[tuple[str, Name]]:
    """Every long flag that comes of a setting, given the one that its name makes."""
    if setting.has_secret:
        yield flag, Name("refused", setting)
        if setting.has_file:
            yield flag + "-file", Name("file", setting)
    else:
        yield flag, Name("value", setting)
        if setting.is_switch:
            yield "--no-" + flag[2:], Name("negation", setting)


def variables_of(setting: Setting, variable: str) -> Iterator[tuple[str, Name]]:
    yield variable, Name("value", setting)
    if setting.has_file:
        yield variable + "_FILE", Name("file", setting)


def keys_of(field: Setting | Section, key: str) -> Iterator[tuple[str, Name]]:
    if isinstance(field, Section):
        yield fold_key(key), Name("table", field, field.keys)
    else:
        yield fold_key(key), Name("value", field)
        if field.has_file:
            yield fold_key(key + "file"), Name("file", field)


def add(index: dict[str, Name], spelling: str, name: Name, what: str) -> None:
    other = index.setdefault(spelling, name)
    if other is not name:
        remedy = "change one with Flag(name=...)"
        if "config" in (name.role, other.role):
            remedy += ", or pass config_flag="
        raise DeclarationError(
            f"{_owner(other)} and {_owner(name)} both have the {what} {spelling}; {remedy}"
        )


def _owner(name: Name) -> str:
    field = name.field
    if name.old:
        return f"the old path {name.old}"
    if field is None or field.parent is None:
        return f"flagkit's own {name.role} option"
    return f"{field.path} ({field.parent.cls.__name__}.{field.attribute.name})"


def index_program(model: Model) -> None:
    flags, variables = model.flags, model.variables
    flags.update({f"--{role}": Name(role) for role in ("help", "print-config", "completion")})
    if model.version is not None:
        flags["--version"] = Name("version")
    if model.config_flag and model.config_variable:
        add(flags, model.config_flag, Name("config"), "flag")
        variables[model.config_variable] = Name("config")
    for setting in model.settings:
        if setting.flag:
            for flag, name in flags_of(setting, fold_flag(setting.flag)):
                add(flags, flag, name, "flag")
            if setting.options.short:
                name = flags[fold_flag(setting.usable_flag or setting.flag)]
                add(flags, "-" + setting.options.short, Name(name.role, setting), "flag")
        if setting.variable:
            for variable, name in variables_of(setting, setting.variable):
                add(variables, variable, name, "variable")
    flags.setdefault("-h", flags["--help"])
