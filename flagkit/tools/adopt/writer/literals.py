"""Writes a default, which a description holds as a file would, as a value of its type."""

from __future__ import annotations

import datetime
import json
import math
import re
from typing import Any

from flagkit.base.location import WORKING_DIRECTORY
from flagkit.describe.info import FieldInfo, GroupInfo, ProgramInfo, SettingInfo
from flagkit.describe.type_info import TypeInfo, choice_values, identity_of
from flagkit.formats.quoting import Quoted
from flagkit.kinds import data_as_text
from flagkit.tools.adopt.writer.hints import Hints, container_of, is_enum, is_own_type
from flagkit.tools.adopt.writer.layout import NONE, Code, brackets, call, text, tuple_of
from flagkit.tools.adopt.writer.module import Scope
from flagkit.tools.adopt.writer.names import argument_for, own_name, sections_of
from flagkit.tools.adopt.writer.patches import object_for, whole_default
from flagkit.tools.adopt.writer.plain import plain, table
from flagkit.tools.adopt.writer.singles import kind_of, module_of
from flagkit.tools.walking import types_within

# Linters know that these never change, and so allow a call to one as a default.
_KNOWN_AS_IMMUTABLE = {"Decimal", "Path", "Pattern", "date", "datetime", "time", "timedelta"}
_READ_BY_PARSE = {"HostPort", "IntOrPercent", "Quantity", "Selector"}


class Unwritable(Exception):
    """The data is no value of the type that is written for it."""


class Literals:
    """Writes the default of one field.

    Attributes:
        needs_factory: The value can change, or a linter cannot tell that it cannot.
        is_opaque: In a factory, flagkit could not tell that it is the same on every machine.
    """

    def __init__(self, hints: Hints, name: str, scope: Scope) -> None:
        self._hints = hints
        self._name = name
        self._scope = scope
        self.needs_factory = False
        self.is_opaque = False

    def of(self, info: TypeInfo, data: Any) -> Code:
        form = info["form"]
        if data is None:
            return NONE
        if form == "single":
            return self._single(info, data)
        if form == "union":
            return self._single(_member_holding(info, data), data)
        if form == "tuple":
            pairs = zip(info["items"], data, strict=True)
            return tuple_of([self.of(item, part) for item, part in pairs])
        if form == "list":
            return self._list(info, data)

        self.needs_factory = True
        if form == "map":
            key, item = info["items"]
            return table((self.of(key, word), self.of(item, part)) for word, part in data.items())
        if form in ("object", "tagged"):
            return self._object(object_for(info, data), data)
        if form == "gates":
            return self._gates(info, data)
        return plain(data, self._scope)

    def _use(self, source: str, name: str) -> str:
        written = self._scope.use(source, name)
        if "." in written:
            self.is_opaque = True
        return written

    # Values with parts

    def _list(self, info: TypeInfo, data: list[Any]) -> Code:
        if identity_of(info) == "Conditions":
            if data:
                raise Unwritable
            return call(self._use("flagkit", "Conditions"))
        items = [self.of(info["items"][0], part) for part in data]
        container = container_of(info)
        if container == "tuple":
            return tuple_of(items)
        self.needs_factory = True
        if container == "list":
            return brackets("[", items, "]")
        if not items:
            return call(self._use("builtins", container))
        written = brackets("{", items, "}")
        return written if container == "set" else call(self._use("builtins", container), written)

    def _object(self, label: str | None, data: dict[str, Any]) -> Code:
        if label is None:
            raise Unwritable
        group = self._scope.module.info["objects"][label]
        return self._instance(self._hints.object_class(label), group, "", data)

    def _instance(self, cls: str, group: GroupInfo, path: str, data: dict[str, Any]) -> Code:
        """Return a call of the class, with the fields that differ from their defaults."""
        module = self._scope.module
        attributes = module.attributes_of(group).by_path
        arguments = {}
        for setting in group["settings"]:
            key, default = _key_of(setting, path), setting["default"]
            if key not in data:
                if default["state"] == "required":
                    raise Unwritable
            elif "data" not in default or not _is_default(module.info, setting, data[key]):
                arguments[attributes[setting["path"]]] = self.of(setting["type"], data[key])
        for section in sections_of(group):
            key, attribute = _key_of(section, path), attributes[section["path"]]
            if data.get(key) is not None:
                inner = module.section_classes[id(section)]
                arguments[attribute] = self._instance(inner, section, section["path"], data[key])
            elif key in data and section["default"]["state"] != "none":
                arguments[attribute] = NONE
        return call(cls, keywords={argument_for(name): code for name, code in arguments.items()})

    def _gates(self, info: TypeInfo, data: dict[str, bool]) -> Code:
        changed = {}
        for gate in info["gates"]:
            if data.get(gate["name"], gate["default"]) != gate["default"]:
                changed[gate["name"]] = Code(str(data[gate["name"]]))
        return call(self._hints.gates_class(info, self._name), keywords=changed)

    # Single values

    def _single(self, info: TypeInfo, data: Any) -> Code:
        identity = identity_of(info)
        word = str(data_as_text(data))
        if is_own_type(info) or identity == "str":
            return text(word)
        if identity == "choice":
            return self._choice(info, word)
        if identity == "Path":
            return call(self._use("pathlib", "Path"), text(word.removeprefix(WORKING_DIRECTORY)))
        if identity == "float" and isinstance(data, int):
            return plain(data, self._scope)  # A whole number stays one, as in `ratio: float = 1`.

        value = _parsed(identity, word)
        if isinstance(value, int):
            return plain(value, self._scope)
        if isinstance(value, float):
            return self._float(value)
        if isinstance(value, bytes):
            return Code("b" + _bytes_in_quotes(value))
        if identity not in _KNOWN_AS_IMMUTABLE:
            self.needs_factory = True
        if isinstance(value, re.Pattern):
            return call(self._use("re", "compile"), text(word))
        return self._constructed(identity, value, word)

    def _float(self, value: float) -> Code:
        # Linters allow `float("inf")` as a default, but not `builtins.float("inf")`.
        if math.isinf(value) and self._use("builtins", "float") != "float":
            self.needs_factory = True
        return plain(value, self._scope)

    def _choice(self, info: TypeInfo, word: str) -> Code:
        if word not in info["choices"]:
            raise Unwritable
        if is_enum(info):
            member, _ = info["members"][word]
            return Code(f"{self._hints.enum_class(info, self._name)}.{member}")
        return plain(choice_values(info)[info["choices"].index(word)], self._scope)

    def _constructed(self, identity: str, value: object, word: str) -> Code:
        cls = self._use(module_of(identity), identity)
        if isinstance(value, datetime.timedelta):
            parts = _duration_parts(value)
            return call(cls, keywords=parts) if parts else call(cls, Code("0"))
        if isinstance(value, (datetime.date, datetime.time)):
            if getattr(value, "tzinfo", None) is None:
                # Python's own repr has the arguments, without the zeros at their end.
                return call(cls, *map(Code, re.findall(r"\d+", repr(value))))
            self.needs_factory = self.is_opaque = True
            # Python 3.10 cannot read a Z as the zone.
            return call(f"{cls}.fromisoformat", text(value.isoformat()))
        if identity == "Decimal" and re.fullmatch(r"0|-?[1-9][0-9]*", word):
            return call(cls, Code(word))
        return call(f"{cls}.parse" if identity in _READ_BY_PARSE else cls, text(word))


def _key_of(field: FieldInfo, path: str) -> str:
    return field.get("key", own_name(field, path))


def _is_default(program: ProgramInfo, setting: SettingInfo, data: Any) -> bool:
    """Quotes tell two members of a union apart, and `==` does not see them. Nor does `repr`."""
    has_union = any(part["form"] == "union" for part in types_within(setting["type"]))
    return not has_union and repr(whole_default(program, setting)) == repr(data)


def _parsed(identity: str, word: str) -> object:
    try:
        return kind_of(identity).parse(word)
    except ValueError:
        raise Unwritable from None


def _member_holding(union: TypeInfo, data: Any) -> TypeInfo:
    """Return the first member of a union that writes this data. Text in quotes is a `str`."""
    members = union["items"]
    if isinstance(data, Quoted):
        members = sorted(members, key=lambda member: identity_of(member) != "str")
    for member in members:
        if _holds(member, data):
            return member
    raise Unwritable


def _holds(info: TypeInfo, data: Any) -> bool:
    identity = identity_of(info)
    if identity == "choice":
        return any(_is_same(value, data) for value in choice_values(info))
    if identity in ("str", "Path") or is_own_type(info):
        return isinstance(data, str)
    if identity == "float" and data in ("inf", "-inf"):
        return True
    try:
        return _is_same(kind_of(identity).format(_parsed(identity, data_as_text(data))), data)
    except Unwritable:
        return False


def _is_same(written: Any, data: Any) -> bool:
    """True is equal to 1, and so is 1.0, but each belongs to another member of a union."""
    return json.dumps(written) == json.dumps(data)


def _duration_parts(value: datetime.timedelta) -> dict[str, Code]:
    """Return the argument of `timedelta` in the largest unit that gives a whole number."""
    if not value:
        return {}
    for unit in ("days", "hours", "minutes", "seconds", "milliseconds"):
        number, rest = divmod(value, datetime.timedelta(**{unit: 1}))
        if not rest:
            return {unit: Code(str(number))}
    return {"microseconds": Code(str(value // datetime.timedelta(microseconds=1)))}


def _bytes_in_quotes(value: bytes) -> str:
    escaped = value.decode("latin-1").encode("unicode_escape").decode()
    quote = "'" if escaped.count('"') > escaped.count("'") else '"'
    return quote + escaped.replace(quote, "\\" + quote) + quote
