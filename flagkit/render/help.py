"""`--help`, and the help of our flags in a host's parser."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from flagkit.base.text import escape, listing, summary
from flagkit.describe.describer import Describer
from flagkit.model import Binding, Program
from flagkit.render import phrases
from flagkit.render.outline import all_sections, shown_commands, shown_settings
from flagkit.render.phrases import as_plain_text, flatten, wrap
from flagkit.render.prose import Block, blocks_of, spans_of

if TYPE_CHECKING:
    from flagkit.describe.info import GroupInfo, ProgramInfo, SectionInfo, SettingInfo


# With more settings than this, help says once how a flag's variable is spelled, and not at each.
_MANY_SETTINGS = 40


def help_text(program: Program, command_path: str = "") -> str:
    """Return the help of the program, or of the command at this path."""
    info = Describer(program).describe()
    is_long = len(program.settings) > _MANY_SETTINGS and "env" in info["sources"]
    page = _Page(info["env_prefix"] if is_long else None)
    named = [s for s in all_sections(info) if f"{command_path}.".startswith(s["path"] + ".")]
    group: ProgramInfo | SectionInfo = named[-1] if named else info
    words = " ".join([info["prog"], *(command["command"] for command in named)])
    page.lines.append(f"Usage: {words} {usage(info, group)}")
    page.add_paragraphs(group["help"])
    page.add_paragraphs(_variable_rule(info) if is_long else "")

    if commands := shown_commands(group):
        page.lines += ["", "Commands:"]
    for command in commands:
        notes = "".join(f" ({note})" for note in phrases.command_notes(command))
        page.add_item(command["command"], summary(command["help"]) + notes)

    page.add_settings(group, "Settings:")
    default = group
    while found := [c for c in shown_commands(default) if c["default"]["state"] == "value"]:
        default = found[0]
        page.add_settings(default, f"Settings of {found[0]['command']}, the default command:")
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


def _variable_rule(program: ProgramInfo) -> str:
    variable = program["env_prefix"] + "SOME_FLAG"
    return f"Each flag has a variable: --some-flag is {variable}, unless it says otherwise."


class _Page:
    """`env_prefix` is given if a variable that is spelled like its flag goes without saying."""

    def __init__(self, env_prefix: str | None) -> None:
        self.lines: list[str] = []
        self.width = _width()
        self.env_prefix = env_prefix

    def add_paragraphs(self, text: str) -> None:
        self.lines += ["", *as_plain_text(text, self.width)] if text else []

    def add_item(self, name: str, text: str, ending: str = "") -> None:
        self.lines += ["  " + escape(name), *as_plain_text(text, self.width, 6, ending)]

    def add_settings(self, group: GroupInfo, title: str) -> None:
        for section, settings in shown_settings(group):
            self.lines += ["", *(self._heading(section) if section else wrap(title, self.width))]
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
        if default and len(name) + len(default) + 6 <= self.width:
            name += f"  ({default})"
        elif default:
            facts.insert(0, default)
        self.add_item(name, setting["help"], f"({'; '.join(facts)})" if facts else "")
        for line in phrases.gate_lines(setting):
            self.lines += wrap(line, self.width, 6, "- ")


def _width() -> int:
    """Standard error still shows the terminal's width when the help goes to a pager."""
    columns = os.environ.get("COLUMNS", "")
    for stream in () if columns.isdigit() else (sys.stdout, sys.stderr):
        if stream and stream.isatty():
            columns = str(os.get_terminal_size(stream.fileno()).columns)
    return min(max(int(columns), 40), 100) if columns.isdigit() and int(columns) else 100


def usage(program: ProgramInfo, group: GroupInfo) -> str:
    words = ["[flags]"] if "flag" in program["sources"] else []
    for command in [section for section in group["sections"] if "command" in section][:1]:
        words.append("<command>" if command["default"]["state"] == "required" else "[command]")
    return " ".join(words + ["[arguments]"] * program["allow_positionals"])


def synopsis(setting: SettingInfo, has_flags: bool = True) -> str:
    flags, name = ", ".join(setting["flags"]), setting["type"]["name"]
    if many := _many_choices(setting):
        name = name.replace("|".join(many), "choice")
    if not flags:
        return f"{setting['path']} <{name}>" + " (no flag)" * has_flags
    if "negation" in setting:
        is_off = setting["default"].get("text") == "false"
        return flags if is_off else f"{flags}, {setting['negation']}"
    return f"{flags} <{'path' if setting.get('has_file') else name}>"


def _many_choices(setting: SettingInfo) -> list[str]:
    """Return the choices if they are too long to stand beside the flag."""
    return phrases.choices(setting["type"]) if len(setting["type"]["name"]) > 40 else []


def _default(setting: SettingInfo) -> str:
    if setting["default"]["state"] == "required":
        return phrases.default_words(setting)
    if phrases.has_empty_default(setting):
        return ""
    return f"default: {phrases.default_text(setting) or phrases.default_words(setting)}"


def _facts(setting: SettingInfo, env_prefix: str | None = None) -> list[str]:
    facts = [phrases.constraints(setting["type"]), *phrases.setting_rules(setting)]
    if many := _many_choices(setting):
        facts.insert(0, f"choices: {', '.join(many)}")
    variables, flags = setting["variables"], setting["flags"]
    if env_prefix is not None and flags and not variables:
        facts.append("no variable")
    elif env_prefix is not None and flags:
        is_usual = variables == [env_prefix + flags[-1][2:].replace("-", "_").upper()]
        variables = [] if is_usual else variables
    if variables:
        facts.append(f"env: {listing(variables)}")
    return list(filter(None, facts))


def details(setting: SettingInfo) -> str:
    facts = "; ".join(filter(None, [_default(setting), *_facts(setting)]))
    return facts and f"({facts})"


def builtin_help(role: str, optional_files: list[str], config_variable: str | None) -> str:
    text = phrases.BUILTIN_FLAGS[role][1]
    if role != "config":
        return text
    notes = [f"default: {', '.join(optional_files)}"] * bool(optional_files)
    notes += [f"env: {config_variable}"] * bool(config_variable)
    return f"{text} ({'; '.join(notes)})" if notes else text


def flag_help(describer: Describer, binding: Binding, as_markup: bool) -> str:
    """Return one flag's help and facts, for argparse. `as_markup` is for tools such as Sphinx."""
    if binding.setting is None:
        variable = describer.program.options.config_variable
        return builtin_help(binding.role, describer.optional_files(), variable)
    setting = describer.setting(binding.setting)
    name = "choice" if _many_choices(setting) else setting["type"]["name"]
    facts = flatten(" ".join([f"<{name}>", details(setting), *phrases.gate_lines(setting)]))
    if not as_markup:
        return flatten(f"{setting['help']} {facts}")
    paragraphs = [_as_restructured_text(block) for block in blocks_of(setting["help"])]
    return (" " if len(paragraphs) == 1 else "\n\n").join([*paragraphs, facts])


def _as_restructured_text(block: Block) -> str:
    margin = " " * block.indent
    if block.is_code:
        lines = (f"{margin}    {escape(line)}" for line in block.text.split("\n"))
        return "\n".join([f"{margin}::", "", *lines])
    pieces = (
        f"``{piece}``" if is_code else piece for piece, is_code in spans_of(flatten(block.text))
    )
    return margin + f"{block.marker} {''.join(pieces)}".lstrip()
