"""The Markdown, read by a CommonMark parser as on GitHub, and by the parser of MkDocs."""

import html
import re
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import markdown
import pytest
from markdown_it import MarkdownIt
from support import EXAMPLES, ROOT, app, flagkit, settings, write

from flagkit import Flag, Resource


def as_on_github(text):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)


def as_in_mkdocs(text):
    return markdown.markdown(text, extensions=["toc", "tables", "fenced_code", "admonition"])


def visible(page):
    return html.unescape(re.sub("<[^>]*>", "", page))


on_each_site = pytest.mark.parametrize("render", [as_on_github, as_in_mkdocs])
REFERENCES = sorted(Path(EXAMPLES, "reference").glob("*.md"))


@on_each_site
@pytest.mark.parametrize(
    "help",
    [
        "import the data",
        "export const a = 1",
        "Use {name} or <b>this</b> | that",
        "~5 costs $1 &amp; \\| more",
        "=== a",
        "!!! note",
        ":::tip",
        "See https://example.com/{id}/<name>",
        "Write http://host:port, or kind:key:value",
    ],
)
def test_help_stays_text_in_the_table_and_below_it(render, help):
    text = app(x=(Annotated[int, Flag(help)], 1)).docs("markdown")
    assert visible(render(text)).splitlines().count(help) == 2
    # MDX would take any of these for JavaScript.
    own = text.partition("### General")[0]  # There, `<path>` stands in code, as MDX allows.
    assert not re.search(r"(?m)^(import|export) |(?<!\\)\{|<(?!a id=|/a>|wbr/>)", own)


def test_only_a_well_formed_url_is_left_for_a_site_to_make_a_link_of():
    def paragraph(help):
        text = app(x=(Annotated[int, Flag(help)], 1)).docs("markdown")
        return re.search(r"(?m)^See .*", text)[0]

    plain = "See (https://example.com/a_b?c=d), or http://localhost:8080."
    assert paragraph(plain) == plain
    for word in (
        "http://host:port",
        "HTTP://[::1]:80",
        "http://a:1;http://b:2",
        "www.a:b",
        "http://example.com/`<id>`",
        "http://xn--a.com/",
        "a:x:b",
    ):
        # Docusaurus looks at the text between two tags, after it has read the escapes.
        pieces = html.unescape(paragraph(f"See {word}")).split("<wbr/>")
        assert not [piece for piece in pieces if re.search(r"(?i)http://|www\.|:x:", piece)]


@on_each_site
def test_a_row_has_the_type_the_default_and_the_first_sentence(render):
    help = "Match it, e.g. `a|b. C`. The rest is below."
    page = render(app(x=(Annotated[str, Flag(help)], "*|{y}")).docs("markdown"))
    cells = [visible(cell) for cell in re.findall("<td>(.*?)</td>", page)]
    assert cells == ["--x", "string", "*|{y}", "Match it, e.g. a|b. C."]


@on_each_site
@pytest.mark.parametrize("default", ["</", "<!--", "a<b", "&#1"])
def test_half_a_tag_in_code_spoils_nothing(render, default):
    page = render(app(x=(str, default), y=(str, "|")).docs("markdown"))
    cells = [visible(cell) for cell in re.findall("<td>(.*?)</td>", page)]
    assert cells == ["--x", "string", default, "--y", "string", "|"]


@on_each_site
def test_lists_and_code_keep_their_shape(render):
    help = "Steps:\n\n- outer\n  1) inner\n\n     ```\n     <b>\n\n     {x}\n     ```\n"
    page = render(app(x=(Annotated[int, Flag(help)], 1)).docs("markdown")).replace("\n", "")
    assert "<li>outer<ol><li>inner</li></ol></li></ul><pre><code>&lt;b&gt;{x}</code>" in page


def test_each_link_leads_to_its_own_heading_where_names_repeat():
    first, second = settings("First", name=str), settings("Second", name=str)
    flags = app(a=(list[first], ()), b=(list[second], ()), general=settings("G", größe=(int, 1)))
    page = as_in_mkdocs(flags.docs("markdown"))
    links = re.findall('<a href="#([^"]+)">(.*?)</a>', page)
    headings = re.findall("<h[34] .*", page)
    assert len({anchor for anchor, _ in links}) == len(links) == 10
    for anchor, name in links:
        found = [visible(heading) for heading in headings if f'id="{anchor}"' in heading]
        assert found == [visible(name)]


@on_each_site
@pytest.mark.parametrize("file", REFERENCES, ids=lambda file: file.name)
def test_markers_are_not_shown_and_levels_never_jump(render, file):
    page = render(file.read_text())
    assert "flagkit:" not in page
    levels = [int(level) for level in re.findall(r"<h(\d)", page)]
    assert all(below <= above + 1 for above, below in pairwise(levels))


def test_a_resource_shows_what_is_required_and_atomic():
    spec = settings(
        "Spec",
        limits=Annotated[settings("Limits", cpu=(int, 1)), Flag(required=True, atomic=True)],
        labels=(Annotated[dict[str, str] | None, Flag(atomic=True)], None),
    )
    text = Resource(spec, "example.com/v1", "Thing").docs("markdown")
    assert "- `limits` is required.\n- `limits` is atomic: server-side apply" in text
    assert "#### `labels`\n\nAtomic: server-side apply" in text


@on_each_site
def test_a_file_of_0_2_0_is_updated_in_place(render):
    old = (ROOT / "tests/stored/0.2.0/disruption_budget.md").read_text()
    file = Path(write("README.md", old))
    command = ["docs", f"{EXAMPLES}/disruption_budget.py:flags", "--output", file]
    stale = flagkit(*command, "--check")
    assert (stale.returncode, file.read_text()) == (1, old)
    assert "run this without --check, which also replaces the markers" in stale.stderr
    assert flagkit(*command).returncode == flagkit(*command, "--check").returncode == 0
    page = render(file.read_text())
    assert "<p>Our own words.</p>" in page and "<p>More of our own words.</p>" in page
    assert "<table>" in page and "flagkit:" not in page
