"""Follows a JSON path, such as `.spec.pools[0].size`, through the classes of a resource."""

from __future__ import annotations

import re
from collections.abc import Mapping

from flagkit.base.text import listing
from flagkit.describe.types import describe_type
from flagkit.kinds import Kind
from flagkit.load.objects import Object
from flagkit.load.tagged import Tagged
from flagkit.model.fields import Group, Setting
from flagkit.resources.server import server_schema

_STEP = re.compile(
    r"""
    \.(?P<key>(?:\\.|[^.\[\\*])+)                        # .key, where \. is a dot in the key
    | \['(?P<quoted>[^']*)'\]                            # ['key']
    | \[(?P<items>[-0-9:*]+|\?\((?:"[^"]*"|[^"])*?\))\]  # [0], [*] or [?(@.type=="Ready")]
    """,
    re.VERBOSE,
)
_FILTER = re.compile(r"\[\?\(\s*@(?P<path>(\.[-\w]+)+)[\s=!<>)]")

# The types of what every resource has, by the pattern of the path.
_COMMON_TYPES = {
    r"\.metadata\.(creation|deletion)Timestamp": "date",
    r"\.metadata\.generation": "integer",
    r"\.metadata\.(name|generateName|namespace|uid|resourceVersion)": "string",
    r"\.metadata\.(labels|annotations|finalizers|ownerReferences)([.\[].+)?": "string",
    r"\.(apiVersion|kind)": "string",
}


class NoSuchPath(Exception):
    """The classes show that nothing can be at a path."""


def type_at(path: str, parts: Mapping[str, Kind]) -> str | None:
    """Return the type of the value at a path, or raise NoSuchPath.

    That is a type of column, or "other" for a list, an object or a mixture. It is None where the
    classes cannot tell, as inside free-form data. `parts` has the spec and the status.
    """
    for pattern, name in _COMMON_TYPES.items():
        if re.fullmatch(pattern, path):
            return name
    steps = list(_STEP.finditer(path))
    is_understood = "".join(step[0] for step in steps) == path
    if not is_understood or steps[0]["key"] == "metadata":
        return None
    if steps[0]["key"] not in parts:
        raise NoSuchPath(f"the resource has no {steps[0][0]}")

    # The members of a tagged union may each have the key, so a path can lead to several places.
    places: list[Kind | Group] = [parts[steps[0]["key"]]]
    for step in steps[1:]:
        if any(map(_is_opaque, places)):
            return None
        where = path[: step.start()]
        places = _after_step(places, step, where)
        if tested := _FILTER.match(step[0]):
            # A filter on a key that no item has would leave the column empty. This raises for it.
            type_at(f"{where}[*]{tested['path']}", parts)
    types = {_type_of(place) for place in places}
    return types.pop() if len(types) == 1 else None


def _is_opaque(place: Kind | Group) -> bool:
    """Say whether it may have parts that no class declares."""
    if isinstance(place, Group):
        return False
    if place.form == "single":
        return bool({"object", "array"} & _json_types(place))
    return place.form in ("any", "gates")


def _after_step(places: list[Kind | Group], step: re.Match[str], where: str) -> list[Kind | Group]:
    found: list[Kind | Group] = []
    key = step["quoted"] or (step["key"] or "").replace("\\", "")
    known_keys = []
    for place in places:
        if isinstance(place, Kind) and place.is_map:
            _, item = place.parts()
            found.append(item)
        elif isinstance(place, Kind) and place.form in ("list", "tuple") and step["items"]:
            found += place.parts()
        for group in _groups_of(place):
            for field in group.fields:
                if field.key == key:
                    found.append(field.kind if isinstance(field, Setting) else field)
                elif field.key:
                    known_keys.append(field.key)
    if not found:
        advice = f" (it has {listing(known_keys, 'and')})" if known_keys else ""
        raise NoSuchPath(f"{where} has no {step[0]}{advice}")
    return found


def _groups_of(place: Kind | Group) -> list[Group]:
    if isinstance(place, Group):
        return [place]
    if isinstance(place, Tagged):
        return [member.group for member in place.members]
    return [place.group] if isinstance(place, Object) else []


def _type_of(place: Kind | Group) -> str | None:
    if isinstance(place, Group):
        return "other"
    if place.form == "any":
        return None
    if place.identity == "datetime":
        return "date"
    types = _json_types(place) if place.form in ("single", "union") else set()
    if types == {"integer", "number"}:
        return "number"
    if types in ({"integer"}, {"number"}, {"boolean"}, {"string"}):
        return types.pop()
    return "other"


def _json_types(kind: Kind) -> set[str]:
    """Return the JSON types of a single value, or of all the members of a union."""
    info = describe_type(kind)
    if "table" in info:
        return {"object"}
    return {name for member in info.get("items", [info]) for name in server_schema(member)["type"]}
