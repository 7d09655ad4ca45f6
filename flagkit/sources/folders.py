"""A folder with one file for each key, as a ConfigMap or a Secret is mounted."""

from __future__ import annotations

import os
from typing import Any

from flagkit.base import MASK
from flagkit.base.disk import Disk, PrivateBytes, Unseen, decode
from flagkit.base.location import FAILED, LoadContext, Location
from flagkit.base.text import quote
from flagkit.formats import SECRET_FILE
from flagkit.model import Binding, Bindings, fold_key
from flagkit.model.fields import Setting
from flagkit.sources import Private, Source, Unknown, given_text
from flagkit.sources.env import is_blank, variable_text

# A file with one of these endings was probably meant to be read.
_OTHER_CONFIG = (".conf", ".cfg", ".ini", ".properties", ".env")


def find_key(name: str, keys: Bindings) -> Binding | None:
    """Return what a file's name means. It is a key, with dots between sections."""
    binding = keys.get(fold_key(name))
    if binding:
        return None if binding.role == "table" else binding
    for at, character in enumerate(name):
        if character != ".":
            continue
        outer = keys.get(fold_key(name[:at]))
        if outer and outer.keys is not None:
            inner = find_key(name[at + 1 :], outer.keys)
            if inner is None and outer.role == "removed":
                return outer
            return inner
    return None


def folder_source(
    folder: str, names: list[str], keys: Bindings, optional: bool, context: LoadContext, disk: Disk
) -> Source:
    """Return what a folder of keys gives. Each file's content is read as a variable's would be."""
    source = Source()
    # Two spellings of one key are two files, so remember the first file for each meaning.
    first_names: dict[tuple[object, ...], str] = {}
    for name in names:
        path = os.path.join(folder, name)
        location = Location(context, "file", MASK if isinstance(folder, Private) else path)
        binding = find_key(name, keys)
        if binding is None:
            message = _unknown_name(name, keys, context)
            if optional:  # An optional folder, such as /etc/app, may hold other files too.
                location.warn(message)
            else:
                location.fail(message)
            continue
        first = first_names.setdefault((binding.field, binding.role, binding.old), name)
        if first != name and binding.field:
            location.fail(f"the file {quote(first)} sets this too; keep one")
            continue

        try:
            text = "removed" if binding.role == "removed" else _text_of(disk, path)
        except ValueError as error:
            location.at(binding.path, "").fail(str(error))
            if binding.setting:
                source.may_set.append(binding.setting)
            continue
        if not is_blank(text, binding, location):
            given = given_text(binding, variable_text(text, binding, location), location)
            if binding.role == "value" and binding.setting and binding.setting.has_file:
                given.node.style = SECRET_FILE
            source.given.append(given)
    return source


def refuse_subfolders(folder: str, keys: Bindings, location: Location, disk: Disk) -> None:
    """Refuse a file such as `db/host`. It was meant to be read, but only `db.host` would be."""
    for binding in keys.values():
        if not (binding.field and binding.field.key and binding.keys):
            continue
        key = binding.field.key
        names = disk.read(os.path.join(folder, key))
        if not isinstance(names, list):
            continue
        for name in names:
            if find_key(name, binding.keys):
                location.fail(f"{quote(f'{key}/{name}')} is not read; name the file {key}.{name}")


def _text_of(disk: Disk, path: str) -> str:
    content = disk.read(path)
    if isinstance(content, Unseen):
        return Unknown(content.reason)
    return Private(decode(content)) if isinstance(content, PrivateBytes) else decode(content)


def _offered_names(keys: Bindings) -> list[str]:
    names: list[str] = []
    for binding in keys.values():
        if not binding.is_offered:
            continue
        if binding.setting:
            names += binding.setting.usable_keys
        elif binding.keys:
            names += _offered_names(binding.keys)
    return names


def _unknown_name(name: str, keys: Bindings, context: LoadContext) -> str:
    """Return the message for a file whose name is no key."""
    if name.lower().endswith(".env"):
        return "no setting has this name; a .env file is read only if it is named itself"
    hint = ""
    if context.report.suggestions_left:
        hint = context.report.suggest(name, _offered_names(keys), '"{}"')
    layout = "; with no .toml, .yaml or .json file in the folder, each file's name is a key"
    return f"no setting has this name{hint or layout}"


def note_files_passed_over(
    folder: str, names: list[str], keys: Bindings, location: Location
) -> None:
    """Remember each file that is not read, though it is named after a setting or looks like config.

    A setting may still name such a file, as `token_file` does. That is known only after the load.
    """
    for name in names:
        binding = find_key(name, keys)
        is_key = bool(binding and binding.field)
        if is_key or name.lower().endswith(_OTHER_CONFIG):
            shown = os.path.join(location.name, name)
            where = Location(location.context, "file", shown, binding.path if binding else "")
            files = location.context.files
            files.passed_over = files.passed_over or _PassedOver()
            files.passed_over.files.append((os.path.join(folder, name), where, is_key))


class _PassedOver:
    """`files` has each file's path, its location, and whether its name is a key."""

    def __init__(self) -> None:
        self.files: list[tuple[str, Location, bool]] = []

    def report(self, context: LoadContext, settings: list[Setting], config: Any) -> None:
        """Report each file, unless something in the finished load names it."""
        disk = context.disk
        assert disk
        paths = [*context.files.named, *context.files.read]
        if config is not FAILED:
            for setting in settings:
                value = setting.value_in(config)
                if isinstance(value, (str, os.PathLike)):
                    paths.append(os.fspath(value))
        named = {os.path.normpath(disk.absolute(path)) for path in paths}

        folders_in_use = set()  # Each holds a file that is named after a key, and is used.
        unread = []
        for path, location, is_key in self.files:
            if os.path.normpath(disk.absolute(path)) not in named:
                unread.append((path, location, is_key))
            elif is_key:
                folders_in_use.add(os.path.dirname(path))

        for path, location, is_key in unread:
            if is_key:
                message = (
                    "is named after a setting, but is not read, since its folder holds a config "
                    "file; give it a folder of its own"
                )
                if os.path.dirname(path) in folders_in_use:
                    location.warn(message)
                else:
                    # This was meant as a folder of keys, and a config file has switched them off.
                    location.fail(message)
            elif path.lower().endswith(".env"):
                location.warn("is not read; a .env file is read only if it is named itself")
            else:
                location.warn(
                    "is not read; in a folder, only .toml, .yaml, .yml and .json files are"
                )
