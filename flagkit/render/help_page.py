"""What every page of help has, and the layout of `--help`, with each flag above its help."""

from __future__ import annotations

import os
import sys
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from flagkit.base.terminal import paint
from flagkit.base.text import escape, summary
from flagkit.render import help_words, phrases
from flagkit.render.plain_text import as_plain_text, columns_of, wrap

if TYPE_CHECKING:
    from flagkit.describe.info import BuiltinFlagInfo, ProgramInfo, SectionInfo, SettingInfo

_MIN_WIDTH = 40
_USUAL_WIDTH = 100  # Prose is hard to read in longer lines.
_HELP_INDENT = 6


class Page(ABC):
    """The lines so far. Text is escaped and measured first, and painted last."""

    def __init__(self, has_colour: bool, max_width: int = _USUAL_WIDTH) -> None:
        self.lines: list[str] = []
        self.has_colour = has_colour
        columns = _terminal_columns() or _USUAL_WIDTH
        self.width = min(max(columns, _MIN_WIDTH), max_width)

    @abstractmethod
    def add_about(self, help: str) -> None:
        """Add the help of the program or of a command."""

    @abstractmethod
    def add_command(self, command: SectionInfo) -> None: ...

    @abstractmethod
    def add_settings(
        self, title: str, section: SectionInfo | None, settings: list[SettingInfo]
    ) -> None:
        """Add settings under the heading of their section, or under `title` if they have none."""

    @abstractmethod
    def add_builtin(self, flag: BuiltinFlagInfo, program: ProgramInfo) -> None: ...

    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    def paint(self, text: str, role: str) -> str:
        return paint(text, role) if self.has_colour else text

    def add_usage(self, command: str, arguments: str) -> None:
        label, name = self.paint("Usage:", "heading"), self.paint(escape(command), "name")
        self.lines.append(f"{label} {name} {self.paint(arguments, 'type')}")

    def add_heading(self, title: str) -> None:
        self.lines.append("")
        self.lines += [self.paint(line, "heading") for line in wrap(f"{title}:", self.width)]


class FullPage(Page):
    """With `env_prefix`, a variable that is spelled like its flag is not shown."""

    def __init__(self, has_colour: bool, env_prefix: str | None = None) -> None:
        super().__init__(has_colour)
        self._env_prefix = env_prefix

    def add_about(self, help: str) -> None:
        if help:
            self.lines += ["", *as_plain_text(help, self.width)]

    def add_command(self, command: SectionInfo) -> None:
        self.lines.append(self._name_line(command["command"], ""))
        self._add_help(summary(command["help"]), phrases.command_notes(command))

    def add_settings(
        self, title: str, section: SectionInfo | None, settings: list[SettingInfo]
    ) -> None:
        if section:
            self._add_section_heading(section)
        else:
            self.add_heading(title)
        for setting in settings:
            self._add_setting(setting)

    def add_builtin(self, flag: BuiltinFlagInfo, program: ProgramInfo) -> None:
        value = phrases.BUILTIN_VALUES.get(flag["role"], "")
        self.lines.append(self._name_line(", ".join(flag["flags"]), value))
        files, variable = program["optional_files"], program["config_variable"]
        notes = help_words.builtin_notes(flag["role"], files, variable)
        self._add_help(phrases.builtin_help(flag), notes)

    def _add_section_heading(self, section: SectionInfo) -> None:
        """Short help serves as the heading. Longer help stands below the section's name."""
        about = section["help"]
        rules = "".join(f" ({rule})" for rule in phrases.rules(section))
        if about and columns_of(about) < self.width and "\n" not in about:
            self.add_heading(about.rstrip(".:") + rules)
            return
        self.add_heading(section["path"] + rules)
        if about:
            self.lines += [*as_plain_text(about, self.width, 2), ""]

    def _add_setting(self, setting: SettingInfo) -> None:
        """The default stands beside the flag if there is room. The other facts follow the help."""
        flags = ", ".join(help_words.flags_of(setting))
        name, value = flags or setting["path"], help_words.value_of(setting)
        line = self._name_line(name, value)
        if not flags:
            line += " " + self.paint("(no flag)", "note")

        facts = help_words.facts(setting, self._env_prefix)
        if default := help_words.default_note(setting):
            note = escape(f"({default})")
            if columns_of(escape(f"  {help_words.synopsis(setting)}  {note}")) <= self.width:
                line += "  " + self.paint(note, role_of_default(setting))
            else:
                facts.insert(0, default)
        self.lines.append(line)
        self._add_help(setting["help"], facts)
        for gate in phrases.gate_lines(setting):
            self.lines += wrap(gate, self.width, _HELP_INDENT, "- ")

    def _name_line(self, name: str, value: str) -> str:
        return "  " + self.paint(escape(name), "name") + self.paint(escape(value), "type")

    def _add_help(self, help: str, facts: list[str]) -> None:
        """The facts are on the last line of the help if that has room, and otherwise below it."""
        notes = escape(help_words.in_brackets(facts))
        lines = as_plain_text(help, self.width, _HELP_INDENT, notes)
        if self.has_colour and notes:
            if lines[-1].endswith(notes):
                lines[-1] = lines[-1].removesuffix(notes) + self.paint(notes, "note")
            else:
                below = wrap(notes, self.width, _HELP_INDENT)
                lines[-len(below) :] = [self.paint(line, "note") for line in below]
        self.lines += lines


def role_of_default(setting: SettingInfo) -> str:
    """A setting that must be given stands out, and any other default stands back."""
    return "warning" if setting["default"]["state"] == "required" else "note"


def _terminal_columns() -> int:
    """Return the width of the terminal, or 0 if it is not known."""
    columns = os.environ.get("COLUMNS", "")
    if columns.isdecimal():
        return int(columns)
    # Standard error still shows the terminal's width when the help goes to a pager.
    for stream in (sys.stderr, sys.stdout):
        if stream and stream.isatty():
            return os.get_terminal_size(stream.fileno()).columns
    return 0
