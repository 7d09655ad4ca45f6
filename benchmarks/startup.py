"""Compares whole-process start-up with hand-written argparse and two peers. Linux only."""

import argparse
import os
import platform
import statistics
import subprocess
import sys
from pathlib import Path

import programs

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / ".cache" / f"benchmark-{platform.python_version()}"
PACKAGES = {
    "flagkit": [str(ROOT)],
    "hand-written": ["attrs", "argcomplete", "PyYAML", "tomli; python_version < '3.11'"],
    "typed-settings": ["typed-settings[attrs]"],
    "pydantic-settings": ["pydantic-settings[toml]"],
}
PEERS = ["typed-settings", "pydantic-settings"]
# This asks as zsh does, which wants each flag's help too.
TAB = {
    "_ARGCOMPLETE": "1",
    "_ARGCOMPLETE_SHELL": "zsh",
    "COMP_LINE": "app --s0-w",
    "COMP_POINT": "10",
}


def install(name):
    """An environment of its own. Returns the versions in it."""
    folder = WORK / name
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pip = [folder / "bin/python", "-m", "pip", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", *PACKAGES[name]], check=True, capture_output=True)
    frozen = subprocess.check_output([*pip, "list", "--format=freeze"], text=True).split()
    return " ".join(line for line in frozen if not line.startswith(("pip=", "setuptools=")))


class Program:
    def __init__(self, name, sections):
        self.name = name
        self.home = WORK / next(
            (package for package in PACKAGES if name.startswith(package)), "flagkit"
        )
        self.folder = self.home / f"{name}-{sections}"
        self.folder.mkdir(exist_ok=True)
        self.argv, self.env, files = programs.inputs(name, sections)
        # Python caches the bytecode of a module, and never that of the script that it runs.
        files |= {"program.py": programs.source(name, sections), "app": "import program"}
        for file, text in files.items():
            (self.folder / file).write_text(text)

    def start(self, task, **env):
        """The process's output, and the CPU seconds that it took."""
        argv = ["--help"] if task == "help" else self.argv
        if self.name not in PEERS:
            argv = [*argv, f"--config=config.{'yaml' if task == 'yaml' else 'toml'}"]
        if task == "tab":
            env |= TAB | {"_ARGCOMPLETE_STDOUT_FILENAME": "/dev/stdout"}
        command = [self.home / "bin/python", "app", *argv]
        options = {"cwd": self.folder, "env": self.env | env, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, text=True, **options) as child:
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        if status or (task in ("tab", "help") and "--s0-workers" not in output):
            sys.exit(f"{self.name} failed at {task}")
        return output, usage.ru_utime + usage.ru_stime


def ratios(group, task, rounds):
    """The first's time over each one's: the median of rounds in which they take turns."""
    times = {program.name: [] for program in group}
    for turn in range(-1, rounds):  # the first round warms the caches
        for program in group[turn % len(group) :] + group[: turn % len(group)]:
            times[program.name].append(program.start(task)[1])
    ours = times[group[0].name][1:]
    return statistics.median(ours), {
        name: statistics.median(a / b for a, b in zip(ours, theirs[1:], strict=True))
        for name, theirs in times.items()
    }


def peak_memory(group):
    """Each program's peak, once all have been seen to load the same values."""
    for program in group:
        program.start("toml")  # The first start compiles the program, which takes more memory.
    shown = {p.name: p.start("toml", BENCHMARK_SHOW="1")[0].splitlines() for p in group}
    plain = (p for p in group if p.name in ("flagkit", "hand-written"))
    from_yaml = [p.start("yaml", BENCHMARK_SHOW="1")[0].splitlines() for p in plain]
    if len({values for values, _ in [*shown.values(), *from_yaml]}) != 1:
        sys.exit(f"the programs disagree: {shown}")
    return {name: int(peak) for name, (_, peak) in shown.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=31)
    rounds = parser.parse_args().rounds
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    for name in PACKAGES:
        print(f"{name}: {install(name)}")
    rows = {}
    for sections in (1, 10, 100):
        for name, figure in measure(sections, rounds):
            rows.setdefault(name, []).append(figure)
    print("\n| Settings | 12 | 120 | 1,200 |")
    for name, figures in rows.items():
        print(f"| {name} |", " | ".join(figures), "|")


def measure(sections, rounds):
    def share(first, second, task="toml"):
        return f"{ratios([by_name[first], by_name[second]], task, rounds)[1][second]:.2f}"

    by_name = {name: Program(name, sections) for name in programs.WRITERS}
    peaks = peak_memory([p for name, p in by_name.items() if not name.endswith("commands")])
    peak_memory([p for name, p in by_name.items() if name.endswith("commands")])
    yield "A start, with help as docstrings", share("flagkit", "hand-written")
    yield "The same, from YAML", share("flagkit", "hand-written", "yaml")
    yield "With `Annotated` on every field", share("annotated", "hand-written")
    yield "Hand-written, with `Annotated` too", share("hand-written-annotated", "hand-written")
    yield "With five commands", share("flagkit-commands", "hand-written-commands")
    yield "`--help`", share("flagkit", "hand-written", "help")
    yield "Tab", share("flagkit", "hand-written", "tab")
    yield "Peak memory", f"{peaks['flagkit'] / peaks['hand-written']:.2f}"
    seconds, of_peers = ratios([by_name[n] for n in ("flagkit", *PEERS)], "toml", min(rounds, 11))
    yield from ((f"A start, of {peer}", f"{of_peers[peer]:.2f}") for peer in PEERS)
    yield "A start, in CPU time", f"{seconds * 1000:.0f} ms"


if __name__ == "__main__":
    main()
