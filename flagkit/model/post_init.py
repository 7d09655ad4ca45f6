"""Learns which fields of a default instance were set by its post-init, and not by the author."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from flagkit.base.location import FAILED
from flagkit.kinds import copy_containers
from flagkit.model.attributes import (
    Arguments,
    attributes_of,
    before_post_init,
    construct,
    same,
    unusable_instance,
)
from flagkit.model.fields import Group, Section


class Trials:
    """Makes instances with some of the arguments left out, and compares them with `base`.

    A field is derived if the class gives it the same value when it is left out.
    """

    def __init__(self, group: Group, base: Any, arguments: Arguments) -> None:
        self.base = base
        self.arguments = arguments
        self.fields = {field.attribute.name: field for field in group.fields}
        self.written: set[str] = set()  # The fields that the post-init was seen to change.

    def leave_out_derived(self) -> None:
        """Take the derived fields out of the arguments. Raises if the rest do not give `base`."""
        cls, kept = self.arguments.cls, self.arguments.kept
        optional = [a for a in attributes_of(cls) if a.name in kept and a.has_default]
        # A field that has its plain default was not changed, so it needs no trial.
        suspects = [a.name for a in optional if a.converter or not same(a.default, kept[a.name])]

        # A post-init may set several fields, and only if none of them was given.
        self._make_without([attribute.name for attribute in optional])
        self._drop_if_derived([name for name in suspects if name in self.written])
        # One derived field may depend on another, so go on until nothing changes.
        while [name for name in suspects if name in kept and self._drop_if_derived([name])]:
            pass

        again = self._make_without([])
        for name in kept:
            if again is FAILED or not same(getattr(again, name), kept[name]):
                raise unusable_instance(cls, name, "its post-init would change this field twice")
            if name in self.written and name in suspects:
                self._check_given(name)
            if name in suspects and type(kept[name]) in (int, float):
                self._check_not_limited(name)

    def _drop_if_derived(self, names: list[str]) -> bool:
        made = self._make_without(names) if names else FAILED
        if made is FAILED or not all(same(getattr(made, n), getattr(self.base, n)) for n in names):
            return False
        for name in names:
            del self.arguments.kept[name]
        return True

    def _check_given(self, name: str) -> None:
        """The post-init sets this field if it is not given, and the instance has another value."""
        value = self.arguments.kept[name]
        first, second = (getattr(self._make_without([name]), name, None) for _ in range(2))
        is_section = value is not None and isinstance(self.fields.get(name), Section)
        # A value with parts may be partly given and partly derived.
        if is_section or isinstance(value, (list, tuple, dict, set)) or not same(first, second):
            why = "what this field was given cannot be told from what the post-init put into it"
            raise unusable_instance(self.arguments.cls, name, why)
        if not isinstance(value, (int, float)):
            self.arguments.uncertain.append(name)

    def _check_not_limited(self, name: str) -> None:
        """After `size = min(size, limit)`, a size that equals the limit may have been larger."""
        kept = self.arguments.kept
        others = [getattr(self.base, field) for field in self.fields if field != name]
        is_at_a_limit = any(type(other) in (int, float) and other == kept[name] for other in others)
        if is_at_a_limit and self._post_init_assigns(name):
            why = "its post-init may have limited the number that this field was given"
            raise unusable_instance(self.arguments.cls, name, why)

    def _post_init_assigns(self, name: str) -> bool:
        """Make the same instance again, as a subclass that notes each value given to the field."""
        assigned: list[Any] = []
        noting = property(lambda _: assigned[-1], lambda _, value: assigned.append(value))
        subclass = type(self.arguments.cls.__name__, (self.arguments.cls,), {name: noting})
        kept = {field: self._copy(field, value) for field, value in self.arguments.kept.items()}
        instance = before_post_init(Arguments(subclass, kept))
        if hasattr(instance, "__attrs_post_init__"):
            instance.__attrs_post_init__()
        return len(assigned) > 1

    def _make_without(self, names: Iterable[str]) -> Any:
        """Return a new instance, or FAILED. Note each missing field that the post-init sets."""
        cls, missing = self.arguments.cls, set(names)
        kept = {name: value for name, value in self.arguments.kept.items() if name not in missing}
        unfinished = before_post_init(Arguments(cls, kept))
        if unfinished is FAILED:
            return FAILED
        before = {a.name: getattr(unfinished, a.name) for a in attributes_of(cls) if a.init}
        try:
            # The post-init gets copies, because it may change a list in place.
            made = construct(Arguments(cls, {n: self._copy(n, v) for n, v in before.items()}))
        except Exception:
            return FAILED
        self.written.update(n for n in missing if not same(getattr(made, n), before[n]))
        return made

    def _copy(self, name: str, value: Any) -> Any:
        field = self.fields.get(name)
        return field.fresh(value, str) if field else copy_containers(value)
