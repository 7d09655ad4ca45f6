"""Writes plain data, such as JSON holds, as Python."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from flagkit.tools.adopt.writer.layout import Code, brackets, call, prefixed, text
from flagkit.tools.adopt.writer.module import Scope


def plain(data: Any, scope: Scope) -> Code:
    if isinstance(data, str):
        return text(str(data))
    if isinstance(data, float) and not math.isfinite(data):
        return call(scope.use("builtins", "float"), text(str(data)))
    if isinstance(data, list):
        return brackets("[", [plain(item, scope) for item in data], "]")
    if isinstance(data, dict):
        return table((plain(key, scope), plain(item, scope)) for key, item in data.items())
    return Code(repr(data).replace("e+", "e"))  # A formatter writes 1e+20 as 1e20.


def table(entries: Iterable[tuple[Code, Code]]) -> Code:
    return brackets("{", [prefixed(f"{key.flat}: ", item) for key, item in entries], "}")
