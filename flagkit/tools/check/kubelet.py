"""Works out a container's variables and arguments as the kubelet would, as far as can be seen.

The rules are those of makeEnvironmentVariables in Kubernetes' pkg/kubelet/kubelet_pods.go, and of
its third_party/forked/golang/expansion.
"""

from __future__ import annotations

import re

from flagkit.base import limits
from flagkit.base.problems import Origin, Problem
from flagkit.base.redaction import MASK, passwords_in
from flagkit.base.text import quote, shorten
from flagkit.sources import Private, Unknown
from flagkit.sources.links import could_be_link
from flagkit.tools.check.admission import CANNOT_START
from flagkit.tools.check.documents import CannotCheck, Part
from flagkit.tools.check.manifests import OUTSIDE, Manifests
from flagkit.tools.check.paths import leaves_the_volume
from flagkit.tools.check.stores import Store
from flagkit.tools.check.workloads import Container

# The limit on a container's arguments and variables together, after $(VAR) is expanded.
_EXPANDED_CHARACTERS = 16 * limits.MIB

_REFERENCE = re.compile(r"(\$\$|\$\([^)]*\))")


class Kubelet:
    """With `doubting`, a value that an outside source may override counts as not known.

    Attributes:
        env: The variables that the container sets. Those of Services are in `links`.
        absent: The variables that refer to an optional key, which is not there.
        used: The variables that a `$(VAR)` refers to.
        unexpanded: Each `$(VAR)` that refers to nothing, after the place where it is.
        open_prefixes: The source of each `envFrom` that is not in the manifests, by its prefix.
        overriders: Those of these sources that may override a variable that is known.
    """

    def __init__(self, container: Container, manifests: Manifests, doubting: bool = False) -> None:
        self.container = container
        self.manifests = manifests
        self.links = manifests.links(container.workload)
        self.env: dict[str, str] = {}
        self.absent: list[str] = []
        self.used: set[str] = set()
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []
        self.unexpanded: list[tuple[str, str]] = []
        self.open_prefixes: dict[str, str] = {}
        self.overriders: list[str] = []
        self._doubting = doubting
        self._room = _EXPANDED_CHARACTERS
        for source in container.spec["envFrom"]:  # Later ones win, and `env` wins over all.
            self._take_all(source)
        for entry in container.spec["env"]:
            self._take_one(entry)

    def store(self, kind: str, name: Part) -> Store | None:
        store = self.manifests.store(kind, name.text, self.container.workload.namespace)
        if store is None and (near := self.manifests.near_store(kind, name.text)):
            message = f"{kind}/{shorten(name.text)} {OUTSIDE}, but they hold {near}"
            self.warnings.append(Problem(None, None, message))
        return store

    def fail(self, message: str, variable: str | None = None) -> None:
        self.problems.append(Problem(None, Origin("env", variable) if variable else None, message))

    def _take_all(self, source: Part) -> None:
        kind, reference = _either(source, "configMapRef", "secretRef")
        prefix = source["prefix"].text
        store = self.store(kind, reference["name"])
        if store:
            self.env |= {prefix + key: self._text(store, key) for key in store.data}
            return
        title = self.open_prefixes[prefix] = f"{kind}/{shorten(reference['name'].text)}"
        below = [name for name in self.env if name.startswith(prefix)]
        if below:
            self.overriders.append(title)
        if self._doubting:
            self.env |= dict.fromkeys(below, Unknown(OUTSIDE))

    def _take_one(self, entry: Part) -> None:
        variable, value = entry["name"].text, entry["value"]
        if value.text or not entry.has("valueFrom"):
            # Only the variables before this one can be expanded in it.
            self.env[variable] = self.expand(value.text, variable)
            return
        kind, reference = _either(entry["valueFrom"], "configMapKeyRef", "secretKeyRef")
        store = self.store(kind, reference["name"]) if reference else None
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
        for reference in _REFERENCE.findall(expression[: expression.rfind(")") + 1]):
            value = "$" if reference == "$$" else self._variable(reference[2:-1])
            if not (value or isinstance(value, Unknown)):
                fault = f"its subPathExpr uses {quote(reference)}, which is unset or empty"
                self.fail(f"{where}: {fault}; {CANNOT_START}")
                return Unknown(OUTSIDE)
        path = self.expand(expression, "subPathExpr")
        is_new_fault = not (isinstance(path, Unknown) or leaves_the_volume(expression))
        if is_new_fault and leaves_the_volume(path):
            self.fail(f"{where}: its subPathExpr leads out of the volume; {CANNOT_START}")
        return mount["subPath"].text or path

    def expand(self, text: str, where: str) -> str:
        """`$(NAME)` gives a variable's value, and stays if there is none. `$$` gives `$`.

        The result is private, or unknown, from the first part on that is so.
        """
        if "$" not in text:
            return text
        # No reference can begin after the last ")". To look for one there would be quadratic.
        end = text.rfind(")") + 1
        pieces = _REFERENCE.split(text[:end])
        before = len(self.unexpanded)
        pieces[1::2] = [self._value_of(reference, where) for reference in pieces[1::2]]
        if self.unexpanded[before:] and passwords_in(text):
            self.unexpanded[before:] = [(where, f"$({MASK})")]
        pieces.append(text[end:].replace("$$", "$"))

        public = ""
        for piece in pieces:
            if isinstance(piece, Private):
                public += piece.public
                is_unknown = any(isinstance(piece, Unknown) for piece in pieces)
                return Unknown(OUTSIDE, public) if is_unknown else Private("".join(pieces), public)
            public += piece
        return public

    def _value_of(self, reference: str, where: str) -> str:
        if reference == "$$":
            return "$"
        value = self._variable(reference[2:-1])
        if value is None:
            self.unexpanded.append((where, reference))
        return reference if value is None else self._spend(value)

    def _variable(self, name: str) -> str | None:
        self.used.add(name)
        if name in self.env:
            return self.env[name]
        if self.open_prefixes and name.startswith(tuple(self.open_prefixes)):
            return Unknown(OUTSIDE)
        if name in self.links:
            text = self.links[name][name]
            return Unknown(OUTSIDE) if isinstance(text, Unknown) else text
        # The namespace may have Services that are not in the manifests.
        return (
            Unknown(OUTSIDE) if self.container.workload.has_links and could_be_link(name) else None
        )

    def _spend(self, text: str) -> str:
        self._room -= len(text)
        if self._room < 0:
            size = _EXPANDED_CHARACTERS // limits.MIB
            raise CannotCheck(f"{self.container}: its variables exceed the limit of {size} MiB")
        return text


def _either(source: Part, config_map: str, secret: str) -> tuple[str, Part]:
    return ("Secret", source[secret]) if source[secret] else ("ConfigMap", source[config_map])
