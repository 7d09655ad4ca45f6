"""The CEL rules of a CRD, and what they cost.

The API server refuses a whole CRD if its estimate of the rules' cost is too high. So each rule
carries an upper bound of that estimate, and `fit_to_budget` leaves out those that would not fit.
The figures follow k8s.io/apiserver/pkg/cel, and the tests check them against a real server.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from typing import Any

Schema = dict[str, Any]

RULES = "x-kubernetes-validations"
UNCHECKED = "unchecked"  # Until the CRD is finished, this key has what the server cannot check.

_RULE_BUDGET = 10_000_000
_CRD_BUDGET = 100_000_000
_REQUEST_BYTES = 3 * 1024 * 1024
_KEYWORDS = {
    *("true", "false", "null", "in", "as", "break", "const", "continue", "else", "for", "function"),
    *("if", "import", "let", "loop", "package", "namespace", "return", "var", "void", "while"),
}
_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}


class Test:
    """A CEL expression that is true or false, and its cost."""

    def __init__(self, text: str, cost: int, joint: str = "") -> None:
        self.text = text
        self.cost = cost
        self.joint = joint  # The outermost operator, if it is && or ||.

    def _join(self, other: Test, joint: str) -> Test:
        texts = (t.text if t.joint in ("", joint) else f"({t.text})" for t in (self, other))
        return Test(f" {joint} ".join(texts), self.cost + other.cost, joint)

    def __and__(self, other: Test) -> Test:
        return self._join(other, "&&")

    def __or__(self, other: Test) -> Test:
        return self._join(other, "||")

    def __invert__(self) -> Test:
        is_call = re.fullmatch(r"has\([\w.]+\)", self.text)
        return Test(f"!{self.text}" if is_call else f"!({self.text})", self.cost + 1)


def literal(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    is_plain = isinstance(value, str) and text[1:-1] == value and "'" not in value
    return f"'{value}'" if is_plain else text


def member(key: str) -> str | None:
    """Return how a rule names a key of its object, or None if it cannot."""
    if not re.fullmatch(r"[A-Za-z_./-][A-Za-z0-9_./-]*", key):
        return None
    name = re.sub(r"__|[./-]", lambda found: _ESCAPES[found[0]], key)
    return f"self.__{key}__" if key in _KEYWORDS else f"self.{name}"


def has(name: str) -> Test:
    return Test(f"has({name})", 1)


def compare(name: str, operator: str, value: object) -> Test:
    size = len(str(value).encode()) if isinstance(value, str) else 1
    return Test(f"{name} {operator} {literal(value)}", 2 + max(1, math.ceil(size / 10)))


def every_key(test: Test, schema: Schema) -> Test:
    """`test` is of a key called k."""
    entries = schema.get("maxProperties", _REQUEST_BYTES // 7)
    return Test(f"self.all(k, {test.text})", 2 + entries * (3 + test.cost))


def add_rule(schema: Schema, test: Test, message: str) -> None:
    rule = {"rule": test.text, "message": " ".join(message.split()), "cost": test.cost}
    schema[RULES] = [*schema.get(RULES, ()), rule]


def leave_unchecked(schema: Schema, what: str) -> None:
    schema[UNCHECKED] = [*schema.get(UNCHECKED, ()), what]


def is_visible(schema: Schema) -> bool:
    """A rule cannot look at a value that has no type, or at a list or map of such values."""
    inner = schema.get("items") or schema.get("additionalProperties")
    has_type = "type" in schema or "x-kubernetes-int-or-string" in schema
    return has_type and (not inner or is_visible(inner))


def fit_to_budget(root: Schema) -> list[str]:
    """Keep the cheapest rules that fit. Return a notice for each thing that is not checked."""
    parts = list(_walk(root, "", 1))
    rules = [
        (rule.pop("cost") * (times or _REQUEST_BYTES // (_fewest_bytes(schema) + 1)), rule, schema)
        for _, schema, times in parts
        for rule in schema.get(RULES, ())
    ]
    left = _CRD_BUDGET
    for cost, rule, schema in sorted(rules, key=lambda row: row[0]):
        if cost <= min(left, _RULE_BUDGET):
            left -= cost
            continue
        schema[RULES] = [other for other in schema[RULES] if other is not rule]
        leave_unchecked(
            schema,
            f'the rule "{rule["message"]}", which would cost too much; '
            "a max_length on each list and map on this path would bring it back",
        )
        if not schema[RULES]:
            del schema[RULES]
    return [f"{path}: {what}" for path, schema, _ in parts for what in schema.pop(UNCHECKED, ())]


def _walk(schema: Schema, path: str, times: int) -> Iterator[tuple[str, Schema, int]]:
    """Yield each part, and how often a resource may hold it. That is 0 if there is no limit."""
    yield path.lstrip("."), schema, times
    for key, inner in schema.get("properties", {}).items():
        yield from _walk(inner, f"{path}.{key}", times)
    for key, limit in ("items", "maxItems"), ("additionalProperties", "maxProperties"):
        if key in schema:
            most = max(schema[limit], 1) if limit in schema else 0
            yield from _walk(schema[key], f"{path}[]", times * most)


def _fewest_bytes(schema: Schema) -> int:
    if schema.get("type") not in ("object", "string", "array"):
        return 1
    required = (key for key in schema.get("required", ()) if is_visible(schema["properties"][key]))
    return 2 + sum(len(key) + 5 for key in required if member(key))


def visible_name(schema: Schema, key: str) -> str | None:
    return member(key) if is_visible(schema["properties"][key]) else None
