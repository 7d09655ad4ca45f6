"""Where help text comes from, and how it keeps its shape in each format."""

import json
import re
import sys
import zipfile
from pathlib import Path
from typing import Annotated, Literal

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import app, parse, program, python, run, settings, write

from flagkit import Flag, FlagSet


@attrs.frozen
class Args:
    #: The image, as ``repo:tag``. See :class:`~pkg.Image` and
    #: https://example.com/a_b#c?d&e.
    #:
    #: - one, which goes
    #:   on
    #:
    #:   1. inner
    #: - two <b>
    #:
    #: For example::
    #:
    #:     .image: a
    #:       tag: <b>
    image: str = "#: not a comment"
    port: int = 1  #: Beside it.
    # This is an ordinary comment.
    plain: int = 1
    #: The docstring wins.
    both: int = attrs.field(
        default=1,  # It is "odd ( here.
    )
    "Below " 'it.'  # fmt: skip


FLAGS = FlagSet(Args, "app", sources=["flag"])
PARSER = FLAGS.parser()


def test_in_a_terminal(capsys):
    assert parse(FLAGS, capsys, "--help")[1].partition("Settings:\n")[2].partition("General")[
        0
    ] == (
        """\
  --image <string>  (default: #: not a comment)
      The image, as `repo:tag`. See `pkg.Image` and
      https://example.com/a_b#c?d&e.
      - one, which goes on
        1. inner
      - two <b>

      For example:

        .image: a
          tag: <b>
  --port <int>  (default: 1)
      Beside it.
  --plain <int>  (default: 1)
  --both <int>  (default: 1)
      Below it.

"""
    )


def test_in_markdown():
    html = "".join(MarkdownIt().render(FLAGS.docs("markdown")).split("\n"))
    assert html.partition("</h4>")[2].partition("<blockquote>")[0] == (
        "<p>The image, as <code>repo:tag</code>. See <code>pkg.Image</code> and "
        "https://example.com/a_b#c?d&amp;e.</p>"
        "<ul><li>one, which goes on<ol><li>inner</li></ol></li><li>two &lt;b&gt;</li></ul>"
        "<p>For example:</p><pre><code>.image: a  tag: &lt;b&gt;</code></pre>"
    )
    assert "https://example.com/a_b#c?d&e" in FLAGS.docs("markdown")


def man(flags):
    page = write("app.1", flags.docs("man"))
    shown = run(program("mandoc"), "-T", "utf8", "-O", "width=200", page).stdout
    return run("mandoc", "-T", "lint", page).stdout, re.sub(".\b", "", shown)


def test_in_a_man_page():
    complaints, shown = man(FLAGS)
    lines = [" ".join(line.split()) for line in shown.splitlines() if line.strip()]
    start = lines.index("• one, which goes on")
    assert (complaints, lines[start + 1 : start + 6]) == (
        "",
        ["1. inner", "• two <b>", "For example:", ".image: a", "tag: <b>"],
    )


PIECES = [
    "\n",
    "\n",
    "\n\n",
    "  ",
    "    ",
    "- ",
    "1. ",
    "`",
    "``",
    "```",
    "a",
    "::",
    ".. note::",
    "~~~",
]
PIECES += [
    "<i>",
    "<!--",
    "[a](b)",
    "# ",
    "> ",
    "===",
    "|",
    "\\",
    "*",
    "&lt;",
    ".SH X",
    "'",
    "\r",
    "\x1b",
]


@given(help=st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_help_stays_text(help, capsys):
    flags = app(x=(Annotated[int, Flag(help)], 1), y=(Annotated[int, Flag("The end.")], 1))
    html = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(flags.docs("markdown"))
    )
    own = html.partition("</h4>")[2].partition("<blockquote>\n<p>int")[0]
    assert set(re.findall(r"<([^/\s>]+)", own)) <= {"p", "ul", "ol", "li", "code", "pre"}
    assert "<p>The end.</p>" in html
    requests = {
        line.split()[0] for line in flags.docs("man").splitlines()[1:] if line[:1] in (".", "'")
    }
    assert requests <= {
        f".{name}"
        for name in ["TH", "SH", "SS", "B", "PP", "TP", "IP", "RS", "RE", "br", "sp", "nf", "fi"]
    }
    assert ".SH X" not in flags.docs("man").splitlines()
    assert parse(flags, capsys, "-h")[1].replace("\n", "").isprintable()
    assert all(line.startswith("#") for line in flags.docs("toml").splitlines() if line)


@pytest.mark.parametrize(
    ("sources", "absent"),
    [
        (["env"], r"(?i)flag\b|--|\bfiles?\b|\bkey"),
        (["file"], r"(?i)\bflag\b|--|variable|APP_|\benv"),
        (["flag"], r"(?i)variable|APP_|\benv|\bfiles?\b|\bkey"),
    ],
)
def test_nothing_mentions_a_source_that_is_off(sources, absent, capsys):
    flags = app(None, {"sources": sources}, x=(bool, True), s=settings("S", y=int))
    texts = [flags.docs("markdown").replace("| ---", ""), man(flags)[1]]
    texts += [parse(flags, capsys, "-h")[1]] if "flag" in sources else []
    assert re.findall(absent, "".join(texts)) == []


def test_a_long_help_gives_the_rule_for_variables_once(capsys):
    fields = {f"limit_{number}": (int, 1) for number in range(50)}
    odd = {"a": (Annotated[int, Flag(env="POD")], 1), "b": (Annotated[int, Flag(env=False)], 1)}
    text = parse(app(**fields, **odd), capsys, "--help")[1]
    assert re.findall(r"APP_\w+|POD|no variable", text) == [
        "APP_SOME_FLAG",
        "POD",
        "no variable",
        "APP_CONFIG",
    ]


ODD = '''
import sys, attrs
from flagkit import FlagSet

@attrs.frozen
class Base:
    over: int = 1
    """Inherited."""

@attrs.frozen
class Args(Base):
    over: int = 2
    a: int = 1  #: First
                #: and second.
    b: int = 2
    #: Of a field that is gone.
    # old: int = 3

    c: int = 1; __private: int = attrs.field(init=False, default=0)
    #: Long.
    d: tuple[int, ...] = (  #: Short.  # noqa: E501
        1,
    )
    e: int = 1  # noqa: E501  #: After a linter.
    f: int = 1
    """Example:

        a   b
    """
    g: str = """é
    #: In a string."""
    h: str = "é#: no"  #: After text.
    if sys.platform:
        #: Under an if.
        i: int = 1

if sys.platform:
    @attrs.frozen
    class Twice:
        x: int = 1
        "Right."
else:
    @attrs.frozen
    class Twice:
        x: int = 1
        "Wrong."

flags, twice = FlagSet(Args, "app"), FlagSet(Twice, "app")
'''


def test_odd_ways_of_laying_out_a_class(cli):
    file = write("odd.py", ODD)
    described = json.loads(cli("docs", f"{file}:flags", "--format=snapshot")[1])
    assert {setting["path"]: setting["help"] for setting in described["settings"]} == {
        "over": "Inherited.",
        "a": "First\nand second.",
        "b": "",
        "c": "",
        "d": "Long.\nShort.",
        "e": "After a linter.",
        "f": "Example:\n\n    a   b",
        "g": "",
        "h": "After text.",
        "i": "Under an if.",
    }
    assert "Wrong" not in cli("docs", f"{file}:twice")[1]


def test_a_man_page_keeps_its_indent_after_a_list():
    flags = app(x=(Annotated[int, Flag("Modes:\n\n- a\n\nAfter.\n\n- b")], 1))
    complaints, shown = man(flags)
    margins = re.findall(r"(?m)^( +)(?:Modes|After|\(default: 1)", shown)
    assert (complaints, len(margins), len(set(margins))) == ("", 3, 1)


def test_many_choices_are_wrapped(capsys):
    kinds = Literal[tuple(f"resource-{number}" for number in range(11))]
    text = parse(app(x=list[kinds]), capsys, "--help")[1]
    assert max(map(len, text.splitlines())) <= 80
    assert "--x <list of choice>" in text and "resource-10" in text


def test_sphinx_gets_lists_and_code():
    write("conf.py", f"import sys\nsys.path += {sys.path!r}\nextensions = ['sphinxarg.ext']")
    write("index.rst", f"A\n=\n\n.. argparse::\n   :module: {__name__}\n   :func: PARSER\n")
    run("sphinx-build", "-q", "-W", "-b", "html", ".", "site", check=True)
    html = Path("site/index.html").read_text()
    assert '<span class="pre">repo:tag</span>' in html
    assert re.search(r"<li><p>one, which goes on</p>\s*<ol", html)


CLASS = """@attrs.frozen
class Args:
    a: int = 1
    "First."
{}
    z: int = 1
    "Last."
"""
EXAMPLE = 'class Args:\n    a: int\n    "Wrong."\n    z: int\n    "Wrong."\nmore\n'


@pytest.mark.parametrize(
    "source",
    [
        CLASS.format("# A comment at the margin."),
        CLASS.format("    b: str = '''\nText at the margin.\n'''"),
        CLASS.format("    b: int = (\n1\n)"),
        CLASS.format("    b: int = \\\n1"),
        CLASS.format("\f"),
        CLASS.format("").replace("Args:", "Args(\n    object\n):"),
        CLASS.format("") + "\n\ndef main():\n    pass\n",
        f"'''An example:\n\n{EXAMPLE}'''\n" + CLASS.format(""),
        CLASS.format("") + f"TEXT = '''\n{EXAMPLE}'''\n",
    ],
)
def test_a_class_has_its_help_whatever_stands_at_the_margin(cli, source):
    ending = "flags = flagkit.FlagSet(Args, 'app')"
    file = write("margin.py", f"import attrs, flagkit\n{source}{ending}")
    described = json.loads(cli("docs", f"{file}:flags", "--format=snapshot")[1])
    helps = [setting["help"] for setting in described["settings"] if setting["help"]]
    assert helps == ["First.", "Last."]


BRANCHES = """# coding: latin-1
import attrs, flagkit
@attrs.frozen
class Args:
    if True:
        x: int = 1
        "Right, caf\xe9."
    else:
        x: int = 2
        "Wrong."
flagkit.FlagSet(Args, "app").parse()
""".encode("latin-1")


def test_help_never_comes_from_a_branch_that_may_not_have_run():
    Path("branches.py").write_bytes(BRANCHES)
    output = python("branches.py", "--help", check=True).stdout
    assert "--x <int>" in output and "Wrong" not in output


def test_help_works_where_python_cannot_give_the_source_again():
    with zipfile.ZipFile("app.zip", "w") as archive:
        archive.writestr("__main__.py", BRANCHES)
    assert "--x <int>" in python("app.zip", "--help", check=True).stdout
