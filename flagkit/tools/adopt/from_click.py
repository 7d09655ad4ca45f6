"""Describes a click command or group, and a typer program. This runs in the child process.

No callback of the program is called. Its lazy commands are loaded, as `--help` would load them.
"""

from __future__ import annotations

import contextlib
import copy
import enum
import importlib.metadata
import inspect
import os
import re
import sys
from collections.abc import Iterable
from typing import Any, Literal

import attrs

from flagkit.base.text import listing
from flagkit.describe.info import ProgramInfo, Remarks, SectionInfo, SettingInfo
from flagkit.tools.adopt import building, typer_types
from flagkit.tools.adopt.building import COMPUTED, REQUIRED, add_difference, add_notice
from flagkit.tools.adopt.carried import REFUSALS_NOTICE, Carried, as_text
from flagkit.tools.adopt.click_types import (
    carry_type,
    click_class,
    click_names,
    is_from_click,
    overrides,
    tuple_of,
)

_FLAG_NOTICE = (
    "a value that looks like a flag must now follow =, one word that could be short flags or a "
    'long one is refused, and -n=x gives "x" where click gave "=x"'
)
_VARIABLE_NOTICE = (
    "a variable loses a final line ending, and is unset if it is blank and not for text; "
    "a bad variable is now a problem even if a flag overrides it, or its command does not run"
)

# A subclass of Option that has one of these decides for itself what the value is.
_OPTION_METHODS = (
    "add_to_parser",
    "consume_value",
    "handle_parse_result",
    "process_value",
    "resolve_envvar_value",
    "type_cast_value",
    "value_from_envvar",
)
_LITERAL: Any = Literal


def recognises(thing: object) -> bool:
    return not {"Command", "Context", "Typer"}.isdisjoint(click_names(thing))


def read(thing: Any, prog: str | None) -> ProgramInfo:
    """Describe a command, or the context in which one has begun to parse.

    Only the context knows what the program passed to `main`, such as `auto_envvar_prefix`.
    """
    if "Typer" in click_names(thing):
        thing = sys.modules["typer.main"].get_command(thing)
    context = thing if "Context" in click_names(thing) else _context_of(thing, thing.name, None)
    command = context.command

    reader = _Reader()
    contents = reader.contents(context, "")
    sources: list[Literal["flag", "env", "file"]] = ["flag"]
    if reader.reads_variables:
        sources.append("env")
        reader.notices.append(_VARIABLE_NOTICE)
    version, version_flags = _version(command)
    prefix = context.auto_envvar_prefix
    info = building.program(
        prog or command.name or "app",
        contents.settings,
        contents.commands,
        sources=sources,
        help=_help(command.help),
        version=version,
        env_prefix=f"{prefix}_" if prefix else "",
        allow_positionals=reader.has_positionals,
        builtin_flags={"help": _help_flags(context), "version": version_flags},
    )
    info.update(contents.remarks)  # type: ignore[typeddict-item]
    for notice in reader.notices:
        add_notice(info, notice)
    return info


@attrs.frozen
class _Contents:
    """What the program, or one of its commands, has."""

    settings: list[SettingInfo]
    commands: list[SectionInfo]
    remarks: Remarks


@attrs.define
class _Reader:
    """Walks through the commands, and gathers what concerns the whole program."""

    notices: list[str] = attrs.Factory(lambda: [REFUSALS_NOTICE, _FLAG_NOTICE])
    reads_variables: bool = False
    has_positionals: bool = False

    def contents(self, context: Any, stem: str) -> _Contents:
        """Read the context's command. `stem` is how the paths in it begin."""
        remarks: Remarks = {}
        by_name: dict[str, list[Any]] = {}
        for parameter in context.command.params:
            if parameter.param_type_name == "argument":
                self.has_positionals = True
                text = f"the argument {parameter.name.upper()} is no setting"
                add_difference(remarks, "changed", f"{text}; it is in `positionals`, unchecked")
            elif not parameter.name:
                text = f"{'/'.join(_flags(parameter))} is not carried over, since it has no name"
                add_difference(remarks, "breaking", text)
            elif not _is_built_in(parameter, context):
                by_name.setdefault(parameter.name, []).append(parameter)

        settings = [self._setting(options, context, stem) for options in by_name.values()]
        _remark_on_parsing(remarks, context)
        if _is_group(context.command):
            return _Contents(settings, self._commands(context, stem, remarks), remarks)
        if context.allow_extra_args:
            self.has_positionals = True
        return _Contents(settings, [], remarks)

    def _commands(self, context: Any, stem: str, remarks: Remarks) -> list[SectionInfo]:
        group = context.command
        sections = []
        for word, command in _load_commands(context, remarks).items():
            contents = self.contents(_context_of(command, word, context), f"{stem}{word}.")
            section = building.command(
                stem + word,
                contents.settings,
                contents.commands,
                help=_help(command.help or command.short_help),
                state="none" if group.invoke_without_command else "required",
                hidden=command.hidden,
                deprecated=_deprecation(command),
            )
            section.update(contents.remarks)  # type: ignore[typeddict-item]
            sections.append(section)
        if getattr(group, "chain", False):
            add_difference(remarks, "breaking", "commands can no longer be chained; only one runs")
        return sections

    def _setting(self, options: list[Any], context: Any, stem: str) -> SettingInfo:
        """Describe the options that have one name. Most often that is a single option."""
        first = options[0]
        flags, off_flags = _on_and_off_flags(options, context)
        taken = _taken_by_later_options(options, context.command)
        variables = _unique(name for option in options for name in _variables(option, context))
        carried = _carry(options, context.command, has_variables=bool(variables))
        default = _default(options, context, carried)
        info = building.setting(
            stem + first.name,
            carried.hint,
            default,
            flags=[flag for flag in flags if flag not in taken],
            off_flags=[flag for flag in off_flags if flag not in taken],
            variables=variables,
            help=" ".join(_unique(_help(option.help) for option in options if option.help)),
            count=first.count,
            hidden=all(option.hidden for option in options),
            deprecated=_deprecation(first) if len(options) == 1 else "",
            private=any(option.hide_input for option in options),
            **carried.options,
        )
        carried.remark_on(info, default)
        for option in options:
            _remark_on_option(info, option)
        if first.count and default != 0:
            add_difference(info, "changed", "its flags now count from its default, and not from 0")
        if not _are_alike(options, context):
            text = "its options differ in type, default or variables, and are now one setting"
            add_difference(info, "changed", text)

        self.notices += carried.general
        if variables:
            self.reads_variables = True
        return info


# Commands


def _context_of(command: Any, word: str | None, parent: Any) -> Any:
    """click's own context works out the prefix of the variables, and the `default_map`."""
    settings = command.context_settings
    return command.context_class(command, info_name=word, parent=parent, **settings)


def _is_group(command: Any) -> bool:
    return hasattr(command, "get_command")


def _load_commands(context: Any, remarks: Remarks) -> dict[str, Any]:
    group = context.command
    outer_commands = []
    outer = context
    while outer is not None:
        outer_commands.append(outer.command)
        outer = outer.parent

    # The group's table may have words that it does not list, and a lazy group has no table.
    words = list(getattr(group, "commands", {}))
    commands = {}
    with context.scope(cleanup=False):
        try:
            words += group.list_commands(context)
        except Exception as error:
            text = f"its commands could not be listed, because of {type(error).__name__}"
            add_difference(remarks, "not compared", text)
        for word in _unique(words):
            try:
                command = group.get_command(context, word)
            except Exception:  # A lazy command may need a package that is not installed.
                command = None
            if command is None:
                reason = "it could not be loaded"
            elif command in outer_commands:
                reason = "it contains itself"
            elif not re.fullmatch(r"\w[\w-]*", word):
                reason = "a command is a word of letters, digits and dashes"
            else:
                commands[word] = command
                continue
            add_difference(remarks, "breaking", f"the command {word} is not carried over: {reason}")
    return commands


def _remark_on_parsing(remarks: Remarks, context: Any) -> None:
    command = context.command
    if context.ignore_unknown_options:
        add_difference(remarks, "breaking", "unknown flags are now refused")
    if context.token_normalize_func:
        add_difference(remarks, "breaking", "token_normalize_func no longer rewrites what is typed")
    if not context.allow_interspersed_args and not _is_group(command):
        add_difference(remarks, "changed", "flags after the first argument are now read as flags")

    for option in command.params:
        if overrides(option, "get_default"):
            text = f"{type(option).__name__}.get_default may give other defaults where it runs"
            add_difference(remarks, "not compared", text)

    # A group that finds more commands than it lists has aliases, or takes abbreviations.
    has_aliases = overrides(command, "get_command") and not overrides(command, "list_commands")
    if has_aliases or overrides(command, "make_context", "parse_args", "resolve_command"):
        text = f"the class {type(command).__name__} reads the command line with code of its own"
        add_difference(remarks, "not compared", text)


def _help(text: str | None) -> str:
    """Return help without click's marks: \\f ends it, and \\b keeps a paragraph's lines."""
    text = inspect.cleandoc(text or "").partition("\f")[0]
    text = re.sub(r"\s*\(DEPRECATED(: .*)?\)$", "", text)
    return re.sub(r"[ \t]*\x08\n?", "", text).strip()


def _deprecation(thing: Any) -> str:
    deprecated = getattr(thing, "deprecated", False)  # Options have this since click 8.2.
    if deprecated is True:
        return "it may be removed"
    return deprecated or ""


# Help and version


def _is_built_in(option: Any, context: Any) -> bool:
    """Say whether the option only prints help or the version, as flagkit's own flags do."""
    if option.expose_value:
        return False
    if context.parent is None and option.opts == _version(context.command)[1]:
        return True
    return list(option.opts) == _help_flags(context)


def _help_flags(context: Any) -> list[str]:
    for option in context.command.get_params(context):
        is_help = "--help" in option.opts or option.name == "help"
        if is_help and not option.expose_value:
            return list(option.opts)
    return []


def _version(command: Any) -> tuple[str, list[str]]:
    """Return the version that `click.version_option` would print, and its flags."""
    for option in command.params:
        if "--version" not in option.opts or not is_from_click(option.callback):
            continue
        given = inspect.getclosurevars(option.callback).nonlocals
        if given.get("version"):
            return str(given["version"]), option.opts
        if given.get("package_name"):
            with contextlib.suppress(importlib.metadata.PackageNotFoundError):
                return importlib.metadata.version(given["package_name"]), option.opts
    return "", []


# Flags and variables


def _flags(option: Any) -> list[str]:
    return [*option.opts, *option.secondary_opts]


def _flag_value(option: Any) -> Any:
    """Return what a bare flag gives. Newer clicks keep that apart from what the author wrote."""
    return getattr(option, "flag_activation_value", getattr(option, "flag_value", True))


def _is_switch(option: Any) -> bool:
    return option.is_flag and not option.multiple and isinstance(_flag_value(option), bool)


def _on_and_off_flags(options: list[Any], context: Any) -> tuple[list[str], list[str]]:
    if not all(_is_switch(option) for option in options):
        return _value_flags(options, context), []
    on: list[str] = []
    off: list[str] = []
    for option in options:
        if option.secondary_opts or _flag_value(option):
            on += option.opts
            off += option.secondary_opts
        else:
            off += option.opts
    return on, off


def _taken_by_later_options(options: list[Any], command: Any) -> set[str]:
    """If two options have the same flag, click gives it to the last."""
    later = command.params[command.params.index(options[-1]) + 1 :]
    return {flag for option in later for flag in _flags(option)}


def _value_flags(options: list[Any], context: Any) -> list[str]:
    """Return the flags that take a value, or count. Those that help shows come first."""
    shown_first = sorted(options, key=lambda option: option.hidden)
    flags = [flag for option in shown_first if not option.is_flag for flag in option.opts]
    if flags:
        return flags
    # Its flags each stood for a value. One flag that takes the value is the nearest to that.
    own_flag = "--" + options[0].name.strip("_").replace("_", "-")
    others = [option for option in context.command.params if option not in options]
    return [] if any(own_flag in _flags(option) for option in others) else [own_flag]


def _variables(option: Any, context: Any) -> list[str]:
    names = [option.envvar] if isinstance(option.envvar, str) else list(option.envvar or ())
    if option.allow_from_autoenv and context.auto_envvar_prefix is not None:
        names.append(f"{context.auto_envvar_prefix}_{option.name.upper()}")
    return [name for name in names if name]


def _unique(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))


# Types and defaults


def _carry(options: list[Any], command: Any, has_variables: bool) -> Carried:
    """Return the type of the whole setting."""
    if all(_is_switch(option) for option in options):
        return _carry_switch(options)
    takers = [option for option in options if not option.is_flag]
    option = (takers or options)[0]
    if _is_typers(option):
        carried = typer_types.carry_option(option, command, has_variables)
    else:
        carried = carry_type(option.type) if takers else _carry_flag_values(options)
        if option.nargs > 1 and not option.type.is_composite:
            carried = tuple_of([carried] * option.nargs)
        if option.multiple:
            carried = _repeated(carried, option, has_variables)

    if takers and carried.hint is bool:
        carried.lose("breaking", f'its value must now follow "=", as in {option.opts[0]}=true')
    if option.nargs > 1:
        carried.lose("breaking", f"its {option.nargs} values are now one word, such as a,b")
    bare_flags = [flag for option in options if option.is_flag for flag in _flags(option)]
    if bare_flags:
        text = f"only a bool's flag can stand alone, so {listing(bare_flags, 'and')} cannot"
        carried.lose("breaking", f"{text}; give the value")
    return carried


def _carry_switch(options: list[Any]) -> Carried:
    carried = Carried(bool, bool)
    for option in options:
        if _is_typers(option):
            continue
        # click passes a flag's True or False through its type, as it does any other value.
        if "BoolParamType" not in click_names(option.type) or overrides(option.type, "convert"):
            name = type(option.type).__name__
            carried.lose("changed", f"it is now a plain bool, and its type {name} no longer runs")
    return carried


def _is_typers(option: Any) -> bool:
    return "TyperOption" in click_names(option)


def _carry_flag_values(options: list[Any]) -> Carried:
    values = [_flag_value(option) for option in options]
    if all(isinstance(value, bool) for value in values):
        return Carried(bool)
    if not all(type(value) in (str, int) for value in values):
        return as_text("its flags stood for values that are not words or whole numbers")
    # The default need not be the value of any flag. In some clicks, True names the default flag.
    values += [option.default for option in options if type(option.default) in (str, int)]
    return Carried(_LITERAL[tuple(values)], lambda value: None if value is False else value)


def _repeated(item: Carried, option: Any, has_variables: bool) -> Carried:
    """Each flag is one item. click splits a variable at white space, or as a PATH is split."""
    hint: Any = tuple
    carried = Carried(hint[item.annotated(), ...], lambda values: tuple(map(item.convert, values)))
    if option.nargs == 1:
        carried.options["split"] = False
        if has_variables:
            carried.options["separator"] = option.type.envvar_list_splitter or " "
    return carried.including(item)


def _default(options: list[Any], context: Any, carried: Carried) -> Any:
    first = options[0]
    defaults = [_written_default(option, context) for option in options]
    if any(callable(default) and not isinstance(default, enum.Enum) for default in defaults):
        return COMPUTED
    if any(_has_own_default(option, context) for option in options):
        return COMPUTED
    default = defaults[0]
    if all(option.is_flag for option in options):
        default = _default_of_flags(options, context)

    is_missing = default is None or (first.multiple and not default)
    if is_missing and any(option.required or _always_asks(option) for option in options):
        return REQUIRED
    if default is None:  # For a repeated flag, typer gives None where click gives a tuple.
        return () if first.multiple and not _is_typers(first) else None
    # click turns a default into text for its `str` type, but not for a `Path()`.
    parts = default if isinstance(default, (list, tuple)) else [default]
    gives_text = "Path" in click_names(getattr(first, "type", None)) and first.type.type is None
    if gives_text and not _is_typers(first) and any(isinstance(p, os.PathLike) for p in parts):
        carried.lose("changed", "its default was a Path, and is now text, as any other value was")
    try:
        return carried.convert(default)
    except Exception:  # The setting gets a line that says that its default is not valid.
        return default


def _written_default(option: Any, context: Any) -> Any:
    """Return the default as the author wrote it, in the `default_map` or on the option."""
    default = context.lookup_default(option.name, call=False)
    if default is None or _is_unset(default):
        default = option.default
    return None if _is_unset(default) else default


def _has_own_default(option: Any, context: Any) -> bool:
    """Say whether a subclass's `get_default` gives this option another default than click's."""
    if not overrides(option, "get_default"):
        return False
    usual = click_class(option).get_default(option, context, call=False)
    try:
        return bool(copy.copy(option).get_default(context, call=False) != usual)
    except Exception:  # It needs something that only the running program has.
        return True


def _default_of_flags(options: list[Any], context: Any) -> Any:
    """Ask click what the flags give when none is used, since each release has other rules."""
    if _is_typers(options[0]):  # Its default is that of the function's parameter.
        return _written_default(options[0], context)
    trial = type(context)(context.command, default_map=context.default_map)
    for option in options:
        if option.required and _written_default(option, context) is None:
            return None
        quiet = copy.copy(option)
        quiet.callback = quiet.prompt = quiet.envvar = None
        quiet.required = quiet.allow_from_autoenv = False
        try:
            quiet.handle_parse_result(trial, {}, [])
        except Exception:  # The option has a class or a type of the program's own.
            return _written_default(option, context)
    default = trial.params.get(options[0].name)
    return None if _is_unset(default) else default


def _is_unset(value: Any) -> bool:
    """Since click 8.3, a member of an enum of its own stands for no default."""
    return isinstance(value, enum.Enum) and is_from_click(type(value))


def _always_asks(option: Any) -> bool:
    return option.prompt is not None and option.prompt_required


def _are_alike(options: list[Any], context: Any) -> bool:
    """Say whether it makes no difference which of the options with one name gives the value."""

    def traits(option: Any) -> list[Any]:
        if option.is_flag:
            return [_variables(option, context)]
        carried = carry_type(option.type)
        shape = [carried.hint, carried.options, option.nargs, option.multiple, option.count]
        return [_variables(option, context), shape, _written_default(option, context)]

    return all(traits(option) == traits(options[0]) for option in options[1:])


def _remark_on_option(info: SettingInfo, option: Any) -> None:
    if option.callback is not None:
        name = getattr(option.callback, "__name__", type(option.callback).__name__)
        add_difference(info, "changed", f"its callback {name} no longer runs", "type")
    elif not option.expose_value:
        add_notice(info, "click kept this value from the program, which can now read it")
    if overrides(option, *_OPTION_METHODS):
        text = f"the code of its class {type(option).__name__} no longer runs"
        add_difference(info, "changed", text, "type")
    elif option.envvar and _is_switch(option) and _takes_false_for_true(option):
        add_difference(info, "changed", '"false" in its variable now means False, and not True')
    if option.prompt is not None:
        add_difference(info, "breaking", "the program no longer asks for it at a prompt")
    elif not option.is_flag and getattr(option, "_flag_needs_value", False):
        # Despite that attribute's name, it means that the flag may stand alone.
        add_difference(info, "breaking", f"{option.opts[0]} now needs a value")


def _takes_false_for_true(option: Any) -> bool:
    """Ask this release of click. The first of 8.2 took any text in a flag's variable for True."""
    trial = copy.copy(option)
    trial.envvar = "FLAGKIT_TRIAL"
    os.environ[trial.envvar] = "false"
    try:
        return bool(trial.resolve_envvar_value(None) != "false")
    finally:
        del os.environ[trial.envvar]
