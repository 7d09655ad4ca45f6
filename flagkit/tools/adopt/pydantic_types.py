"""Gives flagkit's type for each annotation of a pydantic field.

pydantic's own classes are known by name, or found in `sys.modules`, so it is never imported.
"""

from __future__ import annotations

import collections.abc
import datetime
import decimal
import enum
import ipaddress
import pathlib
import re
import sys
import types
import typing
import uuid
import zoneinfo
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, Literal, Union

import attrs

from flagkit.tools.adopt.building import is_supported
from flagkit.tools.adopt.carried import (
    PATH_CHECKS_NOTICE,
    PATH_NOTICE,
    TIME_NOTICE,
    Carried,
    as_text,
)
from flagkit.values.addresses import Url
from flagkit.values.secret import Secret

_JSON_NOTICE = (
    "a list or a map is still read from JSON, and now from a,b or a=1,b=2 too; "
    "null as the whole of one no longer gives its default"
)
_SECRET_NOTICE = "a SecretStr is now a Secret: call reveal() in place of get_secret_value()"

# These read the same text here as in pydantic.
_PLAIN = (
    bool,
    int,
    float,
    str,
    decimal.Decimal,
    uuid.UUID,
    zoneinfo.ZoneInfo,
    re.Pattern,
    ipaddress.IPv4Address,
    ipaddress.IPv6Address,
    ipaddress.IPv4Network,
    ipaddress.IPv6Network,
    ipaddress.IPv4Interface,
    ipaddress.IPv6Interface,
)
_EITHER_IP_VERSION = {
    "IPvAnyAddress": ipaddress.IPv4Address | ipaddress.IPv6Address,
    "IPvAnyNetwork": ipaddress.IPv4Network | ipaddress.IPv6Network,
    "IPvAnyInterface": ipaddress.IPv4Interface | ipaddress.IPv6Interface,
}
# The class that pydantic makes from a JSON array, for each type of collection.
_COLLECTIONS: dict[Any, Any] = {
    list: list,
    set: set,
    frozenset: frozenset,
    collections.abc.Sequence: list,
    collections.abc.MutableSequence: list,
    collections.abc.Set: frozenset,
    collections.abc.MutableSet: set,
}
_MAPS = (dict, collections.abc.Mapping, collections.abc.MutableMapping)

# The option of `Flag` for each of pydantic's constraints that has one.
_OPTIONS = {
    "ge": "min",
    "le": "max",
    "min_length": "min_length",
    "max_length": "max_length",
    "pattern": "pattern",
}
# These have no bearing on which value a variable gives.
_HARMLESS = ("Strict", "WithJsonSchema", "Examples", "SerializeAsAny", "ForceDecode", "FailFast")
_TEXT_CONFIG = ("str_strip_whitespace", "str_to_lower", "str_to_upper")

_ANNOTATED: Any = Annotated
_LITERAL: Any = Literal
_UNION: Any = Union


def pydantic_names(cls: object) -> list[str]:
    """Return the names of the class and of its bases, if they are pydantic's."""
    bases = cls.__mro__ if isinstance(cls, type) else ()
    return [base.__name__ for base in bases if base.__module__.startswith("pydantic")]


def is_model(cls: object) -> bool:
    names = pydantic_names(cls)
    return "BaseModel" in names and "RootModel" not in names and hasattr(cls, "model_fields")


def peel(annotation: Any) -> tuple[list[Any], bool, list[Any]]:
    """Return a type's members, whether it may be None, and what `Annotated` says of it."""
    metadata: list[Any] = []
    while True:
        if typing.get_origin(annotation) is Annotated:
            metadata = [*annotation.__metadata__, *metadata]
            annotation = annotation.__origin__
        elif hasattr(annotation, "__supertype__"):  # It is a NewType.
            annotation = annotation.__supertype__
        elif type(annotation).__name__ == "TypeAliasType":
            annotation = annotation.__value__
        else:
            break
    if typing.get_origin(annotation) not in (Union, types.UnionType):
        return [annotation], False, metadata
    members = [member for member in annotation.__args__ if member is not types.NoneType]
    is_optional = len(members) < len(annotation.__args__)
    if len(members) == 1:
        members, _, inner = peel(members[0])
        metadata = [*inner, *metadata]
    return members, is_optional, metadata


@attrs.frozen
class Types:
    """Carries over the types of one model's fields.

    Attributes:
        config: The model's `model_config`.
        carry_model: Gives the type of a model that stands inside a list or a map.
        reads_member_names: An enum's members may be given by name too.
    """

    config: collections.abc.Mapping[str, Any]
    carry_model: Callable[[Any], Carried]
    reads_member_names: bool = False

    def carry(self, annotation: Any, metadata: Iterable[Any] = ()) -> Carried:
        members, is_optional, own_metadata = peel(annotation)
        carried = self._union(members) if len(members) > 1 else self._bare(members[0])
        for item in _flattened([*own_metadata, *metadata]):
            _apply(item, carried)
        if is_optional and carried.hint is not Any:
            carried.hint = _UNION[carried.hint, None]
        return carried

    def _bare(self, old: Any) -> Carried:
        origin, arguments = typing.get_origin(old) or old, typing.get_args(old)
        if origin is Any or origin is object:
            return Carried(Any)
        if origin is Literal:
            return _literal(arguments)
        if origin is tuple:
            return self._tuple(arguments)
        if origin in _COLLECTIONS:
            return _collection(_COLLECTIONS[origin], self.carry(arguments[0] if arguments else Any))
        if origin in _MAPS:
            key, item = arguments or (str, Any)
            return _map(self.carry(key), self.carry(item))
        if is_model(origin):
            return self.carry_model(origin)
        if isinstance(origin, type) and issubclass(origin, enum.Enum):
            return self._enum(origin)
        if origin is str:
            return self._text()
        return _single(origin)

    def _text(self) -> Carried:
        carried = Carried(str, _validator(str))
        for option in ("min_length", "max_length"):
            if self.config.get(f"str_{option}"):
                carried.options[option] = self.config[f"str_{option}"]
        for name in _TEXT_CONFIG:
            if self.config.get(name):
                carried.lose("changed", f"{name} is no longer applied to it")
        return carried

    def _enum(self, cls: type[enum.Enum]) -> Carried:
        values = tuple(member.value for member in cls)
        if self.config.get("use_enum_values"):
            carried = _literal(values)
            carried.convert = lambda value: cls(value).value
        else:
            carried = Carried(cls, cls)
            if not all(isinstance(value, str) for value in values):
                carried.lose("breaking", "a member is now given by its name, and not by its value")
        is_named_otherwise = any(
            name.lower() != str(member.value).lower() for name, member in cls.__members__.items()
        )
        if self.reads_member_names and is_named_otherwise and not carried.losses:
            carried.lose("breaking", "a member is now given by its value, and not by its name")
        if any("_missing_" in vars(base) for base in cls.__mro__ if base.__module__ != "enum"):
            carried.lose("breaking", f"{cls.__name__}._missing_ no longer reads other words")
        return carried

    def _tuple(self, arguments: tuple[Any, ...]) -> Carried:
        if not arguments or arguments[-1] is ...:
            return _collection(tuple, self.carry(arguments[0] if arguments else Any))
        parts = [self.carry(argument) for argument in arguments]

        def convert(values: Any) -> tuple[Any, ...]:
            return tuple(part.value(value) for part, value in zip(parts, values, strict=True))

        hint = types.GenericAlias(tuple, tuple(part.annotated() for part in parts))
        return Carried(hint, convert, general=[_JSON_NOTICE]).including(*parts)

    def _union(self, members: list[Any]) -> Carried:
        parts = [self.carry(member) for member in members]
        hint = _UNION[tuple(part.annotated() for part in parts)]
        if not is_supported(hint):
            # A list can stand for one item too, so it is the member that loses least.
            lists = [part for part in parts if typing.get_origin(part.hint) in _COLLECTIONS]
            kept = (lists or parts)[0]
            return kept.lose("breaking", "it has only one member of its union, as flagkit needs")

        carried = Carried(hint).including(*parts)
        others = {part.hint for part in parts if typing.get_origin(part.hint) is not Literal}
        if not others <= {int, float}:
            carried.lose("changed", "flagkit may choose another member of its union than pydantic")
        return carried


def _validator(hint: Any) -> Callable[[Any], Any]:
    """Return how pydantic makes a value of a standard type, as in "8080" for an int."""

    def convert(value: Any) -> Any:
        if type(value) is hint:
            return value
        return sys.modules["pydantic"].TypeAdapter(hint).validate_python(value)

    return convert


def _single(old: Any) -> Carried:
    names = pydantic_names(old)
    if old in _PLAIN:
        return Carried(old, _validator(old))
    if old in (pathlib.Path, pathlib.PosixPath, pathlib.PurePath, pathlib.PurePosixPath):
        return Carried(old, old, general=[PATH_NOTICE])
    if old in (datetime.datetime, datetime.date, datetime.time):
        return Carried(old, _validator(old), general=[TIME_NOTICE])
    if old is datetime.timedelta:
        carried = Carried(old, _validator(old), {"unit": "s"})
        return carried.lose(
            "breaking", "it now reads 1h30m or seconds, and not PT1H30M or 01:30:00"
        )
    if "SecretStr" in names:
        return Carried(Secret, _secret, general=[_SECRET_NOTICE])
    if "SecretBytes" in names:
        return Carried(Secret, _secret).lose("changed", "the secret is now text, and not bytes")
    if names and names[0] in _EITHER_IP_VERSION:
        return Carried(_EITHER_IP_VERSION[names[0]], old)
    if any(name.endswith("MultiHostUrl") for name in names):
        carried = as_text("a Url has only one host")
        carried.convert = str
        return carried
    if any(name.endswith("Url") for name in names):
        text = "it is now a Url, which keeps its text as given, adds no /, and may have any scheme"
        return Carried(Url, lambda value: Url.parse(str(value))).lose("changed", text)
    if old is bytes:
        return as_text("flagkit would read bytes as base64")
    return as_text(f"flagkit has no type for {getattr(old, '__name__', 'its annotation')}")


def _secret(value: Any) -> Secret:
    text = value.get_secret_value() if hasattr(value, "get_secret_value") else value
    return Secret(text.decode(errors="replace") if isinstance(text, bytes) else text)


def _literal(values: tuple[Any, ...]) -> Carried:
    if not all(value is None or type(value) in (str, int, bool) for value in values):
        return as_text("its choices are not words or whole numbers")
    return Carried(_LITERAL[values])


def _collection(cls: Any, item: Carried) -> Carried:
    hint = cls[item.annotated(), ...] if cls is tuple else cls[item.annotated()]
    carried = Carried(hint, lambda values: cls(map(item.value, values)), general=[_JSON_NOTICE])
    return carried.including(item)


def _map(key: Carried, item: Carried) -> Carried:
    def convert(entries: Any) -> dict[Any, Any]:
        return {key.value(name): item.value(value) for name, value in entries.items()}

    key_hint = str if key.hint is Any else key.annotated()  # The keys of JSON are text.
    hint = types.GenericAlias(dict, (key_hint, item.annotated()))
    return Carried(hint, convert, general=[_JSON_NOTICE]).including(key, item)


# Constraints


def _flattened(metadata: Iterable[Any]) -> Iterator[Any]:
    """Take `Field(...)`, `Interval` and their like apart, into single constraints."""
    for item in metadata:
        if "FieldInfo" in pydantic_names(type(item)):
            yield from _flattened(item.metadata)
        elif getattr(item, "__is_annotated_types_grouped_metadata__", False):
            yield from _flattened(item)
        elif item is not None:
            yield item


def _apply(item: Any, carried: Carried) -> None:
    """Carry over one item of a field's metadata, or record that it is lost."""
    cls = item if isinstance(item, type) else type(item)
    name = cls.__name__
    is_read_by_pydantic = cls.__module__.startswith(("pydantic", "annotated_types"))
    if not is_read_by_pydantic and not hasattr(item, "__get_pydantic_core_schema__"):
        return
    if name in _HARMLESS or name.endswith("Serializer"):
        return

    if name == "PathType" and item.path_type != "new":
        carried.options["exists"] = True
        carried.general.append(PATH_CHECKS_NOTICE)
    elif name in ("Gt", "Ge", "Lt", "Le", "MinLen", "MaxLen", "MultipleOf"):
        (constraint,) = item.__dataclass_fields__
        _constrain(carried, constraint, getattr(item, constraint), item)
    elif name == "_PydanticGeneralMetadata":
        for constraint, limit in vars(item).items():
            if limit is not None:
                _constrain(carried, constraint, limit, None)
    elif name.endswith("Validator"):
        function = getattr(getattr(item, "func", None), "__name__", name)
        carried.lose("changed", f"its validator {function} no longer runs")
    else:
        carried.lose("changed", f"{name.lstrip('_')} is no longer applied to it")


def _constrain(carried: Carried, constraint: str, limit: Any, marker: Any) -> None:
    """`marker` is the constraint as `annotated_types` has it, which flagkit reads too."""
    if carried.hint is int and isinstance(limit, int) and constraint in ("gt", "lt"):
        constraint, limit = ("ge", limit + 1) if constraint == "gt" else ("le", limit - 1)
    if isinstance(limit, re.Pattern) and limit.flags == re.UNICODE:
        limit = limit.pattern

    option = _OPTIONS.get(constraint)
    if option and is_supported(carried.hint, **{option: limit}):
        carried.options[option] = limit
    elif marker and is_supported(_ANNOTATED[carried.hint, marker]):
        carried.hint = _ANNOTATED[carried.hint, marker]
    else:
        carried.lose("changed", f"{constraint}={limit} is no longer applied to it")
