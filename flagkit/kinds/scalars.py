"""Types whose value is one piece of text."""

from __future__ import annotations

import enum
import os
from collections.abc import Callable, Iterable
from typing import Any

from flagkit.base.location import FAILED, WORKING_DIRECTORY, Location
from flagkit.base.text import listing, quote, reason_of, shorten
from flagkit.formats.node import RESPELLED, Node
from flagkit.kinds.kind import Kind, Style

# Helm reads these words in a values file as booleans, and renders them as true and false.
HELM_BOOLEANS = {"true": ("on", "yes"), "false": ("off", "no")}


class Scalar(Kind):
    """A parser, a formatter and a name. `schema` is the JSON Schema of what is written."""

    def __init__(
        self,
        name: str,
        cls: type | tuple[type, ...],
        parse: Callable[[str], Any],
        format: Callable[[Any], Any] = str,
        schema: dict[str, Any] | None = None,
    ) -> None:
        self.name = name
        self.cls = cls
        self.parse = parse
        self.format = format
        self.schema = schema or {"type": "string"}

    def holds(self, value: Any) -> bool:
        return isinstance(value, self.cls)

    def convert(self, node: Node, place: Location) -> Any:
        if not isinstance(node.value, str):
            return self.wrong_shape(node, place)
        return self.checked(self.parse, node.value.strip(), place)

    def checked(self, parse: Callable[[Any], Any], given: Any, place: Location) -> Any:
        """Parse, check the bounds, and turn a refusal into a problem."""
        text = given if isinstance(given, str) else ""
        if place.private:
            place.run.secrets.add(str(given))
        try:
            value = parse(given)
            fault = self.out_of_bounds(value)
        except Exception as error:  # users' parsers fail in many ways, on the operator's text
            if place.private:
                return place.fail(f"the value, which is not shown, is not a valid {self.name}")
            reason = shorten(reason_of(error), 400)
            said = not text or text in reason or quote(text) in reason
            return place.fail(reason if said else f"{quote(text)}: {reason}")
        if fault:
            return place.fail(
                f"{'the value' if place.private or not text else quote(text)} {fault}"
            )
        return value

    def unconvert(self, value: Any, style: Style) -> Any:
        return self.format(value)


class Text(Scalar):
    """Keeps its spaces, and its spelling."""

    can_be_empty = True

    def convert(self, node: Node, place: Location) -> Any:
        if not isinstance(node.value, str):
            return self.wrong_shape(node, place)
        if node.style is RESPELLED:
            return place.fail("TOML would change how this is spelled; put it in quotes")
        return self.checked(self.parse, node.value, place)


class SecretText(Text):
    secret = True
    can_be_empty = False

    def convert(self, node: Node, place: Location) -> Any:
        if node.value == "" and not self.can_be_empty:
            return place.fail("the secret is empty; give it a value")
        place.private = True
        return super().convert(node, place)


class PathText(Scalar):
    def convert(self, node: Node, place: Location) -> Any:
        if super().convert(node, place) is FAILED:
            return FAILED
        if not node.value.strip():
            return place.fail("the path is empty; write . for the current folder")
        return self.parse(place.locate(node.value.strip()))

    def unconvert(self, value: Any, style: Style) -> Any:
        return style.path(value)


def loadable_path(path: Any) -> str:
    """The text that gives this path from a file in any folder."""
    return str(path) if os.path.isabs(path) else WORKING_DIRECTORY + str(path)


class OneOf(Scalar):
    """An Enum or a Literal. `written` has each value as a file holds it, and `words` as text."""

    def __init__(self, values: Iterable[Any]) -> None:
        self.values = list(values)
        self.written = written = [_spelling(value) for value in self.values]
        self.words = [str(w).lower() if isinstance(w, bool) else str(w) for w in written]
        folded = {word.lower() for word in self.words}
        rewritten = [word == "true" for word, own in HELM_BOOLEANS.items() if folded & set(own)]
        schema = {"enum": written + rewritten}
        super().__init__("|".join(self.words), object, self._parse, self._format, schema)

    def holds(self, value: Any) -> bool:
        return value in self.values

    def _parse(self, text: str) -> Any:
        if text in self.words:
            return self.values[self.words.index(text)]
        for meant in (text.lower(), *HELM_BOOLEANS.get(text.lower(), ())):
            found = [at for at, word in enumerate(self.words) if word.lower() == meant]
            if len(found) == 1:
                return self.values[found[0]]
        raise ValueError(f"{quote(text)} is not a choice; write {listing(self.words)}")

    def _format(self, value: Any) -> Any:
        return self.written[self.values.index(value)]


def _spelling(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return value.value if isinstance(value.value, str) else value.name
    return value
