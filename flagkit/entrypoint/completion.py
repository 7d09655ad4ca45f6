"""Tab completion: the script that makes a shell ask the program, and the program's answer."""

from __future__ import annotations

import argparse
import os
import re

import argcomplete

from flagkit.base.location import Failed, Location
from flagkit.entrypoint.filler import Filler, subparsers_of
from flagkit.model import Binding, Program


def script(prog: str, shell: str, location: Location) -> str | Failed:
    # argcomplete writes the name into shell code without quoting it.
    if not re.fullmatch(r"\w[\w.+-]*", prog):
        return location.fail("completion needs a program name of letters, digits and . _ + - alone")
    return str(argcomplete.shellcode([prog], use_defaults=False, shell=shell))


def answer_tab(program: Program, host: argparse.ArgumentParser | None) -> None:
    """Give the shell its completions, and end the process."""
    *before, prefix = _words_before_cursor()
    typed = {word.partition("=")[0] for word in (*before, prefix)}
    letters: set[str] = set()  # Each letter of a word such as `-vx` may be a short flag.
    for word in typed:
        if word.startswith("-") and not word.startswith("--"):
            letters.update(word.replace("-", ""))

    def is_wanted(flag: str, binding: Binding) -> bool:
        """argparse is slow to take a flag, so give it only those that were typed or could be."""
        return flag.startswith(prefix) or flag in typed or flag[1] in letters

    root = host if host else argparse.ArgumentParser(program.options.prog, add_help=False)
    filler = Filler(program, is_wanted)
    filler.shows_other_tables = True
    filler.typed_values = {word.partition("=")[2] for word in before}
    parsers = [root]
    if not program.flags.commands:
        parsers += subparsers_of(root)  # Our flags may also follow a command of the host.
    for parser in parsers:
        filler.fill(parser, [program.flags])
    argcomplete.CompletionFinder()(root)


def _words_before_cursor() -> list[str]:
    """These only narrow the flags down, so the line need not be split just as a shell would."""
    cursor = int(os.environ.get("COMP_POINT", "0"))
    line = os.environ.get("COMP_LINE", "")[:cursor]
    return [word.strip("\"'") for word in line.replace("\t", " ").split(" ")]
