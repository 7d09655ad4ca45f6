"""All that differs between a custom resource and a config file, in reading and in writing."""

from __future__ import annotations

import math

from flagkit.base.location import Dialect, Location
from flagkit.formats import Node
from flagkit.kinds import Kind
from flagkit.kinds.containers import List
from flagkit.load.parse import Layer
from flagkit.load.write import Style
from flagkit.model.fields import Group
from flagkit.resources.missing_keys import refuse_other_case, set_absent_to_none
from flagkit.resources.server import server_refusal


class ResourceDialect(Dialect):
    """Reads a resource as the API server has stored it."""

    has_exact_keys = True
    ignores_unknown_keys = True  # A CRD is upgraded before its controller.
    text_can_mean_none = False
    null_is_missing = True
    empty_table_switches_on = True
    hides_by_name = False
    locates_paths = False
    names_sources = False

    def refusal_of_float(self, number: float) -> str | None:
        if math.isfinite(number):
            return None
        return f"{number} is not a finite number, and a resource holds no other"

    def complete_object(
        self, group: Group, table: dict[str, Node], layer: Layer, location: Location
    ) -> None:
        self.complete_patch(group, table, location)
        if location.path.partition(".")[0] == "status":
            set_absent_to_none(group, layer, location)

    def complete_patch(self, group: Group, table: dict[str, Node], location: Location) -> None:
        if self.ignores_unknown_keys:
            refuse_other_case(group, table, location)


class StrictDialect(ResourceDialect):
    """Also refuses what the API server would not store: unknown keys, and values in other forms."""

    ignores_unknown_keys = False
    reads_tables_from_text = False

    def refusal_of_single(self, kind: Kind, node: Node) -> str | None:
        return server_refusal(kind, node)

    def refuses_repeats(self, list_kind: List) -> bool:
        """A CRD marks a list as a set only where equal values are always written alike."""
        item = list_kind.items[0]
        is_plain = item.identity in ("str", "int", "choice") and not item.optional
        return list_kind.is_set and is_plain


class ServerStyle(Style):
    """Writes a resource for the API server. Nothing is left out of it, whether private or not."""

    is_for_file = False
    hides_by_name = False


class StatusStyle(ServerStyle):
    """Writes a status. There, an optional field that is left out is None, whatever its default."""

    absent_is_none = True
