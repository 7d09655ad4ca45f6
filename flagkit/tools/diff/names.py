"""The rules on names: each flag, variable, key and command must still mean what it meant."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from flagkit.base.text import listing
from flagkit.tools.diff.changes import BREAKING, CHANGED, COMPATIBLE, Change, Finding, Typed, code
from flagkit.tools.diff.matching import Matching
from flagkit.tools.diff.release import Field, Spelling
from flagkit.tools.diff.renames import NOT_ACCEPTED

_NOUNS = {"file": "the key ", "command": "the command "}


def old_names(matching: Matching) -> Iterator[Change]:
    """Follow every name that the old release accepted, its own old names too."""
    lost: dict[str, list[Spelling]] = {}
    for spelling in (s for s in matching.old.spellings if s.role != "moved"):
        field = matching.old.fields.get(spelling.path)
        meanings = matching.meanings(spelling)
        is_inside = field and (field.word is None or spelling.source == "file")
        if meanings is None or (field and is_inside and not matching.is_reachable(field)):
            continue  # Its whole command is gone, which is one change.
        path = spelling.old or spelling.path or spelling.name
        if not meanings or (spelling.role == "table" and meanings[0].role in ("value", "file")):
            lost.setdefault(path, []).append(spelling)
        elif spelling.role != "table" and not _means_the_same(matching, spelling, meanings):
            now = meanings[0]
            new = matching.new.fields.get(now.path)
            what = f"now means {new.mention() if new else code(now.role)}"
            if now.role == "removed":
                what = "is now ignored"
            yield Change(
                CHANGED, path, f"{_names([spelling])} {what}", now.path, _typed([spelling]), what
            )
        elif spelling.role == "removed" and meanings[0].exact and not spelling.exact:
            text = f"no longer ignores the names that begin with {code(spelling)}"
            yield Change(BREAKING, path, text, typed=_typed([spelling]))

    tables = {
        s.under[:end]
        for ss in lost.values()
        for s in ss
        for end in range(1, len(s.under) + 1)
        if s.source == "file"
    }
    for path, spellings in lost.items():
        # The key of a section goes with the keys in it, so it needs no line of its own.
        if shown := [
            s for s in spellings if s.source != "file" or (*s.under, s.name) not in tables
        ]:
            text = f"no longer accepts {_names(shown)}"
            new = matching.became.get(path)
            yield Change(BREAKING, path, text, new.path if new else "", _typed(shown), NOT_ACCEPTED)


def _means_the_same(matching: Matching, spelling: Spelling, meanings: list[Spelling]) -> bool:
    new = matching.became.get(spelling.path)
    if new is None and spelling.path:
        return meanings[0].role == "removed"
    return any((m.role, m.path) == (spelling.role, new.path if new else "") for m in meanings)


def _names(spellings: Iterable[Spelling], joint: str = "or") -> str:
    return listing((_NOUNS.get(s.source, "") + code(s) for s in _worth_naming(spellings)), joint)


def _typed(spellings: Iterable[Spelling]) -> Typed:
    *others, last = _worth_naming(spellings)
    names = tuple(map(str, others))
    return Typed(names, str(last)) if last.source == "file" else Typed((*names, last.name))


def _worth_naming(spellings: Iterable[Spelling]) -> list[Spelling]:
    """Leave out what goes without saying: the --no-x of a flag, and the _file of a removed key."""
    spellings = list(spellings)
    present = {spelling.name for spelling in spellings}
    has_key = [s for s in spellings if s.source == "file" and s.role == "removed"][:1]
    return [
        s
        for s in spellings
        if not (s.name.startswith("--no-") and "--" + s.name[5:] in present)
        and not (s.source == "file" and s.role == "removed" and s not in has_key)
    ]


def new_names(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    """Report the names of a field that kept its path. `renames` reports the other fields."""
    if old.is_plain_section or old.path != new.path:
        return
    meanings = matching.meanings_of_field(old)
    added = [spelling for spelling in new.spellings if spelling not in meanings]
    if added:
        yield Finding(COMPATIBLE, f"now accepts {_names(added, 'and')}")
    if renamed := [meaning for meaning in meanings if meaning.old and meaning.path == new.path]:
        yield Finding(COMPATIBLE, f"still accepts {_names(renamed, 'and')}, with a warning")


def _is_still_written_in(matching: Matching, old: Field, table: Spelling) -> bool:
    """A null also takes back what a file gave under an old path inside its table."""
    inside = (table.old or table.path) + "."
    in_files = [spelling for spelling in old.spellings if spelling.source != "flag"]
    meanings = [meaning for name in in_files for meaning in matching.meanings(name) or ()]
    return bool(old.setting) and all(meaning.old.startswith(inside) for meaning in meanings)


def nulls_for_sections(matching: Matching) -> Iterator[Change]:
    """A null for a section takes back what earlier files set inside it.

    So a field that leaves a section, or enters one, answers to other nulls than before.
    """
    tables = [s for s in matching.old.spellings if (s.source, s.role) == ("file", "table")]
    by_old_section: dict[str, list[Spelling]] = {}
    by_new_section: dict[str, list[Spelling]] = {}
    for table in tables:
        # A key that is now refused is a change of its own.
        for meaning in (matching.meanings(table) or [])[:1]:
            by_old_section.setdefault(table.path, []).append(table)
            by_new_section.setdefault(meaning.path, []).append(table)

    affected: dict[tuple[Spelling, str], list[Field]] = {}
    for old, new in matching.pairs():
        if not (old.spellings and old.spellings[-1].source == "file"):
            continue
        if old.setting or old.is_switched:
            before = {table for f in (*old.around, old) for table in by_old_section.get(f.path, [])}
            after = {table for f in (*new.around, new) for table in by_new_section.get(f.path, [])}
            for table in sorted(before ^ after, key=str):
                if table in before and _is_still_written_in(matching, old, table):
                    continue
                how = "no longer" if table in before else "now"
                affected.setdefault((table, how), []).append(old)

    for (table, how), fields in affected.items():
        what = fields[0].mention()
        if len(fields) > 1:
            what += f" and {len(fields) - 1} more"
        text = f"{code('null')} for it, in a later file, {how} resets {what}"
        yield Change(CHANGED, table.old or table.path, text, typed=_typed([table]))
