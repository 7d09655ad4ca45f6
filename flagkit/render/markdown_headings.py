"""The headings of a Markdown page, with anchors that GitHub, MkDocs and Docusaurus all find."""

from __future__ import annotations

import re
from collections.abc import Sequence

from flagkit.render.markdown_text import code, literal
from flagkit.render.plain_text import flatten

# MkDocs spells such an anchor as GitHub does. It drops other letters, and joins dashes into one.
_SAME_EVERYWHERE = r"[a-z0-9_]+(-[a-z0-9_]+)*"


class Headings:
    """Writes the headings of one page. Ask for them in the page's order, which numbers repeats."""

    def __init__(self) -> None:
        self.section_links: list[str] = []
        self._anchors: set[str] = set()

    def title(self, text: str) -> str:
        self._reserve(_slug(text))
        return f"## {literal(flatten(text))}"

    def section(self, text: str) -> str:
        shown = literal(flatten(text))
        anchor, tag = self._anchor(text)
        self.section_links.append(f"[{shown}](#{anchor})")
        return f"### {shown}{tag}"

    def setting(self, names: Sequence[str]) -> tuple[str, str]:
        """Return the heading and its anchor."""
        anchor, tag = self._anchor(", ".join(names))
        return f"#### {', '.join(map(code, names))}{tag}", anchor

    def _anchor(self, text: str) -> tuple[str, str]:
        """Return a heading's anchor on GitHub and Docusaurus, and the tag that MkDocs may need."""
        slug = _slug(text)
        anchor = self._reserve(slug)
        if anchor == slug and re.fullmatch(_SAME_EVERYWHERE, slug):
            return anchor, ""
        return anchor, f'<a id="{anchor}"></a>'

    def _reserve(self, slug: str) -> str:
        """A heading that repeats another gets a number after its anchor."""
        anchor, number = slug, 0
        while anchor in self._anchors:
            number += 1
            anchor = f"{slug}-{number}"
        self._anchors.add(anchor)
        return anchor


def _slug(text: str) -> str:
    return re.sub(r"[^\w -]", "", flatten(text).lower()).replace(" ", "-")
