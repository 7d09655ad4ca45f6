"""Lets the child process see the calls that the old program makes to its libraries."""

from __future__ import annotations

import functools
import importlib.util
import inspect
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_originals: list[tuple[Any, str, Any]] = []  # Each observed function, after its owner and its name.


def before_call(owner: Any, name: str, observe: Callable[..., None]) -> None:
    """Call `observe` with the arguments of each call to a function or a method, before it runs."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def observed(*args: Any, **kwargs: Any) -> Any:
        observe(*args, **kwargs)
        return original(*args, **kwargs)

    # A built-in function does not become a method when a class holds it, so nor may its stand-in.
    is_built_in = isinstance(owner, ModuleType) and not inspect.isfunction(original)
    setattr(owner, name, staticmethod(observed) if is_built_in else observed)
    _originals.append((owner, name, original))


def after_call(owner: Any, name: str, observe: Callable[[Any], None]) -> None:
    """Call `observe` with the result of each call to a method."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def observed(*args: Any, **kwargs: Any) -> Any:
        result = original(*args, **kwargs)
        observe(result)
        return result

    setattr(owner, name, observed)
    _originals.append((owner, name, original))


def stop_observing() -> None:
    while _originals:
        setattr(*_originals.pop())


def after_import(name: str, prepare: Callable[[ModuleType], None]) -> None:
    """Call `prepare` with a module as soon as the program has imported it, if it ever does."""
    if name in sys.modules:
        prepare(sys.modules[name])
    else:
        sys.meta_path.insert(0, _Finder(name, prepare))


class _Finder:
    """Lets Python's other finders find one module, and adds a step to its loader."""

    def __init__(self, name: str, prepare: Callable[[ModuleType], None]) -> None:
        self._name = name
        self._prepare = prepare
        self._is_searching = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != self._name or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_searching = False
        if spec is None or spec.loader is None:
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_prepare(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name:  # One loader serves all the modules of a zip file.
                self._prepare(module)

        loader.exec_module = execute_and_prepare
        return spec
