"""The kind of a `Selector`. It is text, or a table as in a Kubernetes object."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from flagkit.base.location import FAILED, Failed, Location
from flagkit.base.text import dotted, listing, name_only, quote
from flagkit.formats import BLANK, Node
from flagkit.kinds import Kind, Style, Unwritable, any_failed
from flagkit.kinds.containers import Compound, List
from flagkit.kinds.maps import Map
from flagkit.kinds.scalars import OneOf, Scalar
from flagkit.kinds.table import STRING
from flagkit.values.selector import selector_of, terms_of

if TYPE_CHECKING:
    from flagkit.describe.type_info import TypeInfo

# Each operator of a table, and how the text form writes it.
OPERATORS = {"In": "in", "NotIn": "notin", "Exists": "", "DoesNotExist": "!"}


class _Table(Compound):
    """A table with these keys and no others. Its value is a dict of those that are given.

    An unknown key is a problem even in a resource, since without it a selector matches too much.
    """

    def __init__(self, name: str, kinds: dict[str, Kind]) -> None:
        self.name = name
        self.kinds = kinds

    def convert(self, node: Node, location: Location) -> Any | Failed:
        table = self.unpack(node, location)
        if table is FAILED:
            return FAILED
        by_spelling = {name.lower(): name for name in self.kinds}
        values: dict[str, Any] = {}
        for key, item in table.items():
            name = by_spelling.get(key.lower().replace("_", "").replace("-", ""))
            name = None if location.context.is_resource and name != key else name
            if name is None or name in values:
                shown = "" if location.private else f" {quote(name_only(key))}"
                values[key] = location.at(location.path, location.key, item.line).fail(
                    f"{'repeated' if name else 'unknown'} key{shown}; "
                    f"the keys here are {listing(self.kinds, 'and')}"
                )
            elif item.value is not None:
                inside = location.at(location.path, dotted(location.key, key), item.line)
                values[name] = self.kinds[name].read(item, inside)
        return FAILED if any_failed(values.values()) else values


_EXPRESSION = _Table(
    "a table of key, operator and values",
    {"key": STRING, "operator": OneOf.of_literal(tuple(OPERATORS)), "values": List(list, [STRING])},
)
_SELECTOR = _Table(
    "selector", {"matchLabels": Map(STRING, STRING), "matchExpressions": List(list, [_EXPRESSION])}
)


class LabelSelector(Scalar):
    has_brackets = True
    has_commas = True

    def convert(self, node: Node, location: Location) -> Any | Failed:
        if isinstance(node.value, str) and not node.value.lstrip().startswith("{"):
            return super().convert(node, location)
        if _has_blank(node, null_is_blank=location.context.is_resource):
            return location.fail(
                "has a key with nothing after it, so it would match too much; "
                "fill that in, or write {} to match everything"
            )
        table = _SELECTOR.convert(node, location)
        try:
            return FAILED if table is FAILED else selector_of(_terms(table))
        except ValueError as error:
            return location.fail(
                "the value is not a valid selector" if location.private else str(error)
            )

    def unconvert(self, value: Any, style: Style) -> Any:
        return _as_table(terms_of(value)) if style.for_server else super().unconvert(value, style)

    def describe_form(self) -> TypeInfo:
        text = {"type": "string"}
        expression = {
            "type": "object",
            "properties": {
                "key": text,
                "operator": {"type": "string", "enum": list(OPERATORS)},
                "values": {"type": "array", "items": text},
            },
            "required": ["key", "operator"],
            "additionalProperties": False,
        }
        info = super().describe_form()
        info["table"] = {
            "type": "object",
            "properties": {
                "matchLabels": {"type": "object", "additionalProperties": text},
                "matchExpressions": {"type": "array", "items": expression},
            },
            "additionalProperties": False,
        }
        return info


def _has_blank(node: Node, null_is_blank: bool) -> bool:
    """A chart renders a blank for a value that is missing. To drop a term would select more.

    In a resource's manifest a blank is a null, which the API server drops.
    """

    def is_blank(part: Node) -> bool:
        return part.style is BLANK or (null_is_blank and part.value is None)

    parts = list(node.value.values()) if isinstance(node.value, dict) else []
    labels = (label for p in parts if isinstance(p.value, dict) for label in p.value.values())
    is_all_blank = bool(parts) and all(map(is_blank, parts))
    return is_all_blank or any(map(is_blank, labels))


def _as_table(terms: Iterable[tuple[str, str, Sequence[str]]]) -> dict[str, Any]:
    names = {text: name for name, text in OPERATORS.items()} | {
        "=": "In",
        "==": "In",
        "!=": "NotIn",
    }
    labels: dict[str, str] = {}
    expressions: list[dict[str, Any]] = []
    for key, operator, values in terms:
        if operator in ("=", "==") and key not in labels:
            labels[key] = values[0]
        elif operator in names:
            expression = {"key": key, "operator": names[operator], "values": list(values)}
            expressions.append({name: part for name, part in expression.items() if part})
        else:
            raise Unwritable(f"a resource's selector cannot compare numbers with {operator}")
    table = {"matchLabels": labels, "matchExpressions": expressions}
    return {name: part for name, part in table.items() if part}


def _terms(table: dict[str, Any]) -> Iterator[tuple[str, str, list[str]]]:
    for key, value in table.get("matchLabels", {}).items():
        yield key, "=", [value]
    for expression in table.get("matchExpressions", ()):
        if not {"key", "operator"} <= expression.keys():
            raise ValueError("each of matchExpressions needs a key and an operator")
        operator, values = expression["operator"], expression.get("values", [])
        if bool(values) != operator.endswith("In"):
            raise ValueError(f"the operator {operator} {'takes no' if values else 'needs'} values")
        yield expression["key"], OPERATORS[operator], values
