"""Takes the steps of a class's `__init__` one by one: defaults, converters, validators, post-init.

A plain start only calls the class. This is for when that would convert a value twice, for when a
default needs a half-made instance, and for finding every field that fails.
"""

from __future__ import annotations

from typing import Any

from attrs import NOTHING

from flagkit.base.location import FAILED, Failed
from flagkit.model.attributes import (
    Arguments,
    Attribute,
    attributes_of,
    blank_instance,
    is_dataclass,
)

Failure = tuple[str, Exception]  # An attribute's name, and what the author's code raised for it.


class KeptArguments(Arguments):
    """Arguments whose kept values may have been through a converter already."""

    def construct(self) -> Any:
        attributes = attributes_of(self.cls)
        if not any(attribute.converter and attribute.name in self.kept for attribute in attributes):
            return super().construct()

        # `__init__` would convert a kept value a second time.
        instance = blank_instance(self.cls)
        errors = [error for _, error in _fill(self, instance) + _validate(instance)]
        if errors:
            raise errors[0]
        run_post_init(instance)
        return instance


def run_post_init(instance: Any) -> None:
    name = "__post_init__" if is_dataclass(type(instance)) else "__attrs_post_init__"
    if hasattr(instance, name):
        getattr(instance, name)()


def before_post_init(arguments: Arguments, until: str | None = None) -> Any | Failed:
    """Return an instance with only its fields set. With `until`, only those before that one."""
    if not arguments.are_complete():
        return FAILED
    instance = blank_instance(arguments.cls)
    failed = _fill(arguments, instance, until)
    return FAILED if failed else instance


def failures(arguments: Arguments) -> list[Failure]:
    """Return what each default, converter and validator raises."""
    instance = blank_instance(arguments.cls)
    found = _fill(arguments, instance) + _validate(instance)
    # An AttributeError means that the code looked at another field, which has no value.
    return [(name, error) for name, error in found if not isinstance(error, AttributeError)]


def _fill(arguments: Arguments, instance: Any, until: str | None = None) -> list[Failure]:
    """Set the fields as `__init__` does, but go on after one that fails."""
    found = []
    for attribute in attributes_of(arguments.cls):
        if attribute.name == until:
            break
        try:
            _fill_field(attribute, arguments, instance)
        except Exception as error:
            found.append((attribute.name, error))
    return found


def _fill_field(attribute: Attribute, arguments: Arguments, instance: Any) -> None:
    name = attribute.name
    is_kept = name in arguments.kept
    value = arguments.kept[name] if is_kept else arguments.given.get(name, NOTHING)
    if value is NOTHING:
        value = attribute.make_default(instance)
    if value is NOTHING or value is FAILED:
        return
    if not is_kept:
        value = attribute.convert(value, instance)
    object.__setattr__(instance, name, value)


def _validate(instance: Any) -> list[Failure]:
    """Run the validator of each field that has a value."""
    cls: type = type(instance)
    found = []
    for attribute in attributes_of(cls):
        try:
            if hasattr(instance, attribute.name):
                attribute.validate(instance)
        except Exception as error:
            found.append((attribute.name, error))
    return found
