"""Finds what stops a pod, or is lost from it, in its arguments, variables and volumes.

A fault in any container stops the whole pod, so all of them are looked at.
"""

from __future__ import annotations

from collections.abc import Iterator

from flagkit.base.problems import Origin, Problem
from flagkit.base.text import quote, shorten
from flagkit.formats import Node
from flagkit.formats.repeats import repeated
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
    for fault in _in_documents(container.workload, manifests):
        yield Problem(None, None, fault)

    pod = container.workload.pod
    names = [volume["name"].text for volume in pod["volumes"]]
    faults = [f"two volumes are called {quote(name)}" for name in repeated(names)]
    for volume in pod["volumes"]:
        faults += [f"volume {quote(volume['name'].text)}: {f}" for f in _in_volume(volume)]
    yield from (Problem(None, None, f"{fault}; {CANNOT_START}") for fault in faults)

    volumes = {volume["name"].text: volume for volume in pod["volumes"]}
    volumes |= {name: Part(Node({}), pod.file) for name in container.workload.claims}
    for spec in (*pod["initContainers"], *pod["containers"]):
        for problem in _in_container(spec, volumes):
            if spec.node is not container.spec.node:
                problem = Problem(None, None, f"in {shorten(spec['name'].text)}: {problem}")
            yield problem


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
        messages = [f"{fault}; {CANNOT_START}" for fault in _in_variable(entry, name.text)]
        if entry["value"].needs_quotes or name.needs_quotes:
            messages.append(QUOTE_IT)
        for message in messages:
            yield Problem(None, Origin("env", name.text.partition("=")[0]), message)

    faults = [f"envFrom: {fault}" for source in spec["envFrom"] for fault in _in_env_from(source)]
    paths = (mount["mountPath"].text for mount in spec["volumeMounts"])
    faults += [f"two mounts are at {quote(path)}" for path in repeated(paths)]
    faults += _files_in_written_volumes(spec, volumes)
    for mount in spec["volumeMounts"]:
        volume = quote(mount["name"].text)
        faults += [f"the mount of {volume}: {fault}" for fault in _in_mount(mount, volumes)]
    yield from (Problem(None, None, f"{fault}; {CANNOT_START}") for fault in faults)


def _in_variable(entry: Part, name: str) -> Iterator[str]:
    if not name or "=" in name:
        yield 'a variable needs a name, with no "=" in it'
    if not entry.has("valueFrom"):
        return
    source = entry["valueFrom"]
    if entry["value"].text:
        yield "it has both value and valueFrom"
    if sum(map(bool, source.entries().values())) != 1:
        yield "its valueFrom needs exactly one source"
    for reference in filter(None, [source["configMapKeyRef"], source["secretKeyRef"]]):
        if not (reference["name"].text and reference["key"].text):
            yield f"its {reference.name} needs a name and a key"
        elif not is_valid_key(reference["key"].text):
            yield f"in its {reference.name}, {KEY_RULE}"
        yield from _in_reference(reference, "name", "key")


def _in_env_from(source: Part) -> Iterator[str]:
    references = list(filter(None, [source["configMapRef"], source["secretRef"]]))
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
    mounts = {normal(m["mountPath"].text): m for m in spec["volumeMounts"]}
    for path, mount in mounts.items():
        if not _shows_one_file(mount, volumes):
            continue
        around = [other for other in mounts if below(path, other)]
        if around and _is_written(mounts[max(around, key=len)], volumes):
            yield (
                f"the file {quote(path)} is mounted inside the mount at "
                f"{quote(max(around, key=len))}, where the kubelet makes a folder for it "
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
        yield from (item["path"].text for item in source[kind]["items"])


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
    for source, key in sources:
        if source and not source[key].text:
            yield f"its {source.name} needs {key}"
        yield from _in_reference(source, key)
        for item in source["items"]:
            yield from _unquoted(item, "key", "path")
            path = item["path"].text
            if not (item["key"].text and path) or leaves_the_volume(path) or path.startswith(".."):
                yield 'each of its items needs a key, and a relative path with no ".."'
