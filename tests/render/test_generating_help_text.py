"""Help with wide characters, in a poor locale, and in the run-together lines of argparse."""

import argparse
import unicodedata
from typing import Annotated

import pytest
from support import app, load, parse, python, settings, warnings, write

from flagkit import FeatureGates, Flag, Gate, Secret

JAPANESE = "同時に実行する調整処理の数を、ここで指定します" * 5

HOST = """
import argparse, sys, attrs
from typing import Annotated
from flagkit import Flag, FlagSet

@attrs.frozen
class Serve:
    "Serve the café."

@attrs.frozen
class Args:
    city: Annotated[str, Flag("Such as Zürich.")] = "Köln"
    command: Annotated[Serve | None, Flag(command=True)] = None

flags, host = FlagSet(Args, "app"), argparse.ArgumentParser()
"""


@pytest.mark.parametrize("flag", ["-h", "--help", "--help=workers"])
@pytest.mark.parametrize("columns", [40, 61, 80])
def test_wide_text_fits_the_terminal(flag, columns, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    flags = app(workers=(Annotated[int, Flag(JAPANESE)], 1))
    text = parse(flags, capsys, flag)[1]
    assert JAPANESE in "".join(text.split())
    for line in text.splitlines():
        wide = [character for character in line if unicodedata.east_asian_width(character) == "W"]
        assert len(line) + len(wide) <= columns
        assert not line.lstrip().startswith("、")


@pytest.mark.parametrize("flag", ["-h", "--help"])
@pytest.mark.parametrize(
    "start", ["flags.parse_detailed(parser=host)", "flags.add_to(host); host.parse_args()"]
)
def test_a_hosts_help_prints_in_an_ascii_locale(start, flag):
    result = python(write("host.py", HOST + start), flag, env={"PYTHONIOENCODING": "ascii"})
    assert (result.returncode, result.stderr) == (0, "")
    assert r"Z\xfcrich" in result.stdout


def test_a_hosts_help_keeps_the_stages_of_gates_apart():
    class Gates(FeatureGates):
        Early = Gate("alpha")
        Late = Gate("beta")

    host = argparse.ArgumentParser()
    app(gates=(Gates, Gates())).add_to(host)
    assert "Early; (beta" in " ".join(host.format_help().split())


def test_a_hosts_help_marks_a_deprecated_command():
    commands = settings("Serve") | Annotated[settings("Run"), Flag("Old.", deprecated="use serve")]
    host = argparse.ArgumentParser()
    app(command=Annotated[commands, Flag(command=True)]).add_to(host)
    assert "run Old. (deprecated)" in " ".join(host.format_help().split())


@pytest.mark.parametrize(("word", "found"), [("--no-loud", "--loud"), ("db.pin_file", "--pin")])
def test_a_search_finds_names_that_help_leaves_out(word, found, capsys):
    db = settings("Db", pin=(Annotated[Secret | None, Flag(flag="--pin", env=False)], None))
    flags = app(loud=(Annotated[bool, Flag(off_flag="--quiet")], True), db=(db, db()))
    status, text, _ = parse(flags, capsys, f"--help={word}")
    assert status == 0
    assert found in text


def test_a_reason_cannot_drive_the_terminal():
    flags = app(old=(Annotated[int, Flag(deprecated="use \x1b[2Jnew")], 1))
    assert warnings(load(flags, "--old=2")) == [r"flag --old: deprecated: use \x1b[2Jnew"]
