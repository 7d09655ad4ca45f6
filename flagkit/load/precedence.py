"""The second step: chooses each field's value among the layers. The highest layer wins."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from flagkit.base.location import FAILED, Failed, Location
from flagkit.base.text import listing, shorten
from flagkit.load.parse import PATCHED, USE_DEFAULT, Layer, Marker
from flagkit.model.fields import Field, Group, Section, Setting


class Winner:
    """The value that won, and where it came from.

    Attributes:
        rank: The position of its layer. A higher one wins.
        patches: For a merged value, the patches of all the layers, from the lowest up.
        over_default: The patches apply to the default. This is false after a lower layer's null.
    """

    __slots__ = ("location", "over_default", "patches", "rank", "value")

    def __init__(self, value: Any | Marker | Failed, location: Location, rank: int) -> None:
        self.value = value
        self.location = location
        self.rank = rank
        self.patches: list[Any] = []
        self.over_default = True


Winners = dict[Field, Winner]


def choose(layers: Sequence[Layer]) -> Winners:
    """The layers go from the lowest to the highest."""
    winners: Winners = {}
    old_paths: dict[Setting | Section, str] = {}  # For each winner that was given by an old name.
    for rank, layer in enumerate(layers):
        # A null takes back what was written inside its table, even if that has moved out since.
        for table in layer.nulls:
            for field in [f for f, path in old_paths.items() if path.startswith(table + ".")]:
                winners.pop(field, None)
                del old_paths[field]
        new: Winners = {}
        for field, candidate in layer.candidates.items():
            winner = new[field] = Winner(candidate.value, candidate.location, rank)
            below = winners.get(field)
            if isinstance(field, Section):
                _clear(field, winners)
            elif candidate.value is PATCHED:
                if below:
                    winner.patches = below.patches
                    winner.over_default = below.over_default and below.value is not None
                    winner.value = FAILED if below.value is FAILED else PATCHED
                winner.patches += candidate.patches
            winners[field] = winner
            if candidate.old or field in old_paths:
                old_paths[field] = candidate.old
        for members in _exclusive_members_in_use(new):
            if len(members) > 1:
                _refuse_rivals(members)

    # The innermost go first, since an outer exclusive group may switch their whole section off.
    groups = _exclusive_members_in_use(winners)
    for members in sorted(groups, key=lambda members: -next(iter(members)).path.count(".")):
        _displace_rivals(members, winners)
    return winners


def _clear(field: Setting | Section, winners: Winners) -> None:
    """Forget what was set for a field, and for everything inside it."""
    for inner in (field, *field.walk()) if isinstance(field, Section) else (field,):
        winners.pop(inner, None)


def _exclusive_members_in_use(winners: Winners) -> list[Winners]:
    """Return the members that are set, for each exclusive group. Any setting sets its section."""
    groups: dict[tuple[Group, str], Winners] = {}
    for field, winner in winners.items():
        if not field.in_exclusive_group or winner.value is USE_DEFAULT or winner.value is FAILED:
            continue
        is_off = winner.value is None or winner.value is False
        for member in field.lineage():
            if member.options.exclusive and not (member is field and is_off):
                members = groups.setdefault((member.parent, member.options.exclusive), {})
                if member not in members or winner.rank > members[member].rank:
                    members[member] = winner
    return list(groups.values())


def _refuse_rivals(members: Mapping[Field, Winner]) -> None:
    *others, last = (winner.location for winner in members.values())
    names = listing((shorten(location.key or location.name) for location in others), "and")
    last.fail(f"cannot be set together with {names}; keep one")
    for winner in members.values():
        winner.value = FAILED


def _displace_rivals(members: Mapping[Field, Winner], winners: Winners) -> None:
    """Switch off every member of an exclusive group but the one from the highest layer."""
    chosen = max(members, key=lambda field: members[field].rank)
    location, rank = members[chosen].location, members[chosen].rank
    for rival in chosen.rivals():
        own = winners.get(rival)
        if not (own and own.value is False and own.rank >= rank):
            _clear(rival, winners)
            winners[rival] = Winner(None if rival.optional else False, location, rank)
