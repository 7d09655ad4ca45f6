"""The class that is written for a click command gives the values that click gave."""

import datetime
import enum
import os
import random
import runpy
import uuid
from pathlib import Path
from typing import Annotated
from unittest import mock

import click
import pytest

from flagkit.tools.adopt import from_click, machine
from flagkit.tools.adopt.writer import write_module


class Speed(str, enum.Enum):
    SLOW = "slow"
    FAST = "fast"


class Shape(enum.Enum):
    PLAIN = "%(message)s"
    JSON = "-json-"


TEXTS = ["a", "a,b", "two words", " padded ", "", "null", "~/x", '["a"]', "k=v", "é", "a:b", "-"]

# Each row has a type, some defaults, and some words for an operator to give.
TYPES = [
    (str, ["main", "", 7], TEXTS),
    (int, [0, 8, "80"], ["0", "-3", "1_000", "+4", " 5"]),
    (float, [0.5, 2], ["1", "-0.25", "1e3", "inf", ".5"]),
    (bool, [True, False], ["yes", "off", "T", "0"]),
    (click.IntRange(0, 10, min_open=True), [1], ["1", "10"]),
    (click.IntRange(0, 10, clamp=True), [1], ["-1", "99"]),
    (click.FloatRange(0, 1), [1], ["0", "0.5"]),
    (click.Choice(["on", "off", "null", "a,b"]), ["off"], ["on", "off", "null", "a,b"]),
    (click.Choice(["Info", "DEBUG"], case_sensitive=False), ["info"], ["INFO", "debug"]),
    (click.Path(), ["x.txt", Path("y")], ["~/x", "a b", "a::b", "a,b", "-", "./x/"]),
    (click.Path(path_type=Path), ["x.txt"], ["/a/b", "a b", "a:b", "a,b", "null"]),
    (click.Path(exists=True, path_type=Path), ["."], [".", "/"]),
    (click.Path(resolve_path=True), ["."], ["x"]),
    (click.UUID, [uuid.UUID(int=1)], [str(uuid.UUID(int=2)), uuid.UUID(int=3).hex]),
    (click.DateTime(), ["2030-01-02"], ["2031-02-03", "2031-02-03T04:05:06"]),
    (click.DateTime(["%d.%m.%Y"]), [datetime.datetime(2030, 1, 2)], ["03.02.2031"]),
    (str.upper, ["a"], ["b"]),
]
if hasattr(click.Choice, "normalize_choice"):  # Before click 8.2, a choice had to be text.
    TYPES += [
        (click.Choice(Speed), [Speed.SLOW], ["SLOW", "FAST"]),
        (click.Choice(Shape, case_sensitive=False), ["plain"], ["json", "PLAIN"]),
        (click.Choice([1, 2]), [2], ["1", "2"]),
    ]


def some_options(rng, name, letter):
    """Return the options that have one name, and the words that they take."""
    flag = "--" + name.replace("_", "-")
    spellings = rng.choice(
        [[flag], [flag, f"-{letter}"], [f"-{letter}", name], [flag, f"{flag}-2"]]
    )
    more = rng.choice([{}, {}, {"envvar": name.upper()}, {"envvar": [f"A_{name}", f"B_{name}"]}])
    more = more | rng.choice([{}, {}, {}, {"hidden": True}, {"allow_from_autoenv": False}])
    switch_default = rng.choice([{}, {"default": True}, {"default": False}, {"default": None}])
    bools = ["true", "0", "Yes", "n"]
    shape = rng.choice(["value"] * 5 + ["multiple"] * 3 + ["flag", "pair", "twins", "count", "odd"])
    if shape == "flag":
        return [click.Option([*spellings], is_flag=True, **more, **switch_default)], bools
    if shape == "pair":
        off = rng.choice([f"--no-{flag[2:]}", f"{flag}-off"])
        return [click.Option([f"{flag}/{off}"], **more, **switch_default)], bools
    if shape == "twins":
        on = click.Option([flag, name], flag_value=True, **switch_default)
        return [on, click.Option([f"{flag}-off", name], flag_value=False)], bools
    if shape == "count":
        return [click.Option(spellings, count=True, default=rng.choice([0, 0, 2]), **more)], ["3"]
    if shape == "odd":
        odd = [{"flag_value": "x"}, {"callback": lambda *given: 1}, {"default": lambda: "now"}]
        return [click.Option(spellings, **rng.choice(odd))], ["x"]

    kind, defaults, words = rng.choice(TYPES)
    if rng.random() < 0.6:
        default = rng.choice(defaults)
        more["default"] = [default] if shape == "multiple" else default
    return [click.Option(spellings, type=kind, multiple=shape == "multiple", **more)], words


def some_command(rng, word, letters, words_of, depth=0):
    options = []
    for number in range(rng.randint(1, 4)):
        name = f"{word.replace('-', '_')}_{number}"
        new, words_of[name] = some_options(rng, name, letters.pop())
        options += new
    settings = {}
    if depth == 0 and rng.random() < 0.6:
        settings["auto_envvar_prefix"] = "my-app"
    if depth == 2 or rng.random() < 0.5:
        return click.Command(word, params=options, context_settings=settings)
    commands = [some_command(rng, f"{word}-{end}", letters, words_of, depth + 1) for end in "ab"]
    alone = rng.random() < 0.5
    return click.Group(
        word, commands, params=options, context_settings=settings, invoke_without_command=alone
    )


def some_input(rng, context, words_of):
    """Return flags and variables for the context's own command."""
    argv, env = [], {}
    for option in context.command.params:
        words = words_of.get(option.name)
        if not words:
            continue
        for _ in range(rng.choice([0, 0, 1, 1, 2])):
            flag, word = rng.choice(option.opts + option.secondary_opts), rng.choice(words)
            if option.is_flag or option.count:
                argv.append(flag)
            elif flag.startswith("--") and (rng.random() < 0.5 or "bool" in option.type.name):
                argv.append(f"{flag}={word}")
            elif "bool" not in option.type.name:
                argv += [flag, word]
        names = [option.envvar] if isinstance(option.envvar, str) else list(option.envvar or [])
        for name in [*names, f"{context.auto_envvar_prefix}_{option.name.upper()}"]:
            if rng.random() < 0.3:
                items = rng.choices(words, k=2 if option.multiple else 1)
                env[name] = (option.type.envvar_list_splitter or " ").join(items)
    return argv, {name: text for name, text in env.items() if not text.isspace()}


def comparable(value):
    if isinstance(value, (tuple, list)):
        return type(value), [comparable(item) for item in value]
    return value.name if isinstance(value, enum.Enum) else (type(value), value)


def compare(rng, command, info, flags, words_of):
    """Give both programs one input. Return the paths of the settings that were compared."""
    argv, env, levels = [], {}, []
    group, context, word = info, None, command.name
    while True:
        settings = command.context_settings
        context = command.context_class(command, context, word, **settings)
        silent = [setting for setting in group["settings"] if "differences" not in setting]
        names = [setting["path"].rpartition(".")[2] for setting in silent]
        own_argv, own_env = some_input(rng, context, {name: words_of[name] for name in names})
        argv += own_argv
        env |= own_env
        levels.append((context, own_argv, silent))
        if not group["sections"]:
            break
        group = rng.choice(group["sections"])
        word = group["command"]
        command = command.get_command(context, word)
        argv.append(word)

    try:
        with mock.patch.dict(os.environ, env, clear=True):
            for context, own_argv, _ in levels:
                click.Command.parse_args(context.command, context, own_argv or ["--"])
    except click.UsageError:
        return []
    new = flags.load(argv, env).config
    compared = []
    for context, _, silent in levels:
        for setting in silent:
            name = setting["path"].rpartition(".")[2]
            old_value, new_value = context.params[name], getattr(new, name)
            assert comparable(new_value) == comparable(old_value), (name, argv, env)
            compared.append(setting["path"])
        new = getattr(new, "command", None)
    return compared


def adopted(command):
    # A reader runs in a process that has no variables.
    with mock.patch.object(machine, "_variables", list):
        info = from_click.read(command, None)
    Path("written.py").write_text(write_module(info), encoding="utf-8")
    return info, runpy.run_path("written.py")["flags"]


def lines(owner):
    return " | ".join(line["text"] for line in owner.get("differences", []))


@pytest.mark.parametrize("seed", range(60))
def test_a_setting_that_no_line_names_has_clicks_value(seed):
    rng = random.Random(seed)
    compared = []
    while len(compared) < 40:
        words_of = {}
        letters = list("abcdefgijklmnopqrstuvwxyzABCDEFG")
        command = some_command(rng, "app", letters, words_of)
        info, flags = adopted(command)
        for _ in range(15):
            compared += compare(rng, command, info, flags, words_of)


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ({"type": bool}, "--x=true"),
        ({"nargs": 2, "type": int}, "2 values are now one word"),
        ({"type": (str, click.IntRange(0)), "multiple": True}, "2 values are now one word"),
        ({"type": click.File()}, "does not open files"),
        ({"type": click.Path(exists=True)}, "need no longer exist"),
        ({"type": click.Path(path_type=Path), "default": "~/x"}, "the ~ in its default"),
        ({"type": click.FloatRange(0, min_open=True)}, "the bound itself"),
        ({"is_flag": True, "type": int}, "now a plain bool"),
        ({"prompt": True}, "at a prompt"),
        ({"is_flag": False, "flag_value": "a"}, "--x now needs a value"),
        ({"is_flag": True, "multiple": True}, "can stand alone"),
        ({"default": os.getpid}, "at each start"),
        ({"default": "hunter2", "hide_input": True}, "it is private"),
    ],
)
def test_what_is_not_carried_over_has_a_line(options, line):
    info, _ = adopted(click.Command("app", params=[click.Option(["--x"], **options)]))
    assert line in lines(info["settings"][0])


def test_the_programs_own_code_is_named_and_never_called():
    def never(*given):
        raise SystemExit("the program's code ran")

    class Level(click.Choice):
        convert = never

    option = click.Option(["--level"], type=Level(["a", "b"]), default="a", callback=never)
    switch = click.Option(["--loud"], is_flag=True, callback=never)
    info, flags = adopted(click.Command("app", params=[option, switch], callback=never))
    assert "type Level" in lines(info["settings"][0])
    assert "callback never" in lines(info["settings"][1])
    assert flags.load().config.level == "a"


def test_lazy_commands_and_a_default_map():
    class Lazy(click.Group):
        def list_commands(self, context):
            return ["serve", "broken"]

        def get_command(self, context, word):
            if word == "broken":
                raise ImportError(word)
            return click.Command(word, params=[click.Option(["--port"], default=1)])

    settings = {"default_map": {"serve": {"port": "80"}}}
    info, flags = adopted(Lazy("app", chain=True, context_settings=settings))
    assert flags.load(["serve"]).config.command.port == 80
    assert "broken is not carried over" in lines(info)
    assert "chained" in lines(info)


def test_help_version_and_arguments(capsys):
    @click.command(context_settings={"help_option_names": ["-h", "--help"]})
    @click.version_option("1.2")
    @click.option("--dump", is_flag=True, expose_value=False, callback=print)
    @click.argument("paths", nargs=-1)
    def app(paths):
        """Do it.

        \f
        :param paths: Not for the operator.
        """

    info, flags = adopted(app)
    assert info["help"] == "Do it."
    assert "callback print" in lines(info["settings"][0])
    assert "PATHS" in lines(info)
    assert list(flags.parse_detailed(["a"], {}).positionals) == ["a"]
    with pytest.raises(SystemExit):
        flags.parse(["--version"], {})
    assert "1.2" in capsys.readouterr().out


def test_a_class_of_options_that_works_out_some_defaults():
    class FromContext(click.Option):
        def get_default(self, context, call=True):
            return (
                context.obj["pool"] if self.name == "pool" else super().get_default(context, call)
            )

    options = [FromContext(["--pool"]), FromContext(["--size"], default=3)]
    info, flags = adopted(click.Command("app", params=options))
    assert [bool(lines(setting)) for setting in info["settings"]] == [True, False]
    assert "FromContext.get_default" in lines(info)
    assert flags.load().config.size == 3


@pytest.mark.parametrize(
    ("argv", "env"),
    [
        ([], {}),
        (["--speed=fast", "--no-loud", "-vv", "--zone=a,b", "--zone=c", "--port=9", "--quiet"], {}),
        (["--home=/x", "--since=2030-01-02", "--dry"], {"ZONES": "a b", "FOLDERS": "/a:/b c"}),
    ],
)
def test_typer(argv, env):
    typer = pytest.importorskip("typer")
    app = typer.Typer(add_completion=False)
    given = {}

    @app.command()
    def serve(
        speed: Speed = Speed.SLOW,
        loud: bool = True,
        home: Path | None = None,
        since: datetime.datetime | None = None,
        port: Annotated[int, typer.Option(min=1)] = 8,
        dry: Annotated[bool, typer.Option("--dry")] = False,
        quiet: Annotated[bool, typer.Option("--quiet")] = True,
        verbose: Annotated[int, typer.Option("-v", count=True)] = 0,
        zone: Annotated[list[str] | None, typer.Option(envvar="ZONES")] = None,
        folders: Annotated[list[Path], typer.Option(envvar="FOLDERS")] = ["x"],  # noqa: B006
    ):
        given.update(locals())
        del given["given"]

    info, flags = adopted(app)
    assert [lines(setting) for setting in info["settings"]] == [""] * 10
    with mock.patch.dict(os.environ, env):
        app(argv, standalone_mode=False)
    new = flags.load(argv, env).config
    for name, value in given.items():
        assert comparable(getattr(new, name)) == comparable(value), name


@pytest.mark.filterwarnings("ignore:The parameter -d is used more than once")
def test_a_flag_that_two_options_have_belongs_to_the_last():
    options = [click.Option(["-d", flag], is_flag=True) for flag in ("--dump", "--detach")]
    _, flags = adopted(click.Command("app", params=options))
    new = flags.load(["-d"]).config
    assert (new.dump, new.detach) == (False, True)


def test_the_command_finds_the_prefix_in_the_call_of_main(cli):
    Path("old.py").write_text(
        "import click\n"
        "@click.group()\n"
        "def manager(): raise SystemExit('it ran')\n"
        "@manager.command('dry-run')\n"
        "@click.option('-n', '--namespace', 'namespaces', multiple=True)\n"
        "@click.option('--loud/--quiet', default=True)\n"
        "def dry_run(namespaces, loud): pass\n"
        "def main(): manager(auto_envvar_prefix='OLD')\n"
    )
    status, output = cli("adopt", "old.py:main", "--output", "new.py")
    assert status == 0, output
    flags = runpy.run_path("new.py")["flags"]
    new = flags.load(["dry-run", "--quiet"], {"OLD_DRY_RUN_NAMESPACES": "a,b c"}).config.command
    assert (new.namespaces, new.loud) == (("a,b", "c"), False)
    assert cli("diff", "old.py:main", "new.py:flags")[0] == 0
