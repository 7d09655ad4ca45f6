"""The reference, as a man page.

A man page is written in roff, where a line that begins with a dot is a request. These are used:

    .TH        the title               .SH, .SS   a heading, a smaller heading
    .PP        a paragraph             .TP        a term, with its text indented below it
    .IP        an indented paragraph   .RS, .RE   the start and the end of a deeper indent
    .B         bold text               .nf, .fi   the start and the end of unwrapped lines
    .br        a line break
"""

from __future__ import annotations

from collections.abc import Iterator

from flagkit.base.text import escape, summary
from flagkit.describe import all_flags
from flagkit.describe.checksum import UNSIGNED
from flagkit.describe.info import GroupInfo, ProgramInfo, SettingInfo
from flagkit.render import all_commands, phrases, shown_fields, shown_objects, shown_settings
from flagkit.render.help_words import builtin_help, details, synopsis, usage
from flagkit.render.plain_text import flatten, wrap
from flagkit.render.prose import Block, blocks_of, spans_of

# The format needs a date, and any real one would make the page differ from day to day.
_DATE = "1970-01-01"
_ESCAPES = {"\\": r"\e", "-": r"\-", '"': r"\(dq", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti"}
# This prints nothing. At the start of a line, it keeps a dot from beginning a request.
_NOTHING = r"\&"
_WIDTH = 78


def render(program: ProgramInfo) -> str:
    lines = [
        *_introduction(program),
        *_options(program),
        *_commands(program),
        *_environment(program),
        *_files(program),
        *_objects(program),
        '.SH "EXIT STATUS"',
        "2 if a setting is wrong.",
        *_history(program),
    ]
    return "\n".join(lines) + "\n"


def _introduction(program: ProgramInfo) -> Iterator[str]:
    prog = program["prog"]
    footer = f"{prog} {program['version']}"
    yield f'.\\" {UNSIGNED}'
    yield f".TH {_quoted(prog.upper())} 1 {_DATE} {_quoted(footer)}"
    yield ".SH NAME"
    about = summary(program["help"])
    yield from _text(f"{prog} - {about}" if about else f"{prog} - settings")
    yield ".SH SYNOPSIS"
    yield f".B {_quoted(prog)}"
    yield from _text(usage(program, program))
    yield ".SH DESCRIPTION"
    if program["help"].strip():
        yield from _prose(program["help"], ".PP")
        yield ".PP"
    yield from _text(phrases.precedence(program))


def _options(program: ProgramInfo) -> Iterator[str]:
    has_flags = "flag" in program["sources"]
    yield ".SH OPTIONS" if has_flags else ".SH SETTINGS"
    yield from _settings(program, has_flags)
    if has_flags:
        yield ".SS General"
    for flag in program["builtin_flags"]:
        text = builtin_help(flag["role"], program["optional_files"], program["config_variable"])
        yield from _item(phrases.builtin_synopsis(flag), text)


def _commands(program: ProgramInfo) -> Iterator[str]:
    commands = list(all_commands(program))
    if commands:
        yield ".SH COMMANDS"
    for command in commands:
        words = command["path"].replace(".", " ")
        title = f"{program['prog']} {words}"
        yield from _subsection(title, command["help"], phrases.command_notes(command))
        yield from _settings(command, has_flags="flag" in program["sources"])


def _environment(program: ProgramInfo) -> Iterator[str]:
    if "env" in program["sources"]:
        yield ".SH ENVIRONMENT"
        yield "An empty variable counts as unset."
    if program["config_variable"]:
        yield from _item(program["config_variable"], "Config files, with commas between them.")
    yield from _variables(program)
    for command in all_commands(program):
        yield from _variables(command)


def _variables(group: GroupInfo) -> Iterator[str]:
    for _, settings in shown_settings(group):
        for setting in settings:
            if setting["variables"]:
                yield from _item(", ".join(setting["variables"]), f"Sets {setting['path']}.")


def _files(program: ProgramInfo) -> Iterator[str]:
    if "file" in program["sources"]:
        yield ".SH FILES"
        yield from _text(
            "A config file is TOML if its name ends in .toml, JSON if in .json, else YAML."
        )
    for path in program["optional_files"]:
        yield from _item(path, "Read, where it exists, if no config file is named.")


def _objects(program: ProgramInfo) -> Iterator[str]:
    for shape in shown_objects(program).values():
        yield f".SS {_quoted('Fields of ' + shape['name'])}"
        for setting in shown_fields(shape):
            yield from _setting(setting, f"{setting['keys'][0]} <{setting['type']['name']}>")


def _history(program: ProgramInfo) -> Iterator[str]:
    changes = [(old, f"Renamed to {old['note']}.") for old in program["renamed"]]
    changes += [(old, f"Removed: {old['note']}") for old in program["removed"]]
    if changes:
        yield ".SH HISTORY"
    for old, what in changes:
        yield from _item(", ".join([old["path"], *old["names"]]), what)


def _subsection(title: str, help: str, notes: list[str]) -> Iterator[str]:
    yield f".SS {_quoted(title)}"
    paragraphs = [help, *(f"({note})" for note in notes)]
    yield from _prose("\n\n".join(paragraphs), ".PP")


def _settings(group: GroupInfo, has_flags: bool) -> Iterator[str]:
    for section, settings in shown_settings(group):
        if section:
            about = phrases.about_section(section)
            yield from _subsection(section["path"], about, phrases.rules(section))
        for setting in settings:
            yield from _setting(setting, synopsis(setting, has_flags))


def _setting(setting: SettingInfo, term: str) -> Iterator[str]:
    facts = [details(setting)]
    if "other_flags" in setting:
        facts.append(f"Also: {', '.join(setting['other_flags'])}")
    if setting["keys"] and all_flags(setting):
        facts.append(f"Key: {', '.join(setting['keys'])}")
    yield from _item(term, setting["help"], *facts, *phrases.gate_lines(setting))


def _item(term: str, help: str, *facts: str) -> list[str]:
    """Return a bold term, with its help and then each fact on a line of its own."""
    lines = list(_prose(help, ".IP"))
    for fact in facts:
        if not fact.strip():
            continue
        if lines and lines[-1] == ".RE":
            lines.append(".IP")  # The end of a list has reset the indent.
        elif lines and lines[-1] != ".fi":
            lines.append(".br")
        lines += _text(fact)
    # A term needs some text before a list or code can be indented below it.
    if lines and lines[0].startswith("."):
        lines.insert(0, _NOTHING)
    return [".TP", f".B {_quoted(term)}", *lines]


def _prose(help: str, new_paragraph: str) -> Iterator[str]:
    """`new_paragraph` is the request that begins a paragraph at the right indent."""
    for index, block in enumerate(blocks_of(help)):
        if index > 0 and not block.marker:
            yield new_paragraph
        if block.marker:
            yield from _list_item(block)
        elif block.is_code:
            yield from _code_block(block)
        else:
            yield from _text_with_code(block.text)


def _list_item(block: Block) -> list[str]:
    marker = r"\(bu" if block.marker == "-" else block.marker  # The first is a bullet.
    margin = " " * block.indent
    text_column = block.indent + len(block.marker) + 1
    return [".RS", f'.IP "{margin}{marker}" {text_column}', *_text_with_code(block.text), ".RE"]


def _code_block(block: Block) -> list[str]:
    lines = [f"{_NOTHING}  {_to_roff(escape(line))}" for line in block.text.split("\n")]
    return [".nf", *lines, ".fi"]


def _text(text: str) -> list[str]:
    return _wrapped(_to_roff(flatten(text)))


def _text_with_code(text: str) -> list[str]:
    """Return the lines of an author's text, with its code spans in bold."""
    roff = ""
    for piece, is_code in spans_of(flatten(text)):
        roff += rf"\fB{_to_roff(piece)}\fR" if is_code else _to_roff(piece)
    return _wrapped(roff)


def _wrapped(roff: str) -> list[str]:
    return [_NOTHING + line if line.startswith(".") else line for line in wrap(roff, _WIDTH)]


def _quoted(text: str) -> str:
    """Return the text as one argument of a request."""
    return f'"{_to_roff(flatten(text))}"'


def _to_roff(text: str) -> str:
    return "".join(_character_to_roff(character) for character in text)


def _character_to_roff(character: str) -> str:
    if character.isascii():
        return _ESCAPES.get(character, character)
    return f"\\[u{ord(character):04X}]"
