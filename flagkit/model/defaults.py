"""Finds a field's default: in its class, or in the default instance of its section.

To change one field of a default instance, flagkit makes a new instance from the arguments that
the old one was made of. Most of this module works those arguments out.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from attrs import NOTHING

from flagkit.base.location import FAILED
from flagkit.base.problems import DeclarationError
from flagkit.kinds.kind import Expand, copy_containers
from flagkit.model.attributes import (
    Arguments,
    Attribute,
    attributes_of,
    before_post_init,
    construct,
    has_own_init,
    may_rewrite_fields,
    replaced,
    same,
)
from flagkit.model.fields import Group, Section, Setting


def default_of(field: Setting | Section, outer: Arguments, instance: object = NOTHING) -> Any:
    """Return the default, or NOTHING. A section that only has its class's defaults has NOTHING.

    `outer` has the values of the default instance around the field, and `instance` is for a
    `takes_self` factory.
    """
    if field.attribute.name in outer.kept:
        return outer.kept[field.attribute.name]
    if isinstance(field, Section) and not field.has_default_instance:
        return NOTHING
    return field.attribute.make_default(instance)


def fresh(field: Setting | Section, default: Any, expand: Expand) -> Any:
    """Return a default for one load: it shares no list, map or set, and `~` is expanded."""
    if isinstance(field, Setting):
        return field.kind.fresh(default, expand)
    return fresh_instance(field, default, expand)


def fresh_instance(group: Group, instance: Any, expand: Expand) -> Any:
    if not isinstance(instance, group.cls):
        return copy_containers(instance)
    values = ((field, getattr(instance, field.attribute.name)) for field in group.fields)
    return replaced(instance, {f.attribute.name: fresh(f, value, expand) for f, value in values})


def fault_in(group: Group, instance: Any) -> str | None:
    """Say how one of an instance's settings breaks a constraint, if any does."""
    for field in group.fields if isinstance(instance, group.cls) else ():
        value = getattr(instance, field.attribute.name)
        if isinstance(field, Section):
            fault = fault_in(field, value)
        else:
            fault = None if field.attribute.converter else field.kind.fault(value)
        if fault:
            return f"has a field {field.name} that {fault}"
    return None


def changes_its_arguments(group: Group, cls: type) -> bool:
    """Say whether an instance may hold values that were not among its arguments."""
    attributes = (field.attribute for field in group.fields)
    return may_rewrite_fields(cls) or any(a.converter or a.takes_self for a in attributes)


def arguments_of(group: Group, base: Any) -> Arguments:
    """Return the arguments that give the instance `base`. There are none if `base` is NOTHING.

    What the class works out for itself is left out, so that it is worked out again. Raises
    DeclarationError where the arguments cannot be told from the instance.
    """
    if base is NOTHING:
        return Arguments(group.cls)
    cls: type = type(base)
    kept = {}
    for attribute in attributes_of(cls):
        if not attribute.init:
            continue
        if attribute.converter or attribute.takes_self:
            needs_input = attribute.converter and _must_convert_again(group, attribute, cls)
            if (needs_input or attribute.takes_self) and _is_own_default(attribute, base):
                continue
            if needs_input:
                raise unusable_instance(cls, attribute.name, "its converter would run twice")
        kept[attribute.name] = getattr(base, attribute.name)
    arguments = Arguments(cls, kept)
    if may_rewrite_fields(cls):
        _Trials(group, base, arguments).leave_out_derived()
    return arguments


def _must_convert_again(group: Group, attribute: Attribute, cls: type) -> bool:
    """A merged map is converted after the merge, and an author's `__init__` cannot be skipped."""
    merged = (f.attribute.name for f in group.fields if isinstance(f, Setting) and f.merges)
    return has_own_init(cls) or attribute.name in merged


def _is_own_default(attribute: Attribute, base: Any) -> bool:
    def make() -> Any:
        return attribute.convert(attribute.make_default(base), base)

    if not attribute.has_default:
        return False
    made = make()
    if made == getattr(base, attribute.name):
        return True
    if made != make():
        raise unusable_instance(type(base), attribute.name, "nothing tells whether it was given")
    return False


def unusable_instance(cls: type, name: str, why: str) -> DeclarationError:
    return DeclarationError(
        f"{cls.__name__}.{name}: an instance cannot serve as this class's defaults, "
        f"because {why}; declare the defaults in the class, and use attrs.Factory({cls.__name__})"
    )


class _Trials:
    """Learns which fields a post-init sets, by making instances with some arguments left out."""

    def __init__(self, group: Group, base: Any, arguments: Arguments) -> None:
        self.base = base
        self.arguments = arguments
        self.fields = {field.attribute.name: field for field in group.fields}
        self.written: set[str] = set()  # The fields that the post-init was seen to change.

    def leave_out_derived(self) -> None:
        cls, kept = self.arguments.cls, self.arguments.kept
        optional = [a for a in attributes_of(cls) if a.name in kept and a.has_default]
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
                self._check_not_clamped(name)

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
            why = "nothing tells what its post-init put into this field"
            raise unusable_instance(self.arguments.cls, name, why)
        if not isinstance(value, (int, float)):
            self.arguments.uncertain.append(name)

    def _check_not_clamped(self, name: str) -> None:
        """If the post-init turns a nearby number into this one, either may have been given."""
        value = self.arguments.kept[name]
        for neighbour in (value - 1, value + 1):
            if same(getattr(self._make_without([], {name: neighbour}), name, None), value):
                why = "its post-init may have limited the number that this field was given"
                raise unusable_instance(self.arguments.cls, name, why)

    def _make_without(self, names: Iterable[str], changes: dict[str, Any] | None = None) -> Any:
        """Return a new instance, or FAILED. Note each missing field that the post-init sets."""
        cls, missing = self.arguments.cls, set(names)
        kept = {name: value for name, value in self.arguments.kept.items() if name not in missing}
        unfinished = before_post_init(Arguments(cls, kept | (changes or {})))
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
        return fresh(field, value, str) if field else copy_containers(value)
