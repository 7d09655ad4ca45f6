"""The page of `--help=WORD`: all about the settings whose name or help holds the word."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from flagkit.describe import all_flags
from flagkit.describe.describer import Describer
from flagkit.model import Program
from flagkit.render import all_sections, phrases, shown_commands, shown_settings
from flagkit.render.help import commands_on_path, outer_groups
from flagkit.render.help_page import FullPage
from flagkit.render.help_words import flags_of

if TYPE_CHECKING:
    from flagkit.describe.info import GroupInfo, SectionInfo, SettingInfo


def search_help(program: Program, command_path: str, word: str, has_colour: bool) -> str:
    """Search the command at this path, and those around and inside it. No match gives no text."""
    info = Describer(program).describe()
    named = commands_on_path(info, command_path)
    group: GroupInfo = named[-1] if named else info
    search = Search(word, info["env_prefix"], info["config_variable"])
    page = FullPage(has_colour)

    groups = [("Settings", group), *_inner_groups(group, "Settings of")]
    commands = [command for command in shown_commands(group) if search.finds_command(command)]
    if commands:
        page.add_heading("Commands")
    for command in commands:
        page.add_command(command)

    for title, owner in groups + outer_groups(info, named):
        sections = [s for s in all_sections(owner) if "command" not in s]
        found_paths = tuple(s["path"] + "." for s in sections if search.finds_section(s["help"]))
        for section, settings in shown_settings(owner):
            found = [
                s for s in settings if s["path"].startswith(found_paths) or search.finds_setting(s)
            ]
            if found and section:
                # Without the rest of the page, only the path tells which command this is in.
                page.add_settings(section["path"], None, found)
            elif found:
                page.add_settings(title, None, found)

    builtins = [
        flag for flag in info["builtin_flags"] if search.finds_builtin(flag["role"], flag["flags"])
    ]
    if builtins:
        page.add_heading("General")
    for flag in builtins:
        page.add_builtin(flag, info)
    return page.text().lstrip("\n")


def _inner_groups(group: GroupInfo, title: str) -> Iterator[tuple[str, GroupInfo]]:
    for command in shown_commands(group):
        own_title = f"{title} {command['command']}"
        yield own_title, command
        yield from _inner_groups(command, own_title)


class Search:
    """Looks for a word in names and in help, but never in a default, which may be private."""

    def __init__(self, word: str, env_prefix: str, config_variable: str | None) -> None:
        self._word = _folded(word)
        self._env_prefix = env_prefix
        self._config_variables = [config_variable] if config_variable else []

    def finds_builtin(self, role: str, flags: list[str]) -> bool:
        variables = self._config_variables if role == "config" else []
        return self._finds([*flags, phrases.BUILTIN_HELP[role]]) or self._finds_variable(variables)

    def finds_command(self, command: SectionInfo) -> bool:
        return self._finds([command["command"], command["help"]])

    def finds_section(self, help: str) -> bool:
        """`-h` shows a section's help as its heading, so a word from there finds its settings."""
        return self._finds([help])

    def finds_setting(self, setting: SettingInfo) -> bool:
        texts = [setting["path"], setting["help"], *all_flags(setting), *flags_of(setting)]
        texts += [*setting["keys"], setting.get("negation", "")]
        for gate in setting["type"].get("gates", ()):
            texts += [gate["name"], gate["help"]]
        return self._finds(texts) or self._finds_variable(setting["variables"])

    def _finds_variable(self, variables: list[str]) -> bool:
        # All variables share the prefix, so a word that is only a part of that must not find them.
        if self._word in _folded(self._env_prefix):
            variables = [name.removeprefix(self._env_prefix) for name in variables]
        return self._finds(variables)

    def _finds(self, texts: list[str]) -> bool:
        return any(self._word in _folded(text) for text in texts)


def _folded(text: str) -> str:
    """Make `lease-time`, `LEASE_TIME`, `lease.time` and `lease time` the same."""
    for separator in "-_.":
        text = text.replace(separator, " ")
    return " ".join(text.casefold().split())
