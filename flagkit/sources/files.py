"""Finds the config files, and makes a source of each."""

from __future__ import annotations

import os
from collections.abc import Iterator

from flagkit.base import limits
from flagkit.base.disk import Content, Unseen, decode
from flagkit.base.location import FAILED, LoadContext, Location
from flagkit.formats.node import Malformed, Node
from flagkit.kinds.table import STRING
from flagkit.model.fields import Program
from flagkit.sources import Source
from flagkit.sources.keys import read_keys

EXTENSIONS = (".toml", ".yaml", ".yml", ".json")


def file_sources(
    model: Program, flags: Source, variables: Source, run: LoadContext
) -> list[Source]:
    """One source for each file, from the lowest to the highest."""
    named = _named_paths(flags, False) or _named_paths(variables, True)
    return [
        _read_file(model, file, content, run)
        for path in named or model.optional_files
        if path is not FAILED
        for file, content in _expand(path, run, optional=not named)
    ]


def _named_paths(source: Source, is_list: bool) -> list[str]:
    paths = []
    for given in source:
        if given.name.role != "config":
            continue
        text, place = given.node.value, given.place
        if place.run.skips(text, place) or STRING.read(given.node, place) is FAILED:
            paths.append(FAILED)
            continue
        found = [path.strip() for path in (text.split(",") if is_list else [text]) if path.strip()]
        paths += found or [place.fail("the path is empty; name a file or a directory")]
    return paths


def _expand(path: str, run: LoadContext, optional: bool) -> Iterator[tuple[str, Content]]:
    place = Location(run, "file", path)
    try:
        content = run.disk.read(path, optional)
    except Unseen as unseen:
        run.skips_file(place)
        content, optional = list(unseen.names), True
    if optional and isinstance(content, (FileNotFoundError, NotADirectoryError)):
        run.files[path] = False
    elif not isinstance(content, list):
        yield path, content
    else:
        # A mounted ConfigMap keeps its own folders, such as ..data, beside its files.
        names = [n for n in content if n.lower().endswith(EXTENSIONS) and not n.startswith(".")]
        if not names and optional:
            run.files[path] = False
        elif not names:
            place.fail("this directory holds no .toml, .yaml, .yml or .json file")
        for name in names:
            yield from _expand(os.path.join(path, name), run, optional=False)


def _read_file(model: Program, path: str, content: Content, run: LoadContext) -> Source:
    run.files[path] = True
    place = Location(run, "file", path, private=run.is_private_file(path))
    faults: list[Malformed] = []
    root = Node(None)
    try:
        root = _parse(path.lower(), content, faults, place.private)
    except ValueError as error:
        run.hides_keys |= not isinstance(content, FileNotFoundError)
        faults.append(Malformed(str(error), getattr(error, "line", None)))
    for fault in faults:
        place.at("", "", fault.line).fail(str(fault))
    if isinstance(root.value, dict):
        root.value.pop("$schema", None)  # tells an editor where the schema is
        return read_keys(model.root.keys, root.value, place)
    if root.value is not None:
        advice = "" if path.lower().endswith(EXTENSIONS) else " (it is read as YAML, by its name)"
        place.at("", "", root.line).fail(
            f"expected keys with their values, but found {root.shape}{advice}"
        )
    return []


def _parse(name: str, content: Content, repeats: list[Malformed], private: bool) -> Node:
    if name.endswith(".toml"):
        from flagkit.formats.toml import parse_toml

        return parse_toml(decode(content, limits.TOML_BYTES))
    text = decode(content)
    if not text.strip():
        return Node(None)
    if name.endswith(".json"):
        from flagkit.formats.json import parse_json

        return parse_json(text, repeats, private)
    from flagkit.formats.yaml import parse_yaml

    return parse_yaml(text, repeats, private)
