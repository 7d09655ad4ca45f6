"""A custom resource's CustomResourceDefinition.

Whatever its schema admits, `Resource.read` must accept, with the same result before and after the
server fills in the defaults. What the schema cannot check gets a notice.
"""

from __future__ import annotations

import json
import re
from typing import Any

from flagkit.base.text import escape
from flagkit.describe.checksum import UNSIGNED
from flagkit.describe.info import ProgramInfo
from flagkit.formats.writers import HELM_MARK, to_yaml
from flagkit.model.resource import ResourceNames, singular_of
from flagkit.resources.crd import cel, declared
from flagkit.resources.crd.cel import ANYTHING, Schema
from flagkit.resources.crd.schemas import SchemaWriter, needs_content
from flagkit.resources.crd.values import about
from flagkit.resources.names import check_is_approved

_NOTICE = "# The API server does not check "


def render(program: ProgramInfo) -> str:
    check_is_approved(program["resource"])
    root = _root_schema(program)
    declared.add_immutable_rules(root)
    notices = cel.fit_to_budget(root)
    declared.add_own_rules(root)
    definition = _definition(program["resource"], root)
    comments = [f"# {UNSIGNED}", *map(_as_comment, notices)]
    return "\n".join([*comments, to_yaml(definition, for_helm=True)])


def _root_schema(program: ProgramInfo) -> Schema:
    parts: dict[str, Schema] = {}
    for setting in program["settings"]:
        writer = SchemaWriter(program, is_status=setting["path"] == "status")
        parts[setting["path"]] = writer.schema_of(setting["type"])
    if "status" in parts:
        parts["status"][ANYTHING] = True  # kopf keeps its progress and handlers' results there.

    root: Schema = about(parts["spec"].get("description", "")) | {"type": "object"}
    # The server refuses a CRD whose default breaks a rule, as an empty spec well may.
    may_refuse_empty = needs_content(parts["spec"]) or declared.OWN_RULES in parts["spec"]
    if program["resource"].get("requires_spec", may_refuse_empty):
        root["required"] = ["spec"]
    elif "requires_spec" not in program["resource"]:
        parts["spec"]["default"] = {}
    root["properties"] = {
        "apiVersion": {"type": "string"},
        "kind": {"type": "string"},
        "metadata": {"type": "object"},
        **parts,
    }
    root[declared.OWN_RULES] = program["resource"].get("root_rules", [])
    # `fit_to_budget` changes each place by itself, so no two places may share a dict. A copy
    # through JSON parts them, which `copy.deepcopy` would not do.
    copy: Schema = json.loads(json.dumps(root))
    return copy


def _definition(resource: ResourceNames, root: Schema) -> dict[str, Any]:
    names: dict[str, Any] = {
        "kind": resource["kind"],
        "plural": resource["plural"],
        "singular": singular_of(resource),
    }
    if "list_kind" in resource:
        names["listKind"] = resource["list_kind"]
    if resource["short_names"]:
        names["shortNames"] = resource["short_names"]
    if "categories" in resource:
        names["categories"] = resource["categories"]

    metadata: dict[str, Any] = {"name": f"{resource['plural']}.{resource['group']}"}
    if "labels" in resource:
        metadata["labels"] = resource["labels"]
    if "annotations" in resource:
        metadata["annotations"] = resource["annotations"]

    version: dict[str, Any] = {"name": resource["version"], "served": True, "storage": True}
    if "status" in root["properties"]:
        version["subresources"] = {"status": {}}
    if "scale" in resource:
        version.setdefault("subresources", {})["scale"] = resource["scale"]
    if "columns" in resource:
        version["additionalPrinterColumns"] = resource["columns"]
    version["schema"] = {"openAPIV3Schema": root}

    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": metadata,
        "spec": {
            "group": resource["group"],
            "scope": resource["scope"],
            "names": names,
            "versions": [version],
        },
    }


def _as_comment(notice: str) -> str:
    """Helm reads comments too, and they have no escapes. So its marks are broken by a space."""
    return _NOTICE + re.sub(HELM_MARK, r" \g<0> ", escape(notice))


def notices_in(text: str) -> list[str]:
    """Return the notices that `render` put at the top of a CRD."""
    return [line.removeprefix("# ") for line in text.split("\n") if line.startswith(_NOTICE)]
