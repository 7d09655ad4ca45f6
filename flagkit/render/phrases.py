"""The words in which help and all docs tell the facts of a setting."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from flagkit.base.text import count, escape, listing
from flagkit.kinds import data_as_text
from flagkit.render.prose import blocks_of, spans_of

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
_UNITS = {
    "ns": "nanoseconds",
    "us": "microseconds",
    "ms": "milliseconds",
    "s": "seconds",
    "m": "minutes",
    "h": "hours",
}

# For each of flagkit's own flags: what it takes, and its help.
BUILTIN_FLAGS = {
    "config": (" PATH", "Read a TOML, YAML or JSON file, or a directory of them. Later ones win."),
    "print-config": ("[=FORMAT]", "Print the settings, as a table, toml, yaml or json, and exit."),
    "completion": (" SHELL", "Print the completion script for bash, zsh or fish, and exit."),
    "version": ("", "Print the version, and exit."),
    "help": ("", "Print this help, and exit."),
}


def precedence(program: ProgramInfo) -> str:
    first, *others = (*(_SOURCE_NAMES[source] for source in program["sources"]), "the default")
    return f"{first.capitalize()} outranks {', which outranks '.join(others)}."


def about_section(section: SectionInfo) -> str:
    """Return a section's help, unless that only repeats its name."""
    words = re.findall("[a-z0-9]+", section["help"].lower())
    plain = "".join(word for word in words if word not in ("the", "flags", "settings", "options"))
    name = section["path"].rpartition(".")[2].replace("_", "").replace("-", "").lower()
    return "" if plain == name else section["help"]


def command_notes(command: SectionInfo) -> list[str]:
    return ["the default"] * (command["default"]["state"] == "value") + rules(command)


def metavar(info: TypeInfo) -> str:
    """Return a word for a flag's value, in the manner of argparse."""
    if info["form"] == "single":
        return "CHOICE" if "choices" in info else re.sub(r"\W+", "_", info["name"]).upper()
    if info["form"] in ("list", "map") and info["items"][-1]["form"] in ("single", "union", "any"):
        item = "KEY=VALUE" if info["form"] == "map" else metavar(info["items"][0])
        return item if info.get("unsplit") else f"{item},..."
    return {"gates": "GATE=BOOL,...", "union": "VALUE", "any": "VALUE"}.get(info["form"], "JSON")


def builtin_synopsis(flag: BuiltinFlagInfo) -> str:
    return ", ".join(flag["flags"]) + BUILTIN_FLAGS[flag["role"]][0]


def default_text(setting: SettingInfo) -> str | None:
    """Return the default as it would be typed, if there is one to show."""
    text = setting["default"].get("text")
    return None if text is None or "gates" in setting["type"] else text or '""'


def has_empty_default(setting: SettingInfo) -> bool:
    """Say whether the default goes without saying: None, empty, a false switch, or by gate."""
    default, info = setting["default"], setting["type"]
    if default["state"] != "value":
        return default["state"] == "none"
    is_empty = default.get("text") in (("", "[]", "{}") if "items" in info else ("",))
    return is_empty or "gates" in info or ("negation" in setting and default["text"] == "false")


def default_words(setting: SettingInfo) -> str:
    """Return what to say in place of a default that has no text."""
    state = setting["default"]["state"]
    if "required_with" in setting:
        return f"required if {setting['required_with']} is used"
    if state == "value":
        return "by gate"
    return {"computed": "computed at start", "private": "not shown"}.get(state, state)


def rules(field: FieldInfo, merges: bool = False) -> list[str]:
    """Return what else an operator must know of a setting or a section, in short phrases."""
    phrases = []
    if field.get("rivals"):
        phrases.append(f"not with {listing(field['rivals'])}")
    if merges:
        phrases.append("merges across sources")
    if "deprecated" in field:
        phrases.append(f"deprecated: {field['deprecated']}")
    return phrases


def setting_rules(setting: SettingInfo) -> list[str]:
    return rules(setting, setting.get("merges", False))


def constraints(info: TypeInfo) -> str:
    """Return the constraints on a value and on its parts, as in `1 to 9`."""
    if not info.keys() & {"constraints", "items", "unit", "exists"}:
        return ""
    own = ", ".join([*_own_constraints(info), *_how_it_is_read(info)])
    if "items" not in info:
        return own
    parts = [constraints(item) for item in info.get("items", ())]
    labels = ["each key ", "each "] if info["form"] == "map" else ["each "] * len(parts)
    if info["form"] == "union":
        labels = [""] * len(parts)
    elif info["form"] == "tuple":
        labels = [f"item {number} " for number in range(1, len(parts) + 1)]
    labelled = (label + part for label, part in zip(labels, parts, strict=True) if part)
    return "; ".join(filter(None, [own, *labelled]))


def _how_it_is_read(info: TypeInfo) -> Iterator[str]:
    if "unit" in info:
        yield f"a plain number is in {_UNITS[info['unit']]}"
    if info.get("exists"):
        yield "must exist"
    if info.get("unsplit"):
        yield "not split at commas"
    if "tag" in info:
        yield f"{info['tag']} is {listing(data_as_text(tags[0]) for tags in info['tags'])}"


def _own_constraints(info: TypeInfo) -> Iterator[str]:
    if "constraints" not in info:
        return
    from flagkit.kinds.constraints import CONSTRAINTS

    unit = "character" if info["form"] == "single" else "item"
    limits = {
        name: count(limit, unit) if name.endswith("length") else data_as_text(limit)
        for name, limit in info["constraints"].items()
    }
    for low, high in ("min", "max"), ("min_length", "max_length"):
        if low in limits and high in limits:
            del limits[low]
            yield f"{data_as_text(info['constraints'][low])} to {limits.pop(high)}"
    yield from (CONSTRAINTS[name].phrase.format(limit) for name, limit in limits.items())


def choices(info: TypeInfo) -> list[str]:
    """Return the choices of a value, or of its items."""
    return info.get("choices") or next(filter(None, map(choices, info.get("items", ()))), [])


def gate_notes(gate: GateInfo) -> str:
    how = "locked to" if gate["locked"] else "default"
    return f"{gate['stage']}, {how} {data_as_text(gate['default'])}"


def gate_lines(setting: SettingInfo) -> list[str]:
    """Return a line for each gate that has help. The others share a line with their like."""
    lines = []
    alike: dict[str, list[str]] = {}
    for gate in setting["type"].get("gates", ()):
        if gate["help"]:
            lines.append(f"{gate['name']} ({gate_notes(gate)}) {gate['help']}")
        else:
            alike.setdefault(gate_notes(gate), []).append(gate["name"])
    return lines + [f"({notes}) {', '.join(names)}" for notes, names in sorted(alike.items())]


def flatten(text: str) -> str:
    """Return prose on one line, with nothing that could drive a terminal."""
    return escape(" ".join(text.split()))


def wrap(text: str, width: int, indent: int = 0, marker: str = "") -> list[str]:
    """Break lines only at spaces, so that a flag or a variable can be found and copied."""
    text, first = flatten(text), " " * indent + marker
    margin = " " * len(first)
    if len(first) + len(text) <= width:
        return [first + text] if text else []
    import textwrap

    return textwrap.wrap(
        text,
        width,
        initial_indent=first,
        subsequent_indent=margin,
        break_long_words=False,
        break_on_hyphens=False,
    )


def as_plain_text(help: str, width: int, indent: int = 0, ending: str = "") -> list[str]:
    """Return the lines of help text for a terminal or a comment. `ending` is put after it."""
    blocks, lines = blocks_of(help), []
    for at, block in enumerate(blocks):
        if at and not block.marker:
            lines.append("")
        if block.is_code:
            margin = " " * (indent + block.indent + 2)
            lines += [(margin + escape(line)).rstrip() for line in block.text.split("\n")]
            continue
        text = block.text
        if "`" in text:
            text = "".join(f"`{piece}`" if is_code else piece for piece, is_code in spans_of(text))
        lines += wrap(text, width, indent + block.indent, block.marker and block.marker + " ")
    ends_in_paragraph = lines and not (blocks[-1].marker or blocks[-1].indent or blocks[-1].is_code)
    if ending and ends_in_paragraph and len(lines[-1]) + len(ending) < width:
        return [*lines[:-1], f"{lines[-1]} {escape(ending)}"]
    return lines + wrap(ending, width, indent)
