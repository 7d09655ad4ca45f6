import os

import pytest
from hypothesis import HealthCheck, settings

quiet = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=80, **quiet)
settings.register_profile("long", max_examples=5_000, **quiet)
settings.load_profile(os.environ.get("FUZZ", "quick"))


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
