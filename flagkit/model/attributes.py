"""Reads the fields of an attrs class or a dataclass, and makes its instances.

Apart from init_steps.py, no other module looks inside either. `dataclasses` is slow to import, so
it is taken from `sys.modules`, where it is as soon as a program has a dataclass.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Mapping
from typing import Any

import attrs
from attrs import NOTHING

from flagkit.base.location import Failed
from flagkit.kinds import any_failed

_FACTORY: Any = attrs.Factory  # It is a class, though its type stubs call it a function.
_CACHED_HASH = "_attrs_cached_hash"  # A class with cache_hash=True keeps its hash under this name.


class Attribute:
    """One field of an attrs class.

    Attributes:
        owner: The class whose body declares it.
        default: Its plain default. This is NOTHING if it has a factory, or no default at all.
        is_private: Its `repr` option hides its value.
    """

    __slots__ = (
        "_field",
        "alias",
        "converter",
        "default",
        "factory",
        "hint",
        "init",
        "is_private",
        "name",
        "owner",
        "takes_self",
    )

    doc: str | None = None  # Only a dataclass's field can carry its own help.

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
        if self.is_private and self._field.repr:
            mask: Callable[[Any], str] = self._field.repr
            return mask
        return None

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
        arguments = [value]
        if converter.takes_self:
            arguments.append(instance)
        if converter.takes_field:
            arguments.append(self._field)
        return converter.converter(*arguments)

    @property
    def counts_for_equality(self) -> bool:
        return bool(self._field.eq)

    def validate(self, instance: object) -> None:
        if self._field.validator and not attrs.validators.get_disabled():
            self._field.validator(instance, self._field, getattr(instance, self.name))


class _DataclassAttribute(Attribute):
    """One field of a dataclass. It has no converter and no validator."""

    def __init__(self, field: Any, owner: type) -> None:
        missing = sys.modules["dataclasses"].MISSING
        self._field = field
        self.name = self.alias = field.name
        self.hint = field.type
        self.owner = owner
        self.init = field.init
        self.converter = None
        self.default = NOTHING if field.default is missing else field.default
        self.factory = None if field.default_factory is missing else field.default_factory
        self.takes_self = False
        self.is_private = not field.repr
        self.doc = getattr(field, "doc", None)  # Python 3.14 added this.

    @property
    def has_validator(self) -> bool:
        return False

    @property
    def counts_for_equality(self) -> bool:
        return bool(self._field.compare)

    def validate(self, instance: object) -> None:
        pass


def has_fields(cls: object) -> bool:
    """Say whether this is an attrs class or a dataclass."""
    return isinstance(cls, type) and (attrs.has(cls) or hasattr(cls, "__dataclass_fields__"))


def is_dataclass(cls: type) -> bool:
    """Where a class has bases of both sorts, the nearest decorator made its `__init__`."""
    for base in cls.__mro__:
        if "__attrs_attrs__" in vars(base):
            return False
        if "__dataclass_fields__" in vars(base):
            return True
    return False


def is_pydantic_dataclass(cls: type) -> bool:
    """The first name is that of pydantic 2, and the second that of pydantic 1."""
    if not is_dataclass(cls):
        return False
    return hasattr(cls, "__pydantic_fields__") or hasattr(cls, "__pydantic_model__")


def is_decorated(cls: type) -> bool:
    """Say whether a decorator processed this very class, and not only one of its bases."""
    return "__attrs_attrs__" in vars(cls) or "__dataclass_fields__" in vars(cls)


def factory_source(cls: type, owner: type) -> str:
    """Return how a field of `owner` is given a new instance of `cls` as its default."""
    if is_dataclass(owner):
        return f"dataclasses.field(default_factory={cls.__name__})"
    return f"attrs.Factory({cls.__name__})"


@functools.lru_cache(maxsize=1024)
def attributes_of(cls: type) -> tuple[Attribute, ...]:
    """Return the class's fields, including those that it inherits."""
    if is_dataclass(cls):
        fields = sys.modules["dataclasses"].fields(cls)
        return tuple(_dataclass_attribute(field, cls) for field in fields)
    attributes = []
    is_own_class = is_decorated(cls)
    for field in attrs.fields(cls):
        owner = cls if is_own_class and not field.inherited else _owner_of(field.name, cls)
        attributes.append(Attribute(field, owner))
    return tuple(attributes)


def _owner_of(name: str, cls: type) -> type:
    """Return the nearest class whose body declares this field."""
    for base in cls.__mro__:
        own_fields = vars(base).get("__attrs_attrs__", ())
        if any(field.name == name and not field.inherited for field in own_fields):
            return base
    return cls


def _dataclass_attribute(field: Any, cls: type) -> Attribute:
    """A subclass shares its bases' field objects, so the furthest class with this one owns it."""
    for base in reversed(cls.__mro__):
        if vars(base).get("__dataclass_fields__", {}).get(field.name) is field:
            return _DataclassAttribute(field, base)
    return _DataclassAttribute(field, cls)


def init_vars_of(cls: Any) -> list[Attribute]:
    """Return each `InitVar` of a dataclass. It is an argument that an instance does not keep."""
    if not is_dataclass(cls):
        return []
    fields = cls.__dataclass_fields__.values()
    return [_dataclass_attribute(f, cls) for f in fields if f._field_type.name == "_FIELD_INITVAR"]


def changes_arguments(cls: type) -> bool:
    """Say whether an instance may hold values that were not among its arguments."""
    for attribute in attributes_of(cls):
        if attribute.converter or attribute.takes_self:
            return True
    return may_rewrite_fields(cls)


def has_own_init(cls: type) -> bool:
    """Say whether the author's code runs before the fields are set. Then `__init__` must run."""
    if is_dataclass(cls):
        return not _has_generated_init(cls)
    return hasattr(cls, "__attrs_init__") or hasattr(cls, "__attrs_pre_init__")


def _has_generated_init(cls: Any) -> bool:
    """`dataclass` keeps an author's `__init__`, and leaves no mark but where its own was made."""
    code = getattr(cls.__init__, "__code__", None)
    if code is None:
        return False
    if sys.version_info >= (3, 11):
        return bool(code.co_qualname.startswith("__create_fn__."))
    return bool(code.co_filename == "<string>")


def may_rewrite_fields(cls: type) -> bool:
    """Say whether the author's code could change a field after its converter has run."""
    if is_dataclass(cls):
        return hasattr(cls, "__post_init__") or has_own_init(cls)
    return hasattr(cls, "__attrs_post_init__") or hasattr(cls, "__attrs_init__")


class Arguments:
    """The values from which one instance is made, by attribute. The others take their defaults.

    Attributes:
        given: Winners and the class's own defaults. They still have to go through converters.
        kept: Values from a default instance. They are converted already.
        from_self_factory: The given values that a `takes_self` factory made.
    """

    def __init__(self, cls: type, kept: dict[str, Any] | None = None) -> None:
        self.cls = cls
        self.given: dict[str, Any] = {}
        self.kept = kept or {}
        self.from_self_factory: list[str] = []

    def give(self, name: str, value: Any | Failed) -> None:
        self.kept.pop(name, None)
        self.given[name] = value

    def are_complete(self) -> bool:
        """Say whether every value could be loaded."""
        return not any_failed(self.given.values())

    def construct(self) -> Any:
        """Make the instance. Any exception from the author's code passes through."""
        values = self.kept | self.given
        aliases = {a.name: a.alias for a in attributes_of(self.cls) if a.alias != a.name}
        if aliases:
            values = {aliases.get(name, name): value for name, value in values.items()}
        return self.cls(**values)

    def check_made(self, instance: Any, record: Arguments) -> None:
        """Raise DeclarationError if the instance is not what these arguments should have made.

        `record` is a copy of them from before the author's code ran.
        """


def replaced(instance: Any, changes: Mapping[str, Any]) -> Any:
    """Return a copy with these fields changed. None of the author's code runs."""
    cls: type = type(instance)
    values = dict(getattr(instance, "__dict__", {}))
    for attribute in attributes_of(cls):
        values[attribute.name] = getattr(instance, attribute.name, NOTHING)
    values.update(changes)
    values.pop(_CACHED_HASH, None)

    copy = blank_instance(cls)
    for name, value in values.items():
        if value is not NOTHING:
            object.__setattr__(copy, name, value)
    return copy


def blank_instance(cls: type) -> Any:
    """Return an instance that has no fields yet."""
    instance: Any = object.__new__(cls)
    # A `__hash__` that uses a cache expects `__init__` to have made a place for it.
    hash_code = getattr(cls.__hash__, "__code__", None)
    if hash_code and _CACHED_HASH in hash_code.co_names:
        object.__setattr__(instance, _CACHED_HASH, None)
    return instance
