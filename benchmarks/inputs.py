"""Measures how cost grows with input, and what each refusal takes. Needs flagkit installed."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import attrs

from flagkit import FlagSet, Quantity


@attrs.frozen
class Args:
    labels: dict[str, int] = attrs.Factory(dict)
    x: dict[str, Any] = attrs.Factory(dict)
    q: Quantity | None = None


flags = FlagSet(Args, "app")


def sources(size):
    """Yield the name of each source, and the arguments and variables that give a map by it."""
    entries = {f"key{number}": number for number in range(size)}
    pairs = [f"{key}={value}" for key, value in entries.items()]
    files = {
        "toml": "[labels]\n" + "\n".join(pairs),
        "yaml": "labels:\n" + "".join(f"  {key}: {value}\n" for key, value in entries.items()),
        "json": json.dumps({"labels": entries}),
    }
    yield "a flag for each entry", [f"--labels={pair}" for pair in pairs], {}
    yield "one flag", ["--labels=" + ",".join(pairs)], {}
    yield "a variable", [], {"APP_LABELS": ",".join(pairs)}
    for format, text in files.items():
        Path(f"{size}.{format}").write_text(text)
        yield format.upper(), [f"--config={size}.{format}"], {}


def growth():
    def seconds(argv, env, size):
        start = time.process_time()
        assert len(flags.load(argv, env).config.labels) == size
        return time.process_time() - start

    for small, large in zip(sources(1000), sources(10_000), strict=True):
        name, small_argv, small_env = small
        _, large_argv, large_env = large
        ratios = []
        for _ in range(21):
            large_seconds = seconds(large_argv, large_env, 10_000)
            ratios.append(large_seconds / seconds(small_argv, small_env, 1000))
        print(f"| {name} | {statistics.median(ratios):.1f} |")


def nested_aliases(inner):
    """Return YAML in which each anchor is `inner`, with the anchor before it for each @."""
    lines = (f"  a{n}: &a{n} {inner.replace('@', f'*a{n - 1}')}\n" for n in range(1, 30))
    return "x:\n  a0: &a0 {k: v}\n" + "".join(lines)


def too_much():
    """Yield the name, the format and the text of each file that must be refused."""
    yield "aliases", "yaml", nested_aliases("[@, @, @, @]")
    yield "merge keys", "yaml", nested_aliases("{<<: [@, @, @, @]}")
    yield "a cycle", "yaml", "x: &a {a: *a}"
    yield "a tag", "yaml", "x: !!python/name:os.getcwd"
    yield "an exponent", "yaml", "q: 1e999999999"
    yield "a long number", "toml", "q = 0x" + "f" * 10**6
    yield "deep YAML", "yaml", "x: " + "[" * 4 * 10**6
    yield "deep JSON", "json", "[" * 400_000
    yield "deep TOML", "toml", "x = " + "[" * 10**6
    yield "a dotted key", "toml", "x" + ".a" * 500_000 + "=1"
    yield "many TOML tables", "toml", "".join(f"k{n}{'.a' * 62}=1\n" for n in range(7940))
    yield "many TOML values", "toml", "x=[" + "1," * 520_000 + "]"
    yield "many JSON values", "json", "[" + "[]," * 1_390_000 + "1]"
    yield "many YAML values", "yaml", "x: [" + "1," * 2_000_000 + "]"
    yield "many YAML lists", "yaml", "x: [" + "[]," * 1_390_000 + "]"
    yield "many YAML keys", "yaml", "".join(f"{n:x}:\n" for n in range(550_000))
    yield "many YAML keys with lists", "yaml", "a: []\n" * 550_000
    yield "many YAML keys with tables", "yaml", "".join(f"{n:x}: {{}}\n" for n in range(550_000))


def refusals():
    def measure(name, *arguments):
        start = time.monotonic()
        with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE) as child:
            message = child.stderr.read()
            _, status, usage = os.wait4(child.pid, 0)
        assert os.waitstatus_to_exitcode(status) == 2 and len(message) < 300, message[:300]
        print(f"| {name} | {time.monotonic() - start:.2f} s | {usage.ru_maxrss // 1024} MiB |")

    check = "-m", "flagkit", "check", f"{__file__}:flags"
    for name, format, text in too_much():
        Path(f"big.{format}").write_text(text)
        measure(name, __file__, f"--config=big.{format}")
        if format == "yaml" and name != "an exponent":
            measure(f"{name}, as a manifest", *check, "big.yaml")
    measure("/dev/zero", __file__, "--config=/dev/zero")
    measure("/dev/zero, as a manifest", *check, "/dev/zero")
    os.mkfifo("pipe")
    measure("a pipe with no writer", __file__, "--config=pipe")


if __name__ == "__main__" and sys.argv[1:]:
    # With arguments, this file is the program whose refusals are measured.
    flags.parse()
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("| Refusal | Wall time | Peak memory |")
        refusals()
        print("\n| Source | 10,000 entries over 1,000 |")
        growth()
