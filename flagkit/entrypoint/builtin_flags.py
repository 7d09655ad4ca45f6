"""Answers the flags that ask the entrypoint to print something and exit."""

from __future__ import annotations

import functools
import io
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from flagkit.base.location import LoadContext, Location
from flagkit.formats.node import Node
from flagkit.kinds.scalars import OneOf
from flagkit.model.fields import DUMP_FORMATS, SHELLS, Binding, Program
from flagkit.sources.argv import FlagUse

if TYPE_CHECKING:
    from flagkit.render.facts import Facts


def serve_requests(
    model: Program, uses: Sequence[FlagUse], run: LoadContext
) -> tuple[list[FlagUse], Any]:
    """Answer the flags that need no settings, however wrong the rest of the input is.

    Returns the other flags, and the format that `--print-config` asks for, if any.
    """
    roles = {name.role for name, _, _ in uses}
    if "help" in roles:
        from flagkit.render.help import help_text

        print_and_exit(help_text(model))
    if "version" in roles:
        print_and_exit(f"{model.prog} {model.version}\n")
    others, dump_format = [], None
    for use in uses:
        name, typed, value = use
        if name.role == "print-config":
            node = Node("table" if value is None else value)
            dump_format = OneOf(DUMP_FORMATS).read(node, Location(run, "flag", typed))
        elif name.role == "completion":
            from flagkit.render.completion import script

            place = Location(run, "flag", typed)
            if text := script(model.prog, OneOf(SHELLS).read(Node(value), place), place):
                print_and_exit(text)
        else:
            others.append(use)
    return others, dump_format


def write_utf8() -> None:
    """Dumps and docs are files, which are UTF-8 in any locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def print_and_exit(text: str) -> NoReturn:
    write_utf8()
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:  # as under `| head`; Python would try again, noisily, on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    raise SystemExit(0)


class OnDemand:
    """Help and completions for a host's parser, which a plain start never asks for."""

    def __init__(self, model: Program) -> None:
        self._model = model

    @functools.cached_property
    def _facts(self) -> Facts:
        from flagkit.render.facts import Facts

        return Facts(self._model)

    def describe(self, name: Binding) -> str:
        from flagkit.render.help import one_line

        return one_line(self._facts, name, brief="_ARGCOMPLETE" in os.environ)

    def complete(self, name: Binding, typed: str) -> dict[str, str]:
        from flagkit.render.completion import candidates

        return candidates(name, typed)
