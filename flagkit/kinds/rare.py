"""The single-value types that few programs use. Each public function is a row of the table."""

from __future__ import annotations

import re
import warnings
from functools import partial
from typing import Any

from flagkit.base.location import Location
from flagkit.base.text import quote, without_line_ending
from flagkit.formats import BLOCK, Node
from flagkit.formats.go import NUMBER_PATTERN, check_length
from flagkit.kinds import Kind
from flagkit.kinds.constraints import first_fault, refuse_posix_class
from flagkit.kinds.scalars import Scalar
from flagkit.values import QUANTITY_PATTERN


def decimal(cls: Any) -> Kind:
    def parse(text: str) -> Any:
        check_length(text)
        if not re.fullmatch(NUMBER_PATTERN, text):
            raise ValueError(
                f"{quote(text)} is not a finite decimal number; write one such as 0.25"
            )
        return cls(text)

    schema = {"type": ["string", "number"], "pattern": NUMBER_PATTERN}
    return Scalar("decimal", cls, parse, str, schema, ("order",))


class _CountOrPercent(Scalar):
    """An IntOrPercent. A percentage bounds only percentages, and a count bounds only counts."""

    measure = "percent"

    def own_fault(self, value: Any) -> str | None:
        limits = {
            name: bound
            for name, bound in self.constraints.items()
            if bound.is_percent == value.is_percent
        }
        return first_fault(limits, value, self.format, noun="")


def int_or_percent(cls: Any) -> Kind:
    def format(value: Any) -> object:
        return str(value) if value.is_percent else value.value

    schema = {"type": ["integer", "string"], "minimum": 0, "pattern": r"^\+?[0-9]+%?$"}
    return _CountOrPercent("int or percent", cls, cls.parse, format, schema, ("order",))


def quantity(cls: Any) -> Kind:
    schema = {"type": ["string", "number"], "pattern": QUANTITY_PATTERN}
    return Scalar("quantity", cls, cls.parse, str, schema, ("order",)).but(measure="quantity")


def iso_time(cls: Any) -> Kind:
    """`cls` is `date`, `time` or `datetime`."""
    return Scalar(cls.__name__, cls, partial(_parse_iso, cls), cls.isoformat, aspects=("order",))


_ISO_EXAMPLES = {"date": "2030-01-31", "time": "09:00", "datetime": "2030-01-31T09:00:00Z"}


def _parse_iso(cls: Any, text: str) -> Any:
    # Python 3.10 reads neither Z nor a fraction of other than three or six digits.
    usual = text[:-1] + "+00:00" if text.endswith(("Z", "z")) else text
    if "." in usual:
        usual = re.sub(r"(?<=:[0-9]{2}\.)[0-9]+", lambda part: part[0][:6].ljust(6, "0"), usual)
    name = cls.__name__
    # Python would read "09" or "0930" as a time too, and those may be meant as something else.
    if name != "time" or text[2:3] == ":":
        try:
            return cls.fromisoformat(usual)
        except ValueError:
            pass
    raise ValueError(
        f"{quote(text)} is not an ISO 8601 {name}; write one such as {_ISO_EXAMPLES[name]}"
    )


def ip_address(cls: Any) -> Kind:
    name = f"{cls.__name__[:4]} {cls.__name__[4:].lower()}"  # Such as "IPv4 address".

    def parse(text: str) -> Any:
        try:
            return cls(text)
        except ValueError as error:
            raise ValueError(f"{quote(text)} is not an {name}: {error}") from None

    return Scalar(name, cls, parse, aspects=("order",))


def uuid(cls: Any) -> Kind:
    digits = "-?".join(f"[0-9a-fA-F]{{{length}}}" for length in (8, 4, 4, 4, 12))
    form = rf"^(urn:uuid:)?({digits}|\{{{digits}\}})$"

    def parse(text: str) -> Any:
        if not re.fullmatch(form, text):
            example = "123e4567-e89b-12d3-a456-426614174000"
            raise ValueError(f"{quote(text)} is not a UUID; write one such as {example}")
        return cls(text)

    return Scalar("uuid", cls, parse, str, {"type": "string", "pattern": form})


def host_port(cls: Any) -> Kind:
    schema = {"type": "string", "pattern": r"^(\[[^\]]+\]|[A-Za-z0-9_.-]*):[0-9]{1,5}$"}
    return Scalar("host:port", cls, cls.parse, str, schema)


def url(cls: Any) -> Kind:
    schema = {"type": "string", "pattern": r"^[A-Za-z][A-Za-z0-9+.-]*://\S*$"}
    return Scalar("url", cls, cls.parse, str, schema)


def time_zone(cls: Any) -> Kind:
    def parse(text: str) -> Any:
        try:
            return cls(text)
        except (KeyError, ValueError, OSError, ImportError):
            raise ValueError(
                f"{quote(text)} is not a time zone that this machine knows; write one such as "
                "Europe/Berlin, and check that the image has tzdata"
            ) from None

    return Scalar("time zone", cls, parse).but(reads_disk=True)


class _PatternText(Scalar):
    """A regular expression. Its spaces count, and its brackets may hold commas."""

    keeps_spaces = True
    has_brackets = True

    def convert_text(self, text: str, node: Node, location: Location) -> Any:
        if node.style is BLOCK and not location.verbatim:
            text = without_line_ending(text)
        # In the double quotes of YAML, TOML, JSON and .env files, \b is a backspace.
        if "\b" in text and not location.verbatim:
            return location.fail(
                "holds a backspace; if that came of \\b, use single quotes, or write \\\\b"
            )
        return self.call_parser(text, location)


def pattern(cls: Any) -> Kind:
    def parse(text: str) -> re.Pattern[str]:
        refuse_posix_class(text, quote(text))
        try:
            if not re.search(r"\[\[|--|&&|~~|\|\|", text):
                return re.compile(text)
            # Python warns that `[[`, `--` and their kin may get a new meaning inside a class.
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", FutureWarning)
                return re.compile(text)
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(f"{quote(text)} is not a regular expression: {error}") from None

    def format(value: re.Pattern[str]) -> str:
        # Flags that were passed to `re.compile` are written into the pattern, as in (?i).
        added = value.flags & ~re.compile(value.pattern).flags
        letters = "".join(letter for letter in "aimsx" if added & re.RegexFlag[letter.upper()])
        return f"(?{letters}){value.pattern}" if letters else value.pattern

    return _PatternText("regexp", cls, parse, format)
