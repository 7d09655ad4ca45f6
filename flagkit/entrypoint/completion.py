"""Tab completion: the script that makes a shell ask the program, and the program's answer."""

from __future__ import annotations

import argparse
import os
import re

import argcomplete

from flagkit.base.location import Failed, Location
from flagkit.entrypoint.parsers import Filler, subparsers_of
from flagkit.model import Binding, Program


def script(prog: str, shell: str, location: Location) -> str | Failed:
    # argcomplete writes the name into shell code without quoting it.
    if not re.fullmatch(r"\w[\w.+-]*", prog):
        return location.fail("completion needs a program name of letters, digits and . _ + - alone")
    return str(argcomplete.shellcode([prog], use_defaults=False, shell=shell))


def answer_tab(program: Program, host: argparse.ArgumentParser | None) -> None:
    """Give the shell its completions, and end the process."""
    line, point = os.environ.get("COMP_LINE", ""), int(os.environ.get("COMP_POINT", "0"))
    # This only narrows the flags down, so it need not split the line just as a shell would.
    *before, prefix = (word.strip("\"'") for word in line[:point].replace("\t", " ").split(" "))
    typed = {word.partition("=")[0] for word in (*before, prefix)}
    short = (word[1:] for word in typed if word.startswith("-") and not word.startswith("--"))
    letters = set("".join(short)) - {"-"}

    def is_wanted(flag: str, binding: Binding) -> bool:
        """argparse is slow to take a flag, so give it only those that were typed or could be."""
        return flag.startswith(prefix) or flag in typed or flag[1] in letters

    root = host or argparse.ArgumentParser(program.options.prog, add_help=False)
    filler = Filler(program, is_wanted)
    filler.shows_other_tables = True
    values = {word.partition("=")[2] for word in before}
    filler.bool_spellings = [word for word in filler.bool_spellings if word in values]
    for parser in [root] if program.flags.commands else [root, *subparsers_of(root)]:
        filler.fill(parser, [program.flags])
    argcomplete.CompletionFinder()(root)
