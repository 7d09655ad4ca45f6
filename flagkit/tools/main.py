"""The command line of `flagkit`."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from flagkit.base.terminal import (
    OutputError,
    output_stream,
    reserve_output,
    wants_colour,
    write_error,
    write_output,
)
from flagkit.base.text import shorten
from flagkit.render.docs import FORMATS
from flagkit.tools.check.containers import Question
from flagkit.tools.check.documents import CannotCheck
from flagkit.tools.check.options import CheckOptions
from flagkit.tools.check.run import run_check
from flagkit.tools.collector import collector_paused
from flagkit.tools.target import CommandError, without_the_machine

_DEFAULT_TIMEOUT = 20.0  # In seconds.
_TARGET = "the FlagSet or Resource, as package.module:name or file.py:name"


class _Parser(argparse.ArgumentParser):
    """A parser whose errors and help are written like those of the commands."""

    def error(self, message: str) -> NoReturn:
        raise CommandError(f"{message}; see {self.prog} --help")

    def print_help(self, file: object = None) -> None:
        write_output(self.format_help())


def _parser() -> argparse.ArgumentParser:
    parser = _Parser("flagkit", description="Tools for a program whose settings are a FlagSet.")
    commands = parser.add_subparsers(dest="command", required=True)

    about = "write a reference, a JSON Schema, a sample file, a snapshot or a CRD"
    docs = commands.add_parser("docs", help=about, description=about, allow_abbrev=False)
    _add_docs_arguments(docs)

    about = "load what each container would get from rendered manifests"
    check = commands.add_parser("check", help=about, description=about, allow_abbrev=False)
    _add_check_arguments(check)

    about = "tell what an upgrade breaks or changes"
    diff = commands.add_parser("diff", help=about, description=about, allow_abbrev=False)
    _add_diff_arguments(diff)

    about = "write the class for a program that has a parser already, and tell what differs"
    adopt = commands.add_parser("adopt", help=about, description=about, allow_abbrev=False)
    _add_adopt_arguments(adopt)

    for command in (diff, adopt):
        command.add_argument("--kind", help="which CRD to take, if the file has several")
    for command in (docs, diff, adopt):
        about = f"how long a program without flagkit may run (default: {_DEFAULT_TIMEOUT:g})"
        command.add_argument(
            "--timeout", metavar="SECONDS", type=_seconds, default=_DEFAULT_TIMEOUT, help=about
        )
    for command in (docs, check, diff, adopt):
        about = "a variable that TARGET needs to be imported; it sees none of this machine's"
        _add_repeatable(command, "--import-env", "NAME=VALUE", about, parse=_variable)
    return parser


def _add_docs_arguments(docs: argparse.ArgumentParser) -> None:
    docs.add_argument("target", metavar="TARGET", help=_TARGET)
    docs.add_argument("--format", choices=FORMATS, help="default: by FILE's suffix, or markdown")
    docs.add_argument("--output", metavar="FILE", type=Path, help="default: standard output")
    docs.add_argument("--check", action="store_true", help="exit 1, with a diff, if FILE is stale")
    docs.add_argument("--force", action="store_true", help="replace FILE, whoever wrote it")
    docs.add_argument("--under", metavar="KEY", help="nest the schema under this key of a chart")


def _add_check_arguments(check: argparse.ArgumentParser) -> None:
    check.add_argument("target", metavar="TARGET", help=_TARGET)
    check.add_argument("manifests", metavar="MANIFEST", nargs="+", help="a file, or - for stdin")
    _add_repeatable(check, "--workload", "[KIND/]NAME", "check this workload")
    _add_repeatable(check, "--container", "NAME", "check the containers of this name")
    _add_repeatable(
        check, "--allow-flag", "NAME", "skip a host's flag with its value, or its subcommand"
    )
    _add_repeatable(
        check, "--allow-env", "PATTERN", "accept these variables, though no setting reads them"
    )
    check.add_argument("--no-args", action="store_true", help="check only variables and files")
    check.add_argument("--strict", action="store_true", help="exit 1 for a warning too")
    check.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def _add_diff_arguments(diff: argparse.ArgumentParser) -> None:
    diff.add_argument("old", metavar="OLD", help="a snapshot, or a TARGET as for docs or adopt")
    diff.add_argument("new", metavar="NEW", help="the same, for the new release")
    _add_repeatable(diff, "--allow", "PATH", "accept the changes at and under this path")
    diff.add_argument(
        "--format", choices=("text", "markdown", "json"), default="text", help="default: text"
    )


def _add_adopt_arguments(adopt: argparse.ArgumentParser) -> None:
    about = (
        "an ArgumentParser, a click command, a pydantic-settings class or a function, as "
        "package.module:name or file.py:name; or a module that reads variables, with no name; "
        "or a CRD's file"
    )
    adopt.add_argument("target", metavar="TARGET", help=about)
    about = "a new file; default: standard output"
    adopt.add_argument("--output", metavar="FILE", type=Path, help=about)
    adopt.add_argument("--prog", metavar="NAME", help="the program's name, if TARGET has none")


def _add_repeatable(
    parser: argparse.ArgumentParser,
    flag: str,
    metavar: str,
    help: str,
    parse: Callable[[str], object] = str,
) -> None:
    parser.add_argument(flag, metavar=metavar, action="append", default=[], type=parse, help=help)


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError("write NAME=VALUE")
    return name, value


def _seconds(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", text):
        raise argparse.ArgumentTypeError("write a number of seconds, such as 60")
    return float(text)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Return 0 if all is well, 1 if it found a fault, and 2 if it could not run."""
    if argv is None:  # This process is the command.
        reserve_output()
    words = _join_allowed_flags(sys.argv[1:] if argv is None else argv)
    try:
        args = _parser().parse_args(words)
        # Ask this before the machine's variables are hidden. `adopt` reports on standard error.
        stream = sys.stderr if args.command == "adopt" else output_stream()
        has_colour = wants_colour(stream, os.environ)
        # Manifests and descriptions make little garbage, so the collector only costs time.
        with without_the_machine(dict(args.import_env)), collector_paused():
            return _run(args, has_colour)
    except Question as question:
        _complain(str(question), question.options)
    except (CommandError, CannotCheck, OutputError) as error:
        _complain(str(error))
    except OSError as error:  # For example, the current folder has been deleted.
        _complain(error.strerror or str(error))
    return 2


def _join_allowed_flags(argv: Sequence[str]) -> list[str]:
    """Make one word of `--allow-flag --x`, since argparse would take the value for a flag."""
    words: list[str] = []
    for word in argv:
        if words and words[-1] == "--allow-flag":
            words[-1] = f"--allow-flag={word}"
        else:
            words.append(word)
    return words


def _complain(message: str, answers: Sequence[str] = ()) -> None:
    one_line = shorten(" ".join(message.split()), 1000)
    write_error("\n  ".join([f"flagkit: {one_line}", *answers]))


def _run(args: argparse.Namespace, has_colour: bool) -> int:
    if args.command != "check":
        from flagkit.tools import describing_commands  # It is slow to import.

        return describing_commands.run(args, has_colour)
    options = CheckOptions(
        workloads=args.workload,
        containers=args.container,
        allowed_flags=args.allow_flag,
        allowed_variables=args.allow_env,
        no_args=args.no_args,
        strict=args.strict,
        format=args.format,
        has_colour=has_colour,
    )
    return run_check(args.target, args.manifests, options)
