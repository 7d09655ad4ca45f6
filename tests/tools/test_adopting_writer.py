"""The writer of `flagkit adopt`: a class is described, written, and described again."""

import datetime
import importlib.util
import itertools
import json
import pathlib
import random
import re
import subprocess
import sys
import textwrap
from typing import Literal

import attrs
import generated
import pytest
from support import ROOT

from flagkit import Secret
from flagkit.declare import kinds
from flagkit.describe.describer import Describer
from flagkit.tools.adopt.building import REQUIRED, add_difference, command, program, setting
from flagkit.tools.adopt.writer import write_module
from flagkit.tools.adopt.writer.singles import SINGLES
from flagkit.tools.diff import compare

_numbers = itertools.count()


def describe(flags):
    return Describer(flags._program).describe()


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Return a function that saves source in the test's folder, and imports it."""

    def load(source, folder="written"):
        path = tmp_path / folder / f"module_{next(_numbers)}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(source, encoding="utf-8")
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, path.stem, module)
        spec.loader.exec_module(module)
        return module

    return load


def differences(old, new):
    return [change for change in compare(old, new) if change.verdict in ("breaking", "changed")]


def assert_tidy(folder):
    """The modules pass ruff's default rules, its formatter and strict mypy."""
    for tool in (
        ["ruff", "check", "--isolated", "--no-cache"],
        ["ruff", "format", "--isolated", "--no-cache", "--diff"],
        ["mypy", "--strict", "--cache-dir", str(folder.parent / "cache")],
    ):
        arguments = [sys.executable, "-m", *tool, str(folder)]
        cwd = ROOT if tool[0] == "mypy" else folder
        done = subprocess.run(arguments, cwd=cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_generated_programs_come_back_the_same(load, tmp_path):
    without_code = [leaf for leaf in generated.WHOLE_FIELDS if not leaf.field]
    for seed in generated.seeds(80):
        made = generated.Program(seed, whole_fields=without_code, post_inits=())
        old = describe(made.run().flags)
        if "'computed'" in repr(old):
            continue  # The description does not have that default, so no module can.
        source = write_module(old)
        new = describe(load(source).flags)
        assert differences(old, new) == [], source
    assert_tidy(tmp_path / "written")


@pytest.mark.parametrize(
    "example",
    [
        "broker",
        "disruption_budget",
        "embedded_cluster",
        "node_pools",
        "revision_pruner/settings",
        "secret_sync",
        "vela_core",
    ],
)
def test_the_examples_come_back_the_same(load, example):
    old = describe(load((ROOT / f"examples/{example}.py").read_text(), "old").flags)
    source = write_module(old)
    # The author's own code is not in a description. A comment stands at each field that had some.
    with_code = {"taints"}
    changes = differences(old, describe(load(source).flags))
    assert [c for c in changes if not with_code & set(re.findall(r"\w+", c.path))] == [], source


EVERY_TYPE = '''
from __future__ import annotations
import datetime as dt, decimal, enum, ipaddress, pathlib, re, typing as t, attrs
from annotated_types import Gt, Lt, MultipleOf
from flagkit import *

class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2
    TOP = 2

@attrs.frozen
class Limits:
    cpu: Quantity = Quantity.parse("1")

@attrs.frozen
class Node:
    """A tree."""
    name: str
    limits: Limits = Limits()
    children: list[Node] = attrs.Factory(list)

@attrs.frozen
class Db:
    password: Secret
    token: t.Annotated[str, Flag(private=False)] = "shown"

@attrs.frozen
class Serve:
    """Run the loop."""
    cert: pathlib.Path

@attrs.frozen
class Stop:
    pass

@attrs.frozen(kw_only=True)
class Args:
    trees: list[Node] = [Node("a", Limits(Quantity.parse("2")), [Node("b")])]
    by_name: dict[str, Node] = attrs.Factory(dict)
    pair: tuple[int, str] = (1, "a")
    one: tuple[float] = (1e20,)
    tags: set[str] = attrs.Factory(lambda: {"a", "b"})
    no_tags: set[str] = attrs.Factory(set)
    ports: dict[int, t.Annotated[float, Flag(min=0)]] = attrs.Factory(lambda: {80: 0.5})
    patterns: list[re.Pattern[str]] = [re.compile(r"\\d+")]
    level: t.Annotated[Level, Flag(min=Level.LOW)] = Level.HIGH
    ratio: t.Literal[0.5, 1.5] = 0.5
    size: t.Literal[1, 2, "all"] | None = 2
    colour: t.Literal["red", "orange", "yellow", "green", "blue", "indigo", "violet"] = "red"
    share: t.Annotated[float, Gt(0), Lt(1)] = 0.5
    even: t.Annotated[int, MultipleOf(2)] = 2
    limit: float = float("inf")
    day: dt.date = dt.date(2020, 1, 2)
    moment: dt.datetime = dt.datetime(2020, 1, 2, 3, 4, tzinfo=dt.timezone.utc)
    wait: t.Annotated[dt.timedelta, Flag(min="1ms")] = dt.timedelta(seconds=1.5)
    either: dt.timedelta | str = "5m"
    price: decimal.Decimal = decimal.Decimal(3)
    network: ipaddress.IPv4Network = ipaddress.IPv4Network("10.0.0.0/8")
    blob: bytes = b'"\\xff\\n'
    name: t.Annotated[str, Flag(pattern="^\\\\w+$", max_length=9, env=("A", "B"), key="n")] = "a"
    folder: t.Annotated[pathlib.Path | None, Flag(exists=True, short="f", hidden=True)] = None
    search: t.Annotated[list[str], Flag(separator=":", deprecated="Use folder.")] = ["a"]
    verbose: t.Annotated[int, Flag(count=True, flag=False, short="v")] = 0
    loud: t.Annotated[bool, Flag(flag=("--loud", "--noisy", "-l"), off_flag="-q")] = True
    pin: t.Annotated[int | None, Flag(private=True)] = None
    db: Db | None = None
    limits: t.Annotated[Limits, Flag(prefix=False)] = Limits()
    command: t.Annotated[Serve | t.Annotated[Stop, Flag(name="shut_down")], Flag(command=True)] = (
        attrs.Factory(Serve)
    )

flags = FlagSet(
    Args, "app", env_prefix="X", env_delimiter="__", config_flag="settings", version="1.0",
    allow_positionals=True, unknown_env="error", optional_files=["/etc/app"],
    renamed={"color": "colour"}, removed={"legacy": "It is gone."},
)
'''


def test_every_form_of_type_and_every_option_comes_back(load, tmp_path):
    old = load(EVERY_TYPE, "old").flags
    source = write_module(describe(old))
    new = load(source).flags
    assert compare(describe(old), describe(new)) == [], source
    before, after = (json.loads(flags.load(["--cert=/a"]).dump("json")) for flags in (old, new))
    assert after == before
    assert source.count("class Node") == 1
    assert_tidy(tmp_path / "written")


def test_each_single_value_type_can_be_written():
    paths = {"PosixPath", "PurePath", "PurePosixPath"}  # A description calls each of them a Path.
    assert {name.partition(".")[2] for name in kinds._TABLE} - paths == set(SINGLES)


def test_a_module_says_only_what_the_class_does_not(load):
    settings = [
        setting("port", int, 8080, flags=["-p", "--port"], help="Where to listen.", min=1),
        setting("log_level", Literal["info", "debug"], "info", flags=["--log-level"]),
        setting("tags", list[str], [], flags=["--tag"]),
        setting("api_token", str, "hunter2", flags=["--api-token"]),
    ]
    source = write_module(program("app", settings, sources=["flag"], help="Serves."))
    assert source == textwrap.dedent('''\
        # Written by `flagkit adopt`, and now yours to edit. Please look over the defaults:
        # the old program may have computed some of them when it started.

        from typing import Annotated, Literal

        import attrs
        from flagkit import Flag, FlagSet


        @attrs.frozen
        class Settings:
            """Serves."""

            port: Annotated[int, Flag(short="p", min=1)] = 8080
            """Where to listen."""

            log_level: Literal["info", "debug"] = "info"
            tags: Annotated[list[str], Flag(flag="--tag")] = attrs.Factory(list)

            # Breaking: its default is not written, because it is private.
            api_token: str | None = None


        # To read variables and config files too, add "env" and "file" to the sources.
        flags = FlagSet(Settings, "app", sources=["flag"])
        ''')


def test_each_attribute_works_whatever_its_name(load, tmp_path):
    kept = ["list", "str", "attrs", "date", "Path", "Annotated", "Flag", "builtins", "dt", "re"]
    kept += ["Settings", "flags", "command", "_private", "v", "V", "match", "größe", "float"]
    changed = {"from": "from_", "None": "None_", "self": "self_", "dry-run": "dry_run"}
    changed |= {"2fa": "option_2fa", "__x": "x", "a b": "a_b", "private": "private_", "ﬁ": "fi"}
    types = [
        (list[str], ["a"]),
        (datetime.date, datetime.date(2020, 1, 2)),
        (pathlib.Path, pathlib.Path("/etc")),
        (float, float("inf")),
        (re.Pattern, re.compile("a")),
    ]
    names = [*kept, *changed]
    chosen = dict(zip(names, itertools.cycle(types)))
    settings = [setting(n, *chosen[n], flags=[f"--flag-{i}"]) for i, n in enumerate(names)]
    commands = [command(word, []) for word in ("list", "v", "none", "a:b")]
    module = load(write_module(program("app", settings, commands, sources=["flag"])))

    config = module.flags.load(["list", "--flag-0=b"]).config
    expected = {changed.get(name, name): default for name, (_, default) in chosen.items()}
    assert {name: getattr(config, name) for name in expected} == expected | {"list": ["b"]}
    assert type(config.subcommand).__name__ == "List"
    assert_tidy(tmp_path / "written")


PIECES = [
    *['"', "'", '"""', "'''", "\\", "\n", "\n\n", "\n  ", "\r", "\t", "\0", "\x0c", "\u2028"],
    *["\ud800", "\u202e", "世界", "é", " ", " ", "#", "# type: ignore", "type: ignore", "#: x"],
    *["coding: rot13", "# noqa", "noqa", "fmt: off", "mypy: ignore-errors", "{x}", "%s", "- "],
    *["\nraise SystemExit\n", "\\N{", "Example:", "some plain words " * 3, "x" * 70],
]


def test_the_old_programs_text_stays_text(load, tmp_path):
    for seed in generated.seeds(60):
        rng = random.Random(seed)
        texts = ["".join(rng.choices(PIECES, k=rng.randint(1, 8))) for _ in range(7)]
        prog, help, default, choice, note, warning, about = texts
        choice = choice.replace("\ud800", "")  # mypy cannot store such a Literal.
        settings = [
            setting("a", str, "", flags=["--a"], help=help, deprecated=warning),
            setting("b", Literal[choice, "b"], choice, flags=["--b"]),
            setting("c", list[str], [], flags=["--c"]),
        ]
        settings[0]["default"] = {"state": "value", "data": default}
        settings[2]["default"] = {"state": "value", "data": [default]}
        old = program(prog, settings, sources=["flag"], help=about, version=note)
        add_difference(settings[1], "changed", note)
        add_difference(old, "changed", note)
        source = write_module(old)
        flags = load(source).flags

        assert attrs.astuple(flags.load().config) == (default, choice, [default]), source
        new = describe(flags)
        first, second, _ = new["settings"]
        assert (new["prog"], new["version"], first["deprecated"]) == (prog, note, warning)
        assert (first["help"].split(), second["help"]) == (help.split(), ""), source
        assert new["help"].split() == about.replace("\ud800", r"\ud800").split(), source
    assert_tidy(tmp_path / "written")


@pytest.mark.parametrize(
    "help",
    [
        "One line.",
        'It ends in a "quote"',
        "Example:\n\n    app --a\n    app --b",
        "Modes:\n  - fast\n  - safe",
        'First.\n\nSecond, with \\d and """.',
    ],
)
def test_a_docstring_gives_back_the_same_help(load, help):
    old = program(
        "app", [setting("a", int, 1, flags=["--a"], help=help)], sources=["flag"], help=help
    )
    new = describe(load(write_module(old)).flags)
    assert (new["help"], new["settings"][0]["help"]) == (help, help)


def test_long_help_is_wrapped_and_shows_as_before(load):
    help = "Wait this long - or 1. second more - before the next try. " * 6 + "Done."
    old = program("app", [setting("a", int, 1, flags=["--a"], help=help)], sources=["flag"])
    source = write_module(old)
    assert max(map(len, source.splitlines())) <= 88
    assert describe(load(source).flags)["settings"][0]["help"].replace("\n", " ") == help


def test_the_layout_is_the_formatters_at_any_length(load, tmp_path):
    for seed in generated.seeds(10):
        rng = random.Random(seed)
        settings = []
        for number in range(60):
            name = f"n{number}" + "a" * rng.choice([0, 10, 20, 30, 40])
            word = "".join(rng.choices(["w", "word "], k=rng.choice([1, 8, 16, 24, 40])))
            word = rng.choice([word.strip(), word.replace(" ", "_")])
            hint, default = rng.choice(
                [
                    (str, word),
                    (str | None, word),
                    (str | int | bool | pathlib.Path, REQUIRED),
                    (Literal[word, "b"] | None, None),
                    (list[str], [word, "b"]),
                    (dict[str, list[str]], {}),
                    (tuple[str, int], (word, 1)),
                    (pathlib.Path, pathlib.Path("/", word.replace(" ", "-"))),
                    (float | int, 10 ** rng.randint(1, 18)),
                ]
            )
            flag = rng.choice([f"--{name}", f"--{number}", f"--{name}-more"])
            settings.append(setting(name, hint, default, flags=[flag]))
        load(write_module(program("app", settings, sources=["flag"])))
    assert_tidy(tmp_path / "written")


@pytest.mark.parametrize("container", [list, tuple, set, frozenset])
@pytest.mark.parametrize("items", [[], ["a"]])
def test_a_list_keeps_the_class_that_its_reader_names(load, container, items):
    hint = tuple[str, ...] if container is tuple else container[str]
    old = setting("a", hint, container(items), flags=["--a"])
    old["type"]["container"] = container.__name__
    flags = load(write_module(program("app", [old], sources=["flag"]))).flags
    for argv, expected in [([], items), (["--a=b"], ["b"])]:
        value = flags.load(argv).config.a
        assert (type(value), value) == (container, container(expected))


def test_flags_that_flagkit_has_by_itself_are_kept(load):
    settings = [
        setting("cache", bool, True, flags=["--cache"]),
        setting("no_cache", bool, False, flags=["--no-cache"]),
        setting("odd", bool, False, flags=["--odd", "--no-odd"]),
        setting("print_config", bool, False, flags=["--print-config"]),
        setting("ipv4", bool, False, flags=["-4"]),
    ]
    old = program("app", settings, sources=["flag"])
    flags = load(write_module(old)).flags
    config = flags.load(["--no-cache", "--no-odd", "--print-config", "-4"]).config
    assert attrs.astuple(config) == (True,) * 5
    assert differences(old, describe(flags)) == []


def test_a_type_of_the_authors_own_becomes_text_and_says_so(load):
    old = describe(load((ROOT / "examples/image_mirrors.py").read_text(), "old").flags)
    source = write_module(old)
    assert "# It is text here." in source
    assert differences(old, describe(load(source).flags))


def test_names_that_clash_give_a_module_that_works(load):
    inner = [setting("run.verbose", bool, False, flags=["-v", "--verbose"])]
    settings = [
        setting("verbose", bool, False, flags=["-v", "--verbose"]),
        setting("cache", bool, False, flags=["--cache"]),
        setting("no_cache", bool, False, flags=["--no-cache"]),
        setting("config", str, "", flags=["--config"]),
        setting("version", str, "", flags=["--version"]),
        setting("host", str, "", flags=["-h", "--host"]),
        setting("completion", str, "", flags=["--completion"]),
        setting("key", Secret, None, variables=["KEY"]),
        setting("key_file", str, "", variables=["KEY_FILE"]),
    ]
    old = program("app", settings, [command("run", inner)], sources=["flag", "env"])
    flags = load(write_module(old)).flags

    argv = ["-v", "--cache", "--no-cache", "--config=c", "--version=2", "-h", "db", "run"]
    config = flags.load(argv, {"KEY": "k", "KEY_FILE": "f"}).config
    assert attrs.astuple(config) == (True, True, True, "c", "2", "db", "", "k", "f", (False,))
    # What could not be kept is not lost in silence.
    named = {change.path for change in differences(old, describe(flags))}
    assert {"run.verbose", "key"} <= named


@pytest.mark.parametrize(("before", "after"), [(80, "80"), ("80", 80)])
def test_diff_reports_another_type_of_key_behind_the_same_default(before, after):
    old, new = (
        program("app", [setting("a", dict[type(key), str], {key: "x"})], sources=["flag"])
        for key in (before, after)
    )
    assert [change.path for change in differences(old, new)] == ["a[key]"]
