"""The shape of a program's description. It is plain data, which every docs format reads.

Python 3.10 cannot mark one key of a TypedDict as optional. So a class whose name begins with
`_Every` has the keys that are always there, and its subclass has those that may be missing.
"""

from __future__ import annotations

from typing import Any, Literal, TypedDict

from flagkit.describe.type_info import TypeInfo
from flagkit.model.resource import ResourceNames


class _EveryDefault(TypedDict):
    state: Literal["required", "value", "none", "computed", "private"]


class DefaultInfo(_EveryDefault, total=False):
    text: str  # As it would be typed after a flag.
    data: Any  # As a file would hold it. This is missing if no file could.
    whole: Any  # For a merged map, all of it. `data` then has only what a patch would need.
    quotes: dict[str, bool]  # Whether each text that a union could misread is in quotes.
    fingerprint: str  # Tells one private default from another. It is never written to a file.


class _EveryDifference(TypedDict):
    verdict: Literal["breaking", "changed", "not compared"]
    text: str


class DifferenceInfo(_EveryDifference, total=False):
    """Something that a program without flagkit does, and that its description cannot say."""

    # These let `diff` see that the author has dealt with it since.
    about: Literal["default", "type", "variable"]
    variable: str
    path: str  # In a CRD, the place that it is about.


class Remarks(TypedDict, total=False):
    """Only a program that `flagkit adopt` has read has these keys."""

    differences: list[DifferenceInfo]
    notices: list[str]  # `adopt` prints these once. They change no exit status.


class _EveryField(Remarks):
    path: str
    help: str
    default: DefaultInfo


class FieldInfo(_EveryField, total=False):
    """What settings and sections have in common. A key is missing if it is empty or false."""

    key: str  # Its key in its section's table.
    hidden: bool
    immutable: bool
    must_be_given: bool  # The API server wants this section, if only as `{}`.
    deprecated: str
    rivals: list[str]  # The paths of the other fields of its exclusive group, unless hidden.
    exclusive: str  # The name of that group.
    code: list[Literal["converter", "validator"]]  # The author's code that it goes through.


class _EverySetting(FieldInfo):
    type: TypeInfo
    flags: list[str]  # The short flag, if it has one, and then the long one.
    variables: list[str]
    keys: list[str]  # Each is the whole path from the top of the file.


class SettingInfo(_EverySetting, total=False):
    other_flags: list[str]  # Its further exact flags, long or of one letter. Help leaves them out.
    negation: str  # The --no-x of a bool.
    off_flags: list[str]  # The exact flags that set a bool to false.
    counts: bool  # Each bare flag raises it by one, from its default.
    file_key: str  # It is a secret, and this key names its file.
    has_file: bool  # It is a secret, and its flag names its file.
    private: bool
    merges: bool
    verbatim: bool
    allow_empty: bool
    required_with: str  # It is required only if this optional section is used.


class GroupInfo(TypedDict):
    settings: list[SettingInfo]
    sections: list[SectionInfo]
    post_init: bool  # Its class runs code of its own when an instance is made.


class _EverySection(FieldInfo, GroupInfo):
    pass


class SectionInfo(_EverySection, total=False):
    optional: bool
    atomic: bool  # Server-side apply replaces it as a whole.
    rules: list[dict[str, Any]]  # The author's CEL rules, as a CRD spells them.
    # A command's word. Its default is "value" if it runs when no command is named, "required" if
    # one must be named, and otherwise "none".
    command: str


class ObjectInfo(GroupInfo):
    name: str
    help: str
    hidden: bool  # Only hidden settings hold it.


class BuiltinFlagInfo(TypedDict):
    role: str
    flags: list[str]


class OldNameInfo(TypedDict):
    path: str
    names: list[str]  # Its flags and variables.
    note: str  # Its path today, or the reason why it was removed.


class _EveryOldSpelling(TypedDict):
    source: Literal["flag", "env", "file", "command"]
    under: list[str]  # The commands that it follows, or the keys of the tables that it is in.
    name: str
    # A "removed" name also stands for all names that begin with it, except those that begin with
    # a "moved" name.
    role: Literal["value", "negation", "file", "table", "config", "removed", "moved"]
    path: str  # The field that it sets today, if any.
    old: str  # The path that it had, or the exact name that the author gave.
    note: str  # The name to use today, or the reason why it was removed.


class OldSpellingInfo(_EveryOldSpelling, total=False):
    """A flag, variable, key or command of an earlier release that is still accepted."""

    exact: bool  # It is removed, and stands only for itself.


class _EveryProgram(GroupInfo):
    prog: str
    version: str
    help: str
    objects: dict[str, ObjectInfo]
    builtin_flags: list[BuiltinFlagInfo]
    config_variable: str
    optional_files: list[str]
    allow_positionals: bool
    sources: list[str]
    env_prefix: str
    env_delimiter: str
    unknown_env: str
    key_style: str
    renamed: list[OldNameInfo]
    removed: list[OldNameInfo]
    old_spellings: list[OldSpellingInfo]


class ProgramInfo(_EveryProgram, Remarks, total=False):
    foreign: bool  # It does not use flagkit. A reader of `flagkit adopt` has described it.
    providers: list[str]  # Their names, from the lowest rank to the highest.
    resource: ResourceNames  # It is a custom resource, and its settings are `spec` and `status`.


def data_of(default: DefaultInfo) -> Any:
    """Return a default as plain data, in full."""
    return default.get("whole", default.get("data"))
