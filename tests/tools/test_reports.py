"""The reports of `check`, `diff` and `adopt`: as JSON, and in colour."""

import json
import re

import pytest
import yaml
from manifests import pod, secret, thing, variables
from support import ROOT, flagkit, write

from flagkit import Origin

PROGRAM = """
import os, subprocess, sys
from typing import Annotated
import attrs
from flagkit import Flag, FlagSet, Resource

print("printed")
print("printed past the redirection", file=sys.__stdout__)
os.write(1, b"written\\n")
subprocess.run([sys.executable, "-c", "print('from a child')"])

def noisy(instance, field, value):
    print("validating")

@attrs.frozen
class Args:
    workers: int = attrs.field(default=1, validator=noisy)
    pin: Annotated[int, Flag(private=True)] = 0
    pins: Annotated[dict[str, int], Flag(private=True)] = attrs.Factory(dict)
    url: str = ""
    limits: dict[str, int] = attrs.Factory(dict)

@attrs.frozen
class Later:
    workers: int = 2
    zone: str = "a"

@attrs.frozen
class Spec:
    size: int = 1

flags = FlagSet(Args, "app")
later = FlagSet(Later, "app")
resource = Resource(Spec, "example.com/v1", "Cache")
"""
CACHE = {**thing("Cache", spec={"size": "big", "sise": 1}), "apiVersion": "example.com/v1"}
SIDECAR = {"name": "proxy", "image": "proxy"}
FROM_SECRET = {"secretKeyRef": {"name": "s", "key": "pin"}}
FROM_POD = {"fieldRef": {"fieldPath": "status.podIP"}}
PRIVATE = variables(
    APP_PIN=FROM_SECRET,
    APP_PINS="hunter2=hunter2",
    APP_LIMITS='{"https://user:hunter2@host": "x"}',
    APP_URL=FROM_POD,
)


@pytest.fixture(autouse=True)
def program(empty_folder):
    write("app.py", PROGRAM)


def both(*arguments):
    """Return the exit status, the lines of the text and the JSON. Both runs must end alike."""
    text = flagkit(*arguments)
    data = flagkit(*arguments, "--format=json", env={"FORCE_COLOR": "1"})
    assert data.returncode == text.returncode, data.stderr
    assert "hunter2" not in data.stdout + data.stderr
    lines = [line for line in text.stdout.splitlines() if line != "validating"]
    return text.returncode, lines, json.loads(data.stdout)


def title(entry):
    name = f"{entry['kind']}/{entry['name']}"
    return f"{name}, container {entry['container']}" if entry["container"] else name


def lines_of_check(report):
    for finding in report["findings"]:
        origin = f"{Origin(**finding['origin'])}: " if finding["origin"] else ""
        separator = ";" if finding["severity"] == "skipped" else ":"
        yield f"{title(finding)}: {finding['severity']}{separator} {origin}{finding['message']}"
    for entry in report["checked"]:
        if entry["problems"]:
            yield f"{title(entry)}: {entry['problems']} problem"
        else:
            yield f"{title(entry)}: ok, {entry['settings_given']} setting given"


@pytest.mark.parametrize(
    ("target", "documents", "status", "severities"),
    [
        ("flags", [pod(image="app", args=["--workers=2"])], 0, set()),
        ("flags", [pod(SIDECAR, image="app", args=["--workers=x"])], 1, {"problem", "skipped"}),
        ("flags", [pod(image="app", args=["--url=$(UNSET)"])], 1, {"warning"}),
        ("flags", [pod(env=PRIVATE), secret(pin="hunter2")], 1, {"problem", "not checked"}),
        ("resource", [CACHE], 1, {"problem"}),
    ],
)
def test_the_json_of_check_says_what_the_text_says(target, documents, status, severities):
    write("m.yaml", yaml.dump_all(documents))
    code, lines, report = both("check", f"app.py:{target}", "m.yaml", "--strict")
    in_singular = [re.sub(r"(\d (problem|setting))s", r"\1", line) for line in lines]
    assert sorted(lines_of_check(report)) == sorted(in_singular)
    assert (code, {finding["severity"] for finding in report["findings"]}) == (status, severities)


def test_a_finding_says_where_it_is():
    text = "kind: Pod\napiVersion: v1\nmetadata: {name: a, namespace: b}\nspec:\n  containers:\n"
    write("m.yaml", text + "  - {name: app, args: [--workers=x]}\n")
    (finding,) = both("check", "app.py:flags", "m.yaml")[2]["findings"]
    assert finding.pop("message").startswith('"x" is not')
    assert finding == {
        "severity": "problem",
        "setting": "workers",
        "origin": {"kind": "flag", "name": "--workers", "line": None},
        "kind": "Pod",
        "name": "a",
        "namespace": "b",
        "container": "app",
        "file": "m.yaml",
        "line": 6,
    }


def test_a_check_that_cannot_run_prints_no_json():
    result = flagkit("check", "app.py:flags", "absent.yaml", "--format=json")
    assert (result.returncode, result.stdout) == (2, "")


def write_old_parser():
    lines = ["import argparse", "print('printed')", "parser = argparse.ArgumentParser('app')"]
    write("old.py", "\n".join([*lines, "parser.add_argument('--gone', type=lambda x: x)"]))


@pytest.mark.parametrize(
    ("arguments", "status", "severity"),
    [
        (["app.py:flags", "app.py:later"], 1, "changed"),
        (["app.py:flags", "app.py:later", "--allow=workers"], 1, "allowed"),
        (["old.py:parser", "app.py:later"], 1, "breaking"),
        (["crd.yaml", "app.py:resource"], 1, "changed"),
    ],
)
def test_the_json_of_diff_says_what_the_text_says(arguments, status, severity):
    write_old_parser()
    crd = flagkit("docs", "app.py:resource", "--format=crd").stdout
    write("crd.yaml", crd.replace("default: 1", "default: 2"))
    code, lines, report = both("diff", *arguments)
    findings = report["findings"]
    assert lines == [
        f"{one['severity']}: {one['setting'] or 'the program'}: {one['message']}"
        for one in findings
    ]
    assert code == status
    assert severity in [finding["severity"] for finding in findings]


def test_an_allow_that_accepts_nothing_is_a_warning():
    code, _, report = both("diff", "app.py:later", "app.py:later", "--allow=zone")
    found = [(finding["severity"], finding["message"]) for finding in report["findings"]]
    assert (code, found) == (0, [("warning", "--allow zone accepts no change; remove it")])


@pytest.mark.parametrize(
    ("arguments", "stream"),
    [
        (["check", "app.py:flags", "m.yaml"], "stdout"),
        (["diff", "app.py:flags", f"{ROOT}/examples/broker.py:flags"], "stdout"),
        (["adopt", "old.py:parser"], "stderr"),
    ],
)
def test_colour_changes_no_word(arguments, stream):
    write_old_parser()
    write("m.yaml", yaml.dump(pod(SIDECAR, image="app", args=["--workers=x"])))
    plain = getattr(flagkit(*arguments), stream)
    coloured = getattr(flagkit(*arguments, env={"FORCE_COLOR": "1"}), stream)
    assert coloured != plain
    assert re.sub(r"\x1b\[[0-9;]*m", "", coloured) == plain


def test_check_does_not_import_the_other_commands():
    write("m.yaml", yaml.dump(pod(image="app")))
    result = flagkit("check", "app.py:flags", "m.yaml", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert set(re.findall(r"flagkit\.tools\.(check|diff|adopt)\.", result.stderr)) == {"check"}
