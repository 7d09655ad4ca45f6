"""The steps of an attrs class's `__init__`, taken one at a time.

`__init__` serves in the usual case. It will not do where it would convert a value a second time,
where a default needs the instance so far, or where every failure is wanted, and whose it is.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs
from attrs import NOTHING

from flagkit.base.location import FAILED
from flagkit.model.defaults import Draft, converted, factory_of, own_default

Failures = Iterator[tuple[str, Exception]]


def without_init(draft: Draft) -> Any:
    instance: Any = object.__new__(draft.cls)
    for _, error in (*_fill(draft, instance), *_validate(instance)):
        raise error
    if hasattr(instance, "__attrs_post_init__"):
        instance.__attrs_post_init__()
    try:
        hash(instance)
    except AttributeError:  # cache_hash=True
        object.__setattr__(instance, "_attrs_cached_hash", None)
    except TypeError:  # it is not meant to be hashed
        pass
    return instance


def so_far(draft: Draft, until: str) -> Any:
    """The instance as the `takes_self` default of this attribute would see it, or FAILED."""
    instance: Any = object.__new__(draft.cls)
    if list(_fill(draft, instance, until)) or not draft.is_whole():
        return FAILED
    for attribute in attrs.fields(draft.cls):  # what that default saw must not be made again
        name = attribute.name
        is_made = attribute.init and factory_of(attribute) and name not in draft.given
        if is_made and hasattr(instance, name):
            draft.kept[name] = getattr(instance, name)
    return instance


def failures(draft: Draft) -> Failures:
    """What each default, converter and validator raises, with its attribute's name."""
    instance: Any = object.__new__(draft.cls)
    for name, error in (*_fill(draft, instance), *_validate(instance)):
        if not isinstance(error, AttributeError):  # it looked at a field that has no value
            yield name, error


def _fill(draft: Draft, instance: Any, until: str | None = None) -> Failures:
    for attribute in attrs.fields(draft.cls):
        name = attribute.name
        if name == until:
            return
        try:
            value = draft.kept.get(name, draft.given.get(name, NOTHING))
            if value is NOTHING:
                value = own_default(attribute, instance)
            if value is not NOTHING and value is not FAILED:
                if name not in draft.kept:
                    value = converted(attribute, value, instance)
                object.__setattr__(instance, name, value)
        except Exception as error:
            yield name, error


def _validate(instance: Any) -> Failures:
    for attribute in () if attrs.validators.get_disabled() else attrs.fields(type(instance)):
        try:
            if attribute.validator and hasattr(instance, attribute.name):
                attribute.validator(instance, attribute, getattr(instance, attribute.name))
        except Exception as error:
            yield attribute.name, error
