"""Measures how much longer ten times the input takes. Needs flagkit installed.

Each case is a function of the size. It prepares its input, and returns the work that is timed.
"""

import argparse
import contextlib
import functools
import gc
import io
import json
import os
import statistics
import tempfile
import time
from pathlib import Path
from typing import Annotated, Any

import attrs

from flagkit import ConfigError, Flag, FlagSet, Secret
from flagkit.tools.main import main as flagkit_command


def refuse(instance, attribute, secret):
    raise ValueError(f"{secret.reveal()} is too weak")


@attrs.frozen
class User:
    password: Secret


@attrs.frozen
class WeakUser:
    password: Secret = attrs.field(validator=refuse)


@attrs.frozen
class Args:
    workers: int = 1
    debug: Annotated[bool, Flag(short="d")] = False
    users: list[User] = attrs.Factory(list)
    weak_users: list[WeakUser] = attrs.Factory(list)
    extra: Annotated[dict[str, Any], Flag(merge=True)] = attrs.Factory(dict)


FLAGS = FlagSet(Args, "app")


def passwords(size):
    return json.dumps([{"password": f"canary-{number}"} for number in range(size)])


def table_of_secrets(size):
    loaded = FLAGS.load([], {"APP_USERS": passwords(size)})
    assert len(loaded.config.users) == size
    return lambda: loaded.dump("table")


def failing_secrets(size):
    env = {"APP_WEAK_USERS": passwords(size)}

    def work():
        try:
            FLAGS.load([], env)
        except ConfigError as error:
            assert len(error.problems) == size
        else:
            raise AssertionError("the secrets were accepted")

    return work


def patches_of_one_key(size):
    argv = [f'--extra={{"a": {{"k{number}": 1}}}}' for number in range(size)]

    def work():
        assert len(FLAGS.load(argv, {}).config.extra["a"]) == size

    return work


def unset_references(size):
    args = [f"--extra=k{number}=$(V{number})" for number in range(size)]
    pod = {"kind": "Pod", "spec": {"containers": [{"name": "app", "args": args}]}}
    path = Path(f"pod-{size}.json")
    path.write_text(json.dumps(pod))

    def work():
        assert flagkit_command(["check", f"{__name__}:FLAGS", str(path)]) == 0

    return work


class TimedHost(argparse.ArgumentParser):
    """A host that notes the time of its own parse, which it would take without flagkit too."""

    seconds = 0.0

    def parse_known_args(self, args=None, namespace=None):
        start = time.process_time()
        result = super().parse_known_args(args, namespace)
        self.seconds = time.process_time() - start
        return result


def host_line(words, size, *, typed=None, start="", status=0):
    """The host declares `size` flags of each sort. `words` are typed once for each number.

    `start` is typed before them. If there is one, the flags belong to the host's command `run`.
    FILES in it stands for `size` positionals.
    """
    host = parser = TimedHost()
    if start:
        host.add_argument("--many", nargs="+")
        parser = host.add_subparsers().add_parser("run")
        parser.add_argument("--many", nargs="+")
    parser.add_argument("files", nargs="*")
    for number in range(size):
        parser.add_argument(f"--h{number}-value")
        parser.add_argument(f"--h{number}-switch", action="store_true")
    argv = start.replace("FILES", "file " * size).split()
    for number in range(typed or size):
        argv += words.format(number).split()

    def work():
        try:
            FLAGS.parse_detailed(argv, {}, parser=host)
        except SystemExit as error:
            assert error.code == status
        else:
            assert status == 0

    work.host = host
    return work


def host_case(words, **options):
    return functools.partial(host_line, words, **options)


CASES = [
    ("Host: five flags typed", 80, host_case("--h{}-value=1", typed=5)),
    ("Host: `--a=1`", 80, host_case("--h{}-value=1")),
    ("Host: `--a 1`", 80, host_case("--h{}-value 1")),
    ("Host: `--a -1`", 80, host_case("--h{}-value -1")),
    ("Host: flags with no value", 80, host_case("--h{}-switch")),
    ("Host: abbreviated flags", 80, host_case("--h{}-val 1")),
    ("Host: its flags between ours", 80, host_case("--h{0}-value 1 --workers {0}")),
    ("Host: positionals between our flags", 80, host_case("file{0} --workers {0}")),
    ("Host: negative numbers as positionals", 80, host_case("-{}")),
    ("Host: a subparser's flags", 80, host_case("--h{}-value 1", start="run")),
    ("Host: a subparser's `--a=1`", 80, host_case("--h{}-value=1", start="run")),
    ("Host: a subparser's `--a -1` between ours", 80, host_case("--h{}-value -1 -d", start="run")),
    ("Host: a subparser's abbreviated flags", 80, host_case("--h{}-val 1", start="run")),
    ("Host: a subparser's positionals between ours", 80, host_case("file{} -d", start="run")),
    ("Host: a subparser's negative numbers", 80, host_case("-{}", start="run")),
    ("Host: negative numbers after positionals", 80, host_case("-{}", start="run FILES")),
    ("Host: negative numbers as one flag's values", 80, host_case("-{}", start="run --many")),
    (
        "Host: a subparser's flags between unknown ones",
        80,
        host_case("--h{0}-value 1 --unknown{0}", start="run", status=2),
    ),
    (
        "Host: flags after one that lacks its values",
        80,
        host_case("--h{}-value 1", start="run --many", status=2),
    ),
    ("Host: flags after an unknown command", 80, host_case("--many {} -d", start="nope", status=2)),
    ("Host: unknown flags", 80, host_case("--unknown{} 1", status=2)),
    ("Host: its flags between unknown ones", 80, host_case("--h{0}-switch --u{0}", status=2)),
    ('`dump("table")` of objects that each hold a `Secret`', 1200, table_of_secrets),
    ("Secrets that a validator refuses", 300, failing_secrets),
    ("Flags that each patch one key of a map", 300, patches_of_one_key),
    ("`check` of arguments with an unset `$(NAME)`", 300, unset_references),
]


def measure(work):
    """Return the CPU seconds of flagkit, and those of the host's own parse."""
    gc.collect()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        start = time.process_time()
        work()
        seconds = time.process_time() - start
    host_seconds = work.host.seconds if hasattr(work, "host") else 0.0
    return seconds - host_seconds, host_seconds


def growth(pairs):
    """Return two cells: the median ratio of the pairs of times, and the median larger time."""
    if not any(small for small, _ in pairs):
        return " | "
    ratio = statistics.median(large / small for small, large in pairs)
    seconds = statistics.median(large for _, large in pairs)
    return f"{ratio:.1f} | {seconds * 1000:,.0f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    rounds = parser.parse_args().rounds
    print("| Input | Larger size | Ratio | Time | argparse's ratio | argparse's time |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, size, prepare in CASES:
        small, large = prepare(size), prepare(10 * size)
        measure(small)  # This does the imports.
        ours, hosts = [], []
        for _ in range(rounds):
            our_small, host_small = measure(small)
            our_large, host_large = measure(large)
            ours.append((our_small, our_large))
            hosts.append((host_small, host_large))
        print(f"| {name} | {10 * size:,} | {growth(ours)} | {growth(hosts)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
