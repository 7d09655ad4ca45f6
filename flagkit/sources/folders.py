"""A folder with one file for each key, as a ConfigMap or a Secret is mounted."""

from __future__ import annotations

import os
from typing import Any

from flagkit.base.disk import Disk, PrivateBytes, Unseen, decode
from flagkit.base.location import FAILED, LoadContext, Location
from flagkit.base.redaction import MASK
from flagkit.base.text import quote
from flagkit.formats import SECRET_FILE
from flagkit.model import Binding, Bindings, fold_key
from flagkit.model.fields import Setting
from flagkit.sources import Private, Source, Unknown, given_text
from flagkit.sources.env import is_blank, variable_text


def find_key(name: str, keys: Bindings) -> Binding | None:
    """Return what a file's name means. It is a key, with dots between sections."""
    binding = keys.get(fold_key(name))
    if binding:
        return None if binding.role == "table" else binding
    for at in (at for at, character in enumerate(name) if character == "."):
        outer = keys.get(fold_key(name[:at]))
        if outer and outer.keys is not None:
            inner = find_key(name[at + 1 :], outer.keys)
            return inner or (outer if outer.role == "removed" else None)
    return None


def folder_source(
    folder: str, names: list[str], keys: Bindings, optional: bool, context: LoadContext, disk: Disk
) -> Source:
    """Each file's content is read as a variable's would be."""
    source = Source()
    first_names: dict[tuple[object, ...], str] = {}
    for name in names:
        path = os.path.join(folder, name)
        location = Location(context, "file", MASK if isinstance(folder, Private) else path)
        binding = find_key(name, keys)
        if binding is None:
            # An optional folder, such as /etc/app, may hold other files too.
            (location.warn if optional else location.fail)(_unknown_name(name, keys, context))
            continue
        first = first_names.setdefault((binding.field, binding.role, binding.old), name)
        if first != name and binding.field:
            location.fail(f"the file {quote(first)} sets this too; keep one")
            continue

        try:
            text = "removed" if binding.role == "removed" else _text_of(disk, path)
        except ValueError as error:
            location.at(binding.path, "").fail(str(error))
            source.may_set += [binding.setting] if binding.setting else []
            continue
        if not is_blank(text, binding):
            given = given_text(binding, variable_text(text, binding), location)
            if binding.role == "value" and binding.setting and binding.setting.has_file:
                given.node.style = SECRET_FILE
            source.given.append(given)
    return source


def refuse_subfolders(folder: str, keys: Bindings, location: Location, disk: Disk) -> None:
    """A folder that is named after a section was meant to be read, and it is not."""
    for binding in keys.values():
        key = binding.field.key if binding.field and binding.keys else None
        names = disk.read(os.path.join(folder, key)) if key else None
        for name in names if isinstance(names, list) else ():
            if find_key(name, binding.keys or {}):
                location.fail(f"{quote(f'{key}/{name}')} is not read; name the file {key}.{name}")


def _text_of(disk: Disk, path: str) -> str:
    content = disk.read(path)
    if isinstance(content, Unseen):
        return Unknown(content.reason)
    return Private(decode(content)) if isinstance(content, PrivateBytes) else decode(content)


def _unknown_name(name: str, keys: Bindings, context: LoadContext) -> str:
    def offered(keys: Bindings) -> list[str]:
        found = []
        for binding in filter(lambda binding: binding.is_offered, keys.values()):
            found += binding.setting.usable_keys if binding.setting else offered(binding.keys or {})
        return found

    if name.lower().endswith(".env"):
        return "no setting has this name; a .env file is read only if it is named itself"
    hint = context.suggest(name, offered(keys), '"{}"') if context.suggestions_left else ""
    layout = "; with no .toml, .yaml or .json file in the folder, each file's name is a key"
    return f"no setting has this name{hint or layout}"


def warn_of_files_passed_over(context: LoadContext, settings: list[Setting], config: Any) -> None:
    """Warn of each file beside a config file that is named after a setting, unless one names it."""
    assert context.disk
    values = [] if config is FAILED else [setting.value_in(config) for setting in settings]
    paths = [*context.paths, *(os.fspath(v) for v in values if isinstance(v, (str, os.PathLike)))]
    named = {os.path.normpath(context.disk.absolute(str(path))) for path in paths}
    for path, location in context.passed_over:
        if os.path.normpath(context.disk.absolute(path)) not in named:
            location.warn(
                "is named after a setting, but is not read, since its folder holds a config file; "
                "give it a folder of its own"
            )
