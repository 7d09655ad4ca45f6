"""Describes a program as plain data. The description holds nothing private or machine-bound."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from attrs import NOTHING

from flagkit.describe.defaults import COMPUTED, Defaults, objects_in
from flagkit.describe.docstrings import Helps, class_help
from flagkit.describe.machine import HomeFolder
from flagkit.describe.types import describe_type
from flagkit.kinds import Kind
from flagkit.load.write import Style, Unwritable, loadable_path, text_of, write_patch, write_value
from flagkit.model import Program
from flagkit.model.attributes import has_own_init, may_rewrite_fields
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

# Help lists the built-in flags in this order.
_BUILTIN_ROLES = ("config", "print-config", "completion", "version", "help")


class Describer:
    """Describes a whole program, or one of its settings.

    Args:
        needs_source: It is an error if the help in a class's docstrings cannot be read.
        fingerprint: Gives each default a text by which two classes can be compared in one process.
            A short secret could be guessed from it, so such a description must not be written.
    """

    def __init__(
        self,
        program: Program,
        needs_source: bool = False,
        fingerprint: Callable[[Any], str] | None = None,
    ) -> None:
        self.program = program
        self.helps = Helps(needs_source)
        self._fingerprint = fingerprint
        self._objects = objects_in(program.settings)
        self._defaults = Defaults(program, self._objects.values())
        self._home = HomeFolder(self._defaults.classes)
        self._types: dict[Kind, TypeInfo] = {}

    def describe(self) -> ProgramInfo:
        program, options = self.program, self.program.options
        group = self._group(program.root)
        info: ProgramInfo = {
            "prog": options.prog,
            "version": options.version or "",
            "help": class_help(program.root),
            "settings": group["settings"],
            "sections": group["sections"],
            "post_init": group["post_init"],
            "objects": self._all_objects(),
            "builtin_flags": self._builtin_flags(),
            "config_variable": options.config_variable or "",
            "optional_files": self.optional_files(),
            "allow_positionals": options.allow_positionals,
            "sources": list(options.sources),
            "env_prefix": options.env_prefix,
            "env_delimiter": program.root.naming.env_delimiter,
            "unknown_env": options.unknown_env,
            "key_style": program.root.naming.key_style,
            "renamed": [],
            "removed": [],
            "old_spellings": [],
        }
        if options.renamed or options.removed:
            from flagkit.describe import old_names

            info["renamed"] = old_names.renamed(program)
            info["removed"] = old_names.removed(program)
            info["old_spellings"] = old_names.spellings(program)
        if options.providers:
            info["providers"] = list(options.providers)
        return info

    # Fields

    def _group(self, group: Group) -> GroupInfo:
        return {
            "settings": [self.setting(f) for f in group.fields if isinstance(f, Setting)],
            "sections": [self._section(f) for f in group.fields if isinstance(f, Section)],
            "post_init": may_rewrite_fields(group.cls) or has_own_init(group.cls),
        }

    def _all_objects(self) -> dict[str, ObjectInfo]:
        shown = objects_in(setting for setting in self.program.settings if not setting.hidden)
        objects: dict[str, ObjectInfo] = {}
        for label, kind in self._objects.items():
            objects[label] = {
                "name": kind.name,
                "help": class_help(kind.group),
                "hidden": label not in shown,
                **self._group(kind.group),
            }
        return objects

    def _section(self, section: Section) -> SectionInfo:
        group = self._group(section)
        info: SectionInfo = {
            "path": section.path,
            "help": self.helps.of_field(section),
            "default": self._section_default(section),
            "settings": group["settings"],
            "sections": group["sections"],
            "post_init": group["post_init"],
        }
        if isinstance(section, Command):
            info["command"] = section.name
            if section.options.deprecated:
                info["deprecated"] = section.options.deprecated
        elif section.optional:
            info["optional"] = True
        if section.rules:
            info["rules"] = list(section.rules)
        if section.options.atomic:
            info["atomic"] = True
        # The default of a section around it may give it a value.
        has_value = self._defaults.of(section) is not NOTHING
        if section.options.required or (section.must_be_given and not has_value):
            info["must_be_given"] = True
        _add_common(info, section)
        return info

    def setting(self, setting: Setting) -> SettingInfo:
        info = self._outline(setting)
        self._add_details(info, setting)
        return info

    def _outline(self, setting: Setting) -> SettingInfo:
        """Return what even the briefest help shows of a setting."""
        info: SettingInfo = {
            "path": setting.path,
            "help": self.helps.of_field(setting),
            "type": self._type(setting),
            "default": self._default(setting),
            "flags": [],
            "variables": [],
            "keys": [],
        }
        _add_flags(info, setting)
        return info

    def _add_details(self, info: SettingInfo, setting: Setting) -> None:
        info["variables"] = setting.usable_variables
        info["keys"] = setting.usable_keys
        if self._fingerprint and info["default"]["state"] in ("private", "value"):
            info["default"]["fingerprint"] = self._fingerprint(self._defaults.of(setting))
        if setting.has_file:
            info["has_file"] = True
        if setting.file_key and setting.parent.naming.reads_files:
            info["file_key"] = setting.file_key
        if setting.private:
            info["private"] = True
        if setting.merges:
            info["merges"] = True
        if setting.options.verbatim:
            info["verbatim"] = True
        if setting.options.allow_empty:
            info["allow_empty"] = True
        if info["default"]["state"] == "required":
            for outer in setting.lineage():
                if self._defaults.of(outer) is None:
                    info["required_with"] = outer.path
                    break
        _add_common(info, setting)

    def _kind_of(self, setting: Setting) -> Kind:
        """A resource never reads a list from text, so a separator means nothing there."""
        if self.program.options.resource and setting.kind.separator:
            return setting.kind.but(separator="")
        return setting.kind

    def _type(self, setting: Setting) -> TypeInfo:
        kind = self._kind_of(setting)
        if kind not in self._types:
            self._types[kind] = describe_type(kind)
        info, value = self._types[kind], self._defaults.of(setting)
        if "gates" in info and kind.holds(value):  # A default instance changes gates' defaults.
            info = info.copy()
            info["gates"] = [{**g, "default": getattr(value, g["name"])} for g in info["gates"]]
        return info

    # Defaults

    def _section_default(self, section: Section) -> DefaultInfo:
        if isinstance(section, Command):
            if self._defaults.is_default_command(section):
                return {"state": "value"}
            if self._defaults.needs_command(section.parent):
                return {"state": "required"}
            return {"state": "none"}
        value = self._defaults.of(section)
        if value is None:
            return {"state": "none"}
        if value is COMPUTED:
            return {"state": "computed"}
        return {"state": "value"}

    def _default(self, setting: Setting) -> DefaultInfo:
        value = self._defaults.of(setting)
        if value is NOTHING:
            return {"state": "required"}
        if value is COMPUTED:
            return {"state": "computed"}
        if value is None:
            return {"state": "none"} if setting.private else {"state": "none", "data": None}
        if setting.private:
            return {"state": "private"}
        return self._written_default(setting, value)

    def _written_default(self, setting: Setting, value: Any) -> DefaultInfo:
        """Write a default twice: as text for people, and as data for a file."""
        kind = self._kind_of(setting)
        has_objects = not kind.flat and bool(objects_in([setting]))
        text_style, data_style = self.text_style(has_objects), self.data_style()
        try:
            text = text_of(kind, value, text_style)
            whole = write_value(kind, value, data_style)
            data = write_patch(kind, value, value, data_style) if setting.merges else whole
        except Unwritable:
            if has_objects:
                return {"state": "computed"}
            data = NOTHING  # Only an object can have no text, so it is the data that failed.

        if self._home.is_revealed_by(text):
            return {"state": "computed"}
        if data_style.left_out or text_style.left_out or text_style.private_parts:
            return {"state": "private", "text": text}
        default: DefaultInfo = {"state": "value", "text": text}
        if data is not NOTHING and self.may_stand_for(kind, whole, value):
            default["data"] = data
            if whole != data:
                default["whole"] = whole
        return default

    # A subclass overrides these three methods if its defaults are not for a config file.

    def text_style(self, has_objects: bool) -> Style:
        return Style(self._home.shorten, nulls=False, masks=True, built={} if has_objects else None)

    def data_style(self) -> Style:
        return Style(lambda path: self._home.with_tilde(path) or loadable_path(path), built={})

    def may_stand_for(self, kind: Kind, data: Any, value: Any) -> bool:
        """Say whether the data that was written for a default may be given out in its place."""
        return True

    # Names that belong to no setting

    def optional_files(self) -> list[str]:
        return [self._home.shorten(path) for path in self.program.options.optional_files]

    def _builtin_flags(self) -> list[BuiltinFlagInfo]:
        bindings = {flag: b for flag, b in self.program.flags.bindings.items() if not b.field}
        found: list[BuiltinFlagInfo] = []
        for role in _BUILTIN_ROLES:
            flags = [flag for flag, binding in bindings.items() if binding.role == role]
            if flags:
                found.append({"role": role, "flags": sorted(flags, key=len)})
        return found


class BriefDescriber(Describer):
    """Describes only what `-h` shows: no keys, rules or objects, and no data of defaults."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._written: dict[tuple[Kind, int], DefaultInfo] = {}  # Many settings share a default.

    def _all_objects(self) -> dict[str, ObjectInfo]:
        return {}

    def setting(self, setting: Setting) -> SettingInfo:
        info = self._outline(setting)
        if info["default"]["state"] == "required" or not info["flags"] or setting.has_file:
            self._add_details(info, setting)  # These few need more words.
            return info
        info["hidden"] = setting.hidden
        if setting.deprecated:
            info["deprecated"] = setting.deprecated
        return info

    def _written_default(self, setting: Setting, value: Any) -> DefaultInfo:
        # Equal values may be written differently, as 1.0 and 1.00 are, so this goes by identity.
        key = (setting.kind, id(value))
        if key not in self._written:
            self._written[key] = self._text_of_default(setting, value)
        return self._written[key]

    def _text_of_default(self, setting: Setting, value: Any) -> DefaultInfo:
        if not setting.kind.flat and objects_in([setting]):
            return super()._written_default(setting, value)
        # The style masks each private part, as it does for `--help`.
        text = text_of(setting.kind, value, self.text_style(has_objects=False))
        if self._home.is_revealed_by(text):
            return {"state": "computed"}
        return {"state": "value", "text": text}


def _add_flags(info: SettingInfo, setting: Setting) -> None:
    if setting.flag and setting.has_one_flag:
        info["flags"] = [setting.flag]
        return
    shown = setting.shown_flags
    info["flags"] = sorted(shown, key=len)  # The short flag comes first.
    others = [flag for flag in setting.usable_flags if flag not in shown]
    if others:
        info["other_flags"] = others
    if setting.negation:
        info["negation"] = setting.negation
    if setting.off_flags:
        info["off_flags"] = list(setting.off_flags)
    if setting.counts:
        info["counts"] = True


def _add_common(info: FieldInfo, field: Field) -> None:
    """Add what both a setting and a section may have."""
    if field.key and field.parent.naming.reads_keys:
        info["key"] = field.key
    if field.hidden:
        info["hidden"] = True
    if field.options.immutable:
        info["immutable"] = True
    if field.deprecated:
        info["deprecated"] = field.deprecated
    if field.attribute.converter:
        info["code"] = ["converter"]
    if field.attribute.has_validator:
        info.setdefault("code", []).append("validator")
    if field.options.exclusive:
        info["exclusive"] = field.options.exclusive
        info["rivals"] = [rival.path for rival in field.rivals() if not rival.hidden]
