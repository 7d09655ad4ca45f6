"""`--print-config`: a table for people, or a file that loads back as the same configuration."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from flagkit.base.location import dotted
from flagkit.base.problems import ConfigError, Origin, Problem
from flagkit.base.text import MASK, escape, listing, shorten
from flagkit.kinds.kind import Style
from flagkit.kinds.scalars import loadable_path
from flagkit.load.objects import write_section
from flagkit.model.fields import DUMP_FORMATS, Program, Setting
from flagkit.render import formats

_WRITERS = {"toml": formats.to_toml, "yaml": formats.to_yaml, "json": formats.to_json}
_WIDEST = 40  # one long value must not push every origin off the screen


def table(model: Program, config: Any, origins: dict[str, Origin], files: dict[str, bool]) -> str:
    rows = [(s.path, _cell(s, s.value_in(config)), origins[s.path]) for s in model.settings]
    paths = max((len(path) for path, _, _ in rows), default=0)
    values = max((len(value) for _, value, _ in rows if len(value) <= _WIDEST), default=0)
    lines = [f"{path:{paths}}  {value:{values}}  {origin}" for path, value, origin in rows]
    notes = [
        f"read {escape(path)}" if was_read else f"skipped {escape(path)} (not found)"
        for path, was_read in files.items()
    ]
    return "\n".join([*lines, "", *(notes or ["no config file was read"]), ""])


def _cell(setting: Setting, value: Any) -> str:
    if value is None:
        return "<none>"
    if setting.private:
        return MASK
    text = escape(setting.kind.text(value))
    return text if text and text == text.strip() else f'"{text}"'


def loadable(model: Program, config: Any, format: str) -> str:
    if format not in _WRITERS:
        raise ValueError(f"{format!r} is not a format; write {listing(DUMP_FORMATS)}")
    style = Style(loadable_path, nulls=format != "toml")
    data = write_section(model.root, config, model.defaults, style)
    if problems := list(unwritable(data, format)):
        raise ConfigError(problems)
    return _WRITERS[format](data)


def unwritable(data: Any, format: str, key: str = "") -> Iterator[Problem]:
    fault = None
    if isinstance(data, dict):
        for name, item in data.items():
            yield from unwritable(name, format, key)
            yield from unwritable(item, format, dotted(key, name))
    elif isinstance(data, list):
        for at, item in enumerate(data):
            yield from unwritable(item, format, f"{key}[{at}]")
    elif data is None and format == "toml":
        fault = "needs a null, which TOML lacks; use YAML (--print-config=yaml)"
    elif isinstance(data, float) and data - data != 0 and format == "json":
        fault = "is not a finite number, which JSON lacks; use YAML (--print-config=yaml)"
    elif isinstance(data, str) and data.encode(errors="replace").decode() != data:
        fault = "holds bytes that are not UTF-8, which no config file can; use --print-config"
    if fault:
        yield Problem(key, None, f"{shorten(key)}: {fault}")
