"""`flagkit adopt` as a command: its targets, its child process, and `diff` on foreign programs."""

import json
import os
import socket
import textwrap
from pathlib import Path

import pytest
from support import flagkit, wait_for, write

BUILD = """\
import argparse, os, sys

def build():
    parser = argparse.ArgumentParser(prog="app")
    parser.add_argument("--port", type=int, default=80)
    parser.add_argument("--dry", action="store_true")
    return parser
"""
CLICK = """\
import click

@click.command()
@click.option("--port", default=80)
def cli(port):
    open("ran", "w")
"""
PYDANTIC = """\
from pydantic_settings import BaseSettings

class Settings(BaseSettings):
    host: str
    port: int = 80
"""


def adopt(source, target="old:parser", *options, **more):
    write("old.py", textwrap.dedent(source))
    return flagkit("adopt", target, *options, **more)


def lines(text):
    return [line for line in text.splitlines() if not line.startswith("notice: ")]


def parser_with(*statements):
    head = "import argparse, os, pathlib, socket\nparser = argparse.ArgumentParser(prog='app')\n"
    return head + "add = parser.add_argument\n" + "\n".join(statements) + "\n"


def class_with(field, options='sources=["flag"]'):
    imports = "import attrs\nfrom datetime import timedelta\nfrom typing import Annotated\n"
    body = f"@attrs.frozen\nclass Settings:\n    {field}\n"
    text = f"{imports}from flagkit import *\n{body}flags = FlagSet(Settings, 'app', {options})\n"
    return write("new.py", text) + ":flags"


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (BUILD + "parser = build()", "old:parser"),
        (BUILD + "parser = build()", "old.py:parser"),
        (BUILD + "class App:\n    parser = build()", "old:App.parser"),
        (BUILD, "old:build"),
        (BUILD + "def main(argv=None):\n    build().parse_args(argv)", "old:main"),
        (BUILD + "def main():\n    build().parse_intermixed_args()", "old:main"),
        (BUILD + "async def main():\n    build().parse_args()", "old:main"),
        (BUILD + "args = build().parse_args()\ndef main(): pass", "old:main"),
        (BUILD + "args = build().parse_args()", "old"),
        (CLICK, "old:cli"),
        (CLICK + "def main():\n    cli()", "old:main"),
        (CLICK + "cli()", "old.py"),
        (PYDANTIC, "old:Settings"),
        (PYDANTIC + "settings = Settings()", "old:Settings"),
        (PYDANTIC + "settings = Settings.model_construct()", "old:settings"),
    ],
)
def test_a_plain_program_is_found_and_nothing_differs(source, target):
    result = adopt(source, target, "--output=new.py")
    assert (result.returncode, result.stdout, lines(result.stderr)) == (0, "", [])
    assert "port: int = 80" in Path("new.py").read_text()
    assert not Path("ran").exists()


def test_a_file_in_a_package_has_its_relative_imports():
    write("src/app/__init__.py", "")
    write("src/app/parsing.py", BUILD)
    write("src/app/cli.py", "from .parsing import build")
    assert "port: int = 80" in flagkit("adopt", "src/app/cli.py:build").stdout


def test_what_is_passed_to_a_click_command_counts():
    result = adopt(CLICK + "def main():\n    cli(auto_envvar_prefix='X')", "old:main", "--prog=x")
    assert 'FlagSet(Settings, "x", sources=["flag", "env"]' in result.stdout


def test_the_parse_of_another_package_is_passed_over():
    write("lib/other.py", "import argparse\nargparse.ArgumentParser().parse_known_args()")
    result = adopt("import other\n" + BUILD, "old:build", env={"PYTHONPATH": "lib"})
    assert (result.returncode, "port: int = 80" in result.stdout) == (0, True)


def test_unknown_flags_were_accepted_and_that_can_be_allowed():
    source = BUILD + "def main():\n    build().parse_known_args()"
    result = adopt(source, "old:main", "--output=new.py")
    assert result.returncode == 1
    assert lines(result.stderr)[0].startswith("breaking: the program: it left the flags")
    assert flagkit("diff", "old:main", "new.py:flags", "--allow=the program").returncode == 0


def test_nothing_runs_after_the_parse_and_no_output_is_ours():
    main = """
        import atexit
        def main():
            atexit.register(open, "ran", "w")
            print("noise"), print("noise", file=sys.stderr), os.system("echo noise")
            assert sys.stdin.read() == "" and "OF_THE_MACHINE" not in os.environ.copy()
            try:
                build().parse_args()
            finally:
                open("ran", "w")
    """
    source = BUILD + textwrap.dedent(main)
    result = adopt(source, "old:main", input="text", env={"OF_THE_MACHINE": "1"})
    assert result.returncode == 0
    assert "noise" not in result.stdout + result.stderr
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("", "absent:main", "cannot import absent: ModuleNotFoundError"),
        ("", "absent.py:main", "cannot import absent.py: FileNotFoundError"),
        ("def (", "old:main", "cannot import old: SyntaxError"),
        ("raise SystemExit(1)", "old:main", "cannot import old: it exits"),
        ("import os; os._exit(3)", "old:main", "old:main ended before it parsed, with status 3"),
        ("def main(): pass", "old:mian", "old has nothing called mian; did you mean main?"),
        ("main = 5", "old:main", "main is of no known kind; name an ArgumentParser, "),
        ("def main(argv): pass", "old:main", "main is of no known kind"),
        ("def main(): pass", "old:main", "main() did not parse, and did not return"),
        ("def main(): exit(0)", "old:main", "main() did not parse: it exits"),
        ("def main(): pass", "old", "old reads no variable as it is imported"),
        ("import os; int(os.getenv('PORT'))", "old", "pass --import-env PORT=VALUE"),
    ],
)
def test_a_failure_is_one_line_and_no_file(source, target, message):
    result = adopt(source, target, "--output=new.py")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert not Path("new.py").exists()


def test_a_program_that_never_parses_is_ended_with_its_children():
    source = """
        import pathlib, subprocess, time
        pathlib.Path("pid").write_text(str(subprocess.Popen(["sleep", "100"]).pid))
        time.sleep(100)
    """
    result = adopt(source, "old:main", "--timeout=4")
    assert result.returncode == 2
    assert "did not start to parse within 4s" in result.stderr

    def has_ended():
        try:
            return ") Z " in Path("/proc", Path("pid").read_text(), "stat").read_text()
        except FileNotFoundError:
            return True

    wait_for(has_ended)


def test_a_file_is_never_replaced_and_flagkit_is_not_adopted():
    target = class_with("port: int = 80")
    before = Path("new.py").read_text()
    assert "new.py exists" in adopt(BUILD, "old:build", "--output=new.py").stderr
    assert Path("new.py").read_text() == before
    assert "uses flagkit already" in flagkit("adopt", target).stderr


def test_nothing_of_the_machine_is_written():
    write(".env", "IN_FILE=from-a-file\n")
    write("lib/other.py", "import os\ndef config(name): return os.getenv(name, 'from-a-file')")
    source = parser_with(
        "import other",
        "os.environ.update(LOADED='from-dotenv', DEBUG='yes')",
        "add('--loaded', default='http://' + os.environ['LOADED'], help=os.environ['LOADED'])",
        "add('--debug', action='store_true', default=os.getenv('DEBUG') == 'yes')",
        "add('--in-file', default=other.config('IN_FILE'))",
        "add('--given', default=os.getenv('GIVEN').upper())",
        "add('--api-token', default='hunter2', help='Is %(default)s')",
        "add('--dsn', default='postgres://app:hunter2@db/app')",
        "add('--node', default=socket.gethostname())",
        "add('--cache', type=pathlib.Path, default=pathlib.Path.home() / 'cache')",
        "add('--data', action='append', default=[os.path.abspath('data')])",
    )
    options = ["--import-env=GIVEN=by-hand"]
    result = adopt(source, "old:parser", *options, env={"PYTHONPATH": "lib"})
    snapshot = flagkit(
        "docs", "old:parser", "--format=snapshot", *options, env={"PYTHONPATH": "lib"}
    )
    assert (result.returncode, snapshot.returncode) == (1, 0)
    for text in ("from-dotenv", "from-a-file", "BY-HAND", "hunter2", os.getcwd(), "/cache"):
        assert text not in result.stdout + result.stderr + snapshot.stdout
    withheld = {line.split(": ")[1] for line in lines(result.stderr) if "is not written" in line}
    expected = {"loaded", "debug", "in_file", "given", "api_token", "dsn", "cache", "data"}
    if not socket.gethostname().startswith("localhost"):
        expected.add("node")
    assert withheld == expected


def variables_by_setting(source, target):
    write("old.py", textwrap.dedent(source))
    program = json.loads(flagkit("docs", target, "--format=snapshot").stdout)
    found = {}
    for setting in program["settings"]:
        differences = setting.get("differences", [])
        found[setting["path"]] = " ".join(d["variable"] for d in differences if "variable" in d)
    return found, [difference["text"] for difference in program.get("differences", [])]


def test_each_variable_is_traced_to_its_setting_in_argparse():
    write("config.py", "import os\nFAR = os.getenv('FAR', '1')\nNEAR = os.getenv('NEAR')")
    source = """
        import argparse, os, config
        PORT = int(os.getenv("PORT", "80"))
        NEXT = PORT + 1
        MODE = "a"
        if os.environ.get("FAST"):
            MODE = "b"

        def env(name, default=None):
            return os.environ.get(name, default)

        def add(parser, flag, variable):
            default = os.getenv(variable)
            parser.add_argument(flag, default=default)

        def build():
            parser = argparse.ArgumentParser()
            level = os.getenv("LOG_LEVEL")
            parser.add_argument("--plain")
            parser.add_argument(
                "--direct",
                default=os.getenv("DIRECT") or os.getenv("SECOND"),
            )
            parser.add_argument("--needed", default=os.environ["NEEDED"])
            parser.add_argument("--helped", default=env("HELPED"))
            parser.add_argument("--next", type=int, default=NEXT)
            parser.add_argument("--mode", default=MODE)
            parser.add_argument("--far", default=config.FAR)
            for name in "ab":
                add(parser, "--" + name, name.upper())
            for name in "cd":
                value = env(name.upper())
                parser.add_argument("--" + name, default=value)
            parser.add_argument("--late")
            parser.set_defaults(late=env("LATE"))
            return parser

        def main():
            parser = build()
            add(parser, "--e", "E")
            parser.add_argument("--last")
            parser.parse_args()
    """
    found, others = variables_by_setting(source, "old:main")
    assert found == {
        **{name: name.upper() for name in (*"abcde", "needed", "helped", "far", "late")},
        **{"plain": "", "direct": "DIRECT SECOND", "next": "PORT", "mode": "FAST", "last": ""},
    }
    assert others == ["its own code reads LOG_LEVEL and NEAR; see that no default depends on that"]


def test_a_variable_whose_way_is_not_certain_is_given_to_no_setting():
    source = """
        import argparse, os
        class Port:
            default = os.getenv("PORT")
        class Host:
            default = "localhost"
        SHOWN = os.getenv("SHOWN")
        parser = argparse.ArgumentParser()
        for option in (Port, Host):
            parser.add_argument("--" + option.__name__.lower(), default=option.default, help=SHOWN)
        def add(default=os.getenv("ZONE")):
            parser.add_argument("--zone", default=default)
        add()
    """
    found, others = variables_by_setting(source, "old:parser")
    assert found == {"port": "", "host": "", "zone": "ZONE"}
    assert "reads PORT and SHOWN" in others[0]


def test_variables_are_traced_in_click_and_pydantic():
    source = """
        import os, click
        from pydantic_settings import BaseSettings
        B = os.getenv("B")

        @click.command()
        @click.option("--a", default=os.getenv("A"))
        @click.option("--plain")
        @click.option("--b", default=B)
        def cli(**options): pass

        class Settings(BaseSettings):
            c: str = os.getenv("OLD_C", "c")
            d: str = os.getenv("D", "d")
            e: str | None = B
    """
    assert variables_by_setting(source, "old:cli")[0] == {"a": "A", "plain": "", "b": "B"}
    assert variables_by_setting(source, "old:Settings")[0] == {"c": "OLD_C", "d": "", "e": "B"}


def test_a_module_has_only_the_variables_of_its_own_code():
    write("lib/other.py", "import os\nos.getenv('OF_ANOTHER')")
    source = """
        import os, tempfile, other
        from os import environ, getenv
        tempfile.gettempdir(), dict(os.environ)
        HOST = environ["HOST"]
        PORT = int(os.environ["PORT"])
        URL = getenv("URL", f"http://{HOST}")
        ZONE = os.environ.get("ZONE", os.getenv("REGION", "eu"))
        try:
            USER = os.environ["LOGIN"]
        except KeyError:
            USER = None
    """
    result = adopt(source, "old", env={"PYTHONPATH": "lib"})
    fields = [line.strip() for line in result.stdout.splitlines() if line.startswith("    ")]
    assert [field for field in fields if not field.startswith("#")] == [
        "host: str",
        "port: str",
        "url: str | None = None",
        'region: str = "eu"',
        'zone: str = "eu"',
        "login: str | None = None",
    ]
    assert [line.split(": ")[1] for line in lines(result.stderr)] == ["url", "url", "zone"]


SECONDS = "add('--x', type=int, default=300)"
BOTH = 'sources=["flag", "env"]'


@pytest.mark.parametrize(
    ("old", "new", "status", "expected"),
    [
        (
            SECONDS,
            ["x: Annotated[timedelta, Flag(unit='s')] = timedelta(minutes=5)"],
            0,
            "compatible: x: was a number, and is now a duration; a plain number still works",
        ),
        (
            SECONDS,
            ["x: Annotated[timedelta, Flag(unit='s')] = timedelta(minutes=6)"],
            1,
            "changed: x: its default was 300s, and is now 6m",
        ),
        (
            SECONDS,
            ["x: Annotated[timedelta, Flag(unit='s', min=timedelta(0))] = timedelta(minutes=5)"],
            1,
            "breaking: x: ",
        ),
        (SECONDS, ["x: timedelta = timedelta(minutes=5)"], 1, "unless it has Flag(unit=...)"),
        ("add('--x', default=os.getenv('Y'))", ["x: str | None = None", BOTH], 1, "variable Y"),
        (
            "add('--x', default=os.getenv('Y'))",
            ["x: Annotated[str | None, Flag(env='Y')] = None", BOTH],
            0,
            "compatible: x: now accepts Y",
        ),
        ("add('--x', default=os.getcwd())", ["x: str | None = None"], 1, "is not written"),
        ("add('--x', default=os.getcwd())", ["x: str = '.'"], 0, "not compared: x: its default"),
        ("add('--x', type=lambda text: text)", ["x: Url | None = None"], 0, "not compared: x: "),
        ("add('--token', default='')", ["token: str = 'a'"], 1, "private default is now another"),
    ],
)
def test_diff_follows_the_authors_edits(cli, old, new, status, expected):
    write("old.py", parser_with(old))
    target = class_with(*new)
    result = cli("diff", "old.py:parser", target)
    assert result[0] == status
    assert expected in result[1]
    assert cli("docs", "old.py:parser", "--output=old.snapshot.json") == (0, "")
    assert cli("diff", "old.snapshot.json", target) == result


def test_a_foreign_program_may_be_the_new_release(cli):
    write("old.py", parser_with(SECONDS, "add('--many', nargs='+')"))
    write("next.py", parser_with(SECONDS.replace("300", "60"), "add('--many', nargs='+')"))
    assert cli("diff", "old:parser", "old:parser")[0] == 0
    status, text = cli("diff", "old:parser", "next.py:parser")
    assert (status, text.splitlines()[0]) == (1, "changed: x: its default was 300, and is now 60")
    write("variables.py", "import os\nos.getenv('A', '1')")
    assert cli("diff", "variables", "variables.py") == (0, "")
