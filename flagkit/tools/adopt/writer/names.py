"""Chooses the Python names of attributes and classes."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Iterator

from flagkit.describe.info import FieldInfo, GroupInfo, SectionInfo
from flagkit.tools.walking import groups_within

# The `__init__` that attrs writes has each field as an argument, and uses these names itself.
_USED_BY_ATTRS = {"self", "NOTHING", "attr_dict"}


def is_identifier(name: str) -> bool:
    """Say whether Python reads the text as a name, and as this very one."""
    is_normal = unicodedata.normalize("NFKC", name) == name
    return name.isidentifier() and is_normal and not keyword.iskeyword(name)


def own_name(field: FieldInfo, parent_path: str) -> str:
    """Return a field's path without that of its section."""
    return field["path"].removeprefix(f"{parent_path}.") if parent_path else field["path"]


def commands_of(group: GroupInfo) -> list[SectionInfo]:
    return [section for section in group["sections"] if "command" in section]


def sections_of(group: GroupInfo) -> list[SectionInfo]:
    return [section for section in group["sections"] if "command" not in section]


class Attributes:
    """The attributes of one class.

    Attributes:
        by_path: The attribute of each setting and section. It has the old name, if Python allows.
        command: The attribute that holds the command.
        all: Inside the class, each of these hides a type or a function of the same name.
    """

    def __init__(self, group: GroupInfo, path: str) -> None:
        self.by_path: dict[str, str] = {}
        self._arguments: set[str] = set()
        fields: list[FieldInfo] = [*group["settings"], *sections_of(group)]
        names = {field["path"]: own_name(field, path) for field in fields}
        # The names that need no change go first, so that a changed one never takes their place.
        for field_path, name in sorted(names.items(), key=lambda pair: not _is_usable(pair[1])):
            self.by_path[field_path] = self._claim(name)
        self.all = set(self.by_path.values())
        self.command = ""
        if commands_of(group):
            self.command = self._claim("subcommand" if "command" in self.all else "command")
            self.all.add(self.command)

    def _claim(self, name: str) -> str:
        attribute = usable_name(name)
        while argument_for(attribute) in self._arguments:
            attribute += "_"
        self._arguments.add(argument_for(attribute))
        return attribute


def argument_for(attribute: str) -> str:
    """Return the argument of `__init__` that attrs makes of an attribute."""
    return attribute.lstrip("_")


def usable_name(name: str) -> str:
    """Return the name, or the nearest one that an attribute can have."""
    return name if _is_usable(name) else _made_usable(name)


def _is_usable(name: str) -> bool:
    argument = argument_for(name)
    is_mangled = name.startswith("__")
    is_free = argument not in _USED_BY_ATTRS
    return is_identifier(name) and is_identifier(argument) and is_free and not is_mangled


def _made_usable(name: str) -> str:
    normal = unicodedata.normalize("NFKC", name)
    word = "".join(c if f"a{c}".isidentifier() else "_" for c in normal).strip("_")
    if not word.isidentifier():
        word = f"option_{word}".rstrip("_")
    return word if _is_usable(word) else f"{word}_"


def class_name_for(name: str) -> str:
    """Return a name in the style of a class: `log_level` gives `LogLevel`."""
    words = re.findall(r"[A-Za-z0-9]+", name)
    joined = "".join(word[0].upper() + word[1:] for word in words)
    return joined if joined[:1].isalpha() else f"Type{joined}"


def notices_of_names(program: GroupInfo) -> Iterator[str]:
    """Yield a sentence for each value that the program must now read under another name."""
    for group, path in groups_within(program):
        attributes = Attributes(group, path)
        for setting in group["settings"]:
            attribute = attributes.by_path[setting["path"]]
            if attribute != own_name(setting, path):
                yield f"{setting['path']}: its attribute is now {attribute}"
        if attributes.command:
            place = f"the class of {path}" if path else "the class"
            yield (
                f"the attribute {attributes.command} of {place} holds the command that was named; "
                "read that command's options from there"
            )
