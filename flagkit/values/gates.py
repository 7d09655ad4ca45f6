"""Feature gates, as in Kubernetes' `--feature-gates`."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import ClassVar, Literal, TypeVar, overload

import attrs

from flagkit.base.problems import ConfigError, DeclarationError, Problem, Record
from flagkit.base.text import listing, name_only, quote
from flagkit.formats.go import BOOL_WORDS, format_bool, parse_bool

G = TypeVar("G", bound="FeatureGates")

# Each of these names stands for every gate of one stage.
GROUPS = {"AllAlpha": "alpha", "AllBeta": "beta"}
_STAGES = ("alpha", "beta", "ga", "deprecated")


@attrs.frozen
class Gate:
    """One gate of a `FeatureGates` class. On an instance of that class, it reads as a bool.

    Args:
        stage: How mature the feature is. Setting a `ga` or `deprecated` gate gives a warning.
        default: Whether the feature is on when no source sets the gate.
        locked: Operators may not change the default.
        help: What the feature does, for help and docs.
    """

    stage: Literal["alpha", "beta", "ga", "deprecated"]
    default: bool = False
    locked: bool = False
    help: str = ""

    def __attrs_post_init__(self) -> None:
        if self.stage not in _STAGES:
            raise DeclarationError(f"Gate({self.stage!r}): the stage must be {listing(_STAGES)}")

    # These overloads are for type checkers. At run time each instance has its own attribute for
    # each gate, and Python finds that before it calls this method.
    @overload
    def __get__(self, instance: None, owner: type) -> Gate: ...
    @overload
    def __get__(self, instance: FeatureGates, owner: type) -> bool: ...
    def __get__(self, instance: FeatureGates | None, owner: type) -> Gate | bool:
        return self


class FeatureGates(Record):
    """Subclass this with a `Gate` for each feature. `Gates(Name=True)` changes a default."""

    _gates: ClassVar[Mapping[str, Gate]] = MappingProxyType({})

    def __init_subclass__(cls) -> None:
        members: dict[str, object] = {}
        for base in reversed(cls.__mro__):
            members.update(vars(base))
        cls._gates = {name: gate for name, gate in members.items() if isinstance(gate, Gate)}
        taken = [name for name in cls._gates if name in GROUPS or name == "parse"]
        if taken:
            raise DeclarationError(
                f"{cls.__name__}.{taken[0]}: this name is taken; rename the gate"
            )

    def __init__(self, **enabled: bool) -> None:
        for name, value in enabled.items():
            if name not in self._gates or not isinstance(value, bool):
                raise TypeError(f"{type(self).__name__} takes its gates as bools, not {name}")
            check_lock(name, self._gates[name], value)
        for name, gate in self._gates.items():
            vars(self)[name] = enabled.get(name, gate.default)

    @classmethod
    def parse(cls: type[G], text: str) -> G:
        """Read `A=true,B=false` over the defaults. Raises ConfigError, which is a ValueError."""
        try:
            given = {name: parse_bool(value) for name, value in split_gates(text).items()}
            for name, value in given.items():
                if name in cls._gates:
                    check_lock(name, cls._gates[name], value)
                elif name not in GROUPS:
                    raise ValueError(f"unknown gate {quote(name_only(name))}")
        except ValueError as error:
            raise ConfigError([Problem(None, None, str(error))]) from None
        return with_gates(cls(), given)

    def __str__(self) -> str:
        return ",".join(f"{name}={format_bool(value)}" for name, value in vars(self).items())


def check_lock(name: str, gate: Gate, value: bool) -> None:
    if gate.locked and value != gate.default:
        raise ValueError(f"the gate {name} is locked to {format_bool(gate.default)}; leave it out")


def split_gates(text: str) -> dict[str, str]:
    """Return the text of each gate's value in `A=true,B=false`."""
    values: dict[str, str] = {}
    for item in text.split(","):
        if not item:
            continue
        name, equals, value = item.partition("=")
        name, value = name.strip(), value.strip()
        if not equals:
            raise ValueError('has an item without "="; write Name=true,Other=false')
        # A later value wins, but it must not hide an earlier one that is wrong.
        if name not in values or values[name].lower() in BOOL_WORDS:
            values[name] = value
    return values


def with_gates(base: G, given: Mapping[str, bool]) -> G:
    """Return `base` with these gates set. As in Go, a named gate outranks AllAlpha and AllBeta."""
    stages = {stage: given[group] for group, stage in GROUPS.items() if group in given}
    enabled = dict(vars(base))
    for name, gate in base._gates.items():
        if gate.locked:
            continue
        if name in given:
            enabled[name] = given[name]
        elif gate.stage in stages:
            enabled[name] = stages[gate.stage]
    return type(base)(**enabled)
