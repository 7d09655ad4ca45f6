"""Tab completion: the script that makes a shell ask the program, and the program's answer."""

from __future__ import annotations

import argparse
import re

import argcomplete

from flagkit.base.location import Failed, Location
from flagkit.entrypoint.parsers import Filler, subparsers_of
from flagkit.model import Program


def script(prog: str, shell: str, location: Location) -> str | Failed:
    # argcomplete writes the name into shell code without quoting it.
    if not re.fullmatch(r"\w[\w.+-]*", prog):
        return location.fail("completion needs a program name of letters, digits and . _ + - alone")
    return str(argcomplete.shellcode([prog], use_defaults=False, shell=shell))


def answer_tab(program: Program, host: argparse.ArgumentParser | None) -> None:
    """Give the shell its completions, and end the process."""
    root = host or argparse.ArgumentParser(program.options.prog, add_help=False)
    filler = Filler(program, lambda flag, binding: True)
    filler.shows_other_tables = True
    for parser in [root] if program.flags.commands else [root, *subparsers_of(root)]:
        filler.fill(parser, [program.flags])
    argcomplete.CompletionFinder()(root)
