"""The reference, as a man page."""

from __future__ import annotations

from collections.abc import Iterator

from flagkit.render import phrases
from flagkit.render.checksum import UNSIGNED
from flagkit.render.help import builtin_help, details, synopsis, usage
from flagkit.render.info import (
    GroupInfo,
    ProgramInfo,
    SettingInfo,
    all_commands,
    shown_objects,
    shown_settings,
)
from flagkit.render.phrases import flatten, wrap

# The format needs a date, and any real one would make the page differ from day to day.
_DATE = "1970-01-01"
_ESCAPES = {"\\": r"\e", "-": r"\-", '"': r"\(dq", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti"}


def render(program: ProgramInfo) -> str:
    return "\n".join(_lines(program)) + "\n"


def _lines(program: ProgramInfo) -> Iterator[str]:
    prog = program["prog"]
    paragraphs = [p for p in program["help"].split("\n\n") if p.strip()]
    groups: list[GroupInfo] = [program, *all_commands(program)]
    has_flags = "flag" in program["sources"]
    yield f'.\\" {UNSIGNED}'
    yield f'.TH "{_escape(prog.upper())}" 1 {_DATE} "{_escape(prog + " " + program["version"])}"'
    yield ".SH NAME"
    yield from _text(f"{prog} - {paragraphs[0] if paragraphs else 'settings'}")
    yield ".SH SYNOPSIS"
    yield from (_bold(prog), *_text(usage(program, program)))
    yield ".SH DESCRIPTION"
    for paragraph in paragraphs:
        yield from (*_text(paragraph), ".PP")
    yield from _text(phrases.precedence(program))

    yield ".SH OPTIONS"
    yield from _settings(program, has_flags)
    if has_flags:
        yield ".SS General"
    for flag in program["builtin_flags"]:
        text = builtin_help(flag["role"], program["optional_files"], program["config_variable"])
        yield from _item(phrases.builtin_synopsis(flag), text)

    if groups[1:]:
        yield ".SH COMMANDS"
    for command in all_commands(program):
        yield f'.SS "{_escape(prog + " " + command["path"].replace(".", " "))}"'
        notes = (f"({note})" for note in phrases.command_notes(command))
        yield from _text(" ".join([command["help"], *notes]))
        yield from _settings(command, has_flags)

    if "env" in program["sources"]:
        yield from (".SH ENVIRONMENT", "An empty variable counts as unset.")
    if program["config_variable"]:
        yield from _item(program["config_variable"], "Config files, with commas between them.")
    for _, settings in (shown for group in groups for shown in shown_settings(group)):
        for setting in (setting for setting in settings if setting["variables"]):
            yield from _item(", ".join(setting["variables"]), f"Sets {setting['path']}.")

    if "file" in program["sources"]:
        yield ".SH FILES"
        yield from _text(
            "A config file is TOML if its name ends in .toml, JSON if in .json, else YAML."
        )
    for path in program["optional_files"]:
        yield from _item(path, "Read, where it exists, if no config file is named.")
    for shape, settings in shown_objects(program):
        yield f'.SS "Fields of {_escape(shape["name"])}"'
        for setting in settings:
            yield from _setting(setting, f"{setting['keys'][0]} <{setting['type']['name']}>")

    yield '.SH "EXIT STATUS"'
    yield "2 if a setting is wrong."
    changes = [(old, f"Renamed to {old['note']}.") for old in program["renamed"]]
    changes += [(old, f"Removed: {old['note']}") for old in program["removed"]]
    if changes:
        yield ".SH HISTORY"
    for old, what in changes:
        yield from _item(", ".join([old["path"], *old["names"]]), what)


def _settings(group: GroupInfo, has_flags: bool) -> Iterator[str]:
    for section, settings in shown_settings(group):
        if section:
            yield f'.SS "{_escape(section["path"])}"'
            yield from _text(" ".join([section["help"], *phrases.rules(section)]))
        for setting in settings:
            yield from _setting(setting, synopsis(setting, has_flags))


def _setting(setting: SettingInfo, term: str) -> Iterator[str]:
    keys = f"Key: {', '.join(setting['keys'])}" if setting["keys"] and setting["flags"] else ""
    yield from _item(term, setting["help"], details(setting), keys, *phrases.gate_lines(setting))


def _item(term: str, *paragraphs: str) -> Iterator[str]:
    yield from (".TP", _bold(term))
    for at, paragraph in enumerate(filter(str.strip, paragraphs)):
        yield from ([".br"] if at else []) + _text(paragraph)


def _bold(text: str) -> str:
    return f'.B "{_escape(text)}"'


def _text(text: str) -> list[str]:
    # A line that begins with a dot is a request.
    return [r"\&" + line if line.startswith(".") else line for line in wrap(_escape(text), 78)]


def _escape(text: str) -> str:
    return "".join(
        _ESCAPES.get(c) or (c if c.isascii() else f"\\[u{ord(c):04X}]") for c in flatten(text)
    )
