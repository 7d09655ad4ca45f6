"""Finds the options of `Flag` that give a field its old flags, variables and key.

It works out what flagkit would derive from the field's name, and writes only what differs.
"""

from __future__ import annotations

import re
from typing import Any, cast

import attrs

from flagkit.declare.commands import kebab_case
from flagkit.declare.names import FILE_KEY_SUFFIX
from flagkit.describe.info import FieldInfo, ProgramInfo, SectionInfo, SettingInfo
from flagkit.model import fold_flag, fold_key
from flagkit.model.fields import KeyStyle, flag_word, key_word, variable_word
from flagkit.tools.adopt.writer.claims import Claims, all_flags_of
from flagkit.tools.adopt.writer.names import own_name
from flagkit.tools.walking import settings_within

Options = dict[str, Any]  # Options of `Flag`. Each is text, a tuple of text, or a bool.


@attrs.frozen
class Place:
    """Where a class stands in the program.

    Attributes:
        flag_stem, variable_stem: How the names of its fields begin; None if they have none.
        reads_keys: The description says which keys its fields have.
        deprecated: The warning that its fields inherit.
        keys: The keys that its fields have taken so far, as flagkit compares them.
    """

    info: ProgramInfo
    claims: Claims
    path: str = ""
    flag_stem: str | None = None
    variable_stem: str | None = None
    reads_keys: bool = True
    hidden: bool = False
    deprecated: str | None = None
    keys: set[str] = attrs.field(factory=set, init=False)

    @classmethod
    def of_program(cls, info: ProgramInfo) -> Place:
        sources = info["sources"]
        return cls(
            info,
            Claims.of_program(info),
            flag_stem="--" if "flag" in sources else None,
            variable_stem=info["env_prefix"] if "env" in sources else None,
            reads_keys="file" in sources,
        )

    @classmethod
    def of_object(cls, info: ProgramInfo) -> Place:
        return cls(info, Claims())


def is_flagkit_name(name: str) -> bool:
    return name.isidentifier() or bool(re.fullmatch(r"\w[\w-]*", name))


def setting_options(
    setting: SettingInfo, attribute: str, place: Place, has_secret: bool, notes: list[str]
) -> Options:
    """Return the options for a setting's names. `notes` gets a line for each name that is lost."""
    name, options = _name(setting, attribute, place)
    # flagkit gives no flag to a list or a map with secrets in it.
    if place.flag_stem is not None and (setting.get("has_file") or not has_secret):
        options |= _flag_options(setting, place.flag_stem + flag_word(name), place, notes)
    if place.variable_stem is not None:
        variables = place.claims.variables(setting, notes)
        if variables != [place.variable_stem + variable_word(name)]:
            options["env"] = _one_or_several(variables)
    return options | _key_options(setting, name, place) | _inherited_options(setting, place)


def section_options(section: SectionInfo, attribute: str, place: Place) -> tuple[Options, Place]:
    """Return the options for a section's names, and the place of its own fields."""
    name, options = _name(section, attribute, place)
    settings = list(settings_within(section))
    flags = [flag for setting in settings for flag in all_flags_of(setting)]
    variables = [variable for setting in settings for variable in setting["variables"]]

    flag_stem, variable_stem = place.flag_stem, place.variable_stem
    if flag_stem is not None and settings and not flags:
        options["flag"], flag_stem = False, None
    if variable_stem is not None and settings and not variables:
        options["env"], variable_stem = False, None

    long_flag_stem = long_variable_stem = None
    uses_name = not (flags or variables)
    if flag_stem is not None:
        long_flag_stem = f"{flag_stem}{flag_word(name)}-"
        uses_name |= any(flag.startswith(long_flag_stem) for flag in flags)
    if variable_stem is not None:
        long_variable_stem = variable_stem + variable_word(name) + place.info["env_delimiter"]
        uses_name |= any(variable.startswith(long_variable_stem) for variable in variables)
    if uses_name:
        flag_stem, variable_stem = long_flag_stem, long_variable_stem
    else:
        options["prefix"] = False

    options |= _key_options(section, name, place) | _inherited_options(section, place)
    return options, attrs.evolve(
        place,
        path=section["path"],
        flag_stem=flag_stem,
        variable_stem=variable_stem,
        reads_keys=place.reads_keys and "key" in section,
        hidden=section.get("hidden", False),
        deprecated=section.get("deprecated"),
    )


def command_word(command: SectionInfo, place: Place) -> str:
    """Take the word of a command. It is the command's key too, so no setting may have it."""
    word = command["command"]
    if not is_flagkit_name(word):
        word = re.sub(r"\W+", "-", word).strip("-") or "command"
    while fold_key(word) in place.keys:
        word += "2"
    place.keys.add(fold_key(word))
    return word


def command_options(
    command: SectionInfo, word: str, cls: str, place: Place
) -> tuple[Options, Place]:
    """Return the options of a member of a command field, and the place of its own fields."""
    options: Options = {} if word == kebab_case(cls) else {"name": word}
    variable_stem = place.variable_stem
    if variable_stem is not None:
        variable_stem += variable_word(word) + place.info["env_delimiter"]
    return options | _inherited_options(command, place), attrs.evolve(
        place,
        claims=place.claims.for_command(command),
        path=command["path"],
        variable_stem=variable_stem,
        hidden=command.get("hidden", False),
        deprecated=None,
    )


def _name(field: FieldInfo, attribute: str, place: Place) -> tuple[str, Options]:
    """Return the name from which flagkit derives the others, and the option that gives it."""
    old, usual = own_name(field, place.path), attribute.lstrip("_")
    if old != usual and is_flagkit_name(old):
        return old, {"name": old}
    return usual, {}


def _flag_options(setting: SettingInfo, usual: str, place: Place, notes: list[str]) -> Options:
    on_flags, off_flags = place.claims.flags(setting, notes)
    longs = [flag for flag in on_flags if flag.startswith("--")]
    letters = [flag for flag in on_flags if flag not in longs]
    # Help shows the letter that is in `short`, and not those that are further flags.
    short = letters.pop(0) if letters and (letters[0] in setting["flags"] or not longs) else None
    if setting.get("has_file"):
        longs = [flag.removesuffix("-file") for flag in longs]

    options: Options = {}
    if letters and not longs:
        longs = [place.claims.substitute(setting)]
        notes.append(f"Several one-letter flags need a long one before them, such as {longs[0]}.")
    exact = longs + letters
    if exact != [usual] or place.claims.automatic.intersection(map(fold_flag, on_flags)):
        options["flag"] = _one_or_several(exact)
    if short:
        options["short"] = short.removeprefix("-")
    if off_flags:
        options["off_flag"] = _one_or_several(off_flags)
    return options


def _key_options(field: FieldInfo, name: str, place: Place) -> Options:
    usual = key_word(name, cast(KeyStyle, place.info["key_style"]))
    if place.reads_keys and "key" not in field:
        return {"key": False}
    if "resource" in place.info:  # Its keys are exact, so no two of them clash.
        return {} if field["key"] == usual else {"key": field["key"]}
    # Dumps have keys even where no file is read, and there `v` and `V` would be the same key.
    wish = key = field.get("key", usual)
    number = 1
    # A secret has a second key, which names its file.
    suffixes = ["", FILE_KEY_SUFFIX] if field.get("has_file") else [""]
    while any(fold_key(key) + suffix in place.keys for suffix in suffixes):
        number += 1
        key = f"{wish}_{number}"
    place.keys.update(fold_key(key) + suffix for suffix in suffixes)
    return {} if key == usual else {"key": key}


def _inherited_options(field: FieldInfo, place: Place) -> Options:
    options: Options = {}
    if field.get("hidden") and not place.hidden:
        options["hidden"] = True
    if field.get("deprecated") and field["deprecated"] != place.deprecated:
        options["deprecated"] = field["deprecated"]
    return options


def _one_or_several(names: list[str]) -> str | tuple[str, ...] | bool:
    if not names:
        return False
    return names[0] if len(names) == 1 else tuple(names)
