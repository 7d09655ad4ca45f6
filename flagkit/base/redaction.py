"""Keeps secrets out of messages that flagkit did not word itself."""

from __future__ import annotations

from collections.abc import Iterable

from flagkit.base.text import MASK

_LEAK = 6  # this many characters in a row of a secret count as the secret


def mask(message: str, secrets: Iterable[str]) -> str:
    """Blot out each secret, and each telling piece of one, in a message that users' code wrote."""
    folded = "".join(c.lower()[0] for c in message)
    hidden: set[int] = set()
    for secret in secrets:
        for form in {
            secret.strip(),
            repr(secret)[1:-1],
            repr(secret.encode(errors="replace"))[2:-1],
        }:
            form = "".join(c.lower()[0] for c in form)
            size = min(len(form), _LEAK)
            for start in range(len(folded) - size + 1):
                if folded[start : start + size] in form:
                    hidden.update(range(start, start + size))
    return "".join(
        c if at not in hidden else "" if at - 1 in hidden else MASK for at, c in enumerate(message)
    )
