"""Chooses what `-h`, `--help` and `--help=WORD` show. A page lays it out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flagkit.describe.describer import BriefDescriber, Describer
from flagkit.model import Program
from flagkit.render import all_sections, is_default_command, phrases, shown_commands, shown_settings
from flagkit.render.help_brief import BriefPage
from flagkit.render.help_page import FullPage, Page
from flagkit.render.help_words import usage

if TYPE_CHECKING:
    from flagkit.describe.info import GroupInfo, ProgramInfo, SectionInfo

# With more settings than this, help says once how a flag's variable is spelled, and not at each.
_MANY_SETTINGS = 40


def brief_help(program: Program, command_path: str, has_colour: bool) -> str:
    """Return what `-h` prints for the program, or for the command at this path."""
    info = BriefDescriber(program).describe()
    page = BriefPage(has_colour)
    named = commands_on_path(info, command_path)
    _add_top(page, info, named)
    _add_flags(page, info, named)
    if "env" in info["sources"]:
        page.add_footer("See --help for variables and details, or search with --help=<word>.")
    else:
        page.add_footer("See --help for details, or search with --help=<word>.")
    return page.text()


def full_help(program: Program, command_path: str, has_colour: bool) -> str:
    """Return what `--help` prints for the program, or for the command at this path."""
    info = Describer(program).describe()
    is_long = len(program.settings) > _MANY_SETTINGS and "env" in info["sources"]
    page = FullPage(has_colour, info["env_prefix"] if is_long else None)
    named = commands_on_path(info, command_path)
    _add_top(page, info, named)
    if is_long:
        page.add_about(_variable_rule(info))
    _add_flags(page, info, named)
    page.add_about(phrases.precedence(info))
    return page.text()


def _add_top(page: Page, info: ProgramInfo, named: list[SectionInfo]) -> None:
    group: ProgramInfo | SectionInfo = named[-1] if named else info
    words = [info["prog"], *(command["command"] for command in named)]
    page.add_usage(" ".join(words), usage(info, group))
    page.add_about(group["help"])


def _add_flags(page: Page, info: ProgramInfo, named: list[SectionInfo]) -> None:
    group: GroupInfo = named[-1] if named else info
    if commands := shown_commands(group):
        page.add_heading("Commands")
        for command in commands:
            page.add_command(command)

    groups = [("Settings", group)]
    for default in _default_commands(group):
        groups.append((f"Settings of {default['command']}, the default command", default))
    for title, owner in groups + outer_groups(info, named):
        for section, settings in shown_settings(owner):
            page.add_settings(title, section, settings)

    page.add_heading("General")
    for flag in info["builtin_flags"]:
        page.add_builtin(flag, info)


def commands_on_path(program: ProgramInfo, path: str) -> list[SectionInfo]:
    """Return the command at this path and the commands around it, the outermost first."""
    return [
        section for section in all_sections(program) if f"{path}.".startswith(section["path"] + ".")
    ]


def outer_groups(program: ProgramInfo, named: list[SectionInfo]) -> list[tuple[str, GroupInfo]]:
    """Return what is around the last named command, the nearest first, each with its title."""
    groups: list[tuple[str, GroupInfo]] = []
    for outer in reversed(named[:-1]):
        groups.append((f"Settings of {outer['command']}", outer))
    if named:
        groups.append((f"Settings of {program['prog']}", program))
    return groups


def _default_commands(group: GroupInfo) -> list[SectionInfo]:
    """Return the group's default command, then the default command of that one, and so on."""
    for command in shown_commands(group):
        if is_default_command(command):
            return [command, *_default_commands(command)]
    return []


def _variable_rule(program: ProgramInfo) -> str:
    variable = program["env_prefix"] + "SOME_FLAG"
    return f"Each flag has a variable: --some-flag is {variable}, unless it says otherwise."
