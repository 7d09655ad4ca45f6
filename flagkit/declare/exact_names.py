"""Adds the old flags, variables and gates that `renamed` and `removed` name exactly."""

from __future__ import annotations

import re

from flagkit.base.problems import DeclarationError
from flagkit.base.text import nearest
from flagkit.declare import names
from flagkit.model import Binding, FlagTable, Names, Options, fold_flag
from flagkit.model.fields import Group, Setting

_FLAG = r"--\w[\w.-]*|-[A-Za-z0-9]"


class ExactNames:
    """Handles entries such as `"--old"`, `"OLD_USER"`, `"OLD_*"` and `"feature_gates.Old"`."""

    def __init__(self, root: Group, options: Options, index: Names) -> None:
        self.root = root
        self.options = options
        self.index = index
        self.settings = {setting.path: setting for setting in root.settings()}
        self.tables = {table.command: table for table in index.flags.walk()}

    def is_exact(self, old: str) -> bool:
        """Say whether an old name is a flag, a variable, a prefix or a gate, and not a path."""
        is_variable = old.isascii() and old.isidentifier() and old == old.upper()
        if is_variable or old.startswith("-") or old.endswith("*"):
            return True
        return self._gates_around(old) is not None

    def add_all(self) -> None:
        renamed = {old: new for old, new in self.options.renamed.items() if self.is_exact(old)}
        for old, reason in self.options.removed.items():
            if old in renamed:
                raise self._error(f"the old name {old} is both renamed and removed; keep one")
            if self.is_exact(old):
                self._add_removed(old, reason)
        for old, new in renamed.items():
            if not old.endswith("*"):
                self._add_renamed(old, new)
        # These come last, so that a variable that was also renamed is known under each prefix.
        for old, new in renamed.items():
            if old.endswith("*"):
                self._add_prefix(old, new)

    def _error(self, message: str) -> DeclarationError:
        return DeclarationError(f"{self.root.cls.__name__}: {message}")

    def _gates_around(self, path: str) -> Setting | None:
        """Return the setting that holds feature gates, if the path names a gate in it."""
        setting = self.settings.get(path.rpartition(".")[0])
        return setting if setting and setting.kind.always_merges else None

    def _check_source(self, old: str) -> None:
        source = "flag" if old.startswith("-") else "env"
        if source not in self.options.sources:
            raise self._error(f'the old name {old} needs "{source}" among the sources')
        if source == "flag" and not re.fullmatch(_FLAG, old):
            raise self._error(f'the old name {old} is not a flag; write "--name" or "-n"')

    def _add_removed(self, old: str, reason: str) -> None:
        setting = self._gates_around(old)
        if setting:
            self._add_gate(setting, old, "", reason)
            return
        self._check_source(old)
        if old.endswith("*"):
            raise self._error(f"the prefix {old} can only be renamed; list each removed variable")
        binding = Binding("removed", old=old, note=reason)
        if not old.startswith("-"):
            names.add(self.index.variables.bindings, old, binding, "variable")
            return
        flag = fold_flag(old)
        for table in self.tables.values():
            if flag in table.bindings and table.bindings[flag].role != "help":
                raise names.clash(table.bindings[flag], binding, f"flag {old}")
        self.index.flags.bindings[flag] = binding

    def _add_renamed(self, old: str, new: str) -> None:
        setting = self._gates_around(old)
        if setting:
            outer, _, gate = new.rpartition(".")
            if outer != setting.path:
                raise self._error(f"renamed leads from the gate {old} to {new}, which is no gate")
            self._add_gate(setting, old, gate, "")
            return
        self._check_source(old)
        current = self._flag_called(new)
        if old.startswith("-") and current and current.setting and current.role == "negation":
            self._add_old_flag(
                fold_flag(old), Binding("negation", current.setting, old=old, note=new)
            )
            return
        setting = self._setting_called(old, new)
        if old.startswith("-"):
            self._add_flag(old, setting)
        else:
            self._add_variable(old, setting)

    def _flag_called(self, flag: str) -> Binding | None:
        """Return what a flag of today means, in the program or in any of its commands."""
        for table in self.tables.values():
            binding = table.bindings.get(fold_flag(flag))
            if binding and not binding.old:
                return binding
        return None

    def _setting_called(self, old: str, new: str) -> Setting:
        """The new name is a setting's path, or one of its flags or variables."""
        if new in self.settings:
            return self.settings[new]
        for binding in (self.index.variables.bindings.get(new), self._flag_called(new)):
            if binding and binding.setting and not binding.old and binding.role != "negation":
                return binding.setting
        near = nearest(new, self.settings)
        advice = f"did you mean {near}?" if near else "name a current one"
        raise self._error(f"renamed leads from {old} to {new}, which is no setting; {advice}")

    def _add_flag(self, old: str, setting: Setting) -> None:
        if not old.startswith("--"):
            spelled = [(old, names.short_binding(setting))]
        elif setting.has_file:
            spelled = long_flags(setting, fold_flag(old).removesuffix("-file"))
        else:
            spelled = long_flags(setting, fold_flag(old))
        for flag, current in spelled:
            use = _current_name(setting)
            if current.role == "negation":
                if flag in map(fold_flag, setting.off_flags):
                    continue  # The author has kept this one as a flag of today.
                use = _current_negation(setting)
            self._add_old_flag(flag, Binding(current.role, setting, old=old, note=use))

    def _add_old_flag(self, flag: str, binding: Binding) -> None:
        assert binding.field
        table = self.tables[binding.field.command]
        for other in self.tables.values():
            is_in_scope = _is_within(other, table) or _is_within(table, other)
            if is_in_scope and flag in other.bindings and flag != "-h":
                raise names.clash(other.bindings[flag], binding, f"flag {flag}")
        table.bindings[flag] = binding

    def _add_variable(self, old: str, setting: Setting) -> None:
        stem = old.removesuffix("_FILE") if setting.has_file else old
        now = setting.usable_variables  # They are in the same order as the old ones.
        for position, (variable, current) in enumerate(
            with_file_form(setting, stem, names.FILE_VARIABLE_SUFFIX)
        ):
            use = now[position] if now else _current_name(setting)
            binding = Binding(current.role, setting, old=old, note=use)
            names.add(self.index.variables.bindings, variable, binding, "variable")

    def _add_prefix(self, old: str, new: str) -> None:
        self._check_source(old)
        old_prefix, new_prefix = old.removesuffix("*"), new.removesuffix("*")
        index = self.index.variables.bindings
        under_new = {name: index[name] for name in index if name.startswith(new_prefix)}
        if not (new.endswith("*") and under_new) or "*" in old_prefix:
            raise self._error(
                f"renamed leads from the prefix {old} to {new}, which begins no variable; "
                f'write it as "{self.options.env_prefix}*"'
            )
        for name, first in under_new.items():
            old_name = old_prefix + name.removeprefix(new_prefix)
            if old_name in index:
                continue  # A name that has a meaning today keeps it.
            # A variable that several commands share has a binding for each of them.
            current: Binding | None = first
            while current:
                note = current.note if current.old else name
                binding = Binding(current.role, current.field, old=old_name, note=note)
                names.add(index, old_name, binding, "variable")
                current = current.rival

    def _add_gate(self, setting: Setting, old: str, now: str, reason: str) -> None:
        gates = setting.kind.cls._gates
        name = old.rpartition(".")[2]
        if name in gates:
            raise self._error(f"the old gate {old} is still declared; drop the one or the other")
        if old in self.options.renamed and now not in gates:
            raise self._error(f"renamed leads from the gate {old} to {now}, which is no gate")
        known = getattr(setting.kind, "old_gates", {})
        setting.kind = setting.kind.but(old_gates={**known, name: (now, reason)})


def long_flags(setting: Setting, flag: str) -> names.Spelled:
    """Return every long flag of a setting, given its main one."""
    return names.flags_of(setting, flag, Binding("value", setting))


def with_file_form(setting: Setting, name: str, suffix: str) -> names.Spelled:
    """Return an old variable or key. For a secret, add the one that named its file."""
    spelled = [(name, Binding("value", setting))]
    if setting.has_file:
        spelled.append((name + suffix, Binding("file", setting)))
    return spelled


def _current_name(setting: Setting) -> str:
    """Return the setting's flag, or else its variable, its key or its path."""
    if setting.usable_flag:
        return setting.usable_flag
    return [*setting.usable_variables, *setting.usable_keys, setting.path][0]


def _current_negation(setting: Setting) -> str:
    """Return the flag that sets a bool to false, or else whatever sets it at all."""
    if setting.negation:
        return setting.negation
    if setting.off_flags:
        return setting.off_flags[0]
    return f"{setting.flag}=false" if setting.flag else _current_name(setting)


def _is_within(inner: FlagTable, outer: FlagTable) -> bool:
    return inner in outer.walk()
