"""cattrs as the way to add a foreign type."""

from __future__ import annotations

import contextlib
import enum
import pathlib
import typing
from collections.abc import Callable
from typing import Any

import cattrs

from flagkit.base.disk import Disk
from flagkit.base.location import FAILED, LoadContext, Location
from flagkit.base.problems import DeclarationError
from flagkit.declare.classes import Inspector
from flagkit.declare.hints import UNIONS, Fault
from flagkit.formats.json import parse_json
from flagkit.formats.node import Malformed, Node, to_nodes
from flagkit.kinds.kind import Kind, Style
from flagkit.kinds.scalars import Scalar, loadable_path
from flagkit.kinds.table import scalar_kind
from flagkit.values.freeform import Free


class _Converter(cattrs.Converter):
    """Every type goes by flagkit's rules until a user registers a hook for it."""

    def take_over(self) -> None:
        # cattrs' own hooks turn "false" into True, and None into "None".
        self.register_structure_hook_func(_is_not_union, self.by_our_rules)
        self.register_unstructure_hook_factory(_is_not_union, lambda hint: _Writer(self, hint))
        for cls in (str, bytes, int, float, enum.Enum, pathlib.Path):
            self.register_structure_hook(cls, self.by_our_rules)

    def by_our_rules(self, data: Any, hint: Any) -> Any:
        run = LoadContext(Disk())
        value = self.kind_of(hint).read(to_nodes(data), Location(run))
        if run.problems:
            raise ValueError("; ".join(map(str, run.problems)))
        return value

    def kind_of(self, hint: Any) -> Kind:
        try:
            return Inspector("snake", self.hooked).kinds.of_item(hint, _Converter)
        except Fault as fault:
            raise DeclarationError(str(fault)) from None

    def hooked(self, hint: Any) -> Kind | None:
        try:
            hook = self.get_structure_hook(hint)
        except cattrs.StructureHandlerNotFoundError:
            return None
        is_ours = getattr(hook, "__func__", None) is _Converter.by_our_rules
        # What cattrs makes of a union by itself would follow none of our rules.
        is_guess = not _is_not_union(hint) and hook.__module__.startswith("cattrs")
        return None if is_ours or is_guess else Foreign(self, hint, hook)


def _is_not_union(hint: Any) -> bool:
    """cattrs finds the users' hooks for unions by a rule that ours must not hide."""
    return typing.get_origin(hint) not in UNIONS


class _Writer:
    """The unstructure hook of every type that has none of the user's."""

    def __init__(self, converter: _Converter, hint: Any) -> None:
        self.converter = converter
        self.hint = hint

    def __call__(self, value: Any) -> Any:
        if value is None or self.converter.hooked(self.hint):
            return value if value is None else str(value)
        return self.converter.kind_of(self.hint).write(value, Style(loadable_path))


class Foreign(Scalar):
    """A type with a user's hook. That gets text, or plain data for a list or a table."""

    def __init__(self, converter: _Converter, hint: Any, hook: Callable[[Any, Any], Any]) -> None:
        is_class = isinstance(hint, type) and typing.get_origin(hint) is None
        own = scalar_kind(hint) if is_class else None
        write: Callable[[Any], Any] = converter.get_unstructure_hook(hint)
        if own and isinstance(write, _Writer):
            write = own.format
        name = getattr(hint, "__name__", "value")
        super().__init__(name, hint if is_class else (), lambda data: hook(data, hint), write)
        self.schema = {}
        self.secret = bool(own and own.secret)

    def holds(self, value: Any) -> bool:
        return super().holds(value) if self.cls else value is not None

    def convert(self, node: Node, place: Location) -> Any:
        if isinstance(node.value, str) and node.value.lstrip().startswith(("{", "[")):
            with contextlib.suppress(Malformed):
                node = parse_json(node.value, []) if place.kind != "file" else node
        if isinstance(node.value, str):
            return super().convert(node, place)
        data = Free().read(node, place)
        return FAILED if data is FAILED else self.checked(self.parse, data, place)

    def unconvert(self, value: Any, style: Style) -> Any:
        return Free().write(self.format(value), style)


def make_converter() -> cattrs.Converter:
    """A converter that follows flagkit's rules. Add hooks, and pass it as `cattrs_converter`."""
    converter = _Converter()
    converter.take_over()
    return converter


def hooks_of(converter: cattrs.Converter) -> Callable[[Any], Kind | None]:
    if not isinstance(converter, _Converter):
        raise DeclarationError(
            "cattrs_converter must come from flagkit.make_converter(): "
            'a plain converter reads "false" as True'
        )
    return converter.hooked
