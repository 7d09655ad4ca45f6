"""One small rule for each kind of change to a field. The tables at the end list them all."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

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
from flagkit.tools.diff.types import Traits, changed_traits, types_within, unjudged_in_new_type

# Rules on all the fields of the program, or of one object


def _added(matching: Matching) -> Iterator[Change]:
    for new in matching.added():
        # Old input neither names a new command nor switches a new section on.
        unused = [
            f for f in new.around if f.path not in matching.were and f.state in ("none", "required")
        ]
        if not any(outer.word is not None for outer in unused):
            findings = _addition(matching, new, is_used=not unused)
            yield from (new.change(finding) for finding in findings)


def _addition(matching: Matching, new: Field, is_used: bool) -> Iterator[Finding]:
    """A new field is harmless if a start that does not set it cannot fail by it."""
    if is_used:
        unknown = unjudged({}, new.info, _JUDGED_KEYS)
        if new.setting:
            unknown += unjudged_in_new_type(new.setting["type"])
        yield from (Finding(CHANGED, text) for text in unknown)

    if new.is_plain_section:
        return
    default = defaults.default_text(new)
    if new.word is not None:
        yield Finding(COMPATIBLE, "added, as a command")
    elif "resource" in matching.new.program and matching.new.group is matching.new.program:
        yield Finding(COMPATIBLE, "added")  # It is the status.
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
    for old, new in matching.pairs():
        other = matching.were[new.path]
        if old.setting and other is not old:
            text = f"is now one setting with {other.mention()}, so they cannot differ"
            yield old.change(Finding(BREAKING, text), new)


def _which_command_runs(matching: Matching) -> Iterator[Change]:
    pairs = [(old, new) for old, new in matching.pairs() if old.word is not None]
    for old, new in [(None, None), *pairs]:
        path = f"{old.path}.command" if old else "command"
        before, after = matching.old.commands(old), matching.new.commands(new)
        was_needed, is_needed = (any(c.state == "required" for c in cs) for cs in (before, after))
        default, new_default = matching.old.default_command(old), matching.new.default_command(new)
        if after and not before and matching.old.program["allow_positionals"]:
            yield Change(BREAKING, path, "an argument is now read as a command")
        if is_needed and not was_needed:
            yield Change(BREAKING, path, "a command must now be named")
        elif was_needed and after and not is_needed:
            yield Change(COMPATIBLE, path, "a command need not be named now")
        elif before and not was_needed:
            kept = matching.became.get(default.path, default) if default else None
            if kept is not new_default:
                first, second = (code(c.word) if c else "none" for c in (default, new_default))
                yield Change(CHANGED, path, f"the default command was {first}, and is now {second}")


def _own_code(matching: Matching) -> Iterator[Change]:
    if matching.old.group["post_init"] or matching.new.group["post_init"]:
        yield Change(NOT_COMPARED, "", "its post-init")
    for fields in (*matching.pairs(), *((new,) for new in matching.added())):
        parts: list[str] = [part for field in fields for part in field.info.get("code", ())]
        parts += ["post-init" for field in fields if field.section and field.section["post_init"]]
        if parts:
            text = f"its {listing(dict.fromkeys(parts), 'and')}"
            yield fields[0].change(Finding(NOT_COMPARED, text))


def _rest_of_an_object(matching: Matching) -> Iterator[Change]:
    if matching.old.group is not matching.old.program:
        judged = ("settings", "sections", "post_init", "name", "help", "hidden")
        for text in unjudged(matching.old.group, matching.new.group, judged):
            yield Change(CHANGED, "", text)


# Rules on one field that is in both releases


def _null(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    was, is_now = (
        f.setting["type"].get("optional") if f.setting else f.is_switched for f in (old, new)
    )
    if is_now and not was and old.state == "required":
        yield Finding(COMPATIBLE, "may now be None")
    elif is_now and not was:
        yield Finding(CHANGED, f"may now be None, so {code('null')} no longer gives its default")
    elif was and not is_now and old.section:
        yield Finding(BREAKING, "could be switched off, and now cannot")


_SETTING_TRAITS: Traits = {
    "merges": (
        (CHANGED, "a source replaced it, and now patches it"),
        (CHANGED, "a source patched it, and now replaces it"),
    ),
    "verbatim": (
        (CHANGED, "is now verbatim, so a final line ending is kept"),
        (BREAKING, "is no longer verbatim, so an unfilled template is refused"),
    ),
    "allow_empty": (
        (CHANGED, "an empty variable was unset, and is now a value"),
        (CHANGED, "an empty variable was a value, and is now unset"),
    ),
}


def _traits(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    yield from (
        Finding(verdict, text)
        for verdict, text in changed_traits(_SETTING_TRAITS, old.info, new.info)
    )
    if "deprecated" in new.info and not any("deprecated" in f.info for f in (old, *new.around)):
        yield Finding(COMPATIBLE, f"deprecated: {words(new.info['deprecated'])}")


def _order_of_variables(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    """Of several variables, the first that is set wins."""
    before, after = (
        [s.name for s in f.spellings if (s.source, s.role) == ("env", "value")] for f in (old, new)
    )
    if len(before) > 1 and [name for name in after if name in before] != before:
        first, second = (listing(map(code, order or ["none"]), "then") for order in (before, after))
        yield Finding(CHANGED, f"its variables were tried as {first}, and now as {second}")


def _rivals(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    before = {matching.became.get(rival.path, rival): rival for rival in matching.old.rivals(old)}
    after = matching.new.rivals(new)
    if gained := [r.mention() for r in after if r not in before and r.path in matching.were]:
        yield Finding(BREAKING, f"can no longer be set together with {listing(gained)}")
    if lost := [rival.mention() for now, rival in before.items() if now not in after]:
        yield Finding(CHANGED, f"{listing(lost)} no longer switches it off")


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
        elif outer.word is not None and new.state == "required":
            yield Finding(BREAKING, f"was required by {code(outer.word)} alone, and now by more")
        elif outer.word is not None and _default_must_exist(matching, new):
            text = f"its default had to exist for {code(outer.word)} alone, and now for more"
            yield Finding(BREAKING, text)
    for outer in new.around:
        if outer in kept:
            continue
        if outer.is_switched:
            yield Finding(CHANGED, f"is now in {outer.mention()}, which can be off")
        elif outer.word is not None and (outer.state != "value" or outer.path in matching.were):
            yield Finding(CHANGED, f"is now read only by the command {code(outer.word)}")


def _leftovers(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    yield from (Finding(CHANGED, text) for text in unjudged(old.info, new.info, _JUDGED_KEYS))


# Each rule, with the keys of a field's description that it judges.
GROUP_RULES: dict[Callable[[Matching], Iterable[Change]], tuple[str, ...]] = {
    names.old_names: ("flags", "negation", "variables", "key", "keys", "file_key", "has_file"),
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
    *(key for keys in (*GROUP_RULES.values(), *FIELD_RULES.values()) for key in keys),
}
