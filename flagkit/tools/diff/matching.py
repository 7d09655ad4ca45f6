"""Finds which field of the new release each field of the old one became."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from flagkit.tools.diff.release import Field, Release, Spelling


class Matching:
    """A field is the same if its path is. Otherwise it is the one that its spellings now set."""

    def __init__(self, old: Release, new: Release) -> None:
        self.old = old
        self.new = new
        self.became: dict[str, Field] = {}  # By the old path.
        self._scopes: dict[str, list[str]] = {"": self._scopes_after(None, None)}
        fields = list(old.fields.values())
        for command in (field for field in fields if field.word is not None):
            self._match_command(command)
        for field in fields:
            if field.word is None and self.is_reachable(field):
                self._match(field)
        for field in reversed(fields):
            self._match_section_by_its_fields(field)
        self.were = {new.path: old.fields[path] for path, new in self.became.items()}

    def of_objects(self, old_label: str, new_label: str) -> Matching:
        old, new = self.old.program, self.new.program
        return Matching(
            Release(old, old["objects"][old_label]), Release(new, new["objects"][new_label])
        )

    def pairs(self) -> Iterator[tuple[Field, Field]]:
        for path, old in self.old.fields.items():
            if path in self.became:
                yield old, self.became[path]

    def gone(self) -> list[Field]:
        return [old for old in self.old.fields.values() if old.path not in self.became]

    def added(self) -> list[Field]:
        return [new for new in self.new.fields.values() if new.path not in self.were]

    def may_be_patched(self, old: Field, new: Field) -> bool:
        """Any table in an object is patched too, if the object is in a merged map or a resource."""
        is_in_object = self.new.group is not self.new.program
        return is_in_object or "merges" in old.info or "merges" in new.info

    def is_reachable(self, old: Field) -> bool:
        """Say whether the command that the field is, or belongs to, is still there."""
        return (old.command if old.word is None else old.path) in self._scopes

    def meanings(self, spelling: Spelling) -> list[Spelling] | None:
        """Return what an old name means now, or None if the command that it follows is gone."""
        scopes = self._scopes.get("" if spelling.source == "file" else ".".join(spelling.under))
        if scopes is None:
            return None
        return self.new.meanings(spelling, scopes[:1] if spelling.source == "command" else scopes)

    def meanings_of_field(self, old: Field) -> list[Spelling]:
        """Return what each name of an old field means now."""
        return [meaning for name in old.spellings for meaning in self.meanings(name) or ()]

    def _scopes_after(self, old: Field | None, new: Field | None) -> list[str]:
        """Return the commands whose flags an old command line may use, with its own first."""
        scopes = [new.path, *(outer.path for outer in new.around), ""] if new else [""]
        while not self.old.commands(old) and (new := self.new.default_command(new)):
            scopes.append(new.path)
        return scopes

    def _match_command(self, old: Field) -> None:
        for meaning in self.meanings(old.spellings[0]) or ():
            if new := self.new.fields.get(meaning.path):
                self.became[old.path] = new
                self._scopes[old.path] = self._scopes_after(old, new)

    def _match(self, old: Field) -> None:
        by_votes = Counter(meaning.path for meaning in self.meanings_of_field(old)).most_common()
        for path in (old.path, *(path for path, _ in by_votes)):
            new = self.new.fields.get(path)
            if new and new.word is None and bool(new.setting) == bool(old.setting):
                self.became[old.path] = new
                return

    def _match_section_by_its_fields(self, old: Field) -> None:
        """A section with no key has no spelling of its own."""
        new = self.became.get(old.path)
        if new and old.around and new.around and old.around[-1].word is new.around[-1].word is None:
            is_taken = new.around[-1].path in self.old.fields
            if not is_taken:
                self.became.setdefault(old.around[-1].path, new.around[-1])
