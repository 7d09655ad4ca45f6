"""The CEL rules of a CRD, and what they cost.

The API server refuses a whole CRD if its estimate of the rules' cost is too high. So each rule
carries an upper bound of that estimate, and `fit_to_budget` leaves out those that would not fit.
The figures follow k8s.io/apiserver/pkg/cel, and the tests check them against a real server.
"""

from __future__ import annotations

import functools
import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

import attrs

Schema = dict[str, Any]

ANYTHING = "x-kubernetes-preserve-unknown-fields"
RULES = "x-kubernetes-validations"
UNCHECKED = "unchecked"  # Until the CRD is finished, this key has what the server cannot check.

_RULE_BUDGET = 10_000_000
_CRD_BUDGET = 100_000_000
_REQUEST_BYTES = 3 * 1024 * 1024

# A rule cannot name a key that is a word of CEL, or that has certain characters, unless escaped.
_KEYWORDS = [
    "true",
    "false",
    "null",
    "in",
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "package",
    "namespace",
    "return",
    "var",
    "void",
    "while",
]
_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}


@attrs.frozen
class Test:
    """A CEL expression that is true or false, and its cost. Combine them with &, | and ~."""

    text: str
    cost: int
    joint: str = ""  # This is the outermost operator, if that is && or ||.

    def _join(self, other: Test, joint: str) -> Test:
        text = f"{self._as_operand(joint)} {joint} {other._as_operand(joint)}"
        return Test(text, self.cost + other.cost, joint)

    def _as_operand(self, joint: str) -> str:
        return self.text if self.joint in ("", joint) else f"({self.text})"

    def __and__(self, other: Test) -> Test:
        return self._join(other, "&&")

    def __or__(self, other: Test) -> Test:
        return self._join(other, "||")

    def __invert__(self) -> Test:
        is_call = re.fullmatch(r"has\([\w.]+\)", self.text)
        return Test(f"!{self.text}" if is_call else f"!({self.text})", self.cost + 1)


def all_of(tests: Iterable[Test]) -> Test:
    return functools.reduce(Test.__and__, tests)


def any_of(tests: Iterable[Test]) -> Test:
    return functools.reduce(Test.__or__, tests)


def literal(value: object) -> str:
    """Write a value in CEL. Text that needs no escapes gets single quotes, which read better."""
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
    size = len(value.encode()) if isinstance(value, str) else 1
    return Test(f"{name} {operator} {literal(value)}", 2 + max(1, math.ceil(size / 10)))


def every_key(test: Test, schema: Schema) -> Test:
    """Apply a test to each key of a map. The test calls the key `k`."""
    # With no limit, the server assumes a request that is full of the shortest entries.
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


@attrs.frozen
class _Place:
    """One part of the whole schema."""

    path: str
    schema: Schema
    limit: int | None  # A resource may hold it this many times. None means that there is no limit.

    def most_occurrences(self) -> int:
        if self.limit is not None:
            return self.limit
        # The server then assumes a request that is full of such values, with commas between them.
        return _REQUEST_BYTES // (_fewest_bytes(self.schema) + 1)


def fit_to_budget(root: Schema) -> list[str]:
    """Keep the cheapest rules that fit. Return a notice for each thing that is not checked."""
    places = list(_places_in(root, "", 1))
    rules = []
    for place in places:
        for rule in place.schema.get(RULES, ()):
            cost = rule.pop("cost") * place.most_occurrences()
            rules.append((cost, rule, place.schema))

    left = _CRD_BUDGET
    for cost, rule, schema in sorted(rules, key=lambda row: row[0]):
        if cost <= min(left, _RULE_BUDGET):
            left -= cost
        else:
            _drop_rule(schema, rule)

    notices = []
    for place in places:
        for what in place.schema.pop(UNCHECKED, ()):
            notices.append(f"{place.path}: {what}")
    return notices


def _drop_rule(schema: Schema, rule: dict[str, Any]) -> None:
    schema[RULES] = [other for other in schema[RULES] if other is not rule]
    if not schema[RULES]:
        del schema[RULES]
    parts = "list, map and text" if rule["rule"] == "self == oldSelf" else "list and map"
    leave_unchecked(
        schema,
        f'the rule "{rule["message"]}", which would cost too much; '
        f"a max_length on each {parts} on this path would bring it back",
    )


def _places_in(schema: Schema, path: str, limit: int | None) -> Iterator[_Place]:
    yield _Place(path.lstrip("."), schema, limit)
    for key, inner in schema.get("properties", {}).items():
        yield from _places_in(inner, f"{path}.{key}", limit)
    for key, length_key in [("items", "maxItems"), ("additionalProperties", "maxProperties")]:
        if key in schema:
            inner_limit = None
            if limit is not None and length_key in schema:
                inner_limit = limit * max(schema[length_key], 1)
            yield from _places_in(schema[key], f"{path}[]", inner_limit)


def schemas_in(schema: Schema) -> list[Schema]:
    """Return a schema, and that of each value inside it."""
    return [place.schema for place in _places_in(schema, "", 1)]


def largest_size(schema: Schema) -> int:
    """Return at least the size that the server assumes for a value when a rule compares it."""
    if schema.get("type") in ("boolean", "integer", "number") or "properties" in schema:
        return 1
    if schema.get("type") == "string" and "maxLength" in schema:
        return int(4 * schema["maxLength"])  # A character may take four bytes.
    if schema.get("type") == "string" and "enum" in schema:
        return max(len(word.encode()) for word in schema["enum"])
    return int(schema.get("maxItems") or schema.get("maxProperties") or _REQUEST_BYTES)


def _fewest_bytes(schema: Schema) -> int:
    """Return at most the size that the server assumes for the shortest JSON of a value."""
    if schema.get("type") not in ("object", "string", "array"):
        return 1
    size = len("{}")
    for key in schema.get("required", ()):
        if visible_name(schema, key):
            size += len(key) + len('"":0,')
    return size


def visible_name(schema: Schema, key: str) -> str | None:
    """Return how a rule names a key of this object, or None if no rule can look at it."""
    return member(key) if is_visible(schema["properties"][key]) else None
