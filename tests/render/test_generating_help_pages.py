"""`-h`, `--help=WORD` and colour, alone, under commands and in a host's parser."""

import argparse
import os
import pty
import re
import runpy
import subprocess
import sys
from typing import Annotated, Literal

import attrs
import pytest
from support import EXAMPLES, ROOT, app, clean_env, parse, python, settings

from flagkit import Flag, FlagSet, Secret

COLOUR = re.compile(r"\x1b\[[\d;]+m")
SECRET_SYNC = EXAMPLES / "secret_sync.py"


@attrs.frozen
class Leader:
    """Leader election. Only one replica works at a time."""

    lease_time: Annotated[int, Flag("How long a lease lasts.", min=1)] = 15


@attrs.frozen
class Args:
    """Reconcile things.

    This is only for the full help.
    """

    cluster: Annotated[str, Flag("The cluster's name.")]
    workers: Annotated[int, Flag("Reconciles at once. More need more memory.", short="w")] = 4
    cache: Annotated[bool, Flag("Keep what was read, so that it is not fetched again.")] = True
    mode: Annotated[Literal["a", "b"], Flag("The mode:\n\n- a: quick", deprecated="no use")] = "a"
    pod: Annotated[str, Flag("This pod.", flag=False, env="POD_NAME")] = ""
    inner: Annotated[int, Flag("A hidden lease.", hidden=True)] = 0
    leader: Leader = Leader()


FLAGS = FlagSet(Args, "app")


def shown(flags, capsys, *argv, **options):
    status, output, errors = parse(flags, capsys, *argv, **options)
    assert (status, errors) == (0, "")
    return output


def test_the_brief_help(capsys):
    assert shown(FLAGS, capsys, "-h") == (
        """\
Usage: app [flags]

Reconcile things.

Settings:
      --cluster <string>         The cluster's name. (required)
  -w, --workers <int>            Reconciles at once. (default: 4)
      --[no-]cache               Keep what was read, so that it is not fetched
                                 again. (default: true)
      --mode <a|b>               The mode. (default: a; deprecated)
  POD_NAME <string>              This pod. (no flag)

Leader election:
      --leader-lease-time <int>  How long a lease lasts. (default: 15)

General:
      --config <path>            Read a config file, or a directory.
      --print-config[=<format>]  Print the settings, and exit.
      --completion <shell>       Print a script for bash, zsh or fish.
  -h, --help[=<word>]            Print the help, and exit.

See --help for variables and details, or search with --help=<word>.
"""
    )


@pytest.mark.parametrize(
    ("help", "sentence"),
    [
        ("One. Two.", "One."),
        ("One\nline. Two.", "One line."),
        ("No stop\n\nTwo.", "No stop"),
        ("A zone, e.g. west. Two.", "A zone, e.g. west."),
        ("Size (min. 2) of it. Two.", "Size (min. 2) of it."),
        ("As in ``a. b`` here. Two.", "As in `a. b` here."),
        ("Since v1.2 only. Two.", "Since v1.2 only."),
    ],
)
def test_the_first_sentence(help, sentence, capsys):
    text = shown(app(x=(Annotated[str, Flag(help)], "")), capsys, "-h")
    assert re.search(r"--x <string> +(.*)", text)[1] == sentence


@pytest.mark.parametrize("columns", [40, 80, 120])
@pytest.mark.parametrize("lengths", [range(1, 10), range(1, 25), [2] * 20 + [28], range(20, 28)])
def test_all_help_begins_in_one_column_and_fits(columns, lengths, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    hint = Annotated[int, Flag("Here " + "and so on " * 6)]
    fields = {f"{'x' * length}{number}": (hint, 1) for number, length in enumerate(lengths)}
    lines = shown(app(**fields), capsys, "-h").splitlines()
    starts = [line.index("Here") for line in lines if "Here" in line]
    assert (len(starts), len(set(starts))) == (len(fields), 1)
    assert max(map(len, lines)) <= columns


@pytest.mark.parametrize("flag", ["-h", "--help"])
def test_a_bool_with_only_off_flags_says_what_they_do(flag, capsys):
    flags = app(colour=(Annotated[bool, Flag(flag=False, off_flag="--plain")], True))
    text = " ".join(shown(flags, capsys, flag).split())
    assert "--plain (sets colour to false; colour is true by default)" in text
    assert "| `colour` is `true` |" in flags.docs("markdown")


def test_h_has_everything_if_a_setting_has_taken_help(capsys):
    flags = app(help=(Annotated[str, Flag("One. Two.", flag="--help")], ""))
    assert "One. Two." in shown(flags, capsys, "-h")


@pytest.mark.parametrize(
    ("word", "found"),
    [
        ("lease", ["--leader-lease-time"]),
        ("APP_LEADER_LEASE_TIME", ["--leader-lease-time"]),
        ("leader.lease_time", ["--leader-lease-time"]),
        ("--no-cache", ["--cache"]),
        ("election", ["--leader-lease-time"]),
        ("MEMORY", ["-w"]),
        ("pod_name", ["pod"]),
        ("zsh", ["--completion"]),
        ("APP_CONFIG", ["--config"]),
    ],
)
def test_a_search(word, found, capsys):
    assert re.findall(r"(?m)^  ([\w-]+)", shown(FLAGS, capsys, f"--help={word}")) == found


@pytest.mark.parametrize("word", ["nothing", "hidden", "app"])
def test_a_search_that_finds_nothing(word, capsys):
    message = f'app: no setting has "{word}" in its name or its help\n'
    assert parse(FLAGS, capsys, f"--help={word}") == (1, "", message)


def test_under_commands():
    def output(*argv):
        return python(SECRET_SYNC, *argv, check=True).stdout

    assert "\n  controller  Copy secrets" in output("-h")  # Commands have a column of their own.
    brief = output("webhook", "-h")
    assert brief.startswith("Usage: secret-sync webhook [flags]\n")
    assert "--metrics-addr" in brief and "--refresh" not in brief
    assert output("--help=refresh").startswith("Settings of controller:\n  --refresh")
    assert python(SECRET_SYNC, "webhook", "--help=refresh").returncode == 1
    assert output("--help=admission requests").startswith("Commands:\n  webhook\n")


def test_a_sections_help_finds_the_settings_of_the_sections_inside_it(capsys):
    outer = Annotated[settings(leader=(Leader, Leader())), Flag("Failover.")]
    for options in ({}, {"parser": host()}):
        found = shown(app(x=(int, 1), ha=outer), capsys, "--help=failover", **options)
        assert "--ha-leader-lease-time" in found and "--x" not in found


def test_a_sentence_in_japanese_ends_at_its_own_full_stop(capsys):
    flags = app(x=(Annotated[int, Flag("\u6570\u3002\u8a73\u7d30\u3002")], 1))
    assert "\u6570\u3002 (default: 1)" in shown(flags, capsys, "-h")


def host():
    parser = argparse.ArgumentParser("host")
    parser.add_argument("--own", help="The host's flag.")
    return parser


def test_in_a_host(capsys):
    parser = host()
    brief, found, full = (
        " ".join(shown(FLAGS, capsys, flag, parser=parser).split())
        for flag in ("-h", "--help=lease", "--help")
    )
    assert "Reconciles at once. <int> (default: 4)" in brief
    assert "More need more memory" in full
    assert "--leader-lease-time" in found and "--own" in found and "--workers" not in found
    assert "--leader-lease-time" in shown(FLAGS, capsys, "--help=election", parser=parser)
    assert " ".join(parser.format_help().split()) == full


@pytest.mark.parametrize("has_host", [False, True])
@pytest.mark.parametrize("flag", ["-h", "--help", "--help=x"])
def test_private_defaults_never_show(flag, has_host, capsys):
    flags = app(
        x1=(Secret, Secret("hunter2")),
        x2=(Annotated[str, Flag(private=True)], "hunter2"),
        x3=(str, "postgres://me:hunter2" + "2" * 80 + "@db"),
        x4=(dict[str, str], attrs.Factory(lambda: {"password": "hunter2"})),
        x5=(tuple[str, ...], ("postgres://me:hunter2@db",)),
    )
    text = shown(flags, capsys, flag, parser=host() if has_host else None)
    assert "--x5" in text and "hunter" not in text
    assert parse(flags, capsys, "--help=hunter")[0] == 1


@pytest.mark.parametrize("has_host", [False, True])
@pytest.mark.parametrize("flag", ["-h", "--help", "--help=x"])
def test_no_text_drives_the_terminal(flag, has_host, capsys):
    evil = "a\x1b]0;title\x07\x9b2J\u202eb"
    section = settings("S", x=(Annotated[str, Flag(evil, deprecated=evil)], evil))
    section.__doc__ = evil
    cls = settings(s=section, x=(Literal[evil, "b"], evil))
    cls.__doc__ = evil
    flags = app(cls, {"optional_files": [evil]})
    texts = [shown(flags, capsys, flag, parser=host() if has_host else None)]
    texts += [flags.parser().format_help(), parse(flags, capsys, f"--help=z{evil}")[2]]
    assert all("title" in text and text.replace("\n", "").isprintable() for text in texts)


@pytest.mark.parametrize("columns", ["40", "80"])
@pytest.mark.parametrize("flag", ["-h", "--help", "--help=e", "--workers=x"])
def test_colour_changes_no_text(flag, columns, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", columns)
    env = {"APP_UNKNOWN": "1"}
    plain = "".join(parse(FLAGS, capsys, flag, env=env)[1:])
    monkeypatch.setenv("FORCE_COLOR", "1")
    painted = "".join(parse(FLAGS, capsys, flag, env=env)[1:])
    assert painted != plain and COLOUR.sub("", painted) == plain


@pytest.mark.parametrize(
    ("flag", "terminal", "env", "has_colour"),
    [
        ("-h", "stdout", {}, True),
        ("-h", "stderr", {}, False),
        ("-h", "stderr", {"FORCE_COLOR": "1"}, True),
        ("-h", "stdout", {"NO_COLOR": "1", "FORCE_COLOR": "1"}, False),
        ("-h", "stdout", {"NO_COLOR": ""}, True),
        ("-h", "stdout", {"TERM": "dumb"}, False),
        ("--nope", "stderr", {}, True),
        ("--nope", "stdout", {}, False),
    ],
)
def test_colour_follows_the_stream_that_is_written(flag, terminal, env, has_colour):
    screen, device = pty.openpty()
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, terminal: device}
    command = [sys.executable, SECRET_SYNC, flag]
    result = subprocess.run(command, env=clean_env(**env), timeout=60, **streams)
    output = result.stdout or result.stderr or os.read(screen, 100)
    os.close(screen)
    os.close(device)
    assert b"secret-sync" in output
    assert (b"\x1b[" in output) == has_colour


def test_the_readmes_picture_is_current():
    picture = runpy.run_path(str(ROOT / "docs/help_picture.py"))["picture"]()
    assert picture == (ROOT / "docs/help.svg").read_text(), "run python docs/help_picture.py"
