"""Compares the types of a setting in two releases."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import attrs

from flagkit.base.text import escape, listing
from flagkit.describe.type_info import TypeInfo, identity_of
from flagkit.model import fold_key
from flagkit.tools.diff.changes import (
    BREAKING,
    CHANGED,
    COMPATIBLE,
    NOT_COMPARED,
    Finding,
    code,
)
from flagkit.tools.diff.choices import choice_changes, enum_changes
from flagkit.tools.diff.constraints import constraint_changes
from flagkit.tools.diff.gates import gate_changes
from flagkit.tools.diff.leftovers import unjudged
from flagkit.tools.diff.server_rules import ATOMIC, list_key_changes, rule_changes
from flagkit.tools.diff.traits import Trait, trait_changes
from flagkit.tools.diff.type_facts import identities, may_read, members_by_tag, members_of
from flagkit.tools.walking import types_within

_TYPE_TRAITS = {
    "atomic": ATOMIC,
    "exists": Trait(
        gained=Finding(BREAKING, "the path must now exist"),
        lost=Finding(COMPATIBLE, "the path need not exist now"),
    ),
    "unsplit": Trait(
        gained=Finding(CHANGED, "a flag was split into items, and is now one item"),
        lost=Finding(CHANGED, "a flag was one item, and is now split into items"),
    ),
    "unique": Trait(
        gained=Finding(CHANGED, "was a list, and is now a set, which drops repeats"),
        lost=Finding(CHANGED, "was a set, and is now a list, which keeps repeats"),
    ),
}

# These keys of a type follow from its identity and its form, so they need no rule of their own.
_DERIVED_KEYS = ("name", "schema", "table", "is_path", "measure", "own_parser")
# The keys of a type that the comparison judges.
_JUDGED_KEYS = {
    *("form", "identity", "optional", "items", "object", "tag", "tags", "gates", "old_gates"),
    *(*_TYPE_TRAITS, "can_be_empty", "unit", "separator", "constraints", "choices", "members"),
    *("rules", "list_key"),
    *_DERIVED_KEYS,
    "container",  # Whether a list is a tuple makes no difference to an operator.
}
# A union is compared member by member, so only these keys of the union itself are judged.
_JUDGED_UNION_KEYS = ("form", "name", "items", "optional", "can_be_empty", "rules")


@attrs.frozen
class ObjectPair:
    """An object that a type holds in both releases. The labels are keys of their `objects`."""

    inner: str  # Its path inside the setting, such as `[]` for the items of a list.
    old_label: str
    new_label: str


@attrs.define
class TypeComparison:
    """Walks the old and the new type of one setting side by side.

    Attributes:
        may_be_patched: Whether a source may patch the setting's maps, and not replace them.
        findings: The differences that were found.
        objects: The objects that were met. The caller compares their fields later.
    """

    may_be_patched: bool
    findings: list[Finding] = attrs.Factory(list)
    objects: list[ObjectPair] = attrs.Factory(list)

    def compare(self, old: TypeInfo, new: TypeInfo, inner: str = "", in_map: bool = False) -> None:
        """`inner` is the path of these types inside the setting. It is empty for the whole."""
        self._add(inner, self._none_changes(old, new, inner, in_map))
        self._add(inner, rule_changes(old.get("rules", ()), new.get("rules", ())))
        if {old["form"], new["form"]} <= {"single", "union"}:
            self._add(inner, _union_changes(old, new))
        elif _have_same_shape(old, new):
            self._add(inner, _option_changes(old, new))
            self._compare_parts(old, new, inner)
        else:
            self._add(inner, [_replaced_type(old, new)])

    def _add(self, inner: str, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.findings.append(attrs.evolve(finding, inner=inner + finding.inner))

    def _none_changes(
        self, old: TypeInfo, new: TypeInfo, inner: str, in_map: bool
    ) -> Iterator[Finding]:
        if old.get("optional") and not new.get("optional"):
            yield Finding(BREAKING, "could be None, and now cannot")
        # A whole setting that may now be None is left to `rules`, which knows its default.
        elif inner and new.get("optional") and not old.get("optional"):
            if in_map and self.may_be_patched:
                text = f"may now be None, so {code('null')} may no longer drop the entry"
                yield Finding(CHANGED, text)
            else:
                yield Finding(COMPATIBLE, "may now be None")

    def _compare_parts(self, old: TypeInfo, new: TypeInfo, inner: str) -> None:
        form = old["form"]
        if form == "gates":
            self._add(inner, gate_changes(old, new))
        elif form == "object":
            self.objects.append(ObjectPair(inner, old["object"], new["object"]))
        elif form == "tagged":
            self._add(inner, self._tagged_changes(old, new, inner))
        elif form == "list":
            self.compare(old["items"][0], new["items"][0], f"{inner}[]")
        elif form == "map":
            self.compare(old["items"][0], new["items"][0], f"{inner}[key]", in_map=True)
            self.compare(old["items"][1], new["items"][1], f"{inner}[]", in_map=True)
        elif form == "tuple":
            for index, old_item in enumerate(old["items"]):
                self.compare(old_item, new["items"][index], f"{inner}[{index}]")

    def _tagged_changes(self, old: TypeInfo, new: TypeInfo, inner: str) -> Iterator[Finding]:
        """Compare the tags, and add each member that both releases have to `objects`."""
        if fold_key(old["tag"]) != fold_key(new["tag"]):
            text = f"was chosen by {code(old['tag'])}, and is now by {code(new['tag'])}"
            yield Finding(BREAKING, text)
            return
        before, after = members_by_tag(old), members_by_tag(new)
        for tag, member in before.items():
            if tag not in after:
                yield Finding(BREAKING, f"no longer accepts the {old['tag']} {code(tag)}")
                continue
            for text in unjudged(member, after[tag], _JUDGED_KEYS):
                yield Finding(CHANGED, text, f"[{tag}]")
            pair = ObjectPair(f"{inner}[{tag}]", member["object"], after[tag]["object"])
            self.objects.append(pair)
        for tag in after:
            if tag not in before:
                yield Finding(COMPATIBLE, f"now accepts the {new['tag']} {code(tag)} too")


def unjudged_in_new_type(info: TypeInfo) -> list[str]:
    """Return the words for each key in the type of an added setting that no rule knows."""
    texts = []
    for part in types_within(info):
        texts += unjudged({}, part, _JUDGED_KEYS)
    return texts


def _have_same_shape(old: TypeInfo, new: TypeInfo) -> bool:
    if old["form"] != new["form"]:
        return False
    return old["form"] != "tuple" or len(old["items"]) == len(new["items"])


def _replaced_type(old: TypeInfo, new: TypeInfo) -> Finding:
    """Another type is breaking, unless it certainly accepts all the text that the old one did."""
    what = _was_and_is(old, new)
    before, after = identities(old), identities(new)
    if before == ("int",) and after == ("float",):
        return Finding(CHANGED, f"{what}, which rounds large integers and does not read 0x10")
    was_single = old["form"] in ("single", "union") and "table" not in old
    is_now_text = after == ("str",)
    is_now_list_of_old = after == ("list", *before)  # A list's identities follow its form.
    accepts_all = new["form"] == "any" or (was_single and (is_now_text or is_now_list_of_old))
    if accepts_all and "constraints" not in new:
        return Finding(CHANGED, f"{what}, which reads the same text as another value")
    return Finding(BREAKING, what)


# Single values, and unions of them


def _union_changes(old: TypeInfo, new: TypeInfo) -> Iterator[Finding]:
    """A single value is compared as a union of one. All choices count as one member."""
    has_identities = all("identity" in member for member in members_of(old) + members_of(new))
    before = _members_by_identity(old, has_identities)
    after = _members_by_identity(new, has_identities)
    if before.keys() - after.keys():
        yield _replaced_type(old, new)
        return

    for text in unjudged(_union_itself(old), _union_itself(new), _JUDGED_UNION_KEYS):
        yield Finding(CHANGED, text)
    for index, identity in enumerate(before):
        later_members = list(before.values())[index + 1 :]
        # A new `unit` would take plain numbers away from a later member that read them.
        took_numbers = any(may_read(member, "1") for member in later_members)
        yield from _option_changes(before[identity], after[identity], took_numbers)
    if [identity for identity in after if identity in before] != list(before):
        yield Finding(CHANGED, f"{_was_and_is(old, new)}, which tries its members in another order")
    if any(member.get("own_parser") for member in before.values()):
        yield Finding(NOT_COMPARED, "the program's own code that reads it")

    others = [after[identity] for identity in before if identity != "choice"]
    yield from choice_changes(old, new, others)
    yield from enum_changes(old, new)
    yield from _added_members(before, after, _was_and_is(old, new))


def _union_itself(info: TypeInfo) -> Mapping[str, Any]:
    return info if info["form"] == "union" else {}


def _members_by_identity(info: TypeInfo, has_identities: bool) -> dict[str, TypeInfo]:
    members = {}
    for member in members_of(info):
        if member.get("own_parser") and not has_identities:
            # A snapshot of 0.2.0 knows the program's own types only by their names in help.
            members[f"own:{member['name']}"] = member
        else:
            members[identity_of(member)] = member
    return members


def _added_members(
    before: dict[str, TypeInfo], after: dict[str, TypeInfo], what: str
) -> Iterator[Finding]:
    """A new member is harmless if it cannot take text that gave a later member, or None."""
    order = list(after)
    for index, identity in enumerate(order):
        if identity in before or identity == "choice":
            continue
        member = after[identity]
        precedes_old_member = any(later in before for later in order[index + 1 :])
        if precedes_old_member or may_read(member, "null") or member.get("can_be_empty"):
            yield Finding(CHANGED, f"{what}, which may read the same text as another value")
        else:
            yield Finding(COMPATIBLE, what)


# The options of a type that is otherwise the same


def _option_changes(old: TypeInfo, new: TypeInfo, took_numbers: bool = False) -> Iterator[Finding]:
    """`took_numbers` is true if a later member of the old union could read a plain number."""
    for text in unjudged(old, new, _JUDGED_KEYS):
        yield Finding(CHANGED, text)
    yield from trait_changes(_TYPE_TRAITS, old, new)
    if old.get("can_be_empty") and not new.get("can_be_empty"):
        yield Finding(BREAKING, "could be empty, and now cannot")
    elif new.get("can_be_empty") and not old.get("can_be_empty"):
        yield Finding(CHANGED if old.get("optional") else COMPATIBLE, "empty text is now a value")
    if old.get("unit") != new.get("unit"):
        yield _unit_change(old.get("unit"), new.get("unit"), took_numbers)
    if old.get("separator") != new.get("separator"):
        before, after = _places_of_splitting(old), _places_of_splitting(new)
        yield Finding(CHANGED, f"its text was split at {before}, and now at {after}")
    yield from constraint_changes(old, new)
    yield from list_key_changes(old, new)


def _places_of_splitting(info: TypeInfo) -> str:
    if "separator" not in info:
        return "line endings" if info.get("unsplit") else "commas"
    if info["separator"] == ",":
        return "every comma, even inside quotes"
    return "white space" if info["separator"] == " " else code(escape(info["separator"]))


def _unit_change(old: str | None, new: str | None, took_numbers: bool) -> Finding:
    without_unit = "read as another type" if took_numbers else "refused"
    before = f"in {code(old)}" if old else without_unit
    after = f"in {code(new)}" if new else without_unit
    text = f"a plain number was {before}, and is now {after}"
    if not new:
        return Finding(BREAKING, text)
    if old or took_numbers:
        return Finding(CHANGED, text)
    return Finding(COMPATIBLE, text)


# The names of types in messages


def _was_and_is(old: TypeInfo, new: TypeInfo) -> str:
    before, after = code(old["name"]), code(new["name"])
    if before == after:
        return f"was {before} ({_origins(old)}), and is now {after} ({_origins(new)})"
    return f"was {before}, and is now {after}"


def _origins(info: TypeInfo) -> str:
    """Say whose code reads a type, for two types that help calls the same."""
    own = []
    for identity in identities(info):
        how, _, name = identity.partition(":")
        if name:
            reader = "own" if how == "own" else "hook for"
            own.append(f"the program's {reader} {code(name)}")
    return listing(own, "and") if own else "built in"
