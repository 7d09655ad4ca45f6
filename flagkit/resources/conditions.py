"""The conditions of a status, in the form that Kubernetes' own `metav1.Condition` has."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timezone
from typing import Annotated, ClassVar, Literal

import attrs

from flagkit.model.flag import Flag

_TYPE = (
    r"^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?"
    r"(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$"
)
_REASON = r"^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$"

Status = Literal["True", "False", "Unknown"]


@attrs.frozen
class Condition:
    """One aspect of a resource's state."""

    type: Annotated[str, Flag(max_length=316, pattern=_TYPE)]
    """The aspect, such as `Ready`."""

    status: Status
    """Whether it holds."""

    reason: Annotated[str, Flag(min_length=1, max_length=1024, pattern=_REASON)]
    """Why, as one word for programs, such as `InvalidSpec`."""

    message: Annotated[str, Flag(max_length=32768)]
    """Why, for people. It may be empty."""

    last_transition_time: datetime
    """When the status last changed."""

    observed_generation: Annotated[int | None, Flag(min=0)] = None
    """The generation of the resource that this is about."""


class Conditions(tuple[Condition, ...]):
    """A tuple of conditions, with at most one of each type. `set` returns a changed copy."""

    __slots__ = ()

    # A field of this class is read, written and described as if it had this annotation.
    _declared_as: ClassVar[object] = Annotated[tuple[Condition, ...], Flag(list_key="type")]

    def __new__(cls, conditions: Iterable[Condition] = ()) -> Conditions:
        return super().__new__(cls, conditions)

    def get(self, type: str) -> Condition | None:
        """Return the condition of this type, or None if there is none."""
        for condition in self:
            if condition.type == type:
                return condition
        return None

    def set(
        self,
        type: str,
        status: bool | Status,
        *,
        reason: str,
        message: str = "",
        observed_generation: int | None = None,
    ) -> Conditions:
        """Return a copy that has this condition, in the place of any other of its type.

        Its `last_transition_time` is now, unless the status is the same as before.
        """
        word = _status_word(status)
        old = self.get(type)
        if old is not None and old.status == word:
            since = old.last_transition_time
        else:
            # Go's clients keep only whole seconds, and would write a finer time back changed.
            since = datetime.now(timezone.utc).replace(microsecond=0)
        new = Condition(type, word, reason, message, since, observed_generation)
        if old is None:
            return Conditions([*self, new])
        return Conditions(new if condition is old else condition for condition in self)

    def __repr__(self) -> str:
        return f"Conditions({list(self)!r})"


def _status_word(status: bool | Status) -> Status:
    if isinstance(status, bool):
        return "True" if status else "False"
    if status not in ("True", "False", "Unknown"):
        raise ValueError(f'{status!r} is not a status; write True, False or "Unknown"')
    return status
