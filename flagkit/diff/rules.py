"""One small rule for each kind of change. The three tables at the end list them all."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from flagkit.base.text import listing, shorten
from flagkit.diff import names
from flagkit.diff.changes import BREAKING, CHANGED, COMPATIBLE, NOT_COMPARED, Change, Finding, code
from flagkit.diff.defaults import Defaults
from flagkit.diff.matching import Matching
from flagkit.diff.release import Field
from flagkit.diff.types import Traits, changed_traits
from flagkit.render.info import ProgramInfo, data_of

# Rules on the program's options


def _positionals(old: ProgramInfo, new: ProgramInfo) -> Iterator[Change]:
    if old["allow_positionals"] and not new["allow_positionals"]:
        yield Change(BREAKING, "allow_positionals", "arguments that are not flags are now refused")
    elif new["allow_positionals"] and not old["allow_positionals"]:
        yield Change(
            COMPATIBLE, "allow_positionals", "arguments that are not flags are now accepted"
        )


def _sources(old: ProgramInfo, new: ProgramInfo) -> Iterator[Change]:
    for source in sorted({*old["sources"]} ^ {*new["sources"]}):
        if source in old["sources"]:
            yield Change(BREAKING, "sources", f"{code(source)} is no longer read")
        elif source == "flag":
            yield Change(
                BREAKING, "sources", "the arguments were ignored, and must now be its flags"
            )
        else:
            yield Change(COMPATIBLE, "sources", f"{code(source)} is now read too")


def _unknown_variables(old: ProgramInfo, new: ProgramInfo) -> Iterator[Change]:
    before, after = (p["env_prefix"] * (p["unknown_env"] == "error") for p in (old, new))
    if after and "env" in new["sources"] and not (before and after.startswith(before)):
        yield Change(
            BREAKING, "unknown_env", f"an unknown variable under {code(after)} is now refused"
        )


def _optional_files(old: ProgramInfo, new: ProgramInfo) -> Iterator[Change]:
    before, after = old["optional_files"], new["optional_files"]
    for path in (path for path in before if path not in after):
        yield Change(CHANGED, "optional_files", f"{code(path)} is no longer read")
    for path in (path for path in after if path not in before):
        yield Change(COMPATIBLE, "optional_files", f"{code(path)} is now read too")
    if [path for path in before if path in after] != [path for path in after if path in before]:
        yield Change(CHANGED, "optional_files", "they now outrank each other in another order")


def _key_style(old: ProgramInfo, new: ProgramInfo) -> Iterator[Change]:
    if old["key_style"] != new["key_style"]:
        text = f"was {code(old['key_style'])}, and is now {code(new['key_style'])}"
        yield Change(COMPATIBLE, "key_style", f"{text}; files load in both, but the schema has one")


def _resource_names(old: ProgramInfo, new: ProgramInfo) -> Iterator[Change]:
    before: Mapping[str, Any] = old.get("resource", {})
    after: Mapping[str, Any] = new.get("resource", {})
    for key in (key for key in before if key != "short_names" and before[key] != after[key]):
        yield Change(BREAKING, key, f"was {code(before[key])}, and is now {code(after[key])}")
    for name in sorted({*before.get("short_names", ())} ^ {*after.get("short_names", ())}):
        if name in before["short_names"]:
            yield Change(BREAKING, "short_names", f"no longer accepts {code(name)}")
        else:
            yield Change(COMPATIBLE, "short_names", f"now accepts {code(name)} too")


# Rules on all the fields of the program, or of one object


def _added(matching: Matching) -> Iterator[Change]:
    for new in matching.new.fields.values():
        if new.path in matching.were or (new.section and new.word is None):
            continue
        # Old input neither names a new command nor switches a new section on.
        unused = [
            f for f in new.around if f.path not in matching.were and f.state in ("none", "required")
        ]
        if any(outer.word is not None for outer in unused):
            continue
        if new.word is not None:
            yield Change(COMPATIBLE, new.path, "added, as a command")
        elif "resource" in matching.new.program and matching.new.group is matching.new.program:
            yield Change(COMPATIBLE, new.path, "added")  # It is the status.
        elif new.state == "required" and not unused:
            yield Change(BREAKING, new.path, f"added, and {_default_text(new)}")
        else:
            default = "" if new.state == "required" else f", with the default {_default_text(new)}"
            yield Change(COMPATIBLE, new.path, f"added{default}")


def _joined(matching: Matching) -> Iterator[Change]:
    for old, new in matching.pairs():
        other = matching.were[new.path]
        if old.setting and other is not old:
            text = f"is now one setting with {code(other.path)}, so they cannot differ"
            yield Change(BREAKING, old.path, text, new.path)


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
    added = (new for new in matching.new.fields.values() if new.path not in matching.were)
    for fields in (*matching.pairs(), *((new,) for new in added)):
        parts: list[str] = [part for field in fields for part in field.info.get("code", ())]
        parts += ["post-init" for field in fields if field.section and field.section["post_init"]]
        if parts:
            yield Change(
                NOT_COMPARED, fields[0].path, f"its {listing(dict.fromkeys(parts), 'and')}"
            )


# Rules on one field that is in both releases


def _default(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    if old.word is not None or old.state == new.state == "required":
        return
    before, after = old.info["default"], new.info["default"]
    text = f"its default was {_default_text(old)}, and is now {_default_text(new)}"
    if new.state == "required":
        yield Finding(
            BREAKING, f"its default was {_default_text(old)}, and it is now {_default_text(new)}"
        )
    elif old.state == "required":
        text = f"was required, and now has the default {_default_text(new)}"
        # Any table in an object is patched too, if the object is in a merged map.
        may_merge = "merges" in new.info or matching.new.group is not matching.new.program
        is_table = new.setting and new.setting["type"]["form"] in ("map", "tagged")
        if may_merge and is_table and new.state != "none" and data_of(after) != {}:
            yield Finding(CHANGED, f"{text}, which a patch is applied to")
        else:
            yield Finding(COMPATIBLE, text)
    elif "computed" in (old.state, new.state):
        if not any(outer.state == "computed" for outer in (*old.around, *new.around)):
            yield Finding(NOT_COMPARED, "its computed default" if old.state == new.state else text)
    elif (old.state == "none") != (new.state == "none"):
        yield Finding(CHANGED, text)
    elif not (old.setting and new.setting) or old.state == "none" or "gates" in old.setting["type"]:
        return
    elif "data" in before and "data" in after:
        defaults = Defaults(matching.old.program, matching.new.program)
        if not defaults.same(
            old.setting["type"], new.setting["type"], data_of(before), data_of(after)
        ):
            yield Finding(CHANGED, text)
    elif "text" in before and "text" in after and before["text"] != after["text"]:
        yield Finding(CHANGED, text)
    elif "private" in (old.state, new.state):
        yield Finding(NOT_COMPARED, "its private default")


def _default_text(field: Field) -> str:
    default = field.info["default"]
    if field.setting and "required_with" in field.setting:
        return f"required if {code(field.setting['required_with'])} is used"
    if "text" in default:
        return code(shorten(default["text"], 200) or '""')
    return {"value": "on", "none": "off" if field.section else "None"}.get(field.state, field.state)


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
    yield from (Finding(*found) for found in changed_traits(_SETTING_TRAITS, old.info, new.info))
    if "deprecated" in new.info and not any("deprecated" in f.info for f in (old, *new.around)):
        yield Finding(COMPATIBLE, f"deprecated: {new.info['deprecated']}")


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
    if gained := [r.path for r in after if r not in before and r.path in matching.were]:
        yield Finding(BREAKING, f"can no longer be set together with {listing(map(code, gained))}")
    if lost := [rival.path for now, rival in before.items() if now not in after]:
        yield Finding(CHANGED, f"{listing(map(code, lost))} no longer switches it off")


def _place(matching: Matching, old: Field, new: Field) -> Iterator[Finding]:
    """A setting that moves may leave or enter a command, or a section that can be off."""
    kept = {matching.became.get(outer.path) for outer in old.around}
    for outer in old.around if old.setting else ():
        if matching.became.get(outer.path) not in new.around:
            if outer.is_switched:
                yield Finding(CHANGED, f"has left {code(outer.path)}, and no longer switches it on")
            elif outer.word is not None and new.state == "required":
                yield Finding(
                    BREAKING, f"was required by {code(outer.word)} alone, and now by more"
                )
    for outer in (outer for outer in new.around if old.setting and outer not in kept):
        if outer.is_switched:
            yield Finding(CHANGED, f"is now in {code(outer.path)}, which can be off")
        elif outer.word is not None and (outer.state != "value" or outer.path in matching.were):
            yield Finding(CHANGED, f"is now read only by the command {code(outer.word)}")


PROGRAM_RULES: list[Callable[[ProgramInfo, ProgramInfo], Iterable[Change]]] = [
    _sources,
    _positionals,
    _unknown_variables,
    _optional_files,
    _key_style,
    _resource_names,
]
GROUP_RULES: list[Callable[[Matching], Iterable[Change]]] = [
    names.old_names,
    names.removed_fields,
    _joined,
    _which_command_runs,
    _added,
    _own_code,
]
FIELD_RULES: list[Callable[[Matching, Field, Field], Iterable[Finding]]] = [
    names.new_names,
    _default,
    _null,
    _traits,
    _order_of_variables,
    _rivals,
    _place,
]
