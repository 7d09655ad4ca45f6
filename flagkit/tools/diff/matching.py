"""Finds which field of the new release each field of the old one became."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import attrs

from flagkit.tools.diff.release import Field, Release, Spelling


@attrs.define
class Matching:
    """Pairs the fields of two releases.

    A field is paired with the one at the same path, or else with the one that its names now set.

    Attributes:
        became: The new field for each old path.
        came_from: The old field for each new path.
    """

    old: Release
    new: Release
    became: dict[str, Field] = attrs.field(init=False, factory=dict)
    came_from: dict[str, Field] = attrs.field(init=False, factory=dict)
    # For each old command that is still there, the new commands whose flags may follow its word.
    # Commands are given by their paths, and "" is the program.
    _scopes: dict[str, list[str]] = attrs.field(init=False, factory=dict)

    def __attrs_post_init__(self) -> None:
        self._scopes[""] = self._scopes_after(None, None)
        # Commands are matched first, because the meaning of a flag depends on its command.
        for command in self.old.all_commands:
            self._match_command(command)
        for field in self.old.fields.values():
            if not field.is_command and self.is_reachable(field):
                self._match(field)
        # In reverse order, each section comes after the fields in it.
        for field in reversed(self.old.fields.values()):
            self._match_section_around(field)
        for path, new in self.became.items():
            self.came_from[new.path] = self.old.fields[path]

    def of_objects(self, old_label: str, new_label: str) -> Matching:
        """Return the matching of the fields of an object that both releases have."""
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
        return [new for new in self.new.fields.values() if new.path not in self.came_from]

    def may_be_patched(self, old: Field, new: Field) -> bool:
        """Any table in an object is patched too, if the object is in a merged map or a resource."""
        return self.new.is_object or "merges" in old.info or "merges" in new.info

    def is_reachable(self, old: Field) -> bool:
        """Say whether the command that the field is, or belongs to, is still there."""
        command = old.path if old.is_command else old.command
        return command in self._scopes

    def has_command_of(self, spelling: Spelling) -> bool:
        """Say whether the command that an old name follows is still there."""
        return spelling.command in self._scopes

    def meanings(self, spelling: Spelling) -> list[Spelling]:
        """Return what an old name means now. The list is empty if the name is refused."""
        if not self.has_command_of(spelling):
            return []
        scopes = self._scopes[spelling.command]
        if spelling.source == "command":
            scopes = scopes[:1]  # A command's word must follow the word of its parent.
        return self.new.meanings(spelling, scopes)

    def meanings_of_field(self, old: Field) -> list[Spelling]:
        """Return what each name of an old field means now."""
        meanings = []
        for spelling in old.spellings:
            meanings += self.meanings(spelling)
        return meanings

    def _scopes_after(self, old: Field | None, new: Field | None) -> list[str]:
        """Return the commands whose flags an old command line may use, with its own first."""
        scopes = []
        if new:
            scopes = [new.path, *(outer.path for outer in new.around)]
        scopes.append("")
        if not self.old.commands(old):
            # The old line names no further command, so it runs the new default commands.
            default = self.new.default_command(new)
            while default:
                scopes.append(default.path)
                default = self.new.default_command(default)
        return scopes

    def _match_command(self, old: Field) -> None:
        word = old.spellings[0]
        for meaning in self.meanings(word):
            new = self.new.fields.get(meaning.path)
            if new:
                self.became[old.path] = new
                self._scopes[old.path] = self._scopes_after(old, new)

    def _match(self, old: Field) -> None:
        """Try the field's own path, and then the path that most of its names lead to."""
        votes = Counter(meaning.path for meaning in self.meanings_of_field(old))
        candidates = [old.path] + [path for path, _ in votes.most_common()]
        for path in candidates:
            new = self.new.fields.get(path)
            if new and not new.is_command and new.is_plain_section == old.is_plain_section:
                self.became[old.path] = new
                return

    def _match_section_around(self, old: Field) -> None:
        """A section with no key has no name of its own, so it goes where its fields went."""
        new = self.became.get(old.path)
        if new is None or not old.around or not new.around:
            return
        old_section, new_section = old.around[-1], new.around[-1]
        if old_section.is_command or new_section.is_command:
            return
        if new_section.path not in self.old.fields:
            self.became.setdefault(old_section.path, new_section)
