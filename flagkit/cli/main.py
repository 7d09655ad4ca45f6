"""The command line of `flagkit`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from flagkit.base.streams import OutputError, write_error, write_output
from flagkit.base.text import shorten
from flagkit.cli.check import run_check
from flagkit.cli.docs import run_docs
from flagkit.cli.target import CommandError, load_target, without_the_machine
from flagkit.kubernetes.manifests import CannotCheck
from flagkit.render.docs import FORMATS

_TARGET = "the FlagSet, as package.module:name or file.py:name"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CommandError(f"{message}; see {self.prog} --help")

    def print_help(self, file: object = None) -> None:
        write_output(self.format_help())


def _parser() -> argparse.ArgumentParser:
    parser = _Parser("flagkit", description="Tools for a program whose settings are a FlagSet.")
    commands = parser.add_subparsers(dest="command", required=True)

    about = "write a reference, a JSON Schema or a sample config file"
    docs = commands.add_parser("docs", help=about, description=about, allow_abbrev=False)
    docs.add_argument("target", metavar="TARGET", help=_TARGET)
    docs.add_argument("--format", choices=FORMATS, help="default: by FILE's suffix, or markdown")
    docs.add_argument("--output", metavar="FILE", type=Path, help="default: standard output")
    docs.add_argument("--check", action="store_true", help="exit 1, with a diff, if FILE is stale")
    docs.add_argument("--force", action="store_true", help="replace FILE, whoever wrote it")
    docs.add_argument("--under", metavar="KEY", help="nest the schema under this key of a chart")

    about = "load what each container would get from rendered manifests"
    check = commands.add_parser("check", help=about, description=about, allow_abbrev=False)
    check.add_argument("target", metavar="TARGET", help=_TARGET)
    check.add_argument("manifests", metavar="MANIFEST", nargs="+", help="a file, or - for stdin")
    check.add_argument(
        "--container", metavar="NAME", action="append", help="check the containers of this name"
    )
    check.add_argument(
        "--allow-flag", metavar="NAME", action="append", help="skip a host's flag, and its value"
    )
    check.add_argument("--no-args", action="store_true", help="check only variables and files")

    for command in (docs, check):
        command.add_argument(
            "--import-env",
            metavar="NAME=VALUE",
            action="append",
            default=[],
            type=_variable,
            help="a variable that TARGET needs to be imported; it sees none of this machine's",
        )
    return parser


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError("write NAME=VALUE")
    return name, value


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    while "--allow-flag" in words[:-1]:  # argparse would take its value for a flag.
        at = words.index("--allow-flag")
        words[at : at + 2] = ["=".join(words[at : at + 2])]
    try:
        args = _parser().parse_args(words)
        with without_the_machine(dict(args.import_env)):
            return _run(args)
    except (CommandError, CannotCheck, OutputError) as error:
        message = str(error)
    except OSError as error:  # For example, the current folder has been deleted.
        message = error.strerror or str(error)
    write_error(f"flagkit: {shorten(' '.join(message.split()), 1000)}")
    return 2


def _run(args: argparse.Namespace) -> int:
    program = load_target(args.target)
    if args.command == "docs":
        return run_docs(program, args.format, args.output, args.under, args.check, args.force)
    allowed = None if args.no_args else args.allow_flag or []
    return run_check(program, args.target, args.manifests, args.container or [], allowed)
