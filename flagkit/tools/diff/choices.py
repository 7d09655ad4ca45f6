"""Compares the choices of a `Literal` or an enum in two releases."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from flagkit.base.text import listing
from flagkit.describe.type_info import TypeInfo, choice_values
from flagkit.formats import YAML_BOOLEANS
from flagkit.kinds import data_as_text
from flagkit.tools.diff.changes import (
    BREAKING,
    CHANGED,
    COMPATIBLE,
    Finding,
    code,
)
from flagkit.tools.diff.type_facts import may_read, members_of


def choice_changes(old: TypeInfo, new: TypeInfo, others: list[TypeInfo]) -> Iterator[Finding]:
    """`others` are the members of the union that are not choices, and are in both releases.

    Choices are tried first, so a new choice may take a word that one of those members read.
    """
    before, after = _words_by_value(old), _words_by_value(new)
    gone = [word for value, word in before.items() if value not in after]
    added = [word for value, word in after.items() if value not in before]

    accepted_now = {word.lower() for word in after.values()}
    refused = [word for word in gone if word.lower() not in accepted_now]
    if refused:
        yield Finding(BREAKING, f"no longer accepts {listing(map(code, refused))}")

    accepted_before = _accepted_words(old)
    taken_over, fresh = [], []
    for word in added:
        if word.lower() in accepted_before or any(may_read(member, word) for member in others):
            taken_over.append(code(word))
        else:
            fresh.append(code(word))
    if taken_over:
        yield Finding(CHANGED, f"now reads {listing(taken_over, 'and')} as a choice of its own")
    elif len(refused) < len(gone):
        yield Finding(CHANGED, f"the choice {listing(map(code, gone), 'and')} is now another value")
    if fresh:
        yield Finding(COMPATIBLE, f"now accepts {listing(fresh, 'and')} too")


def _words_by_value(info: TypeInfo) -> dict[str, str]:
    """Return the word for each choice. The key is its `repr`, which tells 1 from True and "1"."""
    words = {}
    for member in members_of(info):
        if "choices" in member:
            for value in choice_values(member):
                words[repr(value)] = data_as_text(value)
    return words


def _accepted_words(info: TypeInfo) -> set[str]:
    """Return each word, in lower case, that gives a choice or None."""
    accepted = {word.lower() for word in _words_by_value(info).values()}
    if info.get("optional"):
        accepted.add("null")
    # Helm turns `on` into `true`, so `true` is read as `on` where it is not a choice itself.
    for meaning in (True, False):
        synonyms = {word for word, value in YAML_BOOLEANS.items() if value is meaning}
        if synonyms & accepted:
            accepted |= synonyms
    return accepted


def enum_changes(old: TypeInfo, new: TypeInfo) -> Iterator[Finding]:
    """A member may get a new name. It must not get a new number, or another member's name."""
    old_members, new_members = _enum_members(old), _enum_members(new)
    old_names = [member[:1] for member in old_members.values()]
    for word, before in old_members.items():
        after = new_members.get(word, before)
        has_new_number = before[1:] != after[1:]
        has_name_of_another = before[:1] != after[:1] and after[:1] in old_names
        if has_new_number or has_name_of_another:
            text = f"{code(word)} gave {_member_text(before)}, and now gives {_member_text(after)}"
            yield Finding(CHANGED, text)


def _enum_members(info: TypeInfo) -> dict[str, list[Any]]:
    """Return the enum member that each word gives, as a list of its name and its number."""
    members: dict[str, list[Any]] = {}
    for part in members_of(info):
        members.update(part.get("members", {}))
    return members


def _member_text(member: list[Any]) -> str:
    return code(" = ".join(str(part) for part in member if part is not None))
