"""Finds a field's default: in its class, or in the instance that its section was given."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import attrs
from attrs import NOTHING

from flagkit.base.location import FAILED
from flagkit.base.problems import DeclarationError
from flagkit.model.fields import Field, Section, Setting

if TYPE_CHECKING:
    from attrs import Attribute

_FACTORY: Any = attrs.Factory  # a class, though its stubs call it a function


class Draft:
    """The values for one class: `given` still have to be converted, and `kept` must not be."""

    def __init__(self, cls: type, kept: dict[str, Any]) -> None:
        self.cls = cls
        self.kept = kept
        self.given: dict[str, Any] = {}

    def set(self, name: str, value: Any) -> None:
        self.kept.pop(name, None)
        self.given[name] = value

    def is_whole(self) -> bool:
        return all(value is not FAILED for value in self.given.values())


def factory_of(attribute: Attribute[Any]) -> Any:
    """The attrs.Factory that makes the default, if any."""
    return attribute.default if type(attribute.default) is _FACTORY else None


def takes_self(attribute: Any) -> bool:
    return type(attribute.default) is _FACTORY and bool(attribute.default.takes_self)


def own_default(attribute: Attribute[Any], instance: Any = NOTHING) -> Any:
    """The class's default, before any converter. NOTHING if it has none, or needs the instance."""
    factory = factory_of(attribute)
    if not factory:
        return attribute.default
    if not factory.takes_self:
        return factory.factory()
    return NOTHING if instance is NOTHING else factory.factory(instance)


def converted(attribute: Attribute[Any], value: Any, instance: Any) -> Any:
    converter: Any = attribute.converter
    if converter is None:
        return value
    if not hasattr(converter, "takes_field"):
        return converter(value)
    wanted = [(converter.takes_self, instance), (converter.takes_field, attribute)]
    return converter.converter(value, *(argument for takes, argument in wanted if takes))


def inherited(section: Section, base: Any) -> dict[str, Any]:
    """The values that a variation of `base` keeps, by attribute. They are converted already.

    What the class worked out for itself is left out, to be worked out afresh.
    """
    if base is NOTHING:
        return {}
    cls = type(base)
    has_own_init = hasattr(cls, "__attrs_init__") or hasattr(cls, "__attrs_pre_init__")
    kept = {}
    for attribute in attrs.fields(cls):
        if not attribute.init:
            continue
        # These have to pass through the converter, so its output will not do.
        needs_input = attribute.converter and (has_own_init or _is_merged(section, attribute))
        if (needs_input or takes_self(attribute)) and is_own_default(attribute, base):
            continue
        if needs_input:
            raise _impossible(cls, attribute, "its converter would run twice")
        kept[attribute.name] = getattr(base, attribute.name)
    return kept


def _is_merged(section: Section, attribute: Attribute[Any]) -> bool:
    settings = (field for field in section.fields if isinstance(field, Setting))
    return any(setting.merges and setting.attribute.name == attribute.name for setting in settings)


def is_own_default(attribute: Attribute[Any], base: Any) -> bool:
    def make() -> Any:
        return converted(attribute, own_default(attribute, base), base)

    if attribute.default is NOTHING:
        return False
    made = make()
    if made == getattr(base, attribute.name):
        return True
    if made != make():
        raise _impossible(type(base), attribute, "there is no telling whether it was given")
    return False


def _impossible(cls: type, attribute: Attribute[Any], why: str) -> DeclarationError:
    return DeclarationError(
        f"{cls.__name__}.{attribute.name}: an instance cannot serve as this class's defaults, "
        f"because {why}; declare the defaults in the class, and use attrs.Factory({cls.__name__})"
    )


def default_of(field: Field, kept: dict[str, Any], instance: Any = NOTHING) -> Any:
    """NOTHING if there is none, and for a section that is simply built from its own defaults."""
    if field.attribute.name in kept:
        return kept[field.attribute.name]
    return NOTHING if is_self_made(field) else own_default(field.attribute, instance)


def is_self_made(field: Field) -> bool:
    if not isinstance(field, Section):
        return False
    factory = factory_of(field.attribute)
    return field.attribute.default is NOTHING or bool(factory and factory.factory is field.cls)


def base_of(field: Section, kept: dict[str, Any], instance: Any = NOTHING) -> Any:
    """The instance that gives a section's settings their defaults, or NOTHING."""
    default = default_of(field, kept, instance)
    return default if isinstance(default, field.cls) else NOTHING
