"""Whose each word is, when we share a command line with a host's argparse parser."""

import argparse
import pickle
import random
from collections import Counter
from typing import Annotated

import attrs
import pytest
from generated import seeds
from support import parse, write

from flagkit import DeclarationError, Flag, FlagSet


@attrs.frozen
class Args:
    namespace: str = "default"
    workers: Annotated[int, Flag(short="w")] = 4
    debug: Annotated[bool, Flag(short="d")] = False


FLAGS = FlagSet(Args, "app", removed={"old": "gone"})


def tool(**options):
    host = argparse.ArgumentParser("tool", **options)
    host.add_argument("-v", "--verbose", action="store_true")
    commands = host.add_subparsers(dest="command", required=True)
    delete = commands.add_parser("delete", aliases=["rm"])
    delete.add_argument("pod", nargs="?")
    delete.add_argument("--workers-max", type=int)
    commands.add_parser("own").add_argument("--namespace")
    commands.add_parser("exec").add_argument("rest", nargs=argparse.REMAINDER)
    commands.add_parser("node").add_subparsers(dest="verb").add_parser("drain").add_argument("name")
    return host


def run(line, host=None):
    loaded = FLAGS.parse_detailed(line.split(), {}, parser=host or tool())
    return loaded.config, {k: v for k, v in vars(loaded.namespace).items() if v and k != "command"}


@pytest.mark.parametrize(
    ("line", "ours", "hosts"),
    [
        ("delete --namespace staging web-0", {"namespace": "staging"}, {"pod": "web-0"}),
        ("rm -w 8 web-0 -d", {"workers": 8, "debug": True}, {"pod": "web-0"}),
        ("delete --workers 8", {"workers": 8}, {}),
        ("delete --workers-m 8", {}, {"workers_max": 8}),
        ("--namespace delete delete", {"namespace": "delete"}, {}),
        ("node -w 1 drain -w 2 a", {"workers": 2}, {"verb": "drain", "name": "a"}),
        ("--namespace a own --namespace b", {"namespace": "a"}, {"namespace": "b"}),
        ("exec -d sh --print-config -w", {"debug": True}, {"rest": ["sh", "--print-config", "-w"]}),
        ("delete -- --namespace=x", {}, {"pod": "--namespace=x"}),
        ("--old delete a", {}, {"pod": "a"}),
    ],
)
def test_whose_word(line, ours, hosts):
    assert run(line) == (Args(**ours), hosts)


def test_words_pass_through_to_a_host_with_no_subcommands():
    host = argparse.ArgumentParser()
    host.add_argument("words", nargs="*")
    assert run("-- kubectl --namespace=x", host) == (
        Args(),
        {"words": ["kubectl", "--namespace=x"]},
    )

    host = argparse.ArgumentParser()
    host.add_argument("--then", nargs=argparse.REMAINDER)
    host.add_argument("rest", nargs=argparse.REMAINDER)
    assert run("child --print-config", host) == (Args(), {"rest": ["child", "--print-config"]})
    assert run("-d --then -w 1", host) == (Args(debug=True), {"then": ["-w", "1"]})


def test_a_word_after_the_dashes_that_the_host_leaves_over_is_not_a_flag(capsys):
    error = parse(FLAGS, capsys, "delete", "--", "a", "--print-config", parser=tool())[2]
    assert "a stray argument is not a flag" in error


def test_arguments_from_a_file():
    write("args", "delete\n--workers\n2\nweb-0\n")
    assert run("@args", tool(fromfile_prefix_chars="@")) == (Args(workers=2), {"pod": "web-0"})


@pytest.mark.parametrize(
    ("line", "clue"),
    [
        ("--tokn hunter2 delete", "flag --tokn: unknown flag"),
        ("delete --tokn hunter2", "flag --tokn: unknown flag"),
        ("node --tokn hunter2 drain a", "flag --tokn: unknown flag"),
        ("hunter2 delete", "the command is not known; write delete, rm, own, exec or node"),
        ("node drian a", "did you mean drain?"),
        ("delete --worker 8", "is short for both --workers-max and --workers"),
        ("--namespace -v delete", "needs a value, but -v follows"),
    ],
)
def test_a_mistake_is_ours_to_report(capsys, line, clue):
    status, _, error = parse(FLAGS, capsys, *line.split(), parser=tool())
    assert (status, clue in error, "hunter2" in error) == (2, True, False)


def test_the_hosts_help_is_given_whatever_else_is_wrong(capsys):
    status, text, _ = parse(FLAGS, capsys, "--nope", "delete", "--help", parser=tool())
    assert (status, "--workers-max" in text) == (0, True)


def test_a_removed_flag_says_that_it_took_an_argument():
    said = "removed, and ignored: gone; "
    said += "the argument after it is taken as its value, and is ignored too"
    alone = FlagSet(Args, "app", removed={"old": "gone"}, allow_positionals=True)
    host = argparse.ArgumentParser()
    host.add_argument("pod", nargs="?")
    FLAGS.add_to(host)
    for loaded in (
        alone.load(["--old", "web-0"]),
        FLAGS.parse_detailed(["delete", "--old", "web-0"], {}, parser=tool()),
        FLAGS.resolve(host.parse_args(["--old", "web-0"]), {}),
    ):
        assert [warning.message for warning in loaded.warnings] == [said]
    assert alone.load(["--old=1", "web-0"]).positionals == ["web-0"]


@pytest.mark.parametrize("flag", ["-w", "--namespace", "--no-debug"])
def test_a_host_that_resolves_conflicts_keeps_its_flags(flag):
    host = argparse.ArgumentParser(conflict_handler="resolve")
    host.add_argument(flag)
    for share in (FLAGS.add_to, lambda host: FLAGS.parse_detailed([], {}, parser=host)):
        with pytest.raises(DeclarationError, match=f"already has {flag}"):
            share(host)


def test_resolve_leaves_only_the_hosts_values_and_can_be_repeated():
    host = tool()
    FLAGS.add_to(host)
    namespace = pickle.loads(pickle.dumps(host.parse_args(["-w2", "own"])))
    for _ in range(2):
        assert FLAGS.resolve(namespace, {}).config == Args(workers=2)
        assert vars(namespace) == {"verbose": False, "command": "own", "namespace": None}


def test_a_formatter_that_needs_types(capsys):
    def host():
        return argparse.ArgumentParser(formatter_class=argparse.MetavarTypeHelpFormatter)

    added = host()
    FLAGS.add_to(added)
    assert "--workers VALUE" in added.format_help()
    assert "--workers VALUE" in parse(FLAGS, capsys, "--help", parser=host())[1]


OUR_WORDS = [
    (["--workers", "8"], {"workers": 8}),
    (["-w2"], {"workers": 2}),
    (["--namespace", "get"], {"namespace": "get"}),
    (["--namespace=a b"], {"namespace": "a b"}),
    (["--namespace", "-1"], {"namespace": "-1"}),
    (["--debug"], {"debug": True}),
    (["--debug=false"], {"debug": False}),
]
HOST_FLAGS = {
    "--workers-max": ({}, ["5"]),
    "--label": ({}, ["-3"]),
    "--namespaces": ({"nargs": "+"}, ["a", "b"]),
    "--debug-level": ({"nargs": "?", "const": "high"}, []),
    "--pair": ({"nargs": 2}, ["--debug me", "b"]),
    "-v": ({"action": "count"}, []),
    "-o": ({"action": "append"}, ["out"]),
}


def random_host(rng, parser, depth=0):
    """Give the parser arguments. Return the units of a line for it, and the words that follow."""
    units = []
    for flag in rng.sample(list(HOST_FLAGS), 3):
        options, values = HOST_FLAGS[flag]
        parser.add_argument(flag, dest=f"{flag}{depth}", **options)
        units += [[flag, *values]] * rng.randint(0, 1)
    ending = rng.choice(["commands", "commands", "remainder", "dashes", "positionals"])
    if ending == "commands" and depth < 3:
        commands = parser.add_subparsers(dest=f"command{depth}")
        lines = {
            name: random_host(rng, commands.add_parser(name), depth + 1) for name in ("get", "x")
        }
        name = rng.choice(list(lines))
        return [*units, [name], *lines[name][0]], lines[name][1]
    if ending == "remainder":
        parser.add_argument("rest", nargs=argparse.REMAINDER)
        return [*units, ["-v"]] if "-v" in parser.format_usage() else [], ["child", "-w", "--help"]
    parser.add_argument("first")
    parser.add_argument("more", nargs=rng.choice(["*", "?", "+"]))
    return ([*units, ["p"], ["q"]], []) if ending != "dashes" else (units, ["--", "p", "--debug"])


def test_the_host_gets_what_it_would_have_got_without_our_flags(capsys):
    seen = Counter()
    for seed in seeds(600):
        rng, host = random.Random(seed), argparse.ArgumentParser()
        units, last_words = random_host(rng, host)
        try:
            expected = host.parse_args([word for unit in units for word in unit] + last_words)
        except SystemExit:
            seen["the host refuses its own words"] += 1
            continue
        argv, ours = [], {}
        for unit in [*units, last_words]:
            for words, values in rng.sample(OUR_WORDS, rng.randint(0, 2)):
                argv, ours = argv + words, ours | values
            argv += unit
        loaded = FLAGS.parse_detailed(argv, {}, parser=host)
        assert (loaded.namespace, loaded.config) == (expected, Args(**ours)), (seed, argv)
        seen[sum(name.startswith("command") for name in vars(expected))] += 1
    assert min(seen[depth] for depth in range(4)) > 5, seen


@pytest.mark.parametrize(
    "line",
    [
        "--many ROW -v a run --rest b c",
        "--many ROW --pair ROW run --rest",
        "a ROW run --rest ROW",
    ],
)
def test_our_flags_may_stand_in_a_long_row_of_values(line):
    host = argparse.ArgumentParser()
    host.add_argument("-v", action="store_true")
    host.add_argument("--many", nargs="+")
    host.add_argument("--pair", nargs=2)
    host.add_argument("files", nargs="+")
    host.add_subparsers().add_parser("run").add_argument("--rest", nargs="*")
    row = [str(-number) for number in range(1, 30)]
    expected = host.parse_args(line.replace("ROW", " ".join(row)).split())
    argv = line.replace("ROW", " -w 2 ".join(row)).split()
    loaded = FLAGS.parse_detailed(argv, {}, parser=host)
    assert (loaded.namespace, loaded.config) == (expected, Args(workers=2))


def test_an_unknown_command_is_reported_whatever_follows_it(capsys):
    line = "-v delte" + " a -d" * 20 + " -v b -d" * 20
    assert "did you mean delete?" in parse(FLAGS, capsys, *line.split(), parser=tool())[2]


@pytest.mark.parametrize(
    ("start", "repeated", "status"),
    [
        ("run", "--h{}-value=1", 0),
        ("run", "--h{}-value -1 -d", 0),
        ("run", "--h{}-val 1", 0),
        ("run", "file{} -d", 0),
        ("run", "-{}", 0),
        ("run FILES", "-{}", 0),
        ("run --many", "-{}", 0),
        ("run", "--h{0}-value 1 --unknown{0}", 2),
        ("run --many", "--h{}-value 1", 2),
        ("nope", "--many {} -d", 2),
    ],
)
def test_a_long_line_is_accepted_or_refused(start, repeated, status):
    size = 300
    host = argparse.ArgumentParser()
    host.add_argument("--many", nargs="+")
    command = host.add_subparsers().add_parser("run")
    command.add_argument("--many", nargs="+")
    command.add_argument("files", nargs="*")
    argv = start.replace("FILES", "file " * size).split()
    for number in range(size):
        command.add_argument(f"--h{number}-value")
        argv += repeated.format(number).split()

    exit_status = 0
    try:
        FLAGS.parse_detailed(argv, {}, parser=host)
    except SystemExit as error:
        exit_status = error.code
    assert exit_status == status
