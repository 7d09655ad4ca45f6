"""Finds the pods in a document, be it of a built-in kind or of a custom one."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from flagkit.base.text import shorten
from flagkit.tools.check.documents import Part

# For each built-in kind, these keys lead to the spec of its pod.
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


@attrs.frozen(eq=False, kw_only=True)
class Workload:
    """A pod, or a resource that has a pod's template. `pod` is the pod's spec."""

    kind: str
    name: str
    namespace: str
    document: Part
    pod: Part
    around_pod: list[Part]  # The tables that lead to the pod, if we know what they may hold.
    claims: list[str]  # The volumes that a StatefulSet adds to its pods.
    is_custom: bool  # Its kind is not built into Kubernetes.
    is_test: bool  # It is one of Helm's test hooks.
    has_links: bool  # Its pods get the variables of the namespace's Services.

    def __str__(self) -> str:
        return f"{self.kind}/{shorten(self.name, 300)}"


@attrs.frozen(eq=False)
class Container:
    """One of a workload's containers or init containers."""

    workload: Workload
    spec: Part
    is_init: bool

    @property
    def name(self) -> str:
        """This may be empty in a custom kind, such as Knative's Service."""
        return self.spec["name"].text

    @property
    def image(self) -> str:
        return self.spec["image"].text

    def __str__(self) -> str:
        return f"{self.workload}, container {shorten(self.name) or '(unnamed)'}"


def is_built_in(document: Part) -> bool:
    """A custom resource may share a built-in kind's name. Its API group has a dot."""
    return "." not in document["apiVersion"].text.rpartition("/")[0]


def containers_in(document: Part) -> Iterator[Container]:
    for workload in _workloads_in(document):
        for key in ("initContainers", "containers"):
            for spec in workload.pod[key]:
                yield Container(workload, spec, is_init=key == "initContainers")


def _workloads_in(document: Part) -> Iterator[Workload]:
    kind = document["kind"].text
    if kind in _POD_SPECS and is_built_in(document):
        tables = [document]
        for key in _POD_SPECS[kind]:
            tables.append(tables[-1][key])
        *around_pod, pod = tables
        if not list(pod["containers"]):
            raise document.malformed(f"is a {kind} with no containers")
        claims = list(document["spec"]["volumeClaimTemplates"]) if kind == "StatefulSet" else []
        yield _workload(document, pod, around_pod, claims, is_custom=False)
    elif kind != "CustomResourceDefinition":  # That one is large, and starts no pod.
        for holder in _template_holders(document["spec"]):
            pod = holder["template"]["spec"]
            claims = list(holder["volumeClaimTemplates"])
            yield _workload(document, pod, [], claims, is_custom=True)


def _template_holders(part: Part) -> Iterator[Part]:
    """Yield each table, at any depth, whose `template.spec.containers` has items with an image."""
    if isinstance(part.node.value, list):
        inside = list(part)
    elif isinstance(part.node.value, dict):
        inside = list(part.entries().values())
    else:
        return
    containers = part.find("template", "spec", "containers")
    images = [container.find("image").node.value for container in containers.items_if_list()]
    if any(isinstance(image, str) for image in images):
        yield part
    for inner in inside:
        yield from _template_holders(inner)


def _workload(
    document: Part, pod: Part, around_pod: list[Part], claims: list[Part], is_custom: bool
) -> Workload:
    metadata = document["metadata"]
    hooks = metadata["annotations"]["helm.sh/hook"].text.split(",")
    links = pod["enableServiceLinks"]
    return Workload(
        kind=document["kind"].text,
        name=metadata["name"].text,
        namespace=metadata["namespace"].text,
        document=document,
        pod=pod,
        around_pod=around_pod,
        claims=[claim["metadata"]["name"].text for claim in claims],
        is_custom=is_custom,
        is_test=any(hook.strip().startswith("test") for hook in hooks),
        has_links=not links or links.is_true,
    )


def stores_used_by(workload: Workload) -> list[tuple[str, str]]:
    """Return the kind and the name of each ConfigMap and Secret that its pod refers to."""
    references: list[tuple[str, Part]] = []
    for spec in (*workload.pod["initContainers"], *workload.pod["containers"]):
        for source in spec["envFrom"]:
            references += [("ConfigMap", source["configMapRef"]), ("Secret", source["secretRef"])]
        for entry in spec["env"]:
            if entry["valueFrom"]:
                source = entry["valueFrom"]
                references.append(("ConfigMap", source["configMapKeyRef"]))
                references.append(("Secret", source["secretKeyRef"]))
    for volume in workload.pod["volumes"]:
        for source in sources_of(volume):
            references += [("ConfigMap", source["configMap"]), ("Secret", source["secret"])]
    names = [(kind, store_name(reference)) for kind, reference in references if reference]
    return list(dict.fromkeys(names))


def store_name(reference: Part) -> str:
    """A plain volume names a Secret by `secretName`. Every other reference uses `name`."""
    key = "secretName" if reference["secretName"] else "name"
    return reference[key].text


def sources_of(volume: Part) -> list[Part]:
    """Return the sources of a projected volume. Any other volume is its own one source."""
    return list(volume["projected"]["sources"]) if volume["projected"] else [volume]
