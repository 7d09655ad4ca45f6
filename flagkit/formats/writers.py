"""Writes plain data as TOML, YAML or JSON.

The library for YAML is slow to import, so it is imported only when it is used.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from typing import Any

import tomli_w

from flagkit.base.text import dotted
from flagkit.formats.quoting import HELM_MARK as HELM_MARK
from flagkit.formats.quoting import Bare as Bare
from flagkit.formats.quoting import Quoted as Quoted

# YAML can hold text of this form without quotes, wherever it stands.
_SAFE_WITHOUT_QUOTES = r"[\w./+$~:-]([\w./+$~:=%@-]*[\w./%=])?"


def to_json(data: Any) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def to_toml(data: dict[str, Any]) -> str:
    return tomli_w.dumps(data)


def to_inline_toml(data: Any) -> str:
    if isinstance(data, list):
        return f"[{', '.join(map(to_inline_toml, data))}]"
    if isinstance(data, dict):
        pairs = (f"{toml_key(key)} = {to_inline_toml(item)}" for key, item in data.items())
        return f"{{{', '.join(pairs)}}}"
    # The library writes only whole documents, so the value is cut out of one.
    return to_toml({"x": data}).removeprefix("x = ").removesuffix("\n")


def toml_key(key: str) -> str:
    """Return the key as TOML writes it, in quotes if it needs them."""
    return to_toml({key: 0}).removesuffix(" = 0\n")


def to_yaml(data: Any, inline: bool = False, for_helm: bool = False) -> str:
    """With `for_helm`, text is escaped so that it passes through a chart's templates unchanged."""
    from flagkit.formats.yaml_writer import write_yaml

    return write_yaml(data, inline, for_helm)


def unwritable(data: Any, format: str, key: str = "") -> Iterator[tuple[str, str]]:
    """Yield the key of each value that the format cannot hold, and the reason."""
    if isinstance(data, dict):
        for name, item in data.items():
            yield from unwritable(name, format, key)
            yield from unwritable(item, format, dotted(key, name))
    elif isinstance(data, list):
        for at, item in enumerate(data):
            yield from unwritable(item, format, f"{key}[{at}]")
    elif data is None and format == "toml":
        yield key, "needs a null, which TOML lacks; use YAML (--print-config=yaml)"
    elif isinstance(data, Bare) and format != "yaml":
        yield key, "would be read as text in quotes; use YAML (--print-config=yaml)"
    elif isinstance(data, Bare) and not re.fullmatch(_SAFE_WITHOUT_QUOTES, data):
        yield key, "cannot be written without quotes, and would be read as text with them"
    elif isinstance(data, float) and not math.isfinite(data) and format == "json":
        yield key, "is not a finite number, which JSON lacks; use YAML (--print-config=yaml)"
    elif isinstance(data, str) and data.encode(errors="replace").decode() != data:
        yield key, "holds bytes that are not UTF-8, which no config file can; use --print-config"
