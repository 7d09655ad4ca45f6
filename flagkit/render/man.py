"""The reference, as a man page."""

from __future__ import annotations

from collections.abc import Iterator

from flagkit.render import phrases
from flagkit.render.checksum import UNSIGNED
from flagkit.render.help import builtin_help, details, synopsis, usage
from flagkit.render.info import ProgramInfo, SettingInfo, shown_objects, shown_settings
from flagkit.render.phrases import flatten, wrap

# The format needs a date, and any real one would make the page differ from day to day.
_DATE = "1970-01-01"
_ESCAPES = {"\\": r"\e", "-": r"\-", '"': r"\(dq", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti"}


def render(program: ProgramInfo) -> str:
    return "\n".join(_lines(program)) + "\n"


def _lines(program: ProgramInfo) -> Iterator[str]:
    prog = program["prog"]
    paragraphs = [p for p in program["help"].split("\n\n") if p.strip()]
    shown = shown_settings(program)
    yield f'.\\" {UNSIGNED}'
    yield f'.TH "{_escape(prog.upper())}" 1 {_DATE} "{_escape(prog + " " + program["version"])}"'
    yield ".SH NAME"
    yield from _text(f"{prog} - {paragraphs[0] if paragraphs else 'settings'}")
    yield ".SH SYNOPSIS"
    yield from (_bold(prog), usage(program))
    yield ".SH DESCRIPTION"
    for paragraph in paragraphs:
        yield from (*_text(paragraph), ".PP")
    yield from _text(phrases.PRECEDENCE)

    yield ".SH OPTIONS"
    for section, settings in shown:
        if section:
            yield f'.SS "{_escape(section["path"])}"'
            yield from _text(" ".join([section["help"], *phrases.rules(section)]))
        for setting in settings:
            yield from _setting(setting, synopsis(setting))
    yield ".SS General"
    for flag in program["builtin_flags"]:
        text = builtin_help(flag["role"], program["optional_files"], program["config_variable"])
        yield from _item(phrases.builtin_synopsis(flag), text)

    yield ".SH ENVIRONMENT"
    yield "An empty variable counts as unset."
    if program["config_variable"]:
        yield from _item(program["config_variable"], "Config files, with commas between them.")
    for setting in (s for _, settings in shown for s in settings if s["variables"]):
        yield from _item(", ".join(setting["variables"]), f"Sets {setting['path']}.")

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
    yield "2 if a flag, a variable or a config file is wrong."
    changes = [(old, f"Renamed to {old['note']}.") for old in program["renamed"]]
    changes += [(old, f"Removed: {old['note']}") for old in program["removed"]]
    if changes:
        yield ".SH HISTORY"
    for old, what in changes:
        yield from _item(", ".join([old["path"], *old["names"]]), what)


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
