"""The rules on removed settings. One is ignored, which is harmless unless it affected others."""

from __future__ import annotations

from collections.abc import Iterator

from flagkit.base.text import listing
from flagkit.describe import is_switch
from flagkit.tools.diff.changes import (
    BREAKING,
    CHANGED,
    COMPATIBLE,
    Change,
    Finding,
    Typed,
    code,
    words,
)
from flagkit.tools.diff.matching import Matching
from flagkit.tools.diff.release import Field, Release, Spelling
from flagkit.tools.diff.type_facts import may_read


def removed_fields(matching: Matching) -> Iterator[Change]:
    for old in matching.gone():
        if old.setting and matching.is_reachable(old):
            for finding in _removal(matching, old):
                yield old.change(finding)


def _removal(matching: Matching, old: Field) -> Iterator[Finding]:
    assert old.setting
    removed = [meaning for meaning in matching.meanings_of_field(old) if meaning.role == "removed"]
    if not removed:
        return
    reason = f": {words(removed[0].note)}" if removed[0].note else ""
    yield Finding(COMPATIBLE, f"removed, and ignored{reason}")
    for outer in old.around:
        is_off = outer.state == "none" or "exclusive" in outer.info
        if outer.is_switched and is_off and outer.path in matching.became:
            yield Finding(CHANGED, f"no longer switches {outer.mention()} on")
    yield from _removed_flags(matching, old, removed)


def _removed_flags(matching: Matching, old: Field, removed: list[Spelling]) -> Iterator[Finding]:
    """The new release does not know whether a removed flag took a value, so it may misread one."""
    assert old.setting
    flags = [meaning for meaning in removed if meaning.source == "flag"]
    flags = [flag for flag in flags if flag.name != old.setting.get("negation")]
    stands_alone = is_switch(old.setting) or old.setting.get("counts", False)
    if stands_alone and _had_letters_to_join(matching.old, old, flags):
        yield Finding(CHANGED, "the letters after its short flag, in one word, are now ignored too")
    if flags and stands_alone and matching.new.program["allow_positionals"]:
        yield Finding(CHANGED, "an argument after its flag is now ignored with it")
    for flag in flags:
        commands = _ambiguous_commands(matching.new, flag)
        if stands_alone:
            typed = [word for word, new in commands if new.path in matching.came_from]
        else:
            typed = [word for word, _ in commands if may_read(old.setting["type"], word)]
        if typed:
            yield Finding(BREAKING, _ambiguity(flags[-1], typed))


def _had_letters_to_join(release: Release, old: Field, flags: list[Spelling]) -> bool:
    """Say whether a word such as `-vq` could hold this setting's flag, and then another's."""
    if all(flag.name.startswith("--") for flag in flags):
        return False
    return any(
        other.source == "flag" and not other.name.startswith("--")
        for other in release.spellings
        if other.path not in ("", old.path)
    )


def flags_removed_earlier(matching: Matching) -> Iterator[Change]:
    """A change to the commands can make a flag ambiguous that both releases ignore."""
    for old in matching.old.spellings:
        if (old.source, old.role) != ("flag", "removed") or old.name.startswith("--no-"):
            continue
        before = {word for word, _ in _ambiguous_commands(matching.old, old)}
        for new in matching.meanings(old):
            if new.role != "removed":
                continue
            typed = []
            for word, command in _ambiguous_commands(matching.new, new):
                if word not in before and command.path in matching.came_from:
                    typed.append(word)
            if typed:
                yield Change(BREAKING, old.old, _ambiguity(old, typed), typed=Typed((old.name,)))


def _ambiguity(flag: Spelling, typed: list[str]) -> str:
    lines = listing(code(f"{flag.name} {word}") for word in sorted(set(typed)))
    return f"{lines} may now be refused, as the word could be the flag's value or a command"


def _ambiguous_commands(release: Release, flag: Spelling) -> list[tuple[str, Field]]:
    """Return each command whose word, after this removed flag, can be read in two ways.

    Nothing says whether a removed flag took a value, so a start is refused if the line is right
    both with the word as that value and with the word as a command.
    """
    owner = release.fields.get(flag.command)  # None stands for the program.
    places = [owner]
    # The flags of a default command may also stand where its word would.
    while places[-1] and places[-1].state == "value":
        places.append(release.fields.get(places[-1].command))
    # Any flag may follow the words of the commands inside its own.
    for command in release.all_commands:
        if owner is None or owner in command.around:
            places.append(command)

    found = []
    for place in places:
        by_word = release.command_words(place)
        is_optional = not any(command.state == "required" for command in by_word.values())
        for word, command in by_word.items():
            # If a command is required, the word can be a value only when a second word follows
            # that is a command both here and inside the first command.
            takes_a_word = by_word.keys() & release.command_words(command).keys()
            if is_optional or takes_a_word or release.program["allow_positionals"]:
                found.append((word, command))
    return found
