"""The reference, as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from flagkit.base.text import escape
from flagkit.model.fields import Section, Setting
from flagkit.render import history
from flagkit.render.facts import (
    BUILT_IN,
    PRECEDENCE,
    Facts,
    bounds_of,
    choices_of,
    flags_of,
    flatten,
)

_COLUMNS = ["Key", "Type", "Default", "Allowed", "Help"]


def render(facts: Facts) -> str:
    model = facts.model
    blocks = [f"## {_text(model.prog)}", *_about(facts, model.root), PRECEDENCE]
    shown = facts.sections(model.root)
    for section, settings in shown:
        if section.parent:
            blocks += [f"### {_text(section.path)}", *_about(facts, section)]
        rows = (
            [_codes(flags_of(s)), _codes(s.usable_variables), *_row(facts, s)] for s in settings
        )
        blocks.append(_table(["Flag", "Variable", *_COLUMNS], rows))
    for shape in facts.objects():
        fields = facts.keyed_settings(shape)
        blocks += [f"### Fields of {_text(shape.cls.__name__)}", *_about(facts, shape)]
        blocks.append(_table(_COLUMNS, (_row(facts, setting) for setting in fields)))
    for setting in (setting for _, settings in shown for setting in settings):
        gates = [
            [
                _code(name),
                gate.stage,
                _code(default) + (" (locked)" * gate.locked),
                _text(gate.help),
            ]
            for name, gate, default in facts.gates(setting)
        ]
        blocks += _part(
            f"Gates of {_text(setting.path)}", ["Gate", "Stage", "Default", "Help"], gates
        )
    general = [
        [
            _code(flag),
            _codes([model.config_variable] * (name.role == "config")),
            BUILT_IN[name.role][1],
        ]
        for flag, name in facts.built_in()
    ]
    blocks += _part("General flags", ["Flag", "Variable", "Help"], general)
    if model.optional_files:
        files = _codes(map(facts.path, model.optional_files))
        blocks.append(f"If no config file is named, these are read where they exist: {files}.")
    old = ["Old path", "Old flag and variable"]
    renamed = [[_code(a), _codes(names), _code(b)] for a, names, b in history.renamed(model)]
    removed = [[_code(a), _codes(names), _text(why)] for a, names, why in history.removed(model)]
    blocks += _part("Renamed", [*old, "Now"], renamed) + _part("Removed", [*old, "Reason"], removed)
    return "\n\n".join(blocks) + "\n"


def _about(facts: Facts, section: Section) -> list[str]:
    paragraphs = [*facts.help(section).split("\n\n"), *_sentences(facts.rules(section))]
    # At the start of a line, these would begin a list or underline a heading.
    return [re.sub(r"^([0-9]*)([-+=.)])", r"\1\\\2", _text(p)) for p in paragraphs if p.strip()]


def _sentences(phrases: list[str]) -> list[str]:
    return [f"{phrase[0].upper()}{phrase[1:].rstrip('.')}." for phrase in phrases]


def _row(facts: Facts, setting: Setting) -> list[str]:
    default = facts.default_text(setting)
    choices = choices_of(setting.kind)
    name = setting.kind.name.replace("|".join(choices), "choice") if choices else setting.kind.name
    return [
        _codes(setting.usable_keys),
        _text(name),
        _code(default) if default else _text(facts.default_words(setting)),
        _codes(choice or '""' for choice in choices) or _text(bounds_of(setting.kind)),
        _text(" ".join([facts.help(setting), *_sentences(facts.rules(setting))])),
    ]


def _part(title: str, header: Sequence[str], rows: list[list[str]]) -> list[str]:
    return [f"### {title}", _table(header, rows)] if rows else []


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _text(text: str) -> str:
    return re.sub(r"[][\\`*<>|&~#$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", flatten(text))


def _code(text: str) -> str:
    text = escape(text).replace("|", r"\|")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if text.strip() and (len(fence) > 1 or text != text.strip()) else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def _codes(texts: Iterable[str | None]) -> str:
    return ", ".join(_code(text) for text in texts if text)
