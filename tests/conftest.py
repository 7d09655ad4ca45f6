import os
import sys

import pytest
from cluster import start_cluster
from hypothesis import HealthCheck, settings

from flagkit.tools.main import main

quiet = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=80, **quiet)
settings.register_profile("long", max_examples=5_000, **quiet)
settings.load_profile(os.environ.get("FUZZ", "quick"))


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setenv("PYTHON_COLORS", "0")  # Since Python 3.14, argparse has colour of its own.


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with start_cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the `flagkit` command in this process, and returns its exit status and its output."""
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(*arguments):
        capsys.readouterr()
        return main([str(argument) for argument in arguments]), "".join(capsys.readouterr())

    return run
