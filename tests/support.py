"""What the tests share."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import attrs
import pytest

from flagkit import ConfigError, FlagSet

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"


def settings(class_name="Args", /, **fields):
    """An attrs class. Each field is a type, or a type and its default or attrs.field."""
    made = {}
    for name, spec in fields.items():
        hint, default = spec if isinstance(spec, tuple) else (spec, attrs.NOTHING)
        is_field = type(default) is type(attrs.field())
        made[name] = default if is_field else attrs.field(default=default)
        made[name].type = hint
    return attrs.make_class(class_name, made, frozen=True, slots=True, kw_only=True)


def app(cls=None, options=None, /, **fields):
    return FlagSet(cls or settings(**fields), "app", **(options or {}))


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return str(path)


def files_on(page, language=r"\w+"):
    """Return the files that a page of the manual gives. Of two with one name, the later stays."""
    return dict(re.findall(rf"(?s)`([\w.]+)`:\n\n```(?:{language})\n(.*?)```", page))


def load(flags, *argv, env=None, files=None):
    """`files` are written into the current folder, and named with --config in order."""
    named = [f"--config={write(name, text)}" for name, text in (files or {}).items()]
    return flags.load([*named, *argv], env or {})


def problems(flags, *argv, **sources):
    with pytest.raises(ConfigError) as caught:
        load(flags, *argv, **sources)
    return [str(problem) for problem in caught.value.problems]


def warnings(loaded):
    return [str(warning) for warning in loaded.warnings]


def parse(flags, capsys, *argv, env=None, parser=None):
    """The exit status of an entrypoint that exits, and both of its streams."""
    with pytest.raises(SystemExit) as caught:
        flags.parse_detailed(argv, env or {}, parser=parser)
    return caught.value.code, *capsys.readouterr()


def clean_env(**more):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    coverage = {name: value for name, value in os.environ.items() if name.startswith("COVERAGE_")}
    return {"PATH": path, "HOME": os.getcwd(), "LANG": "C.UTF-8", **coverage, **more}


def run(*command, env=None, **options):
    options = {"capture_output": True, "text": True, "timeout": 120, **options}
    return subprocess.run([str(word) for word in command], env=clean_env(**env or {}), **options)


def python(*arguments, **options):
    return run(sys.executable, *arguments, **options)


def flagkit(*arguments, env=None, **options):
    """A test's own file may be the target, and that imports this module."""
    env = {"PYTHONPATH": str(ROOT / "tests"), **(env or {})}
    return python("-m", "flagkit", *arguments, env=env, **options)


def missing(what):
    """Skip the test on a developer's machine; in CI, everything must be there."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def program(name):
    return shutil.which(name) or missing(name)


def mount(folder, files):
    """Put files in a folder, or update them, in the steps that the kubelet takes."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    link = folder / "..data"
    old = link.resolve() if link.exists() else None
    new = folder / f"..{int(old.name[2:]) + 1 if old else 1}"
    new.mkdir()
    for name, text in files.items():
        (new / name).write_text(text)
    (folder / "..data_tmp").symlink_to(new.name)
    (folder / "..data_tmp").replace(link)
    for name in files:
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(f"..data/{name}")
    for entry in folder.iterdir():
        if not entry.name.startswith("..") and entry.name not in files:
            entry.unlink()
    if old:
        shutil.rmtree(old)


def wait_for(condition, seconds=20, pause=0.001):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)


def places(data):
    """Yield each list or table in the data with each of its keys, at any depth."""
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])
