"""Finds the config files, and makes a source of each."""

from __future__ import annotations

import os
from collections.abc import Iterator

from flagkit.base import MASK, MAX_TOML_BYTES
from flagkit.base.disk import Content, Disk, PrivateBytes, Unseen, decode
from flagkit.base.location import FAILED, LoadContext, Location
from flagkit.formats import Malformed, Node
from flagkit.kinds.scalars import STRING
from flagkit.model import Program
from flagkit.sources import Given, Private, Source, Unknown, part_of
from flagkit.sources.env import VariableReader
from flagkit.sources.keys import read_document

EXTENSIONS = (".toml", ".yaml", ".yml", ".json")


def file_sources(
    program: Program, flags: Source, variables: Source, reader: VariableReader, context: LoadContext
) -> list[Source]:
    """Return one source for each file, from the lowest rank to the highest."""
    assert context.disk
    files = _FileReader(program, reader, context, context.disk)
    named = [given for given in flags.given if given.binding.role == "config"]
    if not named:
        named = _config_variable(variables)

    sources: list[Source] = []
    if named:
        for given in named:
            sources += files.named_by(given)
        return sources
    for path in program.options.optional_files:
        sources += files.at(path, optional=True)
    if isinstance(context.env.get(program.options.config_variable or ""), Unknown):
        sources.append(files.unreadable())  # The variable may be set, and name any file.
    return sources


def _config_variable(variables: Source) -> list[Given]:
    """Return the variable that names the config files, in a list that is empty if it is unset.

    It may also be set under an old prefix. Both must then name the same files.
    """
    found = [given for given in variables.given if given.binding.role == "config"]
    for other in found[1:]:
        if other.node.value != found[0].node.value:
            other.location.fail(f"{found[0].location.name} names other files; keep one")
    return found[:1]


class _FileReader:
    """Makes sources of paths, and notes in the context which files were found."""

    def __init__(
        self, program: Program, variables: VariableReader, context: LoadContext, disk: Disk
    ) -> None:
        self.program = program
        self.variables = variables
        self.context = context
        self.disk = disk

    def unreadable(self) -> Source:
        """Return the source for a file whose content is not known. It may set any key."""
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
            # The files that are known to be in it are still checked. The others may hold a
            # config file, so a name that is no key is only a warning, as in an optional folder.
            if content.names:
                yield from self._folder(path, list(content.names), location, optional=True)
            else:
                self.context.files.read[name] = False
        elif isinstance(content, list):
            yield from self._folder(path, content, location, optional)
        elif optional and isinstance(content, (FileNotFoundError, NotADirectoryError)):
            self.context.files.read[name] = False
        else:
            self.context.files.read[name] = True
            yield self._file(path, name, content)

    def _folder(
        self, path: str, entries: list[str], location: Location, optional: bool
    ) -> Iterator[Source]:
        """Read a folder's config files. If it has none, each file's name is a key."""
        # A mounted ConfigMap keeps entries of its own, such as ..data, beside its files.
        names = [name for name in entries if not name.startswith(".")]
        if not names and optional:
            self.context.files.read[location.name] = False
        elif not names:
            location.fail("this directory holds no file")
        config_files = [name for name in names if _is_config_file(name)]
        for name in config_files:
            yield from self.at(part_of(path, os.path.join(path, name)), optional=False)
        if config_files and len(config_files) == len(entries):
            return

        from flagkit.sources.folders import folder_source, note_files_passed_over, refuse_subfolders

        keys = self.program.keys
        if config_files:
            skipped = [name for name in entries if not _is_config_file(name)]
        else:
            skipped = [name for name in entries if name.startswith(".")]
            refuse_subfolders(path, keys, location, self.disk)
            if names:
                self.context.files.read[location.name.rstrip("/") or "/"] = True
                yield folder_source(path, names, keys, optional, self.context, self.disk)
        note_files_passed_over(path, skipped, keys, location)

    def _file(self, path: str, name: str, content: Content) -> Source:
        """Read one file. `name` is its name in messages."""
        if path.lower().endswith(".env"):
            from flagkit.sources.dotenv import dotenv_source

            return dotenv_source(name, content, self.program, self.variables, self.context)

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
            return read_document(self.program.keys, root.value, location)
        if root.value is not None:
            why = "" if _is_config_file(path) else " (it is read as YAML, by its name)"
            location.at("", "", root.line).fail(
                f"expected keys with their values, but found {root.shape}{why}"
            )
        return Source()


def _is_config_file(name: str) -> bool:
    return name.lower().endswith(EXTENSIONS)


def _parse(name: str, content: Content, repeats: list[Malformed], private: bool) -> Node:
    """Parse a file in the format that its name says. Only that format's parser is imported."""
    if name.endswith(".toml"):
        from flagkit.formats.toml import parse_toml

        return parse_toml(decode(content, MAX_TOML_BYTES))
    text = decode(content)
    if not text.strip():
        return Node(None)
    if name.endswith(".json"):
        from flagkit.formats.json import parse_json

        return parse_json(text, repeats, private)
    from flagkit.formats.yaml import parse_yaml

    return parse_yaml(text, repeats, private)
