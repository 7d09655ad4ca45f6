"""Turns what the sources give into an instance, and decides which source wins.

`load_program` is the whole pipeline, and the place to start reading. It has three steps: `parse`
gives each value its type, `_choose` applies the precedence, and the `Builder` makes the instance.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from flagkit.base.location import FAILED, Failed, LoadContext, Location
from flagkit.base.problems import Origin
from flagkit.base.text import listing, shorten
from flagkit.load.build import Builder
from flagkit.load.parse import PATCHED, USE_DEFAULT, Candidate, Layer, Winners, parse
from flagkit.model import Options, Program, UnknownEnv
from flagkit.model.fields import Command, Field, Group, Section, Setting
from flagkit.sources import Given, Source
from flagkit.sources.argv import CommandLine, flag_source
from flagkit.sources.env import VariableReader, env_source

_DEFAULT = Origin("default")


def load_program(
    program: Program, line: CommandLine, context: LoadContext, unknown_env: UnknownEnv | None = None
) -> tuple[Any, Winners]:
    """Return the instance, and what won for each field that a source set.

    The problems are left in the context. The instance is of use only if there are none, and if
    nothing was left unchecked.
    """
    options = program.options
    reader = VariableReader(program, line.commands, unknown_env or options.unknown_env)
    flags = flag_source(program, line, context)
    variables = env_source(reader, context.env, context)
    files: list[Source] = []
    if _may_have_files(options, [*flags.given, *variables.given], context):
        from flagkit.sources.files import file_sources

        files = file_sources(program, flags, variables, reader, context)
    provided: list[Source] = []
    if options.providers:
        from flagkit.sources.providers import provider_sources

        provided = provider_sources(program, context)

    # This order is the precedence: a flag over a variable over a provider over a file.
    sources = [*files, *provided, variables, flags]
    if program.flags.commands:
        for source in sources:
            _set_aside_other_commands(source, line)
    layers = [parse(source) for source in sources]
    config, winners = load_layers(
        program.root, options.defaults, layers, Location(context), commands=line.commands
    )

    if context.files.passed_over:  # A folder had files that were not read.
        context.files.passed_over.report(context, program.settings_with(line.commands), config)
    return config, winners


def load_layers(
    root: Group,
    base: Any,
    layers: Sequence[Layer],
    location: Location,
    merging: bool = False,
    commands: Sequence[Command | Failed] = (),
) -> tuple[Any | Failed, Winners]:
    """Make one instance from parsed layers. The program's class and every object come this way.

    `base` is the instance that gives the defaults, or NOTHING. `location` is that of the object,
    and is empty for a program. `merging` is true for an object in a merged map. There, a null also
    deletes the value in `base`. `commands` are those that run.
    """
    winners = _choose(layers)
    may_be_set = {setting for layer in layers for setting in layer.may_set}
    builder = Builder(winners, may_be_set, location, merging, commands)
    return builder.instance(root, base), winners


def _may_have_files(options: Options, entries: list[Given], context: LoadContext) -> bool:
    if options.optional_files or options.config_variable in context.env:
        return True
    return any(given.binding.role == "config" for given in entries)


def _set_aside_other_commands(source: Source, line: CommandLine) -> None:
    """One file and one environment serve every command. Only those that run are built."""
    running = (None, *line.commands)  # A field outside all commands has None as its command.
    entries, source.given = source.given, []
    for given in entries:
        field = given.binding.field
        if field and field.command not in running:
            source.unused.append(given)
        else:
            source.given.append(given)


def origins_of(settings: list[Setting], winners: Winners) -> dict[str, Origin]:
    origins = dict.fromkeys([setting.path for setting in settings], _DEFAULT)
    for field, winner in winners.items():
        if not isinstance(field, Section):
            origins[field.path] = winner.location.origin
            continue
        # A section's null is the origin of each of its settings that nothing set afterwards.
        for setting in field.settings():
            if setting not in winners and setting.path in origins:
                origins[setting.path] = winner.location.origin
    return origins


# Precedence


class _Ranked(Candidate):
    """A winner in an exclusive group. `rank` is the position of its layer; a higher one wins."""

    def __init__(self, candidate: Candidate, rank: int) -> None:
        super().__init__(candidate.value, candidate.location, candidate.patches)
        self.old = candidate.old
        self.over_default = candidate.over_default
        self.rank = rank


def _choose(layers: Sequence[Layer]) -> Winners:
    """Choose each field's value. The layers go from the lowest to the highest, which wins."""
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
                winner = _Ranked(winner, rank)
                exclusive[field] = winner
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
