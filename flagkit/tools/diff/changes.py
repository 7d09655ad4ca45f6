"""What a comparison finds, and how that is printed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, Literal

import attrs

from flagkit.base.text import dotted, escape
from flagkit.render import markdown

Verdict = Literal["breaking", "changed", "allowed", "compatible", "not compared"]
BREAKING: Final = "breaking"  # Some input no longer starts the program.
CHANGED: Final = "changed"  # Some input gives another value, or nothing shows that none does.
COMPATIBLE: Final = "compatible"
NOT_COMPARED: Final = "not compared"

_TITLES: dict[Verdict, str] = {
    BREAKING: "Breaking",
    CHANGED: "Changed",
    "allowed": "",  # Release notes list these under their own verdicts.
    COMPATIBLE: "Compatible",
    NOT_COMPARED: "Not compared",
}


@attrs.frozen
class Typed:
    """What an operator types for a field: its flags, variables or command, and its key."""

    names: tuple[str, ...] = ()
    key: str = ""

    def inside(self, outer: Typed) -> Typed:
        """Return the names of a field of an object, which only has a key of its own."""
        return Typed(outer.names or self.names, dotted(outer.key, self.key))

    def with_part(self, inner: str) -> Typed:
        """Return the names of a part of the value, such as `[]` or the name of a gate."""
        return Typed(self.names, (self.key + inner).lstrip("."))

    def all(self) -> list[str]:
        return [name for name in (*self.names, self.key) if name]


@attrs.frozen
class Finding:
    """What a rule says of one field. Names and values in `text` stand between `code` marks."""

    verdict: Verdict
    text: str
    inner: str = ""  # The rest of the path, such as the name of a gate.
    note: str | None = None  # See Change.


@attrs.frozen
class Change:
    """`text` is for the program's author. Release notes are for its operators.

    Attributes:
        typed: What release notes call the field. Without it, they give the path.
        note: What release notes say, if not `text`. If it is empty, they leave the change out.
    """

    verdict: Verdict
    path: str
    text: str
    new_path: str = ""
    typed: Typed | None = None
    note: str | None = None

    def under(self, outer: str, typed: Typed) -> Change:
        """Return the change in a field of an object, as a change in the setting that holds it."""
        if not outer:
            return self
        return attrs.evolve(
            self,
            path=dotted(outer, self.path),
            new_path=dotted(outer, self.new_path),
            typed=self.typed.inside(typed) if self.typed else typed,
        )

    @property
    def needs_a_decision(self) -> bool:
        return self.verdict in (BREAKING, CHANGED)

    def is_under(self, path: str) -> bool:
        return bool(path) and any(
            f"{own}.".startswith((f"{path}.", f"{path}[")) for own in (self.path, self.new_path)
        )


# No escaped text holds these.
_MARK = "\0"
_NEXT_NAME = "\1"


def code(text: object) -> str:
    return _MARK + escape(str(text)) + _MARK


def mention(path: str, typed: Typed) -> str:
    """Name a field in a text. The author sees its path, and operators see what they type."""
    return _MARK + _NEXT_NAME.join(map(escape, (path, *typed.all()))) + _MARK


def words(text: str) -> str:
    """Return the author's own words, such as a reason, so that none is taken for a mark."""
    return text.replace(_MARK, escape(_MARK)).replace(_NEXT_NAME, escape(_NEXT_NAME))


def as_text(changes: Sequence[Change], allowed: set[Change]) -> str:
    by_verdict: dict[Verdict, list[str]] = {verdict: [] for verdict in _TITLES}
    for change in changes:
        verdict = "allowed" if change in allowed else change.verdict
        text = "".join(piece.partition(_NEXT_NAME)[0] for piece in change.text.split(_MARK))
        line = f"{verdict}: {change.path or 'the program'}: {text}"
        by_verdict[verdict].append(escape(line) + "\n")
    return "".join(line for lines in by_verdict.values() for line in dict.fromkeys(lines))


def as_markdown(changes: Sequence[Change]) -> str:
    parts = []
    for verdict, title in _TITLES.items():
        items = [_item(c) for c in changes if c.verdict == verdict and c.note != ""]
        if items:
            parts.append(f"### {title}\n\n{''.join(items)}")
    return "\n".join(parts)


def _item(change: Change) -> str:
    text = ""
    for at, piece in enumerate((change.note or change.text).split(_MARK)):
        is_code = at % 2 == 1
        path, *names = piece.split(_NEXT_NAME)
        text += _code_list(names or [path]) if is_code else markdown.literal(piece)
    names = change.typed.all() if change.typed else []
    subject = _code_list(names or [change.path]) if names or change.path else "The program"
    return f"- {subject}: {text}\n"


def _code_list(names: list[str]) -> str:
    return ", ".join(map(markdown.code, names))
