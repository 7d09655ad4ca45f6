"""The rules on the options of a whole program. The tables at the end list them all."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from flagkit.describe.info import ProgramInfo
from flagkit.tools.diff.changes import BREAKING, CHANGED, COMPATIBLE, Change, code
from flagkit.tools.diff.leftovers import unjudged
from flagkit.tools.diff.resource import resource_changes


def program_changes(old: ProgramInfo, new: ProgramInfo) -> list[Change]:
    changes: list[Change] = []
    judged = {*_HARMLESS, *_JUDGED_WITH_THE_FIELDS}
    for rule, keys in _RULES.items():
        changes += rule(old, new)
        judged.update(keys)
    return changes + [Change(CHANGED, "", text) for text in unjudged(old, new, judged)]


def _positionals(old: ProgramInfo, new: ProgramInfo) -> Iterator[Change]:
    if old["allow_positionals"] and not new["allow_positionals"]:
        yield Change(BREAKING, "allow_positionals", "arguments that are not flags are now refused")
    elif new["allow_positionals"] and not old["allow_positionals"]:
        yield Change(
            COMPATIBLE, "allow_positionals", "arguments that are not flags are now accepted"
        )


def _sources(old: ProgramInfo, new: ProgramInfo) -> Iterator[Change]:
    for source in sorted(set(old["sources"]) ^ set(new["sources"])):
        if source in old["sources"]:
            yield Change(BREAKING, "sources", f"{code(source)} is no longer read")
        elif source == "flag":
            yield Change(
                BREAKING, "sources", "the arguments were ignored, and must now be its flags"
            )
        else:
            yield Change(COMPATIBLE, "sources", f"{code(source)} is now read too")


def _providers(old: ProgramInfo, new: ProgramInfo) -> Iterator[Change]:
    before, after = old.get("providers", []), new.get("providers", [])
    for name in before:
        if name not in after:
            yield Change(BREAKING, "providers", f"{code(name)} is no longer read")
    for name in after:
        if name not in before:
            text = f"{code(name)} is now read too, and what it gives outranks files and defaults"
            yield Change(CHANGED, "providers", text)
    if [name for name in before if name in after] != [name for name in after if name in before]:
        yield Change(CHANGED, "providers", "they now outrank each other in another order")


def _unknown_variables(old: ProgramInfo, new: ProgramInfo) -> Iterator[Change]:
    before, after = _strict_prefix(old), _strict_prefix(new)
    if not after or "env" not in new["sources"]:
        return
    if before and after.startswith(before):
        return  # The old release refused those variables too.
    yield Change(BREAKING, "unknown_env", f"an unknown variable under {code(after)} is now refused")


def _strict_prefix(program: ProgramInfo) -> str:
    """Return the prefix under which an unknown variable is an error, if there is one."""
    return program["env_prefix"] if program["unknown_env"] == "error" else ""


def _optional_files(old: ProgramInfo, new: ProgramInfo) -> Iterator[Change]:
    before, after = old["optional_files"], new["optional_files"]
    for path in before:
        if path not in after:
            yield Change(CHANGED, "optional_files", f"{code(path)} is no longer read")
    for path in after:
        if path not in before:
            yield Change(COMPATIBLE, "optional_files", f"{code(path)} is now read too")
    if [path for path in before if path in after] != [path for path in after if path in before]:
        yield Change(CHANGED, "optional_files", "they now outrank each other in another order")


def _key_style(old: ProgramInfo, new: ProgramInfo) -> Iterator[Change]:
    if old["key_style"] != new["key_style"]:
        text = f"was {code(old['key_style'])}, and is now {code(new['key_style'])}"
        yield Change(COMPATIBLE, "key_style", f"{text}; files load in both, but the schema has one")


def _entries_for_names(old: ProgramInfo, new: ProgramInfo) -> Iterator[Change]:
    """Report the keys in the entries for built-in and old names that `names` does not judge."""
    flags = {entry["role"]: entry for entry in old["builtin_flags"]}
    for flag in new["builtin_flags"]:
        for text in unjudged(flags.get(flag["role"], {}), flag, ("role", "flags")):
            yield Change(CHANGED, flag["role"], text)
    names = {
        (entry["source"], entry["name"], *entry["under"]): entry for entry in old["old_spellings"]
    }
    judged = ("source", "under", "name", "role", "path", "old", "note", "exact")
    for name in new["old_spellings"]:
        before: Mapping[str, Any] = names.get((name["source"], name["name"], *name["under"]), {})
        for text in unjudged(before, name, judged):
            yield Change(CHANGED, name["name"], text)


# Each rule, with the keys of the description that it judges.
_RULES: dict[Callable[[ProgramInfo, ProgramInfo], Iterable[Change]], tuple[str, ...]] = {
    _sources: ("sources",),
    _providers: ("providers",),
    _positionals: ("allow_positionals",),
    _unknown_variables: ("unknown_env",),
    _optional_files: ("optional_files",),
    _key_style: ("key_style",),
    resource_changes: ("resource",),
    _entries_for_names: ("builtin_flags", "old_spellings"),
}
# These reach an operator only through the fields and their names, which `rules` compares.
_JUDGED_WITH_THE_FIELDS = (
    *("settings", "sections", "objects", "post_init"),
    *("env_prefix", "env_delimiter", "config_variable", "renamed", "removed"),
)
# No load reads these. The last two are a snapshot's own.
_HARMLESS = ("prog", "version", "help", "format", "$comment")
