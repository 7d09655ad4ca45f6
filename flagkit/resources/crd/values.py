"""The schemas of single values in a CRD, and the rules on a map's keys."""

from __future__ import annotations

import math
from datetime import timedelta
from fractions import Fraction
from typing import Any

from flagkit.base.text import escape, listing
from flagkit.describe.type_info import TypeInfo, identity_of
from flagkit.formats.go import parse_duration
from flagkit.kinds import data_as_text
from flagkit.kinds.constraints import CONSTRAINTS
from flagkit.render.patterns import escaped, go_can_read
from flagkit.resources.crd import cel
from flagkit.resources.crd.cel import ANYTHING, Schema, Test
from flagkit.resources.crd.selector import label_selector
from flagkit.resources.server import server_schema

_OPERATORS = {"min": ">=", "above": ">", "max": "<=", "below": "<"}
_LONGEST = "2562047h47m16.854775s"  # Go has no longer duration, in whole microseconds.
_LARGEST_EXACT = 2**53  # The server keeps bounds as floats, which are exact only up to here.
NUMBER_CHECKS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")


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
    names = set(types)
    if "number" in names:
        names.discard("integer")  # Each integer is a number too.
    if names == {"integer", "string"}:
        any_of = [{"type": "integer"}, {"type": "string"}]
        return {"anyOf": any_of, "x-kubernetes-int-or-string": True}
    if len(names) > 1:
        return {ANYTHING: True}
    if names == {"integer"}:
        return {"type": "integer", "format": "int64"}
    return {"type": names.pop()}


def types_of(info: TypeInfo) -> list[str]:
    """Return the JSON types of a single value, or of all the members of a union."""
    types = []
    for member in info.get("items", [info]):
        types += server_schema(member)["type"]
    return types


def single(info: TypeInfo, subject: str = "self") -> Schema:
    """Return the schema of a single value. `subject` is what the rules call the value."""
    if "table" in info:
        return label_selector(info["table"])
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
    texts, numbers = [], []
    is_exact = cel.is_visible(schema)
    for member in info["items"]:
        types, checks = server_schema(member)["type"], single(member)
        if "string" in types:
            texts.append(checks)
        if "integer" in types or "number" in types:
            numbers.append(checks)
        if cel.RULES in checks or "minLength" in checks or "maxLength" in checks:
            is_exact = False

    patterns = [_as_pattern(checks) for checks in texts]
    if patterns and all(patterns):
        schema["pattern"] = "|".join(patterns)
    if len(numbers) == 1 and "enum" not in numbers[0]:
        schema |= {key: numbers[0][key] for key in NUMBER_CHECKS if key in numbers[0]}
    elif numbers:
        is_exact = False
    if not is_exact:
        cel.leave_unchecked(schema, f"that it is a valid {info['name']}")
    return schema


def _as_pattern(schema: Schema) -> str:
    """Return the pattern of the text that a schema admits. It is empty if any text will do."""
    if "enum" in schema:
        words = [escaped(data_as_text(value)) for value in schema["enum"]]
        return f"^({'|'.join(words)})$"
    return str(schema.get("pattern", ""))


def _add_bound(schema: Schema, info: TypeInfo, name: str, limit: Any, subject: str) -> None:
    """Add `min`, `max`, `above` or `below`. It becomes a rule where OpenAPI cannot say it."""
    operator, measure = _OPERATORS[name], info.get("measure")
    test = None
    if "enum" in schema and isinstance(limit, (int, float)):
        allows = CONSTRAINTS[name].allows
        schema["enum"] = [v for v in schema["enum"] if isinstance(v, str) or allows(v, limit)]
    elif measure == "duration":
        test = _duration_test(info, subject, operator, limit)
        if "unit" in info:
            _add_integer_bound(schema, name, _in_units(limit, info["unit"]))
    elif measure == "quantity":
        call = f"quantity(string({subject})).compareTo(quantity({cel.literal(limit)}))"
        test = Test(f"{call} {operator} 0", cost=60 + len(limit) // 10)
    elif measure == "percent" and isinstance(limit, str):
        percent = f"int({subject}.replace('%', ''))"
        is_within = Test(f"{percent} {operator} {limit.removesuffix('%')}", cost=22)
        test = Test(f"type({subject}) == int", cost=12) | is_within
    elif not isinstance(limit, (int, float)):
        phrase = CONSTRAINTS[name].phrase.format(data_as_text(limit))
        cel.leave_unchecked(schema, f"that it is {phrase}")
    elif schema.get("type") != "number":
        _add_integer_bound(schema, name, limit)
    elif math.isfinite(limit) and (limit % 1 != 0 or abs(limit) > _LARGEST_EXACT):
        # The server drops a bound's fraction when it compares a whole number with it.
        test = cel.compare(subject, operator, float(limit))
    elif math.isfinite(limit):
        _add_float_bound(schema, name, limit)
    if test:
        cel.add_rule(schema, test, CONSTRAINTS[name].fault.format(data_as_text(limit)))


def _add_float_bound(schema: Schema, name: str, limit: float) -> None:
    if name in ("min", "above"):
        keyword, exclusive_keyword = "minimum", "exclusiveMinimum"
    else:
        keyword, exclusive_keyword = "maximum", "exclusiveMaximum"
    if keyword in schema and CONSTRAINTS[name].allows(schema[keyword], limit):
        return  # The bound that is there already is at least as strict.
    schema[keyword] = limit
    if name in ("above", "below"):
        schema[exclusive_keyword] = True


def _add_integer_bound(schema: Schema, name: str, limit: Fraction | float) -> None:
    if not -_LARGEST_EXACT <= limit <= _LARGEST_EXACT:
        # The server's integers have 64 bits, so a bound beyond those needs no check.
        always_holds = limit >= 2**63 - 1 if name in ("max", "below") else limit <= -(2**63)
        if not always_holds:
            cel.leave_unchecked(schema, "a bound beyond 2^53")
    elif name in ("min", "above"):
        lowest = math.ceil(limit) if name == "min" else math.floor(limit) + 1
        schema["minimum"] = max(lowest, schema.get("minimum", lowest))
    else:
        highest = math.floor(limit) if name == "max" else math.ceil(limit) - 1
        schema["maximum"] = min(highest, schema.get("maximum", highest))


def _in_units(duration: str, unit: str) -> Fraction:
    """A timedelta cannot hold one nanosecond, so this measures a thousand of the unit."""
    microseconds = parse_duration(timedelta, duration) // timedelta(microseconds=1)
    in_a_thousand_units = parse_duration(timedelta, f"1000{unit}") // timedelta(microseconds=1)
    return Fraction(microseconds * 1000, in_a_thousand_units)


def _duration_test(info: TypeInfo, subject: str, operator: str, limit: str) -> Test:
    test = Test(f"duration({subject}) {operator} duration('{limit}')", cost=4 + subject.count("."))
    if "unit" in info:  # It may also be a plain number, which OpenAPI's own bounds check.
        return Test(f"type({subject}) == int", cost=30) | test
    return test


def _add_duration_limits(schema: Schema, info: TypeInfo, subject: str) -> None:
    """The rule fails for text that is no duration, or is too long a one for Go."""
    test = _duration_test(info, subject, "<=", _LONGEST)
    cel.add_rule(schema, test, "is not a duration; write one such as 30s or 1h30m")
    if "unit" in info:
        longest = min(math.floor(_in_units(_LONGEST, info["unit"])), _LARGEST_EXACT)
        schema |= {"minimum": -longest, "maximum": longest}
        if info["unit"] == "ns":
            schema["multipleOf"] = 1000  # A timedelta holds whole microseconds.


def add_key_rules(schema: Schema, key: TypeInfo) -> None:
    """OpenAPI says nothing of a map's keys, so each check of them is a rule."""
    tests: list[tuple[Test, str]] = []
    limits = dict(key.get("constraints", {}))  # Each is taken out when it gets a test.
    if "choices" in key:
        words = key["choices"]
        if "additionalProperties" in schema:
            schema["maxProperties"] = min(len(words), schema.get("maxProperties", len(words)))
        test = Test(f"k in [{', '.join(map(cel.literal, words))}]", cost=11 + len(words))
        tests.append((test, f"is not a choice; write {listing(words)}"))
    elif identity_of(key) == "int":
        tests.append((_matches("^(0|-?[1-9][0-9]{0,17})$"), "is not an integer"))
    for name, operator in [("min_length", ">="), ("max_length", "<=")]:
        if name in limits:
            limit = limits.pop(name)
            test = Test(f"size(k) {operator} {limit}", cost=3)
            tests.append((test, CONSTRAINTS[name].fault.format(limit)))
    if "pattern" in limits and go_can_read(limits["pattern"]):
        pattern = limits.pop("pattern")
        tests.append((_matches(pattern), CONSTRAINTS["pattern"].fault.format(escape(pattern))))

    if not tests:
        is_checked = identity_of(key) == "str"  # Any key is text, so that needs no test.
    elif "additionalProperties" in schema and cel.is_visible(schema):
        is_checked = True
        for test, fault in tests:
            cel.add_rule(schema, cel.every_key(test, schema), f"has a key that {fault}")
    else:
        is_checked = False
    if limits or not is_checked:
        cel.leave_unchecked(schema, "its keys")


def _matches(pattern: str) -> Test:
    return Test(f"k.matches({cel.literal(pattern)})", cost=2 + len(pattern.encode()) // 4)
