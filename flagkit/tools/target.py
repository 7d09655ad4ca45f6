"""Imports the FlagSet or the Resource that the command line names, apart from this machine."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import TextIO

from flagkit.base.text import listing
from flagkit.flagset import FlagSet
from flagkit.model import Program
from flagkit.resources.resource import Resource


class CommandError(Exception):
    """The command cannot do its job. It says so in one line, and exits 2."""


def failure(error: BaseException, message: str) -> str:
    """Word an exception from the program's own code. It may have missed one of the variables."""
    name = type(error).__name__
    text = message if message.startswith(name) else f"{name}: {message}"
    if isinstance(error, KeyError):
        return f"{text}; if that is a variable, pass --import-env NAME=VALUE"
    return text


@contextlib.contextmanager
def only_variables(variables: Mapping[str, str]) -> Iterator[None]:
    """Make these the only variables of the process, for a while."""
    before = dict(os.environ)
    _set_variables(variables)
    try:
        yield
    finally:
        _set_variables(before)


def _set_variables(variables: Mapping[str, str]) -> None:
    old_zone = os.environ.get("TZ")
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    for name, value in variables.items():
        with contextlib.suppress(ValueError, OSError):  # No process could have this variable.
            os.environ[name] = value
    if hasattr(time, "tzset") and old_zone != variables.get("TZ"):
        time.tzset()


@contextlib.contextmanager
def without_the_machine(given: Mapping[str, str]) -> Iterator[None]:
    """Hide the machine's variables and its home folder from the program's code.

    So the result is the same everywhere, and no variable can end up in the docs. Python has read
    its own variables by now. The home folder is a new one, so a path in it was made from `~`.
    """
    needed = {}
    if "SYSTEMROOT" in os.environ:  # Python cannot work without it on Windows.
        needed["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        variables = {**needed, "PATH": os.defpath, "HOME": home, "USERPROFILE": home, **given}
        with only_variables(variables):
            yield


@contextlib.contextmanager
def forgetting_imports() -> Iterator[None]:
    """Forget what a TARGET imports from its own folder. Another release has the same names."""
    old_path = list(sys.path)
    old_modules = set(sys.modules)
    try:
        yield
    finally:
        added_folders = sys.path[: len(sys.path) - len(old_path)]
        sys.path[:] = old_path
        for name in sys.modules.keys() - old_modules:
            if any(_was_found_in(folder, name) for folder in added_folders):
                del sys.modules[name]


def _was_found_in(folder: str, module_name: str) -> bool:
    """Say whether the module, or the package that it is part of, lies directly in the folder."""
    module = sys.modules[module_name]
    file = getattr(module, "__file__", None) or ""
    if not file and hasattr(module, "__path__"):  # It is a namespace package.
        file = next(iter(module.__path__), "") + os.sep
    top = os.path.join(folder, module_name.partition(".")[0])
    return file.startswith((top + ".", top + os.sep))


@contextlib.contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Send what the program's code prints to standard error, so that it cannot spoil our output.

    The file descriptor is redirected too, since the code may write to it or start a process.
    """
    with contextlib.ExitStack() as undo:
        with contextlib.suppress(OSError):  # One of the two streams is closed.
            _flush_stdout()
            os.fstat(2)  # If this one is closed, the copy below would take its number.
            original = os.dup(1)
            undo.callback(os.close, original)
            undo.callback(os.dup2, original, 1)
            undo.callback(_flush_stdout)
            os.dup2(2, 1)
        undo.enter_context(contextlib.redirect_stdout(_stream_to_stderr()))
        yield


def _stream_to_stderr() -> TextIO:
    """The program gets a stream of its own, since it may wrap `sys.stdout` anew, or close it."""
    if sys.stderr is None or sys.stderr is not sys.__stderr__:
        return sys.stderr
    return open(2, "w", buffering=1, errors="backslashreplace", closefd=False)


def _flush_stdout() -> None:
    if sys.__stdout__ is not None:
        with contextlib.suppress(OSError, ValueError):
            sys.__stdout__.flush()


def load_target(target: str) -> Program:
    """Import `package.module:name` or `file.py:name`, and return the program that it declares."""
    where, _, name = target.rpartition(":")
    if not (where and name):
        raise CommandError(f"{target} is not a TARGET; write package.module:name or file.py:name")
    try:
        with prints_to_stderr(), _keeping_the_folder():
            module = _import(where)
    except SystemExit:
        raise CommandError(
            f'{where} exits when it is imported; call parse() under if __name__ == "__main__"'
        ) from None
    except Exception as error:
        raise CommandError(f"cannot import {where}: {failure(error, str(error))}") from None
    flags = getattr(module, name, None)
    if not isinstance(flags, (FlagSet, Resource)):
        found = [
            key for key, value in vars(module).items() if isinstance(value, (FlagSet, Resource))
        ]
        hint = f"; did you mean {listing(found)}?" if found else ""
        raise CommandError(f"{where} has no FlagSet or Resource called {name}{hint}")
    return flags._program


@contextlib.contextmanager
def _keeping_the_folder() -> Iterator[None]:
    """A module may call `os.chdir`. The command's own paths must still mean what was typed."""
    folder = os.getcwd()
    try:
        yield
    finally:
        os.chdir(folder)


def _import(where: str) -> ModuleType:
    if not where.endswith(".py"):
        sys.path.insert(0, os.getcwd())
        return importlib.import_module(where)
    folder, file = os.path.split(os.path.abspath(where))
    sys.path.insert(0, folder)  # Python does the same when it runs the file.
    # Annotations and docstrings are found through sys.modules. Use a name that no module has.
    name = f"_flagkit_target_{file.removesuffix('.py')}"
    spec = importlib.util.spec_from_file_location(name, os.path.join(folder, file))
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
