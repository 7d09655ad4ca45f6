"""Adds the names of renamed and removed settings to a program's indexes."""

from __future__ import annotations

from collections.abc import Mapping

from flagkit.base.problems import DeclarationError
from flagkit.base.text import nearest
from flagkit.declare import names
from flagkit.model.fields import Binding, Program, Section, Setting, fold_key

Fields = dict[str, Setting | Section]


def add_old_names(model: Program, renamed: Mapping[str, str], removed: Mapping[str, str]) -> None:
    model.renamed, model.removed = dict(renamed), dict(removed)
    fields = {field.path: field for field in model.root.walk()}
    for old in (*renamed, *removed):
        _check_old(model, old, fields)
    for old, reason in removed.items():
        name = Binding("removed", keys={}, old=old, note=reason)
        _add_stems(model, _old_words(old, fields), name)
        table, key = _old_table(model, old, fields)
        for spelling in (key, key + "file"):  # it may have been a secret
            known = table.setdefault(fold_key(spelling), name)
            if known.old and known.role == "table":  # the way to a longer path
                table[fold_key(spelling)] = Binding("removed", None, known.keys, old, reason)
    for old, new in renamed.items():
        if new not in fields:
            near = nearest(new, fields)
            raise DeclarationError(
                f"{model.root.cls.__name__}: renamed leads from {old} to {new}, which is no "
                f"setting or section; {f'did you mean {near}?' if near else 'name a current one'}"
            )
        _add_renamed(model, old, fields[new], fields)


def _check_old(model: Program, old: str, fields: Fields) -> None:
    parts = old.split(".")
    outer = (fields.get(".".join(parts[:end])) for end in range(1, len(parts)))
    if old in model.renamed and old in model.removed:
        fault = "is both renamed and removed; keep one"
    elif old in fields or any(isinstance(field, Setting) for field in outer):
        fault = "is, or is inside, a field that is still declared; drop the one or the other"
    elif not all(part.replace("-", "_").isidentifier() for part in parts):
        fault = "is not a path; write it as section.setting"
    else:
        return
    raise DeclarationError(f"{model.root.cls.__name__}: the old path {old} {fault}")


def _add_renamed(model: Program, old: str, target: Setting | Section, fields: Fields) -> None:
    words = _old_words(old, fields)
    inner = list(target.walk()) if isinstance(target, Section) else []
    if inner:
        _add_stems(model, words, None)  # a typo under it is unknown, even in a removed section
    for field in [target, *inner]:
        path = old + field.path[len(target.path) :]
        if max(_matches(path, [*model.renamed, *model.removed]), key=len) != old:
            continue
        if field.key:
            _add_key(model, path, field, field.key if field is not target else None, fields)
        if isinstance(field, Section):
            continue
        own = (*words, *field.words[len(target.words) :])
        if field.flag:
            before = names.flags_of(field, names.flag_for(own))
            _add_all(model.flags, "flag", path, before, names.flags_of(field, field.flag))
        if field.variable:
            before = names.variables_of(field, names.variable_for(model.env_prefix, own))
            now = names.variables_of(field, field.variable)
            _add_all(model.variables, "variable", path, before, now)


def _matches(path: str, olds: list[str]) -> list[str]:
    return [old for old in olds if f"{path}.".startswith(f"{old}.")]


def _add_all(
    index: dict[str, Binding],
    what: str,
    path: str,
    before: names.Spelled,
    now: names.Spelled,
) -> None:
    for (old, name), (new, _) in zip(before, now, strict=True):
        if old not in index or index[old].field is not name.field:  # a move may keep a spelling
            names.add_all(index, [(old, Binding(name.role, name.field, old=path, note=new))], what)


def _add_key(
    model: Program, path: str, field: Setting | Section, key: str | None, fields: Fields
) -> None:
    table, last = _old_table(model, path, fields)
    if isinstance(field, Section):
        name = table.setdefault(fold_key(last), Binding("table", keys={}, old=path))
        if name.old:
            name.role, name.field, name.note = "table", field, field.full_key or ""
        return
    now = [(spelling, Binding("value")) for spelling in field.usable_keys]
    _add_all(table, "key", path, names.keys_of(field, key or last), now)


def _old_words(path: str, fields: Fields) -> tuple[str, ...]:
    """Sections that are still there spell their part of an old name as they do today."""
    outer, _, last = path.rpartition(".")
    if path in fields:
        return fields[path].words
    return (*_old_words(outer, fields), last) if outer else (last,)


def _old_table(model: Program, path: str, fields: Fields) -> tuple[dict[str, Binding], str]:
    """The table that held an old path's last key, and that key."""
    outer, _, last = path.rpartition(".")
    section = fields.get(outer, None if outer else model.root)
    if isinstance(section, Section):
        return section.keys, last
    table, key = _old_table(model, outer, fields)
    name = table.setdefault(fold_key(key), Binding("table", keys={}, old=outer))
    if name.keys is None:
        raise DeclarationError(f"the old path {path} lies inside {outer}, which is one setting")
    return name.keys, last


def _add_stems(model: Program, words: tuple[str, ...], name: Binding | None) -> None:
    flag = names.flag_for(words)
    variable = names.variable_for(model.env_prefix, words)
    model.old_flag_stems[flag] = model.old_flag_stems["--no-" + flag[2:]] = name
    model.old_variable_stems[variable] = name
    if name:
        for spelling in (flag, "--no-" + flag[2:]):
            model.flags.setdefault(spelling, name)
        model.variables.setdefault(variable, name)
