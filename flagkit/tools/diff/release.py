"""Indexes one release's description: its fields, and what each flag, variable and key means."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs

from flagkit.describe.info import FieldInfo, GroupInfo, ProgramInfo, SectionInfo, SettingInfo
from flagkit.model import Binding, NameTable, fold_flag, fold_key
from flagkit.sources.unknown import find_removed
from flagkit.tools.diff.changes import Change, Finding, Typed, mention


class Field:
    """A setting, a section or a command. It has either `setting` or `section`.

    Attributes:
        around: The sections and commands that it is in, from the outside in.
        command: The path of the innermost of those commands, or nothing.
    """

    def __init__(
        self, setting: SettingInfo | None, section: SectionInfo | None, around: list[Field]
    ) -> None:
        info: FieldInfo | None = setting or section
        assert info
        self.info, self.setting, self.section, self.around = info, setting, section, around
        self.path = info["path"]
        self.name = self.path.rpartition(".")[2]
        self.state = info["default"]["state"]
        self.word = section.get("command") if section else None
        self.command: str = next((f.path for f in reversed(around) if f.word is not None), "")
        self.spellings: list[Spelling] = []

    @property
    def is_switched(self) -> bool:
        """It is a section that may be off. To set any of its settings switches it on."""
        return bool(self.section and self.section.get("optional"))

    @property
    def is_plain_section(self) -> bool:
        return self.section is not None and self.word is None

    def typed(self) -> Typed:
        if self.word is not None:
            outer_words = [outer.word for outer in self.around if outer.word is not None]
            return Typed((" ".join([*outer_words, self.word]),))
        spellings = [spelling for spelling in self.spellings if spelling.role != "negation"]
        keys = [str(spelling) for spelling in spellings if spelling.source == "file"]
        names = [spelling.name for spelling in spellings if spelling.source != "file"]
        return Typed((*names, *keys[1:]), keys[0] if keys else "")

    def mention(self) -> str:
        return mention(self.path, self.typed())

    def change(self, finding: Finding, new: Field | None = None) -> Change:
        """Return a finding about this field as a change. `new` is the field that it became."""
        inner = finding.inner
        new_path = new.path + inner if new else ""
        typed = self.typed().with_part(inner)
        return Change(
            finding.verdict, self.path + inner, finding.text, new_path, typed, finding.note
        )


@attrs.frozen
class Spelling:
    """One name that the release accepts. The fields are those of an `OldSpellingInfo`."""

    source: str
    under: tuple[str, ...]
    name: str
    role: str
    path: str
    old: str = ""
    note: str = ""
    exact: bool = False

    def __str__(self) -> str:
        return ".".join((*self.under, self.name)) if self.source == "file" else self.name


class Release:
    """`group` is the program itself, or one of its objects."""

    def __init__(self, program: ProgramInfo, group: GroupInfo) -> None:
        self.program = program
        self.group = group
        self.fields: dict[str, Field] = {}
        self.spellings: list[Spelling] = []
        self._rivals: dict[tuple[str, str], list[Field]] = {}
        self._add_fields(group, [], ())
        self.all_commands = [field for field in self.fields.values() if field.word is not None]
        if group is program:
            self.spellings += _spellings_of_the_program(program)

        self._meanings: dict[tuple[str, ...], list[Spelling]] = {}
        self._tables: dict[tuple[str, ...], NameTable] = {}
        self._command_words: dict[str, dict[str, Field]] = {}
        for spelling in self.spellings:
            self._index(spelling)

    def _add_fields(
        self, group: GroupInfo, around: list[Field], keys: tuple[str, ...] | None
    ) -> None:
        fields = [Field(setting, None, around) for setting in group["settings"]]
        for field in fields + [Field(None, section, around) for section in group["sections"]]:
            self.fields[field.path] = field
            field.spellings = list(_spellings_of(field, keys))
            self.spellings += field.spellings
            if "exclusive" in field.info:
                self._rivals.setdefault(_group_of(field), []).append(field)
            if field.section:
                key = field.info.get("key")
                inner = None if keys is None or key is None else (*keys, key)
                self._add_fields(field.section, [*around, field], inner)

    def _index(self, spelling: Spelling) -> None:
        source, under, name = spelling.source, spelling.under, spelling.name
        if source == "command" and spelling.path in self.fields:
            self._command_words.setdefault(".".join(under), {})[name] = self.fields[spelling.path]
        if source in ("flag", "env"):
            separator = "-" if source == "flag" else self.program["env_delimiter"]
            table = self._tables.setdefault((source, *under), NameTable(separator))
            name = fold_flag(name) if source == "flag" else name
            if spelling.role in ("removed", "moved") and not spelling.exact:
                removed = Binding("removed", old=spelling.old, note=spelling.note)
                table.old_stems[name] = removed if spelling.role == "removed" else None
                return
            table.bindings[name] = Binding("value", old=spelling.old or None)
        self._meanings.setdefault(self._key(source, under, name), []).append(spelling)

    def _key(self, source: str, under: Sequence[str], name: str) -> tuple[str, ...]:
        if source == "file":
            is_exact = "resource" in self.program
            return source, *(key if is_exact else fold_key(key) for key in (*under, name))
        return source, *under, fold_flag(name) if source == "flag" else name

    def rivals(self, field: Field) -> list[Field]:
        members = self._rivals[_group_of(field)] if "exclusive" in field.info else []
        return [member for member in members if member is not field]

    def commands(self, outer: Field | None) -> list[Field]:
        sections = (outer.section if outer and outer.section else self.group)["sections"]
        return [self.fields[section["path"]] for section in sections if "command" in section]

    def command_words(self, outer: Field | None) -> dict[str, Field]:
        """Return the commands that may follow this one, by their words, old words too."""
        return self._command_words.get(outer.path if outer else "", {})

    def default_command(self, outer: Field | None) -> Field | None:
        return next((command for command in self.commands(outer) if command.state == "value"), None)

    def meanings(self, spelling: Spelling, scopes: Sequence[str]) -> list[Spelling]:
        """Return what another release's name means here. Sibling commands may share a variable.

        `scopes` has the path of each command whose flags may be used, and "" for the program.
        """
        source, under, name = spelling.source, spelling.under, spelling.name
        if source == "file":
            return self._meaning_of_key((*under, name))
        places = [()] if source == "env" else [tuple(filter(None, s.split("."))) for s in scopes]
        for place in places:
            if found := self._meanings.get(self._key(source, place, name)):
                return found
        for place in places:
            table = self._tables.get((source, *place))
            if removed := table and find_removed(self._key(source, place, name)[-1], table):
                return [
                    Spelling(source, place, name, "removed", "", removed.old or "", removed.note)
                ]
        return []

    def _meaning_of_key(self, keys: tuple[str, ...]) -> list[Spelling]:
        """A removed table takes any key, but not inside a table of it that was renamed."""
        removed: list[Spelling] = []
        for end, key in enumerate(keys):
            found = self._meanings.get(self._key("file", keys[:end], key))
            if not found or end == len(keys) - 1:
                return found or removed
            removed = found if found[0].role == "removed" else [] if found[0].path else removed
        return []


def _group_of(field: Field) -> tuple[str, str]:
    return field.path.rpartition(".")[0], field.info["exclusive"]


def _spellings_of(field: Field, keys: tuple[str, ...] | None) -> Iterator[Spelling]:
    path, setting = field.path, field.setting
    under = tuple(filter(None, field.command.split(".")))
    if field.word is not None:
        yield Spelling("command", under, field.word, "table", path)
    if setting:
        has_file = setting.get("has_file", False)
        for flag in setting["flags"]:
            yield Spelling("flag", under, flag, "file" if has_file else "value", path)
        if "negation" in setting:
            yield Spelling("flag", under, setting["negation"], "negation", path)
        for at, variable in enumerate(setting["variables"]):
            yield Spelling("env", (), variable, "file" if has_file and at % 2 else "value", path)
    if keys is not None and "key" in field.info:
        yield Spelling("file", keys, field.info["key"], "value" if setting else "table", path)
        if setting and "file_key" in setting:
            yield Spelling("file", keys, setting["file_key"], "file", path)


def _spellings_of_the_program(program: ProgramInfo) -> Iterator[Spelling]:
    for builtin in program["builtin_flags"]:
        yield from (Spelling("flag", (), flag, builtin["role"], "") for flag in builtin["flags"])
    if program["config_variable"]:
        yield Spelling("env", (), program["config_variable"], "config", "")
    for s in program["old_spellings"]:
        under, exact = tuple(s["under"]), bool(s.get("exact"))
        yield Spelling(
            s["source"], under, s["name"], s["role"], s["path"], s["old"], s["note"], exact
        )
