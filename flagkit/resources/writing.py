"""Writes a spec or a status for the API server.

There is one rule: what is written must read back, strictly, as the instance that was given.
"""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from flagkit.base.problems import ConfigError, Problem
from flagkit.base.text import dotted
from flagkit.formats.go import INT64
from flagkit.formats.quoting import Quoted
from flagkit.formats.writers import unwritable
from flagkit.load.objects import Object
from flagkit.load.write import Style, Unwritable, write_value
from flagkit.model.fields import Setting
from flagkit.resources.compare import JSON_SINGLES, KeyPath, differences, path_as_text
from flagkit.resources.dialect import ServerStyle, StatusStyle
from flagkit.resources.reading import own_entries, read_part, refuse_whole_object
from flagkit.values.freeform import merge_patch


class PartWriter:
    """Writes the spec or the status of one resource."""

    def __init__(self, part: Setting, resource_kind: str) -> None:
        self.part = part
        self.resource_kind = resource_kind

    def write(self, instance: Any, nulls: bool) -> dict[str, Any]:
        """Return plain data, or raise ConfigError. `nulls` makes a difference only to a status."""
        part = self.part
        if part.path == "status":
            style: Style = StatusStyle(nulls=nulls, built={})
        else:
            style = ServerStyle(nulls=False, built={})
        try:
            data = _plain_data(part, instance, style)
        except RecursionError:
            reason = "it holds itself, or is nested too deeply"
            raise ConfigError([_problem(part.path, reason)]) from None
        _check_reads_back(part, instance, data, "it would be read back as another value")
        is_free_form = not isinstance(part.kind, Object)
        if is_free_form and not nulls:
            return dict(merge_patch({}, data))
        return data

    def patch(self, instance: Any, old: Mapping[str, Any]) -> dict[str, Any]:
        """Return the merge patch that turns `old` into the instance, or raise ConfigError."""
        status = self.part
        refuse_whole_object(status, self.resource_kind, old)
        before = own_entries(status, old)
        patch = _merge_patch_between(before, self.write(instance, nulls=False))
        if patch and isinstance(status.kind, Object):
            for key in _keys_only_respelled(status, instance, before, patch):
                del patch[key]
            why = "a merge patch cannot store a null in a map"
            _check_reads_back(status, instance, merge_patch(before, patch), why)
        return patch


def _keys_only_respelled(
    status: Setting, instance: Any, before: Mapping[str, Any], patch: dict[str, Any]
) -> list[str]:
    """Return the keys of a patch whose old data means the same, as `Z` and `+00:00` do.

    Two controllers that spell a condition's time differently would patch each other forever.
    """
    replaced = [key for key, data in patch.items() if data is not None and key in before]
    if not replaced:
        return []
    try:
        old = read_part(status, before, strict=True)
    except ConfigError:
        return []
    changed = {path[0] for path in differences(status.kind, instance, old, ()) if path}
    return [key for key in replaced if key not in changed]


def _plain_data(part: Setting, instance: Any, style: Style) -> dict[str, Any]:
    try:
        data = write_value(part.kind, instance, style)
    except Unwritable as error:
        raise ConfigError([_problem(dotted(part.path, error.path), error.reason)]) from None
    except OverflowError:
        raise ConfigError([_problem(part.path, "it holds a number that is too large")]) from None
    if not _is_ordinary(data):
        _refuse_what_json_lacks(part, data)
    plain: dict[str, Any] = json.loads(json.dumps(data))  # This drops our subclasses of str.
    return plain


def _refuse_what_json_lacks(part: Setting, data: Any) -> None:
    problems = [
        _problem(key, f"it {reason.partition(';')[0]}")
        for key, reason in unwritable(data, "json", part.path)
    ]
    for path in _huge_integers(data, (part.path,)):
        problems.append(_problem(path_as_text(path), "the API server's integers have 64 bits"))
    if problems:
        raise ConfigError(problems)


def _is_ordinary(data: Any) -> bool:
    """Say whether no value needs a closer look. Most data is so, and then no path is needed."""
    cls = type(data)
    if cls is str or cls is Quoted:
        return bool(data.isascii())
    if cls is dict:
        return all(map(_is_ordinary, data)) and all(map(_is_ordinary, data.values()))
    if cls is list:
        return all(map(_is_ordinary, data))
    if cls is int:
        return data in INT64
    return data is None or cls is bool or (cls is float and math.isfinite(data))


def _huge_integers(data: Any, path: KeyPath) -> Iterator[KeyPath]:
    """Free-form data would read these back, but the server rounds them to floats."""
    if isinstance(data, dict):
        for key, item in data.items():
            yield from _huge_integers(item, (*path, key))
    elif isinstance(data, list):
        for at, item in enumerate(data):
            yield from _huge_integers(item, (*path, at))
    elif isinstance(data, int) and int(data) not in INT64:
        yield path


def _check_reads_back(part: Setting, instance: Any, data: Any, why: str) -> None:
    try:
        again = read_part(part, data, strict=True)
    except ConfigError as error:
        raise ConfigError([_as_refusal_to_write(problem) for problem in error.problems]) from None
    paths = dict.fromkeys(differences(part.kind, instance, again, (part.path,)))
    if paths:
        raise ConfigError([_problem(path_as_text(path), why) for path in paths])


def _problem(path: str, reason: str) -> Problem:
    return Problem(path, None, f"{path}: cannot be written, as {reason}")


def _as_refusal_to_write(problem: Problem) -> Problem:
    return Problem(problem.setting, None, f"{problem.message}; so it cannot be written")


def _merge_patch_between(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """Tables are patched key by key. Anything else, a list too, is replaced whole (RFC 7386)."""
    patch: dict[str, Any] = {key: None for key in old if key not in new}
    for key, item in new.items():
        if key in old and _is_same_json(old[key], item):
            continue
        if isinstance(item, Mapping) and isinstance(old.get(key), Mapping):
            patch[key] = _merge_patch_between(old[key], item)
        else:
            patch[key] = item
    return patch


def _is_same_json(first: Any, second: Any) -> bool:
    """The server gives 1.0 back as 1, so those are the same. True and 1 are not."""
    if type(first) is type(second) and type(first) in JSON_SINGLES:
        return bool(first == second)
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return set(first) == set(second) and all(_is_same_json(first[k], second[k]) for k in first)
    if isinstance(first, (list, tuple)) and isinstance(second, (list, tuple)):
        return len(first) == len(second) and all(map(_is_same_json, first, second))
    return isinstance(first, bool) == isinstance(second, bool) and bool(first == second)
