"""Finds what the API server refuses in a pod's arguments, variables and volumes.

A fault in any container stops the whole pod, so all of them are looked at.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from flagkit.base.problems import Origin, Problem
from flagkit.base.text import quote, shorten
from flagkit.kubernetes.documents import Part
from flagkit.kubernetes.manifests import Container

QUOTE_IT = "Kubernetes takes only text here, and this reads as a number or a boolean; quote it"
CANNOT_START = "the pod cannot start"


def refusals(container: Container) -> Iterator[Problem]:
    pod = container.workload.pod
    names = [volume["name"].text for volume in pod["volumes"]]
    faults = [f"two volumes are called {quote(name)}" for name in _repeated(names)]
    for volume in pod["volumes"]:
        faults += [f"volume {quote(volume['name'].text)}: {f}" for f in _in_volume(volume)]
    yield from (Problem(None, None, f"{fault}; {CANNOT_START}") for fault in faults)

    volumes = {*names, *container.workload.claims}
    for spec in (*pod["initContainers"], *pod["containers"]):
        for problem in _in_container(spec, volumes):
            if spec.node is not container.spec.node:
                problem = Problem(None, None, f"in {shorten(spec['name'].text)}: {problem}")
            yield problem


def repeated_variables(container: Container) -> Iterator[Problem]:
    for name in _repeated(entry["name"].text for entry in container.spec["env"]):
        message = "is in env twice, which server-side apply refuses, as in Helm 4; keep one"
        yield Problem(None, Origin("env", name), message)


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, times in Counter(names).items() if times > 1]


def _in_container(spec: Part, volumes: set[str]) -> Iterator[Problem]:
    for key in ("command", "args"):
        for at, word in enumerate(spec[key]):
            if word.needs_quotes:
                yield Problem(None, None, f"{key}[{at}]: {QUOTE_IT}")
    for entry in spec["env"]:
        name = entry["name"]
        messages = [f"{fault}; {CANNOT_START}" for fault in _in_variable(entry, name.text)]
        if entry["value"].needs_quotes or name.needs_quotes:
            messages.append(QUOTE_IT)
        for message in messages:
            yield Problem(None, Origin("env", name.text.partition("=")[0]), message)

    faults = [f"envFrom: {fault}" for source in spec["envFrom"] for fault in _in_env_from(source)]
    paths = (mount["mountPath"].text for mount in spec["volumeMounts"])
    faults += [f"two mounts are at {quote(path)}" for path in _repeated(paths)]
    for mount in spec["volumeMounts"]:
        volume = quote(mount["name"].text)
        faults += [f"the mount of {volume}: {fault}" for fault in _in_mount(mount, volumes)]
    yield from (Problem(None, None, f"{fault}; {CANNOT_START}") for fault in faults)


def _in_variable(entry: Part, name: str) -> Iterator[str]:
    if not name or "=" in name:
        yield 'a variable needs a name, with no "=" in it'
    source = entry["valueFrom"]
    if not source:
        return
    if entry["value"].text:
        yield "it has both value and valueFrom"
    if sum(map(bool, source.entries().values())) != 1:
        yield "its valueFrom needs exactly one source"
    for reference in filter(None, [source["configMapKeyRef"], source["secretKeyRef"]]):
        if not (reference["name"].text and reference["key"].text):
            yield f"its {reference.name} needs a name and a key"


def _in_env_from(source: Part) -> Iterator[str]:
    references = list(filter(None, [source["configMapRef"], source["secretRef"]]))
    if len(references) != 1 or not references[0]["name"].text:
        yield "each item needs one configMapRef or one secretRef, with a name"


def _in_mount(mount: Part, volumes: set[str]) -> Iterator[str]:
    if mount["name"].text not in volumes:
        yield "no volume has that name"
    if not mount["mountPath"].text:
        yield "it has no mountPath"
    if mount["subPath"].text and mount["subPathExpr"].text:
        yield "it has both subPath and subPathExpr"
    for key in ("subPath", "subPathExpr"):
        if leaves_the_volume(mount[key].text):
            yield f'its {key} must be a relative path, with no ".."'


def _in_volume(volume: Part) -> Iterator[str]:
    # A Secret is named by `secretName` in a plain volume, and by `name` in a projected one.
    sources = [(volume["configMap"], "name"), (volume["secret"], "secretName")]
    for source in volume["projected"]["sources"]:
        sources += [(source["configMap"], "name"), (source["secret"], "name")]
    for source, key in sources:
        if source and not source[key].text:
            yield f"its {source.name} needs {key}"
        for item in source["items"]:
            path = item["path"].text
            if not (item["key"].text and path) or leaves_the_volume(path) or path.startswith(".."):
                yield 'each of its items needs a key, and a relative path with no ".."'


def leaves_the_volume(path: str) -> bool:
    return path.startswith("/") or ".." in path.split("/")
