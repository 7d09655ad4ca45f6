"""Records the variables that the old program reads, and the options that it declares."""

from __future__ import annotations

import argparse
import dis
import functools
import os
import re
import sys
from collections.abc import Iterable
from types import FrameType, ModuleType
from typing import Any

import attrs

from flagkit.tools.adopt.hooks import after_call, after_import, before_call
from flagkit.tools.adopt.machine import CHANGING_FUNCTIONS, remember
from flagkit.tools.adopt.own_code import OwnCode, callers, is_standard_library, package_of
from flagkit.tools.adopt.statements import Statement, source_file

# A required variable that is not set gets a number from here on, so that the program can go on to
# the next. A number is text, an int and a float. These are long enough to be found in a default.
_FIRST_STAND_IN = 730_001

# The name of a read that takes all the variables at once, as `dict(os.environ)` does.
EVERY_VARIABLE = "os.environ"


@attrs.frozen
class Place:
    """A line, in one run of a function or of a module."""

    frame: FrameType
    line: int

    @property
    def file(self) -> str:
        return self.frame.f_code.co_filename

    @property
    def statement(self) -> Statement | None:
        return source_file(self.file).by_line.get(self.line)


@attrs.frozen
class Read:
    """One question to `os.environ`, or one call to a function whose result changes.

    Attributes:
        name: A variable, EVERY_VARIABLE, or a call such as `os.getpid()`.
        places: The program's own lines that led to it, with the nearest first.
        is_direct: The program asked for one variable by itself, and not through another package.
    """

    name: str
    default: Any
    is_required: bool
    places: list[Place]
    is_direct: bool


def is_call(name: str) -> bool:
    """Say whether the name of a read is that of a function, and not of a variable."""
    return name.endswith("()")


@attrs.frozen
class Declaration:
    """One call that declares an option or sets its default. `names` are flags or attributes."""

    names: list[str]
    places: list[Place]


@attrs.define
class Watcher:
    """`events` are in the order in which they happened.

    `files_of_settings` has the variables of each dotenv file that pydantic-settings has read.
    """

    own: OwnCode
    events: list[Read | Declaration] = attrs.Factory(list)
    files_of_settings: list[dict[str, str | None]] = attrs.Factory(list)

    def start(self) -> None:
        environ = type(os.environ)
        before_call(environ, "get", self._on_get)
        before_call(environ, "__contains__", self._on_get)
        before_call(environ, "__getitem__", self._on_subscript)
        for method in ("copy", "items", "keys", "__iter__"):
            before_call(environ, method, self._on_copy)
        before_call(os.path, "expandvars", self._on_expansion)
        after_import("dotenv.main", self._watch_dotenv)
        for module in CHANGING_FUNCTIONS:
            after_import(module, self._watch_functions)
        before_call(argparse._ActionsContainer, "add_argument", self._on_option)
        before_call(argparse._ActionsContainer, "set_defaults", self._on_defaults)
        after_import("click.decorators", self._watch_click)

    def direct_reads(self) -> list[Read]:
        return [event for event in self.events if isinstance(event, Read) and event.is_direct]

    # Variables

    def _on_get(self, environ: object, key: object, default: Any = None) -> None:
        caller = _caller()
        if caller.f_code is os.getenv.__code__ and caller.f_back:
            caller = caller.f_back
        if environ is os.environ and isinstance(key, str) and not is_standard_library(caller):
            self._add_read(key, default, False, caller)

    def _on_subscript(self, environ: object, key: object) -> None:
        caller = _caller()
        if environ is not os.environ or not isinstance(key, str) or is_standard_library(caller):
            return
        # `dict(os.environ)` comes here too, for every variable, and asks for none by its name.
        instruction = dis.opname[caller.f_code.co_code[caller.f_lasti]]
        if not instruction.startswith("BINARY_"):
            return
        statements = [place.statement for place in self._places(caller)]
        is_caught = any(statement and statement.catches_key_error for statement in statements)
        was_asked_for = any(read.name == key for read in self.direct_reads())
        is_set = key in os.environ.copy()
        is_required = self.own.has(caller) and not is_caught and not (was_asked_for and is_set)
        self._add_read(key, None, is_required, caller)
        if is_required and not is_set:
            os.environ[key] = str(_FIRST_STAND_IN + len(self.events))

    def _on_copy(self, environ: object) -> None:
        if environ is os.environ:
            self._add_unnamed_read(EVERY_VARIABLE, _caller())

    def _on_expansion(self, path: Any) -> None:
        for name in re.findall(r"\$\{?(\w+)", os.fsdecode(path)):
            self._add_read(name, None, False, _caller())

    def _watch_dotenv(self, main: ModuleType) -> None:
        after_call(main.DotEnv, "dict", self._on_dotenv)

    def _on_dotenv(self, variables: dict[str, str | None]) -> None:
        if any(package_of(frame) == "pydantic_settings" for frame in callers(_caller())):
            self.files_of_settings.append(variables)
        else:
            remember(variables)

    def _add_read(self, name: str, default: Any, is_required: bool, caller: FrameType) -> None:
        places = self._places(caller)
        if places:
            self.events.append(Read(name, default, is_required, places, self.own.has(caller)))

    # Functions whose result changes

    def _watch_functions(self, module: ModuleType) -> None:
        for name in CHANGING_FUNCTIONS[module.__name__].split():
            if hasattr(module, name):
                call = f"{module.__name__}.{name}()"
                before_call(module, name, functools.partial(self._on_call, call))

    def _on_call(self, call: str, /, *args: object, **kwargs: object) -> None:
        self._add_unnamed_read(call, _caller())

    def _add_unnamed_read(self, name: str, caller: FrameType) -> None:
        """Record a read that names no variable. Other packages make these for their own ends."""
        if self.own.has(caller):
            read = Read(name, None, False, self._places(caller), False)
            if self.events[-1:] != [read]:  # A loop that waits may ask the time very often.
                self.events.append(read)

    # Options

    def _watch_click(self, decorators: ModuleType) -> None:
        before_call(decorators, "option", self._on_option)
        before_call(decorators.Option, "__init__", self._on_click_option)

    def _on_option(self, /, *args: object, **options: object) -> None:
        self._add_declaration(_flags_in(args), _caller())

    def _on_click_option(
        self, option: object, /, param_decls: Any = (), *_: Any, **__: Any
    ) -> None:
        # `click.option` makes its Option later, when other decorators have been evaluated too.
        if package_of(_caller()) != "click":
            self._add_declaration(_flags_in(param_decls or ()), _caller())

    def _on_defaults(self, parser: object, /, **defaults: object) -> None:
        self._add_declaration(list(defaults), _caller())

    def _add_declaration(self, names: list[str], caller: FrameType) -> None:
        if self.events:  # Until a variable has been read, no option can depend on one.
            self.events.append(Declaration(names, self._places(caller)))

    def _places(self, caller: FrameType) -> list[Place]:
        return [Place(frame, frame.f_lineno) for frame in self.own.frames_behind(caller)]


def _caller() -> FrameType:
    """Return the frame that made the observed call. It is behind the observer and its wrapper."""
    return sys._getframe(3)


def _flags_in(arguments: Iterable[object]) -> list[str]:
    """click writes a pair of flags as `--loud/--quiet`."""
    texts = [argument for argument in arguments if isinstance(argument, str)]
    return [flag.strip() for text in texts for flag in text.split("/")]
