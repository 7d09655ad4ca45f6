"""Reads rendered manifests: the containers in them, and their ConfigMaps and Secrets."""

from __future__ import annotations

import base64
import errno
import sys
from collections.abc import Iterator, Sequence

import attrs

from flagkit.base import limits
from flagkit.base.disk import Content, Disk, decode
from flagkit.base.text import shorten
from flagkit.formats import BARE, YAML_BOOLEANS, Malformed, Node
from flagkit.formats.yaml import parse_documents
from flagkit.kinds.freeform import untyped_value
from flagkit.values.numbers import BOOL_WORDS

MANIFEST_BYTES = 32 * limits.MIB
MANIFEST_DEPTH = 128  # The schemas in CustomResourceDefinitions nest deeply.

_TEMPLATE = ("spec", "template", "spec")
_POD_SPECS = {
    "Pod": ("spec",),
    "PodTemplate": ("template", "spec"),
    "CronJob": ("spec", "jobTemplate", *_TEMPLATE),
    **dict.fromkeys(
        ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job"),
        _TEMPLATE,
    ),
}


class CannotCheck(Exception):
    """The manifests do not say what the program would get. The message says why."""


@attrs.frozen
class Part:
    """A piece of a manifest. It is false if it is absent, and raises if it has the wrong shape."""

    node: Node
    file: str
    name: str = "the document"

    def __bool__(self) -> bool:
        return self.node.value is not None

    def __getitem__(self, key: str) -> Part:
        return Part(self._table().get(key) or Node(None, line=self.node.line), self.file, key)

    def __iter__(self) -> Iterator[Part]:
        items = self.node.value if self else []
        if not isinstance(items, list):
            raise self.malformed("is not a list")
        return (Part(item, self.file, f"an item of {self.name}") for item in items)

    def entries(self) -> dict[str, Part]:
        return {key: self[key] for key in self._table()}

    def _table(self) -> dict[str, Node]:
        table = self.node.value if self else {}
        if not isinstance(table, dict):
            raise self.malformed("is not a table")
        return table

    @property
    def text(self) -> str:
        text = self.node.value if self else ""
        if not isinstance(text, str):
            raise self.malformed("is not text")
        return text

    @property
    def is_true(self) -> bool:
        return BOOL_WORDS.get(self.text.lower(), False)

    @property
    def needs_quotes(self) -> bool:
        """Whether Kubernetes, which reads YAML 1.1, would see a number or a boolean here."""
        if not self or self.node.style is not BARE or len(self.text) > limits.NUMBER_CHARACTERS:
            return False
        is_word = self.text.lower() in YAML_BOOLEANS
        try:
            return is_word or not isinstance(untyped_value(self.text, self.node), str)
        except ValueError:
            return False

    def malformed(self, fault: str) -> CannotCheck:
        return CannotCheck(f"{self.file}:{self.node.line}: {shorten(self.name)} {fault}")


@attrs.frozen(eq=False)
class Container:
    workload: str  # For example, Deployment/name.
    namespace: str
    pod: Part
    spec: Part
    is_init: bool

    @property
    def name(self) -> str:
        return self.spec["name"].text

    def __str__(self) -> str:
        return f"{shorten(self.workload, 300)}, container {shorten(self.name)}"


@attrs.frozen
class Store:
    """A ConfigMap or a Secret."""

    title: str
    is_secret: bool
    data: dict[str, bytes]
    binary: dict[str, bytes]  # Only a volume gets a ConfigMap's binaryData.
    unquoted: list[str]


class Manifests:
    def __init__(self, paths: Sequence[str]) -> None:
        self.containers: list[Container] = []
        self._stores: dict[tuple[str, str], dict[str, Part]] = {}
        self._decoded: dict[int, Store] = {}
        for path in paths:
            file = "standard input" if path == "-" else path
            try:
                # Charts often repeat a label. As for Helm, the last of a repeated key counts.
                text = decode(_read(path), MANIFEST_BYTES)
                for node in parse_documents(text, [], True, MANIFEST_DEPTH):
                    self._add(Part(node, file))
            except ValueError as error:
                line = f":{error.line}" if isinstance(error, Malformed) and error.line else ""
                raise CannotCheck(f"{file}{line}: {error}") from None

    def _add(self, document: Part) -> None:
        kind = document["kind"].text
        if not kind:
            raise document.malformed("has no kind, so it is not a Kubernetes manifest")
        if kind.endswith("List") and document["items"]:
            for item in document["items"]:
                self._add(item)
            return
        name, namespace = (document["metadata"][key].text for key in ("name", "namespace"))
        # A custom resource may share a built-in kind's name. Its API group has a dot.
        if "." in document["apiVersion"].text.rpartition("/")[0]:
            return
        if kind in ("ConfigMap", "Secret"):
            self._stores.setdefault((kind, name), {})[namespace] = document
        elif kind in _POD_SPECS:
            pod = document
            for key in _POD_SPECS[kind]:
                pod = pod[key]
            if not list(pod["containers"]):
                raise document.malformed(f"is a {kind} with no containers")
            self.containers += [
                Container(f"{kind}/{name}", namespace, pod, spec, key == "initContainers")
                for key in ("initContainers", "containers")
                for spec in pod[key]
            ]

    def store(self, kind: str, name: str, namespace: str) -> Store | None:
        """Return None if it is not in the manifests. One with no namespace may be in any."""
        found = self._stores.get((kind, name), {})
        candidates = [found.get(namespace), found.get("")]
        if not namespace and len(found) == 1:
            candidates += found.values()
        document = next(filter(None, candidates), None)
        if document is None:
            return None
        if id(document) not in self._decoded:
            self._decoded[id(document)] = _decode_store(kind, name, document)
        return self._decoded[id(document)]


def _read(path: str) -> Content:
    if path != "-":
        return Disk(limit=MANIFEST_BYTES).read(path)
    if sys.stdin is None:
        return OSError(errno.EBADF, "it is closed")
    try:
        return sys.stdin.buffer.read(MANIFEST_BYTES + 1)
    except OSError as error:
        return error


def _decode_store(kind: str, name: str, document: Part) -> Store:
    is_secret = kind == "Secret"
    plain = document["stringData" if is_secret else "data"].entries()
    encoded = document["data" if is_secret else "binaryData"].entries()
    data = {key: part.text.encode(errors="replace") for key, part in plain.items()}
    decoded = {key: _base64(part) for key, part in encoded.items()}
    unquoted = [key for key, part in plain.items() if part.needs_quotes]
    title = f"{kind}/{shorten(name, 300)}"
    if is_secret:
        return Store(title, True, decoded | data, {}, unquoted)
    return Store(title, False, data, decoded, unquoted)


def _base64(part: Part) -> bytes:
    try:
        return base64.b64decode("".join(part.text.splitlines()), validate=True)
    except ValueError:
        raise part.malformed("is not base64") from None
