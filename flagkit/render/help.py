"""`--help`, and the help of our flags in a host's parser."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from flagkit.base.text import escape, listing
from flagkit.model import Binding, Program
from flagkit.render import phrases
from flagkit.render.description import Describer
from flagkit.render.info import all_sections, shown_commands, shown_settings
from flagkit.render.phrases import flatten, wrap

if TYPE_CHECKING:
    from flagkit.render.info import GroupInfo, ProgramInfo, SectionInfo, SettingInfo


def help_text(program: Program, command_path: str = "") -> str:
    """Return the help of the program, or of the command at this path."""
    info = Describer(program).describe()
    width = _width()
    named = [s for s in all_sections(info) if f"{command_path}.".startswith(s["path"] + ".")]
    group: ProgramInfo | SectionInfo = named[-1] if named else info
    words = " ".join([info["prog"], *(command["command"] for command in named)])
    lines = [f"Usage: {words} {usage(info, group)}"]
    for paragraph in filter(None, group["help"].split("\n\n")):
        lines += ["", *wrap(paragraph, width)]

    if commands := shown_commands(group):
        lines += ["", "Commands:"]
    for command in commands:
        notes = "".join(f" ({note})" for note in phrases.command_notes(command))
        lines += [
            "  " + command["command"],
            *wrap(command["help"].partition("\n\n")[0] + notes, width, 6),
        ]

    lines += _settings(group, "Settings:", width)
    default = group
    while found := [c for c in shown_commands(default) if c["default"]["state"] == "value"]:
        default = found[0]
        lines += _settings(
            default, f"Settings of {found[0]['command']}, the default command:", width
        )
    for outer in reversed(named[:-1]):
        lines += _settings(outer, f"Settings of {outer['command']}:", width)
    if named:
        lines += _settings(info, f"Settings of {info['prog']}:", width)

    lines += ["", "General:"]
    for flag in info["builtin_flags"]:
        text = builtin_help(flag["role"], info["optional_files"], info["config_variable"])
        lines += ["  " + phrases.builtin_synopsis(flag), *wrap(text, width, 6)]
    return "\n".join([*lines, "", *wrap(phrases.precedence(info), width), ""])


def _settings(group: GroupInfo, title: str, width: int) -> list[str]:
    lines = []
    for section, settings in shown_settings(group):
        lines += ["", *wrap(_title(section) if section else title, width)]
        for setting in settings:
            lines.append("  " + escape(synopsis(setting)))
            lines += wrap(setting["help"], width, 6) + wrap(details(setting), width, 6)
            for line in phrases.gate_lines(setting):
                lines += wrap(line, width, 8)
    return lines


def _width() -> int:
    columns = os.environ.get("COLUMNS", "")
    if not columns.isdigit() and sys.stdout and sys.stdout.isatty():
        columns = str(os.get_terminal_size().columns)
    return min(max(int(columns), 40), 100) if columns.isdigit() and int(columns) else 80


def usage(program: ProgramInfo, group: GroupInfo) -> str:
    words = ["[flags]"] if "flag" in program["sources"] else []
    for command in [section for section in group["sections"] if "command" in section][:1]:
        words.append("<command>" if command["default"]["state"] == "required" else "[command]")
    return " ".join(words + ["[arguments]"] * program["allow_positionals"])


def _title(section: SectionInfo) -> str:
    rules = "".join(f" ({rule})" for rule in phrases.rules(section))
    return f"{section['path']}: {section['help']}{rules}"


def synopsis(setting: SettingInfo, has_flags: bool = True) -> str:
    flags, name = ", ".join(setting["flags"]), setting["type"]["name"]
    if not flags:
        return f"{setting['path']} <{name}>" + " (no flag)" * has_flags
    if "negation" in setting:
        return f"{flags}[=<bool>], {setting['negation']}"
    return f"{flags} <{'path' if setting.get('has_file') else name}>"


def details(setting: SettingInfo) -> str:
    default = phrases.default_text(setting) or phrases.default_words(setting)
    is_required = setting["default"]["state"] == "required"
    parts = [
        default if is_required else f"default: {default}",
        phrases.constraints(setting["type"]),
    ]
    if setting["variables"]:
        parts.append(f"env: {listing(setting['variables'])}")
    return f"({'; '.join(filter(None, [*parts, *phrases.setting_rules(setting)]))})"


def builtin_help(role: str, optional_files: list[str], config_variable: str | None) -> str:
    text = phrases.BUILTIN_FLAGS[role][1]
    if role != "config":
        return text
    notes = [f"default: {', '.join(optional_files)}"] * bool(optional_files)
    notes += [f"env: {config_variable}"] * bool(config_variable)
    return f"{text} ({'; '.join(notes)})" if notes else text


def flag_help(describer: Describer, binding: Binding, brief: bool) -> str:
    """Return one flag's help on one line. `brief` is for the description beside a completion."""
    if binding.setting is None:
        if brief:
            return phrases.BUILTIN_FLAGS[binding.role][1]
        variable = describer.program.options.config_variable
        return builtin_help(binding.role, describer.optional_files(), variable)
    if brief:
        return flatten(describer.help(binding.setting))
    setting = describer.setting(binding.setting)
    parts = [setting["help"], f"<{setting['type']['name']}>", details(setting)]
    return flatten(" ".join(parts + phrases.gate_lines(setting)))
