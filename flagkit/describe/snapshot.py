"""The snapshot: a program's description as JSON, for `flagkit diff` to read in a later release.

Users keep these files. A key may be added to the description only as one that may be missing. Any
other change needs a new `FORMAT`, and a migration in `tools/diff/reading.py`.
"""

from __future__ import annotations

import math
from typing import Any

from flagkit.describe.checksum import UNSIGNED
from flagkit.describe.info import ProgramInfo
from flagkit.describe.quoting import record_quotes
from flagkit.formats.writers import to_json

FORMAT = 1


def render(program: ProgramInfo) -> str:
    return to_json({"format": FORMAT, "$comment": UNSIGNED, **plain(record_quotes(program))})


def plain(data: Any) -> Any:
    """Return data as it would be read back from JSON, which has no infinite numbers."""
    if isinstance(data, dict):
        return {key: plain(item) for key, item in data.items()}
    if isinstance(data, (list, tuple)):
        return [plain(item) for item in data]
    if isinstance(data, float) and not math.isfinite(data):
        return str(data)
    return data
