"""Describes what a program still accepts of its earlier releases."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from flagkit.model import Binding, Bindings, NameTable, Program, fold_key
from flagkit.model.fields import KeyStyle, key_word

if TYPE_CHECKING:
    from flagkit.describe.info import OldNameInfo, OldSpellingInfo


def renamed(program: Program) -> list[OldNameInfo]:
    if not program.options.renamed:
        return []
    rows: dict[str, OldNameInfo] = {
        old: {"path": old, "names": [], "note": new} for old, new in program.options.renamed.items()
    }
    tables = (*program.flags.walk(), program.variables)
    for name, binding in (item for table in tables for item in table.bindings.items()):
        is_exact = binding.old in (name, name.removesuffix("_FILE"))  # The row names it already.
        if binding.old and binding.field and binding.role in ("value", "file") and not is_exact:
            row: OldNameInfo = {"path": binding.old, "names": [], "note": binding.field.path}
            rows.setdefault(binding.old, row)["names"].append(name)
    hidden = {field.path for field in program.root.walk() if field.hidden}
    return [row for row in rows.values() if row["note"] not in hidden]


def removed(program: Program) -> list[OldNameInfo]:
    flag_stems = {s: b for table in program.flags.walk() for s, b in table.old_stems.items()}
    names: dict[str | None, list[str]] = {}
    for stem, binding in (*flag_stems.items(), *program.variables.old_stems.items()):
        is_negation = stem.startswith("--no-") and "--" + stem[5:] in flag_stems
        if binding and not is_negation:
            names.setdefault(binding.old, []).append(stem)
    reasons = program.options.removed.items()
    return [{"path": old, "names": names.get(old, []), "note": why} for old, why in reasons]


def spellings(program: Program) -> list[OldSpellingInfo]:
    """Return every old name, those of hidden settings too."""
    if not (program.options.renamed or program.options.removed):
        return []
    found = list(_in_table(program.variables, "env", []))
    for table in program.flags.walk():
        under = table.command.path.split(".") if table.command else []
        found += _in_table(table, "flag", under)
        for word, inner in table.commands.items():
            if inner.command and word != inner.command.name:
                old = ".".join([*under, word])
                binding = Binding("table", inner.command, old=old, note=inner.command.name)
                found.append(_spelling("command", under, word, binding))
    if "file" in program.options.sources:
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
        # Keys are indexed in their folded form. Find the spelling that gives it.
        words = [key_word((binding.old or "").rpartition(".")[2], style)]
        words += [binding.field.key] if binding.field and binding.field.key else []
        words = [*words, *(word + key_word("_file", style) for word in words)]
        key = next((w for w in words[not binding.old :] if fold_key(w) == folded), folded)
        if binding.old:
            yield _spelling("file", under, key, binding)
        yield from _in_keys(binding.keys or {}, [*under, key], style)


def _spelling(
    source: Any, under: Sequence[str], name: str, binding: Binding | None
) -> OldSpellingInfo:
    role: Any = binding.role if binding else "moved"
    return {
        "source": source,
        "under": list(under),
        "name": name,
        "role": role,
        "path": binding.field.path if binding and binding.field else "",
        "old": (binding and binding.old) or "",
        "note": binding.note if binding else "",
    }
