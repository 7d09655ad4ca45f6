"""Loads a custom resource's spec or status: the fast way, or else the wording way."""

from __future__ import annotations

import datetime
import functools
from collections.abc import Callable, Mapping
from typing import Any

from flagkit.base import MAX_DEPTH, MAX_FILE_BYTES, MAX_VALUES, MIB
from flagkit.base.location import LoadContext, Location
from flagkit.formats import TOO_MANY, Malformed, Node, to_nodes, too_deep
from flagkit.load.objects import Object
from flagkit.model.fields import Setting
from flagkit.resources.dialect import ResourceDialect, StrictDialect
from flagkit.resources.fast.attempt import Attempt
from flagkit.resources.fast.objects import compile_reader

_HEAD = {"apiVersion", "kind", "metadata"}
_WHOLE = {*_HEAD, "spec", "status"}


def resource_location(strict: bool) -> Location:
    """Return the location of a whole resource. Its context has no disk and no variables."""
    dialect = StrictDialect() if strict else ResourceDialect()
    return Location(LoadContext(dialect=dialect), verbatim=True)


def read_given(part: Setting, resource_kind: str, data: Any, strict: bool) -> Any:
    """Read what the program passed to `Resource.read` or to `Resource.read_status`."""
    refuse_whole_object(part, resource_kind, data)
    return read_part(part, data, strict)


def read_part(part: Setting, data: Any, strict: bool) -> Any:
    """Return the instance for the data of a spec or a status, or raise ConfigError."""
    try:
        return _fast_reader(part, strict)(data)
    except Exception:
        # Whatever a parser or the author's code has raised, the wording way meets it again.
        # That runs outside this block, so that its exception is not chained to this one.
        pass
    return read_with_wording(part, data, strict)


@functools.lru_cache(maxsize=1024)
def _fast_reader(part: Setting, strict: bool) -> Callable[[Any], Any]:
    """A reader is compiled at its first use. It keeps nothing from one read to the next."""
    dialect = StrictDialect() if strict else ResourceDialect()
    compiled = compile_reader(part, dialect)
    is_strict_status = strict and part.path == "status"

    def read(data: Any) -> Any:
        attempt = Attempt(dialect, part.path)
        if type(data) is not dict:  # kopf gives a view of the object.
            data = attempt.as_dict(data)
        if is_strict_status:
            own = own_entries(part, data)
            attempt.measure({key: data[key] for key in data if key not in own}, 0)
            data = own
        return compiled(data, 0, attempt)

    return read


def read_with_wording(part: Setting, data: Any, strict: bool) -> Any:
    """Read by the steps that load any object. They are slower, and word every problem."""
    location = resource_location(strict).at(part.path, part.path)
    instance: Any
    try:
        nodes = _nodes_of(data)
    except Malformed as error:
        instance = location.fail(str(error))
    else:
        instance = read_nodes(part, nodes, location)
    location.context.report.finish()
    return instance


def read_nodes(part: Setting, node: Node, location: Location) -> Any:
    """Read a spec or a status. The problems are left in the location's context."""
    is_strict_status = part.path == "status" and not location.context.dialect.ignores_unknown_keys
    if is_strict_status and isinstance(node.value, dict):
        node = Node(own_entries(part, node.value), line=node.line)
    return part.kind.read(node, location)


def own_entries(status: Setting, table: Mapping[str, Any]) -> dict[str, Any]:
    """Return a status without the keys that others keep in it, as kopf does."""
    if not isinstance(status.kind, Object):
        return dict(table)
    keys = _keys_of(status.kind)
    return {key: item for key, item in table.items() if key in keys}


def _keys_of(kind: Object) -> set[str]:
    return {field.key for field in kind.group.fields if field.key}


def refuse_whole_object(part: Setting, resource_kind: str, data: Any) -> None:
    """Raise ConfigError for a whole object. Its keys would be ignored, and all be defaults."""
    if isinstance(data, (dict, Mapping)) and _is_whole_object(part, resource_kind, data):
        location = resource_location(strict=False).at(part.path, part.path)
        location.fail(f'this is a whole object; pass only its "{part.path}"')
        location.context.report.finish()


def _is_whole_object(part: Setting, resource_kind: str, data: Mapping[str, Any]) -> bool:
    """A class may have keys such as `kind` and `spec` itself, so only the others are evidence."""
    if not _WHOLE.issuperset(data):
        return False
    keys = set(data)
    names_our_kind = "apiVersion" in keys and data.get("kind") == resource_kind
    if not isinstance(part.kind, Object):
        return names_our_kind and "metadata" in keys
    unknown = keys - _keys_of(part.kind)
    holds_the_part = part.path in unknown and isinstance(data[part.path], Mapping)
    return holds_the_part or unknown >= _HEAD or (names_our_kind and bool(unknown))


def _nodes_of(data: Any) -> Node:
    """Raise Malformed unless the data is JSON data, within the limits of a config file."""
    characters = values = 0
    level = [data]
    for _ in range(MAX_DEPTH + 1):
        below: list[Any] = []
        for value in level:
            if isinstance(value, str):
                characters += len(value)
            elif isinstance(value, Mapping):
                characters += sum(len(key) for key in value if isinstance(key, str))
                below += value.values()
            elif isinstance(value, (list, tuple)):
                below += value
            elif not (value is None or isinstance(value, (int, float, datetime.date))):
                raise Malformed(f"holds a {type(value).__name__}, which is not JSON data")
            if values + len(below) > MAX_VALUES:
                raise Malformed(TOO_MANY)
        if characters > MAX_FILE_BYTES:
            size = MAX_FILE_BYTES // MIB
            raise Malformed(f"holds more than the limit of {size} MiB of text")
        if not below:
            return to_nodes(data)
        values, level = values + len(below), below
    raise too_deep()
