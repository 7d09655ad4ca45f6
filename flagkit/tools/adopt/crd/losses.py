"""Compares a CRD with the one that its adopted module writes. Each difference is a breaking line.

Their paths are those of the resource, such as `spec.secretRef.name`.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from flagkit.base.text import dotted, shorten
from flagkit.describe.info import DifferenceInfo
from flagkit.resources.crd.cel import ANYTHING, RULES, Schema
from flagkit.tools.adopt.crd.files import Definition, storage_version
from flagkit.tools.adopt.crd.keywords import admits_null, simplified

Losses = Iterator[DifferenceInfo]

# `Resource` takes these as they are, or `losses` looks inside them.
_CARRIED_IN_SPEC = ("group", "names", "scope", "versions")
_CARRIED_IN_VERSION = ("name", "storage", "schema", "subresources", "additionalPrinterColumns")
_USUAL = {
    "conversion": {"strategy": "None"},
    "preserveUnknownFields": False,
    "served": True,
    "deprecated": False,
}
# These are not compared as they stand.
_JUDGED_APART = ("description", "properties", "required", "items", "default", "nullable", RULES)


def losses(old: Definition, new: Definition) -> Losses:
    before, after = storage_version(old), storage_version(new)
    for version in old["spec"]["versions"]:
        if version is not before:
            text = f"{version['name']} is not carried over, since a Resource is one version"
            yield _breaking("versions", text)
    for table, carried in [(old["spec"], _CARRIED_IN_SPEC), (before, _CARRIED_IN_VERSION)]:
        for key, value in table.items():
            if key not in carried and value != _USUAL.get(key):
                yield _breaking(key, f"is not carried over: {_shown(value)}")
    if "status" in after.get("subresources", {}) and "status" not in before.get("subresources", {}):
        text = "is now a subresource, so a write to the resource itself no longer changes it"
        yield _breaking("status", text)
    for column in before.get("additionalPrinterColumns", ()):
        if column.get("priority", 0) not in (0, 1):
            yield _breaking("columns", f"the priority of {_shown(column['name'])} is now 1")
    roots = before["schema"]["openAPIV3Schema"], after["schema"]["openAPIV3Schema"]
    yield from _root_losses(*roots)


def _root_losses(old: Schema, new: Schema) -> Losses:
    """First settle the points in which the two may differ with no effect on any verdict."""
    before, after = dict(old.get("properties", {})), dict(new["properties"])
    always_there = ("apiVersion", "kind", "metadata")
    for key in always_there:
        before.setdefault(key, after[key])
    for key, own in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")]:
        before[key] = {"type": own} | before[key]
    for key in ("apiVersion", "kind"):  # The server admits only the CRD's own.
        before[key].pop("enum", None)
    if "status" in before:
        before["status"] = before["status"] | {ANYTHING: True}  # A notice tells of this.
    elif "status" in after:
        del after["status"]
    required = [key for key in old.get("required", ()) if key not in always_there]
    if "spec" in before and "spec" not in required and after["spec"].get("default") == {}:
        before["spec"] = {"default": {}} | before["spec"]  # No spec reads as an empty one does.
    old = old | {"properties": before, "required": required}
    yield from schema_losses(old, new | {"properties": after}, "")


def schema_losses(old: Schema, new: Schema, path: str) -> Losses:
    old, new = simplified(old), simplified(new)
    if "type" not in old and ANYTHING in old and new.get("type") == "object":
        yield _breaking(path, "took any value, and now takes only a table")
        return
    if isinstance(old.get("additionalProperties"), dict) and "additionalProperties" in new:
        values = old.pop("additionalProperties"), new.pop("additionalProperties")
        yield from _item_losses(*values, f"{path}[]")
        yield from _refusal_losses(*values, f"{path}[]")
    if "items" in old and "items" in new:
        yield from _item_losses(old["items"], new["items"], f"{path}[]")
    for keyword in dict.fromkeys([*old, *new]):
        if keyword not in _JUDGED_APART and old.get(keyword) != new.get(keyword):
            yield _keyword_loss(keyword, old, new, path)
    yield from _rule_losses(old.get(RULES, []), new.get(RULES, []), path)

    before, after = old.get("properties", {}), new.get("properties", {})
    for key in dict.fromkeys([*before, *after, *old.get("required", ())]):
        inner = dotted(path, key or '""')
        if key in before and key in after:
            yield from _presence_losses(old, new, key, inner)
            yield from schema_losses(before[key], after[key], inner)
        elif key in after:
            yield _breaking(inner, "is new")
        elif path == "metadata":
            yield _breaking(inner, f"its checks are not carried over: {_shown(before.get(key))}")
        else:
            yield _breaking(inner, "is not carried over, so the server drops it")


def _item_losses(old: Schema, new: Schema, path: str) -> Losses:
    if "default" in old:
        yield _breaking(path, f"its default is not carried over: {_shown(old['default'])}")
    if admits_null(new) and not admits_null(old):
        yield _breaking(path, "may now be null")
    yield from schema_losses(old, new, path)


def _keyword_loss(keyword: str, old: Schema, new: Schema, path: str) -> DifferenceInfo:
    if keyword == ANYTHING and keyword in old:
        return _breaking(path, "kept the keys that it does not list, and the server now drops them")
    if keyword not in new:
        return _breaking(path, f"its {keyword} is not carried over: {_shown(old[keyword])}")
    before = _shown(old[keyword]) if keyword in old else "not set"
    return _breaking(path, f"its {keyword} was {before}, and is now {_shown(new[keyword])}")


def _rule_losses(old: list[Schema], new: list[Schema], path: str) -> Losses:
    for rule in old:
        if rule not in new:
            yield _breaking(path, f"a rule is not carried over: {_shown(rule['rule'])}")
    for rule in new:
        if rule not in old:
            yield _breaking(path, f"has a new rule: {_shown(rule['rule'])}")


def _presence_losses(old: Schema, new: Schema, key: str, path: str) -> Losses:
    """Compare what the server does where a key is missing or null."""
    before, after = old["properties"][key], new["properties"][key]
    # The server fills in a default before it looks for what is required.
    was_required = key in old.get("required", ()) and "default" not in before
    is_required = key in new.get("required", ()) and "default" not in after
    old_default = _filled(before, before.get("default"))
    new_default = _filled(after, after.get("default"))
    if is_required and not was_required:
        yield _breaking(path, "could be left out, and is now required")
    elif was_required and not is_required:
        yield _breaking(path, "was required, and may now be left out")
    elif before.get("default") != after.get("default") and old_default != new_default:
        defaults = _shown(old_default), _shown(new_default)
        yield _breaking(path, "its default was {}, and is now {}".format(*defaults))
    # Otherwise the server drops a null that it does not admit, which reads as None too.
    null_matters = was_required or old_default is not None
    if null_matters and admits_null(before) != admits_null(after):
        yield _breaking(path, "null no longer means the same")
    elif not was_required:
        yield from _refusal_losses(before, after, path)


def _refusal_losses(old: Schema, new: Schema, path: str) -> Losses:
    """The server keeps the null of a nullable key, and then its enum refuses it."""
    if old.get("nullable") and not admits_null(old) and not new.get("nullable"):
        yield _breaking(path, "its enum refused null, which the server now drops")


def _filled(schema: Schema, data: Any) -> Any:
    """Return the data as the server stores it, with the defaults inside it filled in."""
    if isinstance(data, list):
        return [_filled(schema.get("items", {}), item) for item in data]
    if isinstance(data, str) and schema.get("format") == "date-time":
        return data.replace("+00:00", "Z")
    if not isinstance(data, dict):
        return data
    properties = schema.get("properties", {})
    values = schema.get("additionalProperties")
    other = values if isinstance(values, dict) else {}
    defaults = {key: inner["default"] for key, inner in properties.items() if "default" in inner}
    return {key: _filled(properties.get(key, other), v) for key, v in (defaults | data).items()}


def _shown(data: Any) -> str:
    return "not set" if data is None else shorten(json.dumps(data, ensure_ascii=False), 120)


def _breaking(path: str, text: str) -> DifferenceInfo:
    return {"verdict": "breaking", "path": path, "text": text}
