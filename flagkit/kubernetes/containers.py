"""Tells which containers run the program. Where the manifests do not say, it asks."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Sequence

from flagkit.base.text import shorten
from flagkit.kubernetes.command import start_of
from flagkit.kubernetes.documents import CannotCheck
from flagkit.kubernetes.manifests import Container, Workload
from flagkit.model import Program, fold_flag
from flagkit.sources.argv import is_value

_MOST_OFFERED = 50


class Question(CannotCheck):
    """The user has to say which containers. Each of `options` is a line with one answer."""

    def __init__(self, message: str, options: list[str]) -> None:
        super().__init__(message)
        self.options = options


class Chooser:
    """`names` are those by which a command may call the program."""

    def __init__(self, program: Program, names: set[str], containers: list[Container]) -> None:
        self.program = program
        self.names = names
        self.containers = containers
        self._namesakes = Counter(container.name for container in containers)
        self._starts = {
            c: start_of(_words(c, "command"), _words(c, "args"), names) for c in containers
        }

    def choose(self, workloads: Sequence[str], names: Sequence[str]) -> list[Container]:
        """`workloads` and `names` are what `--workload` and `--container` gave."""
        if not self.containers:
            raise CannotCheck("the manifests hold no container")
        if not (workloads or names):
            return self._recognise(self.containers)

        fitting = self.containers
        for wanted in workloads:
            if not any(_is_called(container.workload, wanted) for container in fitting):
                raise self._question(f"no workload is called {shorten(wanted)}.", fitting)
        if workloads:
            fitting = [c for c in fitting if any(_is_called(c.workload, w) for w in workloads)]
        for wanted in names:
            if not any(container.name == wanted for container in fitting):
                where = " in that workload" * bool(workloads)
                raise self._question(f"no container{where} is called {shorten(wanted)}.", fitting)
        if names:
            return [container for container in fitting if container.name in names]

        pods: dict[Workload, list[Container]] = {}
        for container in fitting:
            pods.setdefault(container.workload, []).append(container)
        return [c for pod in pods.values() for c in self._recognise(pod, is_named=True)]

    def _recognise(self, containers: list[Container], is_named: bool = False) -> list[Container]:
        """The first step that matches anything ends the search."""
        main = [c for c in containers if not c.is_init and (is_named or not c.workload.is_test)]
        prog = self.program.options.prog
        taken = [
            c
            for c in main
            if _same_name(c.name, prog) or not self.names.isdisjoint(self._starts[c].programs)
        ]
        if not taken:
            named = [c for c in main if _same_name(_image_name(c), prog)]
            taken = named if len({self._starts[c] for c in named}) == 1 else []
        if not taken and len({self._identity(c) for c in main}) == 1:
            taken = main
        if not taken:
            raise self._question(f"which container runs {prog}?", containers)
        identities = {self._identity(c) for c in taken}
        return [c for c in containers if self._identity(c) in identities]

    def _identity(self, container: Container) -> object:
        # Containers with no image cannot be said to share one.
        return container.spec["image"].text or container.name, self._starts[container]

    def looks_like_ours(self, container: Container, images: set[str]) -> bool:
        """Say whether it has the program's image, and passes flags that are all the program's."""
        is_named = _same_name(_image_name(container), self.program.options.prog)
        tables = list(self.program.flags.walk())
        words = (word for word in self._starts[container].argv if not is_value(word))
        flags = [fold_flag(word.partition("=")[0]) for word in words if word != "--"]
        return bool(flags and (is_named or container.spec["image"].text in images)) and all(
            any(flag in t.bindings or "-" + flag in t.bindings for t in tables) for flag in flags
        )

    def option_for(self, container: Container) -> str:
        """Return the options that choose this container alone."""
        option = f"--container {shorten(container.name, 300)}"
        is_unique = self._namesakes[container.name] == 1
        return option if is_unique else f"--workload {container.workload} {option}"

    def _question(self, message: str, containers: list[Container]) -> Question:
        in_order = sorted(containers, key=lambda c: c.is_init or c.workload.is_test)
        options = {self.option_for(container): container.workload for container in in_order}
        lines = [
            option if str(workload) in option else f"{option}  # in {workload}"
            for option, workload in list(options.items())[:_MOST_OFFERED]
        ]
        if len(options) > len(lines):
            lines.append(f"and {len(options) - len(lines)} more")
        return Question(f"{message} Pass one or more of:", lines)


def _words(container: Container, key: str) -> list[str]:
    return [part.text for part in container.spec[key]]


def _is_called(workload: Workload, wanted: str) -> bool:
    kind, _, name = wanted.rpartition("/")
    return name == workload.name and kind.lower() in ("", workload.kind.lower())


def _same_name(name: str, prog: str) -> bool:
    """The name of a container or an image is in lower case, with dashes."""
    return fold_flag(name).lower() == fold_flag(prog).lower()


def _image_name(container: Container) -> str:
    return posixpath.basename(container.spec["image"].text.partition("@")[0]).partition(":")[0]
