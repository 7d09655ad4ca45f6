"""Reports the mistakes that the scanner finds in a command line.

They are rare, so a start with no mistake does not import this module.
"""

from __future__ import annotations

from flagkit.base.location import LoadContext, Location
from flagkit.base.text import name_only, shorten
from flagkit.model import Binding, NameTable, fold_flag
from flagkit.sources import public_or_mask, unknown

# The words that Go's flag packages read as a boolean.
_GO_BOOLS = ("1", "t", "T", "true", "True", "TRUE", "0", "f", "F", "false", "False", "FALSE")


class FlagMistakes:
    """Has a method for each mistake. `typed` is always a flag's name, as a message may show it."""

    def __init__(self, context: LoadContext) -> None:
        self.context = context

    def find_removed(self, word: str, flags: NameTable) -> Binding | None:
        """Return the removed setting or section that an unknown flag belongs to."""
        typed = word.partition("=")[0]
        if name_only(typed) != typed:
            return None
        with_two_dashes = typed if typed.startswith("--") else "-" + typed
        return unknown.find_removed(fold_flag(with_two_dashes), flags)

    def unknown_flag(self, word: str, flags: NameTable) -> None:
        unknown.refuse_flag(word, flags, self.context)

    def stray_argument(self, word: str, number: int | None) -> None:
        unknown.refuse_argument(word, number, self.context)

    def could_be_short_flags(self, binding: Binding, typed: str) -> None:
        self._at(binding, typed).fail(f"could also be read as short flags; write -{typed}")

    def nothing_after_equals(self, binding: Binding, typed: str) -> None:
        long_flag = binding.setting.usable_flag if binding.setting else "--help"
        advice = f"for no text, write {long_flag}="
        if binding.setting and binding.stands_alone:
            advice = f"write {typed} alone"
        elif binding.setting and not binding.setting.flag:
            advice = f'for no text, write {typed} ""'
        self._at(binding, typed).fail(f'nothing follows "="; {advice}')

    def unwanted_value(self, binding: Binding, typed: str) -> None:
        self._at(binding, typed).fail(f"takes no value; write {typed} alone")

    def missing_value(self, binding: Binding, typed: str) -> None:
        self._at(binding, typed).fail(f"needs a value; write {typed}=VALUE")

    def flag_instead_of_value(self, binding: Binding, typed: str, following: str) -> None:
        other = shorten(public_or_mask(name_only(following), following))
        self._at(binding, typed).fail(
            f"needs a value, but {other} follows; write {typed}=VALUE, "
            f"or {typed}={other} if that is the value"
        )

    def number_or_flag(self, binding: Binding, typed: str) -> None:
        self._at(binding, typed).fail(
            "was removed, and the number after it could be its value or a flag; "
            f"take {typed} out, with its value if it has one"
        )

    def value_without_equals(
        self, binding: Binding, typed: str, following: str, could_be_argument: bool
    ) -> bool:
        """Report `--debug false`, which pflag reads as true, followed by an argument.

        A word such as `on`, or a number after a count, may really be an argument. It then gets
        only a warning. Return whether the word is refused.
        """
        value = public_or_mask(following, following)
        advice = f"{typed}={value}"
        if binding.setting and binding.role == "negation":
            advice = f"{typed} alone"
            if binding.setting.usable_flag:
                advice += f", or {binding.setting.usable_flag}=true"
        is_count = binding.setting is not None and binding.setting.counts
        if could_be_argument and (is_count or following not in _GO_BOOLS):
            self._at(binding, typed).warn(f"{value} is taken as an argument; or write {advice}")
            return False
        self._at(binding, typed).fail(f'a value must follow "="; write {advice}')
        return True

    def command_or_value(self, binding: Binding, typed: str, word: str) -> None:
        self._at(binding, typed).fail(
            f"removed, and {word} after it may or may not be its value; leave out the flag, "
            "with its value if it has one"
        )

    def _at(self, binding: Binding, typed: str) -> Location:
        return Location(self.context, "flag", typed, binding.path)
