"""Hands our flags to a host's argparse parser, for `FlagSet.add_to`."""

from __future__ import annotations

import argparse

from flagkit.entrypoint.filler import Filler, refuse_clashes
from flagkit.model import Binding, Program


def add_to_host(program: Program, parser: argparse.ArgumentParser) -> None:
    """Add the settings and `--config`. The host has its own help and its own version."""

    def is_wanted(flag: str, binding: Binding) -> bool:
        return bool(binding.field) or binding.role in ("config", "removed")

    refuse_clashes(program, parser, is_wanted)
    Filler(program, is_wanted).fill(parser, [program.flags])
