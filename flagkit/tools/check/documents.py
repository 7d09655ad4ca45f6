"""Reads a file of manifests as kubectl does, and gives safe access to their parts."""

from __future__ import annotations

import contextlib
import errno
import functools
import json
import math
import re
import sys
from collections.abc import Iterable, Iterator

import attrs

from flagkit.base import MAX_NUMBER_CHARACTERS, MIB
from flagkit.base.disk import Content, Disk, decode
from flagkit.base.text import shorten
from flagkit.formats import BARE, NUMBER, YAML_BOOLEANS, Malformed, Node
from flagkit.formats.go import BOOL_WORDS
from flagkit.formats.manifests import parse_as_kubectl, parse_json_stream
from flagkit.kinds import data_as_text

MANIFEST_BYTES = 32 * MIB
MANIFEST_DEPTH = 128  # The schemas in CustomResourceDefinitions nest deeply.

QUOTE_IT = "Kubernetes takes only text here, and this reads as a number or a boolean; quote it"

# Helm prints these lines before the manifests of a chart that it pulls from a registry.
_PULL_REPORT = re.compile(r"(?:(?:Pulled|Digest): .*\n\s*)+(?=---|\Z)")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_BASED = re.compile(r"(?i)[-+]?0(x[0-9a-f]+|o?[0-7]+|b[01]+)")
# Underscores may stand anywhere, but after a leading dot only between digits.
_NUMBER_START = re.compile(r"[-+0-9]|\.(?!_|.*(\D_|_\D|_$))")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")


class CannotCheck(Exception):
    """The manifests do not say what the program would get. The message says why."""


@attrs.define(eq=False)
class Part:
    """A piece of a manifest. It is false if it is absent, and raises if it has the wrong shape.

    `part[key]` is absent if `part` is, so a chain of keys needs no test at each step.
    """

    node: Node
    file: str
    name: str = "the document"

    def __bool__(self) -> bool:
        return self.node.value is not None

    def __getitem__(self, key: str) -> Part:
        node = self._table().get(key)
        if node is None:
            node = Node(None, BARE, self.node.line)
        return Part(node, self.file, key)

    def __iter__(self) -> Iterator[Part]:
        items = self.node.value if self else []
        if not isinstance(items, list):
            raise self.malformed("is not a list")
        return (Part(item, self.file, f"an item of {self.name}") for item in items)

    def find(self, *keys: str) -> Part:
        """Follow keys through a document of unknown shape. What is no table has no keys."""
        part = self
        for key in keys:
            if not isinstance(part.node.value, dict):
                return Part(Node(None), self.file, key)
            part = part[key]
        return part

    def items_if_list(self) -> list[Part]:
        return list(self) if isinstance(self.node.value, list) else []

    def entries(self) -> dict[str, Part]:
        return {key: self[key] for key in self._table()}

    def _table(self) -> dict[str, Node]:
        table = self.node.value
        if table is not None and not isinstance(table, dict):
            raise self.malformed("is not a table")
        return table or {}

    @property
    def text(self) -> str:
        text = self.node.value
        if text is not None and not isinstance(text, str):
            raise self.malformed("is not text")
        return text or ""

    @property
    def is_true(self) -> bool:
        return BOOL_WORDS.get(self.text.lower(), False)

    @property
    def needs_quotes(self) -> bool:
        """Whether Kubernetes would see a number or a boolean here."""
        return not isinstance(value_of(self.text, self.node), str)

    def malformed(self, fault: str) -> CannotCheck:
        line = f":{self.node.line}" if self.node.line else ""
        return CannotCheck(f"{self.file}{line}: {shorten(self.name)} {fault}")


def title_of(document: Part) -> str:
    """Return the document's name in messages, such as ConfigMap/app."""
    return f"{document['kind'].text}/{shorten(document['metadata']['name'].text, 300)}"


def value_of(text: str, node: Node) -> str | int | float | bool:
    """Return a single value with the type that kubectl gives it. It reads YAML 1.1, as Go does."""
    if node.style not in (BARE, NUMBER) or len(text) > MAX_NUMBER_CHARACTERS:
        return text
    if text.lower() in YAML_BOOLEANS and text in (text.lower(), text.upper(), text.title()):
        return YAML_BOOLEANS[text.lower()]
    if _NOT_FINITE.fullmatch(text):
        return float(text.replace(".", ""))
    if not _NUMBER_START.match(text):
        return text
    digits = text.replace("_", "")
    if _BASED.fullmatch(digits):
        # Go reads 017 as octal. In the other forms, base 0 lets the prefix tell the base.
        base = 8 if digits.lstrip("+-").isdigit() else 0
        number = int(digits, base)
        if -(2**63) <= number < 2**64:
            return number
    if _FLOAT.fullmatch(digits) and not math.isinf(float(digits)):
        return int(digits) if digits.lstrip("+-").isdigit() else float(digits)
    return text


# Manifests repeat a few keys very often. The cache gains 10% in benchmarks/releases.py.
@functools.lru_cache(maxsize=4096)
def _bare_key(text: str) -> str:
    """Return a key without quotes as kubectl sends it. For example, `yes` becomes "true"."""
    value = value_of(text, Node(text))
    return f"{value:g}" if isinstance(value, float) else data_as_text(value)


def read_documents(path: str) -> Iterator[Part]:
    """Yield each resource in a file, and in any List there."""
    file = "standard input" if path == "-" else path
    try:
        for node in _parse(decode(_read(path), MANIFEST_BYTES)):
            yield from _resources_in(Part(node, file))
    except ValueError as error:
        line = f":{error.line}" if isinstance(error, Malformed) and error.line else ""
        raise CannotCheck(f"{file}{line}: {error}") from None


def _resources_in(document: Part) -> Iterator[Part]:
    kind = document["kind"].text
    if not kind:
        raise document.malformed("has no kind, so it is not a Kubernetes manifest")
    if kind.endswith("List") and document["items"]:
        for item in document["items"]:
            if kind != "List" and not item["kind"].text:
                _inherit_kind(item, document)
            yield from _resources_in(item)
    else:
        yield document


def _inherit_kind(item: Part, listed_in: Part) -> None:
    """The API server leaves the kind out of the items of a PodList, and kubectl puts it back."""
    if isinstance(item.node.value, dict):
        item.node.value["kind"] = Node(listed_in["kind"].text.removesuffix("List"))
        item.node.value["apiVersion"] = (item["apiVersion"] or listed_in["apiVersion"]).node


def _parse(text: str) -> Iterable[Node]:
    if report := _PULL_REPORT.match(text):
        # Blank lines take its place, so that the lines of the manifests keep their numbers.
        text = "\n" * report[0].count("\n") + text[report.end() :]
    # Like kubectl, try JSON first if the text begins with a brace. YAML may begin so too.
    if text.lstrip().startswith("{"):
        with contextlib.suppress(json.JSONDecodeError):
            return list(parse_json_stream(text, MANIFEST_DEPTH))
    return parse_as_kubectl(text, MANIFEST_DEPTH, _bare_key)


def _read(path: str) -> Content:
    if path != "-":
        return Disk(limit=MANIFEST_BYTES).read(path)
    if sys.stdin is None:
        return OSError(errno.EBADF, "it is closed")
    try:
        return sys.stdin.buffer.read(MANIFEST_BYTES + 1)
    except OSError as error:
        return error
