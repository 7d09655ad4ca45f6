"""Answers the flags that ask the entrypoint to print something and exit."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import NoReturn

from flagkit.base.location import FAILED, LoadContext, Location
from flagkit.base.terminal import OutputError, paint, wants_colour, write_error, write_output
from flagkit.base.text import quote
from flagkit.formats import Node
from flagkit.kinds.scalars import OneOf
from flagkit.model import PRINTING_ROLES, ROLE_CHOICES, Program
from flagkit.sources import public_or_mask
from flagkit.sources.argv import CommandLine, FlagUse


def answer_builtin_flags(program: Program, line: CommandLine, context: LoadContext) -> str | None:
    """Answer the flags that need no settings, however wrong the rest of the input is.

    Takes the built-in flags out of the line, and returns the format for `--print-config`, if any.
    """
    uses = [use for use in line.uses if use.binding.role in PRINTING_ROLES]
    line.uses = [use for use in line.uses if use.binding.role not in PRINTING_ROLES]
    roles = {use.binding.role for use in uses}
    if "help" in roles:
        asked = [use for use in uses if use.binding.role == "help"]
        print_and_exit(program, _help(program, line.named_command, asked[-1]))
    if "version" in roles:
        print_and_exit(program, f"{program.options.prog} {program.options.version}\n")

    dump_format = None
    for use in uses:
        location = Location(context, "flag", use.typed)
        choices = ROLE_CHOICES[use.binding.role]
        # Only `--print-config` may come without a value.
        typed = "table" if use.value is None else use.value
        word = OneOf.of_literal(choices).read(Node(typed), location)
        if not isinstance(word, str):
            continue
        if use.binding.role == "print-config":
            dump_format = word
        else:
            from flagkit.entrypoint.completion import script

            code = script(program.options.prog, word, location)
            if code is not FAILED:
                print_and_exit(program, code)
    return dump_format


def _help(program: Program, command_path: str, use: FlagUse) -> str:
    has_colour = wants_colour(sys.stdout, os.environ)
    if use.value:
        from flagkit.render.help_search import search_help

        if found := search_help(program, command_path, use.value, has_colour):
            return found
        word = quote(public_or_mask(use.value, use.value))
        write_error(f"{program.options.prog}: no setting has {word} in its name or its help")
        raise SystemExit(1)

    from flagkit.render.help import brief_help, full_help

    # If a setting has taken --help for itself, -h is the only way to all of the help.
    long_flag = program.flags.bindings.get("--help")
    if use.typed == "-h" and long_flag is use.binding:
        return brief_help(program, command_path, has_colour)
    return full_help(program, command_path, has_colour)


def print_and_exit(program: Program, text: str, warnings: Iterable[str] = ()) -> NoReturn:
    for warning in warnings:
        label = paint("warning:", "warning", wants_colour(sys.stderr, os.environ))
        write_error(f"{program.options.prog}: {label} {warning}")
    try:
        write_output(text)
    except OutputError as error:
        write_error(f"{program.options.prog}: {error}")
        raise SystemExit(2) from None
    raise SystemExit(0)
