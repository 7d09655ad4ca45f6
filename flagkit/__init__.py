"""Flags, variables and config files for Kubernetes-style controllers, from one attrs class."""

from typing import TYPE_CHECKING

from flagkit.base.problems import ConfigError, DeclarationError, Origin, Problem
from flagkit.flagset import FlagSet
from flagkit.loaded import Loaded
from flagkit.model.flag import Flag

if TYPE_CHECKING:
    from flagkit.declare.converter import make_converter
    from flagkit.model.rule import Rule
    from flagkit.resources.columns import Column, Scale
    from flagkit.resources.conditions import Condition, Conditions
    from flagkit.resources.resource import Resource
    from flagkit.values.addresses import HostPort, Url
    from flagkit.values.freeform import merge_patch
    from flagkit.values.gates import FeatureGates, Gate
    from flagkit.values.percent import IntOrPercent
    from flagkit.values.quantity import Quantity
    from flagkit.values.secret import Secret
    from flagkit.values.selector import Selector
    from flagkit.watch import Change, Watcher
else:
    # A program pays at start-up only for the names that it uses. This has the module of each.
    _LAZY = {
        "Change": "watch",
        "Column": "resources.columns",
        "Condition": "resources.conditions",
        "Conditions": "resources.conditions",
        "FeatureGates": "values.gates",
        "Gate": "values.gates",
        "HostPort": "values.addresses",
        "IntOrPercent": "values.percent",
        "Quantity": "values.quantity",
        "Resource": "resources.resource",
        "Rule": "model.rule",
        "Scale": "resources.columns",
        "Secret": "values.secret",
        "Selector": "values.selector",
        "Url": "values.addresses",
        "Watcher": "watch",
        "make_converter": "declare.converter",
        "merge_patch": "values.freeform",
    }

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'flagkit' has no attribute {name!r}")
        module = __import__(f"flagkit.{_LAZY[name]}", fromlist=[name])
        return getattr(module, name)

    def __dir__() -> list[str]:
        return [*globals(), *_LAZY]


__all__ = [
    "Change",
    "Column",
    "Condition",
    "Conditions",
    "ConfigError",
    "DeclarationError",
    "FeatureGates",
    "Flag",
    "FlagSet",
    "Gate",
    "HostPort",
    "IntOrPercent",
    "Loaded",
    "Origin",
    "Problem",
    "Quantity",
    "Resource",
    "Rule",
    "Scale",
    "Secret",
    "Selector",
    "Url",
    "Watcher",
    "make_converter",
    "merge_patch",
]
