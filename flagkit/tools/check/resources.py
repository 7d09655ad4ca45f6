"""Finds the custom resources of one kind in manifests, and reads them as a controller would."""

from __future__ import annotations

import math
from collections.abc import Sequence

from flagkit.base.location import FAILED, Location
from flagkit.base.text import quote, shorten
from flagkit.formats import NUMBER, QUOTED, Node
from flagkit.kinds import data_as_text
from flagkit.model import Program
from flagkit.resources.reading import read_nodes
from flagkit.tools.check.documents import CannotCheck, Part, read_documents, value_of
from flagkit.tools.check.nulls import warn_of_dropped_nulls


def find_resources(program: Program, paths: Sequence[str]) -> list[tuple[str, Part]]:
    """Return each resource with its title. One of another version is among them."""
    names = program.options.resource
    assert names
    found = [
        (f"{names['kind']}/{shorten(document['metadata']['name'].text, 300)}", document)
        for path in paths
        for document in read_documents(path)
        if document["kind"].text == names["kind"]
        and document["apiVersion"].text.partition("/")[0] == names["group"]
    ]
    if not found:
        raise CannotCheck(f"the manifests hold no {names['kind']} of {names['group']}")
    return found


def read_resource(program: Program, document: Part, root: Location) -> None:
    """The problems are left in the location's context."""
    names = program.options.resource
    assert names
    location = Location(root.context, "file", document.file, line=document.node.line, verbatim=True)
    version = document["apiVersion"].text.partition("/")[2]
    if version != names["version"]:
        location.fail(
            f"its version is {quote(version)}, and the CRD serves only {names['version']}"
        )
        return
    parts = {setting.path: setting for setting in program.settings}
    given = {key: item.node for key, item in document.entries().items() if item or key not in parts}
    for key, node in ({"spec": Node({})} | given).items():
        if key in parts:
            typed, inside = _typed(node), location.at(key, key, node.line)
            instance = read_nodes(parts[key], typed, inside)
            if key == "spec" and instance is not FAILED and not root.context.report.problems:
                warn_of_dropped_nulls(parts[key], typed, instance, inside)
        elif key not in ("apiVersion", "kind", "metadata"):
            hint = root.context.report.suggest(key, parts, '"{}"')
            location.at("", "", node.line).fail(f"unknown key {quote(key)}{hint}")


def _typed(node: Node) -> Node:
    """Return what the API server gets from kubectl, which makes 2.1 of 2.10. Lines are kept."""
    if isinstance(node.value, dict):
        return Node({key: _typed(item) for key, item in node.value.items()}, line=node.line)
    if isinstance(node.value, list):
        return Node([_typed(item) for item in node.value], line=node.line)
    value = node.value and value_of(node.value, node)
    if value is None or isinstance(value, str):
        return Node(value, QUOTED, node.line)
    is_json = not isinstance(value, float) or math.isfinite(value)
    return Node(data_as_text(value) if is_json else node.value, NUMBER, node.line)
