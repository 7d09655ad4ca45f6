"""Turns an exception from the author's factory, converter, validator or post-init into a problem.

A load that succeeds never imports this module.
"""

from __future__ import annotations

from flagkit.base.location import Failed, Location
from flagkit.base.text import quote
from flagkit.kinds import Kind, data_as_text
from flagkit.load.parse import Candidate, Marker
from flagkit.load.secrets import note_secrets
from flagkit.model.attributes import Arguments
from flagkit.model.fields import Group, Setting


def explain(error: Exception, group: Group, arguments: Arguments, location: Location) -> str:
    """Return the exception's message, without any secret that is among the arguments."""
    report = location.context.report
    note_secrets(group, arguments, group.private or location.private, report.secrets)
    if not isinstance(error, (ValueError, TypeError)) and not report.secrets:
        raise error  # This is a bug in the program, and its traceback can hold no secret.
    return report.explain(error)


def report_at_source(message: str, setting: Setting, winner: Candidate) -> Failed:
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
