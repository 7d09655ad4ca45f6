"""Finds the FlagSet that the command line names."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import os
import sys
from types import ModuleType

from flagkit.base.text import listing
from flagkit.flagset import FlagSet
from flagkit.model.fields import Program


class CommandError(Exception):
    """The command cannot do its job. It says so in one line, and exits 2."""


def load_target(target: str) -> Program:
    where, _, name = target.rpartition(":")
    if not (where and name):
        raise CommandError(f"{target} is not a TARGET; write package.module:name or file.py:name")
    # A program that prints as it is imported must not spoil the docs on standard output.
    try:
        with contextlib.redirect_stdout(sys.stderr):
            module = _import(where)
    except SystemExit:
        raise CommandError(
            f'{where} exits when it is imported; call parse() under if __name__ == "__main__"'
        ) from None
    except Exception as error:
        raise CommandError(f"cannot import {where}: {type(error).__name__}: {error}") from None
    flags = getattr(module, name, None)
    if not isinstance(flags, FlagSet):
        found = [key for key, value in vars(module).items() if isinstance(value, FlagSet)]
        hint = f"; did you mean {listing(found)}?" if found else ""
        raise CommandError(f"{where} has no FlagSet called {name}{hint}")
    return flags._model


def _import(where: str) -> ModuleType:
    if not where.endswith(".py"):
        sys.path.insert(0, os.getcwd())
        return importlib.import_module(where)
    folder, file = os.path.split(os.path.abspath(where))
    sys.path.insert(0, folder)  # as when the file is run
    # Annotations and docstrings are found through sys.modules, where nothing may be displaced.
    name = f"_flagkit_target_{file.removesuffix('.py')}"
    spec = importlib.util.spec_from_file_location(name, os.path.join(folder, file))
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
