"""`--print-config`: a table for people, or a file that loads back as the same configuration."""

from __future__ import annotations

import functools
from typing import Any

import attrs

from flagkit.base.location import LoadContext
from flagkit.base.problems import ConfigError, Origin, Problem, Secrets
from flagkit.base.text import escape, hide_passwords, listing, shorten
from flagkit.formats import writers
from flagkit.load.secrets import SecretFinder, fields_of_objects
from flagkit.load.write import Style, Unwritable, loadable_path, masked, text_of, write_instance
from flagkit.model import DUMP_FORMATS, Program
from flagkit.model.attributes import may_rewrite_fields
from flagkit.model.fields import Setting

_WRITERS = {"toml": writers.to_toml, "yaml": writers.to_yaml, "json": writers.to_json}
_WIDEST = 40  # One long value must not push every origin off the screen.
_SHORTEST_SECRET = 4  # A shorter one would be found in any text.


@attrs.define(slots=False, repr=False)
class Dump:
    """Writes out one loaded configuration."""

    program: Program
    config: Any
    origins: dict[str, Origin]
    context: LoadContext

    def render(self, format: str) -> tuple[str, list[str]]:
        """Return the text, and a warning if it leaves out settings that were set."""
        if format not in DUMP_FORMATS:
            raise ValueError(f"{format!r} is not a format; write {listing(DUMP_FORMATS)}")
        return (self._table(), []) if format == "table" else self._loadable(format)

    def explain(self) -> dict[str, dict[str, str]]:
        """Return the value and the origin of each setting, as text, by its path."""
        rows = {}
        for setting in self.program.settings:
            if setting.path in self.origins:
                origin = str(self.origins[setting.path])
                rows[setting.path] = {"value": self._cell(setting), "origin": origin}
        return rows

    def _table(self) -> str:
        rows = [(path, row["value"], row["origin"]) for path, row in self.explain().items()]
        path_width = max((len(path) for path, _, _ in rows), default=0)
        value_width = max((len(value) for _, value, _ in rows if len(value) <= _WIDEST), default=0)
        lines = []
        for path, value, origin in rows:
            lines.append(f"{path:{path_width}}  {value:{value_width}}  {origin}")
        if "file" in self.program.options.sources:
            lines += ["", *self._notes_on_files()]
        return "".join(line + "\n" for line in lines)

    def _notes_on_files(self) -> list[str]:
        if not self.context.files.read:
            return ["no config file was read"]
        return [
            f"read {shorten(path, 1000)}" if was_read else f"skipped {escape(path)} (not found)"
            for path, was_read in self.context.files.read.items()
        ]

    @functools.cached_property
    def _secrets(self) -> Secrets:
        secrets = Secrets()
        for secret in SecretFinder(self.program.root).within(self.config):
            if len(secret) >= _SHORTEST_SECRET:
                secrets.add(secret)
        return secrets

    def _cell(self, setting: Setting) -> str:
        value = setting.value_in(self.config)
        if value is None:
            return "<none>"
        redact = self._secrets.redact if _may_be_derived(setting) and self._secrets else None
        if setting.private:
            text = hide_passwords(masked(setting, value))
            if redact:
                text = redact(text)
        else:
            text = text_of(setting.kind, value, Style(nulls=False, masks=True, redact=redact))
        text = escape(text)
        # Quotes make an empty value visible, and spaces at the ends too.
        return text if text and text == text.strip() else f'"{text}"'

    def _loadable(self, format: str) -> tuple[str, list[str]]:
        style = Style(loadable_path, nulls=format != "toml", built=self.context.made.arguments)
        try:
            data = write_instance(
                self.program.root, self.config, self.program.options.defaults, style
            )
            faults = list(writers.unwritable(data, format))
        except Unwritable as error:
            faults = [(error.path, f"cannot be written to a file: {error.reason}")]
        if faults:
            raise ConfigError(Problem(key, None, f"{shorten(key)}: {why}") for key, why in faults)

        text = _WRITERS[format](data)
        left_out = [path for path in dict.fromkeys(style.left_out) if self._was_set(path)]
        if not left_out:
            return text, []
        note = f"left out, as private or with no key, though set: {', '.join(left_out)}"
        if format != "json":  # JSON has no comments.
            text = f"# {note[0].upper()}{note[1:]}\n{text}"
        return text, [note]

    def _was_set(self, path: str) -> bool:
        """The path is that of a setting or a section, or leads into the objects of a setting."""
        start = path.partition("[")[0] + "."
        inside = (origin for name, origin in self.origins.items() if f"{name}.".startswith(start))
        return any(origin.kind != "default" for origin in inside)


def _may_be_derived(setting: Setting) -> bool:
    """Say whether the author's code could have made the value from another, such as a secret."""
    fields = (*setting.lineage(), *fields_of_objects(setting))
    return any(f.attribute.takes_self or may_rewrite_fields(f.parent.cls) for f in fields)
