"""Follows the config files, secret files and providers, and loads again when they change."""

from __future__ import annotations

import codecs
import inspect
import logging
import os
import threading
import weakref
from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar

import attrs

from flagkit.base.disk import Content, Disk
from flagkit.base.location import LoadContext, Location
from flagkit.base.problems import ConfigError, Origin, Problem
from flagkit.model import Program
from flagkit.model.fields import Field, Setting
from flagkit.model.sameness import same
from flagkit.sources.providers import Answer, ask

log = logging.getLogger("flagkit")

# A change counts once the files have stayed the same for one interval, but at most this long.
_LONGEST_WAIT = 1.0
_SHORTEST_WAIT_IF_BROKEN = 0.25  # A writer gets this long to finish a file that does not load.


class _Result(Protocol):
    """What a watcher needs of a `Loaded`. That class imports this module, and not the reverse."""

    @property
    def config(self) -> Any: ...
    @property
    def warnings(self) -> list[Problem]: ...
    @property
    def origins(self) -> dict[str, Origin]: ...


L = TypeVar("L", bound=_Result)


@attrs.frozen
class Change(Generic[L]):
    """What `on_change` gets after a reload.

    Attributes:
        old: The `Loaded` before the reload.
        new: The `Loaded` after it.
        changed: The paths of the settings that differ.
    """

    old: L
    new: L
    changed: list[str]


class Watcher(Generic[L]):
    """Follows files on a thread. `Loaded.watch` makes one. It is also a context manager.

    Attributes:
        current: The last good load. Read it once, to get values that belong together.
    """

    def __init__(
        self,
        current: L,
        context: LoadContext,
        program: Program,
        load: Callable[[LoadContext], L],
        on_change: Callable[[Change[L]], object],
        on_error: Callable[[BaseException], object] | None,
        interval: float,
    ) -> None:
        if not 0 < interval <= threading.TIMEOUT_MAX:
            raise ValueError("interval is a number of seconds above zero")
        if inspect.iscoroutinefunction(on_change) or inspect.iscoroutinefunction(on_error):
            raise TypeError("callbacks run on a thread; use loop.call_soon_threadsafe in one")
        self.current: L = current
        self._good_context = context
        self._last_seen = _disk_of(context)  # The last load saw this, good or bad.
        self._last_answers = context.answers
        self._program = program
        self._load = load
        self._on_change = on_change
        self._on_error = _log_error if on_error is None else on_error
        self._interval = interval
        self._is_in_child = False
        self._start()
        _running.add(self)

    def stop(self) -> None:
        """Stop watching. No callback starts after this, and one that is running gets a second."""
        _running.discard(self)
        self._stopping.set()
        if threading.current_thread() is not self._thread:
            self._thread.join(1.0)

    def __enter__(self) -> Watcher[L]:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.stop()

    def _start(self) -> None:
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._poll, name="flagkit-watch", daemon=True)
        self._thread.start()

    def _poll(self) -> None:
        while not self._stopping.wait(self._interval):
            # Catch everything. asyncio.CancelledError and SystemExit would end the thread silently.
            try:
                providers = self._program.options.providers
                answers = {name: ask(read) for name, read in providers.items()}
                if answers != self._last_answers or _has_changed(self._last_seen):
                    self._reload(answers)
            except BaseException as error:
                self._report_error(error)

    def _report_error(self, error: BaseException) -> None:
        if self._is_in_child:
            return
        try:
            self._on_error(error)
        except BaseException:
            log.exception("on_error failed")

    def _reload(self, answers: dict[str, Answer]) -> None:
        """Load first, and then check that no file has changed. So all are from one moment.

        A provider's answer is never half written, so no provider is called a second time.
        """
        disk = self._last_seen.for_reload()
        context = LoadContext(disk, self._good_context.env, earlier=self._good_context)
        context.answers = answers
        result: L | Exception
        try:
            result = self._load(context)
            self._refuse_emptied_files(context)
        except Exception as error:
            result = error
        wait = min(self._interval, _LONGEST_WAIT)
        if isinstance(result, Exception):
            wait = max(wait, _SHORTEST_WAIT_IF_BROKEN)
        if self._stopping.wait(wait) or _has_changed(disk):
            return
        self._last_seen = disk
        self._last_answers = answers
        if isinstance(result, Exception):
            raise result

        old = self.current
        self.current = result
        self._good_context = context
        self._keep_unused_factory_results(context)
        if not self._is_in_child:
            self._report_change(old, result)

    def _report_change(self, old: L, new: L) -> None:
        for warning in new.warnings:
            if warning not in old.warnings:
                log.warning("%s: %s", self._program.options.prog, warning)
        changed = [
            setting.path
            for setting in self._program.settings
            if setting.path in new.origins and _differs(setting, old.config, new.config)
        ]
        if changed and not self._stopping.is_set():
            self._on_change(Change(old, new, changed))

    def _keep_unused_factory_results(self, context: LoadContext) -> None:
        """Remember the defaults that factories made for earlier loads.

        So a setting that is set, and later unset, gets the same default as before. Paths with an
        index are dropped, because another item may have that index by then.
        """
        for path, result in context.made.earlier_factory_results.items():
            if "[" not in path:
                context.made.factory_results.setdefault(path, result)

    def _refuse_emptied_files(self, context: LoadContext) -> None:
        """An empty file is valid, but one that has just become empty is a write in progress."""
        for path, content in _disk_of(context).seen.items():
            before = _disk_of(self._good_context).seen.get(path)
            was_cut = _is_empty(content) and isinstance(before, bytes) and not _is_empty(before)
            # In a folder of keys, a blank file is how a chart leaves a setting unset.
            is_key_file = (
                path not in context.files.read and os.path.dirname(path) in context.files.read
            )
            if was_cut and not is_key_file:
                # The path of a secret's file is never shown.
                name = path if path in context.files.read else "of a secret"
                what = "blank lines" if content else "zero bytes"
                message = f"was cut to {what}; to set nothing, leave a comment in it"
                Location(context, "file", name).fail(message)
        context.report.finish()


_running: weakref.WeakSet[Watcher[Any]] = weakref.WeakSet()


def _restart_in_child() -> None:
    """A forked process has none of its parent's threads. Callbacks stay with the parent."""
    for watcher in list(_running):
        watcher._is_in_child = True
        watcher._start()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restart_in_child)


def _log_error(error: BaseException) -> None:
    if isinstance(error, ConfigError):
        log.error("keeping the last good settings: %s", error)
    else:
        log.error("a reload failed", exc_info=error)


def _disk_of(context: LoadContext) -> Disk:
    assert context.disk
    return context.disk


def _is_empty(content: Content) -> bool:
    return isinstance(content, bytes) and not content.removeprefix(codecs.BOM_UTF8).strip()


def _has_changed(disk: Disk) -> bool:
    now = disk.for_reload()
    if any(now.exists(path) != was for path, was in disk.found.items()):
        return True
    return any(_comparable(now.read(path)) != _comparable(was) for path, was in disk.seen.items())


def _comparable(content: Content) -> object:
    """Two exceptions are never equal, so a failed read is compared by its error number."""
    return content.errno if isinstance(content, OSError) else content


def _differs(setting: Setting, old: Any, new: Any) -> bool:
    section = setting.parent
    if isinstance(section, Field):
        was_off = section.value_in(old) is None
        is_off = section.value_in(new) is None
        if was_off != is_off:
            return True
    before, after = setting.value_in(old), setting.value_in(new)
    if {type(before), type(after)} == {int, float}:  # A float's default may be written as an int.
        return bool(before != after)
    return not same(before, after)
