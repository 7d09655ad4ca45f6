"""Reads rendered manifests: their containers, ConfigMaps, Secrets and Services."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Sequence

import attrs

from flagkit.base.text import quote, shorten
from flagkit.sources import Unknown
from flagkit.sources.links import link_variables
from flagkit.sources.unknown import NearMisses
from flagkit.tools.check.documents import CannotCheck, Part, read_documents
from flagkit.tools.check.stores import Store, read_store
from flagkit.tools.check.workloads import (
    Container,
    Workload,
    containers_in,
    is_built_in,
    stores_used_by,
)

OUTSIDE = "is not in the manifests"

# The hash that kustomize adds to a name, or one that a chart makes of a checksum.
_HASH = re.compile(r"-([bcdfghkmt2456789]{10}|(?=[a-z]*[0-9])[a-z0-9]{5,})$")

# The cluster chooses a Service's address. This stands for it, and is marked as not known.
_SOME_ADDRESS = "192.0.2.1"

# For each variable that a Service gives, all the variables of that Service.
Links = dict[str, dict[str, str]]


@attrs.define(slots=False)  # A cached property needs the instance's __dict__.
class Manifests:
    """All the documents in some files."""

    paths: Sequence[str]
    containers: list[Container] = attrs.field(init=False, factory=list)
    # These are the ConfigMaps and Secrets, by kind and name, and then by namespace.
    _stores: dict[tuple[str, str], dict[str, Part]] = attrs.field(init=False, factory=dict)
    _decoded: dict[Part, Store] = attrs.field(init=False, factory=dict)
    _services: list[Part] = attrs.field(init=False, factory=list)
    _links: dict[str, Links] = attrs.field(init=False, factory=dict)  # The key is a namespace.

    def __attrs_post_init__(self) -> None:
        for path in self.paths:
            for document in read_documents(path):
                self._add(document)

    def _add(self, document: Part) -> None:
        kind = document["kind"].text
        name = document["metadata"]["name"].text
        namespace = document["metadata"]["namespace"].text
        if kind in ("ConfigMap", "Secret") and is_built_in(document):
            self._stores.setdefault((kind, name), {})[namespace] = document
        elif kind == "Service" and is_built_in(document):
            self._services.append(document)
        else:
            self.containers += containers_in(document)

    def links(self, workload: Workload) -> Links:
        """Return the variables that the kubelet sets for Services, in this workload's pods."""
        namespace = workload.namespace
        if not workload.has_links:
            return _API_SERVER_LINKS
        if namespace not in self._links:
            links = dict(_API_SERVER_LINKS)
            for service in self._services:
                if not namespace or service["metadata"]["namespace"].text in ("", namespace):
                    links |= _service_links(service)
            self._links[namespace] = links
        return self._links[namespace]

    def store(self, kind: str, name: str, namespace: str) -> Store | None:
        """Return None if it is not in the manifests. One with no namespace may be in any."""
        found = self._stores.get((kind, name), {})
        if namespace in found:
            document = found[namespace]
        elif "" in found:
            document = found[""]
        elif not namespace and len(found) == 1:
            [document] = found.values()
        else:
            return None
        if document not in self._decoded:
            self._decoded[document] = read_store(document)
        return self._decoded[document]

    def near_store(self, kind: str, name: str) -> str | None:
        """For a ConfigMap or a Secret that is not here, describe one that may have been meant."""
        if namespaces := self._stores.get((kind, name)):
            return f"one of that name in the namespace {quote(next(iter(namespaces)))}"
        near = self._names_by_stem.get((kind, _HASH.sub("", name)))
        if not near:
            near = self._unused_names[kind].of(name)
        return f"{kind}/{shorten(near[0], 300)}" if near else None

    @functools.cached_property
    def _unused_stores(self) -> list[tuple[str, str]]:
        """A store that some pod uses has a purpose of its own, however alike its name is."""
        used: set[tuple[str, str]] = set()
        for workload in {container.workload for container in self.containers}:
            with contextlib.suppress(CannotCheck):  # It may be no workload that is being checked.
                used.update(stores_used_by(workload))
        return [store for store in self._stores if store not in used]

    @functools.cached_property
    def _unused_names(self) -> dict[str, NearMisses]:
        return {
            wanted: NearMisses(name for kind, name in self._unused_stores if kind == wanted)
            for wanted in ("ConfigMap", "Secret")
        }

    @functools.cached_property
    def _names_by_stem(self) -> dict[tuple[str, str], list[str]]:
        """A stem is a name without its hash, or without a prefix such as the release's name."""
        names: dict[tuple[str, str], list[str]] = {}
        for kind, name in self._stores:
            names.setdefault((kind, _HASH.sub("", name)), []).append(name)
        for kind, name in self._unused_stores:
            stem = _HASH.sub("", name)[:253]  # No valid name is longer.
            for dash in re.finditer("-", stem):
                names.setdefault((kind, stem[dash.end() :]), []).append(name)
        return names


def _service_links(service: Part) -> Links:
    spec = service["spec"]
    if spec["clusterIP"].text == "None" or spec["type"].text == "ExternalName":
        return {}  # It has no address, and so gives no variables.
    ports = []
    for port in spec["ports"]:
        ports.append((port["name"].text, port["port"].text, port["protocol"].text or "TCP"))
    return _links(service["metadata"]["name"].text, spec["clusterIP"].text, ports)


def _links(service: str, address: str, ports: list[tuple[str, str, str]]) -> Links:
    """Each port is a name, a number and a protocol. `address` is empty if the cluster picks it."""
    variables = {}
    for name, text in link_variables(service, address or _SOME_ADDRESS, ports).items():
        is_made_up = not address and _SOME_ADDRESS in text
        variables[name] = Unknown(OUTSIDE, text) if is_made_up else text
    return dict.fromkeys(variables, variables)


# Every pod gets these, whatever its `enableServiceLinks`.
_API_SERVER_LINKS = _links("kubernetes", "", [("https", "443", "TCP")])
