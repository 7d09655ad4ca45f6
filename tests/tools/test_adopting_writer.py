"""The writer of `flagkit adopt`: a class is described, written, and described again."""

import importlib.util
import itertools
import subprocess
import sys

import generated
import pytest
from support import ROOT

from flagkit.describe.describer import Describer
from flagkit.tools.adopt.writer import write_module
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
    for command in (
        ["ruff", "check", "--isolated", "--no-cache"],
        ["ruff", "format", "--isolated", "--no-cache", "--diff"],
        ["mypy", "--strict", "--cache-dir", str(folder.parent / "cache")],
    ):
        arguments = [sys.executable, "-m", *command, str(folder)]
        cwd = ROOT if command[0] == "mypy" else folder
        done = subprocess.run(arguments, cwd=cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_generated_programs_come_back_the_same(load, tmp_path):
    without_code = [leaf for leaf in generated.WHOLE_FIELDS if not leaf.field]
    for seed in generated.seeds(80):
        program = generated.Program(seed, whole_fields=without_code, post_inits=())
        old = describe(program.run().flags)
        source = write_module(old)
        new = describe(load(source).flags)
        assert differences(old, new) == [], source
    assert_tidy(tmp_path / "written")
