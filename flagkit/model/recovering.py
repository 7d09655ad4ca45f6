"""Recovers the arguments of a default instance whose class has converters or a post-init.

Take `Db(port=1)`, whose post-init sets `url` to "db:1". With `--db-port=3` the url must become
"db:3", so the old url must not be passed to the new instance. An instance does not remember its
arguments. So we make a trial instance without `url`, and see whether it gets the same url.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from flagkit.base.location import FAILED
from flagkit.base.problems import DeclarationError
from flagkit.kinds import copy_containers
from flagkit.model.attributes import (
    Arguments,
    Attribute,
    attributes_of,
    factory_source,
    has_own_init,
    init_vars_of,
    may_rewrite_fields,
)
from flagkit.model.fields import Group, Section, Setting
from flagkit.model.init_steps import KeptArguments, before_post_init, run_post_init
from flagkit.model.sameness import same


class _Recovered(KeptArguments):
    """`uncertain` has the kept values that the post-init may have changed once already."""

    def __init__(self, cls: type, kept: dict[str, Any]) -> None:
        super().__init__(cls, kept)
        self.uncertain: list[str] = []

    def check_made(self, instance: Any, record: Arguments) -> None:
        for name in self.uncertain:
            if name in record.kept and not same(getattr(instance, name), record.kept[name]):
                raise _unusable(self.cls, name, "its post-init may have changed this field twice")


def recover_arguments(group: Group, base: Any) -> Arguments:
    """Return the arguments that give the instance `base`, or raise DeclarationError."""
    cls: type = type(base)
    attributes = [attribute for attribute in attributes_of(cls) if attribute.init]
    kept = {a.name: getattr(base, a.name) for a in attributes if _is_kept(group, a, base)}
    arguments = _Recovered(cls, kept)
    if may_rewrite_fields(cls):
        if init_vars := init_vars_of(cls):
            raise _unusable(cls, init_vars[0].name, "it does not keep what this InitVar was given")
        _Trials(group, base, arguments).leave_out_derived()
    return arguments


def _is_kept(group: Group, attribute: Attribute, base: Any) -> bool:
    """Say whether a new instance takes this value from `base`, and does not work it out again."""
    cls = type(base)
    if attribute.converter and _must_convert_again(group, attribute, cls):
        if _is_own_default(attribute, base):
            return False
        raise _unusable(cls, attribute.name, "its converter would run twice")
    return not (attribute.takes_self and _is_own_default(attribute, base))


def _must_convert_again(group: Group, attribute: Attribute, cls: type) -> bool:
    """A merged map is converted after the merge, and an author's `__init__` cannot be skipped."""
    merged = [f.attribute.name for f in group.fields if isinstance(f, Setting) and f.merges]
    return has_own_init(cls) or attribute.name in merged


def _is_own_default(attribute: Attribute, base: Any) -> bool:
    """Say whether the field of `base` has the value that its class gives it by default."""

    def make() -> Any:
        return attribute.convert(attribute.make_default(base), base)

    if not attribute.has_default:
        return False
    made = make()
    if made == getattr(base, attribute.name):
        return True
    if made != make():
        raise _unusable(type(base), attribute.name, "this field's default differs each time")
    return False


def _unusable(cls: type, name: str, why: str) -> DeclarationError:
    return DeclarationError(
        f"{cls.__name__}.{name}: an instance cannot serve as this class's defaults, "
        f"because {why}; declare the defaults in the class, and use {factory_source(cls, cls)}"
    )


class _Trials:
    """Makes instances with some of the arguments left out, and compares them with `base`.

    A field is derived if the class gives it the same value when it is left out.
    """

    def __init__(self, group: Group, base: Any, arguments: _Recovered) -> None:
        self.base = base
        self.arguments = arguments
        self.fields = {field.attribute.name: field for field in group.fields}
        self.written: set[str] = set()  # The fields that the post-init was seen to change.

    def leave_out_derived(self) -> None:
        """Take the derived fields out of the arguments, and check that the rest give `base`."""
        kept = self.arguments.kept
        with_default = [
            a for a in attributes_of(self.arguments.cls) if a.name in kept and a.has_default
        ]
        # A field that has its plain default was not changed, so it needs no trial.
        suspects = [
            a.name for a in with_default if a.converter or not same(a.default, kept[a.name])
        ]

        # A post-init may set several fields together, and only if none of them was given.
        # This trial is made only to fill `self.written`.
        self._make_without([attribute.name for attribute in with_default])
        together = [name for name in suspects if name in self.written]
        if together:
            self._drop_if_derived(together)
        self._drop_one_by_one(suspects)
        self._check_remaining(suspects)

    def _drop_one_by_one(self, suspects: list[str]) -> None:
        """One derived field may depend on another, so go on until nothing more is dropped."""
        kept = self.arguments.kept
        while True:
            count_before = len(kept)
            for name in suspects:
                if name in kept:
                    self._drop_if_derived([name])
            if len(kept) == count_before:
                return

    def _drop_if_derived(self, names: list[str]) -> None:
        made = self._make_without(names)
        if made is FAILED:
            return
        if all(same(getattr(made, name), getattr(self.base, name)) for name in names):
            for name in names:
                del self.arguments.kept[name]

    def _check_remaining(self, suspects: list[str]) -> None:
        """Each value that is still kept must be the one that the author gave."""
        again = self._make_without([])
        for name, value in self.arguments.kept.items():
            if again is FAILED or not same(getattr(again, name), value):
                raise _unusable(
                    type(self.base), name, "its post-init would change this field twice"
                )
            if name not in suspects:
                continue
            if name in self.written:
                self._check_given(name)
            if type(value) in (int, float):
                self._check_not_limited(name)

    def _check_given(self, name: str) -> None:
        """The post-init sets this field if it is not given, and the instance has another value."""
        value = self.arguments.kept[name]
        first_try = getattr(self._make_without([name]), name, None)
        second_try = getattr(self._make_without([name]), name, None)
        is_section = value is not None and isinstance(self.fields.get(name), Section)
        # A value with parts may be partly given and partly derived.
        has_parts = is_section or isinstance(value, (list, tuple, dict, set))
        if has_parts or not same(first_try, second_try):
            why = "what this field was given cannot be told from what the post-init put into it"
            raise _unusable(type(self.base), name, why)
        if not isinstance(value, (int, float)):
            self.arguments.uncertain.append(name)

    def _check_not_limited(self, name: str) -> None:
        """After `size = min(size, limit)`, a size that equals the limit may have been larger."""
        value = self.arguments.kept[name]
        others = [getattr(self.base, field) for field in self.fields if field != name]
        is_at_a_limit = any(type(other) in (int, float) and other == value for other in others)
        if is_at_a_limit and self._post_init_assigns(name):
            why = "its post-init may have limited the number that this field was given"
            raise _unusable(type(self.base), name, why)

    def _post_init_assigns(self, name: str) -> bool:
        """Make the same instance again, as a subclass that notes each value given to the field."""
        assigned: list[Any] = []

        def get_value(instance: object) -> Any:
            return assigned[-1]

        def set_value(instance: object, value: Any) -> None:
            assigned.append(value)

        cls = self.arguments.cls
        subclass = type(cls.__name__, (cls,), {name: property(get_value, set_value)})
        run_post_init(before_post_init(Arguments(subclass, self._copies(self.arguments.kept))))
        return len(assigned) > 1  # The first value is the argument.

    def _make_without(self, names: Iterable[str]) -> Any:
        """Return a new instance, or FAILED. Note each missing field that the post-init sets."""
        cls = self.arguments.cls
        missing = set(names)
        kept = {name: value for name, value in self.arguments.kept.items() if name not in missing}
        unfinished = before_post_init(Arguments(cls, kept))
        if unfinished is FAILED:
            return FAILED
        before = {a.name: getattr(unfinished, a.name) for a in attributes_of(cls) if a.init}
        try:
            made = KeptArguments(cls, self._copies(before)).construct()
        except Exception:
            return FAILED
        for name in missing:
            if not same(getattr(made, name), before[name]):
                self.written.add(name)
        return made

    def _copies(self, values: dict[str, Any]) -> dict[str, Any]:
        """A post-init gets copies, because it may change a list in place."""
        copies = {}
        for name, value in values.items():
            field = self.fields.get(name)
            # With `str` in place of a function that expands `~`, a path stays as it is.
            copies[name] = field.fresh(value, str) if field else copy_containers(value)
        return copies
