"""The parts from which a reader builds the description of a program that does not use flagkit.

The description says what the old program accepts. A reader makes each `setting`, puts them into
`section`s and `command`s, and returns a `program`:

    port = setting("port", int, 8080, flags=["-p", "--port"], help="Where to listen.", min=1)
    loud = setting("loud", bool, False, flags=["--loud"], off_flags=["--quiet"])
    json = setting("run.json", bool, False, flags=["--json"])
    text = setting("run.text", bool, False, flags=["--text"])
    make_exclusive("format", [json, text])
    run = command("run", [json, text], help="Run it.", state="required")
    return program("app", [port, loud], [run], sources=["flag"])

What flagkit cannot say goes into `add_difference`, and what the author should only know goes into
`add_notice`. Both take a setting, a section, a command or the program.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal, cast

import attrs

from flagkit.base import MASK, is_secret_name
from flagkit.base.problems import DeclarationError
from flagkit.base.text import hide_passwords
from flagkit.declare import Inspector
from flagkit.declare.checks import Fault
from flagkit.declare.hints import unwrap
from flagkit.describe.describer import Describer
from flagkit.describe.info import (
    BuiltinFlagInfo,
    DefaultInfo,
    DifferenceInfo,
    ObjectInfo,
    ProgramInfo,
    Remarks,
    SectionInfo,
    SettingInfo,
)
from flagkit.describe.type_info import TypeInfo
from flagkit.describe.types import describe_type
from flagkit.flagset import FlagSet
from flagkit.kinds import Kind
from flagkit.load.write import Style, Unwritable, loadable_path, text_of, write_value
from flagkit.model.flag import Flag
from flagkit.tools.adopt import machine

REQUIRED: Any = object()  # As a default: the setting has none, and must be given.
COMPUTED: Any = object()  # As a default: the old program works it out at each start.

_ANNOTATED: Any = Annotated
_LONG_FLAG = re.compile(r"--\w[\w.-]*")
_SHORT_FLAG = re.compile(r"-[A-Za-z0-9]")


def setting(
    path: str,
    hint: Any,
    default: Any = REQUIRED,
    *,
    flags: Sequence[str] = (),
    off_flags: Sequence[str] = (),
    variables: Sequence[str] = (),
    help: str = "",
    count: bool = False,
    hidden: bool = False,
    deprecated: str = "",
    private: bool = False,
    allow_empty: bool = False,
    verbatim: bool = False,
    **options: Any,
) -> SettingInfo:
    """Describe one setting, as flagkit would describe a field `path: hint = default`.

    Args:
        path: The old attribute's name, after those of its sections and commands: `db.port`.
        hint: Any type that a field may have. Ask `is_supported` first if it is the program's own.
        default: A value of that type, REQUIRED or COMPUTED. None makes the type optional. A value
            that is private, is of this machine or does not fit the type is left out, and the
            setting gets a difference. Its state is then "private" or "computed", as for COMPUTED.
        flags: Every flag, long or short, in the old order. One that flagkit cannot have, such as
            `+x` or `-name`, becomes a difference.
        off_flags: The flags that set a bool to False. `--no-x` beside `--x` becomes its negation.
        variables: Its exact variables. The first that is set wins.
        private: The old program hides the value. A name such as `db_password` does so by itself.
        options: The options of `Flag` that belong to the type: `min`, `max`, `min_length`,
            `max_length`, `pattern`, `split`, `separator`, `unit` and `exists`.
    """
    kind = _kind_of(hint | None if default is None else hint, options)
    name = path.rpartition(".")[2]
    info: SettingInfo = {
        "path": path,
        "help": machine.scrubbed(help),
        "type": describe_type(kind),
        "default": {"state": "required"},
        "flags": [],
        "variables": list(variables),
        "keys": [],
    }
    if private or kind.secret or (is_secret_name(name) and kind.hides_entry(name)):
        info["private"] = True
    if default is not REQUIRED:
        _add_default(info, kind, default)
    _add_flags(info, flags, off_flags)

    traits = {
        "counts": count,
        "hidden": hidden,
        "deprecated": deprecated,
        "allow_empty": allow_empty,
        "verbatim": verbatim,
        "has_file": kind.secret and kind.flat,
    }
    info.update(cast(Any, {key: value for key, value in traits.items() if value}))
    return info


def type_of(hint: Any) -> TypeInfo:
    """Describe a type by itself."""
    return describe_type(_kind_of(hint, {}))


def is_supported(hint: Any, **options: Any) -> bool:
    """Say whether a setting may have this type, with these options of `Flag`."""
    try:
        _kind_of(hint, options)
    except (Fault, DeclarationError):
        return False
    return True


def section(
    path: str,
    settings: Iterable[SettingInfo],
    sections: Iterable[SectionInfo] = (),
    *,
    help: str = "",
    optional: bool = False,
) -> SectionInfo:
    """Describe a nested class. An `optional` one is None unless one of its settings is given."""
    info: SectionInfo = {
        "path": path,
        "help": machine.scrubbed(help),
        "default": {"state": "none" if optional else "value"},
        "settings": list(settings),
        "sections": list(sections),
        "post_init": False,
    }
    if optional:
        info["optional"] = True
        _mark_required_with(info, path)
    return info


def command(
    path: str,
    settings: Iterable[SettingInfo],
    sections: Iterable[SectionInfo] = (),
    *,
    help: str = "",
    state: Literal["required", "none", "value"] = "required",
    hidden: bool = False,
    deprecated: str = "",
) -> SectionInfo:
    """Describe a command. It goes among the sections of the program, or of the command above it.

    Args:
        path: The words that lead to it, as they are typed, with dots between them: `db.dry-run`.
            The paths of its settings begin with this.
        state: "required" if one of the commands must be named, "value" if this one runs when none
            is named, and otherwise "none".
    """
    info = section(path, settings, sections, help=help)
    info["command"] = path.rpartition(".")[2]
    info["default"] = {"state": state}
    if hidden:
        info["hidden"] = True
    if deprecated:
        info["deprecated"] = deprecated
    return info


def make_exclusive(name: str, members: Sequence[SettingInfo]) -> None:
    """Allow at most one of these sibling settings.

    flagkit can do so only for settings that default to None, and for bools that default to False.
    Any other member stays outside the group, and gets a difference.
    """
    able = [member for member in members if _may_be_exclusive(member)]
    for member in members:
        if len(able) > 1 and _may_be_exclusive(member):
            member["exclusive"] = name
            rivals = [other for other in able if other is not member and not other.get("hidden")]
            member["rivals"] = [rival["path"] for rival in rivals]
        elif not _may_be_exclusive(member) and len(members) > 1:
            others = ", ".join(other["path"] for other in members if other is not member)
            add_difference(member, "changed", f"it is no longer refused together with {others}")


def program(
    prog: str,
    settings: Iterable[SettingInfo],
    sections: Iterable[SectionInfo] = (),
    *,
    sources: Sequence[Literal["flag", "env", "file"]],
    help: str = "",
    version: str = "",
    env_prefix: str = "",
    env_delimiter: str = "_",
    allow_positionals: bool = False,
    builtin_flags: Mapping[str, Sequence[str]] | None = None,
    objects: Mapping[str, ObjectInfo] | None = None,
) -> ProgramInfo:
    """Describe the whole program.

    Args:
        sources: Only those that the old program reads.
        env_prefix: What its variables begin with, such as `APP_`. Unknown variables are ignored.
        builtin_flags: The flags for the roles "help" and "version". Left out, they are those that
            flagkit would give it: `-h` and `--help`, and `--version` if it has a `version`.
        objects: From `objects_in`, if some setting holds attrs classes.
    """
    if builtin_flags is None:
        builtin_flags = {"version": ["--version"] if version else [], "help": ["-h", "--help"]}
    builtin: list[BuiltinFlagInfo] = []
    for role in ("version", "help"):
        if "flag" in sources and builtin_flags.get(role):
            builtin.append({"role": role, "flags": sorted(builtin_flags[role], key=len)})
    return {
        "prog": prog,
        "version": version,
        "help": machine.scrubbed(help),
        "settings": list(settings),
        "sections": list(sections),
        "post_init": False,
        "objects": dict(objects or {}),
        "builtin_flags": builtin,
        "config_variable": "",
        "optional_files": [],
        "allow_positionals": allow_positionals,
        "sources": [source for source in ("flag", "env", "file") if source in sources],
        "env_prefix": env_prefix,
        "env_delimiter": env_delimiter,
        "unknown_env": "ignore",
        "key_style": "snake",
        "renamed": [],
        "removed": [],
        "old_spellings": [],
        "foreign": True,
    }


def objects_in(hints: Iterable[Any]) -> dict[str, ObjectInfo]:
    """Describe the attrs classes in such hints as `list[Rule]`. Each needs a name of its own."""
    fields = {f"field_{index}": attrs.field(type=hint) for index, hint in enumerate(hints)}
    holder: FlagSet[Any] = FlagSet(attrs.make_class("Holder", fields), "holder")
    return Describer(holder._program).describe()["objects"]


def add_difference(
    owner: Remarks,
    verdict: Literal["breaking", "changed", "not compared"],
    text: str,
    about: Literal["default", "type", "variable"] | None = None,
    variable: str = "",
) -> None:
    """Record what is not carried over. `diff` prints the text after the setting's name.

    With `about`, the line becomes "not compared" once the author has written a default, or has
    given the setting another type or a converter. One about a `variable` goes once that is read.
    """
    difference: DifferenceInfo = {"verdict": verdict, "text": text}
    if about:
        difference["about"] = about
    if variable:
        difference["variable"] = variable
    if difference not in owner.setdefault("differences", []):
        owner["differences"].append(difference)


def add_notice(owner: Remarks, text: str) -> None:
    """Record what changes how the program reads a value, or what holds for every such program."""
    if text not in owner.setdefault("notices", []):
        owner["notices"].append(text)


def withhold_default(info: SettingInfo, reason: str) -> None:
    """Leave a default out. The class that is written has None in its place."""
    _hide_in_help(info, _texts_in(info["default"].get("data")))
    info["default"] = {"state": "private" if info.get("private") else "computed"}
    add_difference(info, "breaking", f"its default is not written, because {reason}", "default")


# Types and defaults


def _kind_of(hint: Any, options: dict[str, Any]) -> Kind:
    annotation = _ANNOTATED[hint, Flag(**options)] if options else hint
    kinds = Inspector("snake", None, hides_by_name=True).kinds
    kind = kinds.of_field(unwrap(annotation, object, None), object)
    if kind is None:
        raise Fault("an attrs class is a section, and not a setting")
    return kind


def _add_default(info: SettingInfo, kind: Kind, value: Any) -> None:
    if value is None:
        info["default"] = {"state": "none"}
        if not info.get("private"):
            info["default"]["data"] = None
    elif value is COMPUTED:
        withhold_default(info, "the old program works it out at each start")
    elif not kind.holds(value) or kind.fault(value):
        withhold_default(info, f"it is not a valid {kind.name}")
    else:
        _add_value(info, kind, value)


def _add_value(info: SettingInfo, kind: Kind, value: Any) -> None:
    text_style = Style(str, nulls=False, masks=True, built={})
    data_style = Style(loadable_path, built={})
    try:
        text = text_of(kind, value, text_style)
        data = write_value(kind, value, data_style)
    except Unwritable:
        withhold_default(info, "it cannot be written as text")
        return

    parts = _texts_in(data)
    has_private_part = data_style.left_out or text_style.left_out or text_style.private_parts
    has_password = any(hide_passwords(part) != part for part in parts)
    # Empty text gives nothing away.
    if has_private_part or has_password or (info.get("private") and any(parts)):
        withhold_default(info, "it is private")
        info["default"]["state"] = "private"
        _hide_in_help(info, parts)
    elif reason := machine.reason_to_withhold(parts):
        withhold_default(info, reason)
        # One character, such as 1, gives nothing away and is in help by chance.
        _hide_in_help(info, [part for part in parts if len(part) > 1])
    else:
        default: DefaultInfo = {"state": "value", "text": text, "data": data}
        info["default"] = default


def _hide_in_help(info: SettingInfo, parts: list[str]) -> None:
    """The program may have written its default into the help."""
    for part in filter(None, parts):
        info["help"] = re.sub(rf"(?<!\w){re.escape(part)}(?!\w)", MASK, info["help"])


def _texts_in(data: Any) -> list[str]:
    """Return each key and each single value in plain data, as text."""
    if isinstance(data, dict):
        return _texts_in([*data, *data.values()])
    if isinstance(data, (list, tuple)):
        return [text for item in data for text in _texts_in(item)]
    return [] if data is None or isinstance(data, bool) else [str(data)]


def _may_be_exclusive(info: SettingInfo) -> bool:
    return info["default"]["state"] == "none" or info["default"].get("data") is False


def _mark_required_with(group: SectionInfo, path: str) -> None:
    for info in group["settings"]:
        if info["default"]["state"] == "required":
            info.setdefault("required_with", path)
    for inner in group["sections"]:
        _mark_required_with(inner, path)


# Flags


def _add_flags(info: SettingInfo, flags: Sequence[str], off_flags: Sequence[str]) -> None:
    on, off = _usable(info, flags), _usable(info, off_flags)
    shorts = [flag for flag in on if _SHORT_FLAG.fullmatch(flag)]
    longs = [flag for flag in on if flag not in shorts]
    info["flags"] = shorts[:1] + longs[:1]
    others = [flag for flag in on if flag not in info["flags"]]
    if others:
        info["other_flags"] = others
    if longs and (negation := "--no-" + longs[0].removeprefix("--")) in off:
        info["negation"] = negation
        off.remove(negation)
    if off:
        info["off_flags"] = off


def _usable(info: SettingInfo, flags: Sequence[str]) -> list[str]:
    """Return the flags that flagkit can have. It takes `--a_b` and `--a-b` for the same flag."""
    usable: dict[str, str] = {}
    for flag in flags:
        if _LONG_FLAG.fullmatch(flag) or _SHORT_FLAG.fullmatch(flag):
            usable.setdefault(flag.replace("_", "-"), flag)
        else:
            reason = "a flag is one dash and a letter, or two dashes and a word"
            add_difference(info, "breaking", f"{flag} is not carried over: {reason}")
    return list(usable.values())
