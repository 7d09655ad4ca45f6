"""What the user asked of `flagkit check`."""

from __future__ import annotations

from collections.abc import Sequence

import attrs


@attrs.frozen(kw_only=True)
class CheckOptions:
    """The options of `flagkit check`."""

    workloads: Sequence[str]
    containers: Sequence[str]
    allowed_flags: Sequence[str]
    allowed_variables: Sequence[str]
    no_args: bool
    strict: bool
    format: str
    has_colour: bool
