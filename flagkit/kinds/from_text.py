"""Turns the text of a flag or a variable into a list or a table.

That text is JSON, or a short form: CSV, or items with the author's separator between them. In this
module, a ValueError's message completes a sentence about the text.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence

from flagkit.base import MAX_VALUES
from flagkit.base.location import FAILED, Failed, Location
from flagkit.base.text import hide_passwords, passwords_before_hosts
from flagkit.formats import BARE, TOO_MANY, Malformed, Node
from flagkit.kinds import Kind, split_at
from flagkit.kinds.scalars import refuses_template

_QUOTING = 'put quotes around a whole item, as in "a,b",c, and double any quote inside it'

# The marks that matter when brackets protect commas. An escape, a class such as [a,b] and a count
# such as {1,3} are each matched whole, so that the marks inside them are passed over.
_MARKS = r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]?|\{[^{}]*\}|[(),]"


def from_text(kind: Kind, text: str, node: Node, location: Location) -> Node | Failed:
    """Return the list or table that the node's text stands for, or record a problem."""
    try:
        return _read(kind, text, node, location)
    except ValueError as error:
        if refuses_template(text, location):
            return FAILED
        # Text that was meant for an object may hold one of its secrets.
        subject = location.show(text) if kind.has_short_form else "the value"
        return location.fail(f"{subject} {error}")


def _read(kind: Kind, text: str, node: Node, location: Location) -> Node | Failed:
    if not kind.splits and location.kind == "flag" and node.style is BARE:
        return _of_items(kind, [text])
    if kind.separator:
        return _from_separated(kind, text, location)
    if not kind.splits:
        return _of_items(kind, _lines(text))
    if not text and kind.can_be_empty:
        return Node(kind.shape())
    if not kind.has_short_form or _is_meant_as_json(kind, text.strip()):
        return _from_json(kind, text, location)
    if text.count(",") > MAX_VALUES:
        raise ValueError(TOO_MANY)
    if refuses_template(text, location):
        return FAILED
    if kind.own_split:
        return Node({name: Node(value) for name, value in kind.own_split(text).items()})
    if kind.is_map:
        return _of_items(kind, _split_map(kind, text, location))
    return _of_items(kind, _split_list(kind, text, location))


def _of_items(kind: Kind, items: list[str]) -> Node:
    """Return the list or the table that has these items."""
    if not kind.is_map:
        return Node([Node(item) for item in items])
    pairs = [item.partition("=") for item in items]
    if not all(equals for _, equals, _ in pairs):
        example = "key=value"
        if kind.reads_csv:
            example = 'a=1,b=2, with quotes around an item that holds a comma: "a=1,2"'
        raise ValueError(f'has an item without "="; write {example}')
    return Node({key: Node(value) for key, _, value in pairs})


# JSON


def _from_json(kind: Kind, text: str, location: Location) -> Node:
    from flagkit.formats.json import parse_json

    repeats: list[Malformed] = []
    try:
        node = parse_json(text, repeats, location.private)
    except Malformed as error:
        example = 'a,b or ["a", "b"]' if kind.shape is list else 'a=1,b=2 or {"a": 1}'
        advice = f"; write {example}" if kind.has_short_form else ""
        raise ValueError(f"{error}{advice}") from None
    if repeats:
        raise ValueError(f"is ambiguous: {repeats[0]}")
    return node


def _is_meant_as_json(kind: Kind, text: str) -> bool:
    # For a pattern, `[0,1]` is a class of characters. A Go template's `[a b]` is still refused.
    # Of all items, only a pattern keeps its spaces.
    holds_patterns = kind.shape is list and any(part.keeps_spaces for part in kind.parts())
    if holds_patterns and text != "[]" and '"' not in text and " " not in text:
        return False
    return _is_bracketed(text, kind.shape)


def _is_bracketed(text: str, shape: type) -> bool:
    """True for JSON, and for a Go template's `[a b]`. False for `[::1]:80,[::2]`."""
    if text.startswith(('["', "[{", '{"')):
        return True
    opening, closing = ("{", "}") if shape is dict and text.startswith("{") else ("[", "]")
    if not (text.startswith(opening) and text.endswith(closing)):
        return False
    if text[1:].lstrip().startswith(('"', "{", "[")):
        return True
    # The first bracket must be the one that the last character closes.
    depth = 0
    for character in text[:-1]:
        if character == opening:
            depth += 1
        elif character == closing:
            depth -= 1
        if depth == 0:
            return False
    return True


# The author's separator


def _from_separated(kind: Kind, text: str, location: Location) -> Node | Failed:
    """Read text that has the author's separator. Quotes and brackets mean nothing in it."""
    if refuses_template(text, location):
        return FAILED
    items = split_at(kind.separator, text)
    if len(items) > MAX_VALUES:
        raise ValueError(TOO_MANY)
    if location.verbatim:
        return _of_items(kind, items)
    # The halves of a URL would no longer be seen to hold a password, and would be shown.
    if _cuts_a_password(kind.separator, text):
        raise ValueError(
            "may hold a password that the separator would cut in two; give it as a "
            f"{'list' if kind.shape is list else 'table'} in a config file"
        )
    if _is_meant_as_json(kind, text.strip()):
        between = "white space" if kind.separator == " " else repr(kind.separator)
        location.warn(f"the brackets are part of the value; put only {between} between items")
    if len(items) > 1 and not items[-1].strip():
        # Helm's `range` leaves this one. An empty item can mean "every namespace".
        location.warn("the separator at the end is ignored")
        items.pop()
    return _of_items(kind, items)


def _cuts_a_password(separator: str, text: str) -> bool:
    """Say whether the items, each masked by itself, would show what the whole text hides."""
    hidden = hide_passwords(text)
    if hidden == text:
        return False
    return split_at(separator, hidden) != list(map(hide_passwords, split_at(separator, text)))


def _lines(text: str) -> list[str]:
    if text.count("\n") > MAX_VALUES:
        raise ValueError(TOO_MANY)
    return [line.removesuffix("\r") for line in text.split("\n") if line.strip()]


# CSV


def _split_list(kind: Kind, text: str, location: Location) -> list[str]:
    parts = list(kind.parts())
    if kind.form == "list" and parts[0].identity in ("str", "Path"):
        _warn_of_other_separators(text, r"[^ \t;][ \t;]+[^ \t;]", "item", location)
    return _split_items(text, parts, location)


def _split_map(kind: Kind, text: str, location: Location) -> list[str]:
    _, item = kind.parts()
    # No key begins with a dash, so `opts=-Da=1 -Db=2` is plainly one entry.
    _warn_of_other_separators(text, r"=[^=]*[ ;]\w[\w./-]*=", "entry", location)
    # pflag takes a single pair as it stands, with any quotes inside it.
    is_in_quotes = text.startswith('"') or text.endswith('"')
    if text.count("=") == 1 and "," not in text and not is_in_quotes:
        return [text.lstrip() if item.keeps_spaces else text.strip()]
    return _split_items(text, [item], location)


def _split_items(text: str, kinds: Sequence[Kind], location: Location) -> list[str]:
    """Split CSV whose items are of these kinds."""
    has_brackets = any(kind.has_brackets for kind in kinds)
    items = _split_csv(text, brackets=has_brackets)

    if len(items) > 1 and _is_blank(*items[-1]) and not location.verbatim:
        # Helm's `range` leaves this comma. An empty item can mean "every namespace".
        location.warn('the comma at the end is ignored; for an empty last item, write ""')
        items.pop()
    # Only patterns and selectors have brackets, and an empty one of either matches everything.
    if has_brackets and any(_is_blank(item, is_quoted) for item, is_quoted in items):
        raise ValueError(
            'has a blank item, which would match everything; write "" if that is meant'
        )
    neighbours = itertools.pairwise(is_quoted for _, is_quoted in items)
    if any(not left and not right for left, right in neighbours):  # Neither has quotes.
        _refuse_doubtful_comma(text, kinds, location)

    keeps_spaces = any(kind.keeps_spaces for kind in kinds)
    texts: list[str] = []
    for at, (item, is_quoted) in enumerate(items):
        if is_quoted or (keeps_spaces and at == 0):
            texts.append(item)
        elif keeps_spaces:
            texts.append(item.lstrip())  # The space after a comma is no part of the item.
        else:
            texts.append(item.strip())
    return texts


def _is_blank(item: str, is_quoted: bool) -> bool:
    return not is_quoted and not item.strip()


def _refuse_doubtful_comma(text: str, kinds: Sequence[Kind], location: Location) -> None:
    """A comma stands between two items that have no quotes. It may belong inside one item."""
    if any(kind.has_commas for kind in kinds):
        raise ValueError(
            "is ambiguous, since a comma may join terms or separate items; "
            'put each item in quotes, as in "a=1,b=2" or "a=1","b=2", or repeat the flag'
        )
    if '"' in text or location.verbatim:
        return
    if any("," in password.partition("@")[0] for password in passwords_before_hosts(text)):
        raise ValueError("has a comma in a URL's password; put that item in quotes")


def _warn_of_other_separators(text: str, pattern: str, noun: str, location: Location) -> None:
    """Other programs split at spaces or semicolons. But one item may hold those too.

    `pattern` finds such a place. A comma or a quote shows that CSV was meant.
    """
    if location.verbatim or "," in text or '"' in text or not (" " in text or ";" in text):
        return
    if re.search(pattern, text.strip()):
        location.warn(
            f"is read as one {noun}; put commas between several, "
            f'or put double quotes around it, as in "a b", if it is one'
        )


def _split_csv(text: str, brackets: bool = False) -> list[tuple[str, bool]]:
    """Return each item, and whether it was in quotes. No error holds any of the text.

    It reads one record as pflag does. Python's csv module accepts stray quotes; Go's does not.
    With `brackets`, a comma inside (), [] or {} does not split.
    """
    record = text.replace("\r\n", "\n").removesuffix("\r").strip("\n")
    if not record:
        raise ValueError("is only a line break; write a,b or nothing")
    items = []
    at = 0
    while at <= len(record):
        if record.startswith('"', at):
            end = _closing_quote(record, at) + 1
            if record[end : end + 1] not in ("", ","):
                raise ValueError(f"has text after a closing quote; {_QUOTING}")
            items.append((record[at + 1 : end - 1].replace('""', '"'), True))
        else:
            comma = _comma_outside_brackets(record, at) if brackets else record.find(",", at)
            end = len(record) if comma < 0 else comma
            item = record[at:end]
            if '"' in item:
                raise ValueError(f"has a stray quote; {_QUOTING}")
            if "\n" in item:
                raise ValueError("has more than one line; separate items with commas alone")
            items.append((item, False))
        at = end + 1
    return items


def _closing_quote(record: str, opening: int) -> int:
    at = record.find('"', opening + 1)
    while at >= 0 and record.startswith('""', at):
        at = record.find('"', at + 2)
    if at < 0:
        raise ValueError(f"has no closing quote; {_QUOTING}")
    return at


def _comma_outside_brackets(record: str, start: int) -> int:
    """Return the index of the next comma that splits, or -1 if there is none."""
    depth = 0
    for mark in re.compile(_MARKS).finditer(record, start):
        if mark[0] == "," and depth <= 0:
            return mark.start()
        if mark[0] == "(":
            depth += 1
        elif mark[0] == ")":
            depth -= 1
    return -1
