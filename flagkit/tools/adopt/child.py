"""The child process. It runs the old program until it has the parser, and describes that.

Every way out leads through `_answer`, which ends the process at once. So nothing after the parse
runs: no `finally`, no `atexit` handler, and no thread.
"""

from __future__ import annotations

import argparse
import asyncio
import functools
import inspect
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import attrs

from flagkit.base.text import listing
from flagkit.describe.info import ProgramInfo
from flagkit.describe.quoting import record_quotes
from flagkit.describe.snapshot import plain
from flagkit.flagset import FlagSet
from flagkit.resources.resource import Resource
from flagkit.tools.adopt import from_variables, machine, presets
from flagkit.tools.adopt.building import add_difference, add_notice
from flagkit.tools.adopt.hooks import after_import, before_call, stop_observing
from flagkit.tools.adopt.locating import Module, locate, split_target
from flagkit.tools.adopt.own_code import OwnCode, callers
from flagkit.tools.adopt.readers import READERS, reader_for
from flagkit.tools.adopt.tracing import add_variables
from flagkit.tools.adopt.watching import Watcher
from flagkit.tools.target import failure

_MISSING = object()


def main(target: str, prog: str, answer_file: str) -> NoReturn:
    where, name = split_target(target)
    module = locate(where) or Module(where, None, os.getcwd())
    watcher = Watcher(OwnCode(module.package, module.own_folders()))
    _Search(where, name, module, prog or None, Path(answer_file), watcher).run()


@attrs.define
class _Search:
    """The search for what `where:name` stands for. `name` is empty for a whole module."""

    where: str
    name: str
    module: Module
    prog: str | None
    answer_file: Path
    watcher: Watcher
    is_imported: bool = False
    # The keywords with which the program has called each settings class.
    keywords: dict[type, list[str]] = attrs.Factory(dict)

    def run(self) -> NoReturn:
        sys.argv = [self.prog or self.module.program_name]
        self._stop_at_any_parse()
        self.watcher.start()
        module = self._attempt(self.module.load, f"cannot import {self.where}")
        self.is_imported = True
        if not self.name:
            self._read_variables(module)

        thing = self._named_thing()
        if thing is _MISSING:
            if any(isinstance(value, (FlagSet, Resource)) for value in vars(module).values()):
                self._answer({"uses_flagkit": True})
            self._fail(f"{self.where} has nothing called {self.name}{_suggestion(module)}")
        self._read_if_known(thing)
        kinds = [reader.kind for reader in READERS]
        if not _needs_no_argument(thing):
            kinds.append("a function with no required argument")
            self._fail(f"{self.name} is of no known kind; name {listing(kinds)}")
        self._read_if_known(self._attempt(lambda: _call(thing), f"{self.name}() did not parse"))
        self._fail(f"{self.name}() did not parse, and did not return {listing(kinds)}")

    def _attempt(self, run: Callable[[], Any], what: str) -> Any:
        """Run some of the old program's code."""
        try:
            return run()
        except SystemExit:
            self._fail(f"{what}: it exits{self._hint()}")
        except BaseException as error:
            message = machine.scrubbed(str(error)).partition("\n")[0]
            self._fail(f"{what}: {failure(error, message)}{self._hint()}")

    def _hint(self) -> str:
        """The program may have stopped for want of the variable that it asked for last."""
        reads = self.watcher.direct_reads()
        if not reads or reads[-1].default is not None:
            return ""
        return f"; if it needs {reads[-1].name}, pass --import-env {reads[-1].name}=VALUE"

    def _named_thing(self) -> Any:
        """Return what the name stands for so far. Its module may be only partly imported."""
        if not self.name:
            return _MISSING
        try:
            return functools.reduce(getattr, self.name.split("."), sys.modules[self.module.name])
        except Exception:
            return _MISSING

    # The moments at which a program starts to parse

    def _stop_at_any_parse(self) -> None:
        for method in ("parse_args", "parse_intermixed_args"):
            before_call(argparse.ArgumentParser, method, self._on_parse)
        for method in ("parse_known_args", "parse_known_intermixed_args"):
            before_call(argparse.ArgumentParser, method, self._on_partial_parse)
        for module in ("click.core", "typer._click.core"):  # Newer typers have their own click.
            after_import(module, self._stop_click)
        after_import("pydantic_settings", self._stop_pydantic)

    def _stop_click(self, core: ModuleType) -> None:
        # click enters a new context's scope just before it parses, whatever the command's class.
        before_call(core.Context, "scope", self._on_click_parse)

    def _stop_pydantic(self, pydantic_settings: ModuleType) -> None:
        before_call(pydantic_settings.BaseSettings, "__init__", self._on_settings)

    def _on_parse(self, parser: object, /, *args: object, **kwargs: object) -> None:
        self._stop_at(parser, namespace=presets.namespace_in(args, kwargs))

    def _on_partial_parse(self, parser: object, /, *args: object, **kwargs: object) -> None:
        # A subclass's own `parse_args` comes here too, and then refuses what is left over.
        is_for_parse_args = any(
            frame.f_code.co_name == "parse_args" and frame.f_locals.get("self") is parser
            for frame in callers(sys._getframe())
        )
        namespace = presets.namespace_in(args, kwargs)
        self._stop_at(parser, is_partial=not is_for_parse_args, namespace=namespace)

    def _on_click_parse(self, context: Any, /, *args: object, **kwargs: object) -> None:
        """The context has what a call such as `cli(auto_envvar_prefix="APP")` has added."""
        if context.info_name != sys.argv[0]:
            self.prog = self.prog or context.info_name
        self._stop_at(context)

    def _on_settings(self, settings: object, /, *args: object, **kwargs: object) -> None:
        """`settings = Settings()` would fail here, where its required variables are not set."""
        self.keywords.setdefault(type(settings), []).extend(kwargs)
        if self._named_thing() is type(settings):
            self._read_if_known(type(settings))

    def _stop_at(self, parser: object, is_partial: bool = False, namespace: object = None) -> None:
        if self.watcher.own.is_importing_another_package(sys._getframe()):
            return
        named = self._named_thing()
        is_named = named is parser or named is getattr(parser, "command", None)
        if not is_named and not self.is_imported:
            self._read_if_known(named)
        program = self._describe(parser)
        presets.note_namespace(program, namespace)
        if is_partial:
            text = "it left the flags that it did not know to other code, and they are now refused"
            add_difference(program, "breaking", text)
        if self.name and not is_named and not self.is_imported:
            add_notice(program, f"{self.where} parses as it is imported, so that parser was read")
        self._answer_with(program)

    # Answers

    def _read_if_known(self, thing: object) -> None:
        if isinstance(thing, (FlagSet, Resource)):
            self._answer({"uses_flagkit": True})
        for candidate in (thing, type(thing)):  # An instance of a settings class stands for it.
            if reader_for(candidate):
                self._answer_with(self._describe(candidate))

    def _describe(self, thing: object) -> ProgramInfo:
        reader = reader_for(thing)
        if reader is None:
            self._fail(f"{self.where} parses with a {type(thing).__name__}, of no known kind")
        # A reader may try the parser out, and that is not the program's doing.
        stop_observing()
        # A settings class may give a parser its defaults, but its file cannot change its own.
        if not isinstance(thing, type):
            self._remember_files_of_settings()
        program: ProgramInfo = self._attempt(
            lambda: reader.read(thing, self.prog), f"cannot read {reader.kind}"
        )
        add_variables(program, self.watcher, reads_are_settings=False)
        if isinstance(thing, type):
            presets.note_keywords(program, thing, self.keywords.get(thing, []))
        return program

    def _read_variables(self, module: ModuleType) -> NoReturn:
        stop_observing()
        self._remember_files_of_settings()
        reads = [(r.name, r.default, r.is_required) for r in self.watcher.direct_reads()]
        if not reads:
            self._fail(
                f"{self.where} reads no variable as it is imported; "
                f"name its parser or its function, as {self.where}:NAME{_suggestion(module)}"
            )
        program = from_variables.read(reads, self.prog)
        add_variables(program, self.watcher, reads_are_settings=True)
        self._answer_with(program)

    def _remember_files_of_settings(self) -> None:
        for variables in self.watcher.files_of_settings:
            machine.remember(variables)

    def _answer_with(self, program: ProgramInfo) -> NoReturn:
        if not self.prog and program["prog"] in ("cli", "main"):  # click took a function's name.
            program["prog"] = self.module.program_name
        self._answer({"program": plain(record_quotes(program))})

    def _fail(self, message: str) -> NoReturn:
        self._answer({"error": message})

    def _answer(self, answer: dict[str, Any]) -> NoReturn:
        try:
            self.answer_file.write_text(json.dumps(answer))
        finally:
            os._exit(0)


def _needs_no_argument(thing: Any) -> bool:
    if isinstance(thing, type) and not issubclass(thing, argparse.ArgumentParser):
        return False
    try:
        inspect.signature(thing).bind()
    except (TypeError, ValueError):
        return False
    return True


def _call(function: Callable[[], object]) -> object:
    result = function()
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def _suggestion(module: ModuleType) -> str:
    names = [name for name, value in vars(module).items() if name == "main" or reader_for(value)]
    return f"; did you mean {listing(names)}?" if names else ""
