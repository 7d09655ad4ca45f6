"""Finds the config files, and makes a source of each."""

from __future__ import annotations

import os
from collections.abc import Iterator

from flagkit.base import limits
from flagkit.base.disk import Content, Disk, PrivateBytes, Unseen, decode
from flagkit.base.location import FAILED, LoadContext, Location
from flagkit.base.redaction import MASK
from flagkit.formats import Malformed, Node
from flagkit.kinds.table import STRING
from flagkit.model import Program
from flagkit.sources import Given, Private, Source, Unknown, part_of
from flagkit.sources.keys import read_keys

EXTENSIONS = (".toml", ".yaml", ".yml", ".json")


def file_sources(
    program: Program, flags: Source, variables: Source, context: LoadContext
) -> list[Source]:
    """Return one source for each file, from the lowest rank to the highest."""
    assert context.disk
    reader = _Reader(program, context, context.disk)
    named = [given for given in flags.given if given.binding.role == "config"]
    named = named or [given for given in variables.given if given.binding.role == "config"]
    if named:
        return [source for given in named for source in reader.named_by(given)]
    sources = [s for path in program.options.optional_files for s in reader.at(path, True)]
    if isinstance(context.env.get(program.options.config_variable or ""), Unknown):
        sources.append(reader.unreadable())  # The variable may be set, and name any file.
    return sources


class _Reader:
    def __init__(self, program: Program, context: LoadContext, disk: Disk) -> None:
        self.program = program
        self.context = context
        self.disk = disk

    def unreadable(self) -> Source:
        """Return the source for a file that cannot be seen into. It may set any key."""
        return Source(may_set=[setting for setting in self.program.settings if setting.key])

    def named_by(self, given: Given) -> Iterator[Source]:
        """Read what `--config` names, or the list in the variable."""
        text, location = given.node.value, given.location
        assert isinstance(text, str)
        if isinstance(text, Unknown):
            location.leave_unchecked(f"its value {text.reason}")
            yield self.unreadable()
        elif STRING.read(given.node, location) is not FAILED:
            parts = text.split(",") if location.kind == "env" else [text]
            paths = [part_of(text, part.strip()) for part in parts if part.strip()]
            if not paths:
                location.fail("the path is empty; name a file or a directory")
            for path in paths:
                yield from self.at(path, optional=False)

    def at(self, path: str, optional: bool) -> Iterator[Source]:
        """Read a file, or the files of a directory."""
        name = MASK if isinstance(path, Private) else path
        location = Location(self.context, "file", name)
        content = self.disk.read(path, optional)
        if isinstance(content, Unseen):
            location.leave_unchecked(f"its content {content.reason}")
            yield self.unreadable()
            content, optional = list(content.names), True

        if optional and isinstance(content, (FileNotFoundError, NotADirectoryError)):
            self.context.files[name] = False
        elif not isinstance(content, list):
            self.context.files[name] = True
            yield self._file(path, name, content)
        else:
            # A mounted ConfigMap keeps entries of its own, such as ..data, beside its files.
            files = [n for n in content if n.lower().endswith(EXTENSIONS) and n[0] != "."]
            if not files and optional:
                self.context.files[name] = False
            elif not files:
                location.fail("this directory holds no .toml, .yaml, .yml or .json file")
            for file in files:
                yield from self.at(part_of(path, os.path.join(path, file)), optional=False)

    def _file(self, path: str, name: str, content: Content) -> Source:
        private = isinstance(content, PrivateBytes)
        folder = self.disk.folder_of(path) if isinstance(content, bytes) else ""
        location = Location(self.context, "file", name, private=private, folder=folder)
        faults: list[Malformed] = []
        root = None
        try:
            root = _parse(path.lower(), content, faults, private)
        except ValueError as error:
            faults.append(Malformed(str(error), getattr(error, "line", None)))
        for fault in faults:
            location.at("", "", fault.line).fail(str(fault))

        if root is None:
            return Source() if isinstance(content, FileNotFoundError) else self.unreadable()
        if isinstance(root.value, dict):
            root.value.pop("$schema", None)  # This key tells an editor where the schema is.
            return read_keys(self.program.keys, root.value, location)
        if root.value is not None:
            why = "" if path.lower().endswith(EXTENSIONS) else " (it is read as YAML, by its name)"
            location.at("", "", root.line).fail(
                f"expected keys with their values, but found {root.shape}{why}"
            )
        return Source()


def _parse(name: str, content: Content, repeats: list[Malformed], private: bool) -> Node:
    """Each parser is imported only when a file needs it."""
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
