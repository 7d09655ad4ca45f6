"""The command line's own mistakes. test_go.py covers the grammar."""

import argparse
from datetime import timedelta
from typing import Annotated

import pytest
from support import app, load, problems, warnings

from flagkit import Flag

FIELDS = {
    "workers": (Annotated[int, Flag(short="w")], 4),
    "name": (Annotated[str, Flag(short="n")], ""),
    "dry_run": (Annotated[bool, Flag(short="d")], True),
    "skew": (timedelta, timedelta()),
}
FLAGS = app(**FIELDS)


@pytest.mark.parametrize(
    ("argv", "field", "value"),
    [
        (["--dry-run=false"], "dry_run", False),
        (["--no-dry-run"], "dry_run", False),
        (["--no_dry_run", "-d"], "dry_run", True),
        (["--skew", "-5s"], "skew", timedelta(seconds=-5)),
        (["-skew", "5s"], "skew", timedelta(seconds=5)),
        (["-skew=5s"], "skew", timedelta(seconds=5)),
        (["-dry-run=false"], "dry_run", False),
        (["--name=--"], "name", "--"),
        (["--name", "-deployment"], "name", "-deployment"),
    ],
)
def test_accepted(argv, field, value):
    assert getattr(load(FLAGS, *argv).config, field) == value


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["--dry-run", "off"], 'flag --dry-run: a value must follow "="; write --dry-run=off'),
        (["--no-dry-run=true"], "flag --no-dry-run: takes no value; write --no-dry-run alone"),
        (["-name", "x"], "flag -name: could also be read as short flags; write --name"),
        (
            ["--name", "-skew=1s"],
            "flag --name: needs a value, but -skew follows; write --name=VALUE, "
            "or --name=-skew if that is the value",
        ),
        (["--name"], "flag --name: needs a value; write --name=VALUE"),
        (
            ["--name", "-d"],
            "flag --name: needs a value, but -d follows; write --name=VALUE, "
            "or --name=-d if that is the value",
        ),
        (["--workres=2"], "flag --workres: unknown flag; did you mean --workers?"),
        (["--work", "2"], "flag --work: unknown flag; did you mean --workers?"),
        (["-dxyz"], "flag -x: unknown flag; see --help"),
        (
            ["--workers 2"],
            "flag --workers: unknown flag; the flag and its value are one argument here, "
            "so write --workers=VALUE",
        ),
        (["-d", "stray"], "argument 2 is not a flag; write --flag=value, or remove it"),
        (["--help"], "flag --help: makes the program print and exit, which only parse() can do"),
    ],
)
def test_refused(argv, message):
    assert problems(FLAGS, *argv) == [message]


def test_positionals():
    flags = app(None, {"allow_positionals": True}, **FIELDS)
    assert load(flags, "a", "-w2", "b", "--", "-w3").positionals == ["a", "b", "-w3"]
    assert len(problems(flags, "--dry-run", "false")) == 1
    assert warnings(load(flags, "-d", "no")) == [
        "flag -d: no is taken as an argument; or write -d=no"
    ]


def test_go_flags_of_one_letter_and_in_a_host():
    flags = app(v=(int, 0), namespace=(str, ""))
    host = argparse.ArgumentParser()
    host.add_argument("-q", action="store_true")
    loaded = flags.parse_detailed(["-v=2", "-q", "-namespace", "a"], {}, parser=host)
    assert (loaded.config.v, loaded.config.namespace, loaded.namespace.q) == (2, "a", True)
