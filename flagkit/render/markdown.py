"""The reference, as Markdown.

Each setting has a heading, its help at the page's full width, and one line of facts.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from flagkit.base.text import escape, listing
from flagkit.describe.info import GroupInfo, ProgramInfo, SettingInfo
from flagkit.kinds import data_as_text
from flagkit.render import phrases
from flagkit.render.outline import all_commands, shown_objects, shown_settings
from flagkit.render.phrases import flatten
from flagkit.render.prose import blocks_of, spans_of


def render(program: ProgramInfo) -> str:
    return "\n\n".join(filter(None, _blocks(program))) + "\n"


def _blocks(program: ProgramInfo) -> Iterator[str]:
    yield from (f"## {_text(program['prog'])}", _prose(program["help"]))
    titles = {}
    if names := program.get("resource"):
        yield f"A custom resource of {code(names['group'] + '/' + names['version'])}."
        # A free-form status has no class, and so no fields to list.
        parts = [part for part in program["settings"] if "object" in part["type"]]
        titles = {part["type"]["object"]: part["path"] for part in parts}
    else:
        yield from (phrases.precedence(program), _contents(program))
        yield from _settings(program)
    for command in all_commands(program):
        yield f"### {_text(program['prog'] + ' ' + command['path'].replace('.', ' '))}"
        yield from (_prose(command["help"]), _sentences(phrases.command_notes(command)))
        yield from _settings(command)

    labels = (label for label, shape in program["objects"].items() if not shape["hidden"])
    for label, (shape, settings) in zip(labels, shown_objects(program), strict=True):
        yield f"### {_text(titles.get(label) or 'Fields of ' + shape['name'])}"
        yield _prose(shape["help"])
        if titles.get(label) == "status":
            settings = [_as_status_field(setting) for setting in settings]
        yield from (block for setting in settings for block in _setting(setting))

    yield from _general(program)
    for title, rows in ("Renamed", program["renamed"]), ("Removed", program["removed"]):
        items = []
        for row in rows:
            names_then = f" ({_codes(row['names'])})" if row["names"] else ""
            note = (
                f" is now {code(row['note'])}." if title == "Renamed" else f": {_line(row['note'])}"
            )
            items.append(f"- {code(row['path'])}{names_then}{note}".rstrip(": "))
        yield from (f"### {title}", "\n".join(items)) if items else ()


def _as_status_field(setting: SettingInfo) -> SettingInfo:
    """An optional field that a status lacks is None, whatever its class says."""
    if "optional" not in setting["type"]:
        return setting
    changed = setting.copy()
    changed["default"] = {"state": "none", "data": None}
    return changed


def _contents(program: ProgramInfo) -> str:
    """A long page begins with a link to each section. The anchors are spelled as GitHub's are."""
    paths = [section["path"] for section, _ in shown_settings(program) if section]
    links = (f"[{_text(path)}](#{path.lower().replace('.', '')})" for path in paths)
    return "Sections: " + " · ".join(links) if len(paths) >= 5 else ""


def _general(program: ProgramInfo) -> Iterator[str]:
    items = []
    variable = program["config_variable"]
    for flag in program["builtin_flags"]:
        text = phrases.BUILTIN_FLAGS[flag["role"]][1]
        items.append(f"- {code(phrases.builtin_synopsis(flag))}: {text}")
    if variable:
        items.append(f"- {code(variable)}: Config files or directories, with commas between them.")
    files = _codes(program["optional_files"])
    yield from ("### General", "\n".join(items)) if items or files else ()
    yield files and f"If no config file is named, these are read where they exist: {files}."


def _settings(group: GroupInfo) -> Iterator[str]:
    for section, settings in shown_settings(group):
        if section:
            yield f"### {_text(section['path'])}"
            yield from (_prose(phrases.about_section(section)), _sentences(phrases.rules(section)))
        yield from (block for setting in settings for block in _setting(setting))


def _setting(setting: SettingInfo) -> Iterator[str]:
    """The heading has the names of the first source that can set it. The others are facts."""
    flags = setting["flags"][::-1]
    if "negation" in setting and setting["default"].get("text") != "false":
        flags.append(setting["negation"])
    sources = [("flag", flags), ("variable", setting["variables"]), ("key", setting["keys"])]
    (_, names), *others = [pair for pair in sources if pair[1]] or [("", [setting["path"]])]
    yield f"#### {_codes(names)}"
    yield from (_prose(setting["help"]), _sentences(phrases.setting_rules(setting)))

    facts = [*_value_facts(setting), *(f"{what} {listing(map(code, n))}" for what, n in others)]
    yield "> " + " · ".join(filter(None, facts))
    gates = setting["type"].get("gates", ())
    rows = [
        [
            code(gate["name"]),
            gate["stage"],
            code(data_as_text(gate["default"])) + " (locked)" * gate["locked"],
            _line(gate["help"]),
        ]
        for gate in gates
    ]
    yield _table(["Gate", "Stage", "Default", "Help"], rows) if rows else ""


def _value_facts(setting: SettingInfo) -> Iterator[str]:
    info, default = setting["type"], phrases.default_text(setting)
    choices = phrases.choices(info)
    words = [choice or '""' for choice in choices]
    name = info["name"].replace("|".join(choices), "choice") if choices else info["name"]
    if choices and "choices" in info:
        yield listing(map(code, words))
    else:
        yield _text(name)
        yield f"the choices are {_codes(words)}" if choices else ""
    if setting["default"]["state"] == "required":
        yield f"**{_text(phrases.default_words(setting))}**"
    elif not phrases.has_empty_default(setting) or "negation" in setting:
        yield f"default {code(default) if default else _text(phrases.default_words(setting))}"
    yield _text(phrases.constraints(info))


def _table(header: Sequence[str], rows: list[list[str]]) -> str:
    """A column that is empty in every row is left out."""
    columns = [at for at in range(len(header)) if any(row[at] for row in rows)]
    lines = []
    for row in (header, ["---"] * len(header), *rows):
        # In a table, a bar needs a backslash even inside code. Plain text has one already.
        cells = (re.sub(r"(`+)(.+?)\1|\\.", _escape_bars_in_code, row[at]) for at in columns)
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _escape_bars_in_code(found: re.Match[str]) -> str:
    return found[0].replace("|", r"\|") if found[1] else found[0]


def _prose(help: str) -> str:
    text = ""
    for before, block in zip([None, *(blocks := blocks_of(help))], blocks, strict=False):
        margin = " " * block.indent
        if block.is_code:
            fence = "`" * max(3, 1 + _longest_run_of_backticks(block.text))
            lines = [fence, *map(escape, block.text.split("\n")), fence]
        else:
            # At the start of a line, these would begin a list or underline a heading.
            line = re.sub(r"^([0-9]*)([-+=.)])", r"\1\\\2", _line(block.text))
            lines = [f"{block.marker} {line}".lstrip()]
        gap = "\n" if before and before.marker and block.marker else "\n\n"
        text += gap + "\n".join((margin + line).rstrip() for line in lines)
    return text.lstrip("\n")


def _sentences(phrases: list[str]) -> str:
    return " ".join(_line(f"{phrase[0].upper()}{phrase[1:].rstrip('.')}.") for phrase in phrases)


def _line(text: str) -> str:
    """Return one line of the author's text, in which only code spans are markup."""
    return "".join(code(p) if is_code else literal(p) for p, is_code in spans_of(flatten(text)))


def _text(text: str) -> str:
    return literal(flatten(text))


def literal(text: str) -> str:
    """Escape all that Markdown could take for markup inside a line. A URL needs none of that."""
    marks = r"[][\\`*<>|~$]|&(?=#?\w+;)|(?<!\S)#|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(marks, r"\\\g<0>", escape(text))


def code(text: str) -> str:
    text = escape(text)
    fence = "`" * (1 + _longest_run_of_backticks(text))
    pad = " " if text.strip() and (len(fence) > 1 or text != text.strip()) else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def _codes(texts: Iterable[str]) -> str:
    return ", ".join(map(code, texts))


def _longest_run_of_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
