"""Old flags, variables, prefixes and gates, and what a removed flag takes as its value."""

import argparse
import json
from typing import Annotated

import pytest
from jsonschema import Draft7Validator
from support import app, load, problems, settings, warnings, write

from flagkit import ConfigError, DeclarationError, FeatureGates, Flag, Gate, Secret


class Gates(FeatureGates):
    New = Gate("alpha")


Args = settings(
    user=(Annotated[str, Flag(env="USER_NAME")], ""),
    debug=(bool, True),
    token=(Secret | None, None),
    zones=(Annotated[list[str], Flag(short="z")], []),
    gates=Gates,
)


def test_old_flags_and_variables():
    renamed = {"OLD_USER": "user", "--login": "--user", "-u": "user", "--trace": "debug"}
    flags = app(Args, {"renamed": renamed | {"PW": "token"}})
    loaded = load(flags, "--no-trace", env={"OLD_USER": "a", "PW_FILE": write("pw", "s")})
    assert (loaded.config.user, loaded.config.debug, loaded.config.token) == (
        "a",
        False,
        Secret("s"),
    )
    assert warnings(loaded) == [
        "flag --no-trace: renamed; use --no-debug",
        "env OLD_USER: renamed; use USER_NAME",
        "env PW_FILE: renamed; use APP_TOKEN_FILE",
    ]
    assert load(flags, "--login", "b").config.user == load(flags, "-ub").config.user == "b"
    assert "another value" in problems(flags, env={"OLD_USER": "a", "USER_NAME": "b"})[0]
    assert "`OLD_USER` is now `user`" in flags.docs("markdown")


def test_a_removed_name_stands_only_for_itself():
    flags = app(Args, {"removed": {"--old": "gone", "-o": "gone", "OLD": "gone"}})
    loaded = load(flags, "--old", "a", "-o", "b", env={"OLD": "1"})
    assert [warning.message for warning in loaded.warnings] == ["removed, and ignored: gone"] * 3
    assert "unknown flag" in problems(flags, "--old-x")[0]


def test_an_old_prefix():
    flags = app(Args, {"renamed": {"OLD_*": "APP_*", "verbose": "debug"}})
    env = {"OLD_VERBOSE": "false", "OLD_TOKEN": "s", "OLD_CONFIG": write("c.yaml", "user: a")}
    loaded = load(flags, env=env)
    assert (loaded.config.user, loaded.config.debug, loaded.config.token) == (
        "a",
        False,
        Secret("s"),
    )
    assert "env OLD_VERBOSE: renamed; use APP_DEBUG" in warnings(loaded)
    assert "unknown variable" in warnings(load(flags, env={"OLD_DEBGU": "1"}))[0]
    assert "names other files" in problems(flags, env=env | {"APP_CONFIG": "d.yaml"})[0]


def test_old_gates():
    flags = app(
        Args, {"renamed": {"gates.Old": "gates.New"}, "removed": {"gates.Gone": "always on"}}
    )
    loaded = load(flags, "--gates=Old=true,Gone=false")
    assert loaded.config.gates == Gates(New=True)
    assert warnings(loaded) == [
        "flag --gates: the gate Old is renamed; use New",
        "flag --gates: the gate Gone is removed, and ignored: always on",
    ]
    assert not load(flags, "--gates=New=false", env={"APP_GATES": "Old=true"}).config.gates.New
    assert "differ" in problems(flags, "--gates=Old=true,New=false")[0]
    Draft7Validator(json.loads(flags.docs("schema"))).validate({"gates": {"Gone": True}})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"renamed": {"OLD": "usr"}}, "did you mean user"),
        ({"renamed": {"USER_NAME": "user"}}, "both have the variable"),
        ({"renamed": {"--debug": "user"}}, "both have the flag"),
        ({"removed": {"-z": "gone"}}, "both have the flag"),
        ({"renamed": {"-old": "user"}}, "not a flag"),
        ({"renamed": {"OLD_*": "NEW_*"}}, "begins no variable"),
        ({"removed": {"OLD_*": "gone"}}, "only be renamed"),
        ({"renamed": {"gates.Old": "gates.Newer"}}, "no gate"),
        ({"removed": {"gates.New": "gone"}}, "still declared"),
        ({"renamed": {"OLD": "user"}, "sources": ["flag"]}, "among the sources"),
    ],
)
def test_an_entry_that_could_not_work_is_a_mistake(options, cause):
    with pytest.raises(DeclarationError, match=cause):
        app(Args, options)


def test_a_short_flag_goes_with_the_old_flag_too():
    flags = app(Args, {"renamed": {"zone": "zones"}})
    assert load(flags, "--zone=a", "-z", "b").config.zones == ["a", "b"]
    assert "another value" in problems(flags, "--zone=a", "--zones=b")[0]


def test_the_value_of_a_removed_flag_may_begin_with_a_dash():
    flags = app(Args, {"removed": {"opts": "gone"}})
    assert load(flags, "--opts", "-Xmx1g", "--user=a").config.user == "a"
    assert "unknown flag" in problems(flags, "--opts", "--usr=a")[0]


Serve, Webhook = settings("Serve"), settings("Webhook", cert=(str, ""))
COMMAND = Annotated[Serve | Webhook, Flag(command=True)]


@pytest.mark.parametrize(
    ("command", "line", "runs"),
    [
        (COMMAND, "--mode webhook", Webhook()),
        (COMMAND, "--mode webhook serve", Serve()),
        (COMMAND, "--mode webhook --mode serve webhook", Webhook()),
        ((COMMAND, Serve()), "--mode webhook --cert=a", Webhook(cert="a")),
        ((COMMAND, Serve()), "--mode=webhook", Serve()),
        ((COMMAND, Serve()), "--mode webhook", None),
    ],
)
def test_a_command_after_a_removed_flag(command, line, runs):
    flags = app(None, {"removed": {"mode": "gone"}}, command=command)
    if runs is None:
        assert "may or may not be its value" in problems(flags, *line.split())[0]
    else:
        assert load(flags, *line.split()).config.command == runs


def test_a_command_after_a_removed_flag_under_a_host(capsys):
    flags = app(None, {"removed": {"mode": "gone"}}, command=(COMMAND, Serve()))
    with pytest.raises((SystemExit, ConfigError)):
        flags.parse_detailed(["--mode", "webhook"], {}, parser=argparse.ArgumentParser())
    assert "may or may not be its value" in capsys.readouterr().err


def test_a_null_takes_back_what_was_written_in_its_table():
    flags = app(None, {"renamed": {"a.x": "x"}}, a=settings("A", y=(int, 0)), x=(int, 0))
    assert load(flags, files={"1.yaml": "a: {x: 1}", "2.yaml": "a: null"}).config.x == 0
    assert load(flags, files={"1.yaml": "x: 1", "2.yaml": "a: null"}).config.x == 1
