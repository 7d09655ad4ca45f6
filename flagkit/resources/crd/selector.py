"""A label selector in a CRD. There it is always a table, as in Kubernetes' own objects."""

from __future__ import annotations

import itertools

from flagkit.resources.crd import cel
from flagkit.resources.crd.cel import ANYTHING, Schema, Test
from flagkit.values import LABEL_KEY, LABEL_VALUE

_KEY_CHECKS = {
    "pattern": f"^{LABEL_KEY}$",
    "maxLength": 317,  # A key is a prefix of up to 253 characters, a slash, and up to 63 more.
}
_VALUE_CHECKS = {"pattern": f"^({LABEL_VALUE})?$"}


def label_selector(table: Schema) -> Schema:
    """`table` is the JSON Schema of its shape. This adds the checks of what it holds."""
    schema: Schema = {"type": "object", "x-kubernetes-map-type": "atomic"}
    schema |= _for_server(table)
    properties = schema["properties"]
    properties["matchLabels"]["additionalProperties"] |= _VALUE_CHECKS

    expression = properties["matchExpressions"]["items"]
    expression["properties"]["key"] |= _KEY_CHECKS
    expression["properties"]["values"]["items"] |= _VALUE_CHECKS
    needs_values = "(self.operator == 'In' || self.operator == 'NotIn')"
    test = Test(f"{needs_values} == (has(self.values) && size(self.values) > 0)", cost=12)
    cel.add_rule(expression, test, "In and NotIn need values, and the other operators take none")
    return schema


def _for_server(shape: Schema) -> Schema:
    """Return a copy of a JSON Schema, in the form that a CRD allows."""
    schema: Schema = {key: shape[key] for key in ("type", "required", "enum") if key in shape}
    if "properties" in shape:
        schema["properties"] = {key: _for_server(part) for key, part in shape["properties"].items()}
    if "items" in shape:
        schema["items"] = _for_server(shape["items"])
    if shape.get("additionalProperties") is False:
        schema |= _no_other_keys(shape)
    elif "additionalProperties" in shape:
        schema["additionalProperties"] = _for_server(shape["additionalProperties"])
    return schema


def _no_other_keys(shape: Schema) -> Schema:
    """Make the server refuse an object that has an unknown key.

    It would otherwise prune that key, and the selector `{app: db}` would match everything.
    Neither OpenAPI nor CEL can name an unknown key in a CRD, so the keys are kept and counted:
    for one of the allowed sets of keys, the object must have them all and no more.
    """
    required = shape.get("required", [])
    optional = [key for key in shape["properties"] if key not in required]
    choices: list[Schema] = []
    for count in range(len(optional) + 1):
        for chosen in itertools.combinations(optional, count):
            keys = [*required, *chosen]
            if keys:
                choices.append({"required": keys, "maxProperties": len(keys)})
            else:
                choices.append({"maxProperties": 0})
    return {ANYTHING: True, "anyOf": choices}
