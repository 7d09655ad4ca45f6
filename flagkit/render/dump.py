"""`--print-config`: a table for people, or a file that loads back as the same configuration."""

from __future__ import annotations

import functools
from typing import Any

from flagkit.base.location import LoadContext
from flagkit.base.problems import ConfigError, Origin, Problem
from flagkit.base.redaction import Secrets, hide_passwords
from flagkit.base.text import escape, listing, shorten
from flagkit.formats import writers
from flagkit.load.secrets import SecretFinder
from flagkit.load.write import Style, Unwritable, loadable_path, masked, text_of, write_instance
from flagkit.model import DUMP_FORMATS, Program
from flagkit.model.attributes import may_rewrite_fields
from flagkit.model.fields import Setting

_WRITERS = {"toml": writers.to_toml, "yaml": writers.to_yaml, "json": writers.to_json}
_WIDEST = 40  # One long value must not push every origin off the screen.


class Dump:
    def __init__(
        self, program: Program, config: Any, origins: dict[str, Origin], context: LoadContext
    ) -> None:
        self.program = program
        self.config = config
        self.origins = origins
        self.context = context

    def render(self, format: str) -> tuple[str, list[str]]:
        """Return the text, and a warning if it leaves out settings that were set."""
        if format not in DUMP_FORMATS:
            raise ValueError(f"{format!r} is not a format; write {listing(DUMP_FORMATS)}")
        return (self._table(), []) if format == "table" else self._loadable(format)

    def explain(self) -> dict[str, dict[str, str]]:
        settings = (setting for setting in self.program.settings if setting.path in self.origins)
        return {
            s.path: {"value": self._cell(s), "origin": str(self.origins[s.path])} for s in settings
        }

    def _table(self) -> str:
        rows = [(path, row["value"], row["origin"]) for path, row in self.explain().items()]
        paths = max((len(path) for path, _, _ in rows), default=0)
        values = max((len(value) for _, value, _ in rows if len(value) <= _WIDEST), default=0)
        lines = [f"{path:{paths}}  {value:{values}}  {origin}" for path, value, origin in rows]
        notes = [
            f"read {shorten(path, 1000)}" if was_read else f"skipped {escape(path)} (not found)"
            for path, was_read in self.context.files.read.items()
        ]
        if "file" in self.program.options.sources:
            lines += ["", *(notes or ["no config file was read"])]
        return "\n".join([*lines, ""])

    @functools.cached_property
    def _secrets(self) -> Secrets:
        secrets = Secrets()
        for secret in SecretFinder(self.program.root).within(self.config):
            if len(secret) >= 4:  # A shorter one would be found in any text.
                secrets.add(secret)
        return secrets

    def _cell(self, setting: Setting) -> str:
        value = setting.value_in(self.config)
        if value is None:
            return "<none>"
        redact = self._secrets.redact if _may_be_derived(setting) and self._secrets else None
        if setting.private:
            text = hide_passwords(masked(setting, value))
            text = redact(text) if redact else text
        else:
            text = text_of(setting.kind, value, Style(nulls=False, masks=True, redact=redact))
        text = escape(text)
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
        return text if format == "json" else f"# {note[0].upper()}{note[1:]}\n{text}", [note]

    def _was_set(self, path: str) -> bool:
        """The path is that of a setting or a section, or leads into the objects of a setting."""
        start = path.partition("[")[0] + "."
        inside = (origin for name, origin in self.origins.items() if f"{name}.".startswith(start))
        return any(origin.kind != "default" for origin in inside)


def _may_be_derived(setting: Setting) -> bool:
    """Say whether the author's code could have made the value from another, such as a secret."""
    fields = (*setting.lineage(), *setting.fields_of_objects())
    return any(f.attribute.takes_self or may_rewrite_fields(f.parent.cls) for f in fields)
