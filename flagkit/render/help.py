"""`--help`, and the help of our flags in a host's parser."""

from __future__ import annotations

import os
import sys

from attrs import NOTHING

from flagkit.base.text import escape, listing
from flagkit.model.fields import Binding, Program, Section, Setting
from flagkit.render.facts import (
    BUILT_IN,
    PRECEDENCE,
    Facts,
    bounds_of,
    flags_of,
    flatten,
    gate_notes,
)


def help_text(model: Program) -> str:
    facts = Facts(model)
    width = _width()
    lines = [f"Usage: {model.prog} {usage(model)}"]
    for paragraph in filter(None, facts.help(model.root).split("\n\n")):
        lines += ["", *wrap(paragraph, width)]
    for section, settings in facts.sections(model.root):
        lines += ["", *wrap(_title(facts, section), width)]
        for setting in settings:
            lines.append("  " + escape(synopsis(setting)))
            lines += wrap(facts.help(setting), width, 6) + wrap(details(facts, setting), width, 6)
            for line in gate_lines(facts, setting):
                lines += wrap(line, width, 8)
    lines += ["", "General:"]
    for flag, name in facts.built_in():
        lines += ["  " + flag, *wrap(one_line(facts, name), width, 6)]
    return "\n".join([*lines, "", *wrap(PRECEDENCE, width), ""])


def _width() -> int:
    columns = os.environ.get("COLUMNS", "")
    if not columns.isdigit() and sys.stdout.isatty():
        columns = str(os.get_terminal_size().columns)
    return min(max(int(columns), 40), 100) if columns.isdigit() and int(columns) else 80


def wrap(text: str, width: int, indent: int = 0) -> list[str]:
    """Breaks at spaces only, so that a flag or a variable can be found and copied."""
    lines: list[str] = []
    for word in flatten(text).split():
        if lines and len(lines[-1]) + 1 + len(word) <= width:
            lines[-1] += " " + word
        else:
            lines.append(" " * indent + word)
    return lines


def usage(model: Program) -> str:
    return "[flags] [arguments]" if model.allow_positionals else "[flags]"


def _title(facts: Facts, section: Section) -> str:
    if not section.parent:
        return "Settings:"
    rules = "".join(f" ({rule})" for rule in facts.rules(section))
    return f"{section.path}: {facts.help(section)}{rules}"


def synopsis(setting: Setting) -> str:
    flags = flags_of(setting)
    if not flags:
        return f"{setting.path} <{setting.kind.name}> (no flag)"
    if setting.is_switch:
        return f"{', '.join(flags)}[=<bool>], --no-{flags[-1][2:]}"
    return f"{', '.join(flags)} <{'path' if setting.has_file else setting.kind.name}>"


def details(facts: Facts, setting: Setting) -> str:
    default = facts.default_text(setting) or facts.default_words(setting)
    is_required = facts.default(setting) is NOTHING
    parts = [default if is_required else f"default: {default}", bounds_of(setting.kind)]
    if setting.variable:
        parts.append(f"env: {listing(setting.usable_variables)}")
    return f"({'; '.join(filter(None, [*parts, *facts.rules(setting)]))})"


def gate_lines(facts: Facts, setting: Setting) -> list[str]:
    return [
        f"{name} ({gate_notes(gate, default)}) {gate.help}"
        for name, gate, default in facts.gates(setting)
    ]


def one_line(facts: Facts, name: Binding, brief: bool = False) -> str:
    """`brief` is for the description beside a completion."""
    model, setting = facts.model, name.setting
    if setting is None:
        text = BUILT_IN[name.role][1]
        if name.role == "config" and not brief:
            files = ", ".join(map(facts.path, model.optional_files))
            text += f" ({f'default: {files}; ' if files else ''}env: {model.config_variable})"
        return text
    if brief:
        return flatten(facts.help(setting))
    parts = [facts.help(setting), f"<{setting.kind.name}>", details(facts, setting)]
    return flatten(" ".join(parts + gate_lines(facts, setting)))
