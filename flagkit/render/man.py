"""The reference, as a man page."""

from __future__ import annotations

from collections.abc import Iterator

from flagkit.model.fields import Setting
from flagkit.render import history
from flagkit.render.facts import PRECEDENCE, Facts, flatten
from flagkit.render.help import details, gate_lines, one_line, synopsis, usage, wrap

# The format needs a date, and any real one would make the page differ from day to day.
_DATE = "1970-01-01"
_ESCAPES = {"\\": r"\e", "-": r"\-", '"': r"\(dq", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti"}


def render(facts: Facts) -> str:
    return "\n".join(_lines(facts)) + "\n"


def _lines(facts: Facts) -> Iterator[str]:
    model = facts.model
    paragraphs = [p for p in facts.help(model.root).split("\n\n") if p.strip()]
    shown = facts.sections(model.root)
    title = _escape(model.prog.upper())
    yield f'.TH "{title}" 1 {_DATE} "{_escape(f"{model.prog} {model.version or str()}")}"'
    yield ".SH NAME"
    yield from _text(f"{model.prog} - {paragraphs[0] if paragraphs else 'settings'}")
    yield ".SH SYNOPSIS"
    yield from (_bold(model.prog), usage(model))
    yield ".SH DESCRIPTION"
    for paragraph in paragraphs:
        yield from (*_text(paragraph), ".PP")
    yield from _text(PRECEDENCE)

    yield ".SH OPTIONS"
    for section, settings in shown:
        if section.parent:
            yield f'.SS "{_escape(section.path)}"'
            yield from _text(" ".join([facts.help(section), *facts.rules(section)]))
        for setting in settings:
            yield from _setting(facts, setting, synopsis(setting))
    yield ".SS General"
    for flag, name in facts.built_in():
        yield from _item(flag, one_line(facts, name))

    yield ".SH ENVIRONMENT"
    yield "An empty variable counts as unset."
    if model.config_variable:
        yield from _item(model.config_variable, "Config files, with commas between them.")
    for setting in (s for _, settings in shown for s in settings if s.variable):
        yield from _item(", ".join(setting.usable_variables), f"Sets {setting.path}.")

    yield ".SH FILES"
    yield from _text(
        "A config file is TOML if its name ends in .toml, JSON if in .json, else YAML."
    )
    for path in model.optional_files:
        yield from _item(facts.path(path), "Read, where it exists, if no config file is named.")
    for shape in facts.objects():
        yield f'.SS "Fields of {_escape(shape.cls.__name__)}"'
        for setting in facts.keyed_settings(shape):
            yield from _setting(facts, setting, f"{setting.full_key} <{setting.kind.name}>")

    yield '.SH "EXIT STATUS"'
    yield "2 if a flag, a variable or a config file is wrong."
    changes = [(old, names, f"Renamed to {new}.") for old, names, new in history.renamed(model)]
    changes += [(old, names, f"Removed: {why}") for old, names, why in history.removed(model)]
    if changes:
        yield ".SH HISTORY"
    for old, names, what in changes:
        yield from _item(", ".join([old, *names]), what)


def _setting(facts: Facts, setting: Setting, term: str) -> Iterator[str]:
    keys = f"Key: {', '.join(setting.usable_keys)}" if setting.key and setting.flag else ""
    yield from _item(
        term, facts.help(setting), details(facts, setting), keys, *gate_lines(facts, setting)
    )


def _item(term: str, *paragraphs: str) -> Iterator[str]:
    yield from (".TP", _bold(term))
    for at, paragraph in enumerate(filter(str.strip, paragraphs)):
        yield from ([".br"] if at else []) + _text(paragraph)


def _bold(text: str) -> str:
    return f'.B "{_escape(text)}"'


def _text(text: str) -> list[str]:
    # A line that begins with a dot is a request.
    return [r"\&" + line if line.startswith(".") else line for line in wrap(_escape(text), 78)]


def _escape(text: str) -> str:
    return "".join(
        _ESCAPES.get(c) or (c if c.isascii() else f"\\[u{ord(c):04X}]") for c in flatten(text)
    )
