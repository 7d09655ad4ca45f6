"""What every supported type offers: reading, writing and a name for help."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from attrs import NOTHING

from flagkit.base.location import FAILED, Location
from flagkit.base.text import quote
from flagkit.formats.node import Node

Patch = tuple[Node, Location]

_UNFILLED = ("<nil>", "<no value>")


class Style:
    """How values are written as plain data."""

    def __init__(
        self, path: Callable[[Any], str] = str, nulls: bool = True, masks: bool = False
    ) -> None:
        self.path = path
        self.nulls = nulls  # False: leave out each None that would load as None anyway
        self.masks = masks  # True: write stars for a secret, instead of leaving it out


FOR_PEOPLE = Style(nulls=False, masks=True)


class Kind:
    """A declared type. Every source reads through the same one."""

    name = ""
    optional = False  # X | None
    secret = False  # a Secret, or a list or map of them
    can_be_empty = False  # empty text is a value of this type
    flat = True  # can be an item in CSV
    is_table = False  # a map or an object, which a patch can change in part
    always_merges = False  # as if declared with merge=True
    min: Any = None
    max: Any = None

    def but(self, **changes: Any) -> Kind:
        changed = copy.copy(self)
        vars(changed).update(changes)
        return changed

    def parts(self) -> Iterable[Kind]:
        """The kinds directly inside this one."""
        return ()

    def holds(self, value: Any) -> bool:
        """Whether a value is of this type, as far as can be told at a glance."""
        return value is not None

    def out_of_bounds(self, value: Any) -> str | None:
        if self.min is not None and value < self.min:
            return f"is too low; the minimum is {self.text(self.min)}"
        if self.max is not None and value > self.max:
            return f"is too high; the maximum is {self.text(self.max)}"
        return None

    def is_none(self, node: Node) -> bool:
        if not self.optional:
            return False
        blank = isinstance(node.value, str) and not node.value.strip()
        return node.value is None or (blank and not self.can_be_empty)

    def read(self, node: Node, place: Location) -> Any:
        """The value, or FAILED with a problem on record."""
        if self.is_none(node):
            return None
        if node.value is None:
            return self.wrong_shape(node, place)
        if isinstance(node.value, str) and self.refuses_template(node.value, place):
            return FAILED
        return self.convert(node, place)

    def refuses_template(self, text: str, place: Location) -> bool:
        unfilled = text.strip() in _UNFILLED
        if unfilled:
            place.fail(f"{quote(text.strip())} is an unfilled template; give the chart a value")
        return unfilled

    def convert(self, node: Node, place: Location) -> Any:
        raise NotImplementedError

    def wrong_shape(self, node: Node, place: Location) -> Any:
        return place.fail(f"expected {self.name}, but found {node.shape}")

    def add_up(self, values: list[Any]) -> Any:
        """The value of a repeated flag."""
        return values[-1]

    def merge(self, base: Any, patches: Sequence[Patch]) -> Any:
        """Patch `base`, which may be NOTHING, by RFC 7386: only tables do more than replace it."""
        return [self.read(node, place) for node, place in patches][-1]

    def write(self, value: Any, style: Style) -> Any:
        """Plain data that reads back as the value."""
        if value is None:
            return None
        # A converter or a factory may have made something else than the declared type.
        return self.unconvert(value, style) if self.holds(value) else str(value)

    def unconvert(self, value: Any, style: Style) -> Any:
        raise NotImplementedError

    def write_patch(self, base: Any, value: Any, style: Style) -> Any:
        """Plain data that gives the value when it is merged over `base`."""
        below = None if base is NOTHING else self.write(base, style)
        return _patch_between(below, self.write(value, style))

    def text(self, value: Any, style: Style = FOR_PEOPLE) -> str:
        """The value as it would be typed after a flag."""
        data = self.write(value, style)
        if isinstance(data, str):
            return data
        import json

        return json.dumps(data, ensure_ascii=False, default=str)


def _patch_between(below: Any, wanted: Any) -> Any:
    if not (isinstance(below, dict) and isinstance(wanted, dict)):
        return wanted
    patch = {
        key: _patch_between(below.get(key), item)
        for key, item in wanted.items()
        if item is not None or below.get(key, NOTHING) is not None
    }
    return patch | {key: None for key in below if key not in wanted}


def kinds_within(kind: Kind) -> list[Kind]:
    """The kind and all inside it, each once, though an object may hold a list of its own type."""
    found = [kind]
    for outer in found:
        found.extend(part for part in outer.parts() if part not in found)
    return found
