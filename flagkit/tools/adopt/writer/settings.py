"""Writes one setting as a field: its annotation, its default and its comments."""

from __future__ import annotations

import attrs

from flagkit.base import is_secret_name
from flagkit.describe.info import SettingInfo
from flagkit.describe.type_info import TypeInfo, identity_of
from flagkit.tools.adopt.writer import layout
from flagkit.tools.adopt.writer.claims import variables_of
from flagkit.tools.adopt.writer.hints import Hint, Hints, is_own_type
from flagkit.tools.adopt.writer.layout import NONE, Code, call
from flagkit.tools.adopt.writer.literals import Literals, Unwritable
from flagkit.tools.adopt.writer.module import Scope
from flagkit.tools.adopt.writer.notes import comments, differences_of
from flagkit.tools.adopt.writer.patches import whole_default
from flagkit.tools.adopt.writer.plain import plain
from flagkit.tools.adopt.writer.spellings import Options, Place, setting_options
from flagkit.tools.adopt.writer.text import INDENT, docstring
from flagkit.tools.walking import types_within

_WITHHELD = {
    "private": "The old default is private, so it is not written here.",
    "computed": "The old default may differ between machines, so it is not written here.",
    "value": "The old default cannot be written as a value of this type.",
}
_EMPTY = {"[]": "list", "{}": "dict"}


@attrs.define
class Field:
    """One attribute of a class. Its default is None if it is required."""

    attribute: str
    hint: Hint
    default: Code | None = None
    help: str = ""
    notes: list[str] = attrs.Factory(list)

    def add_options(self, options: Options, scope: Scope) -> None:
        for name, value in options.items():
            if isinstance(value, tuple):
                self.hint.options[name] = layout.tuple_of([layout.text(item) for item in value])
            else:
                self.hint.options[name] = plain(value, scope)

    def default_to_none(self) -> None:
        self.hint.bare = layout.union(self.hint.bare, NONE)
        self.default = NONE

    def lines(self, scope: Scope) -> list[str]:
        lines = comments(self.notes, INDENT)
        lines += layout.declaration(self.attribute, self.hint.code(scope), self.default)
        return lines + docstring(self.help) if self.help.strip() else lines


def factory(maker: Code, scope: Scope) -> Code:
    return call(scope.use("attrs", "Factory"), maker)


def setting_field(
    setting: SettingInfo, attribute: str, place: Place, hints: Hints, scope: Scope
) -> Field:
    notes = differences_of(setting)
    if setting.get("has_file") and not place.claims.has_room_for_file(setting):
        notes.append("It is private text, since a Secret would take a variable that ends in _FILE.")
        setting = _as_private_text(setting)
    info = setting["type"]
    hint = hints.of(info, attribute, scope)
    field = Field(attribute, Hint(hint.bare, extras=hint.extras), help=setting["help"], notes=notes)
    for own in filter(is_own_type, types_within(info)):
        field.notes.append(f"It is text here. The old program's code read it as {own['name']}.")
    if setting.get("code") and not field.notes:
        field.notes.append(f"The old {' and '.join(setting['code'])} must be added by hand.")

    parts = types_within(info, place.info["objects"])
    has_secret = any(identity_of(part) == "Secret" for part in parts)
    names = setting_options(setting, attribute, place, has_secret, field.notes)
    field.add_options(names, scope)
    field.hint.options |= hint.options
    if setting.get("must_be_given"):
        field.hint.options["required"] = Code("True")
    field.add_options(_behaviour(setting, str(names.get("name", attribute)), place), scope)
    _add_default(field, setting, hints, scope)
    if field.default is None and not _has_source(names, place):
        field.notes.append("Nothing can set it, so it cannot be required.")
        field.default_to_none()
    return field


def _as_private_text(secret: SettingInfo) -> SettingInfo:
    setting = secret.copy()
    setting["variables"] = variables_of(secret)
    setting["has_file"] = False
    setting["type"] = secret["type"].copy()
    setting["type"]["identity"] = "str"
    return setting


def _has_source(names: Options, place: Place) -> bool:
    has_flag = names.get("flag") is not False or "short" in names or "off_flag" in names
    return (
        (place.flag_stem is not None and has_flag)
        or (place.variable_stem is not None and names.get("env") is not False)
        or (place.reads_keys and names.get("key") is not False)
    )


def _behaviour(setting: SettingInfo, name: str, place: Place) -> Options:
    info = setting["type"]
    given = {
        "count": setting.get("counts"),
        "merge": setting.get("merges") and info["form"] != "gates",  # Gates always merge.
        "verbatim": setting.get("verbatim"),
        "allow_empty": setting.get("allow_empty"),
    }
    options: Options = {option: True for option, is_on in given.items() if is_on}
    is_hidden_by_name = "resource" not in place.info and is_secret_name(name) and _is_text(info)
    is_private = setting.get("private", False)
    if identity_of(info) != "Secret" and is_private != is_hidden_by_name:
        options["private"] = is_private
    return options


def _is_text(info: TypeInfo) -> bool:
    """Say whether a name such as `password` makes a setting of this type private."""
    if info["form"] == "map":
        return _is_text(info["items"][1])
    if info["form"] == "any" or is_own_type(info):
        return True
    is_text = identity_of(info) in ("str", "bytes", "Secret")
    return is_text or any(map(_is_text, info.get("items", [])))


def _add_default(field: Field, setting: SettingInfo, hints: Hints, scope: Scope) -> None:
    state = setting["default"]["state"]
    if state == "required":
        return
    if state == "value":
        try:
            field.default = _default(field, setting, hints, scope)
            return
        except Unwritable:
            pass
    if state != "none" and not setting.get("differences"):
        field.notes.append(_WITHHELD[state])
    field.default_to_none()


def _confuses_mypy(info: TypeInfo) -> bool:
    """For `X | None`, mypy infers a factory's items from their values, and not from the hint."""
    if not info.get("optional") or info["form"] not in ("list", "tuple", "map"):
        return False
    plain_types = ("str", "int", "bool", "Path")
    return any(identity_of(i) not in plain_types or i.get("optional") for i in info["items"])


def _default(field: Field, setting: SettingInfo, hints: Hints, scope: Scope) -> Code:
    default, info = setting["default"], setting["type"]
    if "data" in default:
        data = whole_default(scope.module.info, setting)
    elif "text" in default and info["form"] == "single":
        data = default["text"]
    else:
        raise Unwritable
    literals = Literals(hints, field.attribute, scope)
    value = literals.of(info, data)
    if not literals.needs_factory:
        return value
    if value.flat in _EMPTY:
        maker = scope.use("builtins", _EMPTY[value.flat])
        return factory(Code(maker), scope)
    if value.flat.endswith("()") and value.flat[:-2].replace(".", "").isidentifier():
        return factory(Code(value.flat.removesuffix("()")), scope)
    if not (literals.is_opaque or _confuses_mypy(info)):
        return factory(layout.prefixed("lambda: ", value), scope)

    # A constant is as safe as a factory, since each load gets a copy of its lists and maps.
    name = scope.module.new_name(f"DEFAULT_{field.attribute.strip('_').upper()}")
    scope.module.define(layout.declaration(name, field.hint.bare, value, indent=""))
    return Code(name)
