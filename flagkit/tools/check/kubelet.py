"""Works out a container's variables and arguments as the kubelet would, as far as can be seen.

The rules are those of makeEnvironmentVariables in Kubernetes' pkg/kubelet/kubelet_pods.go, and of
its third_party/forked/golang/expansion.
"""

from __future__ import annotations

import re

import attrs

from flagkit.base import MASK, MIB
from flagkit.base.problems import Origin, Problem
from flagkit.base.text import passwords_in, quote, shorten
from flagkit.sources import Private, Unknown
from flagkit.sources.links import could_be_link
from flagkit.tools.check.admission import CANNOT_START
from flagkit.tools.check.documents import CannotCheck, Part
from flagkit.tools.check.manifests import OUTSIDE, Links, Manifests
from flagkit.tools.check.paths import leaves_the_volume
from flagkit.tools.check.stores import Store
from flagkit.tools.check.workloads import Container

# The limit on a container's arguments and variables together, after $(VAR) is expanded.
_EXPANDED_CHARACTERS = 16 * MIB

_REFERENCE = re.compile(r"(\$\$|\$\([^)]*\))")


@attrs.define
class Kubelet:
    """The variables of one container, and what went wrong in making them.

    Attributes:
        doubting: Whether a value counts as not known if one of `overriders` may override it.
        env: The variables that the container sets. Those of Services are in `links`.
        absent: The variables that refer to an optional key, which is not there.
        used: The variables that a `$(VAR)` refers to.
        unexpanded: Each `$(VAR)` that refers to nothing, after the place where it is.
        open_prefixes: The source of each `envFrom` that is not in the manifests, by its prefix.
        overriders: Those of these sources that may override a variable that is known.
    """

    container: Container
    manifests: Manifests
    doubting: bool = False
    links: Links = attrs.field(init=False)
    env: dict[str, str] = attrs.field(init=False, factory=dict)
    absent: list[str] = attrs.field(init=False, factory=list)
    used: set[str] = attrs.field(init=False, factory=set)
    problems: list[Problem] = attrs.field(init=False, factory=list)
    warnings: list[Problem] = attrs.field(init=False, factory=list)
    unexpanded: list[tuple[str, str]] = attrs.field(init=False, factory=list)
    open_prefixes: dict[str, str] = attrs.field(init=False, factory=dict)
    overriders: list[str] = attrs.field(init=False, factory=list)
    _characters_left: int = attrs.field(init=False, default=_EXPANDED_CHARACTERS)

    def __attrs_post_init__(self) -> None:
        self.links = self.manifests.links(self.container.workload)
        for source in self.container.spec["envFrom"]:  # Later ones win, and `env` wins over all.
            self._add_env_from(source)
        for entry in self.container.spec["env"]:
            self._add_variable(entry)

    def store(self, kind: str, name: str) -> Store | None:
        """Find a ConfigMap or a Secret. If it is missing but a similar one is there, warn."""
        store = self.manifests.store(kind, name, self.container.workload.namespace)
        if store is not None:
            return store
        if near := self.manifests.near_store(kind, name):
            message = f"{kind}/{shorten(name)} {OUTSIDE}, but they hold {near}"
            self.warnings.append(Problem(None, None, message))
        return None

    def fail(self, message: str, variable: str | None = None) -> None:
        self.problems.append(Problem(None, Origin("env", variable) if variable else None, message))

    def _add_env_from(self, source: Part) -> None:
        kind, reference = _either(source, "configMapRef", "secretRef")
        prefix = source["prefix"].text
        store = self.store(kind, reference["name"].text)
        if store:
            self.env |= {prefix + key: self._text(store, key) for key in store.data}
            return
        # It is not in the manifests, so it may set any variable that has the prefix.
        title = f"{kind}/{shorten(reference['name'].text)}"
        self.open_prefixes[prefix] = title
        at_risk = [name for name in self.env if name.startswith(prefix)]
        if at_risk:
            self.overriders.append(title)
        if self.doubting:
            self.env |= dict.fromkeys(at_risk, Unknown(OUTSIDE))

    def _add_variable(self, entry: Part) -> None:
        variable = entry["name"].text
        value = entry["value"]
        if value.text or not entry["valueFrom"]:
            # Only the variables before this one can be expanded in it.
            self.env[variable] = self.expand(value.text, variable)
            return
        kind, reference = _either(entry["valueFrom"], "configMapKeyRef", "secretKeyRef")
        store = self.store(kind, reference["name"].text) if reference else None
        key = reference["key"].text
        if store and key in store.data:
            self.env[variable] = self._text(store, key)
        elif store and reference["optional"].is_true:
            self.absent.append(variable)
        else:
            self.env[variable] = Unknown(OUTSIDE)
            if store:
                self.fail(f"{store.title} has no key {quote(key)}; {CANNOT_START}", variable)

    def _text(self, store: Store, key: str) -> str:
        content = store.data[key]
        if content is None:
            return Unknown(OUTSIDE)
        text = content.decode(errors="surrogateescape")
        self._spend(text)
        return Private(text) if store.is_secret else text

    def words(self, key: str) -> list[str]:
        """Return the container's `command` or `args`, with each $(VAR) expanded."""
        parts = enumerate(self.container.spec[key])
        return [self.expand(part.text, f"{key}[{at}]") for at, part in parts]

    def sub_path(self, mount: Part) -> str:
        """Return the part of its volume that a mount shows. Here, each $(VAR) must have a value."""
        expression = mount["subPathExpr"].text
        where = f"the mount of {quote(mount['name'].text)}"
        head, _ = _split_after_references(expression)
        for reference in _REFERENCE.findall(head):
            value = self._look_up(reference)
            if not (value or isinstance(value, Unknown)):
                fault = f"its subPathExpr uses {quote(reference)}, which is unset or empty"
                self.fail(f"{where}: {fault}; {CANNOT_START}")
                return Unknown(OUTSIDE)
        path = self.expand(expression, "subPathExpr")
        # If the expression itself leaves the volume, admission.py has reported that.
        is_new_fault = not (isinstance(path, Unknown) or leaves_the_volume(expression))
        if is_new_fault and leaves_the_volume(path):
            self.fail(f"{where}: its subPathExpr leads out of the volume; {CANNOT_START}")
        return mount["subPath"].text or path

    def expand(self, text: str, where: str) -> str:
        """`$(NAME)` gives a variable's value, and stays if there is none. `$$` gives `$`.

        The result is private, or unknown, from the first part on that is so.
        """
        head, tail = _split_after_references(text)
        pieces = []
        unset = []
        for piece in _REFERENCE.split(head):
            if not _REFERENCE.fullmatch(piece):
                pieces.append(piece)
                continue
            value = self._look_up(piece)
            if value is None:
                unset.append(piece)
                pieces.append(piece)
            else:
                self._spend(value)
                pieces.append(value)
        pieces.append(tail.replace("$$", "$"))

        if unset and passwords_in(text):  # What looks like a reference may be part of a password.
            unset = [f"$({MASK})"]
        self.unexpanded += [(where, reference) for reference in unset]
        return _join(pieces)

    def _look_up(self, reference: str) -> str | None:
        """Return what `$$` or `$(NAME)` stands for, or None if no variable has that name."""
        if reference == "$$":
            return "$"
        name = reference.removeprefix("$(").removesuffix(")")
        self.used.add(name)
        if name in self.env:
            return self.env[name]
        if name.startswith(tuple(self.open_prefixes)):
            return Unknown(OUTSIDE)
        if name in self.links:
            text = self.links[name][name]
            return Unknown(OUTSIDE) if isinstance(text, Unknown) else text
        # The namespace may have Services that are not in the manifests.
        if self.container.workload.has_links and could_be_link(name):
            return Unknown(OUTSIDE)
        return None

    def _spend(self, text: str) -> None:
        """Count text against the limit. Variables that refer to each other can grow very fast."""
        self._characters_left -= len(text)
        if self._characters_left < 0:
            size = _EXPANDED_CHARACTERS // MIB
            raise CannotCheck(f"{self.container}: its variables exceed the limit of {size} MiB")


def _split_after_references(text: str) -> tuple[str, str]:
    """Cut after the last ")". No reference comes later, and a search there would be quadratic."""
    end = text.rfind(")") + 1
    return text[:end], text[end:]


def _join(pieces: list[str]) -> str:
    """Join pieces of text. Only what comes before the first private one may be shown."""
    public = ""
    for piece in pieces:
        if isinstance(piece, Private):
            public += piece.public
            if any(isinstance(other, Unknown) for other in pieces):
                return Unknown(OUTSIDE, public)
            return Private("".join(pieces), public)
        public += piece
    return public


def _either(source: Part, config_map: str, secret: str) -> tuple[str, Part]:
    """Return the kind of store that the source refers to, by one of two keys, and the reference."""
    return ("Secret", source[secret]) if source[secret] else ("ConfigMap", source[config_map])
