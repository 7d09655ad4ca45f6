"""Sample config files. `# ` begins a line to uncomment, and `## ` begins prose."""

from __future__ import annotations

from collections.abc import Iterator

from flagkit.describe.checksum import UNSIGNED
from flagkit.describe.info import FieldInfo, GroupInfo, ProgramInfo, SettingInfo
from flagkit.formats.writers import to_inline_toml, to_yaml, toml_key, unwritable
from flagkit.render import phrases
from flagkit.render.plain_text import as_plain_text

_WIDTH = 85


def render_toml(program: ProgramInfo) -> str:
    return _render(program, "toml")


def render_yaml(program: ProgramInfo) -> str:
    return _render(program, "yaml")


def _render(program: ProgramInfo, format: str) -> str:
    head = (
        f"The settings of {program['prog']}, at their defaults. To change one, uncomment it, "
        f"and the line that opens each section that it is in. {phrases.precedence(program)}"
    )
    lines = [f"## {UNSIGNED}", *_prose(head, ""), *_group(program, format, [], is_off=False)]
    return "\n".join(lines) + "\n"


def _is_offered(field: FieldInfo) -> bool:
    return "key" in field and not field.get("hidden") and "deprecated" not in field


def _group(group: GroupInfo, format: str, keys: list[str], is_off: bool) -> Iterator[str]:
    """`keys` lead to the group. `is_off` says that it is None unless one of its settings is set."""
    indent = "  " * len(keys) if format == "yaml" else ""
    # Settings come before sections, because a TOML table takes every key that follows it.
    for setting in filter(_is_offered, group["settings"]):
        yield ""
        yield from _prose(setting["help"], indent)
        yield from _setting(setting, format, indent, is_off)
    for section in filter(_is_offered, group["sections"]):
        inner = [*keys, section["key"]]
        yield ""
        yield from _prose(section["help"], indent)
        if format == "toml":
            yield f"# [{'.'.join(map(toml_key, inner))}]"
        else:
            yield f"{indent}# {to_yaml(section['key'], inline=True)}:"
        is_none = section["default"]["state"] == "none" and "command" not in section
        yield from _group(section, format, inner, is_off or is_none)


def _setting(setting: SettingInfo, format: str, indent: str, is_off: bool) -> Iterator[str]:
    default = setting["default"]
    facts = [setting["type"]["name"], phrases.constraints(setting["type"])]
    notes = "; ".join(filter(None, facts + phrases.setting_rules(setting)))
    can_be_written = "data" in default and not any(unwritable(default["data"], format))
    # To write any setting of a section that is off would switch that section on.
    has_line = can_be_written and not is_off

    yield from _prose(f"({notes})" if has_line else _key_in_words(setting, notes), indent)
    for line in phrases.gate_lines(setting):
        yield from _prose(line, indent)
    if has_line:
        yield f"{indent}# {_assignment(setting['key'], default['data'], format)}"


def _key_in_words(setting: SettingInfo, notes: str) -> str:
    """Describe a key for which the sample has no line to uncomment."""
    keys = " or ".join(filter(None, [setting["key"], setting.get("file_key")]))
    label = "" if setting["default"]["state"] == "required" else "default "
    return f"The key {keys} ({notes}; {label}{phrases.default_text_or_words(setting)})"


def _assignment(key: str, data: object, format: str) -> str:
    if format == "toml":
        return f"{toml_key(key)} = {to_inline_toml(data)}"
    return f"{to_yaml(key, inline=True)}: {to_yaml(data, inline=True)}"


def _prose(text: str, indent: str) -> list[str]:
    return [f"{indent}## {line}".rstrip() for line in as_plain_text(text, _WIDTH - len(indent))]
