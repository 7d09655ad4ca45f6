"""Writes plain data as TOML, YAML or JSON."""

from __future__ import annotations

import re
from typing import Any

# Words that some YAML reader, of version 1.1 or 1.2, would not take as text.
_NOT_TEXT = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}


def to_json(data: Any) -> str:
    import json

    return json.dumps(data, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def to_toml(data: dict[str, Any]) -> str:
    import tomli_w

    return tomli_w.dumps(data)


def to_inline_toml(data: Any) -> str:
    if isinstance(data, list):
        return f"[{', '.join(map(to_inline_toml, data))}]"
    if isinstance(data, dict):
        pairs = (f"{toml_key(key)} = {to_inline_toml(item)}" for key, item in data.items())
        return f"{{{', '.join(pairs)}}}"
    return to_toml({"x": data}).removeprefix("x = ").removesuffix("\n")


def toml_key(key: str) -> str:
    return to_toml({key: 0}).removesuffix(" = 0\n")


def to_yaml(data: Any, inline: bool = False) -> str:
    import yaml

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

    def text(dumper: Dumper, value: str) -> yaml.Node:
        if re.fullmatch(r"[A-Za-z/][A-Za-z0-9_./-]*", value) and value.lower() not in _NOT_TEXT:
            style = None
        else:
            is_block = value.endswith("\n") and value.replace("\n", "").isprintable()
            style = "|" if is_block and value[0].isalnum() and not inline else '"'
        return dumper.represent_scalar("tag:yaml.org,2002:str", value, style)

    Dumper.add_representer(str, text)
    written: str = yaml.dump(
        [data] if inline else data,
        Dumper=Dumper,
        default_flow_style=inline,
        sort_keys=False,
        allow_unicode=True,
        width=2**31,
    )
    return written.strip()[1:-1] if inline else written
