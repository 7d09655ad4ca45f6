"""Follows the config and secret files, and loads afresh when they change."""

from __future__ import annotations

import inspect
import logging
import threading
from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar

import attrs

from flagkit.base.disk import Content, Disk
from flagkit.base.location import LoadContext, Location
from flagkit.base.problems import ConfigError, Problem
from flagkit.kinds.kind import FOR_PEOPLE, kinds_within
from flagkit.model.fields import Program, Setting

log = logging.getLogger("flagkit")

_LONGEST_SETTLING = 1.0
_GRACE = 0.25  # the least time that a writer gets to finish before its file is called broken


class _Result(Protocol):
    @property
    def config(self) -> Any: ...
    @property
    def warnings(self) -> list[Problem]: ...


L = TypeVar("L", bound=_Result)


@attrs.frozen
class Change(Generic[L]):
    """The `Loaded` before and after a reload, and the paths of the settings that differ."""

    old: L
    new: L
    changed: list[str]


class Watcher(Generic[L]):
    """`current` is the last good load. Read it once for values that belong together."""

    def __init__(
        self,
        current: L,
        disk: Disk,
        model: Program,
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
        self._good = self._tried = disk  # what the last good load saw, and the last of any kind
        self._model = model
        self._load = load
        self._on_change = on_change
        self._on_error = on_error or _log_error
        self._interval = interval
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._poll, name="flagkit-watch", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """No callback starts after this. One that is running gets a second to end."""
        self._stopping.set()
        if threading.current_thread() is not self._thread:
            self._thread.join(1.0)

    def __enter__(self) -> Watcher[L]:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.stop()

    def _poll(self) -> None:
        while not self._stopping.wait(self._interval):
            if _has_changed(self._tried):
                self._guarded(self._reload)

    def _reload(self) -> None:
        """Load first, then see that nothing moved: so all the files are of one moment."""
        run = LoadContext(self._tried.afresh())
        result: L | Exception
        try:
            result = self._load(run)
            self._refuse_truncated(run)
        except Exception as error:
            result = error
        settling = min(self._interval, _LONGEST_SETTLING)
        if isinstance(result, Exception):
            settling = max(settling, _GRACE)
        if self._stopping.wait(settling) or _has_changed(run.disk):
            return
        self._tried = run.disk
        if isinstance(result, Exception):
            raise result
        old, self.current, self._good = self.current, result, run.disk
        for warning in result.warnings:
            if warning not in old.warnings:
                log.warning("%s: %s", self._model.prog, warning)
        changed = [s.path for s in self._model.settings if _differs(s, old.config, result.config)]
        if changed and not self._stopping.is_set():
            self._on_change(Change(old, result, changed))

    def _refuse_truncated(self, run: LoadContext) -> None:
        """An empty file is valid, but one that has just become empty is a write in progress."""
        for path, content in run.disk.seen.items():
            before = self._good.seen.get(path)
            if content == b"" and isinstance(before, bytes) and before:
                place = Location(run, "file", path if path in run.files else "of a secret")
                place.fail("was cut to zero bytes; to set nothing, leave a comment in it")
        run.finish()

    def _guarded(self, action: Callable[[], None]) -> None:
        try:
            action()
        except (Exception, SystemExit) as error:
            try:
                self._on_error(error)
            except (Exception, SystemExit):
                log.exception("on_error failed")


def _log_error(error: BaseException) -> None:
    if isinstance(error, ConfigError):
        log.error("keeping the last good settings: %s", error)
    else:
        log.error("a reload failed", exc_info=error)


def _has_changed(disk: Disk) -> bool:
    now = disk.afresh()
    return any(_comparable(now.read(path)) != _comparable(was) for path, was in disk.seen.items())


def _comparable(content: Content) -> object:
    return content.errno if isinstance(content, OSError) else content


def _differs(setting: Setting, old: Any, new: Any) -> bool:
    before, after = setting.value_in(old), setting.value_in(new)
    if before == after:
        return False
    # A class with `parse` need not define equality, and is then judged by its text.
    by_text = not setting.has_secret and before is not None and after is not None
    kinds = kinds_within(setting.kind)
    if by_text and any(getattr(kind, "cls", int).__eq__ is object.__eq__ for kind in kinds):
        return bool(setting.kind.write(before, FOR_PEOPLE) != setting.kind.write(after, FOR_PEOPLE))
    return True
