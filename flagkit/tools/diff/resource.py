"""The rules on what a custom resource has besides its fields. The table at the end lists them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from flagkit.describe.info import ProgramInfo
from flagkit.model.resource import ResourceNames, list_kind_of, singular_of
from flagkit.tools.diff.changes import BREAKING, CHANGED, COMPATIBLE, Change, Verdict, code
from flagkit.tools.diff.leftovers import unjudged
from flagkit.tools.diff.server_rules import rule_changes


def resource_changes(old: ProgramInfo, new: ProgramInfo) -> Iterator[Change]:
    if "resource" not in old or "resource" not in new:
        return
    judged: list[str] = []
    for rule, keys in _RULES.items():
        yield from rule(old["resource"], new["resource"])
        judged += keys
    for text in unjudged(old["resource"], new["resource"], judged):
        yield Change(CHANGED, "", text)


def _fixed_names(old: ResourceNames, new: ResourceNames) -> Iterator[Change]:
    names = {
        "group": (old["group"], new["group"]),
        "version": (old["version"], new["version"]),
        "kind": (old["kind"], new["kind"]),
        "plural": (old["plural"], new["plural"]),
        "scope": (old["scope"], new["scope"]),
    }
    # Where these two only follow the kind, the line about the kind says it all.
    if "singular" in old or "singular" in new:
        names["singular"] = (singular_of(old), singular_of(new))
    if "list_kind" in old or "list_kind" in new:
        names["list_kind"] = (list_kind_of(old), list_kind_of(new))
    for key, (before, after) in names.items():
        if before != after:
            yield Change(BREAKING, key, f"was {code(before)}, and is now {code(after)}")


def _short_names(old: ResourceNames, new: ResourceNames) -> Iterator[Change]:
    for name in sorted(set(old["short_names"]) ^ set(new["short_names"])):
        if name in old["short_names"]:
            yield Change(BREAKING, "short_names", f"no longer accepts {code(name)}")
        else:
            yield Change(COMPATIBLE, "short_names", f"now accepts {code(name)} too")


def _categories(old: ResourceNames, new: ResourceNames) -> Iterator[Change]:
    before, after = old.get("categories", []), new.get("categories", [])
    for name in sorted(set(before) ^ set(after)):
        command = code(f"kubectl get {name}")
        if name in before:
            yield Change(BREAKING, "categories", f"{command} no longer lists it")
        else:
            yield Change(COMPATIBLE, "categories", f"{command} now lists it too")


def _columns(old: ResourceNames, new: ResourceNames) -> Iterator[Change]:
    """No resource is refused for a column, but a script may read what `kubectl get` prints."""
    before, after = old.get("columns", []), new.get("columns", [])
    unmatched = list(after)  # Two columns may have one name, so each is matched only once.
    places = []
    for column in before:
        name = code(column["name"])
        match = next((other for other in unmatched if other["name"] == column["name"]), None)
        if match is None:
            yield Change(CHANGED, "columns", f"{name} is no longer shown")
            continue
        unmatched.remove(match)
        places.append(after.index(match))
        for text in unjudged(column, match, ("name", "description")):
            yield Change(CHANGED, "columns", f"{name}: {text}")
    for column in unmatched:
        yield Change(COMPATIBLE, "columns", f"{code(column['name'])} is new")
    if places != sorted(places):
        yield Change(CHANGED, "columns", "they are now in another order")


def _scale(old: ResourceNames, new: ResourceNames) -> Iterator[Change]:
    before: Mapping[str, object] = old.get("scale", {})
    after: Mapping[str, object] = new.get("scale", {})
    if before and not after:
        yield Change(BREAKING, "scale", f"{code('kubectl scale')} and autoscalers no longer work")
    elif after and not before:
        yield Change(COMPATIBLE, "scale", f"{code('kubectl scale')} now works")
    else:
        yield from _entries("scale", before, after, BREAKING)


def _object_rules(old: ResourceNames, new: ResourceNames) -> Iterator[Change]:
    for finding in rule_changes(old.get("root_rules", ()), new.get("root_rules", ())):
        yield Change(finding.verdict, "object_rules", finding.text)


def _requires_spec(old: ResourceNames, new: ResourceNames) -> Iterator[Change]:
    before, after = old.get("requires_spec"), new.get("requires_spec")
    if before == after:
        return
    if after is True:
        yield Change(BREAKING, "require_spec", "the server now refuses a resource with no spec")
    elif after is False:
        yield Change(CHANGED, "require_spec", "a resource may now be stored with no spec")
    else:
        text = "the spec is now required if it has a required field or a rule"
        yield Change(COMPATIBLE if before else BREAKING, "require_spec", text)


def _metadata(old: ResourceNames, new: ResourceNames) -> Iterator[Change]:
    """A selector may depend on a label of the CRD. Nothing selects by an annotation."""
    yield from _entries("labels", old.get("labels", {}), new.get("labels", {}), CHANGED)
    before, after = old.get("annotations", {}), new.get("annotations", {})
    yield from _entries("annotations", before, after, COMPATIBLE)


def _entries(
    path: str, old: Mapping[str, object], new: Mapping[str, object], verdict: Verdict
) -> Iterator[Change]:
    """A new entry is compatible. One that went or changed gets the verdict."""
    for key, value in old.items():
        if key not in new:
            yield Change(verdict, path, f"{code(key)} was removed")
        elif new[key] != value:
            text = f"{code(key)} was {code(str(value))}, and is now {code(str(new[key]))}"
            yield Change(verdict, path, text)
    for key in new:
        if key not in old:
            yield Change(COMPATIBLE, path, f"{code(key)} is new")


# Each rule, with the keys of the description that it judges.
_RULES: dict[Callable[[ResourceNames, ResourceNames], Iterator[Change]], tuple[str, ...]] = {
    _fixed_names: ("group", "version", "kind", "plural", "scope", "singular", "list_kind"),
    _short_names: ("short_names",),
    _categories: ("categories",),
    _columns: ("columns",),
    _scale: ("scale",),
    _object_rules: ("root_rules",),
    _requires_spec: ("requires_spec",),
    _metadata: ("labels", "annotations"),
}
