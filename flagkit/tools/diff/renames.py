"""Reports what was renamed, with one line for a whole section, and suggests `renamed` entries."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

import attrs

from flagkit.base.text import listing, nearest
from flagkit.tools.diff.changes import BREAKING, COMPATIBLE, Change, Typed, code, mention
from flagkit.tools.diff.matching import Matching
from flagkit.tools.diff.release import Field, Release
from flagkit.tools.diff.types import identities

NOT_ACCEPTED = "no longer accepted"
_STILL_WORK = "the old names work, with a warning"
_NEAR_MISS = 0.8
_MOST_CANDIDATES = 50  # To look for a near miss among more would take too long.

Pair = tuple[Field, Field]


def with_renames(matching: Matching, changes: list[Change]) -> list[Change]:
    """Return the changes, with what there is to say about renamed fields."""
    if matching.old.group is matching.old.program:  # The fields of an object cannot be renamed.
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
        if len(pairs) == 1 and old.word is None:
            old, new = pairs[0]
        before, after = old.typed(), new.typed()
        if old.is_plain_section:
            before = _typed_for_all([first for first, _ in pairs], matching.old)
            after = _typed_for_all([second for _, second in pairs], matching.new)
        text = f"renamed to {mention(new.path, after)}; {_STILL_WORK}"
        note = text + _exceptions(old, len(pairs)) if old.is_plain_section else text
        changes.append(Change(COMPATIBLE, old.path, text, new.path, before, note))
    return changes


def _outermost_renamed(matching: Matching, old: Field, new: Field) -> Pair:
    """Return the sections in which the field has kept its place, or else the field itself."""
    for outer in old.around:
        now = matching.became.get(outer.path)
        if now and now.path + old.path.removeprefix(outer.path) == new.path:
            return outer, now
    return old, new


def _typed_for_all(settings: Sequence[Field], release: Release) -> Typed:
    """Return the names of many settings in short, such as `--db-*`, `APP_DB_*` and `db.*`."""
    spellings = [s for field in settings for s in field.spellings if s.role != "negation"]
    flags = [s.name for s in spellings if s.source == "flag" and s.name.startswith("--")]
    variables = [s.name for s in spellings if s.source == "env"]
    keys = [str(s) for s in spellings if s.source == "file"]
    names = [
        *_shortened(flags, "-", "--"),
        *_shortened(variables, "_", release.program["env_prefix"]),
        *_shortened(keys, ".", ""),
    ]
    return Typed(tuple(names))


def _exceptions(old: Field, renamed: int) -> str:
    """A name such as `--db-*` must not mislead where some settings went another way."""
    assert old.section
    count, sections = 0, [old.section]
    while sections:
        section = sections.pop()
        count += len(section["settings"])
        sections += section["sections"]
    return ". Some of its settings have lines of their own" if renamed < count else ""


def _shortened(names: list[str], separator: str, start_of_all: str) -> list[str]:
    stem = ""
    for parts in zip(*(name.split(separator)[:-1] for name in names), strict=False):
        if len(set(parts)) > 1:
            break
        stem += parts[0] + separator
    return [stem + "*"] if len(names) > 1 and len(stem) > len(start_of_all) else names


# Fields whose old names are refused


def _with_lost_sections_joined(matching: Matching, changes: list[Change]) -> list[Change]:
    """Where a section went and a like one came, one line stands for all the settings in both."""
    lost = {change.path for change in changes if change.note == NOT_ACCEPTED}
    joined = []
    covered_old: set[str] = set()
    covered_new: set[str] = set()
    for old, new, pairs in _like_sections(matching):
        pairs = [(first, second) for first, second in pairs if first.path in lost]
        if len(pairs) < 2:
            continue
        before = _typed_for_all([first for first, _ in pairs], matching.old)
        after = _typed_for_all([second for _, second in pairs], matching.new)
        names = listing(map(code, before.all() or [old.path]))
        text = f"no longer accepts {names}{_advice(old, new)}"
        note = f"{NOT_ACCEPTED}; the same settings are now {mention(new.path, after)}"
        note += _exceptions(old, len(pairs))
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


def _like_sections(matching: Matching) -> list[tuple[Field, Field, list[Pair]]]:
    """Pair each section that went with the new one that has most of its settings."""
    gone = _contents(matching.gone(), matching.new)
    added = _contents(matching.added(), matching.old)
    holders: dict[tuple[str, ...], list[Field]] = {}
    for section, settings in added.items():
        for likeness in settings:
            holders.setdefault(likeness, []).append(section)

    found = []
    taken: set[Field] = set()
    for old, settings in gone.items():
        votes = Counter(
            new for likeness in settings for new in holders.get(likeness, [])[:_MOST_CANDIDATES]
        )
        most = max(votes.values(), default=0)
        best = [new for new, count in votes.items() if count == most]
        if len(best) > 1:
            best = [new for new in best if _is_named_alike(old, new)]
        if len(best) != 1 or taken.intersection([*best, *old.around]):
            continue
        new = best[0]
        if 2 * most > max(len(settings), len(added[new])):
            taken |= {old, new}
            pairs = [(settings[key], added[new][key]) for key in settings if key in added[new]]
            found.append((old, new, pairs))
    return found


def _contents(fields: Iterable[Field], other: Release) -> dict[Field, dict[tuple[str, ...], Field]]:
    """Group settings by each section around them that the other release lacks.

    Within a section, a setting is known by the rest of its path and by its type.
    """
    sections: dict[Field, dict[tuple[str, ...], Field]] = {}
    for field in fields:
        for outer in field.around:
            if field.setting and outer.is_plain_section and outer.path not in other.fields:
                likeness = (field.path.removeprefix(outer.path), *_type_of(field))
                sections.setdefault(outer, {})[likeness] = field
    return sections


def _with_suggestions(matching: Matching, changes: list[Change]) -> list[Change]:
    """Suggest a `renamed` entry where a removed field has the name of a new one, or nearly.

    A wrong entry would hand an operator's value to another setting, so a like type is not enough.
    """
    by_name: dict[tuple[str, ...], list[Field]] = {}
    by_type: dict[tuple[str, ...], list[Field]] = {}
    for new in matching.added():
        if not new.is_plain_section:
            by_name.setdefault((new.name, *_type_of(new)), []).append(new)
            by_type.setdefault(_type_of(new), []).append(new)

    successors: dict[Field, list[Field]] = {}
    for old in matching.gone():
        found = by_name.get((old.name, *_type_of(old)), [])
        same_type = by_type.get(_type_of(old), [])
        if not found and len(same_type) <= _MOST_CANDIDATES:
            found = [new for new in same_type if _is_named_alike(old, new)]
        if len(found) == 1 and not old.is_plain_section:
            successors.setdefault(found[0], []).append(old)
    advice = {
        olds[0].path: _advice(olds[0], new) for new, olds in successors.items() if len(olds) == 1
    }
    return [
        attrs.evolve(change, text=change.text + advice.get(change.path, ""))
        if change.note == NOT_ACCEPTED
        else change
        for change in changes
    ]


def _is_named_alike(old: Field, new: Field) -> bool:
    return old.name == new.name or nearest(old.name, [new.name], _NEAR_MISS) is not None


def _type_of(field: Field) -> tuple[str, ...]:
    return identities(field.setting["type"]) if field.setting else ("command",)


def _advice(old: Field, new: Field) -> str:
    entry = f'renamed={{"{old.path}": "{new.path}"}}'
    return f"; if it was renamed, add {code(entry)}"
