"""Reads a ConfigMap or a Secret, and finds what the API server refuses in its keys and values."""

from __future__ import annotations

import base64
import re

import attrs

from flagkit.base import MIB
from flagkit.base.text import name_only, quote
from flagkit.tools.check.documents import QUOTE_IT, Part, title_of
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
    title = title_of(document)
    plain = document["stringData" if is_secret else "data"].entries()
    encoded = document["data" if is_secret else "binaryData"].entries()
    data: dict[str, bytes | None] = {
        key: part.text.encode(errors="replace") for key, part in plain.items()
    }
    decoded = {key: _base64(part) for key, part in encoded.items()}

    faults = []
    for key, fault in _faults_by_key(plain, decoded, is_secret):
        # A key that runs on into other text may hold a secret, so only its start is shown.
        faults.append(f"{title}, key {quote(name_only(key))}: {fault}")
    for fault in (*repeated_keys(document), *lost_fields(document, kind)):
        faults.append(f"{title}: {fault}")
    if sum(len(content or b"") for content in (decoded | data).values()) > MIB:
        faults.append(f"{title}: it holds more than the 1 MiB that Kubernetes allows")

    if not is_secret:
        return Store(title, is_secret, data, binary=decoded, faults=faults)
    data = decoded | data
    if document["type"].text == _TOKEN_TYPE:
        data |= {key: None for key in _TOKEN_KEYS if not data.get(key)}
    return Store(title, is_secret, data, binary={}, faults=faults)


def _faults_by_key(
    plain: dict[str, Part], decoded: dict[str, bytes | None], is_secret: bool
) -> list[tuple[str, str]]:
    faults = [(key, KEY_RULE) for key in plain | decoded if not is_valid_key(key)]
    faults += [(key, QUOTE_IT) for key, part in plain.items() if part.needs_quotes]
    for key, content in decoded.items():
        if content is None:
            faults.append((key, "its value is not text in base64"))
        if key in plain and not is_secret:  # A Secret's stringData may override its data.
            faults.append((key, "it is in both data and binaryData; keep one"))
    return faults


def _base64(part: Part) -> bytes | None:
    if part.needs_quotes:  # 1234 would decode, but the server gets a number.
        return None
    try:
        return base64.b64decode("".join(part.text.splitlines()), validate=True)
    except ValueError:
        return None
