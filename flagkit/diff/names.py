"""The rules on names: each flag, variable, key and command must still mean what it meant."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from flagkit.base.text import listing
from flagkit.diff.changes import BREAKING, CHANGED, COMPATIBLE, Change, Finding, code
from flagkit.diff.matching import Matching
from flagkit.diff.release import Field, Spelling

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
            what = (
                "is now ignored"
                if now.role == "removed"
                else f"now means {code(now.path or now.role)}"
            )
            yield Change(CHANGED, path, f"{_names([spelling])} {what}", now.path)

    offers = _Offers(matching)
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
            names = _names(shown)
            text = f"no longer accepts {names}{offers.advice(path)}"
            new = matching.became.get(path)
            yield Change(BREAKING, path, text, new.path if new else "")


def _means_the_same(matching: Matching, spelling: Spelling, meanings: list[Spelling]) -> bool:
    new = matching.became.get(spelling.path)
    if new is None and spelling.path:
        return meanings[0].role == "removed"
    return any((m.role, m.path) == (spelling.role, new.path if new else "") for m in meanings)


def _names(spellings: Iterable[Spelling], joint: str = "or") -> str:
    """Leave out what goes without saying: the --no-x of a flag, and the _file of a removed key."""
    spellings = list(spellings)
    present = {spelling.name for spelling in spellings}
    has_key = [s for s in spellings if s.source == "file" and s.role == "removed"][:1]
    shown = [
        s
        for s in spellings
        if not (s.name.startswith("--no-") and "--" + s.name[5:] in present)
        and not (s.source == "file" and s.role == "removed" and s not in has_key)
    ]
    return listing((_NOUNS.get(s.source, "") + code(s) for s in shown), joint)


class _Offers:
    """Where one setting went and a like one came, it offers the entry for `renamed`."""

    def __init__(self, matching: Matching) -> None:
        self.matching = matching
        gone = (f for f in matching.old.fields.values() if f.path not in matching.became)
        added = (f for f in matching.new.fields.values() if f.path not in matching.were)
        self.gone, self.added = _by_likeness(gone), _by_likeness(added)

    def advice(self, path: str) -> str:
        old = self.matching.old.fields.get(path)
        # The fields of an object cannot be renamed.
        if (
            not old
            or path in self.matching.became
            or self.matching.old.group is not self.matching.old.program
        ):
            return ""
        for likeness in _likenesses(old):
            if len(self.gone[likeness]) == 1 and len(self.added.get(likeness, ())) == 1:
                entry = f'renamed={{"{path}": "{self.added[likeness][0].path}"}}'
                return f"; if it was renamed, add {code(entry)}"
        return ""


def _likenesses(field: Field) -> list[tuple[str, ...]]:
    """Return what a renamed field may have kept, with the surest sign first."""
    if field.section and field.word is None:
        return []
    type_name = field.setting["type"]["name"] if field.setting else "command"
    outer, _, name = field.path.rpartition(".")
    signs = {
        "help": field.info["help"],
        "name": name,
        "default": field.info["default"].get("text", ""),
    }
    return [
        (type_name, *sign)
        for sign in (*signs.items(), ("section", outer + "."), ("type", "."))
        if sign[1]
    ]


def _by_likeness(fields: Iterable[Field]) -> dict[tuple[str, ...], list[Field]]:
    found: dict[tuple[str, ...], list[Field]] = {}
    for field in fields:
        for likeness in _likenesses(field):
            found.setdefault(likeness, []).append(field)
    return found


def removed_fields(matching: Matching) -> Iterator[Change]:
    """A removed setting is ignored. That is compatible, unless it had an effect on others."""
    for old in matching.old.fields.values():
        if not old.setting or old.path in matching.became or not matching.is_reachable(old):
            continue
        meanings = matching.meanings_of_field(old)
        notes = [meaning.note for meaning in meanings if meaning.role == "removed"]
        if not notes:
            continue
        yield Change(COMPATIBLE, old.path, f"removed, and ignored{': ' * bool(notes[0])}{notes[0]}")
        for outer in old.around:
            is_off = outer.state == "none" or "exclusive" in outer.info
            if outer.is_switched and is_off and outer.path in matching.became:
                yield Change(CHANGED, old.path, f"no longer switches {code(outer.path)} on")
        if "negation" in old.setting and matching.new.program["allow_positionals"]:
            yield Change(CHANGED, old.path, "an argument after its flag is now ignored with it")


def new_names(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    if old.section and old.word is None:
        return
    meanings = matching.meanings_of_field(old)
    if any(meaning.old for meaning in meanings):
        yield Finding(
            COMPATIBLE, f"renamed to {code(new.path)}; the old names work, with a warning"
        )
    elif old.path != new.path:
        yield Finding(COMPATIBLE, f"is now {code(new.path)} in the class")
    elif added := [spelling for spelling in new.spellings if spelling not in meanings]:
        yield Finding(COMPATIBLE, f"now accepts {_names(added, 'and')}")
