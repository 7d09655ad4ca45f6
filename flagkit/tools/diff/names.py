"""The rules on names: each flag, variable, key and command must still mean what it meant."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from flagkit.base.text import listing
from flagkit.describe import is_switch
from flagkit.tools.diff.changes import BREAKING, CHANGED, COMPATIBLE, Change, Finding, Typed, code
from flagkit.tools.diff.matching import Matching
from flagkit.tools.diff.release import Field, Spelling
from flagkit.tools.diff.renames import NOT_ACCEPTED

_NOUNS = {"file": "the key ", "command": "the command "}

_Tables = dict[str, list[Spelling]]  # The keys that lead to each section, by its path.


def old_names(matching: Matching) -> Iterator[Change]:
    """Follow every name that the old release accepted, its own old names too."""
    refused: dict[str, list[Spelling]] = {}  # By the path that the change is reported under.
    for spelling in matching.old.spellings:
        if spelling.role == "moved" or _went_with_its_command(matching, spelling):
            continue
        meanings = matching.meanings(spelling)
        path = spelling.old or spelling.path or spelling.name
        if not meanings or (spelling.role == "table" and meanings[0].role in ("value", "file")):
            refused.setdefault(path, []).append(spelling)
        elif spelling.role != "table" and not _means_the_same(matching, spelling, meanings):
            what = _new_meaning(matching, spelling, meanings[0])
            text = f"{_names([spelling])} {what}"
            yield Change(CHANGED, path, text, meanings[0].path, _typed([spelling]), note=what)
        elif spelling.role == "removed" and meanings[0].exact and not spelling.exact:
            text = f"no longer ignores the names that begin with {code(spelling)}"
            yield Change(BREAKING, path, text, typed=_typed([spelling]))
    yield from _refused_names(matching, refused)


def _went_with_its_command(matching: Matching, spelling: Spelling) -> bool:
    """A command that is gone is one change, so the names inside it are not reported."""
    if not matching.has_command_of(spelling):
        return True
    field = matching.old.fields.get(spelling.path)
    if field is None or (field.is_command and spelling.source != "file"):
        return False  # The word of the command itself is what reports that change.
    return not matching.is_reachable(field)


def _new_meaning(matching: Matching, old: Spelling, meaning: Spelling) -> str:
    if meaning.role == "removed":
        return "is now ignored"
    field = matching.new.fields.get(meaning.path)
    if field and {old.role, meaning.role} == {"value", "negation"}:
        if meaning.role == "negation":
            return f"now sets {field.mention()} to false"
        if field.setting and is_switch(field.setting):
            return f"now sets {field.mention()} to true"
    return f"now means {field.mention() if field else code(meaning.role)}"


def _refused_names(matching: Matching, refused: dict[str, list[Spelling]]) -> Iterator[Change]:
    # The key of a section goes with the keys in it, so it needs no line of its own.
    tables: set[tuple[str, ...]] = set()
    for spelling in itertools.chain.from_iterable(refused.values()):
        if spelling.source == "file":
            tables.update(spelling.under[: depth + 1] for depth in range(len(spelling.under)))

    def is_such_a_table(spelling: Spelling) -> bool:
        return spelling.source == "file" and (*spelling.under, spelling.name) in tables

    for path, spellings in refused.items():
        shown = [spelling for spelling in spellings if not is_such_a_table(spelling)]
        if shown:
            text = f"no longer accepts {_names(shown)}"
            new_path = matching.became[path].path if path in matching.became else ""
            yield Change(BREAKING, path, text, new_path, _typed(shown), note=NOT_ACCEPTED)


def _means_the_same(matching: Matching, spelling: Spelling, meanings: list[Spelling]) -> bool:
    new = matching.became.get(spelling.path)
    if new is None and spelling.path:
        return meanings[0].role == "removed"
    new_path = new.path if new else ""
    return any(meaning.role == spelling.role and meaning.path == new_path for meaning in meanings)


def _names(spellings: Iterable[Spelling], joint: str = "or") -> str:
    names = [_NOUNS.get(name.source, "") + code(name) for name in _worth_naming(spellings)]
    return listing(names, joint)


def _typed(spellings: Iterable[Spelling]) -> Typed:
    *others, last = _worth_naming(spellings)
    names = tuple(map(str, others))
    return Typed(names, str(last)) if last.source == "file" else Typed((*names, last.name))


def _worth_naming(spellings: Iterable[Spelling]) -> list[Spelling]:
    """Leave out what goes without saying: the --no-x of a flag, and the _file of a removed key."""
    spellings = list(spellings)
    present = {spelling.name for spelling in spellings}
    has_removed_key = False
    kept = []
    for spelling in spellings:
        name = spelling.name
        if name.startswith("--no-") and "--" + name.removeprefix("--no-") in present:
            continue
        if spelling.source == "file" and spelling.role == "removed":
            if has_removed_key:
                continue
            has_removed_key = True
        kept.append(spelling)
    return kept


def new_names(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    """Report the names of a field that kept its path. `renames` reports the other fields."""
    if old.is_plain_section or old.path != new.path:
        return
    meanings = matching.meanings_of_field(old)
    added = [spelling for spelling in new.spellings if spelling not in meanings]
    if added:
        yield Finding(COMPATIBLE, f"now accepts {_names(added, 'and')}")
    renamed = [meaning for meaning in meanings if meaning.old and meaning.path == new.path]
    if renamed:
        yield Finding(COMPATIBLE, f"still accepts {_names(renamed, 'and')}, with a warning")


def nulls_for_sections(matching: Matching) -> Iterator[Change]:
    """A null for a section resets what earlier files set inside it.

    So if a field leaves a section, or enters one, other nulls reset it than before.
    """
    old_tables, new_tables = _tables_by_section(matching)
    affected: dict[tuple[Spelling, str], list[Field]] = {}
    for old, new in matching.pairs():
        has_key = any(spelling.source == "file" for spelling in old.spellings)
        if not has_key or not (old.setting or old.is_switched):
            continue
        before, after = _tables_around(old, old_tables), _tables_around(new, new_tables)
        for table in sorted(before ^ after, key=str):
            if table in after:
                affected.setdefault((table, "now"), []).append(old)
            elif not _is_still_written_in(matching, old, table):
                affected.setdefault((table, "no longer"), []).append(old)

    for (table, how), fields in affected.items():
        what = fields[0].mention()
        if len(fields) > 1:
            what += f" and {len(fields) - 1} more"
        text = f"{code('null')} for it, in a later file, {how} resets {what}"
        yield Change(CHANGED, table.old or table.path, text, typed=_typed([table]))


def _tables_by_section(matching: Matching) -> tuple[_Tables, _Tables]:
    """Group the old keys of tables by the section that they meant, and by the one they mean now."""
    before: _Tables = {}
    after: _Tables = {}
    for table in matching.old.spellings:
        if table.source != "file" or table.role != "table":
            continue
        meanings = matching.meanings(table)
        if meanings:  # A key that is now refused is a change of its own.
            before.setdefault(table.path, []).append(table)
            after.setdefault(meanings[0].path, []).append(table)
    return before, after


def _tables_around(field: Field, tables: _Tables) -> set[Spelling]:
    """Return the keys for which a null resets this field."""
    found: set[Spelling] = set()
    for section in [*field.around, field]:
        found.update(tables.get(section.path, []))
    return found


def _is_still_written_in(matching: Matching, old: Field, table: Spelling) -> bool:
    """A null also resets what a file gave under an old path inside its table."""
    if not old.setting:
        return False
    meanings = []
    for spelling in old.spellings:
        if spelling.source != "flag":
            meanings += matching.meanings(spelling)
    prefix = (table.old or table.path) + "."
    return all(meaning.old.startswith(prefix) for meaning in meanings)
