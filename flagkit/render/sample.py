"""Sample config files. `# ` begins a line to uncomment, and `## ` begins prose."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import NOTHING

from flagkit.kinds.kind import Style
from flagkit.model.fields import Section, Setting
from flagkit.render.dump import unwritable
from flagkit.render.facts import COMPUTED, PRECEDENCE, Facts, bounds_of
from flagkit.render.formats import to_inline_toml, to_yaml, toml_key
from flagkit.render.help import gate_lines, wrap


def render_toml(facts: Facts) -> str:
    return _render(facts, "toml")


def render_yaml(facts: Facts) -> str:
    return _render(facts, "yaml")


def _render(facts: Facts, format: str) -> str:
    head = (
        f"The settings of {facts.model.prog}, at their defaults. To change one, uncomment it, "
        f"and the line that opens each section that it is in. {PRECEDENCE}"
    )
    return "\n".join([*_prose(head, ""), *_section(facts, facts.model.root, format, "")]) + "\n"


def _section(facts: Facts, section: Section, format: str, indent: str) -> Iterator[str]:
    fields = [f for f in section.fields if f.key and not f.hidden and not f.deprecated]
    # TOML's tables take every key that follows them.
    for field in sorted(fields, key=lambda field: isinstance(field, Section)):
        yield ""
        yield from _prose(facts.help(field), indent)
        if isinstance(field, Setting):
            yield from _setting(facts, field, format, indent)
        elif format == "toml":
            keys = [toml_key(outer.key or "") for outer in field.lineage()]
            yield f"# [{'.'.join(reversed(keys))}]"
            yield from _section(facts, field, format, indent)
        else:
            yield f"{indent}# {to_yaml(field.key, inline=True)}:"
            yield from _section(facts, field, format, indent + "  ")


def _setting(facts: Facts, setting: Setting, format: str, indent: str) -> Iterator[str]:
    kind, key, value = setting.kind, setting.key or "", facts.default(setting)
    notes = "; ".join(filter(None, [kind.name, bounds_of(kind), *facts.rules(setting)]))
    # To write any setting of a section that is None by default would switch that section on.
    is_off = any(
        facts.default(outer) is None for outer in setting.lineage() if outer is not setting
    )
    data = NOTHING
    if not (value is NOTHING or value is COMPUTED or setting.private or is_off):
        style = Style(facts.file_style.path, nulls=format == "yaml")
        data = kind.write_patch(value, value, style) if setting.merges else kind.write(value, style)
    if data is NOTHING or (setting.has_secret and data) or any(unwritable(data, format)):
        keys = " or ".join(filter(None, [key, setting.file_key]))
        default = facts.default_text(setting) or facts.default_words(setting)
        label = "" if value is NOTHING else "default "
        yield from _prose(f"The key {keys} ({notes}; {label}{default})", indent)
        return
    for line in [f"({notes})", *gate_lines(facts, setting)]:
        yield from _prose(line, indent)
    if format == "toml":
        yield f"# {toml_key(key)} = {to_inline_toml(data)}"
    else:
        yield f"{indent}# {to_yaml(key, inline=True)}: {to_yaml(data, inline=True)}"


def _prose(text: str, indent: str) -> list[str]:
    return [f"{indent}## {line}" for line in wrap(text, 85 - len(indent))]
