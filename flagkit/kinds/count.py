"""The kind of an `int` that is declared with `Flag(count=True)`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from flagkit.base.location import Failed, Location
from flagkit.formats import Node
from flagkit.kinds import ONE_MORE, Kind
from flagkit.kinds.scalars import Scalar


class Count(Scalar):
    """Its flags are read as patches, because the default is not known until the class is built."""

    def __init__(self, integer: Kind) -> None:
        vars(self).update(vars(integer))

    def read_patch(self, node: Node, location: Location) -> Any:
        if node is ONE_MORE:
            return ONE_MORE
        return self.but(constraints={}).read(node, location)  # The bounds are on the total.

    def apply(self, base: Any, patches: Sequence[Any], location: Location) -> Any | Failed:
        """A bare flag adds one, and a flag with a value starts again from that value."""
        total = base if isinstance(base, int) else None
        for patch in patches:
            if patch is not ONE_MORE:
                total = patch
            elif total is None:
                total = 1
            else:
                total += 1
        if total is None:
            return None
        return self.enforce(total, str(total), location)
