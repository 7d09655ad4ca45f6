"""Works out a container's variables and arguments as the kubelet would, as far as can be seen.

The rules are those of makeEnvironmentVariables in Kubernetes' pkg/kubelet/kubelet_pods.go, and of
its third_party/forked/golang/expansion.
"""

from __future__ import annotations

import re

from flagkit.base import limits
from flagkit.base.problems import Origin, Problem
from flagkit.base.text import quote, shorten
from flagkit.kubernetes.manifests import CannotCheck, Container, Manifests, Part, Store
from flagkit.sources import Private, Unknown
from flagkit.sources.links import could_be_link

# The limit on a container's arguments and variables together, after $(VAR) is expanded.
_EXPANDED_CHARACTERS = 16 * limits.MIB

OUTSIDE = "is not in the manifests"
_QUOTE_IT = "Kubernetes takes only text here, and this reads as a number or a boolean; quote it"


class Kubelet:
    def __init__(self, container: Container, manifests: Manifests) -> None:
        self.container = container
        self.manifests = manifests
        self.env: dict[str, str] = {}
        self.problems: list[Problem] = []
        self.unexpanded: list[tuple[str, str]] = []  # Where each unknown $(VAR) is, and its text.
        # The prefix and the source of each envFrom that is not in the manifests.
        self.open_prefixes: dict[str, str] = {}
        self._room = _EXPANDED_CHARACTERS
        for source in container.spec["envFrom"]:  # Later ones win, and `env` wins over all.
            self._take_all(source)
        for entry in container.spec["env"]:
            self._take_one(entry)

    def store(self, kind: str, name: Part) -> Store | None:
        store = self.manifests.store(kind, name.text, self.container.namespace)
        for key in store.unquoted if store else ():
            self.fail(f"{kind}/{shorten(name.text)}, key {quote(key)}: {_QUOTE_IT}")
        return store

    def fail(self, message: str, variable: str | None = None) -> None:
        self.problems.append(Problem(None, Origin("env", variable) if variable else None, message))

    def _take_all(self, source: Part) -> None:
        kind, reference = _either(source, "configMapRef", "secretRef")
        prefix = source["prefix"].text
        store = self.store(kind, reference["name"])
        if store is None:
            self.open_prefixes[prefix] = f"{kind}/{shorten(reference['name'].text)}"
            return
        for key in store.data:
            self.env[prefix + key] = self._text(store, key)

    def _take_one(self, entry: Part) -> None:
        variable, value, source = entry["name"].text, entry["value"], entry["valueFrom"]
        if value.needs_quotes:
            self.fail(_QUOTE_IT, variable)
        if value.text or not source:
            # Only the variables before this one can be expanded in it.
            self.env[variable] = self.expand(value.text, variable)
            return
        kind, reference = _either(source, "configMapKeyRef", "secretKeyRef")
        store = self.store(kind, reference["name"]) if reference else None
        key = reference["key"].text
        if store and key in store.data:
            self.env[variable] = self._text(store, key)
        elif not store or not reference["optional"].is_true:
            self.env[variable] = Unknown(OUTSIDE)
            if store:
                self.fail(f"{store.title} has no key {quote(key)}; the pod cannot start", variable)

    def _text(self, store: Store, key: str) -> str:
        text = store.data[key].decode(errors="surrogateescape")
        self._spend(text)
        return Private(text) if store.is_secret else text

    def words(self, key: str) -> list[str]:
        """Return the container's `command` or `args`, with each $(VAR) expanded."""
        parts = list(self.container.spec[key])
        for at, part in enumerate(parts):
            if part.needs_quotes:
                self.fail(f"{key}[{at}]: {_QUOTE_IT}")
        return [self.expand(part.text, f"{key}[{at}]") for at, part in enumerate(parts)]

    def expand(self, text: str, where: str) -> str:
        """`$(NAME)` gives a variable's value, and stays if there is none. `$$` gives `$`.

        The result is private, or unknown, from the first part on that is so.
        """
        # No reference can begin after the last ")". To look for one there would be quadratic.
        end = text.rfind(")") + 1
        pieces = re.split(r"(\$\$|\$\([^)]*\))", text[:end])
        pieces[1::2] = [self._value_of(reference, where) for reference in pieces[1::2]]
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
        name = reference[2:-1]
        if name in self.env:
            return self._spend(self.env[name])
        links = self.container.pod["enableServiceLinks"]
        is_linked = not links or links.is_true or name.startswith("KUBERNETES_")
        if (is_linked and could_be_link(name)) or name.startswith(tuple(self.open_prefixes)):
            return Unknown(OUTSIDE)
        self.unexpanded.append((where, reference))
        return reference

    def _spend(self, text: str) -> str:
        self._room -= len(text)
        if self._room < 0:
            size = _EXPANDED_CHARACTERS // limits.MIB
            raise CannotCheck(f"{self.container}: its variables exceed the limit of {size} MiB")
        return text


def _either(source: Part, config_map: str, secret: str) -> tuple[str, Part]:
    return ("Secret", source[secret]) if source[secret] else ("ConfigMap", source[config_map])
