"""Where no line names a setting, the written class gives what the real argparse gives."""

import argparse
import contextlib
import io
import random
import sys
import types
from decimal import Decimal
from ipaddress import IPv4Network
from pathlib import Path
from uuid import UUID

import pytest

from flagkit.tools.adopt import from_argparse
from flagkit.tools.adopt.writer import write_module

SENTINEL = object()
NAMES = [
    *("port", "log-level", "dry_run", "Zone", "cache", "no-cache", "config", "version"),
    *("api-token", "list", "path", "str", "print-config", "x.y", "workers", "peer", "tls"),
]
TEXTS = ["a", "a,b", " x ", "", "null", "true", "0", '"q"', "[1, 2]", "k=v", "é", "~", "a\n"]
CHOICES = ["on", "Off", "off", "null", "a,b"]

# Each row has the arguments of `add_argument`, some values, and some defaults.
TYPES = [
    ({}, TEXTS, [None, "", "east", 'say "hi"\\', SENTINEL, argparse.SUPPRESS, 80, False]),
    ({"type": str}, TEXTS, [None, "a,b"]),
    ({"type": int}, ["0", "-3", "+7", "1_000", " 5"], [None, 4, "12", 0.5, False, SENTINEL]),
    ({"type": float}, ["1", "0.1", "1e3", "inf", "-2.5", "1."], [None, 1, 2.5, "3", float("inf")]),
    ({"type": Path}, ["a/b", "/etc/x y", "null", ".", "a,b"], [None, "conf/x", Path("/srv"), "~"]),
    ({"type": Decimal}, ["1.50", "3"], [None, "0.10"]),
    ({"type": UUID}, ["{12345678-1234-5678-1234-567812345678}", "ab" * 16], [None, "cd" * 16]),
    ({"type": IPv4Network}, ["10.0.0.0/8", "10.1.2.3", "10.0.0.0/255.0.0.0"], [None, "10.0.0.0/8"]),
    ({"type": lambda text: text.split(",")}, ["a,b"], [[], ["a"], {"k": "v"}]),
    ({"type": bool}, ["false", "1"], [None, False]),
    ({"type": lambda text: text * 2}, ["a"], [None, "b", 3]),
    ({"choices": CHOICES}, CHOICES, [None, "on", "z"]),
    ({"choices": ["", "x"]}, ["", "x"], [None, "x"]),
    ({"type": str.upper, "choices": ["INFO", "DEBUG", "info"]}, ["info", "DEBUG"], [None, "info"]),
    ({"type": int, "choices": [1, 2, 8]}, ["1", "8"], [None, 2, 0]),
    ({"type": int, "choices": range(1, 10)}, ["1", "9"], [None, 5, 0]),
]  # fmt: skip


class Generator:
    """Makes one parser, and remembers the values that each of its flags takes."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.values = {}
        self.parser = self.fill(argparse.ArgumentParser(prog="app", usage="app"), depth=0)

    def fill(self, parser, depth):
        pick = self.random
        holders = [parser, parser, parser.add_argument_group("more")]
        exclusive = parser.add_mutually_exclusive_group()
        for name in pick.sample(NAMES, pick.randint(1, 7 if depth == 0 else 3)):
            holder = exclusive if pick.random() < 0.2 else pick.choice(holders)
            with contextlib.suppress(argparse.ArgumentError):  # A flag may be taken already.
                self.add_option(holder, name, may_be_required=holder is not exclusive)
        if not exclusive._group_actions:
            parser._mutually_exclusive_groups.remove(exclusive)
        if pick.random() < 0.2:
            parser.set_defaults(**{pick.choice(["port", "mode", "workers"]): pick.choice([3, "7"])})
        if depth < 2 and pick.random() < 0.35:
            commands = parser.add_subparsers(required=pick.random() < 0.5)
            for word in pick.sample(["run", "dry-run", "config", "list", "port"], 2):
                self.fill(commands.add_parser(word, usage=word), depth + 1)
        return parser

    def add_option(self, holder, name, may_be_required):
        pick = self.random
        short = "-" + pick.choice("abcvqVp4")
        flags = pick.choice(
            [[f"--{name}"]] * 3
            + [[short, f"--{name}"], [short], [f"--{name}", f"--{name}-too", short], [f"-{name}"]]
        )
        options = {"help": pick.choice([None, "Sets %(dest)s.", argparse.SUPPRESS])}
        options["dest"] = name.replace("-", "_").replace(".", "_")
        if pick.random() < 0.15:
            options["dest"] = "shared"
        values = None
        kind = pick.choice(
            ["store"] * 5 + ["append", "append", "switch", "switch", "count", "const"]
        )
        if kind in ("store", "append"):
            arguments, values, defaults = pick.choice(TYPES)
            if kind == "append":
                defaults = [None, [], argparse.SUPPRESS, ["a"]]
            options.update(arguments, action=kind, default=pick.choice(defaults))
            options["nargs"] = pick.choice([None] * 20 + [1, "?"])
            options["required"] = may_be_required and pick.random() < 0.05
        elif kind == "switch":
            actions = ["store_true", "store_false"]
            if not name.startswith("no-") and f"-{name}" not in flags:
                actions.append(argparse.BooleanOptionalAction)
            options["action"] = pick.choice(actions)
            if pick.random() < 0.5:
                options["default"] = pick.choice([None, True, False, SENTINEL])
        elif kind == "count":
            options.update(action="count", default=pick.choice([None, 0, 2]))
        else:
            options.update(action="store_const", const=pick.choice([True, False, 10, "x"]))
        self.values[holder.add_argument(*flags, **options)] = values

    def command_line(self, named):
        """Return a line, and the parsers that read it. It has no flag that a line speaks of."""
        pick = self.random
        words, parsers = [], []
        parser, prefix = self.parser, ""
        while True:
            parsers.append((prefix, parser))
            actions = [action for action in parser._actions if action in self.values]
            if any(action.required and prefix + action.dest in named for action in actions):
                return None, []
            usable = [action for action in actions if prefix + action.dest not in named]
            chosen = pick.choices(usable, k=pick.randint(0, 4)) if usable else []
            for action in chosen + [action for action in usable if action.required]:
                words += self.use_of(action)
            commands = [a for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
            if not commands or pick.random() < 0.2:
                return words, parsers
            word, parser = pick.choice(list(commands[0].choices.items()))
            words.append(word)
            prefix += word + "."

    def use_of(self, action):
        flag = self.random.choice(action.option_strings)
        if self.values[action] is None:
            return [flag]
        value = self.random.choice(self.values[action])
        is_joined = flag.startswith("--") and self.random.random() < 0.5
        return [f"{flag}={value}"] if is_joined else [flag, value]


def settings_in(group):
    yield from group["settings"]
    for section in group["sections"]:
        yield from settings_in(section)


def flags_of(source, monkeypatch):
    module = types.ModuleType("written")
    monkeypatch.setitem(sys.modules, "written", module)
    exec(compile(source, "written.py", "exec"), vars(module))
    return module.flags


def old_values(parser, words):
    """Return None if argparse refuses the line, or fails on it as it may with a shared `dest`."""
    try:
        with contextlib.redirect_stderr(io.StringIO()):
            return vars(parser.parse_args(words))
    except (SystemExit, TypeError, AttributeError):
        return None


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_silence_is_a_promise(first_seed, monkeypatch):
    compared = 0
    for seed in range(first_seed, first_seed + 100):
        generator = Generator(seed)
        info = from_argparse.read(generator.parser, None)
        source = write_module(info)
        flags = flags_of(source, monkeypatch)
        paths = {setting["path"] for setting in settings_in(info)}
        with_line = [setting for setting in settings_in(info) if setting.get("differences")]
        named = {setting["path"] for setting in with_line}
        if any(setting["default"]["state"] == "required" for setting in with_line):
            continue
        # An option that a command repeats is one setting, which has the outer path.
        for path in list(named):
            dest = path.rpartition(".")[2]
            named.update(
                f"{command}.{dest}"
                for command in commands_in(info)
                if f"{command}.{dest}" not in paths
            )

        for _ in range(12):
            words, parsers = generator.command_line(named)
            old = old_values(generator.parser, words) if parsers else None
            if old is None:
                continue
            new = flags.load(words).config
            for prefix, parser in parsers:
                for dest in {action.dest for action in parser._actions} | set(parser._defaults):
                    if prefix + dest in paths - named:
                        expected = None if old.get(dest) is SENTINEL else old.get(dest)
                        assert repr(getattr(new, dest)) == repr(expected), (seed, words, source)
                        compared += 1
                new = getattr(new, "command", None)
    assert compared > 1000


def commands_in(group):
    for section in group["sections"]:
        yield section["path"]
        yield from commands_in(section)
