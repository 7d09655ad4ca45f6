"""The kind of `bytes`, which are written as base64. It is a row of the table of single values."""

from __future__ import annotations

import base64
from typing import Any

from flagkit.base.text import quote
from flagkit.kinds import Kind
from flagkit.kinds.scalars import Scalar


def base64_bytes(cls: Any) -> Kind:
    def parse(text: str) -> bytes:
        try:
            # As in Kubernetes, the text may be broken into lines.
            return base64.b64decode(text.replace("\r", "").replace("\n", ""), validate=True)
        except ValueError:
            raise ValueError(f"{quote(text)} is not base64; encode it, as in aGk= for hi") from None

    schema = {"type": "string", "pattern": r"^[A-Za-z0-9+/\r\n]*=?[\r\n]*=?$"}
    kind = Scalar("base64", cls, parse, lambda data: base64.b64encode(data).decode(), schema)
    return kind.but(can_be_empty=True, is_text=True)
