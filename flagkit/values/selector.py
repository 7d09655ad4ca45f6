"""Kubernetes' label selectors."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import attrs

from flagkit.base.text import quote
from flagkit.formats.numbers import INT64

_TOKEN = r"!=|==|[=!(),<>]|[^ \t\r\n=!(),<>]+"
LABEL_VALUE = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
DNS_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_KEY = rf"((?=[^/]{{1,253}}/){DNS_LABEL}(\.{DNS_LABEL})*/)?{LABEL_VALUE}"
_FORMS = "write terms such as app=web, tier in (a,b) or !canary, with commas between them"


class _Term(NamedTuple):
    key: str
    operator: str  # This is empty if the label only has to exist.
    values: tuple[str, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        label = labels.get(self.key)
        if self.operator in ("", "!"):
            return (label is None) == (self.operator == "!")
        if self.operator in ("<", ">"):
            number, bound = _integer(label or ""), int(self.values[0])
            return number is not None and (
                number < bound if self.operator == "<" else number > bound
            )
        return (label in self.values) != (self.operator in ("!=", "notin"))

    def __str__(self) -> str:
        if self.operator in ("in", "notin"):
            return f"{self.key} {self.operator} ({','.join(self.values)})"
        if self.operator == "!":
            return f"!{self.key}"
        return self.key + self.operator + "".join(self.values)


@attrs.frozen(repr=False)
class Selector:
    """A selector, such as `app=web,tier in (a,b)`. The empty one matches everything."""

    _terms: tuple[_Term, ...] = attrs.field(default=(), kw_only=True)

    @classmethod
    def parse(cls, text: str) -> Selector:
        """Read a selector as kubectl does, or raise ValueError."""
        groups: list[list[str]] = [[]]
        in_parentheses = False
        for token in re.findall(_TOKEN, text):
            if token == "," and not in_parentheses:
                groups.append([])
            else:
                groups[-1].append(token)
                in_parentheses = token == "(" or (in_parentheses and token != ")")
        try:
            terms = [_term(tokens) for tokens in groups] if groups != [[]] else []
        except ValueError as error:
            raise ValueError(f"{quote(text)} is not a label selector; {error}") from None
        return cls(terms=tuple(sorted(terms, key=lambda term: term.key)))

    def matches(self, labels: Mapping[str, str]) -> bool:
        """Say whether an object with these labels is selected."""
        return all(term.matches(labels) for term in self._terms)

    def __str__(self) -> str:
        return ",".join(map(str, self._terms))

    def __repr__(self) -> str:
        return f"Selector.parse('{self}')"


def _term(tokens: list[str]) -> _Term:
    match tokens:
        case [key]:
            term = _Term(key, "")
        case ["!", key]:
            term = _Term(key, "!")
        case [key, "=" | "==" | "!=" | "<" | ">" as operator, *value] if len(value) <= 1:
            term = _Term(key, operator, ("".join(value),))
        case [key, "in" | "notin" as operator, "(", *inside, ")"]:
            values = {value.strip(" ") for value in " ".join(inside).split(",")}
            term = _Term(key, operator, tuple(sorted(values)))
        case _:
            raise ValueError(_FORMS)
    return _checked(term)


def selector_of(terms: Iterable[tuple[str, str, Iterable[str]]]) -> Selector:
    """Make a selector of each term's key, operator and values. Raises ValueError."""
    made = (_checked(_Term(key, op, tuple(sorted(set(values))))) for key, op, values in terms)
    return Selector(terms=tuple(sorted(made, key=lambda term: term.key)))


def terms_of(selector: Selector) -> tuple[tuple[str, str, tuple[str, ...]], ...]:
    return selector._terms


def _checked(term: _Term) -> _Term:
    if not re.fullmatch(_KEY, term.key):
        raise ValueError(f"{quote(term.key)} is not a label's key, such as example.com/name")
    for text in term.values:
        if text and not re.fullmatch(LABEL_VALUE, text):
            raise ValueError(f"{quote(text)} is not a label's value, such as web-1")
        if term.operator in ("<", ">") and _integer(text) is None:
            raise ValueError(f"{term.operator} needs an integer")
    return term


def _integer(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[+-]?[0-9]{1,63}", text) and int(text) in INT64 else None
