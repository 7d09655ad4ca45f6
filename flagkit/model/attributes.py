"""Reads an attrs class's fields, and makes its instances. No other module looks inside attrs."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import attrs
from attrs import NOTHING

from flagkit.base.location import FAILED, Failed
from flagkit.base.problems import DeclarationError
from flagkit.kinds import defines

_FACTORY: Any = attrs.Factory  # It is a class, though its type stubs call it a function.


class Attribute:
    """One field of an attrs class.

    Attributes:
        owner: The class whose body declares it.
        default: Its plain default. This is NOTHING if it has a factory, or no default at all.
        is_private: Its `repr` option hides its value.
    """

    __slots__ = (
        *("name", "alias", "hint", "owner", "init", "default", "factory", "takes_self"),
        *("converter", "is_private", "_field"),
    )

    def __init__(self, field: Any, owner: type) -> None:
        self._field = field
        self.name: str = field.name
        self.alias: str = field.alias
        self.hint: Any = field.type
        self.owner = owner
        self.init: bool = field.init
        self.converter: Any = field.converter

        self.default: Any = field.default
        self.factory: Callable[..., Any] | None = None
        self.takes_self = False
        if type(self.default) is _FACTORY:
            self.factory, self.takes_self = self.default.factory, self.default.takes_self
            self.default = NOTHING

        self.is_private: bool = field.repr is not True and field.repr not in (repr, str)

    @property
    def mask(self) -> Callable[[Any], str] | None:
        """The callable that its `repr` option gives, if that hides its value."""
        return self._field.repr if self.is_private and self._field.repr else None

    @property
    def has_default(self) -> bool:
        return self.default is not NOTHING or self.factory is not None

    @property
    def has_validator(self) -> bool:
        return self._field.validator is not None

    def make_default(self, instance: object = NOTHING) -> Any:
        """Return the default before any converter, or NOTHING. `takes_self` needs the instance."""
        if self.factory is None:
            return self.default
        if not self.takes_self:
            return self.factory()
        return NOTHING if instance is NOTHING else self.factory(instance)

    def convert(self, value: Any, instance: object) -> Any:
        converter = self.converter
        if converter is None:
            return value
        if not hasattr(converter, "takes_field"):  # It is a function, not an attrs.Converter.
            return converter(value)
        extras = [(converter.takes_self, instance), (converter.takes_field, self._field)]
        return converter.converter(value, *(extra for is_taken, extra in extras if is_taken))

    def validate(self, instance: object) -> None:
        if self._field.validator and not attrs.validators.get_disabled():
            self._field.validator(instance, self._field, getattr(instance, self.name))


def is_attrs_class(cls: object) -> bool:
    return isinstance(cls, type) and attrs.has(cls)


def is_decorated(cls: type) -> bool:
    """Say whether attrs processed this very class, and not only one of its bases."""
    return "__attrs_attrs__" in vars(cls)


@functools.lru_cache(maxsize=1024)
def attributes_of(cls: type) -> tuple[Attribute, ...]:
    fields = attrs.fields(cls)
    if is_decorated(cls) and not (fields and fields[0].inherited):
        return tuple([Attribute(field, cls) for field in fields])
    owners = {
        field.name: base
        for base in reversed(cls.__mro__)
        for field in vars(base).get("__attrs_attrs__", ())
        if not field.inherited
    }
    return tuple([Attribute(field, owners[field.name]) for field in fields])


def converts_or_derives(cls: type) -> bool:
    return bool([a for a in attributes_of(cls) if a.converter or a.takes_self])


def has_own_init(cls: type) -> bool:
    """Say whether the author's code runs before the fields are set. Then `__init__` must run."""
    return hasattr(cls, "__attrs_init__") or hasattr(cls, "__attrs_pre_init__")


def may_rewrite_fields(cls: type) -> bool:
    """Say whether the author's code could change a field after its converter has run."""
    return hasattr(cls, "__attrs_post_init__") or hasattr(cls, "__attrs_init__")


class Arguments:
    """The values from which one instance is made, by attribute. The others take their defaults.

    Attributes:
        given: Winners and the class's own defaults. They still have to go through converters.
        kept: Values from a default instance. They are converted already.
        uncertain: The kept values that the post-init may have changed once already.
        from_self_factory: The given values that a `takes_self` factory made.
    """

    def __init__(self, cls: type, kept: dict[str, Any] | None = None) -> None:
        self.cls = cls
        self.given: dict[str, Any] = {}
        self.kept = kept or {}
        self.uncertain: list[str] = []
        self.from_self_factory: list[str] = []

    def give(self, name: str, value: Any | Failed) -> None:
        self.kept.pop(name, None)
        self.given[name] = value

    def are_complete(self) -> bool:
        return not [value for value in self.given.values() if value is FAILED]


def unusable_instance(cls: type, name: str, why: str) -> DeclarationError:
    """Return the error for a default instance whose arguments cannot be recovered."""
    return DeclarationError(
        f"{cls.__name__}.{name}: an instance cannot serve as this class's defaults, "
        f"because {why}; declare the defaults in the class, and use attrs.Factory({cls.__name__})"
    )


def construct(arguments: Arguments) -> Any:
    """Make the instance. Any exception from the author's code passes through."""
    cls, kept = arguments.cls, arguments.kept
    attributes = attributes_of(cls)
    if not (kept and [a for a in attributes if a.converter and a.name in kept]):
        values = kept | arguments.given
        return cls(**{a.alias: values[a.name] for a in attributes if a.name in values})

    # `__init__` would convert a kept value a second time, so take its steps one by one.
    instance = _blank(cls)
    for _, error in (*_fill(arguments, instance), *_validate(instance)):
        raise error
    if hasattr(instance, "__attrs_post_init__"):
        instance.__attrs_post_init__()
    return instance


def before_post_init(arguments: Arguments, until: str | None = None) -> Any | Failed:
    """Return an instance with only its fields set, up to the attribute `until`."""
    instance = _blank(arguments.cls)
    if not arguments.are_complete() or list(_fill(arguments, instance, until)):
        return FAILED
    return instance


def failures(arguments: Arguments) -> Iterator[tuple[str, Exception]]:
    """Yield what each default, converter and validator raises, with its attribute's name."""
    instance = _blank(arguments.cls)
    for name, error in (*_fill(arguments, instance), *_validate(instance)):
        # An AttributeError means that the code looked at another field, which has no value.
        if not isinstance(error, AttributeError):
            yield name, error


def replaced(instance: Any, changes: Mapping[str, Any]) -> Any:
    """Return a copy with these fields changed. None of the author's code runs."""
    cls: type = type(instance)
    copy = _blank(cls)
    values = {a.name: getattr(instance, a.name, NOTHING) for a in attributes_of(cls)}
    for name, value in {**getattr(instance, "__dict__", {}), **values, **changes}.items():
        if value is not NOTHING and name != "_attrs_cached_hash":
            object.__setattr__(copy, name, value)
    return copy


def _blank(cls: type) -> Any:
    instance: Any = object.__new__(cls)
    # A class with cache_hash=True expects `__init__` to have made this attribute.
    if "_attrs_cached_hash" in getattr(getattr(cls.__hash__, "__code__", None), "co_names", ()):
        object.__setattr__(instance, "_attrs_cached_hash", None)
    return instance


def _fill(
    arguments: Arguments, instance: Any, until: str | None = None
) -> Iterator[tuple[str, Exception]]:
    for attribute in attributes_of(arguments.cls):
        name = attribute.name
        if name == until:
            return
        try:
            value = arguments.kept.get(name, arguments.given.get(name, NOTHING))
            if value is NOTHING:
                value = attribute.make_default(instance)
            if value is not NOTHING and value is not FAILED:
                if name not in arguments.kept:
                    value = attribute.convert(value, instance)
                object.__setattr__(instance, name, value)
        except Exception as error:
            yield name, error


def _validate(instance: Any) -> Iterator[tuple[str, Exception]]:
    cls: type = type(instance)
    for attribute in attributes_of(cls):
        try:
            if hasattr(instance, attribute.name):
                attribute.validate(instance)
        except Exception as error:
            yield attribute.name, error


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
    if attrs.has(cls):
        pairs = (
            (a, getattr(first, a.name), getattr(second, a.name))
            for a in attributes_of(cls)
            if a.init
        )
        # A field with eq=False counts too, unless it holds something that cannot be compared.
        return all(same(x, y) for a, x, y in pairs if a._field.eq or defines(type(x), "__eq__"))
    if not defines(cls, "__eq__"):  # A class with `parse` need not define equality.
        return defines(cls, "__str__") and str(first) == str(second)
    try:
        return bool(first == second or (first != first and second != second))  # Both are NaN.
    except ArithmeticError:  # Decimal's sNaN refuses to be compared.
        return str(first) == str(second)
