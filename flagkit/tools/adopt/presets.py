"""Names what the old program passed as it parsed, which the parser itself does not hold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from flagkit.base.text import listing
from flagkit.describe.info import ProgramInfo
from flagkit.tools.adopt.building import add_difference


def namespace_in(args: Sequence[object], kwargs: Mapping[str, object]) -> object:
    """Return the namespace among the arguments of `parse_args(args, namespace)`, or None."""
    return args[1] if len(args) > 1 else kwargs.get("namespace")


def note_namespace(program: ProgramInfo, namespace: object) -> None:
    """argparse uses no default for an attribute that the namespace has already."""
    if namespace is None:
        return
    # A command parses into a new namespace, so only the program's own options are concerned.
    for setting in program["settings"]:
        if hasattr(namespace, setting["path"]):
            text = "the namespace that was passed to the parser gave its default"
            add_difference(setting, "changed", text)


def note_keywords(program: ProgramInfo, cls: type, keywords: Sequence[str]) -> None:
    """A keyword gives a field its value or, as `_env_prefix` does, changes what is read."""
    if keywords:
        names = listing(sorted(set(keywords)), "and")
        text = f"it called {cls.__name__} with {names}, which is not carried over"
        add_difference(program, "changed", text)
