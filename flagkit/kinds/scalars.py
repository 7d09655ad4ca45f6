"""The kinds whose value is one piece of text, and the checks for leftovers in such text."""

from __future__ import annotations

import enum
import functools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from flagkit.base.location import CONFIG, FAILED, Failed, Location
from flagkit.base.problems import Secrets
from flagkit.base.text import (
    hide_passwords,
    listing,
    may_hold_password,
    passwords_in,
    quote,
    reason_of,
    shorten,
)
from flagkit.formats import RESPELLED, SECRET_FILE, YAML_BOOLEANS, Node
from flagkit.formats.go import (
    DURATION_PATTERN,
    NUMBER_PATTERN,
    format_duration,
    parse_bool,
    parse_duration,
    parse_float,
    parse_int,
)
from flagkit.kinds import ONE_MORE, Expand, Kind, Value

if TYPE_CHECKING:
    from flagkit.kinds.constraints import Aspect

# Helm reads `on` or `no` in a values file as a boolean, and renders it as true or false. These are
# the words that each of the two may have been.
_BEFORE_HELM = {
    "true": [word for word, value in YAML_BOOLEANS.items() if value and word != "true"],
    "false": [word for word, value in YAML_BOOLEANS.items() if not value and word != "false"],
}

# This matches `${NAME}`, `${NAME:-default}` and `$(NAME)`.
_REFERENCE = r"\$(\{\w+(:?[-?][^}]*)?\}|\([\w.-]+\))"


class Scalar(Kind[Value]):
    """A single value: a name, a class, a parser and a formatter.

    `parse` raises ValueError for bad text. `format` gives text, a number or a bool, and `schema`
    is the JSON Schema of that.
    """

    form = "single"
    measure: Literal["duration", "quantity", "percent"] | None = None  # What its text counts.
    unit: str | None = None  # For a duration, the unit of a plain number.
    has_own_parser = False  # The program's own code reads and writes it.
    table_schema: dict[str, Any] | None = None  # The shape of a table that may stand for it.

    def __init__(
        self,
        name: str,
        cls: type | tuple[type, ...],
        parse: Callable[[Any], Value],
        format: Callable[[Any], Any] = str,
        schema: dict[str, Any] | None = None,
        aspects: tuple[Aspect, ...] = (),
    ) -> None:
        self.name = name
        self.cls = cls
        if not self.identity:
            main_class = cls if isinstance(cls, type) else cls[0]
            self.identity = main_class.__name__
        self.parse = parse
        self.format = format
        self.schema = schema or {"type": "string"}
        self.aspects = aspects

    def holds(self, value: object) -> bool:
        return isinstance(value, self.cls)

    def convert(self, node: Node, location: Location) -> Value | Failed:
        text = node.value
        if not isinstance(text, str):
            return self.wrong_shape(node, location)
        if "<" in text or "%" in text or "[" in text or "$" in text:  # A leftover has one of these.
            if refuses_template(text, location):
                return FAILED
            if node.style is not SECRET_FILE:
                warn_of_shell_variable(text, location)
        value = self.convert_text(text, node, location)
        dialect = location.context.dialect
        if value is FAILED or dialect is CONFIG:  # Only a resource has rules on a value's form.
            return value
        refusal = dialect.refusal_of_single(self, node)
        if self.identity == "float" and isinstance(value, float):
            refusal = dialect.refusal_of_float(value) or refusal
        return location.fail(refusal) if refusal else value

    def convert_text(self, text: str, node: Node, location: Location) -> Value | Failed:
        return self.call_parser(text.strip(), location)

    def call_parser(self, given: object, location: Location) -> Value | Failed:
        """Parse, and turn a refusal into a problem."""
        secrets = location.context.report.secrets
        if location.private:
            secrets.add(str(given))
        try:
            value = self.parse(given)
        except Exception as error:  # A program's own parser may fail in any way on bad text.
            return location.fail(self._refusal(given, error, location))
        # A validator's message would show 0x10 as 16. A Secret has no `str`, and needs none.
        if location.private and not self.secret:
            secrets.add(str(value))
        return value

    def _refusal(self, given: object, error: Exception, location: Location) -> str:
        if location.private:
            return f"the value, which is not shown, is not a valid {self.name}"
        text = given if isinstance(given, str) else ""
        if may_hold_password(text):
            return f"the value is not a valid {self.name}; it may hold a password, so is not shown"
        reason = reason_of(error)
        names_the_text = not text or text in reason or quote(text) in reason
        # The parser may have taken a URL apart, and named its password alone.
        passwords = Secrets()
        for password in passwords_in(str(given)):
            passwords.add(password)
        start = hide_passwords(reason)[:1000]  # To search a huge message would take long.
        reason = shorten(passwords.redact(start), 400)
        return reason if names_the_text else f"{quote(text)}: {reason}"


class Text(Scalar[Value]):
    """A `str`. It keeps its spaces, and a number in a file keeps its spelling."""

    can_be_empty = True
    is_text = True

    def convert_text(self, text: str, node: Node, location: Location) -> Value | Failed:
        if node.style is RESPELLED:
            return location.fail("TOML would change how this is spelled; put it in quotes")
        return self.call_parser(text, location)


class SecretText(Text[Value]):
    identity = "Secret"
    secret = True
    can_be_empty = False

    def convert_text(self, text: str, node: Node, location: Location) -> Value | Failed:
        if not text and not self.can_be_empty:
            return location.fail("the secret is empty; give it a value")
        is_literal = location.verbatim or node.style is SECRET_FILE
        if "$" in text and not is_literal and re.fullmatch(_REFERENCE, text.strip()):
            return location.fail(
                "the secret is a reference to a variable, and nothing expands that here; "
                "give the value itself, or the file that holds it"
            )
        return super().convert_text(text, node, location)

    def own_fault(self, value: Any) -> str | None:
        return super().own_fault(value.reveal())


class PathText(Scalar[Value]):
    identity = "Path"
    is_path = True

    def convert_text(self, text: str, node: Node, location: Location) -> Value | Failed:
        path = text if location.verbatim else text.strip()
        if not path:
            return location.fail("the path is empty; write . for the current folder")
        if not location.verbatim and (slip := _slip_in_path(text, location)):
            return location.fail(f"{location.show(text)} {slip}")
        return self.call_parser(location.locate(path), location)

    def fresh(self, default: Any, expand: Expand) -> Any:
        if self.holds(default) and str(default).startswith("~"):
            return self.parse(expand(str(default)))
        return super().fresh(default, expand)

    def paths_in(self, value: Any) -> Iterable[Any]:
        return [value] if self.must_exist and self.holds(value) else []


def _slip_in_path(text: str, location: Location) -> str | None:
    """Return the end of a sentence on why the text was probably not meant as this path."""
    if min(text.rstrip("\r\n"), default=" ") < " ":  # The control characters come before a space.
        slip = "holds a tab, a line break or another control character"
        if location.kind == "file":
            # In double quotes, "C:\tools\node" has a tab and a newline in it.
            slip += "; if that came of a backslash, put the path in single quotes, or write \\\\"
        return slip
    if "://" in text:  # A Path would make one slash of the two.
        return "is a URL, and not a path"
    return None


class OneOf(Scalar[Any]):
    """An Enum or a Literal. `choices` has pairs of what a file holds and the value that it gives.

    An enum's alias is a second spelling of one value. The first spelling is the one written.
    """

    identity = "choice"

    def __init__(self, choices: list[tuple[Any, Any]]) -> None:
        self._written = [written for written, _ in choices]
        self.values = [value for _, value in choices]
        self.words = [_as_word(written) for written in self._written]

        accepted = list(self._written)
        folded = {word.lower() for word in self.words}
        for rendered, originals in _BEFORE_HELM.items():
            if folded.intersection(originals):
                accepted.append(rendered == "true")
        is_numeric = all(isinstance(value, (int, float)) for value in self.values)
        aspects: tuple[Aspect, ...] = ("order",) if is_numeric else ()
        name = "|".join(self.words)
        super().__init__(name, object, self._parse, self._format, {"enum": accepted}, aspects)

    @classmethod
    def of_enum(cls, members: Mapping[str, enum.Enum]) -> OneOf:
        """A member goes by its value if that is text, and otherwise by its name."""
        by_spelling = {}
        for name, member in members.items():
            by_spelling[member.value if isinstance(member.value, str) else name] = member
        return cls(list(by_spelling.items()))

    @classmethod
    def of_literal(cls, values: tuple[Any, ...]) -> OneOf:
        def spelling(value: Any) -> Any:
            if isinstance(value, enum.Enum):
                return value.value if isinstance(value.value, str) else value.name
            return value

        return cls([(spelling(value), value) for value in values])

    def holds(self, value: object) -> bool:
        return value in self.values

    def has_exactly(self, value: object) -> bool:
        """Say whether the value is a choice, and is not only equal to one, as True is to 1."""
        return any(type(own) is type(value) and own == value for own in self.values)

    def convert_text(self, text: str, node: Node, location: Location) -> Any:
        # A choice may itself have space around it.
        return self.call_parser(text if text in self.words else text.strip(), location)

    def _parse(self, text: str) -> Any:
        if text in self.words:
            return self.values[self.words.index(text)]
        for meant in (text.lower(), *_BEFORE_HELM.get(text.lower(), ())):
            choices = zip(self.words, self.values, strict=True)
            found = [value for word, value in choices if word.lower() == meant]
            # Two choices may differ only in letter case. Then neither is guessed.
            if found and all(value is found[0] for value in found):
                return found[0]
        raise ValueError(f"{quote(text)} is not a choice; write {listing(self.words)}")

    def _format(self, value: Any) -> Any:
        return self._written[self.values.index(value)]


def _as_word(choice: object) -> str:
    return str(choice).lower() if isinstance(choice, bool) else str(choice)


class Duration(Scalar[Any]):
    """A `timedelta`. `unit` is that of a plain number, which is otherwise refused."""

    measure = "duration"

    def __init__(self, cls: Any, unit: str | None = None) -> None:
        schema: dict[str, Any] = {"type": "string", "pattern": DURATION_PATTERN}
        if unit:
            pattern = f"{DURATION_PATTERN}|{NUMBER_PATTERN}"
            schema = {"type": ["string", "number"], "pattern": pattern}
        parse = functools.partial(parse_duration, cls, unit=unit)
        super().__init__("duration", cls, parse, format_duration, schema, ("order",))
        self.unit = unit


class OwnType(Scalar[Any]):
    """A type that the program's own code reads and writes. A dump checks that the two agree."""

    has_own_parser = True
    is_text = True


BOOL = Scalar("bool", bool, parse_bool, bool, {"type": "boolean"}).but(is_switch=True)
INT = Scalar("int", int, parse_int, int, {"type": "integer"}, ("order", "multiple"))
FLOAT = Scalar("float", (float, int), parse_float, float, {"type": "number"}, ("order",))
# `str.__str__` gives the text of a subclass too, where `str()` of an enum would give its name.
STRING: Text[str] = Text(
    "string", str, parse=str, format=str.__str__, aspects=("length", "pattern")
)


# A leftover is what a template or a shell was meant to replace, and left in a value.


def find_unfilled_template(text: str) -> re.Match[str] | None:
    """Find what a Go template prints for a missing value, in one line of text."""
    if not ("<n" in text or "%!" in text or "map[" in text) or "\n" in text.strip():
        return None
    # Go's fmt prints `%!d(float64=5432)` for a wrong type, and `%!s(MISSING)` for no argument.
    wrong_format = r"%![A-Za-z]?\((?=[A-Z]{4}|<nil>|[\w.*\[\] {}]{1,60}=)"
    # It prints a table as `map[name:east]`. The Go type `map[string]int` has no colon.
    table = r"(?<![A-Za-z0-9])map\[(?=\]|[^\s\[\]:]{1,317}:[^\]]{0,1000}\])"
    return re.search(f"<nil>|<no value>|{wrong_format}|{table}", text)


def refuses_template(text: str, location: Location) -> bool:
    """Record a problem if the text holds an unfilled template."""
    mark = None if location.verbatim else find_unfilled_template(text)
    if mark is None:
        return False
    if text.strip() == mark[0]:
        location.fail(f'"{mark[0]}" is an unfilled template; give the chart a value')
    else:
        sign = "map[...]" if mark[0] == "map[" else mark[0].rstrip("(")
        location.fail(
            f"{location.show(text)} holds an unfilled template, {sign}; "
            "give the chart a value of the type that its template expects"
        )
    return True


def warn_of_shell_variable(text: str, location: Location) -> None:
    """Warn if one line of text holds `${NAME}`, where NAME is set. It was meant to be expanded."""
    if "${" not in text or location.verbatim or "\n" in text.strip():
        return
    if location.is_in_dotenv:
        return  # That source knows how each value was quoted, and gives its own warning.

    for name in re.findall(r"\$\{(\w+)[:}-]", text):
        if name in location.context.env or name in location.context.other_variables:
            name = "NAME" if location.private else shorten(name)
            location.warn(
                f"${{{name}}} stays as it is, since no shell expands it; "
                f"Kubernetes expands $({name}), in a pod's args and env"
            )
            return


class Count(Scalar):
    """An `int` that is declared with `Flag(count=True)`.

    Its flags are read as patches, because the default is not known until the class is built.
    """

    def __init__(self, integer: Kind) -> None:
        vars(self).update(vars(integer))

    def read_patch(self, node: Node, location: Location) -> Any:
        if node is ONE_MORE:
            return ONE_MORE
        return self.but(constraints={}).read(node, location)  # The bounds are on the total.

    def apply(self, base: Any, patches: Sequence[Any], location: Location) -> Any | Failed:
        """A bare flag adds one, and a flag with a value starts again from that value."""
        total = base if isinstance(base, int) else None
        for patch in patches:
            if patch is not ONE_MORE:
                total = patch
            elif total is None:
                total = 1
            else:
                total += 1
        if total is None:
            return None
        return self.enforce(total, str(total), location)
