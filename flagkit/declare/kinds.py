"""Finds the kind that reads and writes a type. A new single-value type is a row in `_TABLE`."""

from __future__ import annotations

import enum
import re
import typing
from collections import abc
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

from flagkit.base import MASK
from flagkit.declare.checks import Fault
from flagkit.declare.hints import (
    UNIONS,
    Hint,
    Hooked,
    check_item_options,
    members_of,
    short_name,
    unwrap,
)
from flagkit.kinds import Kind
from flagkit.kinds.containers import List
from flagkit.kinds.scalars import (
    BOOL,
    FLOAT,
    INT,
    STRING,
    Duration,
    OneOf,
    OwnType,
    PathText,
    Scalar,
    SecretText,
)
from flagkit.model.attributes import has_fields

if TYPE_CHECKING:
    # `_rare` imports these by name. Here, tools that bundle a program can see that it needs them.
    from flagkit.kinds import binary, gates, rare, selector  # noqa: F401
    from flagkit.kinds.keyed import KeyedList
    from flagkit.load.tagged import Tagged

# The class that is made for each type of list.
_LISTS: dict[Any, type] = {
    list: list,
    tuple: tuple,
    set: set,
    frozenset: frozenset,
    abc.Sequence: tuple,
    abc.MutableSequence: list,
    abc.Set: frozenset,
    abc.MutableSet: set,
}
_MAPS = (dict, abc.Mapping, abc.MutableMapping)


def _path(cls: Any) -> Kind:
    return PathText("path", cls, cls)


def _secret(cls: Any) -> Kind:
    return SecretText("secret", cls, cls, lambda value: MASK, aspects=("length", "pattern"))


def _rare(function: str, module: str = "rare") -> Callable[[Any], Kind]:
    """Return a maker of kinds whose code is in a module of `kinds/`, which is imported late."""

    def row(cls: Any) -> Kind:
        imported = __import__(f"flagkit.kinds.{module}", fromlist=[function])
        kind: Kind = getattr(imported, function)(cls)
        return kind

    return row


# A type is found by its package and its name, so that none has to be imported to be recognised.
# A union tries its members in the order of these rows, so the types that read the most come last.
_TABLE: dict[str, Callable[[Any], Kind]] = {
    "builtins.int": lambda cls: INT,
    "builtins.float": lambda cls: FLOAT,
    "decimal.Decimal": _rare("decimal"),
    "datetime.timedelta": Duration,
    "flagkit.IntOrPercent": _rare("int_or_percent"),
    "flagkit.Quantity": _rare("quantity"),
    "datetime.date": _rare("iso_time"),
    "datetime.datetime": _rare("iso_time"),
    "datetime.time": _rare("iso_time"),
    "ipaddress.IPv4Address": _rare("ip_address"),
    "ipaddress.IPv6Address": _rare("ip_address"),
    "ipaddress.IPv4Network": _rare("ip_address"),
    "ipaddress.IPv6Network": _rare("ip_address"),
    "ipaddress.IPv4Interface": _rare("ip_address"),
    "ipaddress.IPv6Interface": _rare("ip_address"),
    "uuid.UUID": _rare("uuid"),
    "flagkit.HostPort": _rare("host_port"),
    "flagkit.Url": _rare("url"),
    "zoneinfo.ZoneInfo": _rare("time_zone"),
    "builtins.bytes": _rare("base64_bytes", module="binary"),
    "flagkit.Selector": _rare("selector", module="selector"),
    "re.Pattern": _rare("pattern"),
    "builtins.bool": lambda cls: BOOL,
    "pathlib.Path": _path,
    "pathlib.PosixPath": _path,
    "pathlib.PurePath": _path,
    "pathlib.PurePosixPath": _path,
    "builtins.str": lambda cls: STRING,
    "flagkit.Secret": _secret,
}


def is_in_table(cls: type) -> bool:
    return short_name(cls) in _TABLE


def inherits_ours(cls: type, name: str) -> bool:
    """Say whether the class is, or inherits from, flagkit's class of that name."""
    for base in cls.__mro__:
        if base.__name__ == name and short_name(base) == f"flagkit.{name}":
            return True
    return False


def single_kind(cls: type) -> Kind | None:
    """Return the kind of a class whose value is one piece of text, or None for any other."""
    if row := _TABLE.get(short_name(cls)):
        return row(cls)
    if inherits_ours(cls, "Secret"):
        return _secret(cls)
    parse = getattr(cls, "parse", None)
    # An ordinary method that happens to be called `parse` needs an instance, so it does not count.
    if parse and (getattr(parse, "__self__", None) is cls or _is_static(cls, "parse")):
        name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", cls.__name__).lower()
        kind = OwnType(name, cls, parse, aspects=("order",))
        return kind.but(identity=f"own:{cls.__name__}")
    if issubclass(cls, enum.Enum) and cls.__members__:
        return OneOf.of_enum(cls.__members__)
    return None


def _is_static(cls: type, name: str) -> bool:
    return any(isinstance(vars(base).get(name), staticmethod) for base in cls.__mro__)


class Kinds:
    """Makes the kinds of one program.

    `object_kind` gives the kind of an attrs class, and `hooked` that of a type with a cattrs hook.
    Only with `is_resource` may a type have what the API server alone acts on, such as a Rule.
    """

    def __init__(
        self, object_kind: Callable[[type], Kind], hooked: Hooked | None, is_resource: bool = False
    ) -> None:
        self.is_resource = is_resource
        self.keyed: list[tuple[KeyedList, type]] = []  # Each keyed list, and the class that has it.
        self.hooked = hooked
        self.object_kind = object_kind
        self.tagged: list[tuple[Tagged, type]] = []  # Each tagged union, and the class that has it.
        self._known: dict[tuple[Any, bool], Kind] = {}  # By the type, and whether it is optional.

    def of_field(self, hint: Hint, owner: type) -> Kind | None:
        """Return None for an attrs class that is not one value. That is a section, or an object."""
        kind = self._of_type_and_options(hint, owner)
        if kind and hint.options.list_key is not None:
            self.keyed.append((typing.cast("KeyedList", kind), owner))
        return self._with_server_options(kind, hint) if kind else None

    def rules_of(self, hint: Hint) -> tuple[dict[str, Any], ...]:
        if not self.is_resource:
            raise Fault(
                "only the API server judges a Rule, so it is for a Resource; "
                "in a FlagSet, check that in an attrs validator"
            )
        return hint.rules

    def _with_server_options(self, kind: Kind, hint: Hint) -> Kind:
        """Return the kind with what only the API server acts on."""
        if hint.options.atomic:
            if not self.is_resource or kind.form not in ("map", "object"):
                raise Fault("atomic=True is for an object or a map in a Resource; remove it")
            kind = kind.but(atomic=True)
        return kind.but(rules=self.rules_of(hint)) if hint.rules else kind

    def _of_type_and_options(self, hint: Hint, owner: type) -> Kind | None:
        try:
            kind = self._known.get((hint.bare, hint.optional))
        except TypeError:  # Another package's metadata cannot be hashed.
            kind = None
        if kind is None:
            is_hooked = self.hooked and self.hooked(hint.bare)
            if typing.get_origin(hint.bare) in UNIONS and not is_hooked:
                return self._of_union(hint, owner)
            kind = self._make_and_remember(hint, owner)
        return _with_options(kind, hint)

    def of_item(self, annotation: Any, owner: type) -> Kind:
        """Return the kind of a list's item, or of a map's key or item."""
        hint = unwrap(annotation, owner, self.hooked)
        check_item_options(hint)
        if hint.bare is Any:
            from flagkit.kinds.freeform import Free

            return self._with_server_options(typing.cast(Kind, _with_options(Free(), hint)), hint)
        kind = self.of_field(hint, owner)
        if kind is None:
            kind = self._with_server_options(self.object_kind(hint.bare), hint)
            return kind.but(optional=True) if hint.optional else kind
        return kind

    def _make_and_remember(self, hint: Hint, owner: type) -> Kind | None:
        kind = self._of_bare_type(hint.bare, owner)
        if kind is None:
            return None
        if hint.optional:
            kind = kind.but(optional=True)
        if _is_same_everywhere(hint.bare):
            self._known[hint.bare, hint.optional] = kind
        return kind

    def _of_bare_type(self, bare: Any, owner: type) -> Kind | None:
        foreign = self.hooked(bare) if self.hooked else None
        if foreign:
            return foreign
        origin = typing.get_origin(bare)
        if origin is None and isinstance(bare, type):
            if inherits_ours(bare, "FeatureGates"):
                return _rare("Gates", module="gates")(bare)
            single = single_kind(bare)
            if single:
                return single
            if inherits_ours(bare, "Conditions"):
                return self._of_conditions(bare)
            if has_fields(bare):
                return None
        arguments = typing.get_args(bare)
        if origin is Literal:
            return OneOf.of_literal(arguments)
        if origin in _LISTS and arguments:
            items = [self.of_item(item, owner) for item in arguments if item is not ...]
            return List(_LISTS[origin], items, fixed=origin is tuple and ... not in arguments)
        if origin in _MAPS and len(arguments) == 2:
            return self._of_map(arguments[0], arguments[1], owner)
        if origin is re.Pattern and bytes not in arguments:
            return self._of_bare_type(origin, owner)
        name = bare.__name__ if type(bare) is type else str(bare)
        raise Fault(f"the type {name} is not supported; {_remedy(bare, origin)}")

    def _of_conditions(self, cls: Any) -> Kind:
        """`Conditions` has the annotation of the list that it stands for, in `_declared_as`."""
        kind = self.of_field(unwrap(cls._declared_as, cls, self.hooked), cls)
        assert kind
        return kind.but(make=cls, identity="Conditions")

    def _of_map(self, key_type: Any, item_type: Any, owner: type) -> Kind:
        from flagkit.kinds.maps import Map

        key = self.of_item(key_type, owner)
        item = self.of_item(item_type, owner)
        if not isinstance(key, Scalar) or key.optional or key.secret:
            raise Fault(f"{key.name} cannot be the key of a map; use str")
        if key.rules:
            raise Fault("a Rule does not apply to a key; put it on the map, with self.all(k, ...)")
        return Map(key, item)

    def _of_union(self, hint: Hint, owner: type) -> Kind | None:
        """A union is either of single values, or of attrs classes that have a tag."""
        members = members_of(hint, owner, self.hooked)
        for member in members:
            check_item_options(member)
            member.optional = False  # None belongs to the whole union.
        kinds = [self.of_field(member, owner) for member in members]
        if any(kinds):
            from flagkit.declare.unions import union_of_single_values

            return union_of_single_values(hint, members, kinds, list(_TABLE))

        from flagkit.load.tagged import Tagged

        objects: list[Any] = [self.object_kind(member.bare) for member in members]
        tagged = Tagged(objects)
        self.tagged.append((tagged, owner))
        return _with_options(tagged.but(optional=hint.optional), hint)


def _is_same_everywhere(bare: Any) -> bool:
    """Say whether a type is made of classes alone. A name in quotes depends on where it stands."""
    if hasattr(bare, "__metadata__"):
        return False
    return all(type(argument) is type for argument in getattr(bare, "__args__", ()))


def _with_options(kind: Kind | None, hint: Hint) -> Kind | None:
    if not (hint.options.given or hint.constraints):
        return kind
    from flagkit.declare.options import with_options

    return with_options(kind, hint)


def _remedy(bare: Any, origin: Any) -> str:
    if (origin or bare) in (*_LISTS, *_MAPS):
        return "say what it holds, as in list[str] or dict[str, Any]"
    return (
        "give it a parse(text) classmethod, register a hook on make_converter(), "
        "or mark the field Flag(skip=True)"
    )
