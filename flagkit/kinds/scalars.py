"""The kinds whose value is one piece of text."""

from __future__ import annotations

import enum
import functools
import math
import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

from flagkit.base.location import FAILED, WORKING_DIRECTORY, Failed, Location
from flagkit.base.redaction import Secrets, hide_passwords, may_hold_password, passwords_in
from flagkit.base.text import listing, quote, reason_of, shorten
from flagkit.formats import RESPELLED, SECRET_FILE, YAML_BOOLEANS, Node
from flagkit.formats.numbers import NUMBER_PATTERN
from flagkit.formats.times import DURATION_PATTERN, format_duration, parse_duration
from flagkit.kinds import (
    Expand,
    Kind,
    Style,
    Unwritable,
    data_as_text,
    defines,
    refuses_template,
    warn_of_shell_variable,
)

if TYPE_CHECKING:
    from flagkit.describe.type_info import TypeInfo
    from flagkit.kinds.constraints import Aspect

# Helm reads `on` or `no` in a values file as a boolean, and renders it as true or false.
_HELM_BOOLEANS = {
    rendered: [word for word, value in YAML_BOOLEANS.items() if value is meant and word != rendered]
    for rendered, meant in (("true", True), ("false", False))
}


class Scalar(Kind):
    """A single value: a name, a class, a parser and a formatter.

    `parse` raises ValueError for bad text. `format` gives text, a number or a bool, and `schema`
    is the JSON Schema of that.
    """

    measure: Literal["duration", "quantity", "percent"] | None = None

    def __init__(
        self,
        name: str,
        cls: type | tuple[type, ...],
        parse: Callable[[Any], Any],
        format: Callable[[Any], Any] = str,
        schema: dict[str, Any] | None = None,
        aspects: tuple[Aspect, ...] = (),
    ) -> None:
        self.name = name
        self.cls = cls
        self.identity = self.identity or (cls if isinstance(cls, type) else cls[0]).__name__
        self.parse = parse
        self.format = format
        self.schema = schema or {"type": "string"}
        self.aspects = aspects

    def holds(self, value: object) -> bool:
        return isinstance(value, self.cls)

    def convert(self, node: Node, location: Location) -> Any | Failed:
        text = node.value
        if not isinstance(text, str):
            return self.wrong_shape(node, location)
        if location.context.is_strict:
            from flagkit.resources.server import server_refusal

            if refusal := server_refusal(self, node):
                # Where the value is wrong in any form, that is the more useful thing to say.
                is_wrong = self.convert_text(text, node, location) is FAILED
                return FAILED if is_wrong else location.fail(refusal)
        if refuses_template(text, location):
            return FAILED
        if "$" in text and node.style is not SECRET_FILE:
            warn_of_shell_variable(text, location)
        return self.convert_text(text, node, location)

    def convert_text(self, text: str, node: Node, location: Location) -> Any | Failed:
        return self.call_parser(text.strip(), location)

    def call_parser(self, given: object, location: Location) -> Any | Failed:
        """Parse, and turn a refusal into a problem."""
        if location.private:
            location.context.report.secrets.add(str(given))
        try:
            value = self.parse(given)
        except Exception as error:  # A program's own parser may fail in any way on bad text.
            return location.fail(self._refusal(given, error, location))
        if location.private and not self.secret:
            location.context.report.secrets.add(str(value))  # A validator would show 0x10 as 16.
        return value

    def _refusal(self, given: object, error: Exception, location: Location) -> str:
        if location.private:
            return f"the value, which is not shown, is not a valid {self.name}"
        text = given if isinstance(given, str) else ""
        if may_hold_password(text):
            return f"the value is not a valid {self.name}; it may hold a password, so is not shown"
        reason = reason_of(error)
        is_quoted = not text or text in reason or quote(text) in reason
        # The parser may have taken a URL apart, and named its password alone.
        passwords = Secrets()
        for password in passwords_in(str(given)):
            passwords.add(password)
        reason = shorten(passwords.redact(hide_passwords(reason)[:1000]), 400)
        return reason if is_quoted else f"{quote(text)}: {reason}"

    def unconvert(self, value: Any, style: Style) -> Any:
        return self.format(value)

    def describe_form(self) -> TypeInfo:
        info: TypeInfo = {"form": "single", "name": self.name, "schema": self.schema}
        info["identity"] = self.identity
        if self.measure:
            info["measure"] = self.measure
        return info


class Float(Scalar):
    def unconvert(self, value: Any, style: Style) -> Any:
        number = float(value)
        if math.isfinite(number) or not style.must_load_back:
            return number
        if math.isnan(number) or style.for_server:
            raise Unwritable("it is not a finite number")
        return str(number)  # JSON has no infinite number, and "inf" is read from every format.


class Text(Scalar):
    """A `str`. It keeps its spaces, and a number in a file keeps its spelling."""

    can_be_empty = True
    is_text = True

    def convert_text(self, text: str, node: Node, location: Location) -> Any | Failed:
        if node.style is RESPELLED:
            return location.fail("TOML would change how this is spelled; put it in quotes")
        return self.call_parser(text, location)


class SecretText(Text):
    identity = "Secret"
    secret = True
    can_be_empty = False

    def convert_text(self, text: str, node: Node, location: Location) -> Any | Failed:
        if not text and not self.can_be_empty:
            return location.fail("the secret is empty; give it a value")
        may_be_reference = "$" in text and not (location.verbatim or node.style is SECRET_FILE)
        if may_be_reference and re.fullmatch(
            r"\$(\{\w+(:?[-?][^}]*)?\}|\([\w.-]+\))", text.strip()
        ):
            return location.fail(
                "the secret is a reference to a variable, and nothing expands that here; "
                "give the value itself, or the file that holds it"
            )
        return super().convert_text(text, node, location)

    def own_fault(self, value: Any) -> str | None:
        return super().own_fault(value.reveal())


class PathText(Scalar):
    identity = "Path"
    is_path = True

    def convert_text(self, text: str, node: Node, location: Location) -> Any | Failed:
        path = text if location.verbatim else text.strip()
        if not path:
            return location.fail("the path is empty; write . for the current folder")
        # In double quotes, "C:\tools\node" has a tab and a newline in it.
        if not location.verbatim and any(c < " " for c in text.rstrip("\r\n")):
            advice = "; if that came of a backslash, put the path in single quotes, or write \\\\"
            return location.fail(
                f"{location.show(text)} holds a tab, a line break or another control character"
                + (advice if location.kind == "file" else "")
            )
        if "://" in path and not location.verbatim:  # A Path would make one slash of the two.
            return location.fail(f"{location.show(text)} is a URL, and not a path")
        return self.call_parser(location.locate(path), location)

    def fresh(self, default: Any, expand: Expand) -> Any:
        if self.holds(default) and str(default).startswith("~"):
            return self.parse(expand(str(default)))
        return super().fresh(default, expand)

    def paths_in(self, value: Any) -> Iterator[Any]:
        if self.must_exist and self.holds(value):
            yield value

    def unconvert(self, value: Any, style: Style) -> Any:
        return style.path(value)

    def describe_form(self) -> TypeInfo:
        info = super().describe_form()
        info["is_path"] = True
        if self.must_exist:
            info["exists"] = True
        return info


def loadable_path(path: object) -> str:
    """Return the text that gives this path from a file in any folder."""
    text = str(path)
    return text if os.path.isabs(text) else WORKING_DIRECTORY + text


class OneOf(Scalar):
    """An Enum or a Literal. `values` has each value by what a file holds for it.

    An enum's alias is a second spelling of one value. The first spelling is the one written.
    """

    identity = "choice"

    def __init__(self, values: list[tuple[Any, Any]]) -> None:
        self._written = [written for written, _ in values]
        self._values = [value for _, value in values]
        self.words = [str(w).lower() if isinstance(w, bool) else str(w) for w in self._written]
        folded = {word.lower() for word in self.words}
        rewritten = [word == "true" for word, own in _HELM_BOOLEANS.items() if folded & set(own)]
        schema = {"enum": self._written + rewritten}
        is_numeric = all(isinstance(value, (int, float)) for value in self._values)
        aspects: tuple[Aspect, ...] = ("order",) if is_numeric else ()
        super().__init__("|".join(self.words), object, self._parse, self._format, schema, aspects)

    @classmethod
    def of_enum(cls, members: Mapping[str, enum.Enum]) -> OneOf:
        """A member goes by its value if that is text, and otherwise by its name."""
        spellings = {m.value if isinstance(m.value, str) else n: m for n, m in members.items()}
        return cls(list(spellings.items()))

    @classmethod
    def of_literal(cls, values: tuple[Any, ...]) -> OneOf:
        def spelling(value: Any) -> Any:
            if isinstance(value, enum.Enum):
                return value.value if isinstance(value.value, str) else value.name
            return value

        return cls([(spelling(value), value) for value in values])

    def holds(self, value: object) -> bool:
        return value in self._values

    def has_exactly(self, value: object) -> bool:
        """Say whether the value is a choice, and is not only equal to one, as True is to 1."""
        return any(type(own) is type(value) and own == value for own in self._values)

    def convert_text(self, text: str, node: Node, location: Location) -> Any | Failed:
        return self.call_parser(text if text in self.words else text.strip(), location)

    def _parse(self, text: str) -> Any:
        if text in self.words:
            return self._values[self.words.index(text)]
        for meant in (text.lower(), *_HELM_BOOLEANS.get(text.lower(), ())):
            found = [at for at, word in enumerate(self.words) if word.lower() == meant]
            if found and all(self._values[at] is self._values[found[0]] for at in found):
                return self._values[found[0]]
        raise ValueError(f"{quote(text)} is not a choice; write {listing(self.words)}")

    def _format(self, value: Any) -> Any:
        return self._written[self._values.index(value)]

    def describe_form(self) -> TypeInfo:
        info = super().describe_form()
        info["choices"] = self.words
        members = {
            word: [value.name, value.value if type(value.value) in (int, float) else None]
            for word, value in zip(self.words, self._values, strict=True)
            if isinstance(value, enum.Enum)
        }
        if members:
            info["members"] = members
        return info


class Duration(Scalar):
    """A `timedelta`. `unit` is that of a plain number, which is otherwise refused."""

    measure = "duration"

    def __init__(self, cls: Any, unit: str | None = None) -> None:
        schema: dict[str, Any] = {"type": "string", "pattern": DURATION_PATTERN}
        if unit:
            schema = {
                "type": ["string", "number"],
                "pattern": f"{DURATION_PATTERN}|{NUMBER_PATTERN}",
            }
        parse = functools.partial(parse_duration, cls, unit=unit)
        super().__init__("duration", cls, parse, format_duration, schema, ("order",))
        self.unit = unit

    def describe_form(self) -> TypeInfo:
        info = super().describe_form()
        if self.unit:
            info["unit"] = self.unit
        return info


class OwnType(Scalar):
    """A type that the program's own code reads and writes. A dump checks that the two agree."""

    advice = "give its class a __str__ that parse() reads"
    is_text = True

    def unconvert(self, value: Any, style: Style) -> Any:
        data = self.format(value)
        if style.must_load_back and not self._reads_back(data, value):
            raise Unwritable(f"what is written for it would not load back; {self.advice}")
        return data

    def describe_form(self) -> TypeInfo:
        info = super().describe_form()
        info["own_parser"] = True
        return info

    def _reads_back(self, data: Any, value: Any) -> bool:
        try:
            again = self.parse(data if isinstance(data, (list, dict)) else data_as_text(data))
            if not defines(type(value), "__eq__"):
                return bool(self.format(again) == data)
            return bool(again == value)
        except Exception:
            return False
