"""Builds the user's instance from the chosen values and the defaults."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import attrs
from attrs import NOTHING

from flagkit.base.location import FAILED, Location
from flagkit.load.precedence import DEFAULT, PATCHED, Winner, Winners
from flagkit.model import defaults
from flagkit.model.defaults import Draft
from flagkit.model.fields import Field, Section, Setting

if TYPE_CHECKING:
    from flagkit.load.diagnose import Diagnosis


def build(
    section: Section, base: Any, chosen: Winners, place: Location, merging: bool = False
) -> Any:
    """The instance, or FAILED. `place` is that of an object, or nowhere for the whole program."""
    return _Builder(chosen, place, merging).section(section, base)


class _Builder:
    def __init__(self, chosen: Winners, place: Location, merging: bool) -> None:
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
        self.sees_all = place.kind != "default" or place.run.sees_all()

    def section(self, section: Section, base: Any) -> Any:
        cls = section.cls if base is NOTHING else type(base)
        draft = Draft(cls, defaults.inherited(section, base))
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

    def _inner_section(self, field: Section, draft: Draft) -> Any:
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

    def _setting(self, setting: Setting, choice: Winner | None, draft: Draft) -> Any:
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
        return self._diagnosis().missing(setting)

    def _may_be_set(self, field: Setting | Section) -> bool:
        settings = field.settings() if isinstance(field, Section) else [field]
        return any(self.place.run.may_be_set(s.variable, s.key) for s in settings)

    def _default(self, field: Field, draft: Draft) -> Any:
        instance: Any = NOTHING
        if defaults.takes_self(field.attribute) and field.attribute.name not in draft.kept:
            from flagkit.model.construct import so_far

            instance = so_far(draft, field.attribute.name)
            if instance is FAILED:
                return FAILED
        try:
            return defaults.default_of(field, draft.kept, instance)
        except Exception as error:
            return self._diagnosis().refused(field, draft, error)

    def _finish(self, section: Section, draft: Draft) -> Any:
        failure = None
        if draft.is_whole():
            try:
                return _initialise(draft)
            except Exception as error:
                failure = error
        self._diagnosis().unbuilt(section, draft, failure)
        return FAILED

    def _diagnosis(self) -> Diagnosis:
        from flagkit.load.diagnose import Diagnosis

        return Diagnosis(self.chosen, self.place)


def _initialise(draft: Draft) -> Any:
    fields = attrs.fields(draft.cls)
    if any(attribute.converter and attribute.name in draft.kept for attribute in fields):
        from flagkit.model.construct import without_init

        return without_init(draft)
    values = draft.kept | draft.given
    return draft.cls(**{a.alias: values[a.name] for a in fields if a.name in values})
