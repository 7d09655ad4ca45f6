"""What a missing key means in an object of a custom resource."""

from __future__ import annotations

from collections.abc import Collection

from flagkit.base.location import Location
from flagkit.base.text import dotted, quote
from flagkit.formats import Node
from flagkit.kinds.gates import Gates
from flagkit.load.parse import SWITCHED_ON, Candidate, Layer
from flagkit.model.fields import Group, Section
from flagkit.values.gates import GROUPS


def refuse_other_case(group: Group, table: dict[str, Node], location: Location) -> None:
    """Refuse a key that differs from a missing one only in case, such as `isCA` for `isCa`.

    Other unknown keys may come from a newer CRD. This one was meant for the field, which would
    get its default in silence.
    """
    fields = {field.key: field for field in group.fields if field.key}
    refuse_among(fields, table, location)
    for key, field in fields.items():
        node = table.get(key)
        if node is None or not isinstance(node.value, dict):
            continue
        inside = location.at(dotted(location.path, field.name), dotted(location.key, key))
        if isinstance(field, Section):
            refuse_other_case(field, node.value, inside)
        elif isinstance(field.kind, Gates):
            refuse_among([*field.kind.gates, *GROUPS], node.value, inside)


def refuse_among(known: Collection[str], table: Collection[str], location: Location) -> None:
    missing = {key.lower(): key for key in known if key not in table}
    if not missing:
        return
    for key in table:
        if key not in known and key.lower() in missing:
            location.fail(f'unknown key {quote(key)}; write "{missing[key.lower()]}"')


def set_absent_to_none(group: Group, layer: Layer, location: Location) -> None:
    """Give None to each optional field that a status lacks, whatever its default is.

    A status is written by merge patches. In those, null removes a key, so None is never stored.
    """
    for field in group.fields:
        if not field.key:
            continue
        if field.optional:
            candidate = layer.candidates.setdefault(field, Candidate(None, location))
            if candidate.value is not SWITCHED_ON:
                continue
        if isinstance(field, Section):
            set_absent_to_none(field, layer, location)
