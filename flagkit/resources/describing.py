"""Describes a custom resource as plain data."""

from __future__ import annotations

from typing import Any

from flagkit.describe.describer import Describer
from flagkit.describe.fingerprint import fingerprint
from flagkit.describe.info import ProgramInfo
from flagkit.formats import to_nodes
from flagkit.kinds import Kind
from flagkit.load.write import Style
from flagkit.model import Program
from flagkit.resources.dialect import ServerStyle
from flagkit.resources.reading import resource_location


def describer_for(
    program: Program, needs_source: bool = False, with_fingerprints: bool = False
) -> Describer:
    """Return the describer for the program of a FlagSet or of a Resource."""
    cls = ResourceDescriber if program.options.resource else Describer
    return cls(program, needs_source, fingerprint if with_fingerprints else None)


class ResourceDescriber(Describer):
    """A resource's defaults are written for the API server, and not for a config file."""

    def describe(self) -> ProgramInfo:
        info = super().describe()
        assert self.program.options.resource is not None
        info["resource"] = self.program.options.resource
        return info

    def text_style(self, has_objects: bool) -> Style:
        style = Style(nulls=False, masks=True, built={} if has_objects else None)
        style.hides_by_name = False  # A name such as `token` makes nothing private in a resource.
        return style

    def data_style(self) -> Style:
        return ServerStyle(nulls=False, built={})

    def may_stand_for(self, kind: Kind, data: Any, value: Any) -> bool:
        """The API server may fill in a default only if reading it gives the class's own value."""
        try:
            return bool(kind.read(to_nodes(data), resource_location(strict=True)) == value)
        except Exception:  # The author's own code runs here, and may raise anything.
            return False
