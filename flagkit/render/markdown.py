"""The reference, as Markdown.

Each section opens with a table of its settings. Below it each setting has a heading, its help at
the page's full width, and one line of facts.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from flagkit.base.text import listing
from flagkit.describe.info import GroupInfo, ProgramInfo, SettingInfo
from flagkit.describe.type_info import TypeInfo
from flagkit.kinds import data_as_text
from flagkit.model.resource import ResourceNames
from flagkit.render import (
    all_commands,
    all_sections,
    phrases,
    shown_fields,
    shown_objects,
    shown_settings,
)
from flagkit.render.help_words import first_sentence, has_only_off_flags
from flagkit.render.markdown_headings import Headings
from flagkit.render.markdown_text import cell, code, code_in_cell, line, literal, prose, table
from flagkit.render.plain_text import flatten

_MANY_SECTIONS = 5  # A page with this many sections begins with links to them.
_LONGEST_DEFAULT = 40  # A longer default would squeeze the other columns of a table.

_ATOMIC = "atomic: server-side apply replaces it as a whole"


def render(program: ProgramInfo) -> str:
    # A part that has nothing to say gives an empty block, which is dropped here.
    return "\n\n".join(filter(None, _blocks(program))) + "\n"


def _blocks(program: ProgramInfo) -> Iterator[str]:
    headings = Headings()
    yield headings.title(program["prog"])
    yield prose(program["help"])
    sections: list[str] = []
    if resource := program.get("resource"):
        yield from _resource(resource)
    else:
        yield _text(phrases.precedence(program))
        sections += _settings(program, headings, own_title="Settings")
    sections += _commands(program, headings)
    sections += _objects(program, headings)
    sections += _general(program, headings)
    sections += _history(program, headings)
    if len(headings.section_links) >= _MANY_SECTIONS:
        yield "Sections: " + " · ".join(headings.section_links)
    yield from sections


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
        help = cell(column.get("description", ""))
        rows.append([name, code_in_cell(column["jsonPath"]), column["type"], help])
    yield table(["Column of `kubectl get`", "Path", "Type", "Help"], rows)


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


def _commands(program: ProgramInfo, headings: Headings) -> Iterator[str]:
    for command in all_commands(program):
        words = command["path"].replace(".", " ")
        yield headings.section(f"{program['prog']} {words}")
        yield prose(command["help"])
        yield _sentences(phrases.command_notes(command))
        yield from _settings(command, headings)


def _objects(program: ProgramInfo, headings: Headings) -> Iterator[str]:
    titles = _titles_of_resource_parts(program)
    for label, shape in shown_objects(program).items():
        title = titles.get(label, f"Fields of {shape['name']}")
        yield headings.section(title)
        yield prose(shape["help"])
        fields = shown_fields(shape)
        if title == "status":
            fields = [_as_status_field(field) for field in fields]
        overview, *entries = _table_and_entries(fields, headings)
        yield overview
        for part in program["settings"]:
            if part["path"] == title:  # The object is a resource's spec or status.
                yield _sentences(_atomic_notes(part["type"]))
                yield "\n".join(_rules_in(part["type"]))
        yield _about_sections(shape, is_in_resource=bool(program.get("resource")))
        yield from entries


def _about_sections(shape: GroupInfo, is_in_resource: bool) -> str:
    """The sections of an object have no headings. So what the server asks of them comes first."""
    lines = []
    for section in all_sections(shape):
        if section.get("hidden") or "key" not in section:
            continue
        name = code(_full_key(shape, section["path"]))
        if is_in_resource and section.get("must_be_given"):
            lines.append(f"- {name} is required.")
        if section.get("atomic"):
            lines.append(f"- {name} is {_ATOMIC}.")
        if section.get("immutable"):
            lines.append(f"- {name} is immutable.")
        lines += _rule_lines(section.get("rules", ()), f"Rule for {name}")
    return "\n".join(lines)


def _atomic_notes(info: TypeInfo) -> list[str]:
    if info.get("atomic"):
        return [_ATOMIC]
    if any(_atomic_notes(item) for item in info.get("items", ())):
        return [f"each item is {_ATOMIC}"]
    return []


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
        item = f"- {label}: {code(' '.join(rule['rule'].split()))}"
        lines.append(f"{item} ({_text(rule['message'])})" if rule.get("message") else item)
    return lines


def _titles_of_resource_parts(program: ProgramInfo) -> dict[str, str]:
    """Return "spec" and "status" by the labels of their objects. A free-form status has none."""
    if not program.get("resource"):
        return {}
    parts = [part for part in program["settings"] if "object" in part["type"]]
    return {part["type"]["object"]: part["path"] for part in parts}


def _history(program: ProgramInfo, headings: Headings) -> Iterator[str]:
    renamed = [
        _old_name(old["path"], old["names"], f" is now {code(old['note'])}.")
        for old in program["renamed"]
    ]
    if renamed:
        yield headings.section("Renamed")
        yield "\n".join(renamed)
    removed = [
        _old_name(old["path"], old["names"], f": {line(old['note'])}") for old in program["removed"]
    ]
    if removed:
        yield headings.section("Removed")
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


def _general(program: ProgramInfo, headings: Headings) -> Iterator[str]:
    items = []
    variable = program["config_variable"]
    for flag in program["builtin_flags"]:
        text = phrases.builtin_help(flag)
        items.append(f"- {code(phrases.builtin_synopsis(flag))}: {text}")
    if variable:
        items.append(f"- {code(variable)}: Config files or directories, with commas between them.")
    files = _codes(program["optional_files"])
    if items or files:
        yield headings.section("General")
        yield "\n".join(items)
    if files:
        yield f"If no config file is named, these are read where they exist: {files}."


def _settings(group: GroupInfo, headings: Headings, own_title: str = "") -> Iterator[str]:
    """`own_title` heads the settings that are in no section. A command has its heading already."""
    for section, settings in shown_settings(group):
        if section:
            yield headings.section(section["path"])
            yield prose(phrases.about_section(section))
            yield _sentences(phrases.rules(section))
        elif own_title:
            yield headings.section(own_title)
        yield from _table_and_entries(settings, headings)


def _table_and_entries(settings: list[SettingInfo], headings: Headings) -> list[str]:
    """Return a table that links to the settings, and then the blocks of each setting."""
    rows, entries = [], []
    for setting in settings:
        # The heading has the names in the first source that can set it. The others are facts.
        sources = _names_by_source(setting)
        names = sources[0][1] if sources else [setting["path"]]
        heading, anchor = headings.setting(names)
        link = f"[{code_in_cell(names[0])}](#{anchor})"
        type_name = _text(_short_type_name(setting["type"]))
        rows.append([link, type_name, _default_cell(setting), _help_cell(setting)])
        entries += [heading, *_entry(setting)]
    return [table(["Setting", "Type", "Default", "Help"], rows), *entries]


def _short_type_name(info: TypeInfo) -> str:
    """Return the name of a type, with one word in place of its choices."""
    choices = phrases.choices(info)
    if not choices:
        return info["name"]
    if "choices" in info:
        return "choice"
    return info["name"].replace("|".join(choices), "choice")


def _default_cell(setting: SettingInfo) -> str:
    if setting["default"]["state"] == "required":
        return f"**{_text(phrases.default_words(setting))}**"
    if not _shows_default(setting):
        return ""
    default = phrases.default_text(setting)
    if not default:
        return _text(phrases.default_words(setting))
    if len(default) > _LONGEST_DEFAULT:
        return "see below"
    if has_only_off_flags(setting):
        # Beside `--plain`, "true" alone would read as if plain were the default.
        return f"{code_in_cell(setting['path'])} is {code_in_cell(default)}"
    return code_in_cell(default)


def _shows_default(setting: SettingInfo) -> bool:
    return not phrases.has_empty_default(setting) or phrases.is_set_by_bare_flag(setting)


def _help_cell(setting: SettingInfo) -> str:
    summary = cell(first_sentence(setting["help"]))
    return f"Deprecated. {summary}".rstrip() if "deprecated" in setting else summary


def _entry(setting: SettingInfo) -> Iterator[str]:
    yield prose(setting["help"])
    yield _sentences([*phrases.setting_rules(setting), *_atomic_notes(setting["type"])])

    facts = [*_value_facts(setting), *map(_text, phrases.flag_rules(setting))]
    if "other_flags" in setting:
        facts.append(f"also {listing(map(code, setting['other_flags']))}")
    for source, names in _names_by_source(setting)[1:]:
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
        rows.append([code_in_cell(gate["name"]), gate["stage"], default, cell(gate["help"])])
    return table(["Gate", "Stage", "Default", "Help"], rows)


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
        yield _text(_short_type_name(info))
        yield f"the choices are {_codes(words)}"
    if setting["default"]["state"] == "required":
        yield f"**{_text(phrases.default_words(setting))}**"
    elif _shows_default(setting):
        yield f"default {code(default) if default else _text(phrases.default_words(setting))}"
    yield _text(phrases.constraints(info))


def _sentences(notes: list[str]) -> str:
    sentences = [note[0].upper() + note[1:].rstrip(".") + "." for note in notes]
    return " ".join(line(sentence) for sentence in sentences)


def _text(text: str) -> str:
    return literal(flatten(text))


def _codes(texts: Iterable[str]) -> str:
    return ", ".join(map(code, texts))
