"""What an adoption gives."""

from __future__ import annotations

import attrs

from flagkit.describe.info import ProgramInfo


@attrs.frozen
class Adoption:
    """The module, its own description, and that of what it replaces."""

    module: str
    new: ProgramInfo
    old: ProgramInfo
