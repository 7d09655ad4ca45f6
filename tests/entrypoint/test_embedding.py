"""Our flags in a host's argparse parser."""

import argparse
from datetime import timedelta
from typing import Annotated, Literal

import attrs
import pytest
from support import app, parse, settings, warnings

from flagkit import ConfigError, DeclarationError, Flag, FlagSet, Secret


@attrs.frozen
class Args:
    workers: Annotated[int, Flag(short="w")] = 4
    """Up to 100% of them."""
    debug: Annotated[bool, Flag(short="d")] = False
    dry_run: bool = True
    name: str = ""
    tags: tuple[str, ...] = ()
    token: Secret | None = None
    pod: Annotated[str, Flag(flag=False, env="POD_NAME")] = ""
    trace: Annotated[bool, Flag(hidden=True)] = False


FLAGS = FlagSet(Args, "app", version="1", renamed={"threads": "workers"}, removed={"old": "gone"})


def host(add_to_root=True, add_to_run=True):
    parser = argparse.ArgumentParser("host")
    parser.add_argument("-v", "--verbose", action="store_true")
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser("run")
    commands.add_parser("exec").add_argument("rest", nargs=argparse.REMAINDER)
    for target in [parser] * add_to_root + [run] * add_to_run:
        FLAGS.add_to(target)
    return parser


BOTH_WAYS = [
    (["--workers=8", "run"], {"workers": 8}),
    (["--debug", "run"], {"debug": True}),
    (["--dry-run=False", "run", "-w", "2"], {"dry_run": False, "workers": 2}),
    (["-vd", "--tags=a", "run", "--tags", "b"], {"debug": True, "tags": ("a", "b")}),
    (["-w1", "run", "--no-dry-run", "--workers=3"], {"workers": 3, "dry_run": False}),
    (["--name=--", "run"], {"name": "--"}),
    (["run", "--old", "x", "--old", "--old=1", "--threads=2"], {"workers": 2}),
]


@pytest.mark.parametrize(("argv", "changes"), BOTH_WAYS)
def test_add_to_and_resolve(argv, changes):
    namespace = host().parse_args(argv)
    assert FLAGS.resolve(namespace, {}).config == Args(**changes)
    assert namespace.command == "run"


@pytest.mark.parametrize("added", [False, True])
@pytest.mark.parametrize(
    ("argv", "changes"),
    [
        *BOTH_WAYS,
        (["--dry_run=oFF", "--name", "-x", "run"], {"dry_run": False, "name": "-x"}),
        (["--old", "-vd", "run"], {"debug": True}),
        (["-dw=7", "run"], {"debug": True, "workers": 7}),
    ],
)
def test_parse_detailed(added, argv, changes):
    loaded = FLAGS.parse_detailed(argv, {}, parser=host(added, added))
    assert loaded.config == Args(**changes)
    assert vars(loaded.namespace) == {"command": "run", "verbose": "-vd" in argv}


def test_a_remainder_is_the_hosts():
    argv = ["exec", "tool", "--workers", "8", "--debug"]
    loaded = FLAGS.parse_detailed(argv, {}, parser=host(False, False))
    assert (loaded.config, loaded.namespace.rest) == (Args(), argv[1:])


def test_resolve_reads_the_environment_and_raises(monkeypatch):
    monkeypatch.setenv("APP_WORKERS", "6")
    loaded = FLAGS.resolve(host().parse_args(["--old=1", "run"]))
    assert (loaded.config.workers, warnings(loaded)) == (
        6,
        ["flag --old: removed, and ignored: gone"],
    )
    with pytest.raises(ConfigError, match='flag -w: "x" is not an integer'):
        FLAGS.resolve(host().parse_args(["-wx", "run"]))


def test_token_is_never_short_for_token_file():
    namespace = host().parse_args(["--token", "canary", "run"])
    with pytest.raises(ConfigError, match="a secret cannot be a flag") as caught:
        FLAGS.resolve(namespace, {})
    assert "canary" not in f"{namespace} {caught.value}"


def test_our_rules_hold_in_a_host(capsys):
    argv = "--work=2", "--debug", "false", "--dry-run=flase", "--tokn=canary", "run", "canary"
    status, _, error = parse(FLAGS, capsys, *argv, parser=host(False, False))
    assert (status, error.split("\n")[0]) == (2, "app: 5 problems")
    assert "canary" not in error


def test_help_and_version_in_a_host(capsys):
    status, text, _ = parse(FLAGS, capsys, "--help", parser=host(False, False))
    assert status == 0
    assert "Up to 100% of them. <int> (default: 4; env: APP_WORKERS)" in " ".join(text.split())
    assert "--verbose" in text
    assert "Variables that have no flag: POD_NAME" in text
    assert not any(word in text for word in ("--trace", "--old", "--threads", "=false", "--token "))
    assert parse(FLAGS, capsys, "--version", parser=host(False, False)) == (0, "app 1\n", "")


def test_two_flagsets_share_a_parser():
    parser = argparse.ArgumentParser()
    other = FlagSet(settings(port=(int, 1)), "other", config_flag=None)
    FLAGS.add_to(parser)
    other.add_to(parser)
    namespace = parser.parse_args(["--port=2", "-w3"])
    assert other.resolve(namespace, {}).config.port == 2
    assert FLAGS.resolve(namespace, {}).config == Args(workers=3)


def test_a_clash_with_the_host():
    with pytest.raises(DeclarationError, match="already has --verbose"):
        app(verbose=(int, 0)).add_to(host(False, False))


def test_a_whole_parser(capsys):
    flags = app(
        None,
        {"version": "1", "allow_positionals": True},
        mode=(Annotated[Literal["off", "on"], Flag("The mode.", short="h")], "off"),
        wait=(timedelta, timedelta(0)),
    )
    text = " ".join(flags.parser().format_help().split())
    assert "--mode CHOICE The mode." in text and "--wait DURATION" in text
    assert [list(a.choices) for a in flags.parser()._actions if "-h" in a.option_strings] == [
        ["off", "on"]
    ]

    loaded = flags.resolve(flags.parser().parse_args(["-h", "ON", "a"]), {})
    assert (loaded.config.mode, loaded.positionals, vars(loaded.namespace)) == ("on", ["a"], {})
    with pytest.raises(ConfigError, match="is not a choice"):
        flags.resolve(flags.parser().parse_args(["--mode=x"]), {})
    with pytest.raises(SystemExit):
        flags.resolve(flags.parser().parse_args(["--print-config=toml"]), {})
    assert capsys.readouterr().out == 'mode = "off"\nwait = "0s"\n'


def test_explain():
    explained = FLAGS.load(["-w2"], {"APP_TOKEN": "canary"}).explain()
    assert explained["workers"] == {"value": "2", "origin": "flag -w"}
    assert explained["token"] == {"value": "***", "origin": "env APP_TOKEN"}
