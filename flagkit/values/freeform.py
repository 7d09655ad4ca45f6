"""RFC 7386 merge patches of plain data."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any


def merge_patch(base: Any, patch: Any) -> Any:
    """Apply a JSON merge patch (RFC 7386), and return the result.

    Tables merge, None deletes an entry, and anything else replaces what was there. Neither
    argument is changed, and the result shares nothing with them.
    """
    return patch_in_place(copy_data(base), patch)


def patch_in_place(data: Any, patch: Any) -> Any:
    """Return the patched data. The work is in proportion to the patch, and `data` is changed."""
    if not isinstance(patch, Mapping):
        return copy.deepcopy(patch)
    table = data if isinstance(data, dict) else {}
    for key, item in patch.items():
        if item is None:
            table.pop(key, None)
        else:
            table[key] = patch_in_place(table.get(key), item)
    return table


def copy_data(data: Any) -> Any:
    """Return a deep copy in which every table is a dict, so that it can be patched in place."""
    if isinstance(data, Mapping):
        return {key: copy_data(item) for key, item in data.items()}
    return copy.deepcopy(data)
