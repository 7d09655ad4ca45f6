"""Precedence: chooses each setting's value from sources that are ranked from low to high."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from attrs import NOTHING

from flagkit.base.location import FAILED, Location
from flagkit.base.text import listing, shorten
from flagkit.formats.node import Node
from flagkit.kinds.kind import Patch
from flagkit.model.fields import Field, Section, Setting
from flagkit.sources import Given, Source

DEFAULT: Any = object()  # a written null, which asks for the default
PATCHED: Any = object()  # the value is what `patches` make of the default


class Winner:
    """The value that won, and where it came from."""

    __slots__ = ("over_default", "patches", "place", "rank", "value")

    def __init__(self, value: Any, place: Location, patches: Sequence[Patch] = ()) -> None:
        self.value = value
        self.place = place
        self.patches = patches
        self.over_default = True  # False once a null has deleted the default
        self.rank = 0


Winners = dict[Field, Winner]


def resolve(sources: Sequence[Source], merging: bool = False) -> Winners:
    """`merging` makes every table merge, for an object inside a merged map."""
    chosen: Winners = {}
    for rank, source in enumerate(sources):
        offers = _offers(source, merging)
        for rivals in _claims(offers):
            if len(rivals) > 1:
                _refuse_rivals(rivals)
        for field, choice in offers.items():
            choice.rank = rank
            below = chosen.get(field)
            if below and choice.value is PATCHED:
                choice.patches = [*below.patches, *choice.patches]
                choice.over_default = below.over_default and below.value is not None
                choice.value = FAILED if below.value is FAILED else PATCHED
            elif below or isinstance(field, Section):
                _forget(field, chosen)
            chosen[field] = choice
    for rivals in _claims(chosen):
        winner = max(rivals, key=lambda field: rivals[field].rank)
        for field in winner.rivals():
            _forget(field, chosen)
            chosen[field] = Winner(None if field.optional else False, rivals[winner].place)
    return chosen


def _forget(field: Field, chosen: Winners) -> None:
    for inner in (field, *field.walk()) if isinstance(field, Section) else (field,):
        choice = chosen.pop(inner, None)
        if choice and choice.patches and isinstance(inner, Setting):
            inner.kind.merge(NOTHING, choice.patches)  # a bad value counts even when overridden


def _offers(source: Source, merging: bool) -> Winners:
    """What one source says of each field. A section's null comes first: it clears what is below."""
    by_field: dict[Field, list[Given]] = {}
    for given in source:
        name = given.name
        if name.old or (name.field and name.field.deprecated):
            _announce(given)
        if name.field:
            by_field.setdefault(name.field, []).append(given)
    offers: Winners = {
        field: Winner(None if field.optional else DEFAULT, givens[-1].place)
        for field, givens in by_field.items()
        if isinstance(field, Section)
    }
    for field, givens in by_field.items():
        if isinstance(field, Setting):
            offers[field] = _agree(field, givens, field.merges or (merging and field.kind.is_table))
    return offers


def _announce(given: Given) -> None:
    name, place = given.name, given.place
    if name.role == "removed":
        place.warn(f"removed, and ignored: {name.note}" if name.note else "removed, and ignored")
    elif name.old:
        place.warn(f"renamed; use {name.note}")
    if name.field and name.field.deprecated:
        place.warn(f"deprecated: {name.field.deprecated}")


def _agree(setting: Setting, givens: list[Given], merges: bool) -> Winner:
    """One source may speak of a setting by its old and its new name, or by value and by file."""
    if len(givens) == 1:
        return _read(setting, givens, merges)
    if setting.has_file:  # a chart may list both forms, and leave one of them empty
        givens = [given for given in givens if given.node.value] or givens[-1:]
    spellings: dict[tuple[str | None, bool], list[Given]] = {}
    for given in givens:
        spellings.setdefault((given.name.old, given.name.role == "file"), []).append(given)
    newest_last = sorted(spellings, key=lambda spelling: spelling[0] is None)
    *others, choice = (_read(setting, spellings[spelling], merges) for spelling in newest_last)
    for other in others:
        where = shorten(other.place.key or other.place.name)
        if len({is_file for _, is_file in spellings}) > 1:
            choice.value = choice.place.fail(f"{where} sets this secret too; keep one")
        elif other.value is FAILED or choice.value is FAILED:
            choice.value = FAILED
        elif _said(other) != _said(choice):
            choice.value = choice.place.fail(f"{where} gives it another value; keep one")
    return choice


def _said(choice: Winner) -> Any:
    return choice.value, [_bare(node) for node, _ in choice.patches]


def _bare(node: Node) -> Any:
    if isinstance(node.value, dict):
        return {key: _bare(item) for key, item in node.value.items()}
    return [_bare(item) for item in node.value] if isinstance(node.value, list) else node.value


def _read(setting: Setting, givens: list[Given], merges: bool) -> Winner:
    """More than one given comes of a repeated flag."""
    kind = setting.kind
    values, patches = [], []
    for given in givens:
        node, place = given.node, given.place
        place.private |= setting.private
        if isinstance(node.value, str) and place.run.skips(node.value, place):
            values.append(FAILED)
        elif node.value is None or kind.is_none(node):
            values.append(None if setting.optional else DEFAULT)
        elif given.name.role == "file":
            from flagkit.sources.secret_file import read_secret_file

            values.append(read_secret_file(kind, node, place))
        elif merges:
            patches.append((node, place))
        else:
            values.append(kind.read(node, place))
    if any(value is FAILED for value in values):
        return Winner(FAILED, place, patches)
    if patches:
        return Winner(PATCHED, place, patches)
    return Winner(values[0] if len(values) == 1 else kind.add_up(values), place)


def _claims(choices: Winners) -> list[Winners]:
    """For each exclusive group, the members that are set. Any setting in a section sets it."""
    groups: dict[tuple[Field | None, str], Winners] = {}
    for field, choice in choices.items():
        if not field.in_group or choice.value is DEFAULT or choice.value is FAILED:
            continue
        is_off = choice.value is None or choice.value is False
        for member in field.lineage():
            if member.options.exclusive and not (member is field and is_off):
                rivals = groups.setdefault((member.parent, member.options.exclusive), {})
                if member not in rivals or choice.rank > rivals[member].rank:
                    rivals[member] = choice
    return list(groups.values())


def _refuse_rivals(rivals: Winners) -> None:
    places = [choice.place for choice in rivals.values()]
    where = (shorten(place.key or place.name) for place in places[:-1])
    places[-1].fail(f"cannot be set together with {listing(where, 'and')}; keep one")
    for choice in rivals.values():
        choice.value = FAILED
