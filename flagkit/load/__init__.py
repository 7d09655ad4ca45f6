"""Turns what the sources give into an instance: `parse`, then `precedence`, then `build`.

`load_program` is the whole pipeline, and the place to start reading.
"""

from __future__ import annotations

from typing import Any

from flagkit.base.location import LoadContext, Location
from flagkit.base.problems import Origin
from flagkit.load.build import load_layers
from flagkit.load.parse import parse
from flagkit.model import Program, UnknownEnv
from flagkit.model.fields import Section
from flagkit.sources.argv import CommandLine, flag_source
from flagkit.sources.env import env_source
from flagkit.sources.files import file_sources

_DEFAULT = Origin("default")


def load_program(
    program: Program, line: CommandLine, context: LoadContext, unknown_env: UnknownEnv | None = None
) -> tuple[Any, dict[str, Origin]]:
    """Return the instance, and the origin of each setting.

    The problems are left in the context. The instance is of use only if there are none, and if
    nothing was left unchecked.
    """
    flags = flag_source(program, line, context)
    variables = env_source(
        program, context.env, context, unknown_env or program.options.unknown_env
    )
    files = file_sources(program, flags, variables, context)

    # This order is the precedence: a flag over a variable over a file.
    layers = [parse(source) for source in (*files, variables, flags)]
    config, winners = load_layers(program.root, program.options.defaults, layers, Location(context))

    origins = dict.fromkeys([setting.path for setting in program.settings], _DEFAULT)
    for field, winner in winners.items():
        if not isinstance(field, Section):
            origins[field.path] = winner.location.origin
            continue
        # A section's null is the origin of each of its settings that nothing set afterwards.
        for setting in field.settings():
            if setting not in winners:
                origins[setting.path] = winner.location.origin
    return config, origins
