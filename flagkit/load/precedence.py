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
        old: The old path that it was given under, if any.
        patches: For a merged value, the patches of all the layers, from the lowest up.
        over_default: The patches apply to the default. This is false after a lower layer's null.
    """

    __slots__ = ("location", "old", "over_default", "patches", "rank", "value")

    def __init__(
        self, value: Any | Marker | Failed, location: Location, rank: int, old: str = ""
    ) -> None:
        self.value = value
        self.location = location
        self.rank = rank
        self.old = old
        self.patches: list[Any] = []
        self.over_default = True


Winners = dict[Field, Winner]


def choose(layers: Sequence[Layer]) -> Winners:
    """The layers go from the lowest to the highest."""
    winners: Winners = {}
    for rank, layer in enumerate(layers):
        for table in layer.nulls:
            _clear_old_names(table, winners)
        from_this_layer: Winners = {}
        for field, candidate in layer.candidates.items():
            winner = Winner(candidate.value, candidate.location, rank, candidate.old)
            if isinstance(field, Section):
                _clear(field, winners)
            elif candidate.value is PATCHED:
                _stack_patches(winner, candidate.patches, winners.get(field))
            winners[field] = from_this_layer[field] = winner
        for members in _exclusive_members_in_use(from_this_layer):
            if len(members) > 1:
                _refuse_rivals(members)

    # The innermost go first, since an outer exclusive group may switch their whole section off.
    for members in sorted(_exclusive_members_in_use(winners), key=_depth, reverse=True):
        _displace_rivals(members, winners)
    return winners


def _stack_patches(winner: Winner, patches: list[Any], below: Winner | None) -> None:
    """Put a layer's patches on top of those of the layers below it."""
    if below:
        winner.patches = below.patches
        winner.over_default = below.over_default and below.value is not None
        if below.value is FAILED:
            winner.value = FAILED
    winner.patches += patches


def _clear(field: Setting | Section, winners: Winners) -> None:
    """Forget what was set for a field, and for everything inside it."""
    winners.pop(field, None)
    if isinstance(field, Section):
        for inner in field.walk():
            winners.pop(inner, None)


def _clear_old_names(table: str, winners: Winners) -> None:
    """A null takes back what was written inside its table, even if that has moved out since."""
    inside = [field for field, winner in winners.items() if winner.old.startswith(table + ".")]
    for field in inside:
        del winners[field]


def _depth(members: Winners) -> int:
    """Return how many sections are around the members of one exclusive group."""
    return next(iter(members)).path.count(".")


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
    *others, last = [winner.location for winner in members.values()]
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
        stays_false = own is not None and own.value is False and own.rank >= rank
        if not stays_false:
            _clear(rival, winners)
            winners[rival] = Winner(None if rival.optional else False, location, rank)
