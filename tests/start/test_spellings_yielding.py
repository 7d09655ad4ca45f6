"""Automatic flags yield to exact ones, and a digit may be a flag."""

from typing import Annotated

import pytest
from support import app, settings

from flagkit import ConfigError, DeclarationError, Flag


def field(hint, default, **options):
    return Annotated[hint, Flag(**options)], default


def printed(flags, argv, capsys):
    with pytest.raises(SystemExit) as stop:
        flags.parse(argv, {})
    assert stop.value.code == 0
    return capsys.readouterr().out


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize(
    "other", [field(bool, False, flag="--no_cache"), field(bool, True, off_flag="--no-cache")]
)
def test_a_negation_yields(order, other, capsys):
    flags = app(**dict(order([("cache", (bool, True)), ("other", other)])))
    config = flags.load(["--no-cache"], {}).config
    assert (config.cache, config.other) == (True, not other[1])
    assert flags.load(["--cache=false"], {}).config.cache is False
    lines = printed(flags, ["--help"], capsys).splitlines()
    assert "  --cache  (default: true)" in lines


@pytest.mark.parametrize("exact_is_inside", [True, False])
def test_a_negation_yields_across_a_command(exact_is_inside):
    outer, inner = (bool, True), field(bool, False, flag="--no-b")
    names = ["b", "a"]
    if not exact_is_inside:
        outer, inner, names = inner, outer, ["a", "b"]
    run = Annotated[settings(**{names[1]: inner}), Flag(name="run")]
    stop = Annotated[settings(now=(bool, False)), Flag(name="stop")]
    flags = app(command=Annotated[run | stop, Flag(command=True)], **{names[0]: outer})
    config = flags.load(["run", "--no-b"], {}).config
    assert (getattr(config, names[0]), getattr(config.command, names[1])) == (True, True)


@pytest.mark.parametrize("flag", ["--help", "--version", "--print-config", "--completion"])
def test_a_built_in_flag_yields(flag, capsys):
    flags = app(None, {"version": "1"}, mine=field(str, "", flag=flag))
    assert flags.parse([flag, "x"], {}).mine == "x"
    lines = printed(flags, ["-h"], capsys).splitlines()
    assert len([line for line in lines if flag in line]) == 1


@pytest.mark.parametrize("name", ["no_cache", "completion"])
def test_a_derived_flag_is_refused_with_the_way_out(name):
    remedy = rf'give it to {name} with Flag\(flag="--{name.replace("_", "-")}"\)'
    with pytest.raises(DeclarationError, match=remedy):
        app(cache=(bool, True), **{name: (bool, False)})


def test_an_off_flag_does_not_yield():
    with pytest.raises(DeclarationError, match="both have the flag --no-a"):
        app(a=field(bool, True, off_flag="--no-a"), b=field(bool, False, flag="--no-a"))


@pytest.mark.parametrize("renamed", [{"--old": "cache"}, {"old": "cache"}])
def test_an_old_negation_does_not_point_to_the_flag_of_another(renamed):
    other = field(bool, False, flag="--no-cache")
    loaded = app(None, {"renamed": renamed}, cache=(bool, True), other=other).load(["--no-old"], {})
    assert loaded.config.cache is False
    assert "--cache=false" in str(loaded.warnings[0])


def with_digits():
    return app(
        None,
        {"removed": {"--gone": "it did nothing"}},
        four=field(bool, False, short="4"),
        six=field(bool, False, flag=("--six", "-6")),
        verbose=field(int, 0, count=True, short="v"),
        n=(int, 0),
    )


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("-46", (True, True, 0, 0)),
        ("-v -4", (True, False, 1, 0)),
        ("--n=-4", (False, False, 0, -4)),
        ("--n -5 -6", (False, True, 0, -5)),
        ("--gone -5", (False, False, 0, 0)),
    ],
)
def test_digit_flags(line, values):
    config = with_digits().load(line.split(), {}).config
    assert (config.four, config.six, config.verbose, config.n) == values


@pytest.mark.parametrize(
    ("line", "said"), [("--n -4", "--n=-4 if that is the value"), ("--gone -4", "value or a flag")]
)
def test_a_number_that_could_be_a_flag_is_refused(line, said):
    with pytest.raises(ConfigError, match=said):
        with_digits().load(line.split(), {})
