"""Finds a CRD in a file of manifests, and gives it as plain data."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from flagkit.base.text import listing, shorten
from flagkit.formats import Node
from flagkit.formats.manifests import parse_as_kubectl
from flagkit.tools.adopt.crd.shape import fault_in
from flagkit.tools.check.documents import MANIFEST_DEPTH, CannotCheck, read_documents, value_of
from flagkit.tools.target import CommandError

Definition = dict[str, Any]

_KIND = "CustomResourceDefinition"
_API_VERSION = "apiextensions.k8s.io/v1"
# An action of Helm's, where a line or a value begins. A description may have one further on.
_TEMPLATE = re.compile(r"""(?m)^[ \t]*(- +)?(.*?[\w"']: +["']?)?\{\{""")
_RENDER_IT = "is a chart's template; give it what `helm template --include-crds` prints"


def is_manifest(path: str) -> bool:
    """Say whether a file is meant to hold a CRD. A snapshot is JSON too, but it has no kind."""
    if path.lower().endswith((".yaml", ".yml")):
        return True
    if not (path.lower().endswith(".json") and Path(path).is_file()):
        return False
    try:
        data = json.loads(Path(path).read_bytes())
    except (OSError, ValueError, RecursionError):
        return False
    return isinstance(data, dict) and "kind" in data


def read_definition(path: str, kind: str | None) -> Definition:
    """Return the file's only CRD, or that of the kind."""
    definitions = _definitions_in(path)
    kinds = listing([shorten(_kind_of(definition)) for definition in definitions], "and")
    if kind:
        definitions = [found for found in definitions if kind.lower() in _names_of(found)]
    if not definitions:
        raise CommandError(f"{path} has no CRD of the kind {kind}; it has {kinds}")
    if len(definitions) > 1 and kind:
        names = listing([shorten(_full_name(definition)) for definition in definitions])
        raise CommandError(f"{path} has several CRDs of the kind {kind}; give --kind {names}")
    if len(definitions) > 1:
        raise CommandError(f"{path} has several CRDs: {kinds}; choose one with --kind")
    return definitions[0]


def parse_definition(text: str) -> Definition:
    """Read a CRD that flagkit has written."""
    (node,) = parse_as_kubectl(text, MANIFEST_DEPTH, str)
    definition: Definition = _data_of(node)
    return definition


def storage_version(definition: Definition) -> dict[str, Any]:
    versions: list[dict[str, Any]] = definition["spec"]["versions"]
    return next(version for version in versions if version.get("storage"))


def _definitions_in(path: str) -> list[Definition]:
    try:
        documents = [part for part in read_documents(path) if part["kind"].text == _KIND]
    except CannotCheck as error:
        raise CommandError(f"{path} {_RENDER_IT}" if _is_template(path) else str(error)) from None
    if not documents:
        raise CommandError(f"{path} has no {_KIND}")

    definitions = [_data_of(document.node) for document in documents]
    for definition in definitions:
        if "{{" in json.dumps(definition.get("metadata")) and _is_template(path):
            raise CommandError(f"{path} {_RENDER_IT}")
        if definition.get("apiVersion") != _API_VERSION:
            raise CommandError(f"{path} has a CRD that is not of {_API_VERSION}; convert it first")
        if fault := fault_in(definition):
            raise CommandError(f"{path} has a CRD that is not valid: {fault}")
    return definitions


def _is_template(path: str) -> bool:
    try:
        return bool(_TEMPLATE.search(Path(path).read_text("utf-8", errors="replace")))
    except OSError:
        return False


def _data_of(node: Node) -> Any:
    """A key whose value is null is left out, as it is by `kubectl apply`."""
    value = node.value
    if isinstance(value, dict):
        return {key: _data_of(part) for key, part in value.items() if part.value is not None}
    if isinstance(value, list):
        return [_data_of(item) for item in value]
    return value_of(value, node) if isinstance(value, str) else value


def _kind_of(definition: Definition) -> str:
    return str(definition["spec"]["names"]["kind"])


def _full_name(definition: Definition) -> str:
    return f"{definition['spec']['names']['plural']}.{definition['spec']['group']}"


def _names_of(definition: Definition) -> tuple[str, str]:
    return _kind_of(definition).lower(), _full_name(definition)
