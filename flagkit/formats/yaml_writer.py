"""Writes plain data as YAML that every reader takes in the same way."""

from __future__ import annotations

import re
from typing import Any

import yaml

from flagkit.formats import YAML_BOOLEANS
from flagkit.formats.quoting import HELM_MARK, Bare, Quoted

_STR = "tag:yaml.org,2002:str"


def write_yaml(data: Any, inline: bool, for_helm: bool) -> str:
    # PyYAML takes a class and makes the instance, so the options reach it through this class.
    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

    def represent_text(dumper: Dumper, text: str) -> yaml.Node:
        return dumper.represent_scalar(_STR, text, _style_of(text, inline, for_helm))

    Dumper.add_representer(str, represent_text)
    Dumper.add_representer(Bare, _represent_bare)
    Dumper.add_representer(Quoted, _represent_quoted)
    # Inline data is written as the one item of a list, whose brackets are then cut off.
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


def _style_of(text: str, inline: bool, for_helm: bool) -> str | None:
    """Return PyYAML's mark for double quotes or for a block, or None for no quotes."""
    # Only text that every YAML reader takes as text is left without quotes.
    is_keyword = text.lower() in YAML_BOOLEANS or text.lower() == "null"
    if re.fullmatch(r"[A-Za-z/][A-Za-z0-9_./-]*", text) and not is_keyword:
        return None
    if for_helm and re.search(HELM_MARK, text):
        return '"'  # Only this style has escapes.
    if not inline and _suits_a_block(text):
        return "|"
    return '"'


def _suits_a_block(text: str) -> bool:
    has_whole_lines = text.endswith("\n") and "\n" in text.rstrip("\n")
    return has_whole_lines and text[0].isalnum() and text.replace("\n", "").isprintable()


def _represent_bare(dumper: Any, text: Bare) -> Any:
    # With the tag that the text has by itself, the dumper sees no need for quotes.
    tag = dumper.resolve(yaml.ScalarNode, text, (True, False))
    return dumper.represent_scalar(tag, str(text))


def _represent_quoted(dumper: yaml.SafeDumper, text: Quoted) -> yaml.Node:
    return dumper.represent_scalar(_STR, str(text), '"')
