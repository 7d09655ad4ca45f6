"""Tells which containers run the program. Where the manifests do not say, it asks."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Sequence

import attrs

from flagkit.base.text import shorten
from flagkit.model import Program, fold_flag
from flagkit.sources.argv import is_value
from flagkit.tools.check.command import Start, bindings_of, start_of
from flagkit.tools.check.documents import CannotCheck, Part
from flagkit.tools.check.workloads import Container, Workload

_MOST_OFFERED = 50


class Question(CannotCheck):
    """The user has to say which containers. Each of `options` is a line with one answer."""

    def __init__(self, message: str, options: list[str]) -> None:
        super().__init__(message)
        self.options = options


@attrs.define
class Chooser:
    """Picks among all the containers. A command may call the program by any of `names`."""

    program: Program
    names: set[str]
    containers: list[Container]
    _name_counts: Counter[str] = attrs.field(init=False, factory=Counter)
    _starts: dict[Container, Start] = attrs.field(init=False, factory=dict)

    def __attrs_post_init__(self) -> None:
        for container in self.containers:
            self._name_counts[container.name] += 1
            command = _words(container, "command")
            self._starts[container] = start_of(command, _words(container, "args"), self.names)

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
        chosen = []
        for group in by_document.values():
            chosen += self._recognise(group, user_chose_workload=True)
        return chosen

    def _recognise(
        self, containers: list[Container], user_chose_workload: bool = False
    ) -> list[Container]:
        """Return those that run the program."""
        candidates = [c for c in containers if user_chose_workload or not c.workload.is_test]
        taken = self._first_matches(candidates, user_chose_workload)
        if not taken:
            raise self._question(f"which container runs {self.program.options.prog}?", containers)

        # An init container may call the program by name, where the others use the entrypoint.
        images = {_image(container) for container in taken}
        for container in candidates:
            if container.is_init and _image(container) in images and self._calls_us(container):
                taken.append(container)

        # Any container that starts the same image in the same way runs the program too.
        identities = {self._identity(container) for container in taken}
        return [container for container in containers if self._identity(container) in identities]

    def _first_matches(
        self, candidates: list[Container], user_chose_workload: bool
    ) -> list[Container]:
        """Try each sign of the program, the surest first, until one of them matches."""
        main = [container for container in candidates if not container.is_init]
        init = [container for container in candidates if container.is_init]
        if found := self._by_name(main):
            return found
        if found := self._by_image(main):
            return found
        # If a main container has the program's image, an init container is not the answer.
        if not any(self._has_our_image(container) for container in main):
            if found := self._by_name(init):
                return found
            if found := self._by_image(init):
                return found
        # A custom kind may hold a template that it never runs, or that is another program's.
        return self._alone(
            [c for c in candidates if user_chose_workload or not c.workload.is_custom]
        )

    def _calls_us(self, container: Container) -> bool:
        return any(program in self.names for program in self._starts[container].programs)

    def _by_name(self, containers: list[Container]) -> list[Container]:
        prog = self.program.options.prog
        return [c for c in containers if _same_name(c.name, prog) or self._calls_us(c)]

    def _by_image(self, containers: list[Container]) -> list[Container]:
        """Return those with the program's image, if they all start in the same way."""
        named = [container for container in containers if self._has_our_image(container)]
        return named if len({self._starts[c] for c in named}) == 1 else []

    def _alone(self, containers: list[Container]) -> list[Container]:
        """Return the main containers, if nothing else here could be the program."""
        main = [c for c in containers if not c.is_init]
        has_one_image = len({_image(container) for container in containers}) == 1
        return main if has_one_image and len({self._starts[c] for c in main}) == 1 else []

    def _has_our_image(self, container: Container) -> bool:
        return _same_name(_image_name(container), self.program.options.prog)

    def _identity(self, container: Container) -> tuple[str, Start]:
        return _image(container), self._starts[container]

    def looks_like_ours(self, container: Container, images: set[str]) -> bool:
        """Say whether it has the program's image, and passes flags that are all the program's."""
        if not (self._has_our_image(container) or container.image in images):
            return False
        flags = [
            word for word in self._starts[container].argv if not is_value(word) and word != "--"
        ]
        if not flags:
            return False
        return all(bindings_of(self.program, flag.partition("=")[0]) for flag in flags)

    def option_for(self, container: Container) -> str:
        """Return the options that choose this container alone."""
        if not container.name:
            return f"--workload {container.workload}"
        option = f"--container {shorten(container.name, 300)}"
        is_unique = self._name_counts[container.name] == 1
        return option if is_unique else f"--workload {container.workload} {option}"

    def _question(self, message: str, containers: list[Container]) -> Question:
        # Init containers and tests are the least likely answers, so they come last.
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
        # A custom resource, such as an admission policy, may hold a mere pattern of a pod. That
        # must not stop the check, so a part of the wrong shape is passed over.
        return [part.text for part in words.items_if_list() if isinstance(part.node.value, str)]
    return [part.text for part in words]


def _image(container: Container) -> str:
    # Containers with no image cannot be said to share one.
    return container.image or container.name


def _is_called(workload: Workload, wanted: str) -> bool:
    kind, _, name = wanted.rpartition("/")
    return name == workload.name and kind.lower() in ("", workload.kind.lower())


def _same_name(name: str, prog: str) -> bool:
    """The name of a container or an image is in lower case, with dashes."""
    return fold_flag(name).lower() == fold_flag(prog).lower()


def _image_name(container: Container) -> str:
    """Return `app` for `registry/team/app:1.0@sha256:...`."""
    return posixpath.basename(container.image.partition("@")[0]).partition(":")[0]
