"""The plain data with which a kind describes itself.

Help, docs and every schema read this, and none of them looks at a kind's class. A plain start does
not import this module.
"""

from __future__ import annotations

from typing import Any, Literal, TypedDict


class GateInfo(TypedDict):
    name: str
    stage: str
    default: bool
    locked: bool
    help: str


class OldGateInfo(TypedDict):
    """A gate of an earlier release that is still accepted."""

    name: str
    now: str  # Its name today. This is empty if it was removed.
    note: str  # The reason why it was removed.


class _EveryType(TypedDict):
    form: Literal["single", "list", "tuple", "map", "object", "gates", "any", "union", "tagged"]
    name: str  # What help calls it.


class TypeInfo(_EveryType, total=False):
    optional: bool
    can_be_empty: bool  # Empty text is a value of this type, and does not mean None.
    constraints: dict[str, Any]  # Each constraint's limit, as a file would hold it.
    atomic: bool  # Server-side apply replaces this object or map as a whole.
    rules: list[dict[str, Any]]  # The author's CEL rules, as a CRD spells them.

    # For a single value:
    identity: str  # Which type it is. Read this through `identity_of`.
    schema: dict[str, Any]  # The JSON Schema of what a dump writes.
    choices: list[str]
    members: dict[str, list[Any]]  # The name and the number of the enum member for each choice.
    is_path: bool
    exists: bool  # The path must exist.
    measure: Literal["duration", "quantity", "percent"]  # How its text stands for an amount.
    own_parser: bool  # The program's own code reads it.
    unit: str  # The unit of a duration that is a plain number.
    table: dict[str, Any]  # The JSON Schema of the table that may stand for it.

    items: list[TypeInfo]  # A list's item, a tuple's items, a map's key and item, or the members.
    unique: bool  # It is a set.
    list_key: list[str]  # No two objects of this list are the same in these keys.
    container: str  # "tuple" or "frozenset". Only `flagkit adopt` has this, to write the class.
    unsplit: bool  # Each flag is one item.
    separator: str  # What stands between its items, in place of CSV or of line endings.
    tag: str  # The key that chooses a member of a tagged union.
    tags: list[list[Any]]  # The values of that key, for each member.
    object: str  # The name under which the program's description has the object's fields.
    gates: list[GateInfo]
    old_gates: list[OldGateInfo]


# Snapshots of 0.2.0 have no identities. These are the types that it knew, by their names in help.
_IDENTITY_BY_NAME = {
    "string": "str",
    "duration": "timedelta",
    "decimal": "Decimal",
    "int or percent": "IntOrPercent",
    "quantity": "Quantity",
    "uuid": "UUID",
    "host:port": "HostPort",
    "url": "Url",
    "time zone": "ZoneInfo",
    "base64": "bytes",
    "selector": "Selector",
    "regexp": "Pattern",
    "path": "Path",
    "secret": "Secret",
}


def identity_of(info: TypeInfo) -> str:
    """Return what tells a single value's type from another that has the same name in help.

    That is the class's name, such as "timedelta", with no module, so that two checkouts agree. It
    is "choice" for an enum or a literal, "own:Name" for a class with `parse`, and "hook:Name" for a
    type with a cattrs hook. A type with parts has none, except for "Conditions".
    """
    if "identity" in info:
        return info["identity"]
    name = info["name"]
    if info["form"] != "single":
        return ""
    if "choices" in info:
        return "choice"
    if info.get("own_parser") and info["schema"].get("type") != "string":
        return f"hook:{name}"
    if info.get("own_parser"):
        return "own:" + name.title().replace(" ", "")  # The name has lost its capitals.
    if name.startswith("IPv"):
        return name[:4] + name[5:].capitalize()
    return _IDENTITY_BY_NAME.get(name, name)


def choice_values(info: TypeInfo) -> list[Any]:
    """Return the choices as a file holds them, without the booleans that Helm makes of some."""
    return list(info["schema"]["enum"][: len(info["choices"])])
