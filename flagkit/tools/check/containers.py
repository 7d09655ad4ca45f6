"""Tells which containers run the program. Where the manifests do not say, it asks."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Sequence

from flagkit.base.text import shorten
from flagkit.model import Program, fold_flag
from flagkit.sources.argv import is_value
from flagkit.tools.check.command import start_of
from flagkit.tools.check.documents import CannotCheck, Part
from flagkit.tools.check.workloads import Container, Workload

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
                where = " in that workload" if workloads else ""
                raise self._question(f"no container{where} is called {shorten(wanted)}.", fitting)
        if names:
            return [container for container in fitting if container.name in names]

        # A document of a custom kind may have several templates, and not all need be ours.
        by_document: dict[Part, list[Container]] = {}
        for container in fitting:
            by_document.setdefault(container.workload.document, []).append(container)
        return [c for group in by_document.values() for c in self._recognise(group, is_named=True)]

    def _recognise(self, containers: list[Container], is_named: bool = False) -> list[Container]:
        """The first step that matches anything ends the search."""
        candidates = [c for c in containers if is_named or not c.workload.is_test]
        main = [c for c in candidates if not c.is_init]
        init = [c for c in candidates if c.is_init]
        taken = self._by_name(main) or self._by_image(main)
        # A main container with the program's image matches, even if the step could not choose.
        if not taken and not any(map(self._has_our_image, main)):
            taken = self._by_name(init) or self._by_image(init)
        if not taken:
            # A custom kind may hold a template that it never runs, or that is another program's.
            taken = self._alone([c for c in candidates if is_named or not c.workload.is_custom])
        if not taken:
            raise self._question(f"which container runs {self.program.options.prog}?", containers)
        # The image's entrypoint and a command that names the program are the same program.
        images = set(map(_image, taken))
        taken += [
            c
            for c in init
            if _image(c) in images and not self.names.isdisjoint(self._starts[c].programs)
        ]
        identities = {self._identity(c) for c in taken}
        return [c for c in containers if self._identity(c) in identities]

    def _by_name(self, containers: list[Container]) -> list[Container]:
        prog = self.program.options.prog
        return [
            c
            for c in containers
            if _same_name(c.name, prog) or not self.names.isdisjoint(self._starts[c].programs)
        ]

    def _by_image(self, containers: list[Container]) -> list[Container]:
        named = list(filter(self._has_our_image, containers))
        return named if len({self._starts[c] for c in named}) == 1 else []

    def _alone(self, containers: list[Container]) -> list[Container]:
        """Return the main containers, if nothing else here could be the program."""
        main = [c for c in containers if not c.is_init]
        has_one_image = len(set(map(_image, containers))) == 1
        return main if has_one_image and len({self._starts[c] for c in main}) == 1 else []

    def _has_our_image(self, container: Container) -> bool:
        return _same_name(_image_name(container), self.program.options.prog)

    def _identity(self, container: Container) -> object:
        return _image(container), self._starts[container]

    def looks_like_ours(self, container: Container, images: set[str]) -> bool:
        """Say whether it has the program's image, and passes flags that are all the program's."""
        is_named = self._has_our_image(container)
        tables = list(self.program.flags.walk())
        words = (word for word in self._starts[container].argv if not is_value(word))
        flags = [fold_flag(word.partition("=")[0]) for word in words if word != "--"]
        return bool(flags and (is_named or container.spec["image"].text in images)) and all(
            any(flag in t.bindings or "-" + flag in t.bindings for t in tables) for flag in flags
        )

    def option_for(self, container: Container) -> str:
        """Return the options that choose this container alone."""
        if not container.name:
            return f"--workload {container.workload}"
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
    words = container.spec[key]
    if container.workload.is_custom:
        # A policy may hold a pattern for pods. Its shape matters only if it is checked.
        return [part.text for part in words.items_if_list() if isinstance(part.node.value, str)]
    return [part.text for part in words]


def _image(container: Container) -> str:
    # Containers with no image cannot be said to share one.
    return container.spec["image"].text or container.name


def _is_called(workload: Workload, wanted: str) -> bool:
    kind, _, name = wanted.rpartition("/")
    return name == workload.name and kind.lower() in ("", workload.kind.lower())


def _same_name(name: str, prog: str) -> bool:
    """The name of a container or an image is in lower case, with dashes."""
    return fold_flag(name).lower() == fold_flag(prog).lower()


def _image_name(container: Container) -> str:
    return posixpath.basename(container.spec["image"].text.partition("@")[0]).partition(":")[0]
