"""Tells whether a list is one that `Conditions` can stand for."""

from __future__ import annotations

import functools

import attrs

from flagkit.resources.conditions import Conditions
from flagkit.resources.crd.cel import Schema
from flagkit.resources.resource import Resource
from flagkit.tools.adopt.crd.files import parse_definition, storage_version
from flagkit.tools.adopt.crd.keywords import LIST_KEYS
from flagkit.tools.adopt.crd.losses import schema_losses


@attrs.frozen
class _Holder:
    conditions: Conditions


def are_conditions(schema: Schema) -> bool:
    """Many CRDs have conditions of their own, with other limits. Those get a class of their own."""
    if schema.get(LIST_KEYS) != ["type"] or schema.get("default"):
        return False
    return not any(schema_losses(schema, _our_schema(), ""))


@functools.cache
def _our_schema() -> Schema:
    definition = parse_definition(Resource(_Holder, "example.com/v1", "Holder").docs("crd"))
    root = storage_version(definition)["schema"]["openAPIV3Schema"]
    schema: Schema = root["properties"]["spec"]["properties"]["conditions"]
    return schema
