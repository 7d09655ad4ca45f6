"""Deals with names that no setting has. Their values may be secrets, and are never shown."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from flagkit.base import MASK
from flagkit.base.location import LoadContext, Location
from flagkit.base.text import listing, name_only, nearest, quote, shorten
from flagkit.formats.syntax_errors import NO_BREAK_SPACE
from flagkit.model import (
    Binding,
    Bindings,
    NameTable,
    UnknownEnv,
    fold_flag,
    fold_key,
    offered,
)
from flagkit.sources import Private

_END = ""  # In a tree of characters, this key holds the name that ends there.


def find_removed(name: str, table: NameTable) -> Binding | None:
    """Return the removed setting or section that an unknown flag or variable belongs to."""
    separator = table.separator
    stems = [stem for stem in table.old_stems if (name + separator).startswith(stem + separator)]
    if not stems:
        return None
    stem = max(stems, key=len)
    # Even if `url` is removed, --url-prefx is a typo of --url-prefix.
    alike = [other for other in offered(table.bindings) if other.startswith(stem + separator)]
    if name != stem and alike and nearest(name, alike, cutoff=0.75):
        return None
    return table.old_stems[stem]


def refuse_flag(word: str, flags: NameTable, context: LoadContext) -> None:
    name = name_only(word)
    if isinstance(word, Private) and not word.public.startswith(name):
        Location(context, "flag", MASK).fail("unknown flag; see --help")
        return
    rest = word.removeprefix(name)
    if fold_flag(name) in flags.bindings and rest and not rest.startswith("="):
        hint = f"; the flag and its value are one argument here, so write {name}=VALUE"
    elif name.startswith("--no-") and fold_flag("--" + name[5:]) in flags.bindings:
        hint = _advice_on_negating("--" + name[5:], flags)
    else:
        long_flags = (flag for flag in offered(flags.bindings) if flag.startswith("--"))
        hint = (
            context.report.suggest("--" + fold_flag(name).lstrip("-"), long_flags) or "; see --help"
        )
    if not word.startswith("--"):  # Show one letter, because the rest may be a value.
        unknown = [letter for letter in name[1:] if "-" + letter not in flags.bindings]
        name = "-" + unknown[0] if unknown else name[:2]
    Location(context, "flag", shorten(name)).fail(f"unknown flag{hint}")


def _advice_on_negating(flag: str, flags: NameTable) -> str:
    """The flag has no `--no-` form. The nearest name would be itself, which means the opposite."""
    binding = flags.bindings[fold_flag(flag)]
    if binding.role == "value" and binding.setting and binding.setting.is_switch:
        return f"; write {flag}=false"
    return "; see --help"


def refuse_argument(word: str, number: int | None, context: LoadContext) -> None:
    what = "is not a flag" if word else "is empty"
    if word.startswith(("\u2013", "\u2014")):
        what = "begins with a typographic dash, not with --"
    which = f"argument {number}" if number else "a stray argument"
    Location(context).fail(f"{which} {what}; write --flag=value, or remove it")


def report_variable(
    name: str, variables: NameTable, location: Location, unknown_env: UnknownEnv
) -> None:
    if unknown_env != "ignore":
        hint = location.context.report.suggest(name, offered(variables.bindings))
        report = location.fail if unknown_env == "error" else location.warn
        report(f"unknown variable{hint or '; no setting reads it'}")


class NearMisses:
    """Finds the names that a word is one edit from, or two if either has ten characters or more.

    An edit adds, drops or changes a character, or swaps two that are next to each other. The names
    are kept as a tree of their characters, so a search does not look at each of them.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._root: dict[str, Any] = {}
        for name in names:
            node = self._root
            for character in name:
                node = node.setdefault(character, {})
            node[_END] = name

    def of(self, word: str) -> list[str]:
        """Return the names, with the nearest first."""
        found = []
        waiting = [(self._root, 0, 0)]  # Each has a node, a position in the word, and the edits.
        while waiting:
            node, at, edits = waiting.pop()
            here, following = word[at : at + 1], word[at + 1 : at + 2]
            if here and here in node:
                waiting.append((node[here], at + 1, edits))
            elif not here and _END in node:
                name = node[_END]
                if edits < 2 or max(len(word), len(name)) >= 10:
                    found.append((edits, name))
            if edits == 2:
                continue
            children = [child for character, child in node.items() if character != _END]
            steps = [(child, at) for child in children]  # The word lacks a character.
            if here:
                steps.append((node, at + 1))  # It has one too many.
                steps += [(child, at + 1) for child in children]  # It has a wrong one.
            if following and here in node.get(following, ()):
                steps.append((node[following][here], at + 2))  # It has two the wrong way round.
            waiting += [(child, position, edits + 1) for child, position in steps]
        return list(dict.fromkeys(name for _, name in sorted(found)))


def is_extension(key: str, keys: Bindings) -> bool:
    """Say whether a key at the top of a file is only a place for YAML's anchors."""
    if not key.startswith("x-"):
        return False
    return not NearMisses(known for known in keys if known.startswith("x")).of(fold_key(key))


def refuse_key(key: str, keys: Bindings, location: Location) -> None:
    name = name_only(key.lstrip())
    shown = "" if location.private else " " + quote(name)
    location.fail(f"unknown key{shown}{_advice_on_key(key, name, keys, location.context)}")


def _advice_on_key(key: str, name: str, keys: Bindings, context: LoadContext) -> str:
    if "\xa0" in key:
        return f"; it has {NO_BREAK_SPACE}"
    if context.dialect.has_exact_keys and (known := keys.get(fold_key(key))) and known.field:
        return f'; write "{known.field.key}"'
    if fold_key(name) in keys:
        return "; it runs on into other text or spaces; check the colon and the space after it"
    if not context.report.suggestions_left:
        return ""
    # The key may belong one level down, or be written as `section.key`.
    last = fold_key(key.rpartition(".")[2])
    for binding in keys.values():
        below = binding.keys or {}
        inner = _spellings({last: below[last]}) if last in below else []
        if inner and binding.field and binding.is_offered:
            return f'; did you mean "{inner[0]}", nested under "{binding.field.key}"?'
    here = _spellings(keys)
    if suggestion := context.report.suggest(name, here, '"{}"'):
        return suggestion
    return f"; the keys here are {listing(here, 'and')}" if 0 < len(here) <= 12 else "; remove it"


def _spellings(keys: Bindings) -> list[str]:
    """Return the offered keys as the docs write them."""
    spellings = []
    for binding in keys.values():
        if not (binding.field and binding.is_offered):
            continue
        if binding.setting and binding.role == "file":
            spellings.append(binding.setting.file_key or "")
        else:
            spellings.append(binding.field.key or "")
    return spellings
