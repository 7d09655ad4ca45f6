"""Describes what a program still accepts of its earlier releases."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

from flagkit.model import Binding, Bindings, NameTable, Program, fold_key
from flagkit.model.fields import KeyStyle, key_word

if TYPE_CHECKING:
    from flagkit.describe.info import OldNameInfo, OldSpellingInfo


def renamed(program: Program) -> list[OldNameInfo]:
    """Return a row for each old path, unless the field that it leads to is hidden."""
    rows: dict[str, OldNameInfo] = {}
    for old, new in program.options.renamed.items():
        rows[old] = {"path": old, "names": [], "note": new}
    for table in [*program.flags.walk(), program.variables]:
        for name, binding in table.bindings.items():
            if not (binding.old and binding.field and binding.role in ("value", "file")):
                continue
            if binding.old in (name, name.removesuffix("_FILE")):
                continue  # The author gave this exact name, so it is the row's path already.
            if binding.old not in rows:
                rows[binding.old] = {"path": binding.old, "names": [], "note": binding.field.path}
            rows[binding.old]["names"].append(name)
    hidden = {field.path for field in program.root.walk() if field.hidden}
    return [row for row in rows.values() if row["note"] not in hidden]


def removed(program: Program) -> list[OldNameInfo]:
    """Return a row for each removed path, with the flags and variables that it had."""
    flag_stems: dict[str, Binding | None] = {}
    for table in program.flags.walk():
        flag_stems.update(table.old_stems)
    names: dict[str | None, list[str]] = {}
    for stem, binding in [*flag_stems.items(), *program.variables.old_stems.items()]:
        is_negation = stem.startswith("--no-") and "--" + stem.removeprefix("--no-") in flag_stems
        if binding and not is_negation:
            names.setdefault(binding.old, []).append(stem)
    reasons = program.options.removed.items()
    return [{"path": old, "names": names.get(old, []), "note": why} for old, why in reasons]


def spellings(program: Program) -> list[OldSpellingInfo]:
    """Return every old name, those of hidden settings too."""
    found = list(_in_table(program.variables, "env", []))
    for table in program.flags.walk():
        under = table.command.path.split(".") if table.command else []
        found += _in_table(table, "flag", under)
        for word, inner in table.commands.items():
            if inner.command and word != inner.command.name:
                old = ".".join([*under, word])
                binding = Binding("table", inner.command, old=old, note=inner.command.name)
                found.append(_spelling("command", under, word, binding))
    if program.root.naming.reads_keys:
        found += _in_keys(program.keys, [], program.root.naming.key_style)
    return found


def _in_table(table: NameTable, source: str, under: list[str]) -> Iterator[OldSpellingInfo]:
    for name, first in table.bindings.items():
        binding: Binding | None = first
        while binding:
            if binding.old and binding.role not in ("removed", "refused"):
                yield _spelling(source, under, name, binding)
            elif binding.role == "removed" and name not in table.old_stems:
                yield {**_spelling(source, under, name, binding), "exact": True}
            binding = binding.rival
    for stem, binding in table.old_stems.items():
        yield _spelling(source, under, stem, binding)


def _in_keys(keys: Bindings, under: list[str], style: KeyStyle) -> Iterator[OldSpellingInfo]:
    for folded, binding in keys.items():
        if not (binding.old or binding.keys):
            continue
        key = _unfolded_key(folded, binding, style)
        if binding.old:
            yield _spelling("file", under, key, binding)
        if binding.keys:
            yield from _in_keys(binding.keys, [*under, key], style)


def _unfolded_key(folded: str, binding: Binding, style: KeyStyle) -> str:
    """Keys are indexed in their folded form. Return the spelling that a file would have."""
    words = []
    if binding.old:
        words.append(key_word(binding.old.rpartition(".")[2], style))
    if binding.field and binding.field.key:
        words.append(binding.field.key)
    file_words = [word + key_word("_file", style) for word in words]
    for word in words + file_words:
        if fold_key(word) == folded:
            return word
    return folded


def _spelling(
    source: Any, under: Sequence[str], name: str, binding: Binding | None
) -> OldSpellingInfo:
    """A name has no binding if it begins like a removed one, but was only moved."""
    info: OldSpellingInfo = {
        "source": source,
        "under": list(under),
        "name": name,
        "role": "moved",
        "path": "",
        "old": "",
        "note": "",
    }
    if binding:
        info["role"] = cast(Any, binding.role)
        info["path"] = binding.field.path if binding.field else ""
        info["old"] = binding.old or ""
        info["note"] = binding.note
    return info
