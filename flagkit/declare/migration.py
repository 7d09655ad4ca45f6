"""Adds the names of renamed and removed settings to a program's names."""

from __future__ import annotations

from flagkit.base.problems import DeclarationError
from flagkit.base.text import nearest
from flagkit.declare import names
from flagkit.declare.exact_names import ExactNames, long_flags, with_file_form
from flagkit.model import Binding, Bindings, FlagTable, Names, NameTable, Options, fold_key
from flagkit.model.fields import Command, Group, Section, Setting


class OldNames:
    """Gives each old path, such as `db.host`, the flag, variable and key that it once had.

    An old name that is not a path is left to `ExactNames`.
    """

    def __init__(self, root: Group, options: Options, index: Names) -> None:
        self.root = root
        self.options = options
        self.index = index
        self.fields = {field.path: field for field in root.walk()}
        self.tables = {table.command: table for table in index.flags.walk()}
        self.exact = ExactNames(root, options, index)
        old_names = [*options.renamed, *options.removed]
        self.old_paths = [old for old in old_names if not self.exact.is_exact(old)]

    def add_all(self) -> None:
        for old in self.old_paths:
            self._check(old)
        for old, reason in self.options.removed.items():
            if old in self.old_paths:
                self._add_removed(old, reason)
        for old, new in self.options.renamed.items():
            if old in self.old_paths:
                self._add_renamed(old, self._field_at(new, old))
        self.exact.add_all()

    def _field_at(self, new: str, old: str) -> Setting | Section:
        if new in self.fields:
            return self.fields[new]
        near = nearest(new, self.fields)
        advice = f"did you mean {near}?" if near else "name a current one"
        raise self._error(
            f"renamed leads from {old} to {new}, which is no setting or section; {advice}"
        )

    def _error(self, message: str) -> DeclarationError:
        return DeclarationError(f"{self.root.cls.__name__}: {message}")

    def _check(self, old: str) -> None:
        parts = old.split(".")
        outer_paths = [".".join(parts[:end]) for end in range(1, len(parts))]
        is_in_setting = any(isinstance(self.fields.get(path), Setting) for path in outer_paths)
        if old in self.options.renamed and old in self.options.removed:
            fault = "is both renamed and removed; keep one"
        elif old in self.fields or is_in_setting:
            fault = "is, or is inside, a field that is still declared; drop the one or the other"
        elif not all(part.replace("-", "_").isidentifier() for part in parts):
            fault = "is not a path; write it as section.setting"
        else:
            return
        raise self._error(f"the old path {old} {fault}")

    def _add_removed(self, old: str, reason: str) -> None:
        binding = Binding("removed", keys={}, old=old, note=reason)
        self._add_stems(old, binding)
        outer, _, last = old.rpartition(".")
        table, words = self._flag_words_of(outer)
        if not words:  # It may have been a command.
            table.removed_commands[last.replace("_", "-")] = reason
        keys, key = self._table_around(old)
        for spelling in map(
            fold_key, (key, key + names.FILE_KEY_SUFFIX)
        ):  # It may have been a secret.
            known = keys.setdefault(spelling, binding)
            if known.old and known.role == "table":  # A longer old path leads through this key.
                keys[spelling] = Binding("removed", keys=known.keys, old=old, note=reason)

    def _add_renamed(self, old: str, target: Setting | Section) -> None:
        inner = list(target.walk()) if isinstance(target, Section) else []
        if isinstance(target, Command):
            self._add_old_command(old, target)
        if inner:
            self._add_stems(old, None)  # A typo under it is unknown, even inside a removed section.
        for field in [target, *inner]:
            path = old + field.path[len(target.path) :]
            if self._longest_old_path_over(path) != old:
                continue  # A longer old path says what became of this one.
            if field.key:
                self._add_key(path, field, None if field is target else field.key)
            if isinstance(field, Setting):
                self._add_flags_and_variables(path, field, old, target)

    def _longest_old_path_over(self, path: str) -> str:
        covering = [old for old in self.old_paths if f"{path}.".startswith(f"{old}.")]
        return max(covering, key=len)

    def _add_old_command(self, old: str, command: Command) -> None:
        outer, _, word = old.rpartition(".")
        table, words = self._flag_words_of(outer)
        if words or table.commands.get(command.name) is not self.tables[command]:
            raise self._error(f"renamed cannot move the command {old} under another; use removed")
        table.commands[word.replace("_", "-")] = self.tables[command]

    def _add_flags_and_variables(
        self, path: str, setting: Setting, old: str, target: Setting | Section
    ) -> None:
        """`path` is the setting's old path. It is at or under `old`, which became `target`."""
        own_words = setting.words[len(target.words) :]
        # A command's flags do not hold its name, so they stay as they are when it is renamed.
        if setting.flag and not isinstance(target, Command):
            table, words = self._flag_words_of(old)
            before = long_flags(setting, names.flag_for((*words, *own_words)))
            now = [flag for flag, _ in long_flags(setting, setting.flag)]
            if setting.yields_negation:
                now = [setting.flag, f"{setting.flag}=false"]
            _add_spellings(table.bindings, "flag", path, before, now)
        if setting.variable:
            variable = self._variable((*self._words_of(old), *own_words))
            before = with_file_form(setting, variable, names.FILE_VARIABLE_SUFFIX)
            now = setting.usable_variables[: len(before)]
            _add_spellings(self.index.variables.bindings, "variable", path, before, now)

    def _add_key(self, path: str, field: Setting | Section, key: str | None) -> None:
        """Add the key at an old path. It is `key`, or else the last word of the path."""
        table, last = self._table_around(path)
        old_key = key if key else last
        if isinstance(field, Setting):
            now = [field.key_from_root(name) for name in (field.key, field.file_key) if name]
            before = with_file_form(field, fold_key(old_key), names.FILE_KEY_SUFFIX)
            _add_spellings(table, "key", path, before, now)
            return
        known = table.get(fold_key(old_key))
        if known and not known.old:
            return  # A key that has a meaning today keeps it.
        keys = known.keys if known and known.keys is not None else {}
        note = field.full_key or ""
        table[fold_key(old_key)] = Binding("table", field, keys, old=path, note=note)

    def _add_stems(self, old: str, binding: Binding | None) -> None:
        """Record how the flags and variables under an old path began. See `NameTable`."""
        flags, words = self._flag_words_of(old)
        stems: list[tuple[NameTable, str]] = []
        if "flag" in self.options.sources and words:
            flag = names.flag_for(words)
            stems += [(flags, flag), (flags, "--no-" + flag[2:])]
        if "env" in self.options.sources:
            stems.append((self.index.variables, self._variable(self._words_of(old))))
        for table, stem in stems:
            table.old_stems[stem] = binding
            if binding:
                table.bindings.setdefault(stem, binding)

    def _variable(self, words: tuple[str, ...]) -> str:
        return names.variable_for(self.options.env_prefix, words, self.root.naming.env_delimiter)

    def _flag_words_of(self, path: str) -> tuple[FlagTable, tuple[str, ...]]:
        """Return the table that had the flags at a path, and the words that made their stem."""
        if not path:
            return self.index.flags, ()
        field = self.fields.get(self.options.renamed.get(path, path))
        if isinstance(field, Command):
            return self.tables[field], ()
        outer, _, last = path.rpartition(".")
        table, words = self._flag_words_of(outer)
        has_prefix = path not in self.fields or self.fields[path].options.prefix
        if has_prefix:
            words = (*words, last)
        return table, words

    def _words_of(self, path: str) -> tuple[str, ...]:
        """A section that is still there spells its part of an old name as it does today."""
        if path in self.fields:
            return self.fields[path].words
        outer, _, last = path.rpartition(".")
        return (*self._words_of(outer), last) if outer else (last,)

    def _table_around(self, path: str) -> tuple[Bindings, str]:
        """Return the table that held the last key of a path, and that key."""
        outer, _, last = path.rpartition(".")
        if not outer:
            return self.index.keys, last
        table, key = self._table_around(outer)
        section = self.fields.get(outer)
        if section and not section.key:
            return {}, last  # Nothing in this section has a key, so no table is needed.
        if section is None:
            section = self._renamed_section(outer)
        if section and section.key:
            key = section.key
        binding = table.setdefault(fold_key(key), Binding("table", keys={}, old=outer))
        if binding.keys is None:
            raise self._error(f"the old path {path} lies inside {outer}, which is one setting")
        return binding.keys, last

    def _renamed_section(self, path: str) -> Setting | Section | None:
        """Return the section that is at this old path, if the path is inside a renamed one."""
        for old, new in self.options.renamed.items():
            if path.startswith(old + ".") and path not in self.old_paths:
                return self.fields.get(new + path[len(old) :])
        return None


def _add_spellings(
    index: Bindings, what: str, path: str, before: names.Spelled, now: list[str]
) -> None:
    """Add each name in `before`, with the name at the same place in `now` as the one to use."""
    for (old, binding), new in zip(before, now, strict=True):
        # A setting that has moved may still have the same spelling.
        if old not in index or index[old].field is not binding.field:
            renamed = Binding(binding.role, binding.field, old=path, note=new)
            names.add(index, old, renamed, what)
