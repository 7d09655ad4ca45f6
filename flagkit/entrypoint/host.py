"""Our flags in a host program's own argparse parser. Only argparse's public API is used."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Sequence
from typing import Any

from flagkit.base.location import LoadContext
from flagkit.base.problems import DeclarationError
from flagkit.model.fields import Binding, Program, Section, fold_flag
from flagkit.sources.argv import FlagUse, Scanner, is_bare, is_flag, read_argv
from flagkit.values.numbers import BOOL_WORDS

Describe = Callable[[Binding], str]
Complete = Callable[[Binding, str], dict[str, str]]

_BOOL_SPELLINGS = sorted({f(word) for word in BOOL_WORDS for f in (str, str.title, str.upper)})


class _Record(argparse.Action):
    """Notes what was typed, and no more. Help is written only if somebody asks for it."""

    model: Program
    name: Binding
    describe: Describe | None = None
    completer: Callable[..., dict[str, str]]  # argcomplete looks for this

    @property
    def help(self) -> str | None:
        return self.describe(self.name).replace("%", "%%") if self.describe else self._help

    @help.setter
    def help(self, text: str | None) -> None:
        self._help = text

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        typed, equals, value = (option_string or "").partition("=")
        if self.nargs != 0:
            # Before Python 3.13, argparse takes the value out of --name=--.
            equals, value = "=", "--" if values == [] else values
        name = self.model.flags[fold_flag(typed)]
        keep = equals and name.role not in ("removed", "refused")
        # A subparser's namespace overwrites its parent's, so each parser has a list of its own.
        uses = vars(namespace).setdefault(f"{_prefix(self.model)}{id(parser)}", [])
        uses.append((typed, value if keep else None))


def _prefix(model: Program) -> str:
    return f"_flagkit_{id(model)}_"


def add_flags(
    model: Program,
    parser: argparse.ArgumentParser,
    wanted: set[Binding],
    describe: Describe,
    complete: Complete,
) -> None:
    """Add the wanted flags, a group for each section."""
    by_meaning: dict[tuple[Any, ...], list[str]] = {}
    for flag, name in model.flags.items():
        if name in wanted:
            role = "value" if name.role == "negation" else name.role
            by_meaning.setdefault((name.field, name.old, role), []).append(flag)
    groups: dict[Section, Any] = {}
    flagless = [
        s.variable for s in model.settings if s.variable and not (s.usable_flag or s.hidden)
    ]
    if flagless and any(role == "value" for _, _, role in by_meaning):
        about = f"Variables that have no flag: {', '.join(flagless)}"
        groups[model.root] = parser.add_argument_group(model.prog, about)
    for flags in by_meaning.values():
        name = model.flags[flags[0]]
        section = (name.is_offered and name.field and name.field.parent) or model.root
        if section not in groups:
            groups[section] = parser.add_argument_group(section.path or model.prog)
        action = _add(model, groups[section], sorted(flags, key=len), name, name.is_offered)
        if name.is_offered:
            action.describe = describe
            action.completer = lambda prefix, name=name, **_: complete(name, prefix)
        if name.role == "value" and action.nargs == 0:
            # A flag with an optional value would swallow a subcommand. To argparse, then,
            # --x=false is a flag of its own.
            positive = [flag for flag in flags if model.flags[flag].role == "value"]
            spelled = [f"{flag}={word}" for flag in positive for word in _BOOL_SPELLINGS]
            _add(model, groups[section], spelled, name, False)


def _add(model: Program, group: Any, flags: list[str], name: Binding, shown: bool) -> _Record:
    nargs: str | int | None = "?" if name.role in ("removed", "refused", "print-config") else None
    if is_bare(name) and not nargs and _completing_value_of() not in flags:
        nargs = 0
    try:
        action: _Record = group.add_argument(
            *flags,
            action=_Record,
            dest=argparse.SUPPRESS,
            default=argparse.SUPPRESS,
            nargs=nargs,
            metavar={"print-config": "FORMAT", "completion": "SHELL", "value": "VALUE"}.get(
                name.role, "PATH"
            ),
            help=None if shown else argparse.SUPPRESS,
        )
    except argparse.ArgumentError:
        raise DeclarationError(
            f"{model.root.cls.__name__}: the host's parser already has {' or '.join(flags[:3])}; "
            "rename ours with Flag(name=...), Flag(short=...) or config_flag="
        ) from None
    action.model, action.name = model, name
    return action


def _completing_value_of() -> str | None:
    """The flag, if Tab is pressed after its `=`. argcomplete has to see that it takes a value."""
    if "_ARGCOMPLETE" not in os.environ:
        return None
    line = os.environ.get("COMP_LINE", "")[: int(os.environ.get("COMP_POINT", "0"))]
    flag, equals, _ = line.rpartition(" ")[2].partition("=")
    return flag if equals else None


def recorded(model: Program, namespace: argparse.Namespace, remove: bool = False) -> list[FlagUse]:
    keys = [key for key in vars(namespace) if key.startswith(_prefix(model))]
    lists = [vars(namespace).pop(key) if remove else getattr(namespace, key) for key in keys]
    return [(model.flags[fold_flag(flag)], flag, value) for uses in lists for flag, value in uses]


def parse_with_host(
    model: Program, parser: argparse.ArgumentParser, argv: Sequence[str], run: LoadContext
) -> tuple[list[FlagUse], list[str], argparse.Namespace]:
    """Our flags, the arguments that nobody took, and the host's values."""
    words, early = _respell(model, argv, run)
    # These are answered even where the host would miss an argument that it requires.
    if any(name.role in ("version", "completion") for name, _, _ in early):
        return early, [], argparse.Namespace()
    abbreviates, parser.allow_abbrev = parser.allow_abbrev, False
    try:
        namespace, left = parser.parse_known_args(words)
    finally:
        parser.allow_abbrev = abbreviates
    late, positionals = read_argv(model, left, run, numbered=False)
    return early + recorded(model, namespace, remove=True) + late, positionals, namespace


def _respell(
    model: Program, argv: Sequence[str], run: LoadContext
) -> tuple[list[str], list[FlagUse]]:
    """Rewrite the forms that argparse would misread. Flags that it cannot take are set aside."""
    scanner = Scanner(model, argv, run)
    words: list[str] = []
    aside: list[FlagUse] = []
    while scanner.at < len(argv) and argv[scanner.at] != "--":
        start = scanner.at
        first = argv[start]
        uses = scanner.take(removed_sections=False) if is_flag(first) else None
        if uses is None or any(name.role == "help" for name, _, _ in uses):
            scanner.at = start + 1
            words.append(first)
            continue
        typed = argv[start : scanner.at]
        is_plain = (
            "=" not in first and first == fold_flag(first) and not any(map(is_flag, typed[1:]))
        )
        if (
            uses
            and is_plain
            and all(name.role in ("value", "file", "config") for name, _, _ in uses)
        ):
            words += typed
            continue
        for use in uses:
            word = _one_word(*use)
            aside += [] if word else [use]
            words += [word] if word else []
    return words + list(argv[scanner.at :]), aside


def _one_word(name: Binding, typed: str, value: str | None) -> str | None:
    if name.role not in ("value", "negation", "file", "config"):
        return None
    if value is None:
        return fold_flag(typed)
    if is_bare(name):
        value = value.strip().lower()
        if value not in BOOL_WORDS:
            return None
    return f"{fold_flag(typed)}={value}"
