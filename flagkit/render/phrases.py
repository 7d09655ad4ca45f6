"""The words in which help and all docs tell the facts of a setting."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from flagkit.base.text import count, escape, listing
from flagkit.describe import is_switch
from flagkit.kinds import data_as_text
from flagkit.kinds.constraints import CONSTRAINTS
from flagkit.render import is_default_command

if TYPE_CHECKING:
    from flagkit.describe.info import (
        BuiltinFlagInfo,
        FieldInfo,
        ProgramInfo,
        SectionInfo,
        SettingInfo,
    )
    from flagkit.describe.type_info import GateInfo, TypeInfo

_SOURCE_NAMES = {"flag": "a flag", "env": "a variable", "file": "a config file"}
UNIT_NAMES = {
    "ns": "nanoseconds",
    "us": "microseconds",
    "ms": "milliseconds",
    "s": "seconds",
    "m": "minutes",
    "h": "hours",
}

# These tables have the value and the help of each of flagkit's own flags, by its role.
BUILTIN_VALUES = {
    "config": " <path>",
    "print-config": "[=<format>]",
    "completion": " <shell>",
    "help": "[=<word>]",
}
BUILTIN_HELP = {
    "config": "Read a TOML, YAML or JSON file, or a directory of them. Later ones win.",
    "print-config": "Print the settings, as a table, toml, yaml or json, and exit.",
    "completion": "Print the completion script for bash, zsh or fish, and exit.",
    "version": "Print the version, and exit.",
    "help": "Print the help, and exit. A word picks the settings that mention it.",
}


def precedence(program: ProgramInfo) -> str:
    """Return the sentence that says which source wins."""
    names = [_SOURCE_NAMES[source] for source in program["sources"] if source != "file"]
    names += [f"the provider {name}" for name in reversed(program.get("providers", []))]
    if "file" in program["sources"]:
        names.append(_SOURCE_NAMES["file"])
    first, *others = [*names, "the default"]
    return f"{first[0].upper()}{first[1:]} outranks {', which outranks '.join(others)}."


def about_section(section: SectionInfo) -> str:
    """Return a section's help, unless that only repeats its name."""
    words = re.findall("[a-z0-9]+", section["help"].lower())
    plain = "".join(word for word in words if word not in ("the", "flags", "settings", "options"))
    name = section["path"].rpartition(".")[2].replace("_", "").replace("-", "").lower()
    return "" if plain == name else section["help"]


def command_notes(command: SectionInfo) -> list[str]:
    notes = ["the default"] if is_default_command(command) else []
    return notes + rules(command)


def metavar(info: TypeInfo) -> str:
    """Return a word for a flag's value, in the manner of argparse."""
    form = info["form"]
    if form == "single":
        return "CHOICE" if "choices" in info else re.sub(r"\W+", "_", info["name"]).upper()
    if form in ("union", "any"):
        return "VALUE"
    if form == "gates":
        return "GATE=BOOL,..."
    if form in ("list", "map") and info["items"][-1]["form"] in ("single", "union", "any"):
        item = "KEY=VALUE" if form == "map" else metavar(info["items"][0])
        if info.get("unsplit"):
            return item
        return item + escape(info.get("separator", ",")) + "..."
    return "JSON"


def builtin_synopsis(flag: BuiltinFlagInfo) -> str:
    return ", ".join(flag["flags"]) + BUILTIN_VALUES.get(flag["role"], "")


def builtin_help(flag: BuiltinFlagInfo) -> str:
    """The two help flags differ only if no setting has taken one of them."""
    if flag["flags"] == ["-h", "--help"]:
        return "Print help: -h in brief, --help in full. A word picks the settings that mention it."
    return BUILTIN_HELP[flag["role"]]


def default_text(setting: SettingInfo) -> str | None:
    """Return the default as it would be typed, if there is one to show."""
    text = setting["default"].get("text")
    if text is None or "gates" in setting["type"]:
        return None
    return '""' if text == "" else text


def default_text_or_words(setting: SettingInfo) -> str:
    text = default_text(setting)
    return default_words(setting) if text is None else text


def has_empty_default(setting: SettingInfo) -> bool:
    """Say whether the default is not worth showing: None, an empty value, or a false switch."""
    default, info = setting["default"], setting["type"]
    if default["state"] != "value":
        return default["state"] == "none"
    if "gates" in info:
        return True  # Each gate shows its own default.
    text = default.get("text")
    if "items" in info and text in ("[]", "{}"):
        return True
    return text == "" or (is_set_by_bare_flag(setting) and text == "false")


def is_set_by_bare_flag(setting: SettingInfo) -> bool:
    """Say whether it is a bool that has a flag to set it to true."""
    return bool(setting["flags"]) and is_switch(setting)


def flags_for_false(setting: SettingInfo) -> list[str]:
    """Return the flags to show for setting a bool to false. The author's own come before --no-x."""
    if "off_flags" in setting:
        return setting["off_flags"]
    if "negation" in setting and setting["default"].get("text") != "false":
        return [setting["negation"]]
    return []


def flag_rules(setting: SettingInfo) -> list[str]:
    """Return what a setting's flags do, where their names do not tell."""
    if setting.get("counts"):
        return ["each bare flag adds 1"]
    if "off_flags" in setting:
        return [f"false with {listing(setting['off_flags'])}"]
    return []


def default_words(setting: SettingInfo) -> str:
    """Return what to say in place of a default that has no text."""
    state = setting["default"]["state"]
    if "required_with" in setting:
        return f"required if {setting['required_with']} is used"
    if state == "value":
        return "by gate"
    return {"computed": "computed at start", "private": "not shown"}.get(state, state)


def rules(field: FieldInfo, *, merges: bool = False) -> list[str]:
    """Return what else an operator must know of a setting or a section, in short phrases."""
    phrases = []
    if field.get("rivals"):
        phrases.append(f"not with {listing(field['rivals'])}")
    if field.get("immutable"):
        phrases.append("immutable")
    if merges:
        phrases.append("merges across sources")
    if "deprecated" in field:
        phrases.append(f"deprecated: {field['deprecated']}")
    return phrases


def setting_rules(setting: SettingInfo) -> list[str]:
    return rules(setting, merges=setting.get("merges", False))


def constraints(info: TypeInfo) -> str:
    """Return the constraints on a value and on its parts, as in `1 to 9`."""
    if not info.keys() & {"constraints", "items", "unit", "exists"}:
        return ""
    own = ", ".join([*_own_constraints(info), *_how_it_is_read(info)])
    if "items" not in info:
        return own
    phrases = [own] if own else []
    for index, item in enumerate(info["items"]):
        if phrase := constraints(item):
            phrases.append(_label_of_part(info["form"], index) + phrase)
    return "; ".join(phrases)


def _label_of_part(form: str, index: int) -> str:
    if form == "union":
        return ""
    if form == "tuple":
        return f"item {index + 1} "
    if form == "map" and index == 0:
        return "each key "
    return "each "


def _how_it_is_read(info: TypeInfo) -> Iterator[str]:
    if "unit" in info:
        yield f"a plain number is in {UNIT_NAMES[info['unit']]}"
    if info.get("exists"):
        yield "must exist"
    if "separator" in info:
        mark = "white space" if info["separator"] == " " else f'"{escape(info["separator"])}"'
        yield f"split at {mark}, except in a flag" if info.get("unsplit") else f"split at {mark}"
    elif info.get("unsplit"):
        yield "not split at commas"
    if "list_key" in info:
        yield f"no two items have the same {listing(info['list_key'], 'and')}"
    if "tag" in info:
        yield f"{info['tag']} is {listing(data_as_text(tags[0]) for tags in info['tags'])}"


def _own_constraints(info: TypeInfo) -> Iterator[str]:
    if "constraints" not in info:
        return
    unit = "character" if info["form"] == "single" else "item"
    limits = {
        name: count(limit, unit) if name.endswith("length") else data_as_text(limit)
        for name, limit in info["constraints"].items()
    }
    # A lower and an upper limit are told together, as a range.
    for low, high in [("min", "max"), ("min_length", "max_length")]:
        if low in limits and high in limits:
            del limits[low]
            yield f"{data_as_text(info['constraints'][low])} to {limits.pop(high)}"
    for name, limit in limits.items():
        yield CONSTRAINTS[name].phrase.format(limit)


def choices(info: TypeInfo) -> list[str]:
    """Return the choices of a value, or of its items."""
    if info.get("choices"):
        return info["choices"]
    for item in info.get("items", ()):
        if found := choices(item):
            return found
    return []


def gate_notes(gate: GateInfo) -> str:
    how = "locked to" if gate["locked"] else "default"
    return f"{gate['stage']}, {how} {data_as_text(gate['default'])}"


def gate_lines(setting: SettingInfo) -> list[str]:
    """Return a line for each gate that has help. The others are grouped by stage and default."""
    lines = []
    names_by_notes: dict[str, list[str]] = {}
    for gate in setting["type"].get("gates", ()):
        if gate["help"]:
            lines.append(f"{gate['name']} ({gate_notes(gate)}) {gate['help']}")
        else:
            names_by_notes.setdefault(gate_notes(gate), []).append(gate["name"])
    for notes, names in sorted(names_by_notes.items()):
        lines.append(f"({notes}) {', '.join(names)}")
    return lines
