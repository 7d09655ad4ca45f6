"""Compares two values of the author's, as strictly as a program could."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from flagkit.model.attributes import Attribute, attributes_of, has_fields


def same(first: Any, second: Any) -> bool:
    """Say whether a program could not tell two values apart. Unlike `==`, 1 is not True."""
    if first is second:
        return True
    cls, other_cls = type(first), type(second)
    if cls is not other_cls:
        return False
    if isinstance(first, Mapping):
        return first.keys() == second.keys() and all(same(first[k], second[k]) for k in first)
    if isinstance(first, (list, tuple)):
        return len(first) == len(second) and all(map(same, first, second))
    if has_fields(cls):
        return _same_fields(cls, first, second)
    if not defines(cls, "__eq__"):  # A class with `parse` need not define equality.
        return defines(cls, "__str__") and str(first) == str(second)
    try:
        return bool(first == second or (first != first and second != second))  # Both are NaN.
    except ArithmeticError:  # Decimal's sNaN refuses to be compared.
        return str(first) == str(second)


def _same_fields(cls: type, first: Any, second: Any) -> bool:
    return all(_same_field(attribute, first, second) for attribute in attributes_of(cls))


def _same_field(attribute: Attribute, first: Any, second: Any) -> bool:
    if not attribute.init:
        return True
    value = getattr(first, attribute.name)
    # A field with eq=False counts too, unless it holds something that cannot be compared.
    if attribute.counts_for_equality or defines(type(value), "__eq__"):
        return same(value, getattr(second, attribute.name))
    return True


def defines(cls: type, method: str) -> bool:
    """Say whether a class has its own version of one of `object`'s methods."""
    return getattr(cls, method) is not getattr(object, method)
