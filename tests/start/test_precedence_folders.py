"""A folder with one file for each key, and .env files."""

import json
import queue
import sys
from pathlib import Path

import pytest
from support import app, load, mount, problems, settings, warnings, write

from flagkit import Origin, Secret
from flagkit.tools.main import main

Leader = settings("Leader", lease_name=(str, ""))
Args = settings(
    workers=(int, 4),
    zones=(list[str], []),
    token=(Secret | None, None),
    ca=(Path | None, None),
    leader=(Leader, Leader()),
)
FLAGS = app(Args, {"renamed": {"threads": "workers"}, "removed": {"old": "gone"}})


def test_one_file_for_each_key():
    mount(
        "etc",
        {
            "workers": "8\n",
            "zones": "a,b",
            "leader.leaseName": "x\r\n",
            "token": "${a}\n",
            "ca": "",
        },
    )
    loaded = load(FLAGS, "--config=etc")
    assert loaded.config == Args(
        workers=8, zones=["a", "b"], token=Secret("${a}"), leader=Leader(lease_name="x")
    )
    assert (loaded.origins["workers"], loaded.warnings) == (Origin("file", "etc/workers"), [])
    assert loaded.dump("table").endswith("\nread etc\n")


def test_a_folder_ranks_as_one_file():
    mount("etc", {"threads": "8", "old.a.b": "x"})
    write("c.yaml", "workers: 1")
    assert load(FLAGS, "--config=etc", "--config=c.yaml").config.workers == 1
    loaded = load(FLAGS, "--config=c.yaml", "--config=etc")
    assert (loaded.config.workers, len(loaded.warnings)) == (8, 2)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"wrokers": "1"}, 'file etc/wrokers: no setting has this name; did you mean "workers"?'),
        ({"leader.lease": "1"}, 'did you mean "leader.lease_name"?'),
        ({"app.env": "A=1"}, "read only if it is named itself"),
        ({"workers": "x"}, 'file etc/workers: "x" is not an integer'),
        ({"Workers": "1", "workers": "1"}, 'the file "Workers" sets this too'),
        ({"workers": "1" * (4 * 2**20 + 1)}, "larger than the limit"),
        ({}, "file etc: this directory holds no file"),
    ],
)
def test_a_problem_in_a_folder(files, message):
    mount("etc", files)
    [problem] = problems(FLAGS, "--config=etc")
    assert message in problem


def test_an_unknown_name_in_an_optional_folder_is_a_warning():
    mount("etc", {"README": "x", "workers": "1"})
    loaded = app(Args, {"optional_files": ["etc"]}).load()
    assert (loaded.config.workers, len(loaded.warnings)) == (1, 1)


def test_a_file_beside_a_config_file():
    mount(
        "etc",
        {"c.yaml": "token_file: token", "token": "pw", "ca": "x", "workers": "9", "notes": "x"},
    )
    loaded = load(FLAGS, "--config=etc", "--ca=etc/ca")
    [warning] = warnings(loaded)
    assert loaded.config.workers == 4
    assert warning.startswith("file etc/workers: is named after a setting, but is not read")


def test_a_folder_and_a_dotenv_file_reload():
    mount("etc", {"workers": "1"})
    events = queue.Queue()
    loaded = load(FLAGS, "--config=etc", files={"a.env": "APP_ZONES=a"})
    with loaded.watch(events.put, on_error=events.put, interval=0.005):
        mount("etc", {"workers": "1", "token": "pw"})
        assert events.get(timeout=20).changed == ["token"]
        write("a.env", "APP_ZONES=b")
        assert events.get(timeout=20).changed == ["zones"]
        mount("etc", {"workers": "", "token": "pw"})
        assert events.get(timeout=20).new.config.workers == 4  # A blank key is unset.
        mount("etc", {"workers": "7", "token": "pw"})
        assert events.get(timeout=20).new.config.workers == 7
        mount("etc", {"workers": "7", "token": "pw", "extra.json": "{}"})
        assert "etc/workers: is named after a setting" in str(events.get(timeout=20))


@pytest.mark.parametrize(
    ("path", "data"),
    [("/etc", {"workers": "canary"}), ("/etc/a.env", {"a.env": "APP_WORKERS=canary"})],
)
def test_check_reads_them_and_shows_no_secret(path, data, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    container = {
        "name": "app",
        "args": [f"--config={path}"],
        "volumeMounts": [{"name": "v", "mountPath": "/etc"}],
    }
    pod = {
        "kind": "Pod",
        "spec": {
            "containers": [container],
            "volumes": [{"name": "v", "secret": {"secretName": "s"}}],
        },
    }
    secret = {"kind": "Secret", "metadata": {"name": "s"}, "stringData": data}
    manifest = write("m.json", json.dumps({"kind": "List", "items": [pod, secret]}))
    assert main(["check", f"{__name__}:FLAGS", manifest]) == 1
    output = capsys.readouterr().out
    assert "not a valid int" in output and "canary" not in output


SAVED = """# The settings

export APP_WORKERS=8 # eight
OTHER=ignored
  APP_ZONES = 'a,b'


APP_LEADER_LEASE_NAME="x ${OTHER} #y"
APP_CA= # none
"""


@pytest.mark.parametrize("name", [".env", "conf/App.ENV"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_a_dotenv_file_as_people_save_it(name, ending, start):
    loaded = load(FLAGS, files={name: start + SAVED.replace("\n", ending)})
    assert loaded.config == Args(
        workers=8, zones=["a", "b"], leader=Leader(lease_name="x ${OTHER} #y")
    )
    assert [origin.line for origin in loaded.origins.values()] == [3, 5, None, None, 8]
    assert "${OTHER} stays as it is" in warnings(loaded)[0]


def test_a_dotenv_file_has_a_files_rank():
    files = {"a.env": "APP_WORKERS=1\nAPP_ZONES=a\nAPP_WROKERS=1", "b.yaml": "zones: [b]"}
    loaded = load(FLAGS, env={"APP_WORKERS": "2"}, files=files)
    assert loaded.config == Args(workers=2, zones=["b"])
    assert warnings(loaded) == [
        "file a.env:3: APP_WROKERS: unknown variable; did you mean APP_WORKERS?"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nAPP_WORKERS=x", ':2: APP_WORKERS: "x" is not an integer'),
        ("APP_WORKERS=1\nAPP_WORKERS=2", ":2: APP_WORKERS: is also set on line 1"),
        ("APP_TOKEN: canary", ":1: this line is not NAME=value; it has a colon in place of ="),
        ('APP_TOKEN="canary', ":1: this line is not NAME=value; a quote is not closed"),
        ("canary", ":1: this line is not NAME=value"),
        ("```sh", ":1: this line is not NAME=value; remove the Markdown fence"),
        ("APP_TOKEN=${canary}", ":1: APP_TOKEN: the secret is a reference"),
        ("APP_CONFIG=b.yaml", ":1: APP_CONFIG: a config file cannot name another"),
        ("APP_WORKERS=1".encode("utf-16"), ": is not UTF-8"),
        ("A=1\n" * 20_001, ": has more than the limit of 20,000 lines"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_problem_in_a_dotenv_file(text, message):
    [problem] = problems(FLAGS, files={"a.env": text})
    assert problem.startswith(f"file a.env{message}") and "canary" not in problem


def test_joined_dotenv_files_keep_their_marks():
    files = {"a.env": b"\xef\xbb\xbf# a\n\xef\xbb\xbfAPP_X=3"}
    assert load(app(x=(int, 1)), files=files).config.x == 3


def test_what_a_folder_holds_is_not_passed_over_in_silence():
    flags = app(x=(int, 1), leader=settings("Leader", lease=(int, 1)))
    write("keys/x", "2")
    write("keys/leader/lease", "3")
    assert problems(flags, "--config=keys") == [
        'file keys: "leader/lease" is not read; name the file leader.lease'
    ]
    write("files/c.yaml", "x: 2")
    write("files/prod.env", "APP_X=3")
    assert warnings(flags.load(["--config=files"])) == [
        "file files/prod.env: is not read; a .env file is read only if it is named itself"
    ]
