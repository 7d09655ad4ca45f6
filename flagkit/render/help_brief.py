"""The layout of `-h`: the flags in one column, and their first sentences in another."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from flagkit.base.text import escape, summary
from flagkit.render import help_words, phrases
from flagkit.render.help_page import Page, role_of_default
from flagkit.render.help_words import first_sentence, in_brackets
from flagkit.render.plain_text import as_plain_text, break_line, columns_of, flatten, wrap

if TYPE_CHECKING:
    from flagkit.describe.info import BuiltinFlagInfo, ProgramInfo, SectionInfo, SettingInfo

_MAX_WIDTH = 140
_MARGIN = "  "  # This stands before a name, and at least this stands after it.
_SHORT_FLAG = len("-x, ")
_NARROWEST_HELP = 32
_INDENT_BELOW = 10

# Every program has these rows, so they are kept short enough for one line each.
_BUILTIN_HELP = {
    "config": "Read a config file, or a directory.",
    "print-config": "Print the settings, and exit.",
    "completion": "Print a script for bash, zsh or fish.",
    "version": "Print the version, and exit.",
    "help": "Print the help, and exit.",
}


class _Row:
    """One flag or command. It is a plain class, because attrs would cost `-h` a millisecond."""

    def __init__(self, name: str, value: str, help: str, notes: str, role: str = "note") -> None:
        self.name = escape(name)
        self.value = escape(value)
        self.help = flatten(help)
        self.notes = escape(notes)
        self.role = role  # The notes are painted by this.
        self.indent = _MARGIN
        self.left_width = columns_of(_MARGIN + self.name + self.value + _MARGIN)
        self.right_width = columns_of(f"{self.help} {self.notes}".strip())


class BriefPage(Page):
    """The rows are laid out last, because all flags share one column, and all commands another."""

    def __init__(self, has_colour: bool) -> None:
        super().__init__(has_colour, _MAX_WIDTH)
        # Each row is under the index of the line that it will fill.
        self._commands: dict[int, _Row] = {}
        self._flags: dict[int, _Row] = {}
        self._has_short_flags = False

    def add_about(self, help: str) -> None:
        if lines := as_plain_text(help.partition("\n\n")[0], self.width):
            self.lines += ["", *lines]

    def add_footer(self, text: str) -> None:
        self.lines += ["", *(self.paint(line, "note") for line in wrap(text, self.width))]

    def add_command(self, command: SectionInfo) -> None:
        notes = in_brackets(phrases.command_notes(command))
        row = _Row(command["command"], "", first_sentence(command["help"]), notes)
        self._add_row(self._commands, row)

    def add_settings(
        self, title: str, section: SectionInfo | None, settings: list[SettingInfo]
    ) -> None:
        if section:
            about = summary(first_sentence(section["help"])).rstrip(".:")
            title = about if 0 < columns_of(about) < self.width else section["path"]
        self.add_heading(title)
        for setting in settings:
            self._add_setting(setting)

    def add_builtin(self, flag: BuiltinFlagInfo, program: ProgramInfo) -> None:
        name, value = ", ".join(flag["flags"]), phrases.BUILTIN_VALUES.get(flag["role"], "")
        notes = help_words.builtin_notes(flag["role"], program["optional_files"], None)
        row = _Row(name, value, _BUILTIN_HELP[flag["role"]], in_brackets(notes))
        self._add_row(self._flags, row)

    def _add_setting(self, setting: SettingInfo) -> None:
        flags, notes = _compact_flags(setting), help_words.brief_notes(setting)
        if flags:
            name = ", ".join(flags)
            self._has_short_flags = self._has_short_flags or not name.startswith("--")
        else:
            name = setting["variables"][0] if setting["variables"] else setting["path"]
            notes.append("no flag")
        value, help = help_words.value_of(setting), first_sentence(setting["help"])
        row = _Row(name, value, help, in_brackets(notes), role_of_default(setting))
        self._add_row(self._flags, row)

    def _add_row(self, rows: dict[int, _Row], row: _Row) -> None:
        rows[len(self.lines)] = row
        self.lines.append("")

    def text(self) -> str:
        if self._has_short_flags:
            for row in self._flags.values():
                if row.name.startswith("--"):  # It stands below the long flags of the other rows.
                    row.indent = _MARGIN + " " * _SHORT_FLAG
                    row.left_width += _SHORT_FLAG
        for rows in (self._commands, self._flags):
            column = _best_column(list(rows.values()), self.width)
            for index, row in rows.items():
                self.lines[index] = self._lay_out(row, column)
        return super().text()

    def _lay_out(self, row: _Row, column: int | None) -> str:
        """A name that reaches into the second column has a line to itself."""
        left = row.indent + self.paint(row.name, "name") + self.paint(row.value, "type")
        indent = _INDENT_BELOW if column is None else column
        right = self._right_lines(row, self.width - indent)
        if not right:
            return left
        new_line = "\n" + " " * indent
        if column is None or row.left_width > column:
            return left + new_line + new_line.join(right)
        return left + _MARGIN + " " * (column - row.left_width) + new_line.join(right)

    def _right_lines(self, row: _Row, width: int) -> list[str]:
        """The notes are not broken if they fit on a line, so that a default can be read at once."""
        lines = break_line(row.help, width)
        if lines and row.notes and columns_of(f"{lines[-1]} {row.notes}") <= width:
            lines[-1] += " " + self.paint(row.notes, row.role)
            return lines
        return lines + [self.paint(line, row.role) for line in break_line(row.notes, width)]


def _compact_flags(setting: SettingInfo) -> list[str]:
    """Return a setting's flags, with `--x` and `--no-x` as `--[no-]x`."""
    flags = help_words.flags_of(setting)
    if len(flags) >= 2 and flags[-1] == "--no-" + flags[-2].removeprefix("--"):
        return [*flags[:-2], "--[no-]" + flags[-2].removeprefix("--")]
    return flags


def _best_column(rows: list[_Row], width: int) -> int | None:
    """Return where the second column begins: at the place that gives about the fewest lines.

    So a few long names do not squeeze the help of all the others. If most names would reach into
    that column, there is none, and all help stands below its flag.
    """
    sizes = Counter((row.left_width, row.right_width) for row in rows)

    def lines_needed(column: int) -> int:
        total = 0
        for (left, right), number in sizes.items():
            room = width - column
            lines = (right + room - 1) // room  # This rounds up.
            if left > column or right == 0:
                lines += 1
            total += lines * number
        return total

    last = width - _NARROWEST_HELP
    columns = sorted({left for left, _ in sizes if left <= last}, reverse=True)
    best = min(columns, key=lines_needed, default=0)
    too_long = sum(number for (left, _), number in sizes.items() if left > best)
    return None if 2 * too_long > len(rows) else best
