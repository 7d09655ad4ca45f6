"""Compares the start of a whole process with hand-written argparse and two peers. Linux only.

Each library gets an environment of its own, under .cache/. programs.py writes the programs.
"""

import argparse
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import programs

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / ".cache" / f"benchmark-{platform.python_version()}"
HAND_WRITTEN_NEEDS = ["attrs", "argcomplete", "PyYAML", "tomli; python_version < '3.11'"]
PEERS = {"typed-settings": "typed-settings[attrs]", "pydantic-settings": "pydantic-settings[toml]"}
HELP_FLAGS = ("-h", "--help")
# These variables ask for completion as zsh does, which wants each flag's help too.
TAB = {
    "_ARGCOMPLETE": "1",
    "_ARGCOMPLETE_SHELL": "zsh",
    "_ARGCOMPLETE_STDOUT_FILENAME": "/dev/stdout",
    "COMP_LINE": "app --s0-w",
    "COMP_POINT": "10",
}
# Examples that a revision has, with the arguments and variables of a start. They are not made for
# this benchmark: they have constraints, lists of objects, old names, commands and resources.
EXAMPLES = {
    "vela_core": (["--revision-limit=5", "--concurrent-reconciles", "8"], {}),
    "broker": (["--config=config/broker.env"], {}),
    "node_pools": (["--config=config/node_pools.toml"], {}),
    "disruption_budget": (["--config=config/disruption_budget.json"], {}),
    "embedded_cluster": (["--config=config/embedded_cluster.yaml"], {}),
    "secret_sync": (
        ["--config=config/secret_sync.yaml", "--config=config/secret_sync_secret"],
        {},
    ),
    "revision_pruner.settings": (["--revision-limit=3"], {"POD_NAMESPACE": "default"}),
}


def install(environment, requirements):
    """Install packages in an environment, which is made if need be, and print its versions."""
    folder = WORK / environment
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pip = [folder / "bin/python", "-m", "pip", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--quiet", *requirements], check=True)
    listed = [*pip, "list", "--format=freeze", "--exclude=pip", "--exclude=setuptools"]
    print(f"{environment}:", *subprocess.check_output(listed, text=True).split())


def install_from_archive(environment, archive):
    """Install flagkit from the bytes of a tar file.

    A build in the checkout could pick up the leftovers of an earlier one. pip always installs a
    folder anew, even if its version is the same.
    """
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "--extract", "--file=-"], input=archive, cwd=folder, check=True)
        install(environment, [folder])


def output_of(*command):
    return subprocess.check_output(command, cwd=ROOT)


def archive_of_checkout():
    """Return the checkout as it is, with the changes and files that are not yet committed."""
    listed = output_of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    files = [name for name in os.fsdecode(listed).split("\0") if (ROOT / name).is_file()]
    return output_of("tar", "--create", "--file=-", *files)


def run(command, folder, env):
    """Return the output and the CPU seconds of one process, which must succeed."""
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{folder} failed at {command[1:4]}")
    return output, usage.ru_utime + usage.ru_stime


class Program:
    """One of the programs, written to a folder with its config files."""

    def __init__(self, name, sections, environment):
        self.name = name
        self.python = WORK / environment / "bin/python"
        self.folder = WORK / environment / f"{name}-{sections}"
        self.folder.mkdir(exist_ok=True)
        self.argv, self.env, files = programs.inputs(name, sections)
        # Python caches the bytecode of a module, and never that of the script that it runs.
        files |= {"program.py": programs.source(name, sections), "app": "import program"}
        for file, text in files.items():
            (self.folder / file).write_text(text)

    def start(self, task, **env):
        """Return the output and the CPU seconds of one process.

        The task is "toml" or "yaml" for a start from such a file, or else "-h", "--help" or "tab".
        """
        argv = [task] if task in HELP_FLAGS else list(self.argv)
        if self.name not in PEERS:  # The peers' programs name their file themselves.
            argv.append("--config=config.yaml" if task == "yaml" else "--config=config.toml")
        if task == "tab":
            env |= TAB
        output, seconds = run([self.python, "app", *argv], self.folder, self.env | env)
        if task in ("tab", *HELP_FLAGS) and "--s0-workers" not in output:
            sys.exit(f"{self.folder} failed at {task}")
        return output, seconds

    def seconds(self, task):
        _, seconds = self.start(task)
        return seconds

    def values_and_peak_memory(self, task="toml"):
        self.start(task)  # The first start compiles the program, which takes more memory.
        output, _ = self.start(task, BENCHMARK_SHOW="1")
        values, peak = output.splitlines()
        return values, int(peak)


class Example:
    """An example of the revision, which only loads its settings."""

    def __init__(self, module, environment):
        self.python = WORK / environment / "bin/python"
        self.folder = WORK / "examples"
        self.argv, self.env = EXAMPLES[module]
        self.script = f"start-{module}"
        (self.folder / self.script).write_text(f"import {module}; {module}.flags.parse()")

    def seconds(self, task):
        """The task is "start", "-h" or "--help"."""
        argv = self.argv if task == "start" else [task]
        _, seconds = run([self.python, self.script, *argv], self.folder, self.env)
        return seconds


def time_ratio(ours, theirs, task, rounds):
    """Return our time over theirs, once both are seen to do the same work."""
    if task in ("tab", *HELP_FLAGS):
        ours.start(task)
        theirs.start(task)
    else:
        our_values, _ = ours.values_and_peak_memory(task)
        their_values, _ = theirs.values_and_peak_memory(task)
        if our_values != their_values:
            sys.exit(f"{ours.folder} and {theirs.folder} load different values")
    return paired_ratio(ours, theirs, task, rounds)


def paired_ratio(ours, theirs, task, rounds):
    """Return our time over theirs. It is the median of rounds in which both run."""
    ratios = []
    for number in range(rounds):
        order = [ours, theirs]
        if number % 2 == 1:  # They take turns to go first, in case that matters.
            order.reverse()
        seconds = {program: program.seconds(task) for program in order}
        ratios.append(seconds[ours] / seconds[theirs])
    return statistics.median(ratios)


def measure(sections, options):
    """Return one column of the table: a figure for the title of each row."""
    column = {}

    def add_row(title, ours, theirs, task="toml", rounds=options.rounds):
        column[title] = f"{time_ratio(ours, theirs, task, rounds):.2f}"

    plain = Program("flagkit", sections, "flagkit")
    annotated = Program("annotated", sections, "flagkit")
    commands = Program("flagkit-commands", sections, "flagkit")
    by_hand = Program("hand-written", sections, "hand-written")
    by_hand_annotated = Program("hand-written-annotated", sections, "hand-written")
    by_hand_commands = Program("hand-written-commands", sections, "hand-written")

    add_row("A start, with help as docstrings", plain, by_hand)
    add_row("The same, from YAML", plain, by_hand, "yaml")
    add_row("With `Annotated` on every field", annotated, by_hand)
    add_row("Hand-written, with `Annotated` too", by_hand_annotated, by_hand)
    add_row("With five commands", commands, by_hand_commands)
    add_row("`-h`", plain, by_hand, "-h")
    add_row("`--help`", plain, by_hand, "--help")
    add_row("Tab", plain, by_hand, "tab")
    _, our_peak = plain.values_and_peak_memory()
    _, their_peak = by_hand.values_and_peak_memory()
    column["Peak memory"] = f"{our_peak / their_peak:.2f}"

    if not options.no_peers:
        few_rounds = min(options.rounds, 11)  # The peers are slow, and the gap is wide.
        for peer in PEERS:
            add_row(f"A start, of {peer}", plain, Program(peer, sections, peer), rounds=few_rounds)
    if options.against:
        old_plain = Program("flagkit", sections, "revision")
        old_annotated = Program("annotated", sections, "revision")
        add_row(f"A start, of {options.against}", plain, old_plain)
        add_row(f"With `Annotated`, of {options.against}", annotated, old_annotated)
        add_row(f"`-h`, of {options.against}", plain, old_plain, "-h")
        add_row(f"`--help`, of {options.against}", plain, old_plain, "--help")
        add_row(f"Tab, of {options.against}", plain, old_plain, "tab")

    seconds = statistics.median(plain.seconds("toml") for _ in range(min(options.rounds, 11)))
    column["A start, in CPU time"] = f"{seconds * 1000:.0f} ms"
    return column


def compare_examples(revision, rounds):
    """Print a table in which the revision's own examples run with both versions of flagkit."""
    shutil.rmtree(WORK / "examples", ignore_errors=True)
    archive = output_of("git", "archive", revision, "examples")
    subprocess.run(["tar", "--extract", "--file=-"], input=archive, cwd=WORK, check=True)
    print(f"\n| Example, of {revision} | A start | `-h` |")
    for module in EXAMPLES:
        ours, theirs = Example(module, "flagkit"), Example(module, "revision")
        ours.seconds("start")  # The first start compiles the example.
        ratios = [paired_ratio(ours, theirs, task, rounds) for task in ("start", "-h")]
        print(f"| {module} |", " | ".join(f"{ratio:.2f}" for ratio in ratios), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=31, help="how often each pair runs")
    parser.add_argument("--against", metavar="REVISION", help="also compare with a git revision")
    parser.add_argument("--no-peers", action="store_true", help="skip " + " and ".join(PEERS))
    options = parser.parse_args()

    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    if options.against:
        install_from_archive("revision", output_of("git", "archive", options.against))
    install_from_archive("flagkit", archive_of_checkout())
    install("hand-written", HAND_WRITTEN_NEEDS)
    if not options.no_peers:
        for peer, requirement in PEERS.items():
            install(peer, [requirement])

    columns = [measure(sections, options) for sections in (1, 10, 100)]
    print("\n| Settings | 12 | 120 | 1,200 |")
    for title in columns[0]:
        print(f"| {title} |", " | ".join(column[title] for column in columns), "|")
    if options.against:
        compare_examples(options.against, options.rounds)


if __name__ == "__main__":
    main()
