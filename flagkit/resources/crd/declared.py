"""The CEL rules that an author asks for: each `Rule`, and those for `Flag(immutable=True)`.

The schema writer only marks their places. The rules are added once the schema is whole, because
what keeps a field from being removed stands on the objects around it.
"""

from __future__ import annotations

import math

import attrs

from flagkit.resources.crd import cel
from flagkit.resources.crd.cel import Schema, Test

# Until the CRD is finished, these keys mark a schema.
OWN_RULES = "own rules"  # The author's rules, as the CRD spells them.
IMMUTABLE = "immutable"
HAS_DEFAULT = "has default"  # An immutable field is not None while it is absent.


@attrs.frozen
class _Kept:
    """An immutable field, as an object around it sees it."""

    keys: tuple[str, ...]  # They lead from that object to the field.
    may_be_added: bool  # It is None while it is absent, so to set it changes no value.


def add_immutable_rules(root: Schema) -> None:
    _protect(root, has_old_value=True)


def _protect(schema: Schema, has_old_value: bool) -> list[_Kept]:
    """Add the rules in a schema. Return the immutable fields that would go if its value went.

    The server has no old value for anything in a list without keys.
    """
    kept = []
    may_be_added = not schema.pop(HAS_DEFAULT, False)
    if schema.pop(IMMUTABLE, False):
        if not has_old_value:
            cel.leave_unchecked(schema, "that it is immutable; give each list around it a list_key")
        elif cel.is_visible(schema):
            test = Test("self == oldSelf", cost=3 + math.ceil(cel.largest_size(schema) / 10))
            cel.add_rule(schema, test, "is immutable")
            kept.append(_Kept((), may_be_added))
        else:
            cel.leave_unchecked(schema, "that it is immutable")

    for key, inner in schema.get("properties", {}).items():
        is_always_there = key in schema.get("required", ()) or "default" in inner
        for field in _protect(inner, has_old_value):
            field = attrs.evolve(field, keys=(key, *field.keys))
            if "nullable" in inner or not is_always_there:
                _refuse_removal(schema, field)
            if len(field.keys) == 1 and not (is_always_there or field.may_be_added):
                _refuse_addition(schema, key)
            kept.append(field)
    # An item or an entry may be removed as a whole, so its fields are not handed up.
    if "items" in schema:
        is_keyed = schema.get("x-kubernetes-list-type") == "map"
        _protect(schema["items"], has_old_value and is_keyed)
    if "additionalProperties" in schema:
        _protect(schema["additionalProperties"], has_old_value)
    return kept


def _refuse_removal(schema: Schema, field: _Kept) -> None:
    """`self == oldSelf` runs only where both have a value. So the object must see to the rest."""
    path = ".".join(field.keys)
    if not all(map(cel.member, field.keys)):
        cel.leave_unchecked(schema, f"that {path} is not removed")
        return
    was_set, is_set = _is_set("oldSelf", field.keys), _is_set("self", field.keys)
    cel.add_rule(schema, ~was_set | is_set, f"{path} is immutable, and cannot be removed")


def _refuse_addition(schema: Schema, key: str) -> None:
    """The CRD lacks this field's default. To set the field later would change its value unseen."""
    if cel.member(key):
        test = _is_set("oldSelf", (key,)) | ~_is_set("self", (key,))
        cel.add_rule(schema, test, f"{key} is immutable, and cannot be set later")


def _is_set(subject: str, keys: tuple[str, ...]) -> Test:
    tests = []
    for depth, key in enumerate(keys, start=1):
        subject += str(cel.member(key)).removeprefix("self")
        tests.append(Test(f"has({subject})", cost=depth + 1))
    return cel.all_of(tests)


def add_own_rules(root: Schema) -> None:
    """Call this after `fit_to_budget`. Only the server knows their cost, so none is left out."""
    for schema in cel.schemas_in(root):
        rules = schema.pop(OWN_RULES, ())
        if rules:
            schema[cel.RULES] = [*rules, *schema.get(cel.RULES, ())]


def leave_out(schema: Schema, replacement: Schema) -> None:
    """Give a notice for what is marked in a schema that the CRD cannot have."""
    for inner in cel.schemas_in(schema):
        if inner.get(IMMUTABLE):
            cel.leave_unchecked(replacement, "that it is immutable")
        for rule in inner.get(OWN_RULES, ()):
            cel.leave_unchecked(replacement, f'the rule "{rule["rule"]}"')
