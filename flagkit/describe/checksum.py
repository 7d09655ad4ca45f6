"""The checksum in a generated file. It shows that nobody has edited the file since."""

from __future__ import annotations

import hashlib
import re

_LABEL = "Written by flagkit, checksum "

# A format puts this in a comment near its top, and `sign` then fills it in.
UNSIGNED = _LABEL + "0" * 16


def sign(text: str) -> str:
    return text.replace(UNSIGNED, _LABEL + _checksum(text), 1)


def is_unedited(text: str) -> bool:
    """Say whether flagkit wrote all of the text."""
    found = re.search(_LABEL + "([0-9a-f]{16})", text)
    if not found:
        return False
    unsigned = text.replace(found[0], UNSIGNED, 1)
    return found[1] == _checksum(unsigned)


def without_checksum(text: str) -> str:
    return re.sub(f"(?m)^.*{_LABEL}.*\n", "", text, count=1)


def _checksum(text: str) -> str:
    """Git and editors change line endings, the BOM and the last newline. That is not an edit."""
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n").rstrip("\n")
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:16]
