"""Turns an exception from the author's factory, converter, validator or post-init into a problem.

A load that succeeds never imports this module.
"""

from __future__ import annotations

from collections.abc import Callable

from flagkit.base.location import Failed, Location
from flagkit.base.text import quote
from flagkit.kinds import Kind, data_as_text
from flagkit.load.parse import Candidate, Marker, Winners
from flagkit.load.secrets import note_secrets
from flagkit.model.attributes import Arguments
from flagkit.model.fields import Field, Group, Section, Setting
from flagkit.model.init_steps import failures


class AuthorErrors:
    """`location` is that of the whole instance. `location_of` gives one for an unset field."""

    def __init__(
        self, winners: Winners, location: Location, location_of: Callable[[Field | None], Location]
    ) -> None:
        self.winners = winners
        self.location = location
        self.location_of = location_of

    def report_fields(self, group: Group, arguments: Arguments) -> bool:
        """Report each field whose converter or validator fails, and say whether there was one.

        They run again, since `__init__` stops at the first failure and does not name its field.
        """
        fields = {field.attribute.name: field for field in group.fields}
        found = failures(arguments)
        for name, error in found:
            self.report(error, fields.get(name), group, arguments)
        return bool(found)

    def report(
        self, error: Exception, field: Setting | Section | None, group: Group, arguments: Arguments
    ) -> Failed:
        """Record one exception. `field` is None if no single field is to blame."""
        message = _explain(error, group, arguments, self.location)
        if isinstance(field, Setting) and field in self.winners:
            return _report_at_source(message, field, self.winners[field])
        if field is None and isinstance(group, Section):
            field = group
        location = self.location_of(field)
        return location.fail(message if location.key else f"{arguments.cls.__name__}: {message}")


def _explain(error: Exception, group: Group, arguments: Arguments, location: Location) -> str:
    """Return the exception's message, without any secret that is among the arguments."""
    report = location.context.report
    note_secrets(group, arguments, group.private or location.private, report.secrets)
    if not isinstance(error, (ValueError, TypeError)) and not report.secrets:
        raise error  # This is a bug in the program, and its traceback can hold no secret.
    return report.explain(error)


def _report_at_source(message: str, setting: Setting, winner: Candidate) -> Failed:
    """Report the problem where the setting was set. Add the value, if the message lacks it."""
    location = winner.location
    if setting.kind.flat and not location.private and not isinstance(winner.value, Marker):
        quoted = quote(_as_typed(setting.kind, winner.value))
        without_quotes = quoted[1:-1]
        if without_quotes not in message:
            message += f" (got {quoted})"
    return location.at(location.path, location.key or location.path).fail(message)


def _as_typed(kind: Kind, value: object) -> str:
    """Return a single value as it would be typed. In a union, its own member tells how."""
    if value is None:
        return "null"
    for member in (*kind.parts(), kind):
        if member.holds(value) and type(value) is member.cls:
            return data_as_text(member.format(value))
    return data_as_text(kind.format(value))
