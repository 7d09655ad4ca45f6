"""The reference, as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import compress

from flagkit.base.text import escape
from flagkit.render import phrases
from flagkit.render.info import (
    GroupInfo,
    ProgramInfo,
    SettingInfo,
    all_commands,
    shown_objects,
    shown_settings,
)
from flagkit.render.phrases import flatten

_COLUMNS = ["Key", "Type", "Default", "Allowed", "Help"]


def render(program: ProgramInfo) -> str:
    blocks = [f"## {_text(program['prog'])}", *_about(program["help"])]
    if names := program.get("resource"):
        blocks.append(f"A custom resource of {_code(names['group'] + '/' + names['version'])}.")
    else:
        blocks.append(phrases.precedence(program))
    blocks += _settings(program, program["sources"])
    for command in all_commands(program):
        words = _text(f"{program['prog']} {command['path'].replace('.', ' ')}")
        blocks += [f"### {words}", *_about(command["help"], *phrases.command_notes(command))]
        blocks += _settings(command, program["sources"])
    groups: list[GroupInfo] = [program, *all_commands(program)]
    shown = [pair for group in groups for pair in shown_settings(group)]

    for shape, settings in shown_objects(program):
        blocks += [f"### Fields of {_text(shape['name'])}", *_about(shape["help"])]
        blocks.append(_table(_COLUMNS, map(_row, settings)))

    for setting in (setting for _, settings in shown for setting in settings):
        gates = [
            [
                _code(gate["name"]),
                gate["stage"],
                _code(str(gate["default"]).lower()) + (" (locked)" * gate["locked"]),
                _text(gate["help"]),
            ]
            for gate in setting["type"].get("gates", ())
        ]
        title = f"Gates of {_text(setting['path'])}"
        blocks += _part(title, ["Gate", "Stage", "Default", "Help"], gates)

    general = [
        [
            _code(phrases.builtin_synopsis(flag)),
            _codes([program["config_variable"]] * (flag["role"] == "config")),
            phrases.BUILTIN_FLAGS[flag["role"]][1],
        ]
        for flag in program["builtin_flags"]
    ]
    blocks += _part("General flags", ["Flag", "Variable", "Help"], general)
    if files := _codes(program["optional_files"]):
        blocks.append(f"If no config file is named, these are read where they exist: {files}.")

    old = ["Old path", "Old names"]
    renamed = [[_code(r["path"]), _codes(r["names"]), _code(r["note"])] for r in program["renamed"]]
    removed = [[_code(r["path"]), _codes(r["names"]), _text(r["note"])] for r in program["removed"]]
    blocks += _part("Renamed", [*old, "Now"], renamed) + _part("Removed", [*old, "Reason"], removed)
    return "\n\n".join(blocks) + "\n"


def _settings(group: GroupInfo, sources: list[str]) -> list[str]:
    blocks = []
    columns = ["flag" in sources, "env" in sources, "file" in sources, *[True] * 4]
    for section, settings in shown_settings(group):
        if section:
            about = _about(section["help"], *phrases.rules(section))
            blocks += [f"### {_text(section['path'])}", *about]
        rows = [[_codes(s["flags"]), _codes(s["variables"]), *_row(s)] for s in settings]
        header, *rows = (
            list(compress(row, columns)) for row in [["Flag", "Variable", *_COLUMNS], *rows]
        )
        blocks.append(_table(header, rows))
    return blocks


def _about(help: str, *rules: str) -> list[str]:
    paragraphs = [*help.split("\n\n"), *_sentences(list(rules))]
    # At the start of a line, these would begin a list or underline a heading.
    return [re.sub(r"^([0-9]*)([-+=.)])", r"\1\\\2", _text(p)) for p in paragraphs if p.strip()]


def _sentences(phrases: list[str]) -> list[str]:
    return [f"{phrase[0].upper()}{phrase[1:].rstrip('.')}." for phrase in phrases]


def _row(setting: SettingInfo) -> list[str]:
    info, default = setting["type"], phrases.default_text(setting)
    choices = phrases.choices(info)
    allowed = [_codes(choice or '""' for choice in choices), _text(phrases.constraints(info))]
    return [
        _codes(setting["keys"]),
        _text(info["name"].replace("|".join(choices), "choice") if choices else info["name"]),
        _code(default) if default else _text(phrases.default_words(setting)),
        "; ".join(filter(None, allowed)),
        _text(" ".join([setting["help"], *_sentences(phrases.setting_rules(setting))])),
    ]


def _part(title: str, header: Sequence[str], rows: list[list[str]]) -> list[str]:
    return [f"### {title}", _table(header, rows)] if rows else []


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _text(text: str) -> str:
    return literal(flatten(text))


def literal(text: str) -> str:
    """Escape all that Markdown could take for markup inside a line."""
    return re.sub(r"[][\\`*<>|&~#$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", escape(text))


def _code(text: str) -> str:
    return code(text).replace("|", r"\|")


def code(text: str) -> str:
    text = escape(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if text.strip() and (len(fence) > 1 or text != text.strip()) else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def _codes(texts: Iterable[str | None]) -> str:
    return ", ".join(_code(text) for text in texts if text)
