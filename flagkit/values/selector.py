"""Kubernetes' label selectors."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import attrs

from flagkit.base.text import quote
from flagkit.formats.go import INT64
from flagkit.values import DNS_LABEL, LABEL_VALUE

_TOKEN = r"!=|==|[=!(),<>]|[^ \t\r\n=!(),<>]+"
_KEY = rf"((?=[^/]{{1,253}}/){DNS_LABEL}(\.{DNS_LABEL})*/)?{LABEL_VALUE}"
_FORMS = "write terms such as app=web, tier in (a,b) or !canary, with commas between them"


class _Term(NamedTuple):
    """One condition on a label. Stored pickles hold it as a tuple, so it must stay one."""

    key: str
    operator: str  # This is empty if the label only has to exist.
    values: tuple[str, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        label = labels.get(self.key)
        if self.operator == "":
            return label is not None
        if self.operator == "!":
            return label is None
        if self.operator in ("<", ">"):
            number = None if label is None else _integer(label)
            if number is None:
                return False
            bound = int(self.values[0])
            return number < bound if self.operator == "<" else number > bound
        if self.operator in ("!=", "notin"):
            return label not in self.values
        return label in self.values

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
        try:
            terms = [_term(tokens) for tokens in _tokens_by_term(text)]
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


def _tokens_by_term(text: str) -> list[list[str]]:
    """Split the text into tokens, and group them at each comma that is outside parentheses."""
    tokens = re.findall(_TOKEN, text)
    if not tokens:
        return []
    groups: list[list[str]] = [[]]
    in_parentheses = False
    for token in tokens:
        if token == "," and not in_parentheses:
            groups.append([])
            continue
        groups[-1].append(token)
        if token == "(":
            in_parentheses = True
        elif token == ")":
            in_parentheses = False
    return groups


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
    made = []
    for key, operator, values in terms:
        term = _Term(key, operator, tuple(sorted(set(values))))
        made.append(_checked(term))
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
    """Return the 64-bit integer that the text is, if it is one."""
    if re.fullmatch(r"[+-]?[0-9]{1,63}", text) and int(text) in INT64:
        return int(text)
    return None
