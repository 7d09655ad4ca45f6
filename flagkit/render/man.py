"""The reference, as a man page."""

from __future__ import annotations

from collections.abc import Iterator

from flagkit.base.text import escape, summary
from flagkit.describe.checksum import UNSIGNED
from flagkit.describe.info import GroupInfo, ProgramInfo, SettingInfo
from flagkit.render import phrases
from flagkit.render.help import builtin_help, details, synopsis, usage
from flagkit.render.outline import all_commands, shown_objects, shown_settings
from flagkit.render.phrases import flatten, wrap
from flagkit.render.prose import blocks_of, spans_of

# The format needs a date, and any real one would make the page differ from day to day.
_DATE = "1970-01-01"
_ESCAPES = {"\\": r"\e", "-": r"\-", '"': r"\(dq", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti"}


def render(program: ProgramInfo) -> str:
    return "\n".join(_lines(program)) + "\n"


def _lines(program: ProgramInfo) -> Iterator[str]:
    prog = program["prog"]
    groups: list[GroupInfo] = [program, *all_commands(program)]
    has_flags = "flag" in program["sources"]
    yield f'.\\" {UNSIGNED}'
    yield f'.TH "{_escape(prog.upper())}" 1 {_DATE} "{_escape(prog + " " + program["version"])}"'
    yield ".SH NAME"
    yield from _text(f"{prog} - {summary(program['help']) or 'settings'}")
    yield ".SH SYNOPSIS"
    yield from (_bold(prog), *_text(usage(program, program)))
    yield ".SH DESCRIPTION"
    if program["help"].strip():
        yield from (*_prose(program["help"], ".PP"), ".PP")
    yield from _text(phrases.precedence(program))

    yield ".SH OPTIONS" if has_flags else ".SH SETTINGS"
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
        yield from _prose("\n\n".join([command["help"], *notes]), ".PP")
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
            rules = (f"({rule})" for rule in phrases.rules(section))
            yield from _prose("\n\n".join([phrases.about_section(section), *rules]), ".PP")
        for setting in settings:
            yield from _setting(setting, synopsis(setting, has_flags))


def _setting(setting: SettingInfo, term: str) -> Iterator[str]:
    keys = f"Key: {', '.join(setting['keys'])}" if setting["keys"] and setting["flags"] else ""
    yield from _item(term, setting["help"], details(setting), keys, *phrases.gate_lines(setting))


def _item(term: str, help: str, *facts: str) -> Iterator[str]:
    lines = list(_prose(help, ".IP"))
    for fact in filter(str.strip, facts):
        if lines and lines[-1] != ".fi":
            lines.append(
                ".IP" if lines[-1] == ".RE" else ".br"
            )  # The end of a list resets the indent.
        lines += _text(fact)
    # A term needs some text before a list or code can be indented below it.
    spacer = [r"\&"] if lines and lines[0].startswith(".") else []
    yield from (".TP", _bold(term), *spacer, *lines)


def _prose(help: str, paragraph: str) -> Iterator[str]:
    """`paragraph` is the request that begins one, at the right indent."""
    for at, block in enumerate(blocks_of(help)):
        if block.marker:
            marker = r"\(bu" if block.marker == "-" else block.marker
            yield ".RS"
            yield f'.IP "{" " * block.indent}{marker}" {block.indent + len(block.marker) + 1}'
            yield from (*_text(block.text, has_spans=True), ".RE")
            continue
        if at:
            yield paragraph
        if block.is_code:
            code = (r"\&  " + _escape_all(escape(line)) for line in block.text.split("\n"))
            yield from (".nf", *code, ".fi")
        else:
            yield from _text(block.text, has_spans=True)


def _bold(text: str) -> str:
    return f'.B "{_escape(text)}"'


def _text(text: str, has_spans: bool = False) -> list[str]:
    spans = spans_of(flatten(text)) if has_spans else [(flatten(text), False)]
    pieces = (rf"\fB{_escape_all(p)}\fR" if is_code else _escape_all(p) for p, is_code in spans)
    # A line that begins with a dot is a request.
    return [r"\&" + line if line.startswith(".") else line for line in wrap("".join(pieces), 78)]


def _escape(text: str) -> str:
    return _escape_all(flatten(text))


def _escape_all(text: str) -> str:
    return "".join(_ESCAPES.get(c) or (c if c.isascii() else f"\\[u{ord(c):04X}]") for c in text)
