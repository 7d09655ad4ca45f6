"""Commands, in everything that knows of settings."""

import argparse
import json
import queue
import sys
from pathlib import Path
from typing import Annotated

import attrs
import pytest
from jsonschema import Draft7Validator
from support import app, load, parse, problems, program, run, settings, warnings, write

from flagkit import ConfigError, DeclarationError, Flag, FlagSet, Secret
from flagkit.tools.main import main

COMMAND = Flag(command=True)


@attrs.frozen
class Serve:
    """Run the reconcile loop."""

    port: Annotated[int, Flag(short="p")] = 8080
    pod: Annotated[str, Flag(env="POD_NAME")] = ""


@attrs.frozen
class Webhook:
    """Serve admission requests."""

    cert: Annotated[Path, Flag(exists=True)]
    port: int = 9443
    pod: Annotated[str, Flag(env="POD_NAME")] = ""
    token: Secret | None = None
    rules: tuple[settings("Rule", name=str), ...] = ()


@attrs.frozen
class Drain:
    force: bool = False


@attrs.frozen
class HTTPProbe:
    pass


@attrs.frozen
class Node:
    """Work on one node."""

    verb: Annotated[Drain | HTTPProbe, COMMAND]
    zone: str = "a"


@attrs.frozen
class Debug:
    pass


@attrs.frozen
class Old:
    n: int = 0


@attrs.frozen
class Args:
    workers: int = 4
    command: Annotated[
        Serve
        | Webhook
        | Node
        | Annotated[Debug, Flag(name="dbg", hidden=True)]
        | Annotated[Old, Flag(deprecated="use serve")],
        COMMAND,
    ] = Serve(port=80)


FLAGS = FlagSet(
    Args,
    "app",
    renamed={"run": "serve", "webhook.certificate": "webhook.cert", "zone": "node.zone"},
    removed={"migrate": "it is automatic", "node.drain.grace": "no longer needed"},
)
HERE = Path(".")

LINES = [
    ("", Args()),
    ("serve", Args()),
    ("--port=1 --workers 2", Args(2, Serve(1))),
    ("-p1 serve", Args(4, Serve(1))),
    ("webhook --cert=. --workers=8", Args(8, Webhook(HERE))),
    ("--workers 8 webhook --port 1 --cert .", Args(8, Webhook(HERE, 1))),
    ("node --zone b drain --force --workers=1", Args(1, Node(Drain(True), "b"))),
    ("node http-probe --zone=c", Args(4, Node(HTTPProbe(), "c"))),
    ("dbg", Args(4, Debug())),
    ("run --port=2", Args(4, Serve(2))),
]


def through_a_host(argv):
    host = argparse.ArgumentParser()
    host.add_argument("--context")
    loaded = FLAGS.parse_detailed(["--context", "serve", *argv], {}, parser=host)
    assert vars(loaded.namespace) == {"context": "serve"}
    return loaded


def added_to_a_host(argv):
    FLAGS.add_to(host := argparse.ArgumentParser())
    loaded = FLAGS.resolve(host.parse_args(argv), {})
    assert vars(loaded.namespace) == {}
    return loaded


@pytest.mark.parametrize(("line", "expected"), LINES)
@pytest.mark.parametrize(
    "way",
    [
        FLAGS.load,
        through_a_host,
        added_to_a_host,
        lambda a: FLAGS.resolve(FLAGS.parser().parse_args(a), {}),
    ],
)
def test_the_command_line_chooses(way, line, expected):
    assert way(line.split()).config == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("webhok --cert=.", "argument 1 is not a command; did you mean webhook?"),
        ("hunter2 drain", "argument 1 is not a command; write node, old, serve or webhook"),
        ("node", "a command is required after node; write drain or http-probe"),
        ("migrate", "command migrate: removed: it is automatic"),
        (
            "serve --cert x",
            "flag --cert: it belongs to the command webhook, and must follow its word",
        ),
        (
            "node --force drain",
            "flag --force: it belongs to the command node drain, and must follow",
        ),
        ("--port=1 webhook --cert=.", "flag --port: it belongs to the commands serve and webhook"),
        ("serve webhook", "argument 2 is not a flag"),
        ("webhook", "webhook.cert: required, but not set; set --cert, APP_WEBHOOK_CERT or the key"),
    ],
)
def test_a_mistake_is_one_problem(line, message):
    [problem] = problems(FLAGS, *line.split())
    assert problem.startswith(message)


def test_no_default_and_no_command():
    hint = Annotated[Serve | Drain, COMMAND]
    assert problems(app(command=hint)) == ["a command is required; write drain or serve"]
    optional = app(command=(Annotated[Serve | None, COMMAND], None))
    assert (load(optional).config.command, load(optional, "serve").config.command) == (
        None,
        Serve(),
    )
    assert list(load(optional).origins) == []
    chosen = FlagSet(Args, "app", defaults=Args(command=Node(Drain(True))))
    assert load(chosen, "--zone=z").config.command == Node(Drain(True), "z")
    assert load(chosen, "serve").config.command == Serve()


def test_a_command_that_inherits_from_its_sibling():
    child = attrs.frozen(type("Child", (Serve,), {}))
    flags = app(command=(Annotated[Serve | child, COMMAND], child(port=1)))
    assert [load(flags, word).config.command for word in ("serve", "child")] == [Serve(), child(1)]


def test_one_file_and_one_environment_serve_every_command():
    files = {"c.yaml": "serve: {port: 1}\nwebhook: {port: 2}\nnode: {drain: {force: true}}"}
    env = {"APP_WEBHOOK_CERT": ".", "APP_NODE_ZONE": "z", "POD_NAME": "me"}
    configs = [
        load(FLAGS, *w, env=env, files=files).config for w in ([], ["webhook"], ["node", "drain"])
    ]
    assert [c.command for c in configs] == [
        Serve(1, "me"),
        Webhook(HERE, 2, "me"),
        Node(Drain(True), "z"),
    ]


def test_a_command_that_does_not_run_is_checked_and_no_more():
    text = "webhook: {cert: absent, token_file: absent, rules: [{}]}"
    assert load(FLAGS, files={"c.yaml": text}).config == Args()
    found = problems(
        FLAGS, env={"APP_WEBHOOK_PORT": "x"}, files={"c.yaml": "webhook: {rules: [{nme: a}]}"}
    )
    assert [problem.split(": ")[0] for problem in found] == [
        "env APP_WEBHOOK_PORT",
        "file c.yaml:1",
    ]


def test_origins_and_dumps_cover_the_command_that_runs():
    loaded = load(FLAGS, "node", "drain", "--force", env={"APP_SERVE_PORT": "1"})
    assert (
        list(loaded.origins)
        == list(loaded.explain())
        == ["workers", "node.drain.force", "node.zone"]
    )
    assert json.loads(loaded.dump("json")) == {
        "workers": 4,
        "node": {"drain": {"force": True}, "zone": "a"},
    }
    assert (
        load(FLAGS, "node", "drain", files={"d.toml": loaded.dump("toml")}).config == loaded.config
    )
    Draft7Validator(json.loads(FLAGS.docs("schema"))).validate(json.loads(loaded.dump("json")))


def test_reload():
    changes = queue.Queue()
    with load(FLAGS, files={"c.yaml": "serve: {port: 1}"}).watch(changes.put, interval=0.005):
        write("c.yaml", "serve: {port: 2}\nwebhook: {port: 3}")
        assert changes.get(timeout=20).changed == ["serve.port"]


@pytest.mark.parametrize(
    ("line", "env", "warning"),
    [
        ("run", {}, "command run: renamed; use serve"),
        ("old --n=1", {}, "command old: deprecated: use serve"),
        ("", {"APP_RUN_PORT": "1"}, "env APP_RUN_PORT: renamed; use APP_SERVE_PORT"),
        ("webhook --certificate=.", {}, "flag --certificate: renamed; use --cert"),
        ("--zone=b node drain", {}, "flag --zone: renamed; use --zone"),
        ("node drain --grace 5", {}, "flag --grace: removed, and ignored: no longer needed"),
        ("", {"APP_MIGRATE_X": "1"}, "env APP_MIGRATE_X: removed, and ignored: it is automatic"),
    ],
)
def test_old_names(line, env, warning):
    assert warnings(load(FLAGS, *line.split(), env=env)) == [warning]


def test_help(capsys):
    top, webhook, nested = (
        parse(FLAGS, capsys, *w, "-h")[1] for w in ([], ["webhook"], ["node", "drain"])
    )
    assert top.startswith("Usage: app [flags] [command]\n")
    assert "Run the reconcile loop. (the default)" in top and "--port" in top
    assert "--cert" not in top and "dbg" not in top
    assert webhook.startswith("Usage: app webhook [flags]\n\nServe admission requests.\n")
    assert "--cert" in webhook and "--workers" in webhook and "-p," not in webhook
    assert all(flag in nested for flag in ("--force", "--zone", "--workers"))


@pytest.mark.parametrize("format", ["markdown", "man", "schema", "toml", "yaml"])
def test_docs(format):
    text = FLAGS.docs(format)
    assert all(word in text for word in ("Serve admission requests.", "drain", "force"))
    assert format == "schema" or "dbg" not in text
    if format == "man":
        assert run(program("mandoc"), "-T", "lint", write("app.1", text)).stdout == ""


@pytest.mark.parametrize(
    ("args", "status"),
    [
        (["webhook", "--cert=/in/the/image"], 0),
        (["webhook"], 1),
        (["webhok"], 1),
        (["$(X)", "--force"], 0),
    ],
)
def test_check(args, status, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    env = [{"name": "X", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]
    pod = {"kind": "Pod", "spec": {"containers": [{"name": "app", "args": args, "env": env}]}}
    assert main(["check", f"{__name__}:FLAGS", write("pod.json", json.dumps(pod))]) == status


def test_a_host_with_subparsers_is_refused():
    host = argparse.ArgumentParser()
    host.add_subparsers()
    for share in (FLAGS.add_to, lambda host: FLAGS.parse_detailed([], {}, parser=host)):
        with pytest.raises(
            DeclarationError, match="both this class and the host's parser have commands"
        ):
            share(host)


def test_resolve_refuses_the_default_commands_flag_before_another_word():
    with pytest.raises(ConfigError, match="must follow its word"):
        FLAGS.resolve(FLAGS.parser().parse_args(["--port=1", "webhook", "--cert=."]), {})


ONE = Annotated[Serve, COMMAND]


@pytest.mark.parametrize(
    ("cls", "options", "message"),
    [
        (settings(a=ONE, b=Annotated[Drain, COMMAND]), {}, "at most one command field"),
        (settings(port=int, c=ONE), {}, "both have the flag --port"),
        (settings(serve=int, c=ONE), {}, "both have the key serve"),
        (settings(x=Annotated[int, Flag(env="POD_NAME")], c=ONE), {}, "variable POD_NAME"),
        (settings(s=settings(c=ONE)), {}, "a section cannot have commands"),
        (settings(s=list[settings(c=ONE)]), {}, "use a tagged union"),
        (settings(c=ONE), {"sources": ["env"]}, "only a command line can name a command"),
        (settings(c=Annotated[Serve | int, COMMAND]), {}, "is neither"),
        (settings(c=(ONE, None)), {}, r"add \| None"),
        (settings(c=(ONE, Drain())), {}, "none of its commands"),
        (
            settings(c=Annotated[Serve | Drain, Flag(command=True, name="x")]),
            {},
            "put it on a member",
        ),
        (
            settings(c=Annotated[Serve | Annotated[Drain, Flag(name="serve")], COMMAND]),
            {},
            "two commands",
        ),
        (settings(c=Serve | Drain), {}, "nothing tells which class"),
    ],
)
def test_a_class_that_cannot_work(cls, options, message):
    with pytest.raises(DeclarationError, match=message):
        app(cls, options)


def test_a_removed_flag_does_not_lead_to_the_default_command():
    serve, migrate = settings("Serve"), settings("Migrate")
    command = Annotated[serve | migrate, Flag(command=True)], serve()
    flags = app(None, {"removed": {"legacy": "unused", "cleanup": "gone"}}, command=command)
    assert (
        "migrate after it may or may not be its value" in problems(flags, "--legacy", "migrate")[0]
    )
    assert flags.load(["--legacy=1", "migrate"]).config.command == migrate()
    assert problems(flags, "--legacy", "cleanup") == ["command cleanup: removed: gone"]
    with pytest.raises(ConfigError, match="took the command migrate as its value"):
        flags.resolve(flags.parser().parse_args(["--legacy", "migrate"]), {})
