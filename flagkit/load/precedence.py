"""The second step: chooses each field's value among the layers. The highest layer wins."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from flagkit.base.location import FAILED
from flagkit.base.text import listing, shorten
from flagkit.load.parse import PATCHED, USE_DEFAULT, Candidate, Layer
from flagkit.model.fields import Field, Group, Section, Setting

Winners = dict[Field, Candidate]  # A winner is the candidate that was chosen.


class _Ranked(Candidate):
    """A winner in an exclusive group. `rank` is the position of its layer; a higher one wins."""

    def __init__(self, candidate: Candidate, rank: int) -> None:
        super().__init__(candidate.value, candidate.location, candidate.patches)
        self.old = candidate.old
        self.over_default = candidate.over_default
        self.rank = rank


def choose(layers: Sequence[Layer]) -> Winners:
    """The layers go from the lowest to the highest. They stay as they are."""
    winners: Winners = {}
    has_exclusive = False
    for rank, layer in enumerate(layers):
        for table in layer.nulls:
            _clear_old_names(table, winners)
        exclusive: Winners = {}
        for field, candidate in layer.candidates.items():
            winner = candidate
            if isinstance(field, Section):
                _clear(field, winners)
            elif candidate.value is PATCHED and not field.counts:  # A count starts at its default.
                winner = _stacked(candidate, winners.get(field))
            if field.in_exclusive_group:
                winner = exclusive[field] = _Ranked(winner, rank)
            winners[field] = winner
        if not exclusive:
            continue
        has_exclusive = True
        for members in _exclusive_members_in_use(exclusive):
            if len(members) > 1:
                _refuse_rivals(members)

    if not has_exclusive:
        return winners
    # The innermost go first, since an outer exclusive group may switch their whole section off.
    for members in sorted(_exclusive_members_in_use(winners), key=_depth, reverse=True):
        _displace_rivals(members, winners)
    return winners


def _stacked(candidate: Candidate, below: Candidate | None) -> Candidate:
    """Put a layer's patches on top of those of the layers below it."""
    if below is None:
        return candidate
    value = FAILED if below.value is FAILED else PATCHED
    winner = Candidate(value, candidate.location, [*below.patches, *candidate.patches])
    winner.old = candidate.old
    winner.over_default = below.over_default and below.value is not None
    return winner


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


def _depth(members: Mapping[Field, _Ranked]) -> int:
    """Return how many sections are around the members of one exclusive group."""
    return next(iter(members)).path.count(".")


def _exclusive_members_in_use(winners: Winners) -> list[dict[Field, _Ranked]]:
    """Return the members that are set, for each exclusive group. Any setting sets its section."""
    groups: dict[tuple[Group, str], dict[Field, _Ranked]] = {}
    for field, winner in winners.items():
        if not isinstance(winner, _Ranked) or winner.value is USE_DEFAULT or winner.value is FAILED:
            continue
        is_off = winner.value is None or winner.value is False
        for member in field.lineage():
            if member.options.exclusive and not (member is field and is_off):
                members = groups.setdefault((member.parent, member.options.exclusive), {})
                if member not in members or winner.rank > members[member].rank:
                    members[member] = winner
    return list(groups.values())


def _refuse_rivals(members: Mapping[Field, _Ranked]) -> None:
    *others, last = [winner.location for winner in members.values()]
    names = listing((shorten(location.key or location.name) for location in others), "and")
    last.fail(f"cannot be set together with {names}; keep one")
    for winner in members.values():
        winner.value = FAILED


def _displace_rivals(members: Mapping[Field, _Ranked], winners: Winners) -> None:
    """Switch off every member of an exclusive group but the one from the highest layer."""
    chosen = max(members, key=lambda field: members[field].rank)
    location, rank = members[chosen].location, members[chosen].rank
    for rival in chosen.rivals():
        own = winners.get(rival)
        stays_false = isinstance(own, _Ranked) and own.value is False and own.rank >= rank
        if not stays_false:
            _clear(rival, winners)
            off = Candidate(None if rival.optional else False, location)
            winners[rival] = _Ranked(off, rank)
