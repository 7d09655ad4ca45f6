"""Measures `flagkit check`, `flagkit diff` and `flagkit adopt`. Needs flagkit installed."""

import contextlib
import io
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from flagkit.tools.main import main


class DumperWithoutAliases(yaml.CSafeDumper):
    """Writes a repeated value in full each time, as Helm does."""

    def ignore_aliases(self, data):
        return True


def program(name, settings, default=0, word="limit"):
    """Write a program with this many settings, and return its target."""
    fields = "".join(f"    {word}_{n}: int = {default}\n" for n in range(settings))
    Path(f"{name}.py").write_text(
        "import attrs\nfrom flagkit import FlagSet\n"
        f"@attrs.frozen\nclass Args:\n{fields}flags = FlagSet(Args, 'app', env_prefix='')\n"
    )
    return f"{name}.py:flags"


def kubernetes_object(kind, name, **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}


def deployment(name, image, variables):
    env = [{"name": f"LIMIT_{n}", "value": "1"} for n in range(0, variables, 2)]
    env += [{"name": f"OTHER_{n}", "value": "$(UNSET)"} for n in range(0, variables, 2)]
    container = {"name": name, "image": image, "args": ["--limit-1=2"], "env": env}
    return kubernetes_object(
        "Deployment", name, spec={"template": {"spec": {"containers": [container]}}}
    )


def definition(name):
    """A CustomResourceDefinition. Those are most of a real chart's bytes."""
    about = "What this field is for, in a sentence or two of about the usual length. " * 2
    inner = {f"field{n}": {"type": "string", "description": about} for n in range(10)}
    outer = {f"part{n}": {"type": "object", "properties": {**inner}} for n in range(25)}
    return kubernetes_object(
        "CustomResourceDefinition", name, spec={"schema": {"properties": outer}}
    )


def manifests(name, workloads, variables, definitions=0):
    """Write a chart's output, and return its path. Every second workload runs our image."""
    documents = [
        deployment(f"w{n}", "other" if n % 2 else "app", variables) for n in range(workloads)
    ]
    documents += [
        kubernetes_object("Service", f"s{n}", spec={"ports": [{"port": 80}]})
        for n in range(workloads)
    ]
    documents += [definition(f"d{n}") for n in range(definitions)]
    Path(name).write_text(yaml.dump_all(documents, Dumper=DumperWithoutAliases))
    return name


def whole_process(what, *arguments):
    def seconds():
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(
            [sys.executable, "-m", "flagkit", *arguments], check=True, capture_output=True
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    size = os.path.getsize(arguments[-1]) / 10**6
    print(f"| {what} | {size:.1f} MB | {statistics.median(seconds() for _ in range(7)):.2f} s |")


def growth(what, arguments_at):
    def seconds(arguments):
        start = time.process_time()
        with contextlib.redirect_stdout(io.StringIO()):
            assert main(arguments) < 2
        return time.process_time() - start

    small, large = arguments_at(1), arguments_at(10)
    ratio = statistics.median(seconds(large) / seconds(small) for _ in range(7))
    print(f"| {what} | {ratio:.1f} |")


def snapshots(times):
    """Write the snapshots of two releases in which every setting has another name."""
    names = [f"old{times}", f"new{times}"]
    targets = program(names[0], 120 * times), program(names[1], 120 * times, 1, "bound")
    for name, target in zip(names, targets, strict=True):
        main(["docs", target, f"--output={name}.snapshot.json"])
    return [f"{name}.snapshot.json" for name in names]


def adoption(options):
    """Compare adopting an argparse program with only building its parser, in CPU time."""
    kinds = ["type=int, default=5", "action='store_true'", "choices=['a', 'b']", "action='append'"]
    lines = ["import argparse, os", "parser = argparse.ArgumentParser()"]
    lines.append("parser.add_argument('--namespace', default=os.getenv('NAMESPACE'))")
    for n in range(options - 1):
        lines.append(f"parser.add_argument('--option-{n}', {kinds[n % 4]}, help='Its help.')")
    Path("old_parser.py").write_text("\n".join(lines))

    def seconds(*arguments):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        result = subprocess.run([sys.executable, *arguments], check=False, capture_output=True)
        assert result.returncode < 2
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    adopt = ["-m", "flagkit", "adopt", "old_parser:parser"]
    own = statistics.median(seconds("-c", "import old_parser") for _ in range(7))
    whole = statistics.median(seconds(*adopt) for _ in range(7))
    print(f"| {options:,} | {own:.2f} s | {whole:.2f} s |")


def measure():
    target = program("usual", 120)
    print("| Manifests | Size | CPU time |")
    whole_process("Mostly CRDs", "check", target, manifests("a.yaml", 20, 60, 50))
    whole_process(
        "Only workloads: 480 containers to check, of 960",
        "check",
        target,
        manifests("b.yaml", 960, 60),
    )
    print("\n| Ten times as many | Times as long |")
    growth("check: workloads", lambda n: ["check", target, manifests(f"c{n}.yaml", 40 * n, 60)])
    growth(
        "check: settings and variables",
        lambda n: ["check", program(f"p{n}", 120 * n), manifests(f"d{n}.yaml", 4, 120 * n)],
    )
    growth("diff: settings, all renamed", lambda n: ["diff", *snapshots(n)])
    print("\n| Options to adopt | Its own import | flagkit adopt |")
    adoption(120)
    adoption(1200)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure()
