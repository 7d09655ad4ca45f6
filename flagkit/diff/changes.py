"""What a comparison finds, and how that is printed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Final, Literal, NamedTuple

from flagkit.base.text import dotted, escape
from flagkit.render import markdown

Verdict = Literal["breaking", "changed", "allowed", "compatible", "not compared"]
BREAKING: Final = "breaking"  # Some input no longer starts the program.
CHANGED: Final = "changed"  # Some input gives another value.
COMPATIBLE: Final = "compatible"
NOT_COMPARED: Final = "not compared"

_TITLES: dict[Verdict, str] = {
    BREAKING: "Breaking",
    CHANGED: "Changed",
    "allowed": "",  # Release notes list these under their own verdicts.
    COMPATIBLE: "Compatible",
    NOT_COMPARED: "Not compared",
}


class Finding(NamedTuple):
    """What a rule says of one field. Names and values in `text` stand between `code` marks."""

    verdict: Verdict
    text: str
    inner: str = ""  # The rest of the path, such as the name of a gate.


class Change(NamedTuple):
    verdict: Verdict
    path: str
    text: str
    new_path: str = ""

    @classmethod
    def of(cls, finding: Finding, old_path: str, new_path: str) -> Change:
        return cls(
            finding.verdict, old_path + finding.inner, finding.text, new_path + finding.inner
        )

    def under(self, outer: str) -> Change:
        if not outer:
            return self
        return self._replace(path=dotted(outer, self.path), new_path=dotted(outer, self.new_path))

    @property
    def needs_a_decision(self) -> bool:
        return self.verdict in (BREAKING, CHANGED)

    def is_under(self, path: str) -> bool:
        return bool(path) and any(
            f"{own}.".startswith((f"{path}.", f"{path}[")) for own in (self.path, self.new_path)
        )


_MARK = "\0"  # No escaped text holds this.


def code(text: object) -> str:
    return _MARK + escape(str(text)) + _MARK


def as_text(changes: Sequence[Change], allowed: set[Change]) -> str:
    by_verdict: dict[Verdict, list[str]] = {verdict: [] for verdict in _TITLES}
    for change in changes:
        verdict = "allowed" if change in allowed else change.verdict
        line = f"{verdict}: {change.path or 'the program'}: {change.text.replace(_MARK, '')}"
        by_verdict[verdict].append(escape(line) + "\n")
    return "".join(line for lines in by_verdict.values() for line in lines)


def as_markdown(changes: Sequence[Change]) -> str:
    return "\n".join(_markdown_parts(changes))


def _markdown_parts(changes: Sequence[Change]) -> Iterator[str]:
    for verdict, title in _TITLES.items():
        if items := [_item(change) for change in changes if change.verdict == verdict]:
            yield f"### {title}\n\n{''.join(items)}"


def _item(change: Change) -> str:
    pieces = enumerate(change.text.split(_MARK))
    text = "".join(markdown.code(p) if at % 2 else markdown.literal(p) for at, p in pieces)
    return f"- {markdown.code(change.path) if change.path else 'The program'}: {text}\n"
