"""The kind of a `Selector`. It is text, or a table as in a Kubernetes object."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from flagkit.base.location import FAILED, Failed, Location
from flagkit.base.text import dotted, listing, name_only, quote
from flagkit.formats import BLANK, Node
from flagkit.kinds import Kind, any_failed
from flagkit.kinds.containers import Compound, List
from flagkit.kinds.maps import Map
from flagkit.kinds.scalars import STRING, OneOf, Scalar
from flagkit.values.selector import Selector, selector_of, terms_of

# Each operator of a table, and how the text form writes it.
OPERATORS = {"In": "in", "NotIn": "notin", "Exists": "", "DoesNotExist": "!"}


class _Table(Compound[dict[str, Any]]):
    """A table with these keys and no others. Its value is a dict of those that are given.

    An unknown key is a problem even in a resource, since without it a selector matches too much.
    """

    def __init__(self, name: str, kinds: dict[str, Kind], required: tuple[str, ...] = ()) -> None:
        self.name = name
        self.kinds = kinds
        self.required = required

    def convert(self, node: Node, location: Location) -> dict[str, Any] | Failed:
        table = self.unpack(node, location)
        if table is FAILED:
            return FAILED
        values: dict[str, Any] = {}
        for key, item in table.items():
            name = self._name_of(key, location)
            if name is None or name in values:
                fault = "unknown key" if name is None else "repeated key"
                if not location.private:
                    fault += f" {quote(name_only(key))}"
                where = location.at(location.path, location.key, item.line)
                values[key] = where.fail(f"{fault}; the keys here are {listing(self.kinds, 'and')}")
            elif item.value is not None:
                inside = location.at(location.path, dotted(location.key, key), item.line)
                values[name] = self.kinds[name].read(item, inside)
        return FAILED if any_failed(values.values()) else values

    def _name_of(self, key: str, location: Location) -> str | None:
        if location.context.dialect.has_exact_keys:
            return key if key in self.kinds else None
        by_spelling = {name.lower(): name for name in self.kinds}
        return by_spelling.get(key.lower().replace("_", "").replace("-", ""))


# This is the one place that has a selector's shape. The schema and the CRD are made from it.
_EXPRESSION = _Table(
    "a table of key, operator and values",
    {"key": STRING, "operator": OneOf.of_literal(tuple(OPERATORS)), "values": List(list, [STRING])},
    required=("key", "operator"),
)
_SELECTOR = _Table(
    "selector", {"matchLabels": Map(STRING, STRING), "matchExpressions": List(list, [_EXPRESSION])}
)


def _schema_of(kind: Kind) -> dict[str, Any]:
    """Return the JSON Schema of a selector's table, or of a part of it."""
    if isinstance(kind, _Table):
        properties = {key: _schema_of(part) for key, part in kind.kinds.items()}
        required = {"required": list(kind.required)} if kind.required else {}
        return {
            "type": "object",
            "properties": properties,
            **required,
            "additionalProperties": False,
        }
    if isinstance(kind, Map):
        return {"type": "object", "additionalProperties": _schema_of(kind.item)}
    if isinstance(kind, List):
        return {"type": "array", "items": _schema_of(kind.items[0])}
    if isinstance(kind, OneOf):
        return {"type": "string", "enum": kind.words}
    return {"type": "string"}


TABLE_SCHEMA = _schema_of(_SELECTOR)


class LabelSelector(Scalar[Selector]):
    has_brackets = True
    has_commas = True
    table_schema = TABLE_SCHEMA

    def convert(self, node: Node, location: Location) -> Selector | Failed:
        if isinstance(node.value, str) and not node.value.lstrip().startswith("{"):
            return super().convert(node, location)
        if _has_blank(node, null_is_blank=location.context.dialect.null_is_missing):
            return location.fail(
                "has a key with nothing after it, so it would match too much; "
                "fill that in, or write {} to match everything"
            )
        table = _SELECTOR.convert(node, location)
        if table is FAILED:
            return FAILED
        try:
            return selector_of(_terms(table))
        except ValueError as error:
            if location.private:
                return location.fail("the value is not a valid selector")
            return location.fail(str(error))

    def as_table(self, selector: Selector) -> dict[str, Any]:
        """Return the table that gives the selector. A ValueError says why there is none."""
        names = {text: name for name, text in OPERATORS.items()}
        names |= {"=": "In", "==": "In", "!=": "NotIn"}
        labels: dict[str, str] = {}
        expressions: list[dict[str, Any]] = []
        for key, operator, values in terms_of(selector):
            if operator in ("=", "==") and key not in labels:
                labels[key] = values[0]
            elif operator in names:
                expression = {"key": key, "operator": names[operator], "values": list(values)}
                expressions.append(_without_empty_parts(expression))
            else:
                raise ValueError(f"a resource's selector cannot compare numbers with {operator}")
        return _without_empty_parts({"matchLabels": labels, "matchExpressions": expressions})


def _without_empty_parts(table: dict[str, Any]) -> dict[str, Any]:
    return {name: part for name, part in table.items() if part}


def _has_blank(node: Node, null_is_blank: bool) -> bool:
    """A chart renders a blank for a value that is missing. To drop a term would select more.

    In a resource's manifest a blank is a null, which the API server drops.
    """

    def is_blank(part: Node) -> bool:
        return part.style is BLANK or (null_is_blank and part.value is None)

    parts = list(node.value.values()) if isinstance(node.value, dict) else []
    if parts and all(map(is_blank, parts)):
        return True
    tables = [part.value for part in parts if isinstance(part.value, dict)]
    return any(is_blank(label) for labels in tables for label in labels.values())


def _terms(table: dict[str, Any]) -> Iterator[tuple[str, str, list[str]]]:
    """Yield the key, the operator and the values of each term of a table that was read."""
    for key, value in table.get("matchLabels", {}).items():
        yield key, "=", [value]
    for expression in table.get("matchExpressions", ()):
        if any(key not in expression for key in _EXPRESSION.required):
            raise ValueError("each of matchExpressions needs a key and an operator")
        operator, values = expression["operator"], expression.get("values", [])
        needs_values = operator in ("In", "NotIn")
        if needs_values and not values:
            raise ValueError(f"the operator {operator} needs values")
        if values and not needs_values:
            raise ValueError(f"the operator {operator} takes no values")
        yield expression["key"], OPERATORS[operator], values


def selector(cls: Any) -> Kind:
    """This is a row of the table of single values."""
    return LabelSelector("selector", cls, cls.parse)
