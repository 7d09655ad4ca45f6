"""Finds the custom resources of one kind in manifests, and reads them as a controller would."""

from __future__ import annotations

import math
from collections.abc import Sequence

from flagkit.base.location import FAILED, Location
from flagkit.base.text import quote
from flagkit.formats import NUMBER, QUOTED, Node
from flagkit.kinds import data_as_text
from flagkit.load.objects import Object
from flagkit.model import Program
from flagkit.model.fields import Group, Section
from flagkit.resources.reading import read_nodes, resource_location
from flagkit.tools.check.documents import CannotCheck, Part, read_documents, value_of
from flagkit.tools.check.findings import Checked, Subject, gathering
from flagkit.tools.check.nulls import warn_of_dropped_nulls
from flagkit.tools.check.server_rules import list_rules, list_within


def find_resources(program: Program, paths: Sequence[str]) -> list[Part]:
    """Return the resources of the program's kind and group, whatever their version."""
    names = program.options.resource
    assert names
    found = []
    for path in paths:
        for document in read_documents(path):
            if document["kind"].text != names["kind"]:
                continue
            if document["apiVersion"].text.partition("/")[0] == names["group"]:
                found.append(document)
    if not found:
        raise CannotCheck(f"the manifests hold no {names['kind']} of {names['group']}")
    return found


def check_resource(program: Program, document: Part) -> Checked:
    subject = Subject.of_resource(document)
    root = resource_location(strict=True)
    report = root.context.report
    with gathering(subject.title, report):
        _read(program, document, root)
    given = 0 if report.problems else _given_in_spec(program, document)
    unchecked = list(dict.fromkeys(report.unchecked))
    return Checked(subject, report.problems, report.warnings, unchecked, given)


def _read(program: Program, document: Part, root: Location) -> None:
    """Read the spec and the status. The problems are left in the location's report."""
    names = program.options.resource
    assert names
    location = Location(root.context, "file", document.file, line=document.node.line, verbatim=True)
    version = document["apiVersion"].text.partition("/")[2]
    if version != names["version"]:
        location.fail(
            f"its version is {quote(version)}, and the CRD serves only {names['version']}"
        )
        return
    list_rules(names.get("root_rules", ()), "", root)
    parts = {setting.path: setting for setting in program.settings}
    given = {"spec": Node({})}  # A spec that is absent or null is read as an empty one.
    for key, item in document.entries().items():
        is_null = item.node.value is None
        if not (is_null and key in parts):  # A null spec or status is an absent one.
            given[key] = item.node
    has_rules = bool(parts["spec"].kind.rules)
    if names.get("requires_spec", has_rules) and not document["spec"]:
        reason = "since it has rules" if has_rules else "but not set"
        location.at("spec", "spec").fail(f"required, {reason}")
    for key, node in given.items():
        if key in parts:
            typed = _typed(node)
            inside = location.at(key, key, node.line)
            instance = read_nodes(parts[key], typed, inside)
            if instance is not FAILED:
                list_within(parts[key].kind, instance, key, root)
            if key == "spec" and instance is not FAILED and not root.context.report.problems:
                warn_of_dropped_nulls(parts[key], typed, instance, inside)
        elif key not in ("apiVersion", "kind", "metadata"):
            hint = root.context.report.suggest(key, parts, '"{}"')
            location.at(path="", key="", line=node.line).fail(f"unknown key {quote(key)}{hint}")


def _typed(node: Node) -> Node:
    """Return what the API server gets from kubectl, which makes 2.1 of 2.10. Lines are kept."""
    if isinstance(node.value, dict):
        return Node({key: _typed(item) for key, item in node.value.items()}, line=node.line)
    if isinstance(node.value, list):
        return Node([_typed(item) for item in node.value], line=node.line)
    if node.value is None:
        return Node(None, line=node.line)  # To kubectl a blank is a null, so its style is dropped.
    value = value_of(node.value, node)
    if isinstance(value, str):
        return Node(value, QUOTED, node.line)
    if isinstance(value, float) and not math.isfinite(value):  # JSON cannot spell these.
        return Node(str(value), NUMBER, node.line)
    return Node(data_as_text(value), NUMBER, node.line)


def _given_in_spec(program: Program, document: Part) -> int:
    """Count the settings that the resource gives a value."""
    spec = next(setting.kind for setting in program.settings if setting.path == "spec")
    if not isinstance(spec, Object):  # The author's own hook reads it, as one value.
        return 1 if document["spec"] else 0
    return _given_in_table(spec.group, document["spec"])


def _given_in_table(group: Group, table: Part) -> int:
    given = 0
    for field in group.fields:
        value = table.find(field.key or "")
        if isinstance(field, Section):
            given += _given_in_table(field, value)
        elif value:
            given += 1
    return given
