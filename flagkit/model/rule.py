"""A rule that only the API server judges."""

from __future__ import annotations

from typing import Any

from flagkit.base.problems import DeclarationError

_REASONS = ("FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate")


class Rule:
    """A CEL rule in a custom resource: `Annotated[int, Rule("self % 2 == 1", "must be odd")]`.

    Only the API server judges it. The keywords are those of `x-kubernetes-validations`.
    """

    def __init__(
        self,
        cel: str,
        message: str | None = None,
        *,
        message_expression: str | None = None,
        reason: str | None = None,
        field_path: str | None = None,
        optional_old_self: bool | None = None,
    ) -> None:
        if not (isinstance(cel, str) and cel.strip()):
            raise DeclarationError('Rule: give it CEL as text, such as "self.size() > 0"')
        if message and ("\n" in message.strip() or "\r" in message.strip()):
            raise DeclarationError(f"Rule({cel!r}): write its message on one line")
        if reason is not None and reason not in _REASONS:
            raise DeclarationError(f"Rule({cel!r}): its reason is one of {', '.join(_REASONS)}")
        parts = {
            "rule": cel,
            "message": message,
            "messageExpression": message_expression,
            "reason": reason,
            "fieldPath": field_path,
            "optionalOldSelf": optional_old_self,
        }
        # This is the rule as a CRD and a snapshot spell it.
        self.data: dict[str, Any] = {key: part for key, part in parts.items() if part is not None}

    def __repr__(self) -> str:
        return f"Rule({self.data['rule']!r}, ...)"
