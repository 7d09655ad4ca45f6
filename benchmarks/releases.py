"""Measures `flagkit check`, `flagkit diff` and `flagkit adopt`. Needs flagkit, click and
pydantic-settings installed.
"""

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

ROUNDS = int(os.environ.get("ROUNDS", "7"))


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


def process_seconds(*arguments):
    """Run Python, and return the CPU time that it and its children took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run([sys.executable, *arguments], check=False, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert result.returncode < 2 and b"Traceback" not in result.stderr, result.stderr
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def whole_process(what, *arguments):
    """Time a command in turn with a process that only imports flagkit."""
    times = []
    ratios = []
    for _ in range(ROUNDS):
        times.append(process_seconds("-m", "flagkit", *arguments))
        ratios.append(times[-1] / process_seconds("-c", "import flagkit"))
    print(f"| {what} | {statistics.median(times):.2f} s | {statistics.median(ratios):.1f} |")


def growth(what, arguments_at):
    def seconds(arguments):
        start = time.process_time()
        with contextlib.redirect_stdout(io.StringIO()):
            assert main(arguments) < 2
        return time.process_time() - start

    small, large = arguments_at(1), arguments_at(10)
    ratio = statistics.median(seconds(large) / seconds(small) for _ in range(ROUNDS))
    print(f"| {what} | {ratio:.1f} |")


def snapshots(times):
    """Write the snapshots of two releases in which every setting has another name."""
    names = [f"old{times}", f"new{times}"]
    targets = program(names[0], 120 * times), program(names[1], 120 * times, 1, "bound")
    for name, target in zip(names, targets, strict=True):
        main(["docs", target, f"--output={name}.snapshot.json"])
    return [f"{name}.snapshot.json" for name in names]


def argparse_program(options):
    kinds = ["type=int, default=5", "action='store_true'", "choices=['a', 'b']", "action='append'"]
    lines = ["import argparse, os", "parser = argparse.ArgumentParser()"]
    lines.append("parser.add_argument('--namespace', default=os.getenv('NAMESPACE'))")
    for n in range(options - 1):
        lines.append(f"parser.add_argument('--option-{n}', {kinds[n % 4]}, help='Its help.')")
    Path("old_parser.py").write_text("\n".join(lines))
    return "old_parser:parser"


def click_program(options):
    kinds = ["default=5", "is_flag=True", "type=click.Choice(['a', 'b'])", "multiple=True"]
    lines = ["import click", "@click.command()"]
    for n in range(options):
        lines.append(f"@click.option('--option-{n}', {kinds[n % 4]}, help='Its help.')")
    Path("old_command.py").write_text("\n".join([*lines, "def run(**options): pass"]))
    return "old_command:run"


def pydantic_program(options):
    kinds = ["int = 5", "bool = False", "Literal['a', 'b'] = 'a'", "list[str] = []"]
    lines = ["from typing import Literal", "from pydantic_settings import BaseSettings"]
    lines.append("class Settings(BaseSettings):")
    lines += [f"    option_{n}: {kinds[n % 4]}" for n in range(options)]
    Path("old_settings.py").write_text("\n".join(lines))
    return "old_settings:Settings"


def crd_file(fields):
    """Write a CRD whose spec has objects of ten fields each."""
    kinds = [{"type": "integer", "minimum": 0}, {"type": "string", "enum": ["a", "b"]}]
    parts = {}
    for part in range(fields // 10):
        inner = {f"field{part}x{n}": {**kinds[n % 2], "description": "Help."} for n in range(10)}
        parts[f"part{part}"] = {"type": "object", "properties": inner}
    root = {"type": "object", "properties": {"spec": {"type": "object", "properties": parts}}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}}
    names = {"kind": "Cache", "plural": "caches"}
    spec = {"group": "example.com", "scope": "Namespaced", "names": names, "versions": [version]}
    crd = kubernetes_object("CustomResourceDefinition", "caches.example.com", spec=spec)
    crd["apiVersion"] = "apiextensions.k8s.io/v1"
    Path("crd.yaml").write_text(yaml.dump(crd, Dumper=DumperWithoutAliases))
    return "crd.yaml"


def measure():
    target = program("usual", 120)
    print("| Command | CPU time | Times `import flagkit` |")
    whole_process("`check`, one workload", "check", target, manifests("one.yaml", 1, 60))
    chart = manifests("chart.yaml", 20, 60, 50)
    whole_process("`check`, 20 workloads and 50 CRDs", "check", target, chart)
    many = manifests("many.yaml", 960, 60)
    whole_process("`check`, 480 containers", "check", target, many)
    whole_process("The same, as JSON", "check", target, many, "--format=json")
    whole_process("`diff`, 120 settings, all renamed", "diff", *snapshots(1))
    large = snapshots(10)
    whole_process("`diff`, 1,200 settings, all renamed", "diff", *large)
    whole_process("The same, as JSON", "diff", *large, "--format=json")
    writers = {
        "argparse": argparse_program,
        "click": click_program,
        "pydantic-settings": pydantic_program,
        "a CRD": crd_file,
    }
    for name, write in writers.items():
        for size in (20, 1200):
            whole_process(f"`adopt`, {name}, {size:,} settings", "adopt", write(size))
    print("\n| Ten times as many | Times as long |")
    growth("check: workloads", lambda n: ["check", target, manifests(f"c{n}.yaml", 40 * n, 60)])
    growth(
        "check: settings and variables",
        lambda n: ["check", program(f"p{n}", 120 * n), manifests(f"d{n}.yaml", 4, 120 * n)],
    )
    growth("diff: settings, all renamed", lambda n: ["diff", *snapshots(n)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure()
