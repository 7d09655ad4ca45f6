"""`split`, `unit`, `exists`, several variables, `sources` and `env_delimiter`."""

import argparse
import json
import queue
import sys
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import attrs
import pytest
from support import app, load, parse, problems, settings, warnings, write

from flagkit import DeclarationError, Flag, Secret
from flagkit.tools.main import main

UNSPLIT = Flag(split=False)
EXISTS = Annotated[Path, Flag(exists=True)]


def test_an_unsplit_list():
    flags = app(x=Annotated[list[str], UNSPLIT])
    items = ["a,b", ' "c', '["d"]', "", "e\nf"]
    loaded = load(flags, *(f"--x={item}" for item in items))
    assert (loaded.config.x, loaded.warnings) == (items, [])
    assert load(flags, files={"d.toml": loaded.dump("toml")}).config.x == items
    assert load(flags, env={"APP_X": "a,b\r\n\n c\n"}).config.x == ["a,b", " c"]
    assert load(flags, files={"c.yaml": "x: |\n  a,b\n\n  [c]\n"}).config.x == ["a,b", "[c]"]


def test_an_unsplit_map():
    flags = app(x=Annotated[dict[str, str], UNSPLIT])
    assert load(flags, "--x=a=1,b=2", "--x=c=").config.x == {"a": "1,b=2", "c": ""}
    assert problems(flags, '--x={"a": 1}') == [
        'flag --x: "{"a": 1}" has an item without "="; write key=value'
    ]


@pytest.mark.parametrize(
    ("unit", "text", "seconds"),
    [
        ("s", "120", 120),
        ("s", "2m", 120),
        ("ms", "1e+06", 1000),
        ("h", "0.5", 1800),
        ("ns", "5000000000", 5),
    ],
)
def test_unit(unit, text, seconds):
    flags = app(
        x=Annotated[timedelta, Flag(unit=unit)], y=Annotated[list[timedelta], Flag(unit=unit)]
    )
    config = load(flags, f"--y={text}", files={"c.yaml": f"x: {text}"}).config
    assert [config.x, *config.y] == [timedelta(seconds=seconds)] * 2


def test_a_bound_is_in_the_unit_too():
    flags = app(x=Annotated[timedelta, Flag(unit="s", min=30)])
    assert problems(flags, "--x=29") == ['flag --x: "29" is too low; the minimum is 30s']
    assert "leading zero" in problems(flags, "--x=060")[0]


def test_exists():
    write("etc/here", "")
    inner = settings("Inner", path=(EXISTS, Path("absent")))
    flags = app(
        a=(EXISTS, Path("absent")),
        b=(Annotated[list[Path], Flag(exists=True)], []),
        c=(inner, inner()),
    )
    assert problems(flags, "--b=etc,gone") == [
        'flag --b: "gone" does not exist',
        'a: its default "absent" does not exist',
        'c.path: its default "absent" does not exist',
    ]
    # A path that is overridden need not exist.
    assert load(
        flags, "--a=etc", files={"etc/c.yaml": "a: gone\nc: {path: here}"}
    ).config.a == Path("etc")
    assert len(problems(app(x=(list[inner], [inner()])))) == 1


def test_a_reload_waits_for_a_path_that_must_exist():
    events = queue.Queue()
    loaded = load(app(x=EXISTS), files={"c.yaml": "x: ."})
    with loaded.watch(events.put, on_error=events.put, interval=0.005):
        write("c.yaml", "x: later")
        assert "does not exist" in str(events.get(timeout=20))
        write("later", "")
        assert events.get(timeout=20).changed == ["x"]


CERT = app(cert=EXISTS)


@pytest.mark.parametrize(
    ("path", "status", "clue"),
    [
        ("/tls/tls.crt", 0, ": ok"),
        ("/tls", 0, ": ok"),
        ("/tls/ca.crt", 1, "does not exist"),
        ("/etc", 0, "not checked"),
    ],
)
def test_check_judges_a_path_by_the_volumes(path, status, clue, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    secret = {"secretName": "outside", "items": [{"key": "k", "path": "tls.crt"}]}
    container = {
        "name": "app",
        "args": [f"--cert={path}"],
        "volumeMounts": [{"name": "v", "mountPath": "/tls"}],
    }
    pod = {
        "kind": "Pod",
        "spec": {"containers": [container], "volumes": [{"name": "v", "secret": secret}]},
    }
    assert main(["check", f"{__name__}:CERT", write("pod.json", json.dumps(pod))]) == status
    assert clue in capsys.readouterr().out.splitlines()[0]


def test_several_variables():
    flags = app(
        x=Annotated[int, Flag(env=("A", "B"))],
        t=(Annotated[Secret | None, Flag(env=("T", "U"))], None),
    )
    for env, value in ({"B": "2", "A": "1"}, 1), ({"A": "", "B": "2"}, 2):
        loaded = load(flags, env=env | {"U_FILE": "absent", "T": "t"})
        assert (loaded.config.x, loaded.config.t, loaded.warnings) == (value, Secret("t"), [])
    assert problems(flags) == ["x: required, but not set; set --x, A, B or the key x"]
    assert len(problems(flags, env={"A": "1", "B": "bad"})) == 1


Leader = settings("Leader", lease_duration=(int, 1))
Both = settings(cluster=str, leader=(Leader, attrs.Factory(Leader)))


def test_env_delimiter():
    flags = app(
        Both, {"env_delimiter": "__", "renamed": {"lead": "leader"}, "removed": {"a.b": "gone"}}
    )
    env = {"APP_CLUSTER": "c", "APP_LEADER__LEASE_DURATION": "2"}
    assert load(flags, env=env).config.leader == Leader(lease_duration=2)
    env = {
        "APP_CLUSTER": "c",
        "APP_LEAD__LEASE_DURATION": "2",
        "APP_A__B__C": "1",
        "APP_LEADER_LEASE_DURATION": "3",
    }
    assert [warning.split(": ")[1] for warning in warnings(load(flags, env=env))] == [
        "unknown variable; did you mean APP_LEADER__LEASE_DURATION?",
        "renamed; use APP_LEADER__LEASE_DURATION",
        "removed, and ignored",
    ]


MENTIONS = {
    "flag": ["--", "flag "],
    "env": ["APP_", "variable"],
    "file": ["config", "the key", "Key"],
}


@pytest.mark.parametrize("off", MENTIONS)
def test_a_source_that_is_left_out(off, capsys):
    flags = app(
        Both,
        {"sources": [source for source in MENTIONS if source != off], "removed": {"a": "gone"}},
    )
    write("c.yaml", "cluster: file")
    argv = {"flag": ["--nope", "-h"], "env": ["--config=c.yaml"], "file": []}[off]
    env = {
        "flag": {"APP_CONFIG": "c.yaml"},
        "env": {"APP_CLUSTER": "env", "APP_X": "1"},
        "file": {"APP_CLUSTER": "env"},
    }
    assert flags.parse(argv, env[off]).cluster == ("env" if off == "file" else "file")
    assert capsys.readouterr() == ("", "")

    texts = [*problems(flags), flags.docs("markdown").replace("| ---", ""), flags.docs("man")]
    texts += [parse(flags, capsys, "--help")[1]] if off != "flag" else []
    text = "".join(texts).replace("print-config", "").replace("print\\-config", "")
    assert [word for word in MENTIONS[off] if word in text] == []


def test_without_flags_the_arguments_are_the_hosts():
    host = argparse.ArgumentParser()
    host.add_argument("--cluster")
    loaded = app(Both, {"sources": ["env"]}).parse_detailed(
        ["--cluster=a"], {"APP_CLUSTER": "b"}, parser=host
    )
    assert (loaded.namespace.cluster, loaded.config.cluster) == ("a", "b")


@pytest.mark.parametrize(
    ("hint", "options", "message"),
    [
        (Annotated[str, UNSPLIT], {}, "for a list or a map of single values"),
        (Annotated[list[list[int]], UNSPLIT], {}, "for a list or a map of single values"),
        (Annotated[int, Flag(unit="s")], {}, "unit is for durations"),
        (Annotated[timedelta, Flag(unit="d")], {}, "write ns, us, ms, s, m or h"),
        (Annotated[str, Flag(exists=True)], {}, "exists is for paths"),
        (Annotated[int, Flag(env=())], {}, "env=False"),
        (Annotated[int, Flag(env=("A", "B=1"))], {}, "not usable"),
        (Annotated[int, Flag(env=False)], {"sources": ["env"]}, "no source can set it"),
        (int, {"sources": "env"}, "takes a list"),
        (int, {"sources": ["files"]}, "flag, env or file"),
        (int, {"sources": ["env"], "optional_files": ["a"]}, 'needs "file"'),
        (int, {"env_delimiter": "."}, "_ or __"),
    ],
)
def test_a_mistake(hint, options, message):
    with pytest.raises(DeclarationError, match=message):
        app(None, options, x=hint)


def test_a_program_with_no_files_has_no_schema():
    with pytest.raises(DeclarationError, match="not among the sources"):
        app(Both, {"sources": ["env"]}).docs("schema")
