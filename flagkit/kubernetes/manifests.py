"""Reads rendered manifests: their containers, ConfigMaps, Secrets and Services."""

from __future__ import annotations

import base64
from collections.abc import Sequence

import attrs

from flagkit.base.text import shorten
from flagkit.kubernetes.documents import Part, read_documents
from flagkit.sources import Unknown
from flagkit.sources.links import link_variables

OUTSIDE = "is not in the manifests"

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


# The cluster chooses a Service's address. This stands for it, and is marked as not known.
_SOME_ADDRESS = "192.0.2.1"


@attrs.frozen(eq=False)
class Workload:
    """A pod, or a resource that has a pod's template. `pod` is the pod's spec."""

    kind: str
    name: str
    namespace: str
    pod: Part
    claims: list[str]  # The volumes that a StatefulSet adds to its pods.
    is_test: bool  # It is one of Helm's test hooks.
    has_links: bool  # Its pods get the variables of the namespace's Services.

    def __str__(self) -> str:
        return f"{self.kind}/{shorten(self.name, 300)}"


@attrs.frozen(eq=False)
class Container:
    workload: Workload
    spec: Part
    is_init: bool

    @property
    def name(self) -> str:
        return self.spec["name"].text

    def __str__(self) -> str:
        return f"{self.workload}, container {shorten(self.name)}"


@attrs.frozen
class Store:
    """A ConfigMap or a Secret."""

    title: str
    is_secret: bool
    data: dict[str, bytes]
    binary: dict[str, bytes]  # Only a volume gets a ConfigMap's binaryData.
    unquoted: list[str]


# For each variable that a Service gives, all the variables of that Service.
Links = dict[str, dict[str, str]]


class Manifests:
    def __init__(self, paths: Sequence[str]) -> None:
        self.containers: list[Container] = []
        self._stores: dict[tuple[str, str], dict[str, Part]] = {}
        self._decoded: dict[int, Store] = {}
        self._services: list[Part] = []
        self._links: dict[str, Links] = {}
        for path in paths:
            for document in read_documents(path):
                self._add(document)

    def _add(self, document: Part) -> None:
        kind = document["kind"].text
        name, namespace = (document["metadata"][key].text for key in ("name", "namespace"))
        # A custom resource may share a built-in kind's name. Its API group has a dot.
        if "." in document["apiVersion"].text.rpartition("/")[0]:
            return
        if kind in ("ConfigMap", "Secret"):
            self._stores.setdefault((kind, name), {})[namespace] = document
        elif kind == "Service":
            self._services.append(document)
        elif kind in _POD_SPECS:
            workload = _workload(document, kind, name, namespace)
            self.containers += [
                Container(workload, spec, key == "initContainers")
                for key in ("initContainers", "containers")
                for spec in workload.pod[key]
            ]

    def links(self, workload: Workload) -> Links:
        """Return the variables that the kubelet sets for Services, in this workload's pods."""
        namespace = workload.namespace
        if not workload.has_links:
            return _API_SERVER_LINKS
        if namespace not in self._links:
            links = self._links[namespace] = dict(_API_SERVER_LINKS)
            for service in self._services:
                if not namespace or service["metadata"]["namespace"].text in ("", namespace):
                    links |= _service_links(service)
        return self._links[namespace]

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


def _workload(document: Part, kind: str, name: str, namespace: str) -> Workload:
    pod = document
    for key in _POD_SPECS[kind]:
        pod = pod[key]
    if not list(pod["containers"]):
        raise document.malformed(f"is a {kind} with no containers")
    claims = document["spec"]["volumeClaimTemplates"] if kind == "StatefulSet" else ()
    hooks = document["metadata"]["annotations"]["helm.sh/hook"].text.split(",")
    is_test = any(hook.strip().startswith("test") for hook in hooks)
    names = [claim["metadata"]["name"].text for claim in claims]
    links = pod["enableServiceLinks"]
    return Workload(kind, name, namespace, pod, names, is_test, not links or links.is_true)


def _service_links(service: Part) -> Links:
    spec = service["spec"]
    if spec["clusterIP"].text == "None" or spec["type"].text == "ExternalName":
        return {}  # It has no address, and so gives no variables.
    ports = [(p["name"].text, p["port"].text, p["protocol"].text or "TCP") for p in spec["ports"]]
    return _links(service["metadata"]["name"].text, spec["clusterIP"].text, ports)


def _links(service: str, address: str, ports: list[tuple[str, str, str]]) -> Links:
    variables = {
        name: Unknown(OUTSIDE, text) if _SOME_ADDRESS in text and not address else text
        for name, text in link_variables(service, address or _SOME_ADDRESS, ports).items()
    }
    return dict.fromkeys(variables, variables)


# Every pod gets these, whatever its `enableServiceLinks`.
_API_SERVER_LINKS = _links("kubernetes", "", [("https", "443", "TCP")])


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
