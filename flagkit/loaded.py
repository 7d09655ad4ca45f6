"""The result of one load."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from flagkit.base.location import LoadContext
from flagkit.base.problems import Origin, Problem
from flagkit.load import load_program, origins_of
from flagkit.model import Program
from flagkit.sources.argv import CommandLine

if TYPE_CHECKING:
    from argparse import Namespace

    from flagkit.render.dump import Dump
    from flagkit.watch import Change, Watcher

T = TypeVar("T")


class Loaded(Generic[T]):
    """A configuration, and how it came about. `FlagSet.load` and its kin return one.

    Attributes:
        config: The instance of the program's class.
        warnings: What the operator should change, though the load went through.
        positionals: The arguments that are not flags, if the FlagSet allows them.
    """

    config: T
    warnings: list[Problem]
    positionals: list[str]

    def __init__(
        self,
        program: Program,
        line: CommandLine,
        context: LoadContext,
        namespace: Namespace | None = None,
    ) -> None:
        self.config, self._winners = load_program(program, line, context)
        self.warnings = context.report.finish()
        self.positionals = list(line.positionals)
        self._origins: dict[str, Origin] | None = None
        self._program = program
        self._line = line
        self._context = context
        self._namespace = namespace

    @property
    def origins(self) -> dict[str, Origin]:
        """Where each setting's value came from, by the setting's path."""
        if self._origins is None:
            settings = self._program.settings_with(self._line.commands)
            self._origins = origins_of(settings, self._winners)
        return self._origins

    @property
    def namespace(self) -> Namespace:
        """The host's own values, if a host's argparse parser took part."""
        import argparse

        return self._namespace or argparse.Namespace()

    def __repr__(self) -> str:
        # The `repr` of the author's class may show a secret, so no value is here.
        return f"<Loaded {type(self.config).__name__}>"

    def dump(self, format: Literal["table", "toml", "yaml", "json"] = "table") -> str:
        """Return the text of `--print-config`.

        The table is for people. The other formats are config files that load back, and leave out
        what is private. Raises ConfigError if the format cannot hold a value.
        """
        return self._dump().render(format)[0]

    def explain(self) -> dict[str, dict[str, str]]:
        """Return each setting's "value" and "origin" by its path, as the table shows them.

        What is private is masked, so the result is fit for a log or a status page.
        """
        return self._dump().explain()

    def _dump(self) -> Dump:
        from flagkit.render.dump import Dump

        return Dump(self._program, self.config, self.origins, self._context)

    def watch(
        self,
        on_change: Callable[[Change[Loaded[T]]], object],
        *,
        on_error: Callable[[BaseException], object] | None = None,
        interval: float = 2.0,
    ) -> Watcher[Loaded[T]]:
        """Follow the files and the providers on a thread, until the watcher is stopped.

        Args:
            on_change: Called with each `Change`, on the watcher's thread.
            on_error: Called when a reload fails or `on_change` raises. By default, that is logged.
            interval: The seconds between two looks at them.
        """
        from flagkit.watch import Watcher

        def load(context: LoadContext) -> Loaded[T]:
            return Loaded(self._program, self._line, context, self._namespace)

        return Watcher(self, self._context, self._program, load, on_change, on_error, interval)
