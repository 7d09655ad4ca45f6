"""Reports what was renamed, with one line for a whole section, and suggests `renamed` entries."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

import attrs

from flagkit.base.text import listing, nearest
from flagkit.describe.info import SectionInfo
from flagkit.tools.diff.changes import BREAKING, COMPATIBLE, Change, Typed, code, mention
from flagkit.tools.diff.matching import Matching
from flagkit.tools.diff.release import Field, Release
from flagkit.tools.diff.type_facts import identities

NOT_ACCEPTED = "no longer accepted"
_STILL_WORK = "the old names work, with a warning"
_NEAR_MISS = 0.8  # Two names are alike if they are at least this similar, from 0 to 1.
_MOST_CANDIDATES = 50  # To look for a near miss among more would take too long.

Pair = tuple[Field, Field]  # An old field and a new one.
# The settings in a section, each known by the rest of its path and by its type.
_Contents = dict[tuple[str, ...], Field]


def with_renames(matching: Matching, changes: list[Change]) -> list[Change]:
    """Return the changes, with what there is to say about renamed fields."""
    if not matching.old.is_object:  # The fields of an object cannot be renamed.
        changes = _with_suggestions(matching, _with_lost_sections_joined(matching, changes))
    return [*_renamed(matching), *changes]


# Fields whose old names still work


def _renamed(matching: Matching) -> list[Change]:
    changes = []
    by_section: dict[Pair, list[Pair]] = {}
    for old, new in matching.pairs():
        if old.is_plain_section or old.path == new.path:
            continue
        if not any(meaning.old for meaning in matching.meanings_of_field(old)):
            text = f"is now {code(new.path)} in the class"
            changes.append(Change(COMPATIBLE, old.path, text, new.path, note=""))
        else:
            by_section.setdefault(_outermost_renamed(matching, old, new), []).append((old, new))

    for (old, new), pairs in by_section.items():
        if len(pairs) == 1 and not old.is_command:
            old, new = pairs[0]
        if old.is_plain_section:
            before, after = _typed_for_pairs(matching, pairs)
            caveat = _caveat(old, len(pairs))
        else:
            before, after = old.typed(), new.typed()
            caveat = ""
        text = f"renamed to {mention(new.path, after)}; {_STILL_WORK}"
        note = text + caveat
        changes.append(Change(COMPATIBLE, old.path, text, new.path, before, note))
    return changes


def _outermost_renamed(matching: Matching, old: Field, new: Field) -> Pair:
    """Return the sections in which the field has kept its place, or else the field itself."""
    for outer in old.around:
        now = matching.became.get(outer.path)
        if now and now.path + old.path.removeprefix(outer.path) == new.path:
            return outer, now
    return old, new


def _typed_for_pairs(matching: Matching, pairs: list[Pair]) -> tuple[Typed, Typed]:
    before = _typed_for_all([old for old, _ in pairs], matching.old)
    after = _typed_for_all([new for _, new in pairs], matching.new)
    return before, after


def _typed_for_all(settings: Sequence[Field], release: Release) -> Typed:
    """Return the names of many settings in short, such as `--db-*`, `APP_DB_*` and `db.*`."""
    flags, variables, keys = [], [], []
    for setting in settings:
        for spelling in setting.spellings:
            if spelling.role == "negation":
                continue
            if spelling.source == "flag" and spelling.name.startswith("--"):
                flags.append(spelling.name)
            elif spelling.source == "env":
                variables.append(spelling.name)
            elif spelling.source == "file":
                keys.append(str(spelling))
    names = [
        *_shortened(flags, "-", "--"),
        *_shortened(variables, "_", release.program["env_prefix"]),
        *_shortened(keys, ".", ""),
    ]
    return Typed(tuple(names))


def _caveat(old: Field, renamed: int) -> str:
    """A name such as `--db-*` must not mislead where only some of the settings were renamed."""
    assert old.section
    if renamed < _count_settings(old.section):
        return ". Some of its settings have lines of their own"
    return ""


def _count_settings(section: SectionInfo) -> int:
    return len(section["settings"]) + sum(map(_count_settings, section["sections"]))


def _shortened(names: list[str], separator: str, usual_prefix: str) -> list[str]:
    """Return one pattern for the names, if they share more than what every name starts with."""
    stem = ""
    leading_parts = [name.split(separator)[:-1] for name in names]
    for parts in zip(*leading_parts, strict=False):
        if len(set(parts)) > 1:
            break
        stem += parts[0] + separator
    return [stem + "*"] if len(names) > 1 and len(stem) > len(usual_prefix) else names


# Fields whose old names are refused


def _with_lost_sections_joined(matching: Matching, changes: list[Change]) -> list[Change]:
    """If a removed section resembles a new one, report one change for all their settings."""
    lost = {change.path for change in changes if change.note == NOT_ACCEPTED}
    joined = []
    covered_old: set[str] = set()
    covered_new: set[str] = set()
    for old, new, pairs in _similar_sections(matching):
        pairs = [(first, second) for first, second in pairs if first.path in lost]
        if len(pairs) < 2:
            continue
        before, after = _typed_for_pairs(matching, pairs)
        names = listing(map(code, before.all() or [old.path]))
        text = f"no longer accepts {names}{_advice(old, new)}"
        note = f"{NOT_ACCEPTED}; the same settings are now {mention(new.path, after)}"
        note += _caveat(old, len(pairs))
        joined.append(Change(BREAKING, old.path, text, new.path, before, note))
        for first, second in pairs:
            covered_old.add(first.path)
            if first.info["default"] == second.info["default"]:
                covered_new.add(second.path)

    def is_covered(change: Change) -> bool:
        if change.note == NOT_ACCEPTED:
            return change.path in covered_old
        return change.path in covered_new and change.text.startswith("added")

    return [*joined, *(change for change in changes if not is_covered(change))]


def _similar_sections(matching: Matching) -> list[tuple[Field, Field, list[Pair]]]:
    """Pair each removed section with the new one that has most of its settings."""
    gone = _contents(matching.gone(), matching.new)
    added = _contents(matching.added(), matching.old)
    holders: dict[tuple[str, ...], list[Field]] = {}
    for section, settings in added.items():
        for signature in settings:
            holders.setdefault(signature, []).append(section)

    found = []
    taken: set[Field] = set()
    for old, settings in gone.items():
        votes: Counter[Field] = Counter()
        for signature in settings:
            votes.update(holders.get(signature, [])[:_MOST_CANDIDATES])
        most = max(votes.values(), default=0)
        best = [new for new, count in votes.items() if count == most]
        if len(best) > 1:
            best = [new for new in best if _is_named_alike(old, new)]
        if len(best) != 1 or taken.intersection([*best, *old.around]):
            continue
        new = best[0]
        # They must share more than half of the settings of each.
        if most > max(len(settings), len(added[new])) / 2:
            taken |= {old, new}
            pairs = [(settings[key], added[new][key]) for key in settings if key in added[new]]
            found.append((old, new, pairs))
    return found


def _contents(fields: Iterable[Field], other: Release) -> dict[Field, _Contents]:
    """Group settings by each section around them that the other release lacks."""
    sections: dict[Field, _Contents] = {}
    for field in fields:
        for outer in field.around:
            if field.setting and outer.is_plain_section and outer.path not in other.fields:
                signature = (field.path.removeprefix(outer.path), *_type_of(field))
                sections.setdefault(outer, {})[signature] = field
    return sections


def _with_suggestions(matching: Matching, changes: list[Change]) -> list[Change]:
    advice = _suggestions(matching)
    advised = []
    for change in changes:
        if change.note == NOT_ACCEPTED and change.path in advice:
            advised.append(attrs.evolve(change, text=change.text + advice[change.path]))
        else:
            advised.append(change)
    return advised


def _suggestions(matching: Matching) -> dict[str, str]:
    """Suggest a `renamed` entry where a removed field has the name of a new one, or nearly.

    A wrong entry would hand an operator's value to another setting, so the same type is not
    enough. The result has the advice for each old path.
    """
    by_name: dict[tuple[str, ...], list[Field]] = {}
    by_type: dict[tuple[str, ...], list[Field]] = {}
    for new in matching.added():
        if not new.is_plain_section:
            by_name.setdefault((new.name, *_type_of(new)), []).append(new)
            by_type.setdefault(_type_of(new), []).append(new)

    predecessors: dict[Field, list[Field]] = {}
    for old in matching.gone():
        found = by_name.get((old.name, *_type_of(old)), [])
        same_type = by_type.get(_type_of(old), [])
        if not found and len(same_type) <= _MOST_CANDIDATES:
            found = [new for new in same_type if _is_named_alike(old, new)]
        if len(found) == 1 and not old.is_plain_section:
            predecessors.setdefault(found[0], []).append(old)

    advice = {}
    for new, candidates in predecessors.items():
        if len(candidates) == 1:
            advice[candidates[0].path] = _advice(candidates[0], new)
    return advice


def _is_named_alike(old: Field, new: Field) -> bool:
    return old.name == new.name or nearest(old.name, [new.name], _NEAR_MISS) is not None


def _type_of(field: Field) -> tuple[str, ...]:
    return identities(field.setting["type"]) if field.setting else ("command",)


def _advice(old: Field, new: Field) -> str:
    entry = f'renamed={{"{old.path}": "{new.path}"}}'
    return f"; if it was renamed, add {code(entry)}"
