"""A whole argparse parser, with the details that tools such as shtab and Sphinx read."""

from __future__ import annotations

import argparse
from typing import Any

from flagkit.base.text import escape_lines
from flagkit.describe.docstrings import class_help
from flagkit.describe.types import describe_type
from flagkit.entrypoint.actions import Descriptions, key_prefix
from flagkit.entrypoint.filler import Filler, add_help_flag
from flagkit.model import ROLE_CHOICES, Binding, FlagTable, Program
from flagkit.render import phrases


def detailed_parser(program: Program) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(program.options.prog, allow_abbrev=False, add_help=False)
    if about := class_help(program.root):
        parser.description = escape_lines(about)
    filler = _DetailedFiller(program, lambda flag, binding: binding.role != "help")
    filler.descriptions = Descriptions(program, as_markup=True)
    filler.fill(parser, [program.flags])
    add_help_flag(parser)
    return parser


class _DetailedFiller(Filler):
    """Also gives each flag its choices and a metavar, and takes positional arguments."""

    def fill(self, parser: argparse.ArgumentParser, tables: list[FlagTable]) -> None:
        super().fill(parser, tables)
        if self.program.options.allow_positionals and not tables[-1].commands:
            key = key_prefix(self.program) + "arguments"
            parser.add_argument(key, nargs="*", metavar="ARGUMENT", action=_Arguments, default=())

    def options_of(self, binding: Binding, spellings: list[str]) -> dict[str, Any]:
        options = super().options_of(binding, spellings)
        choices = list(ROLE_CHOICES.get(binding.role, ()))
        if binding.setting and binding.role == "value" and options["nargs"] is None:
            info = describe_type(binding.setting.kind)
            options["metavar"] = phrases.metavar(info)
            # A map or a union also takes values that are not among the choices of its parts.
            if info["form"] not in ("map", "union"):
                choices = phrases.choices(info)
        if choices:
            options["choices"] = _Suggestions(choices)
        return options


class _Suggestions(list[str]):
    """Choices for tools to show. argparse must let any word through, since `resolve` checks it."""

    def __contains__(self, word: object) -> bool:
        return True


class _Arguments(argparse.Action):
    """Stores the arguments as a tuple, because under our keys a list holds records of flags."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        setattr(namespace, self.dest, tuple(values))
