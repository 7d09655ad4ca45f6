"""The page that `--help` prints. The man page uses the same words for each flag."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from flagkit.base.text import escape, listing, summary
from flagkit.describe.describer import Describer
from flagkit.describe.info import all_flags, is_switch
from flagkit.model import Program
from flagkit.render import phrases
from flagkit.render.outline import all_sections, is_default_command, shown_commands, shown_settings
from flagkit.render.plain_text import as_plain_text, wrap

if TYPE_CHECKING:
    from flagkit.describe.info import GroupInfo, ProgramInfo, SectionInfo, SettingInfo


# With more settings than this, help says once how a flag's variable is spelled, and not at each.
_MANY_SETTINGS = 40
_LONGEST_TYPE_NAME = 40
_MIN_WIDTH = 40
_MAX_WIDTH = 100
_HELP_INDENT = 6


def help_text(program: Program, command_path: str = "") -> str:
    """Return the help of the program, or of the command at this path."""
    info = Describer(program).describe()
    is_long = len(program.settings) > _MANY_SETTINGS and "env" in info["sources"]
    page = _Page(info["env_prefix"] if is_long else None)
    named = _commands_on_path(info, command_path)
    group: ProgramInfo | SectionInfo = named[-1] if named else info
    words = [info["prog"], *(command["command"] for command in named)]
    page.lines.append(f"Usage: {' '.join(words)} {usage(info, group)}")
    page.add_paragraphs(group["help"])
    if is_long:
        page.add_paragraphs(_variable_rule(info))
    page.add_commands(group)

    page.add_settings(group, "Settings:")
    for default in _default_commands(group):
        page.add_settings(default, f"Settings of {default['command']}, the default command:")
    for outer in reversed(named[:-1]):
        page.add_settings(outer, f"Settings of {outer['command']}:")
    if named:
        page.add_settings(info, f"Settings of {info['prog']}:")

    page.lines += ["", "General:"]
    for flag in info["builtin_flags"]:
        text = builtin_help(flag["role"], info["optional_files"], info["config_variable"])
        page.add_item(phrases.builtin_synopsis(flag), text)
    page.add_paragraphs(phrases.precedence(info))
    return "\n".join(page.lines) + "\n"


def _commands_on_path(program: ProgramInfo, path: str) -> list[SectionInfo]:
    """Return the command at this path and the commands around it, the outermost first."""
    return [
        section for section in all_sections(program) if f"{path}.".startswith(section["path"] + ".")
    ]


def _default_commands(group: GroupInfo) -> list[SectionInfo]:
    """Return the group's default command, then the default command of that one, and so on."""
    for command in shown_commands(group):
        if is_default_command(command):
            return [command, *_default_commands(command)]
    return []


def _variable_rule(program: ProgramInfo) -> str:
    variable = program["env_prefix"] + "SOME_FLAG"
    return f"Each flag has a variable: --some-flag is {variable}, unless it says otherwise."


class _Page:
    """The lines so far. With `env_prefix`, a variable spelled like its flag is not shown."""

    def __init__(self, env_prefix: str | None) -> None:
        self.lines: list[str] = []
        self.width = _width()
        self.env_prefix = env_prefix

    def add_paragraphs(self, text: str) -> None:
        if text:
            self.lines += ["", *as_plain_text(text, self.width)]

    def add_commands(self, group: GroupInfo) -> None:
        commands = shown_commands(group)
        if commands:
            self.lines += ["", "Commands:"]
        for command in commands:
            notes = "".join(f" ({note})" for note in phrases.command_notes(command))
            self.add_item(command["command"], summary(command["help"]) + notes)

    def add_item(self, name: str, text: str, ending: str = "") -> None:
        self.lines += ["  " + escape(name), *as_plain_text(text, self.width, _HELP_INDENT, ending)]

    def add_settings(self, group: GroupInfo, title: str) -> None:
        for section, settings in shown_settings(group):
            heading = self._heading(section) if section else wrap(title, self.width)
            self.lines += ["", *heading]
            for setting in settings:
                self._add_setting(setting)

    def _heading(self, section: SectionInfo) -> list[str]:
        """Short help serves as the heading. Longer help stands below the section's name."""
        about = section["help"]
        rules = "".join(f" ({rule})" for rule in phrases.rules(section))
        if about and len(about) < self.width and "\n" not in about:
            return wrap(f"{about.rstrip('.:')}{rules}:", self.width)
        lines = wrap(f"{section['path']}{rules}:", self.width)
        return [*lines, *as_plain_text(about, self.width, 2), ""] if about else lines

    def _add_setting(self, setting: SettingInfo) -> None:
        """The default stands beside the flag if there is room. The other facts follow the help."""
        name, default = synopsis(setting), _default(setting)
        facts = _facts(setting, self.env_prefix)
        with_default = f"{name}  ({default})"
        if default and len("  " + with_default) <= self.width:
            name = with_default
        elif default:
            facts.insert(0, default)
        self.add_item(name, setting["help"], f"({'; '.join(facts)})" if facts else "")
        for line in phrases.gate_lines(setting):
            self.lines += wrap(line, self.width, _HELP_INDENT, "- ")


def _width() -> int:
    columns = _terminal_columns()
    if columns == 0:
        return _MAX_WIDTH
    return min(max(columns, _MIN_WIDTH), _MAX_WIDTH)


def _terminal_columns() -> int:
    """Return the width of the terminal, or 0 if it is not known."""
    columns = os.environ.get("COLUMNS", "")
    if columns.isdigit():
        return int(columns)
    # Standard error still shows the terminal's width when the help goes to a pager.
    for stream in (sys.stderr, sys.stdout):
        if stream and stream.isatty():
            return os.get_terminal_size(stream.fileno()).columns
    return 0


def usage(program: ProgramInfo, group: GroupInfo) -> str:
    words = ["[flags]"] if "flag" in program["sources"] else []
    commands = [section for section in group["sections"] if "command" in section]
    if commands:
        is_required = commands[0]["default"]["state"] == "required"
        words.append("<command>" if is_required else "[command]")
    if program["allow_positionals"]:
        words.append("[arguments]")
    return " ".join(words)


def synopsis(setting: SettingInfo, has_flags: bool = True) -> str:
    """Return the flags and the type. `has_flags` says whether the program reads flags at all."""
    flags = ", ".join([*setting["flags"], *phrases.flags_for_false(setting)])
    name = setting["type"]["name"]
    if many := choices_too_long_to_name(setting):
        name = name.replace("|".join(many), "choice")
    if not flags:
        note = " (no flag)" if has_flags else ""
        return f"{setting['path']} <{name}>{note}"
    if is_switch(setting):
        return flags
    if setting.get("counts"):
        return f"{flags}[=<{name}>]"
    return f"{flags} <{'path' if setting.get('has_file') else name}>"


def choices_too_long_to_name(setting: SettingInfo) -> list[str]:
    """Return the choices if they are too long to stand beside the flag."""
    return (
        phrases.choices(setting["type"])
        if len(setting["type"]["name"]) > _LONGEST_TYPE_NAME
        else []
    )


def _default(setting: SettingInfo) -> str:
    if setting["default"]["state"] == "required":
        return phrases.default_words(setting)
    if phrases.has_empty_default(setting):
        return ""
    return f"default: {phrases.default_text_or_words(setting)}"


def _facts(setting: SettingInfo, env_prefix: str | None = None) -> list[str]:
    facts = [
        *phrases.flag_rules(setting),
        phrases.constraints(setting["type"]),
        *phrases.setting_rules(setting),
    ]
    if many := choices_too_long_to_name(setting):
        facts.insert(0, f"choices: {', '.join(many)}")
    facts.append(_variable_fact(setting, env_prefix))
    return [fact for fact in facts if fact]


def _variable_fact(setting: SettingInfo, env_prefix: str | None) -> str:
    """With `env_prefix`, the page has given the rule for variables, so tell only an exception."""
    variables, flags = setting["variables"], setting["flags"]
    if env_prefix is not None and all_flags(setting) and not variables:
        return "no variable"
    if env_prefix is not None and flags:
        usual = env_prefix + flags[-1][2:].replace("-", "_").upper()
        if variables == [usual]:
            return ""
    return f"env: {listing(variables)}" if variables else ""


def details(setting: SettingInfo) -> str:
    """Return the default and the other facts in brackets, or nothing if there are none."""
    facts = "; ".join(filter(None, [_default(setting), *_facts(setting)]))
    return f"({facts})" if facts else ""


def builtin_help(role: str, optional_files: list[str], config_variable: str | None) -> str:
    text = phrases.BUILTIN_HELP[role]
    if role != "config":
        return text
    notes = []
    if optional_files:
        notes.append(f"default: {', '.join(optional_files)}")
    if config_variable:
        notes.append(f"env: {config_variable}")
    return f"{text} ({'; '.join(notes)})" if notes else text
