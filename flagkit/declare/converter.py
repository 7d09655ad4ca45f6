"""cattrs, as the way to add a type that the author cannot change."""

from __future__ import annotations

import contextlib
import typing
from collections.abc import Callable
from typing import Any

import cattrs
from cattrs.dispatch import MultiStrategyDispatch

from flagkit.base.location import FAILED, LoadContext, Location
from flagkit.base.problems import DeclarationError
from flagkit.declare import Inspector
from flagkit.declare.checks import Fault
from flagkit.declare.hints import Hooked
from flagkit.declare.kinds import single_kind
from flagkit.formats import BARE, Malformed, Node, to_nodes
from flagkit.formats.json import parse_json
from flagkit.kinds import Kind
from flagkit.kinds.freeform import Free, untyped_value
from flagkit.kinds.scalars import OwnType, Scalar
from flagkit.load.write import Style, loadable_path, write_value


class _Converter(cattrs.Converter):
    """Every type goes by flagkit's rules, until the author registers a hook for it."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        # With this, cattrs' tagged unions take the tag out before they pass a table on to us.
        self.forbid_extra_keys = True

        # cattrs' own hooks read "false" as True. They would also outrank the author's hook
        # factories for enums and numbers, and cattrs has no public way to remove them.
        self._structure_func = MultiStrategyDispatch(lambda hint: self.read, self)
        self._unstructure_func = MultiStrategyDispatch(lambda hint: _Writer(self, hint), self)
        unions = self._union_struct_registry
        self.register_structure_hook_factory(unions.__contains__, lambda hint: unions[hint])
        self.register_unstructure_hook_func(lambda hint: False, str)
        # `copy` leaves out this many of the oldest hooks, and it cannot leave out none.
        self._struct_copy_skip = self._unstruct_copy_skip = 1

    def copy(self, *args: Any, **options: Any) -> _Converter:
        copied = super().copy(*args, **options)
        copied._union_struct_registry.update(self._union_struct_registry)
        return copied

    def read(self, data: Any, hint: Any) -> Any:
        """The structure hook of every type that has none of the author's."""
        kind = self.kind_of(hint)
        context = LoadContext()
        value = kind.read(to_nodes(data), Location(context, private=kind.secret))
        if context.report.problems:
            raise ValueError("; ".join(map(str, context.report.problems)))
        return value

    def kind_of(self, hint: Any) -> Kind:
        try:
            return Inspector("snake", self.hooked).kinds.of_item(hint, _Converter)
        except Fault as fault:
            raise DeclarationError(str(fault)) from None

    def hooked(self, hint: Any) -> Kind | None:
        """Return the kind of a type that has one of the author's hooks, or None."""
        try:
            hook = self.get_structure_hook(hint)
        except TypeError:  # The type cannot be hashed, so no hook can be found for it.
            return None
        is_ours = getattr(hook, "__func__", None) is _Converter.read
        return None if is_ours else Foreign(self, hint, hook)


class _Writer:
    """The unstructure hook of every type that has none of the author's."""

    def __init__(self, converter: _Converter, hint: Any) -> None:
        self.converter = converter
        self.hint = hint

    def __call__(self, value: Any) -> Any:
        if value is None:
            return None
        if self.converter.hooked(self.hint):  # The author gave it only a structure hook.
            return str(value)
        kind = self.converter.kind_of(self.hint)
        return write_value(kind, value, Style(loadable_path, built={}))


class _Int(int):
    written: str


class _Float(float):
    written: str


class _HookData(Free):
    """Plain data for a hook. If the hook hands `1.30` back to us for a `str`, it is still 1.30."""

    def single_value(self, text: str, node: Node) -> Any:
        value = untyped_value(text, node)
        if type(value) not in (int, float) or str(value) == text:
            return value
        number = _Int(value) if type(value) is int else _Float(value)
        number.written = text
        return number


class Foreign(OwnType):
    """A type with the author's hook. The hook gets text, or plain data for a list or a table."""

    def __init__(self, converter: _Converter, hint: Any, hook: Callable[[Any, Any], Any]) -> None:
        bare = hint.__origin__ if hasattr(hint, "__metadata__") else hint
        is_class = isinstance(bare, type) and typing.get_origin(bare) is None
        own = single_kind(bare) if is_class else None
        write: Callable[[Any], Any] = converter.get_unstructure_hook(hint)
        if isinstance(own, Scalar) and isinstance(write, _Writer):
            write = own.format
        name = getattr(bare, "__name__", "value")
        self.identity = f"hook:{name}"
        super().__init__(name, bare if is_class else (), lambda data: hook(data, hint), write)
        # Only the hook knows what it takes.
        self.schema = {"type": ["string", "number", "boolean", "array", "object"]}
        self.aspects = own.aspects if own else ("order",)
        self.secret = bool(own and own.secret)
        self.reads_disk = bool(own and own.reads_disk)

    def holds(self, value: object) -> bool:
        return super().holds(value) if self.cls else value is not None

    def own_fault(self, value: Any) -> str | None:
        return super().own_fault(value.reveal() if self.secret else value)

    def convert(self, node: Node, location: Location) -> Any:
        text = node.value
        if isinstance(text, str) and node.style is BARE and text.lstrip().startswith(("{", "[")):
            with contextlib.suppress(Malformed):
                node = parse_json(text, [])
        if isinstance(node.value, str):
            if node.value.lstrip().startswith("{"):
                # Text that was meant for a table may hold one of its secrets.
                location = location.at(location.path, location.key, private=True)
            return super().convert(node, location)
        data = _HookData().read(node, location)
        return FAILED if data is FAILED else self.call_parser(data, location)


def make_converter() -> cattrs.Converter:
    """Return a cattrs converter that follows flagkit's rules.

    Register hooks on it for your foreign types, and pass it to `FlagSet` as `cattrs_converter`.
    It reads plain data only, and never opens a file.
    """
    return _Converter()


def hooks_of(converter: cattrs.Converter) -> Hooked:
    if not isinstance(converter, _Converter):
        raise DeclarationError(
            "cattrs_converter must come from flagkit.make_converter(): "
            'a plain converter reads "false" as True'
        )
    return converter.hooked
