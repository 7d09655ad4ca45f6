"""The command line of `flagkit`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from flagkit.base import CollectorPaused
from flagkit.base.streams import OutputError, write_error, write_output
from flagkit.base.text import shorten
from flagkit.render.docs import FORMATS
from flagkit.tools.check.containers import Question
from flagkit.tools.check.documents import CannotCheck
from flagkit.tools.check.run import CheckOptions, check_resources, run_check
from flagkit.tools.diff.run import run_diff
from flagkit.tools.docs import run_docs
from flagkit.tools.target import CommandError, load_target, without_the_machine

_TARGET = "the FlagSet or Resource, as package.module:name or file.py:name"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CommandError(f"{message}; see {self.prog} --help")

    def print_help(self, file: object = None) -> None:
        write_output(self.format_help())


def _parser() -> argparse.ArgumentParser:
    parser = _Parser("flagkit", description="Tools for a program whose settings are a FlagSet.")
    commands = parser.add_subparsers(dest="command", required=True)

    about = "write a reference, a JSON Schema, a sample file, a snapshot or a CRD"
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
    for option, metavar, help in [
        ("--workload", "[KIND/]NAME", "check this workload"),
        ("--container", "NAME", "check the containers of this name"),
        ("--allow-flag", "NAME", "skip a host's flag with its value, or its subcommand"),
        ("--allow-env", "PATTERN", "accept these variables, though no setting reads them"),
    ]:
        check.add_argument(option, metavar=metavar, action="append", default=[], help=help)
    check.add_argument("--no-args", action="store_true", help="check only variables and files")
    check.add_argument("--strict", action="store_true", help="exit 1 for a warning too")

    about = "tell what an upgrade breaks or changes"
    diff = commands.add_parser("diff", help=about, description=about, allow_abbrev=False)
    diff.add_argument("old", metavar="OLD", help="a snapshot, or a TARGET as for docs")
    diff.add_argument("new", metavar="NEW", help="the same, for the new release")
    about = "accept the changes at and under this path"
    diff.add_argument("--allow", metavar="PATH", action="append", default=[], help=about)
    diff.add_argument("--format", choices=("text", "markdown"), default="text")

    for command in (docs, check, diff):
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
    options: list[str] = []
    try:
        args = _parser().parse_args(words)
        with without_the_machine(dict(args.import_env)), CollectorPaused():
            return _run(args)
    except Question as question:
        message, options = str(question), question.options
    except (CommandError, CannotCheck, OutputError) as error:
        message = str(error)
    except OSError as error:  # For example, the current folder has been deleted.
        message = error.strerror or str(error)
    write_error("\n  ".join([f"flagkit: {shorten(' '.join(message.split()), 1000)}", *options]))
    return 2


def _run(args: argparse.Namespace) -> int:
    if args.command == "diff":
        return run_diff(args.old, args.new, args.allow, args.format)
    program = load_target(args.target)
    if args.command == "docs":
        return run_docs(program, args.format, args.output, args.under, args.check, args.force)
    options = CheckOptions(
        workloads=args.workload,
        containers=args.container,
        allowed_flags=args.allow_flag,
        allowed_variables=args.allow_env,
        no_args=args.no_args,
        strict=args.strict,
    )
    if program.options.resource:
        return check_resources(program, args.manifests, options)
    return run_check(program, args.target, args.manifests, options)
