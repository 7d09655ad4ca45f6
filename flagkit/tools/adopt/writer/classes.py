"""Writes the classes of the program, and of its sections, commands and objects.

Each class is written after those that it names.
"""

from __future__ import annotations

from flagkit.describe.info import FieldInfo, GroupInfo, SectionInfo
from flagkit.tools.adopt.writer import layout
from flagkit.tools.adopt.writer.hints import Hint, Hints
from flagkit.tools.adopt.writer.layout import NONE, Code, call, union
from flagkit.tools.adopt.writer.module import Module, Scope
from flagkit.tools.adopt.writer.names import class_name_for, commands_of, sections_of
from flagkit.tools.adopt.writer.notes import comments, differences_of
from flagkit.tools.adopt.writer.settings import Field, factory, setting_field
from flagkit.tools.adopt.writer.spellings import (
    Place,
    command_options,
    command_word,
    section_options,
)
from flagkit.tools.adopt.writer.text import INDENT, class_docstring
from flagkit.tools.walking import groups_within


class ClassWriter:
    """Adds classes to a module."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.hints = Hints(module, self.object_class)
        self._object_classes: dict[str, str] = {}  # By the object's label.
        self._unfinished: set[str] = set()
        self._needs_arguments: set[str] = set()  # These classes have a required field.

    def write_root(self, place: Place) -> str:
        """Write the program's class and all that it needs, and return its name."""
        info = self.module.info
        name = self.module.new_name("Settings", "ProgramSettings")
        self._write(name, info, info["help"], place, notes=[])
        return name

    def object_class(self, label: str) -> str:
        """Return the name of an object's class. The class is written when it is first asked for."""
        if label in self._unfinished:
            self.module.looks_ahead = True
        if label not in self._object_classes:
            described = self.module.info["objects"][label]
            wish = class_name_for(label)
            name = self._object_classes[label] = self.module.new_name(wish, f"{wish}Settings")
            for group, path in groups_within(described):
                if path:  # A default inside the object may name these before they are written.
                    self._section_class(group, path)
            self._unfinished.add(label)
            place = Place.of_object(self.module.info)
            self._write(name, described, described["help"], place, differences_of(described))
            self._unfinished.remove(label)
        return self._object_classes[label]

    def _section_class(self, section: GroupInfo, path: str, suffix: str = "Settings") -> str:
        """Return the name of the class of a section or a command."""
        classes = self.module.section_classes
        if id(section) not in classes:
            short, long = class_name_for(path.rpartition(".")[2]), class_name_for(path)
            classes[id(section)] = self.module.new_name(short, long, long + suffix)
        return classes[id(section)]

    def _write(
        self, name: str, group: GroupInfo, help: str, place: Place, notes: list[str]
    ) -> None:
        scope = Scope(self.module, self.module.attributes_of(group).all)
        fields = self._fields(group, place, scope)
        required = [field.default is None for field in fields]
        if any(required):
            self._needs_arguments.add(name)
        decorator = "@" + self.module.use("attrs", "frozen")
        if required != sorted(required, reverse=True):  # A required field follows a default.
            decorator += "(kw_only=True)"

        body = class_docstring(help) if help.strip() else []
        follows_one_line = False
        for field in fields:
            lines = field.lines(scope)
            is_one_line = len(lines) == 1
            if body and not (is_one_line and follows_one_line):
                body.append("")
            body += lines
            follows_one_line = is_one_line
        head = [*comments(notes), decorator, f"class {name}:"]
        self.module.define(head + (body or [f"{INDENT}pass"]))

    def _fields(self, group: GroupInfo, place: Place, scope: Scope) -> list[Field]:
        attributes = self.module.attributes_of(group)
        commands = {command_word(command, place): command for command in commands_of(group)}

        fields: list[tuple[FieldInfo, Field]] = []
        for setting in group["settings"]:
            attribute = attributes.by_path[setting["path"]]
            fields.append((setting, setting_field(setting, attribute, place, self.hints, scope)))
        for section in sections_of(group):
            attribute = attributes.by_path[section["path"]]
            fields.append((section, self._section_field(section, attribute, place, scope)))
        _add_exclusive_groups(fields)

        written = [field for _, field in fields]
        if commands:
            written.append(self._command_field(commands, attributes.command, place, scope))
        return written

    def _section_field(
        self, section: SectionInfo, attribute: str, place: Place, scope: Scope
    ) -> Field:
        options, inner_place = section_options(section, attribute, place)
        name = self._section_class(section, section["path"])
        self._write(name, section, section["help"], inner_place, notes=[])

        field = Field(attribute, Hint(Code(name)), notes=differences_of(section))
        field.add_options(options, scope)
        if section.get("optional"):
            field.hint.bare = union(field.hint.bare, NONE)
        if section["default"]["state"] == "none":
            field.default = NONE
        elif name not in self._needs_arguments:
            field.default = factory(Code(name), scope)
        return field

    def _command_field(
        self, commands: dict[str, SectionInfo], attribute: str, place: Place, scope: Scope
    ) -> Field:
        members = []
        default = None
        for word, command in commands.items():
            name = self._section_class(command, command["path"], suffix="Command")
            options, inner_place = command_options(command, word, name, place)
            self._write(name, command, command["help"], inner_place, differences_of(command))
            member = Field(attribute, Hint(Code(name)))
            member.add_options(options, scope)
            members.append(member.hint.code(scope))
            if command["default"]["state"] in ("value", "computed"):
                default = self._default_command(name, scope)

        if all(command["default"]["state"] == "none" for command in commands.values()):
            members.append(NONE)
            default = NONE
        return Field(attribute, Hint(union(*members), {"command": Code("True")}), default)

    def _default_command(self, name: str, scope: Scope) -> Code:
        if name not in self._needs_arguments:
            return factory(Code(name), scope)
        # flagkit fills in the required settings, which a type checker cannot know.
        anything = Code(scope.use("typing", "Any"))
        return factory(call(scope.use("typing", "cast"), anything, Code(name)), scope)


def _add_exclusive_groups(fields: list[tuple[FieldInfo, Field]]) -> None:
    groups: dict[str, list[Field]] = {}
    for described, field in fields:
        if "exclusive" not in described:
            continue
        if _can_be_exclusive(field):
            groups.setdefault(described["exclusive"], []).append(field)
        else:
            field.notes.append("To join its exclusive group, it must allow None.")
    for name, members in groups.items():
        if len(members) > 1:
            for member in members:
                member.hint.options["exclusive"] = layout.text(name)


def _can_be_exclusive(field: Field) -> bool:
    hint = field.hint.bare
    if isinstance(hint, layout.Union):
        return NONE in hint.members
    return field.default == Code("False") and hint.flat.endswith("bool")
