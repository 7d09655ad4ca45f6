"""Builds the user's instance from the chosen values and the defaults, or says why it cannot."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs
from attrs import NOTHING

from flagkit import defaults
from flagkit.model import Field, Section, Setting
from flagkit.resolve import DEFAULT, PATCHED, Choice, Choices
from flagkit.run import FAILED, Place, dotted
from flagkit.text import listing, quote
from flagkit.values.scalars import Scalar


def build(section: Section, base: Any, chosen: Choices, place: Place, merging: bool = False) -> Any:
    """The instance, or FAILED. `place` is that of an object, or nowhere for the whole program."""
    return _Builder(chosen, place, merging).section(section, base)


class _Draft:
    """The values for one class: `given` still have to be converted, and `kept` must not be."""

    def __init__(self, cls: type, kept: dict[str, Any]) -> None:
        self.cls = cls
        self.kept = kept
        self.given: dict[str, Any] = {}

    def set(self, name: str, value: Any) -> None:
        self.kept.pop(name, None)
        self.given[name] = value

    def initialise(self) -> Any:
        fields = attrs.fields(self.cls)
        if not any(attribute.converter and attribute.name in self.kept for attribute in fields):
            values = self.kept | self.given
            return self.cls(**{a.alias: values[a.name] for a in fields if a.name in values})
        # __init__ would convert the kept values again, so its steps are taken without it.
        instance: Any = object.__new__(self.cls)
        for _, error in (*self.fill(instance), *self.validate(instance)):
            raise error
        if hasattr(instance, "__attrs_post_init__"):
            instance.__attrs_post_init__()
        if "_attrs_cached_hash" in getattr(
            getattr(instance.__hash__, "__code__", 0), "co_names", ()
        ):
            object.__setattr__(instance, "_attrs_cached_hash", None)
        return instance

    def fill(self, instance: Any, until: str | None = None) -> Iterator[tuple[str, Exception]]:
        """Set each field that can be set, as __init__ would, and yield the failures."""
        for attribute in attrs.fields(self.cls):
            name = attribute.name
            if name == until:
                return
            try:
                value = self.kept.get(name, self.given.get(name, NOTHING))
                if value is NOTHING:
                    value = defaults.own_default(attribute, instance)
                if value is not NOTHING and value is not FAILED:
                    if name not in self.kept:
                        value = defaults.converted(attribute, value, instance)
                    object.__setattr__(instance, name, value)
            except Exception as error:
                yield name, error

    def validate(self, instance: Any) -> Iterator[tuple[str, Exception]]:
        for attribute in () if attrs.validators.get_disabled() else attrs.fields(self.cls):
            try:
                if attribute.validator and hasattr(instance, attribute.name):
                    attribute.validator(instance, attribute, getattr(instance, attribute.name))
            except Exception as error:
                yield attribute.name, error

    def so_far(self, field: Field) -> Any:
        """The instance as a `takes_self` default would see it, or FAILED."""
        instance: Any = object.__new__(self.cls)
        failures = list(self.fill(instance, until=field.attribute.name))
        if failures or any(value is FAILED for value in self.given.values()):
            return FAILED
        for attribute in attrs.fields(self.cls):  # what that default saw must not change
            name = attribute.name
            is_made = attribute.init and defaults.factory_of(attribute) and name not in self.given
            if is_made and hasattr(instance, name):
                self.kept[name] = getattr(instance, name)
        return instance


class _Builder:
    def __init__(self, chosen: Choices, place: Place, merging: bool) -> None:
        self.chosen = chosen
        self.place = place
        self.merging = merging
        self.touched: set[Section] = set()  # the sections that have a setting given
        for field, choice in chosen.items():
            outer = None if choice.value is DEFAULT else field.parent
            while outer and outer not in self.touched:
                self.touched.add(outer)
                outer = outer.parent
        # An object is seen whole, or not at all.
        self.sees_all = place.kind != "default" or place.run.sees_all

    def section(self, section: Section, base: Any) -> Any:
        cls = section.cls if base is NOTHING else type(base)
        draft = _Draft(cls, defaults.inherited(section, base))
        for field in section.fields:
            choice = self.chosen.get(field)
            if self.merging and choice and choice.value is DEFAULT:
                draft.kept.pop(field.attribute.name, None)  # a patch's null deletes
            if isinstance(field, Section):
                value = self._inner_section(field, draft)
            else:
                value = self._setting(field, choice, draft)
            if value is not NOTHING:
                draft.set(field.attribute.name, value)
        return self._finish(section, draft)

    def _inner_section(self, field: Section, draft: _Draft) -> Any:
        """NOTHING leaves the field to its default."""
        choice = self.chosen.get(field)
        if field not in self.touched:
            if choice and choice.value is None:
                return None
            if field.attribute.name in draft.kept or not defaults.is_self_made(field):
                return FAILED if not self.sees_all and self._may_be_set(field) else NOTHING
        default = self._default(field, draft)
        if default is FAILED:
            return FAILED
        return self.section(field, default if isinstance(default, field.cls) else NOTHING)

    def _setting(self, setting: Setting, choice: Choice | None, draft: _Draft) -> Any:
        if choice and choice.patches:
            default = self._default(setting, draft) if choice.over_default else NOTHING
            merged = setting.kind.merge(default, choice.patches)
            return merged if choice.value is PATCHED and default is not FAILED else FAILED
        if choice and choice.value is not DEFAULT:
            return choice.value
        if not self.sees_all and self._may_be_set(setting):
            return FAILED
        if setting.attribute.name in draft.kept or setting.attribute.default is not NOTHING:
            return NOTHING
        if setting.kind.always_merges:
            return setting.kind.merge(NOTHING, ())
        return self._missing(setting)

    def _may_be_set(self, field: Setting | Section) -> bool:
        settings = field.settings() if isinstance(field, Section) else [field]
        return any(self.place.run.may_be_set(s.variable, s.key) for s in settings)

    def _default(self, field: Field, draft: _Draft) -> Any:
        needs_self = defaults.takes_self(field.attribute) and field.attribute.name not in draft.kept
        instance = draft.so_far(field) if needs_self else NOTHING
        try:
            return (
                FAILED if instance is FAILED else defaults.default_of(field, draft.kept, instance)
            )
        except Exception as error:
            return self._refused(field, error, draft)

    def _missing(self, setting: Setting) -> Any:
        keys = (f"the key {key}" for key in setting.usable_keys)
        ways = [setting.usable_flag, *setting.usable_variables, *keys]
        return self._at(setting).fail(f"required, but not set; set {listing(filter(None, ways))}")

    def _at(self, field: Field) -> Place:
        """Where to report on a field that has no place of its own in the input."""
        place = self.place
        path = dotted(place.path, field.path)
        key = dotted(place.key or place.path, field.full_key or "") if place.path else path
        return place.at(path, key)

    def _finish(self, section: Section, draft: _Draft) -> Any:
        whole = all(value is not FAILED for value in draft.given.values())
        overall = None
        if whole:
            try:
                return draft.initialise()
            except Exception as error:
                overall = error
        # __init__ stops at the first failure, and does not say whose it is. So try each field.
        instance: Any = object.__new__(draft.cls)
        failures = [*draft.fill(instance), *draft.validate(instance)]
        fields = {field.attribute.name: field for field in section.fields}
        found = False
        for name, failure in failures:
            if not isinstance(failure, AttributeError):  # it looked at a field that has no value
                self._refused(fields.get(name, section), failure, draft)
                found = True
        if overall and not found:
            self._refused(section, overall, draft)
        return FAILED

    def _refused(self, field: Field, error: Exception, draft: _Draft) -> Any:
        """Report an exception from the user's converter, validator, default or post-init."""
        from flagkit.values.secret import secrets_within

        run = self.place.run
        declared = [attribute.default for attribute in attrs.fields(draft.cls)]
        run.secrets.extend(secrets_within([draft.given, draft.kept, declared], set()))
        if not isinstance(error, (ValueError, TypeError)) and not run.secrets:
            raise error  # a bug in the program, and its traceback can hold no secret
        message = run.explain(error)
        choice = self.chosen.get(field)
        if not (choice and isinstance(field, Setting)):
            place = self._at(field)
            return place.fail(message if place.key else f"{draft.cls.__name__}: {message}")
        place = choice.place
        if isinstance(field.kind, Scalar) and not place.private and choice.value is not DEFAULT:
            came = field.kind.text(choice.value)
            message += "" if came in message else f" (got {quote(came)})"
        return place.at(place.path, place.key or place.path).fail(message)
