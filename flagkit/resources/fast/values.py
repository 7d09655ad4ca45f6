"""Writes the lines that read one value.

The lines replace the data in a variable with its value, and add the data's size to `size`. They
have a branch for each usual form of the data. Any other form, and any kind that is not known here,
goes to `Attempt.ask`. So a new kind is read rightly without a change to this file.
"""

from __future__ import annotations

import contextlib
import math
from typing import Any

from flagkit.base.location import Dialect
from flagkit.formats import QUOTED, Node
from flagkit.formats.go import INT64, parse_bool, parse_float, parse_int
from flagkit.kinds import Kind
from flagkit.kinds.constraints import CONSTRAINTS
from flagkit.kinds.containers import List
from flagkit.kinds.freeform import Free
from flagkit.kinds.keyed import KeyedList
from flagkit.kinds.maps import Map
from flagkit.kinds.scalars import OneOf, Scalar, Text
from flagkit.kinds.unions import Union
from flagkit.load.objects import Object
from flagkit.load.tagged import Tagged
from flagkit.resources.fast.attempt import ROOM, VALUE_SIZE, Attempt, GiveUp
from flagkit.resources.fast.code import Branch, Code, Lines, first_of, give_up_if, indented

# One function reads lists and maps this deep inside each other. Python limits nested loops.
MAX_LEVEL = 8


class ValueLines:
    """In the methods, `name` is the variable, and `level` is its depth below the function's data.

    A subclass in `objects.py` adds objects.
    """

    def __init__(self, dialect: Dialect, path: str) -> None:
        self.code = Code()
        self.dialect = dialect
        self.path = path
        self.is_strict = not dialect.ignores_unknown_keys

    def function_for(self, kind: Object) -> str | None:
        """Return the name of the function that reads the object's table, if it can have one."""
        raise NotImplementedError

    def value(self, kind: Kind, name: str, level: int) -> Lines:
        branches = self.branches(kind, name, level)
        if kind.optional:
            branches.append(Branch(f"{name} is None"))
        return first_of(branches, self.otherwise(kind, name, level))

    def otherwise(self, kind: Kind, name: str, level: int) -> Lines:
        method = "free_form" if type(kind) is Free else "ask"
        return [f"{name} = attempt.{method}({self.code.name_for(kind)}, {name}, depth + {level})"]

    def branches(self, kind: Kind, name: str, level: int) -> list[Branch]:
        """Classes are compared exactly, since a subclass of a kind may have rules of its own."""
        if type(kind) is OneOf:
            return self._choices(kind, kind, name)
        branches = []
        if isinstance(kind, Scalar):
            branches = self._single(kind, name)
        elif type(kind) is Union:
            branches = self._union(kind, name, level)
        elif (type(kind) is List or type(kind) is KeyedList) and level <= MAX_LEVEL:
            branches = self._list(kind, name, level)
        elif type(kind) is Map and level <= MAX_LEVEL:
            branches = self._map(kind, name, level)
        elif type(kind) is Object:
            branches = self._object(kind, f"type({name}) is dict", name, level)
        elif type(kind) is Tagged:
            branches = self._tagged(kind, name, level)
        checks = self._constraints(kind, name)
        return [Branch(branch.test, branch.body + checks) for branch in branches]

    def _constraints(self, kind: Kind, name: str) -> Lines:
        if kind.constraints and type(kind).own_fault is not Kind.own_fault:
            return give_up_if(f"{self.code.name_for(kind.own_fault)}({name})")
        lines = []
        for constraint, limit in kind.constraints.items():
            allows = self.code.name_for(CONSTRAINTS[constraint].allows)
            lines += give_up_if(f"not {allows}({name}, {self.code.name_for(limit)})")
        return lines

    # Single values

    def _single(self, kind: Scalar, name: str) -> list[Branch]:
        is_text = f"type({name}) is str"
        is_int = f"type({name}) is int and {INT64.start} <= {name} < {INT64.stop}"
        count_text = f"size += len({name})"
        if _is_plain_text(kind):
            return [Branch(is_text, [count_text])]
        cls = type(kind)
        if cls.convert is not Scalar.convert or cls.convert_text is not Scalar.convert_text:
            return []

        # JSON has these types itself, so their values need not go through text.
        if kind.parse is parse_bool:
            return [Branch(f"type({name}) is bool")]
        if kind.parse is parse_int:
            return [Branch(is_int)]
        if kind.parse is parse_float:
            is_float = f"type({name}) is float and {self.code.name_for(math.isfinite)}({name})"
            return [Branch(is_float), Branch(is_int, [f"{name} = float({name})"])]

        parse = self.code.name_for(kind.parse)
        from_text = [count_text, f"{name} = {parse}({name}.strip())"]
        if not self.is_strict:
            return [Branch(is_text, from_text), Branch(is_int, [f"{name} = {parse}(str({name}))"])]
        refusal = self.code.name_for(
            lambda text: self.dialect.refusal_of_single(kind, Node(text, QUOTED))
        )
        return [Branch(is_text, give_up_if(f"{refusal}({name})") + from_text)]

    def _choices(self, kind: Kind, choices: OneOf, name: str) -> list[Branch]:
        """The kind reads each of the words now, so that a read only has to look them up."""
        values: dict[str, Any] = {}
        for word in choices.words:
            with contextlib.suppress(GiveUp):
                values[word] = Attempt(self.dialect, self.path).ask(kind, word, 0)
        table = self.code.name_for(values)
        body = [f"size += len({name})", f"{name} = {table}[{name}]"]
        branches = [Branch(f"type({name}) is str and {name} in {table}", body)]

        numbers: dict[int, Any] = {}
        for number in choices.schema["enum"]:
            if type(number) is int:
                with contextlib.suppress(GiveUp):
                    numbers[number] = Attempt(self.dialect, self.path).ask(kind, number, 0)
        if numbers:
            table = self.code.name_for(numbers)
            test = f"type({name}) is int and {name} in {table}"
            branches.append(Branch(test, [f"{name} = {table}[{name}]"]))
        return branches

    def _union(self, kind: Union, name: str, level: int) -> list[Branch]:
        """Text goes to the `str` member, if there is one. All else goes to the first that fits."""
        branches = []
        if kind.text_member:
            branches += self.branches(kind.text_member, name, level)
        first = kind.members[0]
        if isinstance(first, OneOf) and not kind.text_member:
            branches += self._choices(kind, first, name)
        elif first.identity in ("int", "float"):
            branches += self.branches(first, name, level)
        return branches

    # Values with parts

    def _list(self, kind: List, name: str, level: int) -> list[Branch]:
        if kind.fixed or self.dialect.refuses_repeats(kind):
            return []
        item, items = f"item_{level}", f"items_{level}"
        each = [*self.value(kind.items[0], item, level + 1), f"{items}.append({item})"]
        made = items if kind.make is list else f"{self.code.name_for(kind.make)}({items})"
        body = [
            *_count_parts(name),
            f"{items} = []",
            f"for {item} in {name}:",
            *indented(each),
            f"{name} = {made}",
        ]
        if isinstance(kind, KeyedList):
            body += give_up_if(f"{self.code.name_for(kind.first_repeat)}({items})")
        return [Branch(f"type({name}) is list", body)]

    def _map(self, kind: Map, name: str, level: int) -> list[Branch]:
        if not _is_plain_text(kind.key):
            return []
        key, item, entries = f"key_{level}", f"item_{level}", f"entries_{level}"
        each = give_up_if(f"type({key}) is not str")
        each.append(f"size += len({key})")
        if not kind.holds_null:
            each += [f"if {item} is None:", "    continue"]
        each += self._constraints(kind.key, key)
        each += [*self.value(kind.item, item, level + 1), f"{entries}[{key}] = {item}"]
        body = [
            *_count_parts(name),
            f"{entries} = {{}}",
            f"for {key}, {item} in {name}.items():",
            *indented(each),
            f"{name} = {entries}",
        ]
        return [Branch(f"type({name}) is dict", body)]

    def _object(self, kind: Object, test: str, name: str, level: int) -> list[Branch]:
        function = self.function_for(kind)
        if function is None:
            return []
        return [Branch(test, [f"{name} = {function}({name}, depth + {level}, attempt)"])]

    def _tagged(self, kind: Tagged, name: str, level: int) -> list[Branch]:
        tag = f"{name}.get({self.code.name_for(kind.key)})"
        branches = []
        for member in kind.members:
            _, choices = kind.tag_of(member)
            test = f"type({name}) is dict and {tag} in {self.code.name_for(choices.words)}"
            branches += self._object(member, test, name, level)
        return branches


def _is_plain_text(kind: Kind) -> bool:
    return type(kind) is Text and kind.parse is str


def _count_parts(name: str) -> Lines:
    """The size is checked before the loop, since lists that share their items can be vast."""
    return [f"size += {VALUE_SIZE} * len({name})", *give_up_if(f"size > {ROOM}")]
