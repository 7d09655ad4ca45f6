"""Describes an `ArgumentParser`: its commands, its arguments and its exclusive groups.

argparse_options.py makes each setting. argparse has no public way to list what a parser holds, so
both files read the private attributes that its own help reads.
"""

from __future__ import annotations

import argparse
import inspect
import re
from typing import Any

import attrs

from flagkit.base.text import listing
from flagkit.describe.info import ProgramInfo, Remarks, SectionInfo, SettingInfo
from flagkit.tools.adopt import building
from flagkit.tools.adopt.argparse_flags import OURS, FlagScope
from flagkit.tools.adopt.argparse_options import (
    Option,
    behaviour_of,
    copy_differences,
    filled_in,
    setting_of,
)
from flagkit.tools.adopt.building import add_difference, add_notice
from flagkit.tools.adopt.carried import PATH_NOTICE

_REFUSED_FORMS = (
    "flagkit refuses a few things that argparse took: an abbreviated flag, a number such as 010, "
    "nan or one beyond 64 bits, a leftover of a template such as <no value>, a value that looks "
    "like a flag unless it follows =, and one word that could be short flags or a long one"
)
_BOOL_BEFORE_ARGUMENT = (
    "an argument such as -1, or such as true or 0 right after a switch, must now follow --"
)

# A subclass that replaces one of these may accept anything, or change any value.
_PARSING_METHODS = (
    "parse_args",
    "parse_known_args",
    "_parse_known_args",
    "_get_values",
    "_get_value",
)


def recognises(thing: object) -> bool:
    return isinstance(thing, argparse.ArgumentParser)


def read(thing: argparse.ArgumentParser, prog: str | None) -> ProgramInfo:
    prog = prog or thing.prog
    scope = _Scope()
    version = _version_of(thing, prog)
    if version:
        scope.flags.owners["--version"] = OURS
    findings = _Findings()
    level = _read_parser(thing, "", scope, findings)

    info = building.program(
        prog,
        level.settings,
        level.commands,
        sources=["flag"],
        help=_description_of(thing, prog),
        version=version,
        allow_positionals=findings.has_positionals,
    )
    copy_differences(level.remarks, info)
    _add_notices(info, findings)
    return info


@attrs.define
class _Level:
    """What one parser holds: the program's own, or that of a command."""

    settings: list[SettingInfo] = attrs.Factory(list)
    commands: list[SectionInfo] = attrs.Factory(list)
    remarks: Remarks = attrs.Factory(lambda: Remarks())


@attrs.define
class _Scope:
    """What a parser and the parsers around it have declared. Settings and options go by `dest`."""

    flags: FlagScope = attrs.Factory(FlagScope)
    settings: dict[str, SettingInfo] = attrs.Factory(dict)
    options: dict[str, Option] = attrs.Factory(dict)

    def inner(self) -> _Scope:
        return _Scope(self.flags.inner(), dict(self.settings), dict(self.options))


@attrs.define
class _Findings:
    """What is said once for the whole program, whichever of its parsers it was found in."""

    has_positionals: bool = False
    has_paths: bool = False
    with_placeholder: list[str] = attrs.Factory(list)  # The paths of settings.
    command_attributes: list[str] = attrs.Factory(list)  # They told which command was named.


def _read_parser(
    parser: argparse.ArgumentParser, prefix: str, scope: _Scope, findings: _Findings
) -> _Level:
    """`prefix` is how the paths in this parser begin, such as `db.`."""
    level = _Level()
    options = _options_of(parser)
    own = {}
    for dest, option in options.items():
        if _is_left_to_outer_parser(dest, option, scope):
            continue
        setting = own[dest] = setting_of(option, prefix + dest, scope.flags)
        _note_shared_attribute(dest, setting, scope)
        scope.options[dest] = option
        if option.has_placeholder and setting["default"]["state"] == "none":
            findings.with_placeholder.append(setting["path"])
        if "path" in setting["type"]["name"]:
            findings.has_paths = True
    level.settings = list(own.values())
    _add_constants(parser, prefix, level, scope, findings)
    scope.settings.update(own)
    _add_exclusive_groups(parser, options, own, level.remarks)
    _note_one_dash_flags(options, scope)
    _note_what_is_no_setting(parser, level.remarks, scope)

    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            level.commands += _commands_of(action, prefix, level.remarks, scope, findings)
        elif not action.option_strings:
            findings.has_positionals = True
    return level


def _options_of(parser: argparse.ArgumentParser) -> dict[str, Option]:
    options: dict[str, Option] = {}
    for action in parser._actions:
        is_setting = behaviour_of(action) not in ("help", "version", "commands")
        if is_setting and action.option_strings and action.dest is not argparse.SUPPRESS:
            options.setdefault(action.dest, Option(parser, [])).actions.append(action)
    return options


# Commands


def _commands_of(
    action: argparse._SubParsersAction[Any],
    prefix: str,
    remarks: Remarks,
    scope: _Scope,
    findings: _Findings,
) -> list[SectionInfo]:
    if action.dest is not argparse.SUPPRESS:
        findings.command_attributes.append(action.dest)
    if action.dest in scope.settings:
        add_difference(scope.settings[action.dest], "changed", "a command's word no longer sets it")
    helps = {choice.dest: choice.help for choice in action._choices_actions}
    words_of: dict[int, list[str]] = {}  # An alias is a further word for the same parser.
    for word, parser in action.choices.items():
        words_of.setdefault(id(parser), []).append(word)

    commands = []
    for word, *aliases in words_of.values():
        if not re.fullmatch(r"\w[\w-]*", word):
            reason = "a command's word has only letters, digits, _ and -"
            add_difference(remarks, "breaking", f"the command {word} is not carried over: {reason}")
            continue
        parser = action.choices[word]
        level = _read_parser(parser, f"{prefix}{word}.", scope.inner(), findings)
        is_hidden = helps.get(word) is argparse.SUPPRESS
        summary = "" if is_hidden else filled_in(helps.get(word) or "", {"prog": parser.prog})
        command = building.command(
            prefix + word,
            level.settings,
            level.commands,
            help=summary or _description_of(parser, parser.prog),
            state="required" if action.required else "none",
            hidden=is_hidden,
        )
        copy_differences(level.remarks, command)
        for alias in aliases:
            remedy = f'renamed={{"{prefix}{alias}": "{prefix}{word}"}} keeps it, with a warning'
            add_difference(command, "breaking", f"its alias {alias} is not carried over; {remedy}")
        commands.append(command)
    return commands


def _is_left_to_outer_parser(dest: str, option: Option, scope: _Scope) -> bool:
    """Say whether a command only repeats an option of a parser around it, as `parents` does.

    In flagkit the outer flag works after the command's word too, so one setting serves both.
    """
    outer = scope.options.get(dest)
    if outer is None or not set(option.flags) <= set(outer.flags):
        return False
    manner = option.manner_of(option.main)
    is_same = all(option.manner_of(action) == manner for action in option.actions + outer.actions)
    last_flag_wins = behaviour_of(option.main) in ("store", "switch")
    # argparse did not refuse a flag before the command's word together with its rival after it.
    has_rivals = "exclusive" in scope.settings[dest]
    if has_rivals or not (is_same and last_flag_wins and option.default is argparse.SUPPRESS):
        text = "a command had this option too, and overwrote it; now there is one setting for both"
        add_difference(scope.settings[dest], "changed", text)
    return True


def _note_shared_attribute(dest: str, setting: SettingInfo, scope: _Scope) -> None:
    """argparse has one namespace for all parsers, and a command has a class of its own."""
    outer = scope.settings.get(dest)
    if outer:
        for one, other in ((outer, setting), (setting, outer)):
            text = f"it shared its attribute with {other['path']}; now each has its own value"
            add_difference(one, "changed", text)


def _add_constants(
    parser: argparse.ArgumentParser, prefix: str, level: _Level, scope: _Scope, findings: _Findings
) -> None:
    """Carry over what `set_defaults` gave to attributes that no argument has."""
    declared = {action.dest for action in parser._actions}
    for dest, value in parser._defaults.items():
        if dest in declared:
            continue
        if type(value) in (str, int, float, bool) or value is None:
            hint = str if value is None else type(value)
            setting = building.setting(prefix + dest, hint, value)
            _note_shared_attribute(dest, setting, scope)
            scope.settings[dest] = setting
            level.settings.append(setting)
        elif dest in scope.settings:
            text = f"the command {prefix[:-1]} overwrote it with set_defaults, and no longer does"
            add_difference(scope.settings[dest], "changed", text)
        elif callable(value) and (prefix or parser._subparsers):
            findings.command_attributes.append(dest)
        else:
            text = f"the attribute {dest}, which set_defaults gave, is not carried over"
            add_difference(level.remarks, "changed", text)


# Exclusive groups


def _add_exclusive_groups(
    parser: argparse.ArgumentParser,
    options: dict[str, Option],
    settings: dict[str, SettingInfo],
    remarks: Remarks,
) -> None:
    for group in parser._mutually_exclusive_groups:
        actions = group._group_actions
        names = [max(action.option_strings, key=len, default=action.dest) for action in actions]
        if group.required:
            text = f"one of {listing(names)} was required, and no longer is"
            add_difference(remarks, "changed", text)
        dests = list(dict.fromkeys(action.dest for action in actions))
        if len(dests) < 2:
            continue  # They are the flags of one setting, of which the last wins.
        # A setting with a flag outside the group would be refused where argparse accepted it.
        members = [
            settings[dest]
            for dest in dests
            if dest in settings
            and "exclusive" not in settings[dest]
            and all(action in actions for action in options[dest].actions)
        ]
        if len(members) < len(dests):
            text = f"only one of {listing(names)} could be given; that is no longer checked for all"
            add_difference(remarks, "changed", text)
        if members:
            building.make_exclusive(
                "_or_".join(m["path"].rpartition(".")[2] for m in members[:2]), members
            )


# What is only said


def _note_one_dash_flags(options: dict[str, Option], scope: _Scope) -> None:
    for dest, option in options.items():
        for flag in option.flags:
            if scope.flags.could_be_short_flags(flag):
                text = f"{flag} could be short flags, and is refused; write -{flag}"
                add_difference(scope.settings[dest], "breaking", text)


def _note_what_is_no_setting(
    parser: argparse.ArgumentParser, remarks: Remarks, scope: _Scope
) -> None:
    for action in parser._actions:
        behaviour = behaviour_of(action)
        if behaviour == "commands":
            continue
        if not action.option_strings:
            _note_positional(parser, action, remarks, scope)
        elif behaviour in ("help", "version") or action.dest is argparse.SUPPRESS:
            _note_flags_of_no_setting(action, remarks, scope)

    if parser.fromfile_prefix_chars:
        example = parser.fromfile_prefix_chars[0] + "FILE"
        add_difference(
            remarks, "breaking", f"{example} no longer stands for the arguments in a file"
        )
    for method in _PARSING_METHODS:
        if getattr(type(parser), method) is not getattr(argparse.ArgumentParser, method):
            text = f"{type(parser).__name__} has its own {method}, which is not carried over"
            add_difference(remarks, "not compared", text)


def _note_positional(
    parser: argparse.ArgumentParser, action: argparse.Action, remarks: Remarks, scope: _Scope
) -> None:
    text = (
        f"the argument {action.dest} is no setting, and is not checked; "
        "it is in flags.parse_detailed().positionals"
    )
    add_difference(remarks, "changed", text)
    if action.dest in scope.settings:
        add_difference(scope.settings[action.dest], "changed", "an argument no longer sets it")
    if action.nargs == argparse.REMAINDER:
        text = f"the argument {action.dest} took the flags after it too; now they must follow --"
        add_difference(remarks, "breaking", text)
    if parser._subparsers:
        text = f"the argument {action.dest} must now follow the command's word, or --"
        add_difference(remarks, "breaking", text)


def _note_flags_of_no_setting(action: argparse.Action, remarks: Remarks, scope: _Scope) -> None:
    behaviour = behaviour_of(action)
    kept = []
    if behaviour == "help":
        kept = ["-h", "--help"]
    elif behaviour == "version" and scope.flags.owners.get("--version") == OURS:
        kept = ["--version"]
    for flag in action.option_strings:
        if flag not in kept:
            remedy = f"; write {kept[-1]}" if kept else ""
            add_difference(remarks, "breaking", f"{flag} is not carried over{remedy}")


def _add_notices(info: ProgramInfo, findings: _Findings) -> None:
    add_notice(info, _REFUSED_FORMS)
    if findings.has_paths:
        add_notice(info, PATH_NOTICE)
    if findings.has_positionals:
        add_notice(info, _BOOL_BEFORE_ARGUMENT)
    if findings.with_placeholder:
        paths = ", ".join(findings.with_placeholder)
        add_notice(info, f"None now takes the place of SUPPRESS or a sentinel object, for: {paths}")
    for name in dict.fromkeys(findings.command_attributes):
        add_notice(info, f"args.{name} no longer tells the command; match on the command's class")


# Text


def _version_of(parser: argparse.ArgumentParser, prog: str) -> str:
    """flagkit prints the program's name before the version, so the version is without it."""
    for action in parser._actions:
        if isinstance(action, argparse._VersionAction) and action.version:
            other = parser._option_string_actions.get("--version", action)
            if behaviour_of(other) == "version":
                text = filled_in(str(action.version), {"prog": prog})
                return text.removeprefix(prog + " ").strip()
    return ""


def _description_of(parser: argparse.ArgumentParser, prog: str) -> str:
    text = inspect.cleandoc(str(parser.description or ""))
    # argparse fills in a description only if it has this placeholder.
    return filled_in(text, {"prog": prog}) if "%(prog)" in text else text
