"""One load, from the sources to its result."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from flagkit.base.disk import Disk
from flagkit.base.location import LoadContext, Location
from flagkit.base.problems import Origin, Problem
from flagkit.load.build import build
from flagkit.load.precedence import resolve
from flagkit.model.fields import Program, Section
from flagkit.sources.argv import FlagUse, flag_source
from flagkit.sources.env import env_source
from flagkit.sources.files import file_sources

if TYPE_CHECKING:
    from argparse import Namespace

    from flagkit.watch import Change, Watcher

T = TypeVar("T")

_DEFAULT = Origin("default")


class Inputs:
    """All that a load starts from, but for the files. A reload starts from the same."""

    def __init__(
        self,
        model: Program,
        uses: Sequence[FlagUse],
        env: Mapping[str, str],
        positionals: Sequence[str] = (),
        namespace: Namespace | None = None,
    ) -> None:
        self.model = model
        self.uses = uses
        self.env = dict(env)
        self.positionals = positionals
        self.namespace = namespace

    def load(self, run: LoadContext) -> Loaded[Any]:
        model = self.model
        flags = flag_source(self.uses, run)
        variables = env_source(model, self.env, run)
        files = file_sources(model, flags, variables, run)
        chosen = resolve([*files, variables, flags])
        config = build(model.root, model.defaults, chosen, Location(run))
        warnings = run.finish()
        origins = dict.fromkeys((setting.path for setting in model.settings), _DEFAULT)
        for field, choice in chosen.items():
            # A section's null is the origin of each of its settings that nothing set later.
            for setting in field.settings() if isinstance(field, Section) else [field]:
                if setting is field or setting not in chosen:
                    origins[setting.path] = choice.place.origin
        return Loaded(config, origins, warnings, self, run.files, run.disk)


class Loaded(Generic[T]):
    """A configuration, and how it came about.

    Attributes:
        config: The instance of the program's class.
        origins: Where each setting's value came from, by the setting's path.
        warnings: What the operator should change, though the load went through.
        positionals: The arguments that are not flags, if the FlagSet allows them.
        namespace: The host's own values, if a host's parser took part.
    """

    def __init__(
        self,
        config: T,
        origins: dict[str, Origin],
        warnings: list[Problem],
        inputs: Inputs,
        files: dict[str, bool],
        disk: Disk,
    ) -> None:
        self.config = config
        self.origins = origins
        self.warnings = warnings
        self.positionals = list(inputs.positionals)
        self._inputs = inputs
        self._files = files
        self._disk = disk

    @property
    def namespace(self) -> Namespace:
        import argparse

        return self._inputs.namespace or argparse.Namespace()

    def __repr__(self) -> str:
        return f"Loaded({self.config!r})"

    def dump(self, format: Literal["table", "toml", "yaml", "json"] = "table") -> str:
        """The text of `--print-config`. Raises ConfigError if the format cannot hold a value."""
        from flagkit.render import dump

        if format == "table":
            return dump.table(self._inputs.model, self.config, self.origins, self._files)
        return dump.loadable(self._inputs.model, self.config, format)

    def watch(
        self,
        on_change: Callable[[Change[Loaded[T]]], object],
        *,
        on_error: Callable[[BaseException], object] | None = None,
        interval: float = 2.0,
    ) -> Watcher[Loaded[T]]:
        """Follow the config and secret files on a thread, until the watcher is stopped."""
        from flagkit.watch import Watcher

        inputs = self._inputs
        return Watcher(self, self._disk, inputs.model, inputs.load, on_change, on_error, interval)
