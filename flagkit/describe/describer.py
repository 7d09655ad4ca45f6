"""Describes a program as plain data. The description holds nothing private or machine-bound."""

from __future__ import annotations

import enum
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

from attrs import NOTHING

from flagkit.base.problems import DeclarationError
from flagkit.describe import old_names
from flagkit.describe.constants import is_constant
from flagkit.describe.docstrings import Helps, class_help
from flagkit.describe.types import describe_type
from flagkit.formats import to_nodes
from flagkit.kinds import Kind, kinds_within
from flagkit.load.write import Style, Unwritable, loadable_path, text_of, write_patch, write_value
from flagkit.model import Program
from flagkit.model.attributes import Arguments, Attribute, has_own_init, may_rewrite_fields, same
from flagkit.model.defaults import arguments_of, default_of
from flagkit.model.fields import Command, Field, Group, Section, Setting

if TYPE_CHECKING:
    from flagkit.describe.info import (
        BuiltinFlagInfo,
        DefaultInfo,
        FieldInfo,
        GroupInfo,
        ObjectInfo,
        ProgramInfo,
        SectionInfo,
        SettingInfo,
    )
    from flagkit.describe.type_info import TypeInfo
    from flagkit.load.objects import Object


class _Default(enum.Enum):
    COMPUTED = enum.auto()  # It is known only when the program starts.


_COMPUTED = _Default.COMPUTED


class Describer:
    """With `needs_source`, it is an error if the help in a class's docstrings cannot be read.

    `with_fingerprints` is for comparing two classes in one process. A short secret could be guessed
    from its fingerprint, so such a description must not be written anywhere.
    """

    def __init__(
        self, program: Program, needs_source: bool = False, with_fingerprints: bool = False
    ) -> None:
        self.program = program
        self.with_fingerprints = with_fingerprints
        self.helps = Helps(needs_source)
        self._types: dict[Kind, TypeInfo] = {}
        self._home = os.path.expanduser("~").rstrip("/")

        self._tables = {table.command: table for table in program.flags.walk()}
        self._objects = _objects_in(program.settings)
        groups = [program.root, *(kind.group for kind in self._objects.values())]
        sections = (field for group in groups for field in group.walk())
        self._classes = {group.cls for group in (*groups, *sections) if isinstance(group, Group)}
        self._defaults: dict[Field, Any] = {}
        for group in groups:
            self._find_defaults(
                group, program.options.defaults if group is program.root else NOTHING
            )

    def describe(self) -> ProgramInfo:
        program, options = self.program, self.program.options
        group = self._group(program.root)
        shown = _objects_in([setting for setting in program.settings if not setting.hidden])
        info: ProgramInfo = {
            "prog": options.prog,
            "version": options.version or "",
            "help": class_help(program.root),
            "settings": group["settings"],
            "sections": group["sections"],
            "post_init": group["post_init"],
            "objects": {n: self._object(kind, n not in shown) for n, kind in self._objects.items()},
            "builtin_flags": self._builtin_flags(),
            "config_variable": options.config_variable or "",
            "optional_files": self.optional_files(),
            "allow_positionals": options.allow_positionals,
            "sources": list(options.sources),
            "env_prefix": options.env_prefix,
            "env_delimiter": program.root.naming.env_delimiter,
            "unknown_env": options.unknown_env,
            "key_style": program.root.naming.key_style,
            "renamed": old_names.renamed(program),
            "removed": old_names.removed(program),
            "old_spellings": old_names.spellings(program),
        }
        if options.resource:
            info["resource"] = options.resource
        return info

    # Fields

    def _group(self, group: Group) -> GroupInfo:
        return {
            "settings": [self.setting(f) for f in group.fields if isinstance(f, Setting)],
            "sections": [self._section(f) for f in group.fields if isinstance(f, Section)],
            "post_init": may_rewrite_fields(group.cls) or has_own_init(group.cls),
        }

    def _object(self, kind: Object, hidden: bool) -> ObjectInfo:
        group = self._group(kind.group)
        return {"name": kind.name, "help": class_help(kind.group), "hidden": hidden, **group}

    def _section(self, section: Section) -> SectionInfo:
        value = self._defaults[section]
        default: DefaultInfo = {"state": "value"}
        if value is None or value is _COMPUTED:
            default = {"state": "none" if value is None else "computed"}
        group = self._group(section)
        info: SectionInfo = {
            "path": section.path,
            "help": self.helps.of_field(section),
            "default": default,
            "settings": group["settings"],
            "sections": group["sections"],
            "post_init": group["post_init"],
        }
        if isinstance(section, Command):
            table = self._tables[section.parent.command]
            is_default = self._is_default_command(section)
            info["command"] = section.name
            default["state"] = (
                "value" if is_default else "required" if table.needs_command else "none"
            )
            if section.options.deprecated:
                info["deprecated"] = section.options.deprecated
        elif section.optional:
            info["optional"] = True
        _add_common(info, section)
        return info

    def setting(self, setting: Setting) -> SettingInfo:
        flag, short = setting.usable_flag, setting.options.short
        info: SettingInfo = {
            "path": setting.path,
            "help": self.helps.of_field(setting),
            "type": self._type(setting),
            "default": self._default(setting),
            "flags": ([f"-{short}", flag] if short else [flag]) if flag else [],
            "variables": setting.usable_variables,
            "keys": setting.usable_keys,
        }
        if self.with_fingerprints and info["default"]["state"] in ("private", "value"):
            from flagkit.describe.fingerprint import fingerprint

            info["default"]["fingerprint"] = fingerprint(self._defaults[setting])
        if flag and setting.is_switch:
            info["negation"] = "--no-" + flag[2:]
        if setting.has_file:
            info["has_file"] = True
        if (file_key := setting.file_key) and info["keys"]:
            info["file_key"] = file_key
        if setting.private:
            info["private"] = True
        if setting.merges:
            info["merges"] = True
        if setting.options.verbatim:
            info["verbatim"] = True
        if setting.options.allow_empty:
            info["allow_empty"] = True
        if info["default"]["state"] == "required":
            for outer in (field for field in setting.lineage() if self._defaults[field] is None):
                info["required_with"] = outer.path
                break
        _add_common(info, setting)
        return info

    def _type(self, setting: Setting) -> TypeInfo:
        kind = setting.kind
        if kind not in self._types:
            self._types[kind] = describe_type(kind)
        info, value = self._types[kind], self._defaults[setting]
        if "gates" in info and kind.holds(value):  # A default instance changes gates' defaults.
            info = info.copy()
            info["gates"] = [{**g, "default": getattr(value, g["name"])} for g in info["gates"]]
        return info

    # Defaults

    def _find_defaults(self, group: Group, base: Any) -> None:
        try:
            outer = None if base is _COMPUTED else arguments_of(group, base)
        except DeclarationError:  # A factory made this instance, and it cannot be taken apart.
            outer = None
        for field in group.fields:
            try:
                value = self._default_value(field, outer, base) if outer else _COMPUTED
            except Exception:  # Help has to work even where the program's own start would not.
                value = _COMPUTED
            if isinstance(field, Command) and value is not _COMPUTED and not field.holds(value):
                value = NOTHING  # The default is another command.
            self._defaults[field] = value
            if isinstance(field, Section):
                self._find_defaults(field, NOTHING if value is None else value)

    def _default_value(self, field: Setting | Section, outer: Arguments, base: Any) -> Any:
        attribute = field.attribute
        is_kept = attribute.name in outer.kept
        if not (is_kept or attribute.has_default):
            return field.kind.implied_default() if isinstance(field, Setting) else NOTHING
        if (attribute.takes_self and not is_kept) or not self._is_constant(attribute):
            is_other_command = isinstance(field, Command) and not self._is_default_command(field)
            return NOTHING if is_other_command else _COMPUTED
        value = default_of(field, outer)
        is_left_to_class = base is not NOTHING and not is_kept and not attribute.converter
        if (
            is_left_to_class
            and value is not NOTHING
            and not same(value, getattr(base, attribute.name))
        ):
            return _COMPUTED  # The class's post-init sets it.
        if isinstance(field, Section):
            return value
        if not (is_kept or field.kind.holds(value)):
            value = attribute.convert(value, None)
        # An object in the default may have got some of its own fields from the machine.
        objects = _objects_in([field]).values() if value and not field.kind.flat else ()
        inner = (f.attribute for kind in objects for f in kind.group.walk())
        return value if all(self._is_constant(attribute) for attribute in inner) else _COMPUTED

    def _is_default_command(self, command: Command) -> bool:
        return self._tables[command.parent.command].default is self._tables[command]

    def _is_constant(self, attribute: Attribute) -> bool:
        code = (attribute.factory, attribute.converter)
        return all(part is None or is_constant(part, self._classes) for part in code)

    def _default(self, setting: Setting) -> DefaultInfo:
        value, kind = self._defaults[setting], setting.kind
        if value is NOTHING or value is _COMPUTED:
            return {"state": "required" if value is NOTHING else "computed"}
        if value is None:
            return {"state": "none"} if setting.private else {"state": "none", "data": None}
        if setting.private:
            return {"state": "private"}

        file_style = Style(lambda path: self._from_home(path) or loadable_path(path), built={})
        if self.program.options.resource:
            file_style = Style(nulls=False, built={}, for_server=True)
        has_objects = not kind.flat and bool(_objects_in([setting]))
        text_style = Style(
            str if file_style.for_server else self._path,
            nulls=False,
            masks=True,
            built={} if has_objects else None,
        )
        text_style.hides_by_name = file_style.hides_by_name
        try:
            text = text_of(kind, value, text_style)
            whole = data = write_value(kind, value, file_style)
            if setting.merges:
                data = write_patch(kind, value, value, file_style)
        except Unwritable:
            if has_objects:
                return {"state": "computed"}
            data = NOTHING
        if self._home and self._home in text and not self._is_spelled_out(text):
            return {"state": "computed"}
        if file_style.left_out or text_style.left_out or text_style.private_parts:
            return {"state": "private", "text": text}
        if data is NOTHING or (file_style.for_server and not _reads_back(kind, whole, value)):
            return {"state": "value", "text": text}
        default: DefaultInfo = {"state": "value", "text": text, "data": data}
        if whole != data:
            default["whole"] = whole
        return default

    def optional_files(self) -> list[str]:
        return [self._path(path) for path in self.program.options.optional_files]

    def _path(self, path: object) -> str:
        return self._from_home(path) or str(path)

    def _from_home(self, path: object) -> str | None:
        """Return `~/x` for a path in the home folder, unless the author wrote that very path."""
        text = str(path)
        if text.startswith("~"):
            return text
        if not os.path.isabs(text) or not f"{text}/".startswith(f"{self._home}/"):
            return None
        return None if self._is_spelled_out(text) else "~" + text.removeprefix(self._home)

    def _is_spelled_out(self, text: str) -> bool:
        """Text that is in the source, in quotes, cannot give away anything of this machine."""
        for cls in self._classes:
            self.helps.of_class(cls)
        return any(f"{q}{text}{q}" in source for source in self.helps.sources for q in "\"'")

    # Names that belong to no setting

    def _builtin_flags(self) -> list[BuiltinFlagInfo]:
        order = ("config", "print-config", "completion", "version", "help")
        flags: dict[str, list[str]] = {role: [] for role in order}
        for flag, binding in self.program.flags.bindings.items():
            if binding.role in flags:
                flags[binding.role].append(flag)
        return [{"role": r, "flags": sorted(names, key=len)} for r, names in flags.items() if names]


def _reads_back(kind: Kind, data: Any, value: Any) -> bool:
    """The API server may fill in a default only if that gives the very value that a class would."""
    from flagkit.resources.reading import resource_location

    try:
        return bool(kind.read(to_nodes(data), resource_location(strict=True)) == value)
    except Exception:  # The author's own code runs here.
        return False


def _add_common(info: FieldInfo, field: Field) -> None:
    if field.key and field.parent.naming.reads_files:
        info["key"] = field.key
    if field.hidden:
        info["hidden"] = True
    if field.deprecated:
        info["deprecated"] = field.deprecated
    if field.attribute.converter:
        info["code"] = ["converter"]
    if field.attribute.has_validator:
        info["code"] = [*info.get("code", ()), "validator"]
    if field.options.exclusive:
        info["exclusive"] = field.options.exclusive
        info["rivals"] = [rival.path for rival in field.rivals() if not rival.hidden]


def _objects_in(settings: list[Setting]) -> dict[str, Object]:
    """Return the objects that these settings hold, at any depth, by their labels."""

    def kinds() -> Iterator[Kind]:
        for kind in dict.fromkeys(setting.kind for setting in settings if not setting.kind.flat):
            yield from kinds_within(kind)

    return {kind.label: cast("Object", kind) for kind in kinds() if kind.label}
