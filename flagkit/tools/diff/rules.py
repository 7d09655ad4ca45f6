"""One small rule for each kind of change to a field. The tables at the end list them all."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from flagkit.base.text import listing
from flagkit.tools.diff import defaults, names, removals
from flagkit.tools.diff.changes import (
    BREAKING,
    CHANGED,
    COMPATIBLE,
    NOT_COMPARED,
    Change,
    Finding,
    code,
    words,
)
from flagkit.tools.diff.leftovers import unjudged
from flagkit.tools.diff.matching import Matching
from flagkit.tools.diff.release import Field
from flagkit.tools.diff.server_rules import ATOMIC, is_immutable_by_rule, rule_changes
from flagkit.tools.diff.traits import Trait, trait_changes
from flagkit.tools.diff.types import unjudged_in_new_type
from flagkit.tools.walking import types_within

# Rules on all the fields of the program, or of one object


def _added(matching: Matching) -> Iterator[Change]:
    for new in matching.added():
        # Old input neither names a new command nor switches a new section on. So a new section
        # that is off by default, or a new command that is not the default one, stays unused.
        new_sections = [outer for outer in new.around if outer.path not in matching.came_from]
        unused = [outer for outer in new_sections if outer.state in ("none", "required")]
        if any(outer.is_command for outer in unused):
            continue  # The line for the new command covers the fields in it.
        for finding in _addition(matching, new, is_used=not unused):
            yield new.change(finding)


def _addition(matching: Matching, new: Field, is_used: bool) -> Iterator[Finding]:
    """A new field is harmless if a start that does not set it cannot fail by it."""
    if is_used:
        unknown = unjudged({}, new.info, _JUDGED_KEYS)
        if new.setting:
            unknown += unjudged_in_new_type(new.setting["type"])
        for text in unknown:
            yield Finding(CHANGED, text)

    if new.is_plain_section:
        return
    default = defaults.default_text(new)
    if new.is_command:
        yield Finding(COMPATIBLE, "added, as a command")
    elif "resource" in matching.new.program and not matching.new.is_object:
        yield Finding(COMPATIBLE, "added")  # At a resource's top level, this is its status.
    elif new.state == "required" and is_used:
        yield Finding(BREAKING, f"added, and {default}")
    elif new.state == "required":
        yield Finding(COMPATIBLE, "added")
    elif is_used and _default_must_exist(matching, new):
        yield Finding(BREAKING, f"added, with the default {default}, and that path must exist")
    else:
        yield Finding(COMPATIBLE, f"added, with the default {default}")


def _default_must_exist(matching: Matching, new: Field) -> bool:
    """Say whether the default may hold a path that has to be on the machine."""
    if not new.setting or new.state == "none" or new.info["default"].get("data") in ([], {}):
        return False
    types = types_within(new.setting["type"], matching.new.program["objects"])
    return any(info.get("exists") for info in types)


def _joined(matching: Matching) -> Iterator[Change]:
    """Report two old settings that have become one."""
    for old, new in matching.pairs():
        other = matching.came_from[new.path]
        if old.setting and other is not old:
            text = f"is now one setting with {other.mention()}, so they cannot differ"
            yield old.change(Finding(BREAKING, text), new)


def _which_command_runs(matching: Matching) -> Iterator[Change]:
    yield from _choice_of_command(matching, None, None)
    for old, new in matching.pairs():
        if old.is_command:
            yield from _choice_of_command(matching, old, new)


def _choice_of_command(
    matching: Matching, old: Field | None, new: Field | None
) -> Iterator[Change]:
    """Compare the commands directly inside a command, or inside the program for None."""
    path = f"{old.path}.command" if old else "command"
    before, after = matching.old.commands(old), matching.new.commands(new)
    was_needed = any(command.state == "required" for command in before)
    is_needed = any(command.state == "required" for command in after)
    if after and not before and matching.old.program["allow_positionals"]:
        yield Change(BREAKING, path, "an argument is now read as a command")
    if is_needed and not was_needed:
        yield Change(BREAKING, path, "a command must now be named")
    elif was_needed and after and not is_needed:
        yield Change(COMPATIBLE, path, "a command need not be named now")
    elif before and not was_needed:
        old_default = matching.old.default_command(old)
        new_default = matching.new.default_command(new)
        expected = matching.became.get(old_default.path, old_default) if old_default else None
        if new_default is not expected:
            text = f"the default command was {_word(old_default)}, and is now {_word(new_default)}"
            yield Change(CHANGED, path, text)


def _word(command: Field | None) -> str:
    return code(command.word) if command else "none"


def _own_code(matching: Matching) -> Iterator[Change]:
    if matching.old.group["post_init"] or matching.new.group["post_init"]:
        yield Change(NOT_COMPARED, "", "its post-init")
    for old, new in matching.pairs():
        yield from _code_of_field([old, new])
    for new in matching.added():
        yield from _code_of_field([new])


def _code_of_field(versions: list[Field]) -> Iterator[Change]:
    """Name the program's own code, such as a validator, that runs for a field in any release."""
    parts: list[str] = []
    for field in versions:
        parts += field.info.get("code", ())
    if any(field.section and field.section["post_init"] for field in versions):
        parts.append("post-init")
    if parts:
        text = f"its {listing(dict.fromkeys(parts), 'and')}"
        yield versions[0].change(Finding(NOT_COMPARED, text))


def _rest_of_an_object(matching: Matching) -> Iterator[Change]:
    if matching.old.is_object:
        judged = ("settings", "sections", "post_init", "name", "help", "hidden")
        for text in unjudged(matching.old.group, matching.new.group, judged):
            yield Change(CHANGED, "", text)


# Rules on one field that is in both releases


def _null(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    was, is_now = _may_be_none(old), _may_be_none(new)
    if is_now and not was and old.state == "required":
        yield Finding(COMPATIBLE, "may now be None")
    elif is_now and not was:
        yield Finding(CHANGED, f"may now be None, so {code('null')} no longer gives its default")
    elif was and not is_now and old.section:
        yield Finding(BREAKING, "could be switched off, and now cannot")


def _may_be_none(field: Field) -> bool:
    if field.setting:
        return field.setting["type"].get("optional", False)
    return field.is_switched


_SETTING_TRAITS = {
    "merges": Trait(
        gained=Finding(CHANGED, "a source replaced it, and now patches it"),
        lost=Finding(CHANGED, "a source patched it, and now replaces it"),
    ),
    "counts": Trait(
        gained=Finding(BREAKING, f"is now a count, so a flag's value must follow {code('=')}"),
        lost=Finding(BREAKING, "was a count, and now its flag needs a value"),
    ),
    "verbatim": Trait(
        gained=Finding(CHANGED, "is now verbatim, so a final line ending is kept"),
        lost=Finding(BREAKING, "is no longer verbatim, so an unfilled template is refused"),
    ),
    "immutable": Trait(
        gained=Finding(BREAKING, "is now immutable"),
        lost=Finding(COMPATIBLE, "is no longer immutable"),
    ),
    "must_be_given": Trait(
        gained=Finding(BREAKING, "the server now refuses a resource without it"),
        lost=Finding(COMPATIBLE, "may now be left out, unless a field in it is required"),
    ),
    "atomic": ATOMIC,
    "allow_empty": Trait(
        gained=Finding(CHANGED, "an empty variable was unset, and is now a value"),
        lost=Finding(CHANGED, "an empty variable was a value, and is now unset"),
    ),
}


def _traits(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    old_traits: dict[str, Any] = {**old.info}
    if new.info.get("immutable") and is_immutable_by_rule(old):
        old_traits["immutable"] = True
    yield from trait_changes(_SETTING_TRAITS, old_traits, new.info)
    is_already_known = any("deprecated" in field.info for field in (old, *new.around))
    if "deprecated" in new.info and not is_already_known:
        yield Finding(COMPATIBLE, f"deprecated: {words(new.info['deprecated'])}")


def _rules_of_section(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    before = old.section.get("rules", ()) if old.section else ()
    after = new.section.get("rules", ()) if new.section else ()
    yield from rule_changes(before, after)


def _start_of_count(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    """A required count starts at 0. So a default that it gains changes what its flags give."""
    if not (old.info.get("counts") and new.info.get("counts")):
        return
    starts_at_0 = new.state in ("required", "none") or new.info["default"].get("data") == 0
    if old.state == "required" and not starts_at_0:
        yield Finding(CHANGED, "its flags counted from 0, and now count from its default")


def _order_of_variables(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    """Of several variables, the first that is set wins."""
    before, after = _variables(old), _variables(new)
    if len(before) > 1 and [name for name in after if name in before] != before:
        text = f"its variables were tried as {_in_order(before)}, and now as {_in_order(after)}"
        yield Finding(CHANGED, text)


def _variables(field: Field) -> list[str]:
    return [name.name for name in field.spellings if name.source == "env" and name.role == "value"]


def _in_order(variables: list[str]) -> str:
    return listing(map(code, variables), "then") if variables else code("none")


def _rivals(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    """Compare the fields that may not be set together with this one."""
    # Each old rival is found under the field that it became.
    before = {matching.became.get(rival.path, rival): rival for rival in matching.old.rivals(old)}
    after = matching.new.rivals(new)
    # Old input cannot set a rival that is a new field.
    gained = [rival for rival in after if rival not in before and rival.path in matching.came_from]
    lost = [rival for successor, rival in before.items() if successor not in after]
    if gained:
        yield Finding(BREAKING, f"can no longer be set together with {_mentions(gained)}")
    if lost:
        yield Finding(CHANGED, f"{_mentions(lost)} no longer switches it off")


def _mentions(fields: list[Field]) -> str:
    return listing(field.mention() for field in fields)


def _place(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    """A setting that moves may leave or enter a command, or a section that can be off."""
    if not old.setting:
        return
    kept = {matching.became.get(outer.path) for outer in old.around}
    for outer in old.around:
        if matching.became.get(outer.path) in new.around:
            continue
        if outer.is_switched:
            yield Finding(CHANGED, f"has left {outer.mention()}, and no longer switches it on")
        elif outer.is_command and new.state == "required":
            yield Finding(BREAKING, f"was required by {code(outer.word)} alone, and now by more")
        elif outer.is_command and _default_must_exist(matching, new):
            text = f"its default had to exist for {code(outer.word)} alone, and now for more"
            yield Finding(BREAKING, text)
    for outer in new.around:
        if outer in kept:
            continue
        if outer.is_switched:
            yield Finding(CHANGED, f"is now in {outer.mention()}, which can be off")
        elif outer.is_command:
            # Every old command line runs a command that is both new and the default.
            is_new_default = outer.state == "value" and outer.path not in matching.came_from
            if not is_new_default:
                yield Finding(CHANGED, f"is now read only by the command {code(outer.word)}")


def _leftovers(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    for text in unjudged(old.info, new.info, _JUDGED_KEYS):
        yield Finding(CHANGED, text)


# Each rule, with the keys of a field's description that it judges.
GROUP_RULES: dict[Callable[[Matching], Iterable[Change]], tuple[str, ...]] = {
    names.old_names: (
        *("flags", "other_flags", "negation", "off_flags"),
        *("variables", "key", "keys", "file_key", "has_file"),
    ),
    names.nulls_for_sections: (),
    removals.removed_fields: (),
    removals.flags_removed_earlier: (),
    _joined: (),
    _which_command_runs: ("command",),
    _added: ("settings", "sections"),
    _own_code: ("code", "post_init"),
    _rest_of_an_object: (),
}
FIELD_RULES: dict[Callable[[Matching, Field, Field], Iterable[Finding]], tuple[str, ...]] = {
    names.new_names: (),
    defaults.default_changes: ("default", "required_with"),
    _null: ("optional",),
    _traits: (*_SETTING_TRAITS, "deprecated"),
    _rules_of_section: ("rules",),
    _start_of_count: (),
    _order_of_variables: (),
    _rivals: ("exclusive", "rivals"),
    _place: ("path",),
    _leftovers: (),
}
# These decide what is shown, and never what is loaded.
_HARMLESS = ("help", "hidden", "private")
_JUDGED_KEYS = {
    "type",  # TypeComparison judges this.
    *_HARMLESS,
    *chain.from_iterable(GROUP_RULES.values()),
    *chain.from_iterable(FIELD_RULES.values()),
}
