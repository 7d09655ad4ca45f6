"""Finds what stops a pod, or is lost from it, in its arguments, variables and volumes.

A fault in any container stops the whole pod, so all of them are looked at.
"""

from __future__ import annotations

from collections.abc import Iterator

from flagkit.base.problems import Origin, Problem
from flagkit.base.text import quote, shorten
from flagkit.formats import Node
from flagkit.formats.manifests import repeated
from flagkit.tools.check.documents import QUOTE_IT, Part, value_of
from flagkit.tools.check.manifests import Manifests
from flagkit.tools.check.paths import below, leaves_the_volume, normal
from flagkit.tools.check.spelling import lost_fields, repeated_keys
from flagkit.tools.check.stores import KEY_RULE, is_valid_key
from flagkit.tools.check.workloads import Container, Workload, sources_of, stores_used_by

CANNOT_START = "the pod cannot start"

# The kubelet itself writes the files of these volumes.
_WRITTEN_VOLUMES = ("configMap", "secret", "projected", "downwardAPI")


def refusals(container: Container, manifests: Manifests) -> Iterator[Problem]:
    """Yield the faults of the container's whole pod, and of the ConfigMaps and Secrets it uses."""
    for fault in _in_documents(container.workload, manifests):
        yield Problem(None, None, fault)

    pod = container.workload.pod
    for name in repeated(volume["name"].text for volume in pod["volumes"]):
        yield _stops_the_pod(f"two volumes are called {quote(name)}")
    volumes = {}
    for volume in pod["volumes"]:
        name = volume["name"].text
        volumes[name] = volume
        for fault in _in_volume(volume):
            yield _stops_the_pod(f"volume {quote(name)}: {fault}")
    for name in container.workload.claims:
        volumes[name] = Part(Node({}), pod.file)

    for spec in (*pod["initContainers"], *pod["containers"]):
        for problem in _in_container(spec, volumes):
            if spec.node is container.spec.node:
                yield problem
            else:
                yield Problem(None, None, f"in {shorten(spec['name'].text)}: {problem}")


def _stops_the_pod(fault: str, origin: Origin | None = None) -> Problem:
    return Problem(None, origin, f"{fault}; {CANNOT_START}")


def repeated_variables(container: Container) -> Iterator[Problem]:
    for name in repeated(entry["name"].text for entry in container.spec["env"]):
        message = "is in env twice, which server-side apply refuses, as in Helm 4; keep one"
        yield Problem(None, Origin("env", name), message)


def _in_documents(workload: Workload, manifests: Manifests) -> Iterator[str]:
    yield from repeated_keys(workload.document)
    for table in workload.around_pod:
        yield from lost_fields(table, "table around the pod")
    yield from lost_fields(workload.pod, "pod")
    for kind, name in stores_used_by(workload):
        if store := manifests.store(kind, name, workload.namespace):
            yield from store.faults


def _in_container(spec: Part, volumes: dict[str, Part]) -> Iterator[Problem]:
    for key in ("command", "args"):
        for at, word in enumerate(spec[key]):
            if word.needs_quotes:
                yield Problem(None, None, f"{key}[{at}]: {QUOTE_IT}")
    for entry in spec["env"]:
        name = entry["name"]
        origin = Origin("env", name.text.partition("=")[0])
        for fault in _in_variable(entry, name.text):
            yield _stops_the_pod(fault, origin)
        if entry["value"].needs_quotes or name.needs_quotes:
            yield Problem(None, origin, QUOTE_IT)
    for source in spec["envFrom"]:
        for fault in _in_env_from(source):
            yield _stops_the_pod(f"envFrom: {fault}")

    for path in repeated(mount["mountPath"].text for mount in spec["volumeMounts"]):
        yield _stops_the_pod(f"two mounts are at {quote(path)}")
    for fault in _files_in_written_volumes(spec, volumes):
        yield _stops_the_pod(fault)
    for mount in spec["volumeMounts"]:
        for fault in _in_mount(mount, volumes):
            yield _stops_the_pod(f"the mount of {quote(mount['name'].text)}: {fault}")


def _present(table: Part, *keys: str) -> list[Part]:
    """Return the values of those keys that the table has."""
    return [table[key] for key in keys if table[key]]


def _in_variable(entry: Part, name: str) -> Iterator[str]:
    if not name or "=" in name:
        yield 'a variable needs a name, with no "=" in it'
    source = entry["valueFrom"]
    if not source:
        return
    if entry["value"].text:
        yield "it has both value and valueFrom"
    if len(_present(source, *source.entries())) != 1:
        yield "its valueFrom needs exactly one source"
    for reference in _present(source, "configMapKeyRef", "secretKeyRef"):
        if not (reference["name"].text and reference["key"].text):
            yield f"its {reference.name} needs a name and a key"
        elif not is_valid_key(reference["key"].text):
            yield f"in its {reference.name}, {KEY_RULE}"
        yield from _in_reference(reference, "name", "key")


def _in_env_from(source: Part) -> Iterator[str]:
    references = _present(source, "configMapRef", "secretRef")
    if len(references) != 1 or not references[0]["name"].text:
        yield "each item needs one configMapRef or one secretRef, with a name"
    yield from _unquoted(source, "prefix")
    for reference in references:
        yield from _in_reference(reference, "name")


def _in_reference(reference: Part, *text_keys: str) -> Iterator[str]:
    yield from _unquoted(reference, *text_keys)
    optional = reference["optional"]
    if optional and not isinstance(value_of(optional.text, optional.node), bool):
        yield "its optional must be true or false, with no quotes"


def _unquoted(table: Part, *keys: str) -> Iterator[str]:
    for key in keys:
        if table[key].needs_quotes:
            yield f"its {key} reads as a number or a boolean, and needs quotes"


def _in_mount(mount: Part, volumes: dict[str, Part]) -> Iterator[str]:
    yield from _unquoted(mount, "subPath", "subPathExpr")
    if mount["name"].text not in volumes:
        yield "no volume has that name"
    if not mount["mountPath"].text:
        yield "it has no mountPath"
    if mount["subPath"].text and mount["subPathExpr"].text:
        yield "it has both subPath and subPathExpr"
    for key in ("subPath", "subPathExpr"):
        if leaves_the_volume(mount[key].text):
            yield f'its {key} must be a relative path, with no ".."'


def _files_in_written_volumes(spec: Part, volumes: dict[str, Part]) -> Iterator[str]:
    """The kubelet makes a folder for each mount inside such a volume, and no file fits on that."""
    mounts = {normal(mount["mountPath"].text): mount for mount in spec["volumeMounts"]}
    for path, mount in mounts.items():
        if not _shows_one_file(mount, volumes):
            continue
        around = [other for other in mounts if below(path, other)]
        if not around:
            continue
        closest = max(around, key=len)
        if _is_written(mounts[closest], volumes):
            yield (
                f"the file {quote(path)} is mounted inside the mount at "
                f"{quote(closest)}, where the kubelet makes a folder for it "
                "(one projected volume can hold both)"
            )


def _is_written(mount: Part, volumes: dict[str, Part]) -> bool:
    volume = volumes.get(mount["name"].text)
    return volume is not None and any(volume[kind] for kind in _WRITTEN_VOLUMES)


def _shows_one_file(mount: Part, volumes: dict[str, Part]) -> bool:
    if not _is_written(mount, volumes):
        return False
    # A key has no slash, so the only folders in the volume are those that its paths make.
    paths = [normal(path) for path in _paths_in(volumes[mount["name"].text])]
    if mount["subPathExpr"].text:
        return all(path.count("/") == 1 for path in paths)
    inner = normal(mount["subPath"].text)
    return inner != "/" and not any(below(path, inner) for path in paths)


def _paths_in(volume: Part) -> Iterator[str]:
    for source in sources_of(volume):
        yield from _item_paths(source)
        if token := source["serviceAccountToken"]:
            yield token["path"].text


def _item_paths(source: Part) -> Iterator[str]:
    for kind in ("configMap", "secret", "downwardAPI"):
        for item in source[kind]["items"]:
            yield item["path"].text


def _in_volume(volume: Part) -> Iterator[str]:
    projections = list(volume["projected"]["sources"])
    for table in (volume, *projections):
        kinds = [kind for kind in (*_WRITTEN_VOLUMES, "emptyDir") if table[kind]]
        if len(kinds) > 1:
            yield f"it has both {kinds[0]} and {kinds[1]} in one item"
    for path in repeated(path for source in projections for path in _item_paths(source)):
        yield f"two of its items have the path {quote(path)}"

    # A Secret is named by `secretName` in a plain volume, and by `name` in a projected one.
    sources = [(volume["configMap"], "name"), (volume["secret"], "secretName")]
    for source in projections:
        sources += [(source["configMap"], "name"), (source["secret"], "name")]
    for source, name_key in sources:
        yield from _in_volume_source(source, name_key)


def _in_volume_source(source: Part, name_key: str) -> Iterator[str]:
    if source and not source[name_key].text:
        yield f"its {source.name} needs {name_key}"
    yield from _in_reference(source, name_key)
    for item in source["items"]:
        yield from _unquoted(item, "key", "path")
        path = item["path"].text
        if not (item["key"].text and path) or leaves_the_volume(path) or path.startswith(".."):
            yield 'each of its items needs a key, and a relative path with no ".."'
