"""The index in docs/reference.md leads to a description of each public name and option."""

import inspect
import re

import pytest
from support import ROOT, flagkit

import flagkit as package

DOCS = ROOT / "docs"


def section(link):
    """Return the text under the heading that a link such as `types.md#counts` points to."""
    page, anchor = link.split("#")
    text = re.sub(r"(?ms)^```.*?^```$", "", (DOCS / page).read_text())
    for part in re.split(r"(?m)^#+ ", text):
        heading = part.partition("\n")[0]
        if re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") == anchor:
            return part
    pytest.fail(f"{link}: there is no such heading")


def names_in(text):
    """Return the first word of each code span, so `load(argv)` gives "load"."""
    return [re.split(r"[ (=]", span)[0] for span in re.findall(r"`([^`]+)`", text)]


def entries(text):
    """Return the names in the first column of a text's tables."""
    return names_in(" ".join(re.findall(r"(?m)^\| (.*?) \|", text)))


def listed(text, owner=""):
    """Return (name, link) for each name in the index's rows that have `owner` before their link."""
    found = []
    for before, link, names in re.findall(r"(?m)^\| (.*)\[.*\]\((.*)\) \| (.*) \|$", text):
        if owner in before:
            found += [(name, link) for name in names_in(names)]
    return found


def assert_each_has_one_row(owner, names):
    index = listed((DOCS / "reference.md").read_text(), f"`{owner}`")
    assert sorted(name for name, _ in index) == sorted(names)
    for name, link in index:
        assert entries(section(link)).count(name) == 1, f"{link} needs one row for {name}"


def members(cls):
    return [name for name in vars(cls) if not name.startswith("_")]


def test_public_names():
    index = listed(section("reference.md#names-in-flagkit"))
    assert sorted(name for name, _ in index) == sorted(package.__all__)
    for name, link in index:
        assert name in names_in(section(link)), f"{link} does not describe {name}"


def test_the_options_of_flag():
    # `Flag` takes its options as `**options`, and has a default for each on the class.
    assert_each_has_one_row("Flag", members(package.Flag))


@pytest.mark.parametrize("cls", [package.FlagSet, package.Resource])
def test_options_and_methods(cls):
    options = list(inspect.signature(cls.__init__).parameters)[1:]
    assert_each_has_one_row(cls.__name__, options + members(cls))


def test_the_members_of_loaded():
    attributes = list(inspect.get_annotations(package.Loaded))
    assert_each_has_one_row("Loaded", attributes + members(package.Loaded))


def test_commands_and_their_options():
    def usage(*command):
        return flagkit(*command, "--help", check=True).stdout.partition("\n\n")[0]

    for command in re.search(r"\{(.*?)\}", usage())[1].split(","):
        options = re.findall(r"--[a-z-]+", usage(command))
        assert_each_has_one_row(f"flagkit {command}", options)


@pytest.mark.parametrize("page", sorted(DOCS.glob("*.md")), ids=lambda page: page.name)
def test_links_to_headings(page):
    for target, anchor in re.findall(r"\]\(([\w.]*)#(.*?)\)", page.read_text()):
        assert section(f"{target or page.name}#{anchor}")
