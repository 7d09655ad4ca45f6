"""Writes the last statement of a custom resource's module, `resource = Resource(...)`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from flagkit.tools.adopt.writer.hints import Hints, rule_call
from flagkit.tools.adopt.writer.layout import Code, brackets, call, text
from flagkit.tools.adopt.writer.module import Module, Scope
from flagkit.tools.adopt.writer.notes import comments, differences_of
from flagkit.tools.adopt.writer.plain import plain


def resource_lines(module: Module, hints: Hints) -> list[str]:
    """Write the classes of the spec and the status, and return the statement."""
    scope = Scope(module)
    names: Mapping[str, Any] = module.info["resource"]
    types = {setting["path"]: setting["type"] for setting in module.info["settings"]}
    spec = Code(hints.object_class(types["spec"]["object"]))

    options: dict[str, Code] = {}
    if "status" in types:
        options["status"] = hints.of(types["status"], "status", scope).bare
    usual = {
        "plural": names["kind"].lower() + "s" if _has_plain_plural(names["kind"]) else None,
        "singular": names["kind"].lower(),
        "list_kind": names["kind"] + "List",
        "scope": "Namespaced",
    }
    for name in (*usual, "short_names", "categories", "labels", "annotations"):
        if names.get(name) and names[name] != usual.get(name):
            options[name] = plain(names[name], scope)
    if names.get("columns"):
        options["columns"] = brackets("[", [_column(c, scope) for c in names["columns"]], "]")
    if names.get("scale"):
        options["scale"] = _scale(names["scale"], scope)
    if "requires_spec" in names:
        options["require_spec"] = plain(names["requires_spec"], scope)
    all_rules = {"rules": types["spec"].get("rules"), "object_rules": names.get("root_rules")}
    for name, rules in all_rules.items():
        if rules:
            options[name] = brackets("[", [rule_call(rule, scope) for rule in rules], "]")

    arguments = spec, text(f"{names['group']}/{names['version']}"), text(names["kind"])
    statement = call(scope.use("flagkit", "Resource"), *arguments, keywords=options)
    return comments(differences_of(module.info)) + statement.lines("", "resource = ")


def _has_plain_plural(kind: str) -> bool:
    """For any other kind the plural is spelled out, so that the reader need not work it out."""
    return not kind.lower().endswith(("s", "x", "z", "h", "y"))


def _column(column: Mapping[str, Any], scope: Scope) -> Code:
    options = {"type": text(column["type"])}
    if column.get("format"):
        options["format"] = plain(column["format"], scope)
    if column.get("description"):
        options["help"] = plain(column["description"], scope)
    if column.get("priority"):
        options["wide"] = Code("True")
    arguments = text(column["name"]), text(column["jsonPath"])
    return call(scope.use("flagkit", "Column"), *arguments, keywords=options)


def _scale(scale: Mapping[str, Any], scope: Scope) -> Code:
    keys = ("specReplicasPath", "statusReplicasPath", "labelSelectorPath")
    return call(
        scope.use("flagkit", "Scale"), *[plain(scale[k], scope) for k in keys if k in scale]
    )
