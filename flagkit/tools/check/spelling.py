"""Finds the fields that are lost on the way to the cluster: misspelled, misplaced or repeated.

Any other unknown field is left alone, since it may belong to a newer Kubernetes.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator

from flagkit.base.text import name_only, quote
from flagkit.formats import Node
from flagkit.formats.manifests import repeats_in
from flagkit.model import fold_key
from flagkit.sources.unknown import NearMisses
from flagkit.tools.check.documents import Part

# The fields that decide what a container gets, in each kind of table. Where a field holds a table,
# or a list of tables, its entry is the kind of those.
_FIELDS: dict[str, dict[str, str | None]] = {
    "pod": {
        "containers": "container",
        "initContainers": "container",
        "volumes": "volume",
        "enableServiceLinks": None,
    },
    "container": {
        **dict.fromkeys(("name", "image", "command", "args", "workingDir")),
        "env": "variable",
        "envFrom": "envFrom item",
        "volumeMounts": "mount",
    },
    "variable": {"name": None, "value": None, "valueFrom": "valueFrom"},
    "valueFrom": {
        "configMapKeyRef": "key reference",
        "secretKeyRef": "key reference",
        "fieldRef": None,
        "resourceFieldRef": None,
    },
    "key reference": dict.fromkeys(("name", "key", "optional")),
    "envFrom item": {"prefix": None, "configMapRef": "reference", "secretRef": "reference"},
    "reference": dict.fromkeys(("name", "optional")),
    "mount": dict.fromkeys(("name", "mountPath", "subPath", "subPathExpr")),
    "volume": {
        **dict.fromkeys(("name", "image", "downwardAPI")),
        "configMap": "volume source",
        "secret": "volume source",
        "projected": "projected volume",
    },
    "projected volume": {"sources": "projection"},
    "projection": {
        **dict.fromkeys(("downwardAPI", "serviceAccountToken")),
        "configMap": "volume source",
        "secret": "volume source",
    },
    "volume source": {**dict.fromkeys(("name", "secretName", "optional")), "items": "item"},
    "item": dict.fromkeys(("key", "path")),
    "ConfigMap": dict.fromkeys(("data", "binaryData")),
    "Secret": dict.fromkeys(("data", "stringData")),
    "table around the pod": {},
}

# A container has these too, and a pod has not. They show that an indentation has slipped.
_OTHER_CONTAINER_FIELDS = (
    "ports",
    "imagePullPolicy",
    "lifecycle",
    "resizePolicy",
    "restartPolicyRules",
    "livenessProbe",
    "readinessProbe",
    "startupProbe",
    "volumeDevices",
    "terminationMessagePath",
    "terminationMessagePolicy",
    "stdin",
    "stdinOnce",
    "tty",
)

# No table directly inside one of this kind has these fields.
_NEVER_DEEPER = {
    "container": ("args", "env", "envFrom", "volumeMounts"),
    "ConfigMap": ("data", "binaryData"),
    "Secret": ("data", "stringData"),
}
# A ConfigMap or a Secret has these single values beside its data.
_BESIDE_DATA = ("apiVersion", "kind", "immutable", "type")

# These hold the names in folded form, so that a wrong letter case or a dash still matches.
_FOLDED = {kind: {fold_key(name): name for name in names} for kind, names in _FIELDS.items()}
_READ_SOMEWHERE = {name for names in _FOLDED.values() for name in names}
_CONTAINER_FIELDS = {*_FOLDED["container"], *map(fold_key, _OTHER_CONTAINER_FIELDS)}


def repeated_keys(document: Part) -> Iterator[str]:
    for key, line in repeats_in(document.node):
        fault = f"the key {quote(name_only(key))} is given twice, and only the last counts"
        yield f"{_place(document.file, line)}: {fault}; keep one"


def lost_fields(part: Part, kind: str) -> list[str]:
    """Return the faults in a table of this kind, and in the tables inside it."""
    return list(_look_into(part.node, kind, part.file))


def _look_into(node: Node, kind: str, file: str) -> Iterator[str]:
    # A value of the wrong shape is passed over here. It is refused where it is read.
    if isinstance(node.value, list):
        for item in node.value:
            yield from _look_into(item, kind, file)
    elif isinstance(node.value, dict):
        fields = _FIELDS[kind]
        for key, inner in node.value.items():
            if key not in fields:
                advice = _advice_on_name(key, kind)
                if advice is None:
                    advice = _advice_on_indentation(key, node.value, kind)
                if advice is not None:
                    yield f"{_place(file, inner.line)}: {quote(key)} {advice}"
            elif inner_kind := fields[key]:
                yield from _look_into(inner, inner_kind, file)


def _advice_on_indentation(key: str, table: dict[str, Node], kind: str) -> str | None:
    """Find the slips of indentation that only an unknown field's value shows."""
    value = table[key].value
    items = value if isinstance(value, list) else [table[key]]
    for item in items:
        for name in _NEVER_DEEPER.get(kind, ()):
            if isinstance(item.value, dict) and name in item.value:
                return f'holds "{name}", which is a field of the {kind}; indent that less'
    if kind in ("ConfigMap", "Secret") and isinstance(value, str) and key not in _BESIDE_DATA:
        has_data = any(table[name].value for name in _FIELDS[kind] if name in table)
        if not has_data:
            return f"is no field of this {kind}, which has no data; indent it under data"
    return None


# Every workload has the same unknown fields, and a search for a near name is slow.
@functools.lru_cache(maxsize=1024)
def _advice_on_name(key: str, kind: str) -> str | None:
    """Return the rest of a sentence about an unknown field, or None if it may well be right."""
    folded = fold_key(key)
    if kind == "pod" and folded in _CONTAINER_FIELDS:
        return "is a field of a container, and not of the pod; move it into the container"
    if near := NearMisses(_FOLDED[kind]).of(folded):
        return f'is no field of this {kind}; did you mean "{_FOLDED[kind][near[0]]}"?'
    if folded in _READ_SOMEWHERE:
        return f"is no field of this {kind}; it belongs elsewhere, so check its place"
    return None


def _place(file: str, line: int | None) -> str:
    return f"{file}:{line}" if line else file
