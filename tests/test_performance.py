"""Ten times the input runs about ten times the lines. The benchmarks measure the time."""

import contextlib
import json
import sys
from typing import Annotated, Any

import attrs
import pytest
from support import app, settings, write

from flagkit import ConfigError, Flag, Secret
from flagkit.tools.main import main


def refuse(instance, attribute, secret):
    raise ValueError(f"{secret.reveal()} is too weak")


User = settings("User", password=(Secret, attrs.field(validator=refuse)))
FLAGS = app(users=(list[User], []), extra=(Annotated[dict[str, Any], Flag(merge=True)], {}))


def failing_secrets(size):
    users = json.dumps([{"password": f"canary-{number}"} for number in range(size)])
    with pytest.raises(ConfigError) as caught:
        FLAGS.load(env={"APP_USERS": users})
    assert len(caught.value.problems) == size


def patches_of_one_key(size):
    loaded = FLAGS.load([f'--extra={{"a": {{"k{number}": 1}}}}' for number in range(size)])
    assert len(loaded.config.extra["a"]) == size


def unset_references(size):
    args = [f"--extra=k{number}=$(V{number})" for number in range(size)]
    pod = {"kind": "Pod", "spec": {"containers": [{"name": "app", "args": args}]}}
    assert main(["check", f"{__name__}:FLAGS", write("pod.json", json.dumps(pod))]) == 0


def lines_run(work, size):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    with contextlib.ExitStack() as stack:
        stack.callback(sys.settrace, sys.gettrace())
        sys.settrace(trace)
        work(size)
    return count


@pytest.mark.parametrize("work", [failing_secrets, patches_of_one_key, unset_references])
def test_the_work_is_linear(work, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    work(1)  # This does the imports.
    assert lines_run(work, 300) < 12 * lines_run(work, 30)
