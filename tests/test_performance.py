"""Large inputs give the right result. benchmarks/growth.py measures how their time grows."""

import json
import sys
from typing import Annotated, Any

import attrs
import pytest
from support import app, settings, write

from flagkit import ConfigError, Flag, Secret
from flagkit.tools.main import main

SIZE = 300


def refuse(instance, attribute, secret):
    raise ValueError(f"{secret.reveal()} is too weak")


User = settings("User", password=(Secret, attrs.field(validator=refuse)))
FLAGS = app(users=(list[User], []), extra=(Annotated[dict[str, Any], Flag(merge=True)], {}))


def test_each_of_many_refused_secrets_is_a_problem():
    users = json.dumps([{"password": f"canary-{number}"} for number in range(SIZE)])
    with pytest.raises(ConfigError) as caught:
        FLAGS.load(env={"APP_USERS": users})
    assert len(caught.value.problems) == SIZE


def test_many_patches_of_one_key_all_apply():
    loaded = FLAGS.load([f'--extra={{"a": {{"k{number}": 1}}}}' for number in range(SIZE)])
    assert len(loaded.config.extra["a"]) == SIZE


def test_check_accepts_many_unset_references(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    args = [f"--extra=k{number}=$(V{number})" for number in range(SIZE)]
    pod = {"kind": "Pod", "spec": {"containers": [{"name": "app", "args": args}]}}
    assert main(["check", f"{__name__}:FLAGS", write("pod.json", json.dumps(pod))]) == 0
