"""The schemas of single values in a CRD, and the rules on a map's keys."""

from __future__ import annotations

import math
from datetime import timedelta
from fractions import Fraction
from typing import Any

from flagkit.base.text import escape, listing
from flagkit.describe.type_info import TypeInfo, identity_of
from flagkit.formats.times import parse_duration
from flagkit.kinds import data_as_text
from flagkit.kinds.constraints import CONSTRAINTS
from flagkit.kinds.selector import OPERATORS
from flagkit.render.patterns import escaped, go_can_read
from flagkit.resources.crd import cel
from flagkit.resources.crd.cel import Schema, Test
from flagkit.resources.server import server_schema
from flagkit.values.selector import DNS_LABEL, LABEL_VALUE

ANYTHING = "x-kubernetes-preserve-unknown-fields"

_OPERATORS = {"min": ">=", "above": ">", "max": "<=", "below": "<"}
_LONGEST = "2562047h47m16.854775s"
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")


def nullable(schema: Schema) -> Schema:
    return with_enum_inside(schema) | {"nullable": True}


def with_enum_inside(schema: Schema) -> Schema:
    """The server refuses null by any `enum`, even one that has it. It skips `allOf` for null."""
    if "enum" not in schema:
        return schema
    others = {key: part for key, part in schema.items() if key != "enum"}
    return others | {"allOf": [{"enum": schema["enum"]}]}


def about(text: str) -> Schema:
    return {"description": text} if text else {}


def with_types(types: list[str]) -> Schema:
    """Return the start of a schema for values of these JSON types."""
    names = set(types) - ({"integer"} if "number" in types else set())
    if names == {"integer", "string"}:
        any_of = [{"type": "integer"}, {"type": "string"}]
        return {"anyOf": any_of, "x-kubernetes-int-or-string": True}
    if len(names) > 1:
        return {ANYTHING: True}
    return {"type": "integer", "format": "int64"} if names == {"integer"} else {"type": names.pop()}


def types_of(info: TypeInfo) -> list[str]:
    return [name for member in info.get("items", [info]) for name in server_schema(member)["type"]]


def single(info: TypeInfo, subject: str = "self") -> Schema:
    """`subject` is what the rules call the value."""
    if "table" in info:
        return _label_selector()
    checks = server_schema(info)
    schema = with_types(checks.pop("type")) | checks
    if info.get("measure") == "duration":
        _add_duration_limits(schema, info, subject)
    for name, limit in info.get("constraints", {}).items():
        if name in _OPERATORS:
            _add_bound(schema, info, name, limit, subject)
        elif name == "pattern" and not go_can_read(limit):
            cel.leave_unchecked(schema, "its pattern, which Go cannot read")
        else:
            schema[CONSTRAINTS[name].keyword] = limit
    return schema


def union(info: TypeInfo) -> Schema:
    """Each JSON type gets the checks of its member, if only one member has that type."""
    schema = with_types(types_of(info))
    members = [(server_schema(member)["type"], single(member)) for member in info["items"]]
    texts = [checks for types, checks in members if "string" in types]
    numbers = [checks for types, checks in members if {"integer", "number"} & set(types)]
    patterns = [_as_pattern(checks) for checks in texts]
    if texts and all(patterns):
        schema["pattern"] = "|".join(filter(None, patterns))
    if len(numbers) == 1 and "enum" not in numbers[0]:
        schema |= {key: numbers[0][key] for key in _BOUNDS if key in numbers[0]}
    has_more = any({cel.RULES, "minLength", "maxLength"} & checks.keys() for _, checks in members)
    is_loose = len(numbers) > 1 or any("enum" in checks for checks in numbers)
    if has_more or is_loose or not cel.is_visible(schema):
        cel.leave_unchecked(schema, f"that it is a valid {info['name']}")
    return schema


def _as_pattern(schema: Schema) -> str | None:
    if "enum" in schema:
        return f"^({'|'.join(escaped(data_as_text(value)) for value in schema['enum'])})$"
    return schema.get("pattern")


def _add_bound(schema: Schema, info: TypeInfo, name: str, limit: Any, subject: str) -> None:
    operator, measure = _OPERATORS[name], info.get("measure")
    test = None
    if "enum" in schema and isinstance(limit, (int, float)):
        allows = CONSTRAINTS[name].allows
        schema["enum"] = [v for v in schema["enum"] if isinstance(v, str) or allows(v, limit)]
    elif measure == "duration":
        test = _duration_test(info, subject, operator, limit)
        if "unit" in info:
            _add_number_bound(schema, name, _in_units(limit, info["unit"]))
    elif measure == "quantity":
        call = f"quantity(string({subject})).compareTo(quantity({cel.literal(limit)}))"
        test = Test(f"{call} {operator} 0", 60 + len(limit) // 10)
    elif measure == "percent" and isinstance(limit, str):
        number = Test(f"int({subject}.replace('%', '')) {operator} {limit[:-1]}", 22)
        test = Test(f"type({subject}) == int", 12) | number
    elif not isinstance(limit, (int, float)):
        phrase = CONSTRAINTS[name].phrase.format(data_as_text(limit))
        cel.leave_unchecked(schema, f"that it is {phrase}")
    elif schema.get("type") != "number":
        _add_number_bound(schema, name, limit)
    elif math.isfinite(limit) and (limit % 1 or abs(limit) > 2**53):
        # The server drops a bound's fraction when it compares a whole number with it.
        test = cel.compare(subject, operator, float(limit))
    elif math.isfinite(limit):
        side = "Minimum" if name in ("min", "above") else "Maximum"
        if side.lower() not in schema or not CONSTRAINTS[name].allows(schema[side.lower()], limit):
            schema[side.lower()] = limit
            schema |= {"exclusive" + side: True} if name in ("above", "below") else {}
    if test:
        cel.add_rule(schema, test, CONSTRAINTS[name].fault.format(data_as_text(limit)))


def _add_number_bound(schema: Schema, name: str, limit: Fraction | float) -> None:
    """Put a bound on an integer. The server keeps bounds as floats, so a huge one is left out."""
    if not -(2**53) <= limit <= 2**53:
        is_idle = limit >= 2**63 - 1 if name in ("max", "below") else limit <= -(2**63)
        if not is_idle:
            cel.leave_unchecked(schema, "a bound beyond 2^53")
    elif name in ("min", "above"):
        lowest = math.ceil(limit) if name == "min" else math.floor(limit) + 1
        schema["minimum"] = max(lowest, schema.get("minimum", lowest))
    else:
        highest = math.floor(limit) if name == "max" else math.ceil(limit) - 1
        schema["maximum"] = min(highest, schema.get("maximum", highest))


def _in_units(duration: str, unit: str) -> Fraction:
    microseconds = parse_duration(timedelta, duration) // timedelta(microseconds=1)
    in_a_thousand_units = parse_duration(timedelta, f"1000{unit}") // timedelta(microseconds=1)
    return Fraction(microseconds * 1000, in_a_thousand_units)


def _duration_test(info: TypeInfo, subject: str, operator: str, limit: str) -> Test:
    test = Test(f"duration({subject}) {operator} duration('{limit}')", 4 + subject.count("."))
    return Test(f"type({subject}) == int", 30) | test if "unit" in info else test


def _add_duration_limits(schema: Schema, info: TypeInfo, subject: str) -> None:
    """The rule fails for text that is no duration, or is too long a one for Go."""
    test = _duration_test(info, subject, "<=", _LONGEST)
    cel.add_rule(schema, test, "is not a duration; write one such as 30s or 1h30m")
    if "unit" in info:
        longest = min(math.floor(_in_units(_LONGEST, info["unit"])), 2**53)
        schema |= {"minimum": -longest, "maximum": longest}
        schema |= {"multipleOf": 1000} if info["unit"] == "ns" else {}


def _label_selector() -> Schema:
    def value() -> Schema:
        return {"type": "string", "pattern": f"^({LABEL_VALUE})?$"}

    key = rf"^({DNS_LABEL}(\.{DNS_LABEL})*/)?{LABEL_VALUE}$"
    expression: Schema = {
        "type": "object",
        "required": ["key", "operator"],
        "properties": {
            "key": {"type": "string", "pattern": key, "maxLength": 317},
            "operator": {"type": "string", "enum": list(OPERATORS)},
            "values": {"type": "array", "items": value()},
        },
        **_no_other_keys(["key", "operator"], ["key", "operator", "values"]),
    }
    needs_values = "(self.operator == 'In' || self.operator == 'NotIn')"
    test = Test(f"{needs_values} == (has(self.values) && size(self.values) > 0)", 12)
    cel.add_rule(expression, test, "In and NotIn need values, and the other operators take none")
    return {
        "type": "object",
        "x-kubernetes-map-type": "atomic",
        "properties": {
            "matchLabels": {"type": "object", "additionalProperties": value()},
            "matchExpressions": {"type": "array", "items": expression},
        },
        **_no_other_keys(
            [], ["matchLabels"], ["matchExpressions"], ["matchLabels", "matchExpressions"]
        ),
    }


def _no_other_keys(*choices: list[str]) -> Schema:
    """Make the server refuse an object unless its keys are exactly those of one choice.

    It would otherwise prune an unknown key, and the selector `{app: db}` would match everything.
    Neither OpenAPI nor CEL can name an unknown key in a CRD, so the keys are kept and counted.
    """
    counts: list[Schema] = []
    for keys in choices:
        required = {"required": keys} if keys else {}
        counts.append({**required, "maxProperties": len(keys)})
    return {ANYTHING: True, "anyOf": counts}


def add_key_rules(schema: Schema, key: TypeInfo) -> None:
    """OpenAPI says nothing of a map's keys, so each check of them is a rule."""
    tests: list[tuple[Test, str]] = []
    limits = dict(key.get("constraints", {}))
    if "choices" in key:
        words = key["choices"]
        if "additionalProperties" in schema:
            schema["maxProperties"] = min(len(words), schema.get("maxProperties", len(words)))
        test = Test(f"k in [{', '.join(map(cel.literal, words))}]", 11 + len(words))
        tests.append((test, f"is not a choice; write {listing(words)}"))
    elif identity_of(key) == "int":
        tests.append((_matches("^(0|-?[1-9][0-9]{0,17})$"), "is not an integer"))
    for name in ("min_length", "max_length"):
        if (limit := limits.pop(name, None)) is not None:
            test = Test(f"size(k) {_OPERATORS[name[:3]]} {limit}", 3)
            tests.append((test, CONSTRAINTS[name].fault.format(limit)))
    if "pattern" in limits and go_can_read(limits["pattern"]):
        pattern = limits.pop("pattern")
        tests.append((_matches(pattern), CONSTRAINTS["pattern"].fault.format(escape(pattern))))

    can_check = "additionalProperties" in schema and cel.is_visible(schema)
    for test, fault in tests if can_check else ():
        cel.add_rule(schema, cel.every_key(test, schema), f"has a key that {fault}")
    if limits or (tests and not can_check) or not (tests or identity_of(key) == "str"):
        cel.leave_unchecked(schema, "its keys")


def _matches(pattern: str) -> Test:
    return Test(f"k.matches({cel.literal(pattern)})", 2 + len(pattern.encode()) // 4)
