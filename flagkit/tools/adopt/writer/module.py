"""Collects the imports and the definitions of the module, and gives each a name of its own."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Collection

import flagkit
from flagkit.describe.info import GroupInfo, ProgramInfo
from flagkit.tools.adopt.writer.layout import Code, brackets
from flagkit.tools.adopt.writer.names import Attributes
from flagkit.tools.adopt.writer.singles import SINGLES
from flagkit.tools.adopt.writer.text import LINE_LENGTH
from flagkit.tools.walking import groups_within

# Python looks for an encoding in the first two lines, so they have nothing of the old program.
_FIRST_COMMENT = [
    "# Written by `flagkit adopt`, and now yours to edit. Please look over the defaults:",
    "# the old program may have computed some of them when it started.",
]
_RESOURCE_COMMENT = "# Written by `flagkit adopt` from a CRD, and now yours to edit."

# These may be imported or used, so no class of ours is named like one.
RESERVED = {"Annotated", "Any", "Literal", *SINGLES, *flagkit.__all__, *dir(builtins)}


class Module:
    """The module that is being written.

    Attributes:
        looks_ahead: A hint names a class that is defined further down, as a recursive one does.
        section_classes: The name of the class of each section, by the id of its description.
    """

    def __init__(self, info: ProgramInfo) -> None:
        self.info = info
        self.looks_ahead = False
        self.section_classes: dict[int, str] = {}
        self._definitions: list[list[str]] = []
        self._imported_names: dict[str, set[str]] = {}  # By their module.
        self._imported_modules: dict[str, str] = {}  # The name that each has here.
        self._attributes: dict[int, Attributes] = {}
        self._taken = set(RESERVED)
        self._last_number: dict[str, int] = {}
        self._all_attributes: set[str] = set()
        for outermost in [info, *info["objects"].values()]:
            for group, path in groups_within(outermost):
                attributes = self._attributes[id(group)] = Attributes(group, path)
                self._all_attributes |= attributes.all
        self._taken |= self._all_attributes

    def attributes_of(self, group: GroupInfo) -> Attributes:
        return self._attributes[id(group)]

    def new_name(self, *wishes: str) -> str:
        """Return the first of the names that is free, or else the last with a number."""
        free = [wish for wish in wishes if wish not in self._taken]
        name = free[0] if free else wishes[-1]
        while name in self._taken:
            number = self._last_number[wishes[-1]] = self._last_number.get(wishes[-1], 1) + 1
            name = f"{wishes[-1]}{number}"
        self._taken.add(name)
        return name

    def define(self, lines: list[str]) -> None:
        """Add a class, an alias or a constant, after all that were added before."""
        self._definitions.append(lines)

    def use(self, source: str, name: str, hidden: Collection[str] = ()) -> str:
        """Import a name from a module, and return how to write it where some names are hidden."""
        if source in ("attrs", "enum", "re") or name in hidden:
            return f"{self._use_module(source)}.{name}"
        if source != "builtins":
            self._imported_names.setdefault(source, set()).add(name)
        return name

    def _use_module(self, source: str) -> str:
        if source not in self._imported_modules:
            # The module `datetime` has a class of the same name, which may be imported too.
            alias = "dt" if source == "datetime" else source
            while alias in self._all_attributes:
                alias += "_"
            self._imported_modules[source] = alias
        return self._imported_modules[source]

    def source(self, last_statement: list[str]) -> str:
        """Return the whole module."""
        lines = [_RESOURCE_COMMENT] if "resource" in self.info else [*_FIRST_COMMENT]
        for block in self._import_blocks():
            lines += ["", *block]
        follows_class = False
        for definition in [*self._definitions, last_statement]:
            is_class = any(line.startswith("class ") for line in definition)
            lines += ["", ""] if is_class or follows_class else [""]
            lines += definition
            follows_class = is_class
        return "\n".join(lines) + "\n"

    def _import_blocks(self) -> list[list[str]]:
        """Return the imports as isort orders them: Python's own modules, and then the others."""
        statements = []
        for source, alias in sorted(self._imported_modules.items()):
            suffix = "" if alias == source else f" as {alias}"
            statements.append((source, [f"import {source}{suffix}"]))
        for source, names in sorted(self._imported_names.items()):
            statements.append((source, _from_import(source, names)))

        future = ["from __future__ import annotations"] if self.looks_ahead else []
        standard: list[str] = []
        others: list[str] = []
        for source, lines in statements:
            block = standard if source in sys.stdlib_module_names else others
            block += lines
        return [block for block in (future, standard, others) if block]


def _from_import(source: str, names: set[str]) -> list[str]:
    # isort puts constants first, then classes, and then functions.
    ordered = sorted(names, key=lambda name: (not name.isupper(), name[0].islower(), name.lower()))
    start = f"from {source} import "
    in_parentheses = brackets("(", map(Code, ordered), ")")
    one_line = start + ", ".join(ordered)
    return [one_line] if len(one_line) <= LINE_LENGTH else in_parentheses.broken("", start, "")


class Scope:
    """The body of one class, where an attribute such as `list` hides the type of that name."""

    def __init__(self, module: Module, hidden: Collection[str] = ()) -> None:
        self.module = module
        self._hidden = hidden

    def use(self, source: str, name: str) -> str:
        """Import a name from a module, and return how to write it here."""
        return self.module.use(source, name, self._hidden)
