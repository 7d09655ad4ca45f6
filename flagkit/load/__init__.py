"""Turns what the sources give into an instance: `parse`, then `precedence`, then `build`.

`load_program` is the whole pipeline, and the place to start reading.
"""

from __future__ import annotations

from typing import Any

from flagkit.base.location import LoadContext, Location
from flagkit.base.problems import Origin
from flagkit.load.build import load_layers
from flagkit.load.parse import parse
from flagkit.load.precedence import Winners
from flagkit.model import Program, UnknownEnv
from flagkit.model.fields import Section, Setting
from flagkit.sources import Source
from flagkit.sources.argv import CommandLine, flag_source
from flagkit.sources.env import VariableReader, env_source
from flagkit.sources.files import file_sources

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

    if context.files.passed_over:
        from flagkit.sources.folders import report_files_passed_over

        report_files_passed_over(context, program.settings_with(line.commands), config)
    return config, winners


def _set_aside_other_commands(source: Source, line: CommandLine) -> None:
    """One file and one environment serve every command. Only those that run are built."""
    running = (None, *line.commands)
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
