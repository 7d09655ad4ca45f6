"""Reads a ConfigMap or a Secret, and finds what the API server refuses in its keys and values."""

from __future__ import annotations

import base64
import re

import attrs

from flagkit.base import limits
from flagkit.base.text import name_only, quote, shorten
from flagkit.tools.check.documents import QUOTE_IT, Part
from flagkit.tools.check.spelling import lost_fields, repeated_keys

KEY_RULE = 'a key has up to 253 letters, digits, "-", "_" and ".", and does not begin with ".."'

# The cluster adds these keys to a Secret of the type for a service account's token.
_TOKEN_TYPE = "kubernetes.io/service-account-token"
_TOKEN_KEYS = ("token", "ca.crt", "namespace")


@attrs.frozen
class Store:
    """A ConfigMap or a Secret. A key's content is None if it is not known."""

    title: str
    is_secret: bool
    data: dict[str, bytes | None]
    binary: dict[str, bytes | None]  # Only a volume gets a ConfigMap's binaryData.
    faults: list[str]


def is_valid_key(key: str) -> bool:
    has_valid_characters = re.fullmatch(r"[-._a-zA-Z0-9]{1,253}", key)
    return bool(has_valid_characters) and key != "." and not key.startswith("..")


def read_store(document: Part) -> Store:
    kind = document["kind"].text
    is_secret = kind == "Secret"
    title = f"{kind}/{shorten(document['metadata']['name'].text, 300)}"
    plain = document["stringData" if is_secret else "data"].entries()
    encoded = document["data" if is_secret else "binaryData"].entries()
    data: dict[str, bytes | None] = {
        key: part.text.encode(errors="replace") for key, part in plain.items()
    }
    decoded = {key: _base64(part) for key, part in encoded.items()}

    by_key = [(key, KEY_RULE) for key in plain | encoded if not is_valid_key(key)]
    by_key += [(key, QUOTE_IT) for key, part in plain.items() if part.needs_quotes]
    for key, content in decoded.items():
        if content is None:
            by_key.append((key, "its value is not text in base64"))
        if key in plain and not is_secret:  # A Secret's stringData may override its data.
            by_key.append((key, "it is in both data and binaryData; keep one"))
    # A key that runs on into other text may hold a secret, so only its start is shown.
    faults = [f"{title}, key {quote(name_only(key))}: {fault}" for key, fault in by_key]
    faults += [f"{title}: {f}" for f in (*repeated_keys(document), *lost_fields(document, kind))]
    if sum(len(content or b"") for content in (decoded | data).values()) > limits.MIB:
        faults.append(f"{title}: it holds more than the 1 MiB that Kubernetes allows")

    if not is_secret:
        return Store(title, False, data, decoded, faults)
    data = decoded | data
    if document["type"].text == _TOKEN_TYPE:
        data |= {key: None for key in _TOKEN_KEYS if not data.get(key)}
    return Store(title, True, data, {}, faults)


def _base64(part: Part) -> bytes | None:
    if part.needs_quotes:  # 1234 would decode, but the server gets a number.
        return None
    try:
        return base64.b64decode("".join(part.text.splitlines()), validate=True)
    except ValueError:
        return None
