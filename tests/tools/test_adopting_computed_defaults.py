"""`flagkit adopt` names each default that the parser's declaration alone does not settle."""

import subprocess
import sys

import pytest


def adopt(folder, source, target="old.py:main"):
    """Return the module and the lines, without the notices."""
    (folder / "old.py").write_text(source)
    command = [sys.executable, "-m", "flagkit", "adopt", target]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 1, done.stderr
    return done.stdout, [line for line in done.stderr.splitlines() if not line.startswith("notice")]


def withheld(name, call):
    return f"breaking: {name}: its default is not written, because it comes from {call}()"


def test_a_default_of_the_machine_or_the_moment_is_not_written(tmp_path):
    source = """
import argparse, os, secrets, time
from uuid import uuid4

class Clock:
    now = time.time

def identity():
    return f"pod-{uuid4()}"

def main():
    started = Clock().now()
    salt = "salt-" + secrets.token_hex()
    parser = argparse.ArgumentParser()
    parser.add_argument("--holder", default=identity())
    parser.add_argument("--seed", default=salt, help=f"It is {salt}.")
    parser.add_argument("--workers", type=int, default=os.cpu_count() * 2)
    parser.add_argument("--port", type=int, default=80)
    parser.parse_args()
"""
    module, lines = adopt(tmp_path, source)
    assert lines == [
        withheld("holder", "uuid.uuid4"),
        withheld("seed", "secrets.token_hex"),
        withheld("workers", "os.cpu_count"),
    ]
    assert "pod-" not in module
    assert "salt-" not in module
    assert "port: int = 80" in module


def test_so_it_is_for_the_default_of_a_variable(tmp_path):
    source = 'import os\nA = os.getenv("A", f"p{os.getpid()}")\nB = os.getenv("B", str(1))\n'
    assert adopt(tmp_path, source, "old.py")[1] == [withheld("a", "os.getpid")]


def test_variables_are_followed_through_expansion_and_copies(tmp_path):
    source = """
import argparse, os

def main():
    env = dict(os.environ)
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", default=os.path.expandvars("${DATA}/x"))
    parser.add_argument("--zone", default=env.get("ZONE", "a"))
    parser.add_argument("--port", type=int, default=80)
    parser.parse_args()
"""
    assert adopt(tmp_path, source)[1] == [
        "changed: data: its default came from the variable DATA, which the class does not read",
        "changed: zone: its default came from a copy of os.environ, which the class does not read",
    ]


@pytest.mark.parametrize("arguments", ["None, given", "namespace=given"])
def test_a_namespace_with_values_gets_a_line(tmp_path, arguments):
    source = f"""
import argparse

def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--zone", default="a")
    parser.add_argument("--port", type=int, default=80)
    given = argparse.Namespace(zone="b")
    parser.parse_args({arguments})
"""
    assert adopt(tmp_path, source)[1] == [
        "changed: zone: the namespace that was passed to the parser gave its default"
    ]


def test_keywords_for_a_settings_class_get_a_line(tmp_path):
    pytest.importorskip("pydantic_settings")
    source = """
from pydantic_settings import BaseSettings

class Old(BaseSettings):
    port: int = 80

def main():
    return Old(_env_prefix="OP_")
"""
    assert adopt(tmp_path, source)[1] == [
        "changed: the program: it called Old with _env_prefix, which is not carried over"
    ]


def test_a_short_value_of_a_variable_is_kept_out_of_help(tmp_path):
    source = """
import argparse, os

def main():
    os.environ["PIN"] = "4711"
    pin = os.getenv("PIN")
    parser = argparse.ArgumentParser()
    parser.add_argument("--code", default=pin, help=f"It is {pin}.")
    parser.parse_args()
"""
    module, _ = adopt(tmp_path, source)
    assert "It is ..." in module
    assert "4711" not in module


@pytest.mark.parametrize("value", ['dotenv_values("local.env")["ZONE"]', "Old().zone"])
def test_a_value_from_a_dotenv_file_is_not_written(tmp_path, value):
    pytest.importorskip("pydantic_settings")
    (tmp_path / "local.env").write_text("ZONE=only-here\n")
    source = f"""
import argparse
from dotenv import dotenv_values
from pydantic_settings import BaseSettings

class Old(BaseSettings, env_file="local.env"):
    zone: str = "a"

def main():
    zone = {value}
    parser = argparse.ArgumentParser(description="It runs in " + zone)
    parser.add_argument("--zone", default=zone)
    parser.parse_args()
"""
    module, lines = adopt(tmp_path, source)
    assert "only-here" not in module
    assert lines[0].endswith("is not written, because it holds the value of the variable ZONE")
