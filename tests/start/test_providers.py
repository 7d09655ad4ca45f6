"""Sources of the author's own."""

import json
import queue
from pathlib import Path
from typing import Annotated, Any, Literal

import attrs
import pytest
from support import app, flagkit, load, parse, problems, settings, wait_for, warnings, write

from flagkit import DeclarationError, Flag, Origin, Secret


def provided(data, options=None, /, **fields):
    return app(None, {"providers": {"vault": lambda: data}, **(options or {})}, **fields)


def test_providers_rank_between_files_and_variables():
    providers = {"low": lambda: dict.fromkeys("bcde", 2), "high": lambda: dict.fromkeys("cde", 3)}
    flags = app(None, {"providers": providers}, **dict.fromkeys("abcde", int))
    files = {"c.json": json.dumps(dict.fromkeys("abcde", 1))}
    loaded = load(flags, "--e=5", env={"APP_D": "4", "APP_E": "4"}, files=files)
    assert attrs.astuple(loaded.config) == (1, 2, 3, 4, 5)
    assert loaded.origins["b"] == Origin("provider", "low")
    assert loaded.explain()["c"] == {"value": "3", "origin": "provider high"}
    assert load(flags, files={"d.yaml": loaded.dump("yaml")}).config.a == 1
    order = "a variable, which outranks the provider high, which outranks the provider low, which"
    assert order + " outranks a config file" in flags.docs("markdown")


def test_the_mapping_is_read_as_a_file_is():
    data = {"$schema": "x", "old": "0x10", "db.hostName": Path("h"), "tags": {"b": 2}}
    tags = (Annotated[dict[str, int], Flag(merge=True)], {"a": 1})
    db = settings("Db", host_name=str)
    loaded = provided(data, {"renamed": {"old": "size"}}, size=int, db=db, tags=tags).load()
    assert attrs.astuple(loaded.config) == (16, ("h",), {"a": 1, "b": 2})
    assert warnings(loaded) == ["provider vault: old: renamed; use size"]
    [problem] = problems(provided({"sise": 1}, size=(int, 1)))
    assert problem.startswith("provider vault: ") and 'did you mean "size"' in problem


def test_only_the_command_that_runs_is_set():
    command = Annotated[settings("Run", n=int) | settings("Stop", m=int), Flag(command=True)]
    flags = provided({"run": {"n": 1}, "stop": {"m": 2}}, command=command)
    assert flags.load(["stop"]).config.command.m == 2


def test_keys_work_without_files():
    token = Annotated[Secret, Flag(env=False)]
    assert provided({"token": "t"}, {"sources": ["env"]}, token=token).load().config.token
    assert problems(provided({}, {"sources": ["env"]}, token=token)) == [
        "token: required, but not set; set the key token"
    ]


@pytest.mark.parametrize("value", ["hunter2", Secret("hunter2")])
def test_a_secret_is_given_and_not_shown(value):
    loaded = provided({"token": value}, token=Secret).load()
    assert loaded.config.token.reveal() == "hunter2"
    assert "hunter2" not in loaded.dump() + loaded.dump("json")


def test_a_secret_does_not_go_into_a_setting_that_is_shown():
    found = problems(provided({"size": Secret("hunter2")}, size=int))
    assert "this setting is shown" in found[0] and "hunter2" not in str(found)


LOGIN = settings("Login", kind=(Literal["login"], "login"), user=(str, ""), pin=Secret)
GUEST = settings("Guest", kind=Literal["guest"], pin=str)
HIDDEN = Secret("hunter2")


@pytest.mark.parametrize(
    ("hint", "private", "shown"),
    [
        (list[LOGIN], [{"pin": HIDDEN}], [{"pin": "1", "user": HIDDEN}]),
        (dict[str, LOGIN], {"a": {"pin": HIDDEN}}, {"token": {"pin": "1", "user": HIDDEN}}),
        (
            list[LOGIN | GUEST],
            [{"kind": "login", "pin": HIDDEN}],
            [{"kind": "guest", "pin": HIDDEN}],
        ),
        (tuple[str, LOGIN], ["a", {"pin": HIDDEN}], [HIDDEN, {"pin": "1"}]),
        (dict[str, str], {"token": HIDDEN}, {"user": HIDDEN}),
        (dict[str, Any], {"a": [{"token": HIDDEN}]}, {"a": [{"user": HIDDEN}]}),
    ],
)
def test_a_secret_goes_only_into_a_private_part(hint, private, shown):
    loaded = provided({"x": private}, x=hint).load()
    assert "hunter2" not in loaded.dump() + loaded.dump("json")
    assert problems(provided({"x": shown}, x=hint)) == [
        "provider vault: x: got a Secret for a part that is shown; make that part private"
    ]


def test_an_exit_is_an_exception_like_any_other():
    def read():
        raise SystemExit("hunter2")

    flags = app(None, {"providers": {"vault": read}}, size=(int, 1))
    assert problems(flags) == ["provider vault: raised SystemExit"]


def test_no_file_is_opened():
    entry = {"token_file": write("token", "hunter2")}
    flags = provided({**entry, "all": [entry]}, token=Secret, all=list[settings("O", token=Secret)])
    found = problems(flags)
    assert len(found) == 2 and all("cannot name a file" in problem for problem in found)


def test_an_exception_shows_only_its_type():
    def read():
        raise ValueError("hunter2")

    flags = app(None, {"providers": {"vault": read}}, size=int)
    assert problems(flags) == ["provider vault: raised ValueError"]


LOOP = {}
LOOP["x"] = LOOP


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (None, "returned NoneType; it must return a mapping"),
        ({"x": b"a"}, "a value of type bytes"),
        ({"x": {(1,): 1}}, "a key of type tuple"),
        ({"x": {1: 1, "1": 2}}, "two keys"),
        (LOOP, "deeper than the limit of 64"),
        ({"x": [[None] * 1000] * 1000}, "500,000 values"),
        ({"x": ["a" * 2**20] * 5}, "4 MiB"),
        ({"x": 10**5000}, "1,000 characters"),
    ],
    ids=range(8),
)
def test_what_no_file_could_hold_is_refused(data, words):
    [problem] = problems(provided(data, x=str))
    assert problem.startswith("provider vault: ") and words in problem


@pytest.mark.parametrize("providers", [[dict], {"vault": {}}, {"*x*": dict}, {"": dict}])
def test_mistakes_in_declaring_providers(providers):
    with pytest.raises(DeclarationError, match="provider"):
        app(None, {"providers": providers}, size=int)


def test_only_a_load_calls_a_provider(capsys):
    calls = []
    flags = app(None, {"providers": {"vault": lambda: calls.append(1) or {}}}, size=(int, 1))
    parse(flags, capsys, "--help")
    parse(flags, capsys, "--completion=bash")
    assert json.loads(flags.docs("snapshot"))["providers"] == ["vault"]
    assert not calls
    parse(flags, capsys, "--print-config")
    assert len(calls) == 1


def test_each_poll_calls_a_provider_once():
    script = iter([1, 1, 2, OSError(), OSError(), "many", 2, 3])
    data = {}

    def read():
        step = next(script, 3)
        if isinstance(step, OSError):
            raise step
        data["size"] = step  # The same mapping is returned each time.
        return data

    events = queue.Queue()
    watchers = []

    def on_error(error):
        wait_for(lambda: watchers)
        events.put((str(error.problems[0])[:30], watchers[0].current.config.size))

    loaded = app(None, {"providers": {"vault": read}}, size=int).load()
    with loaded.watch(
        lambda change: events.put((change.changed, change.new.config.size)),
        on_error=on_error,
        interval=0.01,
    ) as watcher:
        watchers.append(watcher)
        assert [events.get(timeout=20) for _ in range(4)] == [
            (["size"], 2),
            ("provider vault: raised OSError", 2),
            ('provider vault: size: "many" i', 2),
            (["size"], 3),
        ]


def program(name, *providers):
    source = f"""
import os
from support import app
providers = {{name: lambda: os._exit(9) for name in {providers}}}
flags = app(None, {{"providers": providers}}, token=str, size=int, other=(int, 1))
"""
    return write(f"{name}.py", source) + ":flags"


def test_check_leaves_a_required_setting_to_a_provider():
    def check(size):
        pod = {"kind": "Pod", "spec": {"containers": [{"name": "app", "args": [f"--size={size}"]}]}}
        return flagkit("check", program("one", "vault"), write("pod.json", json.dumps(pod)))

    result = check(1)
    print(result.stdout)
    assert result.returncode == 0
    assert "provider vault: what it gives is known only when the program runs" in result.stdout
    assert "token: required, and left to the provider vault" in result.stdout
    assert result.stdout.count("required") == 1
    assert check("many").returncode == 1


def test_diff_compares_the_names_and_their_order():
    old = program("old", "a", "b", "c")
    write("old.json", flagkit("docs", old, "--format=snapshot").stdout)
    assert flagkit("diff", "old.json", old).returncode == 0
    result = flagkit("diff", "old.json", program("new", "b", "a", "d"))
    assert result.returncode == 1
    for words in ("is no longer read", "is now read too", "another order"):
        assert words in result.stdout
