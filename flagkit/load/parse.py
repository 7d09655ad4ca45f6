"""The first step: gives each value of one source its type. A value of the wrong type fails here.

This happens before precedence, so a bad value is a problem even if a higher source overrides it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Final

from flagkit.base.disk import Unseen, decode
from flagkit.base.location import FAILED, Failed, Location
from flagkit.base.text import shorten, without_line_ending
from flagkit.formats import SECRET_FILE, Node
from flagkit.kinds import Kind, any_failed
from flagkit.kinds.scalars import STRING
from flagkit.model.fields import Field, Section, Setting
from flagkit.sources import Given, Source, Unknown


class Marker:
    """A placeholder for a value. The builder works the value out from the default."""


# The opening quote for each closing one.
_QUOTES = {'"': '"', "'": "'", "\u201d": "\u201c", "\u2019": "\u2018"}

USE_DEFAULT: Final = Marker()  # A null was written, for a field that cannot be None.
PATCHED: Final = Marker()  # The value is what the candidate's patches make of the default.
SWITCHED_ON: Final = Marker()  # A resource has a table for this section, which may be empty.


class Candidate:
    """One source's value for one field.

    Attributes:
        old: The old path that it was given under, if any.
        patches: For a merged value, its patches, from the lowest up.
        over_default: The patches apply to the default. This is false after a lower layer's null.
    """

    __slots__ = ("location", "old", "over_default", "patches", "value")

    def __init__(
        self, value: Any | Marker | Failed, location: Location, patches: Sequence[Any] = ()
    ) -> None:
        self.value = value
        self.location = location
        self.patches = patches
        self.over_default = True
        self.old = ""

    def __eq__(self, other: object) -> bool:
        """Candidates are equal if they say the same, wherever they were written."""
        if not isinstance(other, Candidate):
            return NotImplemented
        return (self.value, self.patches) == (other.value, other.patches)


class Layer:
    """A parsed source. A section has a candidate only if it was switched on or off.

    `nulls` has the path of each table that is null, as it was written: old paths stay old.
    """

    def __init__(
        self, candidates: dict[Setting | Section, Candidate], may_set: list[Setting]
    ) -> None:
        self.candidates = candidates
        self.may_set = may_set
        self.nulls: list[str] = []


def parse(source: Source, merging: bool = False) -> Layer:
    """`merging` is true for an object in a merged map. Every map in such an object merges too."""
    check_only(source.unused)
    # Sections come first, because a section's null clears what lower sources set inside it.
    candidates: dict[Setting | Section, Candidate] = {}
    first_of: dict[Setting, Given] = {}
    repeated: dict[Setting, list[Given]] = {}
    layer = Layer(candidates, source.may_set)
    for given in source.given:
        field = given.binding.field
        if given.node.value is None and given.binding.keys is not None:
            layer.nulls.append(given.binding.old or given.binding.path)
        if given.binding.old or (field and field.deprecated):
            _warn_of_old_name(given)
        if isinstance(field, Setting):
            if field in first_of:
                repeated.setdefault(field, [first_of[field]]).append(given)
            else:
                first_of[field] = given
        elif field and given.node.value is not None:
            candidates[field] = Candidate(SWITCHED_ON, given.location)
        elif field:
            candidates[field] = Candidate(None if field.optional else USE_DEFAULT, given.location)

    for setting, first in first_of.items():
        merges = setting.merges or (merging and setting.kind.is_table)
        if setting.options.count and first.location.kind == "flag":
            # Each flag patches the default, whichever of the setting's names it has.
            candidate = _read(setting, repeated.get(setting, [first]), merges=True)
        elif setting in repeated:
            candidate = _reconcile_spellings(setting, repeated[setting], merges)
        else:
            candidate = _read_one(setting, first, merges)
        candidate.old = first.binding.old or ""
        candidates[setting] = candidate
    return layer


def check_only(entries: list[Given]) -> None:
    """Check the spelling and the type of what is not used. Nothing is built, or read from disk."""
    for given in entries:
        parse(Source([Given(given.binding, given.node, given.location.for_checking())]))


def _warn_of_old_name(given: Given) -> None:
    binding, location = given.binding, given.location
    if binding.role == "removed":
        reason = f": {binding.note}" if binding.note else ""
        location.warn(f"removed, and ignored{reason}")
    elif binding.old:
        location.warn(f"renamed; use {binding.note}" if binding.note else "its settings have moved")
    if binding.field and binding.field.deprecated:
        location.warn(f"deprecated: {binding.field.deprecated}")


def _reconcile_spellings(setting: Setting, entries: list[Given], merges: bool) -> Candidate:
    """One source may give a setting by its old and its new name, or by value and by file."""
    if setting.has_file:  # A chart may list both forms, and leave one of them empty.
        filled = [given for given in entries if given.node.value or _is_unknown(given)]
        entries = filled or entries[-1:]
    if entries[0].location.kind == "flag":
        # A short flag goes with the old long flag as well as with the new one.
        long_flags = [given for given in entries if len(given.location.name) > 2]
        if len({given.binding.old for given in long_flags}) <= 1:
            return _read(setting, entries, merges)
    # A spelling is the old path that it belongs to, if any, and whether it names a file.
    by_spelling: dict[tuple[str | None, bool], list[Given]] = {}
    for given in entries:
        by_spelling.setdefault((given.binding.old, given.binding.role == "file"), []).append(given)
    old_names_first = sorted(by_spelling, key=lambda spelling: spelling[0] is None)
    *others, newest = [_read(setting, by_spelling[key], merges) for key in old_names_first]

    has_value_and_file = len({is_file for _, is_file in by_spelling}) > 1
    for other in others:
        where = shorten(other.location.key or other.location.name)
        if has_value_and_file:
            newest.value = newest.location.fail(f"{where} sets this secret too; keep one")
        elif other.value is FAILED or newest.value is FAILED:
            newest.value = FAILED
        elif other != newest:
            newest.value = newest.location.fail(f"{where} gives it another value; keep one")
    return newest


def _is_unknown(given: Given) -> bool:
    return isinstance(given.node.value, Unknown)


def _read_one(setting: Setting, given: Given, merges: bool) -> Candidate:
    """Read a value that is given once."""
    kind, node, location = setting.kind, given.node, given.location
    text = node.value
    if isinstance(text, Unknown):
        return Candidate(location.leave_unchecked(f"its value {text.reason}"), location)
    if given.keeps_quotes:
        _warn_of_quotes(text, kind, location)
    if text is None or (kind.optional and kind.means_none(node, location)):
        return Candidate(None if setting.optional else USE_DEFAULT, location)
    if given.binding.role == "file":
        return Candidate(_read_secret_file(kind, node, location), location)
    if merges:
        patch = kind.read_patch(node, location)
        return Candidate(FAILED if patch is FAILED else PATCHED, location, [patch])
    return Candidate(kind.read(node, location), location)


def _read(setting: Setting, entries: list[Given], merges: bool) -> Candidate:
    """Read what one spelling gives. A repeated flag has several entries."""
    if len(entries) == 1:
        return _read_one(setting, entries[0], merges)
    kind, last = setting.kind, entries[-1]
    location = last.location
    known = []
    for given in entries:
        text = given.node.value
        if isinstance(text, Unknown):
            given.location.leave_unchecked(f"its value {text.reason}")
            continue
        if given.keeps_quotes:
            _warn_of_quotes(text, kind, given.location)
        known.append((given.node, given.location))

    if len(known) < len(entries):
        if last.binding.role != "file":
            _check_known_parts(kind, known, merges)
        return Candidate(FAILED, location)
    if last.binding.role == "file":
        values = [_read_secret_file(kind, node, where) for node, where in known]
        return Candidate(FAILED if any_failed(values) else values[-1], location)
    if merges:
        patches = [kind.read_patch(node, where) for node, where in known]
        return Candidate(FAILED if any_failed(patches) else PATCHED, location, patches)
    return Candidate(kind.read_repeated(known), location)


def _check_known_parts(kind: Kind, known: list[tuple[Node, Location]], merges: bool) -> None:
    """Check what can be checked of a repeated flag, though its whole value is not known."""
    for node, location in known:
        if merges:
            kind.read_patch(node, location)
        else:
            kind.but(constraints={}).read(node, location)  # Those are on the whole value.


def _warn_of_quotes(text: object, kind: Kind, location: Location) -> None:
    """A pod's `args` do not go through a shell, so `--namespace="dev"` keeps its quotes."""
    if not isinstance(text, str) or text[-1:] not in _QUOTES:
        return
    mark = text[-1]
    is_csv = mark == '"' and kind.reads_csv
    is_wrapped = len(text) > 1 and text[0] == _QUOTES[mark] and mark not in text[1:-1]
    if is_wrapped and not (is_csv or location.verbatim):
        location.warn("the quotes around it are part of the value, since no shell removed them")


def _read_secret_file(kind: Kind, node: Node, location: Location) -> Any:
    """No message holds the path, which may be the secret itself put in the wrong place."""
    if kind.means_none(node, location):
        return None
    path = STRING.read(node, location)
    disk = location.disk
    if not isinstance(path, str):
        return FAILED
    if disk is None:
        return location.fail("plain data cannot name a file; give the secret itself")
    if not path.strip():
        return location.fail("the path is empty; name the file that holds the secret")

    path = location.locate(path.strip())
    if not location.context.builds:
        return FAILED
    content = disk.read(path)
    if isinstance(content, Unseen):
        return location.leave_unchecked(f"the file of {location.path} {content.reason}")
    try:
        text = decode(content)
    except ValueError as error:
        return location.fail(f"the secret's file {error}")
    if not location.verbatim:
        text = _without_final_line_ending(text)
    if not text and not kind.can_be_empty:
        return location.fail("the secret's file is empty")
    return kind.but(optional=False).read(Node(text, SECRET_FILE), location)


def _without_final_line_ending(text: str) -> str:
    """One line loses all its line endings. Text of several, such as a key, loses only the last."""
    if not text.strip("\r\n"):
        return ""
    line = without_line_ending(text)
    if line != text:
        return line
    return text.removesuffix("\r\n" if text.endswith("\r\n") else "\n")


Winners = dict[Field, Candidate]  # A winner is the candidate that was chosen.
