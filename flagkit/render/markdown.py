"""The reference, as Markdown.

Each setting has a heading, its help at the page's full width, and one line of facts.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from flagkit.base.text import escape, listing
from flagkit.describe.info import GroupInfo, ProgramInfo, SettingInfo
from flagkit.describe.type_info import TypeInfo
from flagkit.kinds import data_as_text
from flagkit.model.resource import ResourceNames
from flagkit.render import phrases
from flagkit.render.outline import (
    all_commands,
    all_sections,
    shown_fields,
    shown_objects,
    shown_settings,
)
from flagkit.render.plain_text import flatten
from flagkit.render.prose import Block, blocks_of, spans_of

_MANY_SECTIONS = 5  # A page with this many sections begins with links to them.

# Markdown could take each of these for markup inside a line.
_MARKUP = (
    r"[][\\`*<>|~$]"
    r"|&(?=#?\w+;)"  # This begins an HTML entity.
    r"|(?<!\S)#"  # This begins a word.
    r"|(?<![^\W_])_|_(?![^\W_])"  # This underscore is not between two letters or digits.
)


def render(program: ProgramInfo) -> str:
    # A part that has nothing to say gives an empty block, which is dropped here.
    return "\n\n".join(filter(None, _blocks(program))) + "\n"


def _blocks(program: ProgramInfo) -> Iterator[str]:
    yield f"## {_text(program['prog'])}"
    yield _prose(program["help"])
    if resource := program.get("resource"):
        yield from _resource(resource)
    else:
        yield phrases.precedence(program)
        yield _contents(program)
        yield from _settings(program)
    yield from _commands(program)
    yield from _objects(program)
    yield from _general(program)
    yield from _history(program)


def _resource(resource: ResourceNames) -> Iterator[str]:
    yield f"A custom resource of {code(resource['group'] + '/' + resource['version'])}."
    lines = [f"- {fact}" for fact in _resource_facts(resource)]
    lines += _rule_lines(resource.get("root_rules", ()), "Rule for the whole object")
    yield "\n".join(lines)
    rows = []
    for column in resource.get("columns", ()):
        name = _text(column["name"])
        if column.get("priority"):
            name += " (with `-o wide`)"
        help = _line(column.get("description", ""))
        rows.append([name, code(column["jsonPath"]), column["type"], help])
    if rows:
        yield _table(["Column of `kubectl get`", "Path", "Type", "Help"], rows)


def _resource_facts(resource: ResourceNames) -> Iterator[str]:
    if "singular" in resource:
        yield f"Singular: {code(resource['singular'])}"
    if "list_kind" in resource:
        yield f"Kind of a list: {code(resource['list_kind'])}"
    if "categories" in resource:
        yield f"Categories: {_codes(resource['categories'])}"
    if scale := resource.get("scale"):
        wanted, found = code(scale["specReplicasPath"]), code(scale["statusReplicasPath"])
        yield f"`kubectl scale` sets {wanted}, and reads {found}"
        if "labelSelectorPath" in scale:
            yield f"An autoscaler finds the pods by {code(scale['labelSelectorPath'])}"
    for key, value in resource.get("labels", {}).items():
        yield f"Label of the CRD: {code(f'{key}={value}')}"
    for key, value in resource.get("annotations", {}).items():
        yield f"Annotation of the CRD: {code(f'{key}={value}')}"


def _commands(program: ProgramInfo) -> Iterator[str]:
    for command in all_commands(program):
        words = command["path"].replace(".", " ")
        yield f"### {_text(program['prog'] + ' ' + words)}"
        yield _prose(command["help"])
        yield _sentences(phrases.command_notes(command))
        yield from _settings(command)


def _objects(program: ProgramInfo) -> Iterator[str]:
    titles = _titles_of_resource_parts(program)
    for label, shape in shown_objects(program).items():
        title = titles.get(label, f"Fields of {shape['name']}")
        yield f"### {_text(title)}"
        yield _prose(shape["help"])
        for part in program["settings"]:
            if part["path"] == title:  # The object is a resource's spec or status.
                yield "\n".join(_rules_in(part["type"]))
        yield _about_sections(shape)
        for setting in shown_fields(shape):
            yield from _setting(_as_status_field(setting) if title == "status" else setting)


def _about_sections(shape: GroupInfo) -> str:
    """The sections of an object have no headings. So what the server asks of them comes first."""
    lines = []
    for section in all_sections(shape):
        if section.get("hidden") or "key" not in section:
            continue
        name = code(_full_key(shape, section["path"]))
        if section.get("immutable"):
            lines.append(f"- {name} is immutable.")
        lines += _rule_lines(section.get("rules", ()), f"Rule for {name}")
    return "\n".join(lines)


def _full_key(shape: GroupInfo, path: str) -> str:
    """Return the keys that lead to the section at this path, with dots between them."""
    around = [s for s in all_sections(shape) if f"{path}.".startswith(f"{s['path']}.")]
    return ".".join(section["key"] for section in around)


def _rules_in(info: TypeInfo, label: str = "Rule") -> list[str]:
    """Return a line for each CEL rule on a value, or on its items."""
    lines = _rule_lines(info.get("rules", ()), label)
    for item in info.get("items", ()):
        lines += _rules_in(item, "Rule for each item")
    return lines


def _rule_lines(rules: Iterable[Mapping[str, Any]], label: str) -> list[str]:
    lines = []
    for rule in rules:
        line = f"- {label}: {code(' '.join(rule['rule'].split()))}"
        lines.append(f"{line} ({_text(rule['message'])})" if rule.get("message") else line)
    return lines


def _titles_of_resource_parts(program: ProgramInfo) -> dict[str, str]:
    """Return "spec" and "status" by the labels of their objects. A free-form status has none."""
    if not program.get("resource"):
        return {}
    parts = [part for part in program["settings"] if "object" in part["type"]]
    return {part["type"]["object"]: part["path"] for part in parts}


def _history(program: ProgramInfo) -> Iterator[str]:
    renamed = [
        _old_name(old["path"], old["names"], f" is now {code(old['note'])}.")
        for old in program["renamed"]
    ]
    if renamed:
        yield "### Renamed"
        yield "\n".join(renamed)
    removed = [
        _old_name(old["path"], old["names"], f": {_line(old['note'])}")
        for old in program["removed"]
    ]
    if removed:
        yield "### Removed"
        yield "\n".join(removed)


def _old_name(path: str, spellings: list[str], note: str) -> str:
    in_brackets = f" ({_codes(spellings)})" if spellings else ""
    return f"- {code(path)}{in_brackets}{note}".rstrip(": ")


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
    return "Sections: " + " · ".join(links) if len(paths) >= _MANY_SECTIONS else ""


def _general(program: ProgramInfo) -> Iterator[str]:
    items = []
    variable = program["config_variable"]
    for flag in program["builtin_flags"]:
        text = phrases.BUILTIN_HELP[flag["role"]]
        items.append(f"- {code(phrases.builtin_synopsis(flag))}: {text}")
    if variable:
        items.append(f"- {code(variable)}: Config files or directories, with commas between them.")
    files = _codes(program["optional_files"])
    if items or files:
        yield "### General"
        yield "\n".join(items)
    if files:
        yield f"If no config file is named, these are read where they exist: {files}."


def _settings(group: GroupInfo) -> Iterator[str]:
    for section, settings in shown_settings(group):
        if section:
            yield f"### {_text(section['path'])}"
            yield _prose(phrases.about_section(section))
            yield _sentences(phrases.rules(section))
        for setting in settings:
            yield from _setting(setting)


def _setting(setting: SettingInfo) -> Iterator[str]:
    """The heading has the names in the first source that can set it. The others are facts."""
    sources = _names_by_source(setting)
    heading = sources[0][1] if sources else [setting["path"]]
    yield f"#### {_codes(heading)}"
    yield _prose(setting["help"])
    yield _sentences(phrases.setting_rules(setting))

    facts = [*_value_facts(setting), *map(_text, phrases.flag_rules(setting))]
    if "other_flags" in setting:
        facts.append(f"also {listing(map(code, setting['other_flags']))}")
    for source, names in sources[1:]:
        facts.append(f"{source} {listing(map(code, names))}")
    yield "> " + " · ".join(filter(None, facts))
    yield "\n".join(_rules_in(setting["type"]))
    yield _table_of_gates(setting)


def _names_by_source(setting: SettingInfo) -> list[tuple[str, list[str]]]:
    flags = list(reversed(setting["flags"]))  # The long flag comes first here.
    flags += phrases.flags_for_false(setting)
    sources = [("flag", flags), ("variable", setting["variables"]), ("key", setting["keys"])]
    return [(source, names) for source, names in sources if names]


def _table_of_gates(setting: SettingInfo) -> str:
    rows = []
    for gate in setting["type"].get("gates", ()):
        default = code(data_as_text(gate["default"]))
        if gate["locked"]:
            default += " (locked)"
        rows.append([code(gate["name"]), gate["stage"], default, _line(gate["help"])])
    return _table(["Gate", "Stage", "Default", "Help"], rows) if rows else ""


def _value_facts(setting: SettingInfo) -> Iterator[str]:
    info, default = setting["type"], phrases.default_text(setting)
    choices = phrases.choices(info)
    words = ['""' if choice == "" else choice for choice in choices]
    if not choices:
        yield _text(info["name"])
    elif "choices" in info:
        yield listing(map(code, words))
    else:
        # The choices are those of a part, such as the items of a list.
        yield _text(info["name"].replace("|".join(choices), "choice"))
        yield f"the choices are {_codes(words)}"
    if setting["default"]["state"] == "required":
        yield f"**{_text(phrases.default_words(setting))}**"
    elif not phrases.has_empty_default(setting) or phrases.is_set_by_bare_flag(setting):
        yield f"default {code(default) if default else _text(phrases.default_words(setting))}"
    yield _text(phrases.constraints(info))


def _table(header: Sequence[str], rows: list[list[str]]) -> str:
    """A column that is empty in every row is left out."""
    columns = [at for at in range(len(header)) if any(row[at] for row in rows)]
    lines = []
    for row in (header, ["---"] * len(header), *rows):
        cells = [_escape_bars_in_code(row[at]) for at in columns]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _escape_bars_in_code(cell: str) -> str:
    """In a table, a bar needs a backslash even inside code. Plain text has one already."""

    def replace(found: re.Match[str]) -> str:
        return found[0].replace("|", r"\|") if found["fence"] else found[0]

    # Escaped characters are matched too, so that an escaped backtick does not begin code.
    return re.sub(r"(?P<fence>`+).+?(?P=fence)|\\.", replace, cell)


def _prose(help: str) -> str:
    lines: list[str] = []
    follows_item = False
    for block in blocks_of(help):
        is_item = block.marker != ""
        if lines and not (is_item and follows_item):
            lines.append("")
        margin = " " * block.indent
        lines += [(margin + line).rstrip() for line in _lines_of(block)]
        follows_item = is_item
    return "\n".join(lines).lstrip("\n")


def _lines_of(block: Block) -> list[str]:
    if block.is_code:
        fence = "`" * max(3, 1 + _longest_run_of_backticks(block.text))
        return [fence, *map(escape, block.text.split("\n")), fence]
    # At the start of a line, these would begin a list or underline a heading.
    line = re.sub(r"^([0-9]*)([-+=.)])", r"\1\\\2", _line(block.text))
    return [f"{block.marker} {line}".lstrip()]


def _sentences(notes: list[str]) -> str:
    sentences = [note[0].upper() + note[1:].rstrip(".") + "." for note in notes]
    return " ".join(_line(sentence) for sentence in sentences)


def _line(text: str) -> str:
    """Return one line of the author's text, in which only code spans are markup."""
    spans = spans_of(flatten(text))
    return "".join(code(piece) if is_code else literal(piece) for piece, is_code in spans)


def _text(text: str) -> str:
    return literal(flatten(text))


def literal(text: str) -> str:
    """Escape all that Markdown could take for markup inside a line. A URL needs none of that."""
    return re.sub(_MARKUP, r"\\\g<0>", escape(text))


def code(text: str) -> str:
    """Return a code span that shows exactly this text."""
    text = escape(text)
    fence = "`" * (1 + _longest_run_of_backticks(text))
    # Markdown drops one space at each end, which protects backticks and spaces that stand there.
    pad = " " if text.strip() and (len(fence) > 1 or text != text.strip()) else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def _codes(texts: Iterable[str]) -> str:
    return ", ".join(map(code, texts))


def _longest_run_of_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
