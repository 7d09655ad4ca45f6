"""Writes a type as an annotation, and defines the enums, aliases and gates that it needs."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

import attrs

from flagkit.describe.type_info import TypeInfo, choice_values, identity_of
from flagkit.render.plain_text import columns_of
from flagkit.tools.adopt.writer import layout
from flagkit.tools.adopt.writer.layout import NONE, Code, call, subscript, union
from flagkit.tools.adopt.writer.module import Module, Scope
from flagkit.tools.adopt.writer.names import class_name_for, is_identifier
from flagkit.tools.adopt.writer.plain import plain
from flagkit.tools.adopt.writer.singles import SINGLES, module_of
from flagkit.tools.adopt.writer.text import INDENT

_LONGEST_LITERAL = 48  # A longer one is easier to read under a name of its own.

# `Flag` has no option for these constraints. flagkit reads them from `annotated_types`.
_ANNOTATED_TYPES = {"above": "Gt", "below": "Lt", "multiple_of": "MultipleOf"}
# The keyword of `Rule` for each further key that a rule has in a CRD.
_RULE_KEYWORDS = {
    "messageExpression": "message_expression",
    "reason": "reason",
    "fieldPath": "field_path",
    "optionalOldSelf": "optional_old_self",
}


@attrs.define
class Hint:
    """An annotation in parts, so that a field can add options to its `Flag`."""

    bare: Code
    options: dict[str, Code] = attrs.Factory(dict)
    extras: list[Code] = attrs.Factory(list)

    def code(self, scope: Scope) -> Code:
        extras = list(self.extras)
        if self.options:
            extras.append(call(scope.use("flagkit", "Flag"), keywords=self.options))
        if not extras:
            return self.bare
        return subscript(scope.use("typing", "Annotated"), self.bare, *extras)


def is_own_type(info: TypeInfo) -> bool:
    """Say whether only the old program's code can read this single value. It becomes text."""
    return info["form"] == "single" and identity_of(info) not in ("choice", *SINGLES)


def container_of(info: TypeInfo) -> str:
    """Return the class that holds a list's items. A reader may say which the old program had."""
    return info.get("container", "set" if info.get("unique") else "list")


def is_enum(info: TypeInfo) -> bool:
    """Say whether the choices are written as an enum. Otherwise they are a `Literal`."""
    members = info.get("members", {})
    names = [name for name, _ in members.values()]
    names += [word for word, (_, number) in members.items() if number is not None]
    are_usable = all(is_identifier(n) and not n.startswith("_") and n != "mro" for n in names)
    return len(members) == len(info["choices"]) and are_usable


class Hints:
    """Writes annotations. `object_class` gives the name of an object's class, by its label."""

    def __init__(self, module: Module, object_class: Callable[[str], str]) -> None:
        self.module = module
        self.object_class = object_class
        self._defined: dict[str, str] = {}  # The name of each definition, by what it holds.

    def of(self, info: TypeInfo, name: str, scope: Scope) -> Hint:
        """`name` is that of the field. A definition that the type needs is named after it."""
        hint = Hint(self._bare(info, name, scope))
        if info.get("optional"):
            hint.bare = union(hint.bare, NONE)
        if not is_own_type(info):
            _add_options(hint, info, scope)
        return hint

    def _bare(self, info: TypeInfo, name: str, scope: Scope) -> Code:
        if identity_of(info) == "Conditions":
            return Code(scope.use("flagkit", "Conditions"))
        form = info["form"]
        items = [self.of(item, name, scope).code(scope) for item in info.get("items", [])]
        if form == "single":
            return self._single(info, name, scope)
        if form == "list":
            container = container_of(info)
            if container == "tuple":
                items.append(Code("..."))
            return subscript(scope.use("builtins", container), *items)
        if form == "tuple":
            return subscript(scope.use("builtins", "tuple"), *items)
        if form == "map":
            return subscript(scope.use("builtins", "dict"), *items)
        if form == "object":
            return Code(self.object_class(info["object"]))
        if form == "gates":
            return Code(self.gates_class(info, name))
        if form == "any":
            return Code(scope.use("typing", "Any"))
        return union(*items)

    def _single(self, info: TypeInfo, name: str, scope: Scope) -> Code:
        identity = "str" if is_own_type(info) else identity_of(info)
        if identity == "choice":
            if is_enum(info):
                return Code(self.enum_class(info, name))
            return self._literal(info, name, scope)
        cls = scope.use(module_of(identity), identity)
        if identity == "Pattern":
            return subscript(cls, Code(scope.use("builtins", "str")))
        return Code(cls)

    def _literal(self, info: TypeInfo, name: str, scope: Scope) -> Code:
        values = choice_values(info)
        choices = [plain(value, scope) for value in values]
        has_float = any(isinstance(value, float) for value in values)
        if not has_float and sum(columns_of(c.flat) + 2 for c in choices) <= _LONGEST_LITERAL:
            return subscript(scope.use("typing", "Literal"), *choices)

        def lines(alias: str) -> list[str]:
            literal = subscript(self.module.use("typing", "Literal"), *choices)
            if not has_float:
                return literal.lines("", f"{alias} = ")
            # Type checkers allow no float in a Literal, so they are shown a plain float.
            return [
                f"if {self.module.use('typing', 'TYPE_CHECKING')}:",
                f"{INDENT}{alias} = float",
                "else:",
                *literal.lines(INDENT, f"{alias} = "),
            ]

        return Code(self._define(["literal", values], name, "Choice", lines))

    def enum_class(self, info: TypeInfo, name: str) -> str:
        members = info["members"]

        def lines(cls: str) -> list[str]:
            body = []
            for word, (member, number) in members.items():
                if number is not None and word != member:
                    body.append(f"{INDENT}{word} = {member}")  # It is an alias.
                else:
                    value = plain(word if number is None else number, Scope(self.module))
                    body += layout.assignment(INDENT, f"{member} = ", value)
            return [f"class {cls}({self._enum_bases(members)}):", *body]

        return self._define(["enum", members], name, "Choice", lines)

    def _enum_bases(self, members: dict[str, list[Any]]) -> str:
        """The old members may have been numbers or text too, and the program may rely on that."""
        types = {str if number is None else type(number) for _, number in members.values()}
        shared = types.pop()
        hides_a_method = any(hasattr(shared, name) for name, _ in members.values())
        if types or hides_a_method:
            return self.module.use("enum", "Enum")
        if shared is int:
            return self.module.use("enum", "IntEnum")
        return f"{shared.__name__}, {self.module.use('enum', 'Enum')}"

    def gates_class(self, info: TypeInfo, name: str) -> str:
        def lines(cls: str) -> list[str]:
            body = []
            for gate in info["gates"]:
                options = {"default": Code(str(gate["default"]))}
                if gate["locked"]:
                    options["locked"] = Code("True")
                if gate["help"]:
                    options["help"] = layout.text(gate["help"])
                stage = layout.text(gate["stage"])
                value = call(self.module.use("flagkit", "Gate"), stage, keywords=options)
                body += value.lines(INDENT, f"{gate['name']} = ")
            base = self.module.use("flagkit", "FeatureGates")
            return [f"class {cls}({base}):", *(body or [f"{INDENT}pass"])]

        wish = "gates" if class_name_for(name) == "FeatureGates" else name
        return self._define(["gates", info["gates"]], wish, "Gates", lines)

    def _define(
        self, content: list[Any], name: str, suffix: str, lines: Callable[[str], list[str]]
    ) -> str:
        """Define something once, however many fields use it, and return its name."""
        key = json.dumps(content)
        if key not in self._defined:
            wish = class_name_for(name)
            self._defined[key] = self.module.new_name(wish, wish + suffix)
            self.module.define(lines(self._defined[key]))
        return self._defined[key]


def rule_call(rule: Mapping[str, Any], scope: Scope) -> Code:
    arguments = [plain(rule[key], scope) for key in ("rule", "message") if key in rule]
    options = {name: plain(rule[key], scope) for key, name in _RULE_KEYWORDS.items() if key in rule}
    return call(scope.use("flagkit", "Rule"), *arguments, keywords=options)


def _add_options(hint: Hint, info: TypeInfo, scope: Scope) -> None:
    """Add what the type says besides its class: its constraints, and how its text is read."""
    for name, limit in info.get("constraints", {}).items():
        if name in _ANNOTATED_TYPES:
            function = scope.use("annotated_types", _ANNOTATED_TYPES[name])
            hint.extras.append(call(function, plain(limit, scope)))
        else:
            hint.options[name] = plain(limit, scope)
    hint.extras += [rule_call(rule, scope) for rule in info.get("rules", [])]
    if keys := info.get("list_key"):
        words = [layout.text(key) for key in keys]
        hint.options["list_key"] = words[0] if len(words) == 1 else layout.tuple_of(words)
    if "unit" in info:
        hint.options["unit"] = layout.text(info["unit"])
    if info.get("atomic"):
        hint.options["atomic"] = Code("True")
    if info.get("exists"):
        hint.options["exists"] = Code("True")
    if info.get("unsplit"):
        hint.options["split"] = Code("False")
    separator = info.get("separator")
    if separator:
        hint.options["separator"] = plain(separator, scope)
    if info.get("can_be_empty") and identity_of(info) == "Secret":
        hint.options["allow_empty"] = Code("True")
