"""What a comparison finds, and how that is printed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, Literal

import attrs

from flagkit.base.terminal import paint
from flagkit.base.text import dotted, escape
from flagkit.render import markdown_text
from flagkit.tools.printing import json_report, paint_severity

Verdict = Literal["breaking", "changed", "allowed", "compatible", "not compared"]
BREAKING: Final = "breaking"  # Some input no longer starts the program.
CHANGED: Final = "changed"  # Some input gives another value, or nothing shows that none does.
ALLOWED: Final = "allowed"  # It is one of those two, and the author accepts it with --allow.
COMPATIBLE: Final = "compatible"
NOT_COMPARED: Final = "not compared"

_WHOLE_PROGRAM = "the program"  # What a line, and `--allow`, have in place of an empty path.

# The verdicts in the order in which they are printed, each with its heading in release notes.
_TITLES: dict[Verdict, str] = {
    BREAKING: "Breaking",
    CHANGED: "Changed",
    ALLOWED: "",  # Release notes list these under their own verdicts.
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


@attrs.frozen
class Change:
    """One difference between the releases. The author reads `text`, and operators read `note`.

    Attributes:
        path: The field in the old release. It is empty for a change to the whole program.
        new_path: The field in the new release, if it is there.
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
        """Say whether the change is to this path, or to something inside it, in either release."""
        if not path:
            return False
        if path == _WHOLE_PROGRAM and not self.path:
            return True
        for own in (self.path, self.new_path):
            if own == path or own.startswith((f"{path}.", f"{path}[")):
                return True
        return False


# One text is printed both plainly and as Markdown, so it carries marks until then. A piece of code
# stands between two _MARKs. If it names a field, it holds the field's path and then each name that
# operators type, with _NEXT_NAME between them. `escape` keeps both characters out of other text.
_MARK = "\0"
_NEXT_NAME = "\1"


def code(text: object) -> str:
    """Mark a name or a value, so that release notes show it as code."""
    return _MARK + escape(str(text)) + _MARK


def mention(path: str, typed: Typed) -> str:
    """Name a field in a text. The author sees its path, and operators see what they type."""
    return _MARK + _NEXT_NAME.join(map(escape, (path, *typed.all()))) + _MARK


def words(text: str) -> str:
    """Return the author's own words, such as a reason, so that none is taken for a mark."""
    return text.replace(_MARK, escape(_MARK)).replace(_NEXT_NAME, escape(_NEXT_NAME))


@attrs.frozen
class Line:
    """One line of the report for the author. The text and the JSON are both made from these."""

    severity: Verdict
    setting: str
    message: str
    change: Change = attrs.field(eq=False)


def lines_of(changes: Sequence[Change], allowed: set[Change]) -> list[Line]:
    """Return a line for each change, the gravest first."""
    lines = []
    for change in changes:
        verdict = ALLOWED if change in allowed else change.verdict
        lines.append(Line(verdict, escape(change.path), escape(_plain(change.text)), change))
    order = list(_TITLES)
    without_repeats = dict.fromkeys(lines)  # Two changes may give the same line.
    return sorted(without_repeats, key=lambda line: order.index(line.severity))


def as_text(lines: Sequence[Line], has_colour: bool) -> str:
    report = ""
    for line in lines:
        severity = paint_severity(line.severity, has_colour)
        setting = paint(line.setting or _WHOLE_PROGRAM, "name", has_colour)
        report += f"{severity}: {setting}: {line.message}\n"
    return report


def as_json(lines: Sequence[Line], warnings: Sequence[str]) -> str:
    """`warnings` are about the command's own options, so they have no setting."""
    findings = [_finding(line.severity, line.setting, line.message, line.change) for line in lines]
    findings += [_finding("warning", "", warning, None) for warning in warnings]
    return json_report({"findings": findings})


def _finding(severity: str, setting: str, message: str, change: Change | None) -> dict[str, object]:
    typed = change.typed if change and change.typed else Typed()
    return {
        "severity": severity,
        "setting": setting or None,
        "message": message,
        "names": list(typed.names),
        "key": typed.key or None,
    }


def _plain(text: str) -> str:
    """Remove the marks. Of a field's names, only the first is kept, which is its path."""
    return "".join(piece.partition(_NEXT_NAME)[0] for piece in text.split(_MARK))


def as_markdown(changes: Sequence[Change]) -> str:
    """Return the release notes for operators, with a list for each verdict."""
    shown = [change for change in changes if change.note != ""]
    parts = []
    for verdict, title in _TITLES.items():
        items = [_list_item(change) for change in shown if change.verdict == verdict]
        if items:
            parts.append(f"### {title}\n\n{''.join(items)}")
    return "\n".join(parts)


def _list_item(change: Change) -> str:
    if change.typed and change.typed.all():
        subject = _code_list(change.typed.all())
    elif change.path:
        subject = markdown_text.code(change.path)
    else:
        subject = "The program"
    return f"- {subject}: {_marks_to_markdown(change.note or change.text)}\n"


def _marks_to_markdown(text: str) -> str:
    written = ""
    # The marks come in pairs, so words and code take turns.
    for index, piece in enumerate(text.split(_MARK)):
        if index % 2 == 0:
            written += markdown_text.literal(piece)
        else:
            path, *names = piece.split(_NEXT_NAME)
            written += _code_list(names or [path])
    return written


def _code_list(names: list[str]) -> str:
    return ", ".join(map(markdown_text.code, names))
