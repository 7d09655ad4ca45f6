"""Describes a CRD's storage version for the writer: its names, its spec and its status."""

from __future__ import annotations

from typing import Any, cast

from flagkit.describe.info import ProgramInfo
from flagkit.resources.crd.cel import RULES, Schema
from flagkit.tools.adopt import building
from flagkit.tools.adopt.crd.files import Definition, storage_version
from flagkit.tools.adopt.crd.schemas import FREE_FORM, SchemaReader, is_required_anyway, setting

# kubectl keeps a copy of the whole old CRD here.
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def draft_of(definition: Definition) -> ProgramInfo:
    version = storage_version(definition)
    root = version["schema"]["openAPIV3Schema"]
    parts = root.get("properties", {})
    kind = definition["spec"]["names"]["kind"]
    reader = SchemaReader()

    spec = parts.get("spec", {})
    spec_type = reader.object_type(spec, [f"{kind}Spec"])
    if RULES in spec:
        spec_type["rules"] = spec[RULES]
    settings = [setting("spec", "spec", spec_type)]
    status = parts.get("status", {})
    if status.get("properties"):
        settings.append(setting("status", "status", reader.object_type(status, [f"{kind}Status"])))
    elif "status" in parts or "status" in version.get("subresources", {}):
        settings.append(setting("status", "status", FREE_FORM))

    draft = building.program(kind, settings, sources=["file"], objects=reader.objects)
    draft["key_style"] = "camel"
    draft["resource"] = cast(Any, _names(definition, version))
    if (requires_spec := _requires_spec(root, spec)) is not None:
        draft["resource"]["requires_spec"] = requires_spec
    return draft


def _requires_spec(root: Schema, spec: Schema) -> bool | None:
    """Return None where `Resource` does the same by itself."""
    is_required = "spec" in root.get("required", ()) and "default" not in spec
    if is_required != is_required_anyway(spec):
        return is_required
    # `Resource` would fill in an empty spec, and a rule on the whole object could tell.
    if not is_required and root.get(RULES) and "default" not in spec:
        return False
    return None


def _names(definition: Definition, version: dict[str, Any]) -> dict[str, Any]:
    spec, metadata = definition["spec"], definition.get("metadata", {})
    names = spec["names"]
    annotations = dict(metadata.get("annotations", {}))
    annotations.pop(_LAST_APPLIED, None)
    return {
        "group": spec["group"],
        "version": version["name"],
        "kind": names["kind"],
        "plural": names["plural"],
        "singular": names.get("singular"),
        "list_kind": names.get("listKind"),
        "short_names": names.get("shortNames", []),
        "categories": names.get("categories"),
        "scope": spec["scope"],
        "labels": metadata.get("labels"),
        "annotations": annotations,
        "columns": version.get("additionalPrinterColumns"),
        "scale": version.get("subresources", {}).get("scale"),
        "root_rules": version["schema"]["openAPIV3Schema"].get(RULES),
    }
