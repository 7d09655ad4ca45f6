"""Indexes one release's description: its fields, and what each flag, variable and key means."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs

from flagkit.describe.info import FieldInfo, GroupInfo, ProgramInfo, SectionInfo, SettingInfo
from flagkit.model import Binding, NameTable, fold_flag, fold_key
from flagkit.sources.unknown import find_removed
from flagkit.tools.diff.changes import Change, Finding, Typed, mention


@attrs.define(eq=False)
class Field:
    """A setting, a section or a command. It has either `setting` or `section`.

    Attributes:
        info: Whichever of those two it has.
        around: The sections and commands that it is in, from the outside in.
        spellings: Its flags, variables and keys, in that order. A command's word comes first.
    """

    info: FieldInfo
    around: list[Field]
    setting: SettingInfo | None = None
    section: SectionInfo | None = None
    spellings: list[Spelling] = attrs.Factory(list)

    @property
    def path(self) -> str:
        return self.info["path"]

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def state(self) -> str:
        """The kind of its default, such as "required". A default command has "value"."""
        return self.info["default"]["state"]

    @property
    def word(self) -> str | None:
        """What an operator types to choose it, if it is a command."""
        return self.section.get("command") if self.section else None

    @property
    def is_command(self) -> bool:
        return self.word is not None

    @property
    def command(self) -> str:
        """The path of the innermost command that it is in. It is empty if there is none."""
        for outer in reversed(self.around):
            if outer.is_command:
                return outer.path
        return ""

    @property
    def is_switched(self) -> bool:
        """Whether it is a section that may be off. Setting anything in it switches it on."""
        return bool(self.section and self.section.get("optional"))

    @property
    def is_plain_section(self) -> bool:
        return self.section is not None and not self.is_command

    def typed(self) -> Typed:
        if self.word is not None:
            outer_words = [outer.word for outer in self.around if outer.word is not None]
            return Typed((" ".join([*outer_words, self.word]),))
        negation = self.setting.get("negation") if self.setting else None
        spellings = [spelling for spelling in self.spellings if spelling.name != negation]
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
        return Change(finding.verdict, self.path + inner, finding.text, new_path, typed)


@attrs.frozen
class Spelling:
    """One name that the release accepts. The fields are those of an `OldSpellingInfo`.

    Attributes:
        source: "flag", "env", "file" or "command".
        under: The keys of the tables that a key is in, or the path of a flag's command.
        role: What it does, such as "value", "negation", "table" or "removed".
        path: The field that it sets. It is empty if there is none.
        old: The old path that it comes from, if it is a renamed or a removed name.
        note: The author's reason for a removal.
        exact: Whether a removed name stands only for itself, and not for longer names too.
    """

    source: str
    under: tuple[str, ...]
    name: str
    role: str
    path: str
    old: str = ""
    note: str = ""
    exact: bool = False

    @property
    def command(self) -> str:
        """The path of the command that it must follow. It is empty if there is none."""
        return "" if self.source == "file" else ".".join(self.under)

    def __str__(self) -> str:
        return ".".join((*self.under, self.name)) if self.source == "file" else self.name


@attrs.define(eq=False)
class Release:
    """The fields of one release, and the names that it accepts.

    Attributes:
        group: The program itself, or the one of its objects that is being compared.
        fields: Every field in the group, by its path. A section comes before its own fields.
    """

    program: ProgramInfo
    group: GroupInfo
    fields: dict[str, Field] = attrs.field(init=False, factory=dict)
    spellings: list[Spelling] = attrs.field(init=False, factory=list)
    all_commands: list[Field] = attrs.field(init=False, factory=list)
    _exclusive_groups: dict[tuple[str, str], list[Field]] = attrs.field(init=False, factory=dict)
    _command_words: dict[str, dict[str, Field]] = attrs.field(init=False, factory=dict)
    # The spellings by `_lookup_key`.
    _meanings: dict[tuple[str, ...], list[Spelling]] = attrs.field(init=False, factory=dict)
    # The flags and variables as a start holds them, so that its code can find a removed name.
    _tables: dict[tuple[str, ...], NameTable] = attrs.field(init=False, factory=dict)

    def __attrs_post_init__(self) -> None:
        self._add_fields(self.group, [], ())
        if not self.is_object:
            self.spellings += _spellings_of_the_program(self.program)
        for spelling in self.spellings:
            self._index(spelling)

    @property
    def is_object(self) -> bool:
        return self.group is not self.program

    def _add_fields(
        self, group: GroupInfo, around: list[Field], keys: tuple[str, ...] | None
    ) -> None:
        """`keys` lead to the group's table in a file. They are None if no file can set it."""
        for setting in group["settings"]:
            self._add_field(Field(setting, around, setting=setting), keys)
        for section in group["sections"]:
            field = Field(section, around, section=section)
            self._add_field(field, keys)
            inner_keys = None
            if keys is not None and "key" in section:
                inner_keys = (*keys, section["key"])
            self._add_fields(section, [*around, field], inner_keys)

    def _add_field(self, field: Field, keys: tuple[str, ...] | None) -> None:
        self.fields[field.path] = field
        field.spellings = list(_spellings_of(field, keys))
        self.spellings += field.spellings
        if field.is_command:
            self.all_commands.append(field)
        if "exclusive" in field.info:
            self._exclusive_groups.setdefault(_exclusive_group_of(field), []).append(field)

    def _index(self, spelling: Spelling) -> None:
        source, under, name = spelling.source, spelling.under, spelling.name
        if source == "command" and spelling.path in self.fields:
            self._command_words.setdefault(".".join(under), {})[name] = self.fields[spelling.path]
        if source in ("flag", "env"):
            separator = "-" if source == "flag" else self.program["env_delimiter"]
            table = self._tables.setdefault((source, *under), NameTable(separator))
            name = fold_flag(name) if source == "flag" else name
            # Such a name also stands for the longer names that begin with it.
            if spelling.role in ("removed", "moved") and not spelling.exact:
                removed = Binding("removed", old=spelling.old, note=spelling.note)
                table.old_stems[name] = removed if spelling.role == "removed" else None
                return
            table.bindings[name] = Binding("value", old=spelling.old or None)
        self._meanings.setdefault(self._lookup_key(source, under, name), []).append(spelling)

    def _lookup_key(self, source: str, under: Sequence[str], name: str) -> tuple[str, ...]:
        """Return a key that is equal for all the ways to write one name."""
        if source == "flag":
            return source, *under, fold_flag(name)
        if source == "file" and "resource" not in self.program:  # A resource's keys are exact.
            return source, *map(fold_key, under), fold_key(name)
        return source, *under, name

    def rivals(self, field: Field) -> list[Field]:
        """Return the fields that may not be set together with this one."""
        if "exclusive" not in field.info:
            return []
        members = self._exclusive_groups[_exclusive_group_of(field)]
        return [member for member in members if member is not field]

    def commands(self, outer: Field | None) -> list[Field]:
        """Return the commands directly inside a command, or inside the program for None."""
        group = outer.section if outer and outer.section else self.group
        paths = [section["path"] for section in group["sections"] if "command" in section]
        return [self.fields[path] for path in paths]

    def command_words(self, outer: Field | None) -> dict[str, Field]:
        """Return the commands that may follow this one, by their words, old words too."""
        return self._command_words.get(outer.path if outer else "", {})

    def default_command(self, outer: Field | None) -> Field | None:
        return next((command for command in self.commands(outer) if command.state == "value"), None)

    def meanings(self, spelling: Spelling, scopes: Sequence[str]) -> list[Spelling]:
        """Return what another release's name means here. Sibling commands may share a variable.

        `scopes` has the path of each command whose flags may be used, and "" for the program.
        """
        source, name = spelling.source, spelling.name
        if source == "file":
            return self._meaning_of_key((*spelling.under, name))
        places: list[tuple[str, ...]] = [()]  # A variable belongs to no command.
        if source != "env":
            places = [_split_path(scope) for scope in scopes]
        for place in places:
            found = self._meanings.get(self._lookup_key(source, place, name))
            if found:
                return found

        folded = fold_flag(name) if source == "flag" else name
        for place in places:
            table = self._tables.get((source, *place))
            removed = find_removed(folded, table) if table else None
            if removed:
                old = removed.old or ""
                return [Spelling(source, place, name, "removed", "", old, removed.note)]
        return []

    def _meaning_of_key(self, keys: tuple[str, ...]) -> list[Spelling]:
        """A removed table takes any key, but not inside a table of it that was renamed."""
        found: list[Spelling] = []
        removed_table: list[Spelling] = []
        for depth, key in enumerate(keys):
            found = self._meanings.get(self._lookup_key("file", keys[:depth], key), [])
            if not found:
                return removed_table
            if found[0].role == "removed":
                removed_table = found
            elif found[0].path:
                removed_table = []
        return found


def _split_path(path: str) -> tuple[str, ...]:
    return tuple(path.split(".")) if path else ()


def _exclusive_group_of(field: Field) -> tuple[str, str]:
    """A group is known by its section and its name, as two sections may use the same name."""
    return field.path.rpartition(".")[0], field.info["exclusive"]


def _spellings_of(field: Field, keys: tuple[str, ...] | None) -> Iterator[Spelling]:
    path, setting = field.path, field.setting
    under = _split_path(field.command)
    if field.word is not None:
        yield Spelling("command", under, field.word, "table", path)
    if setting:
        has_file = setting.get("has_file", False)
        for flag in [*setting["flags"], *setting.get("other_flags", ())]:
            yield Spelling("flag", under, flag, "file" if has_file else "value", path)
        negation = [setting["negation"]] if "negation" in setting else []
        for flag in dict.fromkeys([*negation, *setting.get("off_flags", ())]):
            yield Spelling("flag", under, flag, "negation", path)
        for index, variable in enumerate(setting["variables"]):
            # If a setting can be read from a file, each variable is followed by its _FILE form.
            names_a_file = has_file and index % 2 == 1
            yield Spelling("env", (), variable, "file" if names_a_file else "value", path)
    if keys is not None and "key" in field.info:
        yield Spelling("file", keys, field.info["key"], "value" if setting else "table", path)
        if setting and "file_key" in setting:
            yield Spelling("file", keys, setting["file_key"], "file", path)


def _spellings_of_the_program(program: ProgramInfo) -> Iterator[Spelling]:
    """Yield the built-in names, and the old names that the program still accepts."""
    for builtin in program["builtin_flags"]:
        for flag in builtin["flags"]:
            yield Spelling("flag", (), flag, builtin["role"], "")
    if program["config_variable"]:
        yield Spelling("env", (), program["config_variable"], "config", "")
    for entry in program["old_spellings"]:
        yield Spelling(
            source=entry["source"],
            under=tuple(entry["under"]),
            name=entry["name"],
            role=entry["role"],
            path=entry["path"],
            old=entry["old"],
            note=entry["note"],
            exact=entry.get("exact", False),
        )
