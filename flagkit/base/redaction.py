"""The one rule for keeping secrets out of what flagkit shows.

Text that flagkit knows to be private is never put into a message. This module is for the rest:
a URL that turns out to hold a password, and a message that the program's own code wrote.
"""

from __future__ import annotations

import itertools
import re

MASK = "***"

# This pattern is matched against what follows "://". The first half finds `user:password@`, but
# not a port or an image's digest. The password runs to the last "@", because people do not escape
# theirs. The second half finds a password in the query.
_PASSWORD = (
    r"^[^\s:/?#\[]*:(?!PORT)(\S+)(?=@(?!sha256:))"
    r"|[?&;](?i:[a-z_]{0,12}password|passwd|pwd)=([^\s&;]+)"
)
# Under these schemes a path often holds an "@", so `host:5000/image@v1` has a port. Under the
# others, `app:12/x@db` has a password.
_AT_IN_PATHS = ("http", "https", "ws", "wss", "oci", "docker", "git", "ssh")


def _pattern_after(start: str) -> str:
    """`start` is the text before "://"."""
    has_port = start[-6:].lower().endswith(_AT_IN_PATHS)
    port = r"""[0-9]+[/,"']""" if has_port else r"""[0-9]+(?:[,"']|/[^@]*[?,"'])"""
    return _PASSWORD.replace("PORT", port)


# Any run of this many characters of a secret counts as the secret.
_PIECE = 6
# A secret that is shorter than this is found in ordinary words, so it is masked only where it
# stands alone.
_SHORTEST_INSIDE_A_WORD = 4
# The encoded forms of a longer secret would take too long to index.
_LONGEST_ENCODED = 10_000


def passwords_in(text: str) -> list[str]:
    """Return the password of each URL in the text."""
    pieces = itertools.pairwise(text.split("://"))
    matches = (match for start, url in pieces for match in re.finditer(_pattern_after(start), url))
    return [match[1] or match[2] for match in matches]


def holds_password(data: object) -> bool:
    """Say whether plain data holds a URL with a password."""
    if isinstance(data, dict):
        return any(holds_password(v) or passwords_in(f"{k}=x") for k, v in data.items())
    if isinstance(data, list):
        return any(map(holds_password, data))
    return isinstance(data, str) and "://" in data and bool(passwords_in(data))


def may_hold_password(text: str) -> bool:
    """Say whether `user:password@` may be in the text even after `hide_passwords`.

    That is so for a URL with a typo, which is just the text that a problem would show.
    """
    before = hide_passwords(text).replace(f":{MASK}@", "@").rpartition("@")[0]
    return ":" in before.replace("://", "")


def hide_passwords(text: str) -> str:
    """Turn `postgres://app:pw@db` into `postgres://app:***@db`, anywhere in the text."""
    if "://" not in text:
        return text

    def hide(match: re.Match[str]) -> str:
        return match[0].removesuffix(match[1] or match[2]) + MASK

    pieces = text.split("://")
    urls = (re.sub(_pattern_after(start), hide, url) for start, url in itertools.pairwise(pieces))
    return "://".join([pieces[0], *urls])


class Secrets:
    """The secrets that one load has met. The cost of a message does not grow with their number."""

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._waiting: list[str] = []  # A load with no failure never indexes its secrets.
        self._pieces: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._known)

    def add(self, secret: str) -> None:
        if secret not in self._known:
            self._known.add(secret)
            self._waiting.append(secret)

    def redact(self, message: str) -> str:
        """Replace each secret in the message, and each long piece of one, with stars."""
        self._index()
        folded = _fold_case(message)
        hidden: set[int] = set()
        for size in range(1, _PIECE + 1):
            for start in range(len(folded) - size + 1):
                end = start + size
                if folded[start:end] in self._pieces and (
                    size >= _SHORTEST_INSIDE_A_WORD or _stands_alone(folded, start, end)
                ):
                    hidden.update(range(start, end))
        return "".join(
            character if at not in hidden else "" if at - 1 in hidden else MASK
            for at, character in enumerate(message)
        )

    def _index(self) -> None:
        while self._waiting:
            secret = self._waiting.pop()
            for form in map(_fold_case, _forms_of(secret)):
                starts = range(max(len(form) - _PIECE, 0) + 1)
                self._pieces.update(form[start : start + _PIECE] for start in starts)


def _forms_of(secret: str) -> set[str]:
    """Return the ways in which a message may hold the secret."""
    import base64
    from urllib.parse import quote_from_bytes

    data = secret.encode(errors="replace")
    forms = {secret.strip(), repr(secret)[1:-1], repr(data)[2:-1]}
    if _PIECE <= len(data) <= _LONGEST_ENCODED:
        # Base64 works on groups of three bytes, and the secret may begin anywhere in a group.
        forms |= {base64.b64encode(data[start:]).decode() for start in range(3)}
        forms |= {data.hex(), quote_from_bytes(data, safe="")}
    return forms


def _fold_case(text: str) -> str:
    """Return lower case of the same length, so that positions still match the original."""
    lower = text.lower()
    return lower if len(lower) == len(text) else "".join(c.lower()[0] for c in text)


def _stands_alone(text: str, start: int, end: int) -> bool:
    return not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
