"""`flagkit adopt` on argparse parsers, and on modules that read variables."""

import importlib.util
import sys
import textwrap
from pathlib import Path

import pytest

from flagkit import ConfigError

HEAD = """
import argparse, enum, os, pathlib
parser = argparse.ArgumentParser(prog="app")
add = parser.add_argument
"""


@pytest.fixture
def adopt(cli, monkeypatch):
    """Returns the status, the output on one line, and the `flags` of the written module."""

    def run(body, target="old:parser", head=HEAD):
        Path("old.py").write_text(head + textwrap.dedent(body))
        status, output = cli("adopt", target, "--output", "new.py")
        spec = importlib.util.spec_from_file_location("new", Path("new.py").absolute())
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "new", module)
        spec.loader.exec_module(module)
        return status, " ".join(output.split()), module.flags

    return run


def test_the_usual_actions_need_no_line(adopt):
    status, output, flags = adopt("""
        add("-p", "--port", "--listen", type=int, default="8080", choices=range(1, 65536))
        add("--ratio", type=float, default=1)
        add("--level", type=str.upper, choices=["INFO", "DEBUG"], default="info")
        add("--label", action="append", dest="labels")
        add("-v", action="count", default=0, dest="verbosity")
        add("--color", action=argparse.BooleanOptionalAction)
        add("--loud", action="store_true")
        add("-q", "--quiet", action="store_false", dest="loud")
        add("-zone", required=True)
        add("--version", action="version", version="%(prog)s 1.2")
        parser.add_argument_group("files").add_argument("--state", type=pathlib.Path)
        parser.set_defaults(mode="fast")
    """)
    assert status == 0, output
    line = "--listen 80 --level debug --label a,b --label c -vv --no-color --loud -q -zone east"
    args = flags.load(line.split()).config
    assert (args.port, args.level, args.labels, args.verbosity) == (80, "DEBUG", ["a,b", "c"], 2)
    assert (args.color, args.loud, args.zone, args.mode) == (False, False, "east", "fast")
    assert (repr(args.ratio), args.state) == ("1", None)
    assert 'version="1.2"' in Path("new.py").read_text()
    with pytest.raises(ConfigError, match="--port"):
        flags.load(["-zone=east", "--port=0"])


def test_digit_flags_own_negations_and_relative_paths_need_no_line(adopt):
    status, output, flags = adopt("""
        add("-4", action="store_true", dest="ipv4")
        add("--cache", action="store_true")
        add("--no-cache", action="store_true")
        add("--completion")
        add("--state", type=pathlib.Path, default=pathlib.Path("conf/x"))
    """)
    assert status == 0, output
    args = flags.load(["-4", "--no-cache", "--completion", "done"]).config
    assert (args.ipv4, args.cache, args.no_cache, args.completion) == (True, False, True, "done")
    assert args.state == Path("conf/x")


@pytest.mark.parametrize(
    ("declaration", "words"),
    [
        ('add("--x", type=bool)', "type=bool took all text"),
        ('add("--x", type=argparse.FileType("w"), default="log")', "now it is a path to open"),
        ('add("--x", type=enum.Enum("Color", {"RED": "red"}))', "members of Color"),
        ('add("--x", type=os.path.abspath)', "went through type=abspath"),
        ('add("--x", default=8080)', "a given value stayed text"),
        ('add("--x", default=False)', "it is a bool"),
        ('add("--x", type=pathlib.Path, default="~/x")', "~ in its default"),
        ('add("--x", type=float, choices=[0.5, 1.0])', "choices are no longer checked"),
        ('add("--x", action="append", default=["a"])', "added to the default"),
        ('add("--x", action="extend", nargs="+")', 'nargs="+"'),
        ('add("--x", nargs="?", const="a")', "could be left out"),
        ('add("--debug", action="store_const", const=10, dest="x")', "stored 10, which --x now"),
        ('add("--x", action=type("Own", (argparse.Action,), {}))', "the action Own"),
        ('add("-?", action="store_true", dest="x")', "its flag is now --x"),
        ('add("-n"); add("-name")', "write --name"),
        ('add("--a-b"); add("--a_b", dest="x")', "a_b has --a-b"),
        ('add("-V", action="version", version="1")', "-V is not carried over; write --version"),
        ('add("--x").env_var = "X"', "also set by the variable X"),
        ('add("--x").is_config_file_arg = True', "no longer read"),
        ('add("file")', "the argument file is no setting"),
        ('parser.fromfile_prefix_chars = "@"', "@FILE no longer"),
        ('parser.prefix_chars = "-+"; add("+x")', "+x is not carried over"),
        ("parser.set_defaults(pool=object())", "the attribute pool"),
    ],
)
def test_what_is_not_carried_over_is_said(adopt, declaration, words):
    _, output, flags = adopt(declaration)
    assert words in output
    assert words in " ".join(Path("new.py").read_text().replace("#", "").split())
    flags.load([])
    assert not Path("log").exists()


def test_none_takes_the_place_of_a_sentinel(adopt):
    status, output, flags = adopt("""
        add("--workers", type=int, default=object())
        add("--debug", action="store_true", default=argparse.SUPPRESS)
    """)
    assert status == 0
    assert "sentinel object, for: workers, debug" in output
    args = flags.load([]).config
    assert (args.workers, args.debug) == (None, None)


def test_a_keyword_gets_another_attribute(adopt):
    status, output, flags = adopt('add("--from")')
    assert status == 0
    assert "from: its attribute is now from_" in output
    assert flags.load(["--from=a"]).config.from_ == "a"


def test_help_is_filled_in_and_shows_no_private_default(adopt):
    adopt("""
        add("--port", type=int, default=80, help="The port (default: %(default)s)")
        add("--share", type=int, default=5, help="Use %(default)d%% of %(prog)s.")
        add("--api-token", default="hunter2", help="Such as %(default)s or hunter2.")
        add("--trace", help=argparse.SUPPRESS)
    """)
    source = Path("new.py").read_text()
    assert '"""The port"""' in source
    assert "Use 5% of app." in source
    assert "hunter2" not in source
    assert "hidden=True" in source


def test_an_exclusive_group_stays_exclusive(adopt):
    _, _, flags = adopt("""
        group = parser.add_mutually_exclusive_group()
        group.add_argument("--json", action="store_true")
        group.add_argument("--template")
    """)
    assert flags.load(["--json"]).config.json is True
    with pytest.raises(ConfigError, match="--json"):
        flags.load(["--json", "--template=x"])


def test_subparsers_become_commands(adopt):
    _, output, flags = adopt("""
        common = argparse.ArgumentParser(add_help=False)
        common.add_argument("--zone", default=argparse.SUPPRESS)
        add("--zone", default="east")
        add("-f", "--file")
        commands = parser.add_subparsers(dest="verb", required=True)
        node = commands.add_parser("node", aliases=["no"], parents=[common])
        drain = node.add_subparsers().add_parser("drain")
        drain.add_argument("-f", "--force", action="store_true")
        drain.set_defaults(func=print)
    """)
    args = flags.load(["node", "--zone=west", "drain", "--force"]).config
    assert (args.zone, args.command.command.force) == ("west", True)
    assert flags.load(["node"]).config.command.command is None
    assert "the attribute command of the class of node holds the command" in output
    assert "its alias no is not carried over" in output
    assert "-f is not carried over: file has -f" in output
    assert "args.verb no longer tells the command" in output
    assert "args.func no longer tells the command" in output


def test_variables_become_text_under_a_shared_prefix(adopt):
    body = """
        HOST = os.getenv("SHOP_HOST", "db")
        PORT = int(os.environ.get("SHOP_PORT", 5432))
        ZONE = os.environ["SHOP_ZONE"]
        LABEL = os.getenv("SHOP_LABEL")
        PROXY = os.getenv("http_proxy")
        OTHER_PORT = os.getenv("PORT")
    """
    status, output, flags = adopt(body, target="old", head="import os")
    assert status == 0, output
    assert "now text too, for: shop_port" in output
    env = {"SHOP_ZONE": "a, b", "http_proxy": "null", "PORT": "80"}
    args = flags.load(env=env).config
    assert (args.host, args.shop_port, args.zone, args.label) == ("db", "5432", "a, b", None)
    assert (args.http_proxy, args.port) == ("null", "80")
    with pytest.raises(ConfigError, match="SHOP_ZONE"):
        flags.load()


def test_a_variable_with_an_unclear_default_gets_a_line(adopt):
    body = """
        DEBUG = os.getenv("DEBUG", False)
        FIRST, SECOND = os.getenv("ZONE", "a"), os.getenv("ZONE", "b")
    """
    _, output, flags = adopt(body, target="old", head="import os")
    assert "it is False, and not text" in output
    assert "reads it with different defaults" in output
    args = flags.load().config
    assert (args.debug, args.zone) == (None, "a")
