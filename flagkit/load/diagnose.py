"""Words the problems that show only when an instance is built. A good load never imports this."""

from __future__ import annotations

from typing import Any

import attrs

from flagkit.base.location import Location, dotted
from flagkit.base.text import listing, quote
from flagkit.kinds.scalars import Scalar
from flagkit.load.precedence import DEFAULT, Winners
from flagkit.model import construct as assemble
from flagkit.model.defaults import Draft
from flagkit.model.fields import Field, Section, Setting
from flagkit.values.secret import secrets_within


class Diagnosis:
    """`place` is that of an object, or nowhere for the whole program."""

    def __init__(self, chosen: Winners, place: Location) -> None:
        self.chosen = chosen
        self.place = place

    def missing(self, setting: Setting) -> Any:
        keys = (f"the key {key}" for key in setting.usable_keys)
        ways = [setting.usable_flag, *setting.usable_variables, *keys]
        return self._at(setting).fail(f"required, but not set; set {listing(filter(None, ways))}")

    def unbuilt(self, section: Section, draft: Draft, error: Exception | None) -> None:
        """`error` came of `__init__`, which stops at the first and does not say whose it is."""
        fields = {field.attribute.name: field for field in section.fields}
        found = list(assemble.failures(draft))
        for name, failure in found:
            self.refused(fields.get(name, section), draft, failure)
        if error and not found:
            self.refused(section, draft, error)

    def refused(self, field: Field, draft: Draft, error: Exception) -> Any:
        """Report an exception from the user's converter, validator, default or post-init."""
        run = self.place.run
        declared = [attribute.default for attribute in attrs.fields(draft.cls)]
        run.secrets.update(secrets_within([draft.given, draft.kept, declared], set()))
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

    def _at(self, field: Field) -> Location:
        """Where to report on a field that has no place of its own in the input."""
        place = self.place
        path = dotted(place.path, field.path)
        key = dotted(place.key or place.path, field.full_key or "") if place.path else path
        return place.at(path, key)
