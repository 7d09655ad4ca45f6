"""Finds known secrets in a message, even if they are cut short, encoded or in another case.

Each secret is cut into short pieces, which are kept in one set. So the time to search a message
does not grow with the number of secrets.
"""

from __future__ import annotations

import base64
import json
from urllib.parse import quote, quote_plus

# Any run of this many characters of a secret counts as the secret.
_PIECE = 6
# A secret that is shorter than this is found in ordinary words, so it is masked only where it
# stands alone.
_SHORTEST_INSIDE_A_WORD = 4
# The encoded forms of a longer secret would take too long to index.
_LONGEST_ENCODED = 10_000


def pieces_of(secret: str) -> set[str]:
    """Return every piece of every form of the secret. A short form is one piece."""
    pieces = set()
    for form in _forms_of(secret):
        folded = _fold_case(form)
        last_start = max(len(folded) - _PIECE, 0)
        for start in range(last_start + 1):
            pieces.add(folded[start : start + _PIECE])
    return pieces


def find_pieces(message: str, pieces: set[str]) -> list[tuple[int, int]]:
    """Return where each run of pieces begins and ends. Pieces that touch make one run."""
    folded = _fold_case(message)
    runs: list[tuple[int, int]] = []
    for start in range(len(folded)):
        for end in range(start + 1, min(start + _PIECE, len(folded)) + 1):
            if folded[start:end] not in pieces:
                continue
            if end - start < _SHORTEST_INSIDE_A_WORD and not _stands_alone(folded, start, end):
                continue
            if runs and start <= runs[-1][1]:
                run_start, run_end = runs.pop()
                runs.append((run_start, max(run_end, end)))
            else:
                runs.append((start, end))
    return runs


def _forms_of(secret: str) -> set[str]:
    """Return the ways in which a message may hold the secret."""
    data = secret.encode(errors="replace")
    # The slices take off the quotes, and leave the escapes.
    forms = {secret.strip(), repr(secret)[1:-1], repr(data)[2:-1], json.dumps(secret)[1:-1]}
    if _SHORTEST_INSIDE_A_WORD <= len(data) <= _LONGEST_ENCODED:
        forms |= {data.hex(), quote(data), quote(data, safe=""), quote_plus(data)}
        # Base64 works on groups of three bytes, and the secret may begin anywhere in a group.
        for start in range(3):
            forms |= _base64_forms(data[start:])
    return forms


def _base64_forms(data: bytes) -> set[str]:
    if len(data) < 3:
        return set()
    whole = {base64.b64encode(data).decode(), base64.urlsafe_b64encode(data).decode()}
    # The letters after this many depend on what follows the secret.
    certain = len(data) * 4 // 3
    return whole | {encoded[:certain] for encoded in whole}


def _fold_case(text: str) -> str:
    """Return lower case of the same length, so that positions still match the original."""
    lower = text.lower()
    return lower if len(lower) == len(text) else "".join(c.lower()[0] for c in text)


def _stands_alone(text: str, start: int, end: int) -> bool:
    return not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
