"""Hands out flags to settings, because argparse allows some flags that would clash in flagkit.

In flagkit `--a_b` is `--a-b`, and a command cannot have a flag that the program has. Of two flags
that clash, the first is kept, and the second becomes a difference.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence

import attrs

from flagkit.model import fold_flag

OURS = "flagkit itself"  # The owner of a built-in flag.


@attrs.define
class Claim:
    """The flags that one setting gets, and a sentence for each flag that it cannot have."""

    flags: list[str] = attrs.Factory(list)
    off_flags: list[str] = attrs.Factory(list)
    losses: list[str] = attrs.Factory(list)


@attrs.define
class FlagScope:
    """The flags that are in use in one command, with those of the commands around it.

    Attributes:
        owners: The path of the setting that has each flag.
        with_value: The flags that take a value.
    """

    owners: dict[str, str] = attrs.Factory(dict)
    with_value: set[str] = attrs.Factory(set)

    def inner(self) -> FlagScope:
        return FlagScope(dict(self.owners), set(self.with_value))

    def claim(self, path: str, flags: Sequence[str], off_flags: Sequence[str]) -> Claim:
        """Give a setting those of its old flags that are free."""
        claim = Claim()
        for flag in flags:
            self._take(path, flag, claim.flags, claim.losses)
        for flag in off_flags:
            self._take(path, flag, claim.off_flags, claim.losses)
        if claim.losses and not (claim.flags or claim.off_flags):
            new_flag = self.claim_new_flag(path)
            claim.flags.append(new_flag)
            claim.losses.append(f"its flag is now {new_flag}")
        return claim

    def claim_new_flag(self, path: str) -> str:
        """Make up a flag for a setting that can keep none of its own."""
        stem = "--" + "-".join(re.findall(r"[^\W_]+", path) or ["option"])
        flags: list[str] = []
        numbers = itertools.count(2)
        self._take(path, stem, flags, [])
        while not flags:
            self._take(path, f"{stem}-{next(numbers)}", flags, [])
        return flags[0]

    def could_be_short_flags(self, flag: str) -> bool:
        """Say whether a long flag with one dash is refused, as `-name` is if `-n` takes a value."""
        if flag.startswith("--") or len(flag) <= 2:
            return False
        for letter in flag[1:]:
            if "-" + letter in self.with_value:
                return True
            if "-" + letter not in self.owners and letter != "h":  # -h is for help if it is free.
                return False
        return True

    def _take(self, path: str, old_flag: str, kept: list[str], losses: list[str]) -> None:
        flag = _in_our_spelling(old_flag)
        if flag is None:
            reason = "a flag is one dash and a letter or digit, or two dashes and a word"
            losses.append(f"{old_flag} is not carried over: {reason}")
            return
        name = fold_flag(flag)
        owner = self.owners.setdefault(name, path)
        if owner != path:
            losses.append(f"{old_flag} is not carried over: {owner} has {name}")
            return
        kept.append(flag)


def _in_our_spelling(flag: str) -> str | None:
    """Return the flag to declare, if there is one. flagkit reads `-name` as `--name`."""
    if re.fullmatch(r"-[A-Za-z0-9]|--\w[\w.-]*", flag):
        return flag
    if re.fullmatch(r"-[A-Za-z][\w.-]+", flag):
        return "-" + flag
    return None
