"""`--help`, and the help of our flags in a host's parser."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from flagkit.base.text import escape, listing
from flagkit.model import Binding, Program
from flagkit.render import phrases
from flagkit.render.description import Describer
from flagkit.render.info import shown_settings
from flagkit.render.phrases import flatten, wrap

if TYPE_CHECKING:
    from flagkit.render.info import ProgramInfo, SectionInfo, SettingInfo


def help_text(program: Program) -> str:
    info = Describer(program).describe()
    width = _width()
    lines = [f"Usage: {info['prog']} {usage(info)}"]
    for paragraph in filter(None, info["help"].split("\n\n")):
        lines += ["", *wrap(paragraph, width)]

    for section, settings in shown_settings(info):
        lines += ["", *wrap(_title(section), width)]
        for setting in settings:
            lines.append("  " + escape(synopsis(setting)))
            lines += wrap(setting["help"], width, 6) + wrap(details(setting), width, 6)
            for line in phrases.gate_lines(setting):
                lines += wrap(line, width, 8)

    lines += ["", "General:"]
    for flag in info["builtin_flags"]:
        text = builtin_help(flag["role"], info["optional_files"], info["config_variable"])
        lines += ["  " + phrases.builtin_synopsis(flag), *wrap(text, width, 6)]
    return "\n".join([*lines, "", *wrap(phrases.PRECEDENCE, width), ""])


def _width() -> int:
    columns = os.environ.get("COLUMNS", "")
    if not columns.isdigit() and sys.stdout and sys.stdout.isatty():
        columns = str(os.get_terminal_size().columns)
    return min(max(int(columns), 40), 100) if columns.isdigit() and int(columns) else 80


def usage(info: ProgramInfo) -> str:
    return "[flags] [arguments]" if info["allow_positionals"] else "[flags]"


def _title(section: SectionInfo | None) -> str:
    if section is None:
        return "Settings:"
    rules = "".join(f" ({rule})" for rule in phrases.rules(section))
    return f"{section['path']}: {section['help']}{rules}"


def synopsis(setting: SettingInfo) -> str:
    flags, name = ", ".join(setting["flags"]), setting["type"]["name"]
    if not flags:
        return f"{setting['path']} <{name}> (no flag)"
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
    default = f"default: {', '.join(optional_files)}; " if optional_files else ""
    return f"{text} ({default}env: {config_variable})"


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
