"""Writes plain data as TOML, YAML or JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from flagkit.base.text import dotted
from flagkit.formats import YAML_BOOLEANS

_STR = "tag:yaml.org,2002:str"

# In a chart's templates, Helm runs what follows `{{`, and deletes the text `<no value>`. This
# matches one character of each.
HELM_MARK = r"(?<=\{)\{|<(?=no value>)"


class Quoted(str):
    """Text that must be written in quotes, or a union would read it as another member."""


class Bare(str):
    """Text that must be written without quotes, or a union would read it as a `str`."""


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


def to_yaml(data: Any, inline: bool = False, for_helm: bool = False) -> str:
    """With `for_helm`, text is escaped so that it passes through a chart's templates unchanged."""
    import yaml

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

    def text(dumper: Dumper, value: str) -> yaml.Node:
        # Only text that every YAML reader takes as text is left without quotes.
        is_word = value.lower() in YAML_BOOLEANS or value.lower() == "null"
        if re.fullmatch(r"[A-Za-z/][A-Za-z0-9_./-]*", value) and not is_word:
            style = None
        elif for_helm and re.search(HELM_MARK, value):
            style = '"'  # Only this style has escapes.
        else:
            is_block = (
                value.endswith("\n")
                and "\n" in value.rstrip("\n")
                and value.replace("\n", "").isprintable()
            )
            style = "|" if is_block and value[0].isalnum() and not inline else '"'
        return dumper.represent_scalar(_STR, value, style)

    def bare(dumper: Any, value: str) -> Any:
        # With the tag that the text has by itself, the dumper sees no need for quotes.
        tag = dumper.resolve(yaml.ScalarNode, value, (True, False))
        return dumper.represent_scalar(tag, str(value))

    Dumper.add_representer(str, text)
    Dumper.add_representer(Bare, bare)
    Dumper.add_representer(
        Quoted, lambda dumper, value: dumper.represent_scalar(_STR, str(value), '"')
    )
    written: str = yaml.dump(
        [data] if inline else data,
        Dumper=Dumper,
        default_flow_style=inline,
        sort_keys=False,
        allow_unicode=True,
        width=2**31,
    )
    if for_helm:
        written = re.sub(HELM_MARK, lambda mark: f"\\x{ord(mark[0]):02x}", written)
    return written.strip()[1:-1] if inline else written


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
    elif isinstance(data, Bare) and not re.fullmatch(
        r"[\w./+$~:-]([\w./+$~:=%@-]*[\w./%=])?", data
    ):
        yield key, "cannot be written without quotes, and would be read as text with them"
    elif isinstance(data, float) and data - data != 0 and format == "json":
        yield key, "is not a finite number, which JSON lacks; use YAML (--print-config=yaml)"
    elif isinstance(data, str) and data.encode(errors="replace").decode() != data:
        yield key, "holds bytes that are not UTF-8, which no config file can; use --print-config"
